"""Training the subspace matchers from the features of each level."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from visavis.arrays import Floats, Integers, Pixels
from visavis.matchers import features
from visavis.matchers.blends import blends, require_people
from visavis.matchers.kernel import gaussian, nystroem
from visavis.matchers.projections import Family, Projection, balance, family_named
from visavis.matchers.pyramid import LEVELS
from visavis.matchers.stored import rounded, rounded_basis
from visavis.matchers.subspace import KernelMatcher, LinearMatcher, SubspaceMatcher
from visavis.progress import Track, silently

LINEAR_SIZE = 128
KERNEL_SIZE = 200
_SPARE_LANDMARKS = 100  # beyond one for each dimension
_SPREAD = 0.5  # the faces' mean squared distance from their centre, in kernel widths

Features = tuple[tuple[str, str], Floats]
"""A level and a matcher's kind, and the vectors (n, d) that such a matcher takes."""


def level_features(inputs: dict[str, Pixels], track: Track = silently) -> Iterator[Features]:
    """One at a time, so that training holds only one in memory."""
    for level in track(LEVELS, "Training matchers"):
        yield (level, LinearMatcher.kind), features.appearance(inputs[level])
        yield (level, KernelMatcher.kind), features.texture(inputs[level])


def train_subspaces(
    levels: Iterable[Features], people: Integers, family: str, rng: np.random.Generator, kernel_size: int = KERNEL_SIZE
) -> dict[str, SubspaceMatcher]:
    chosen = family_named(family)
    require_people(people)
    matchers: dict[str, SubspaceMatcher] = {}
    for (level, kind), vectors in levels:
        if kind == LinearMatcher.kind:
            matchers[f"{family}_{level}"] = train_linear(level, vectors, people, chosen, rng)
        else:
            matchers[f"k{family}_{level}"] = train_kernel(level, vectors, people, chosen, rng, kernel_size)
    return matchers


def train_linear(
    stage: str, vectors: Floats, people: Integers, family: Family, rng: np.random.Generator
) -> LinearMatcher:
    """From `features.appearance` (n, d) and whose they are (n,)."""
    mean = balance(people) @ vectors
    return LinearMatcher(stage, mean, rounded_basis(family.project(vectors - mean, people, LINEAR_SIZE, rng)))


def train_kernel(
    stage: str, vectors: Floats, people: Integers, family: Family, rng: np.random.Generator, size: int = KERNEL_SIZE
) -> KernelMatcher:
    """From `features.texture` (n, d) and whose they are (n,). Time and memory grow linearly with n."""
    weights = balance(people)
    mean = weights @ vectors
    centred = vectors - mean
    axes = family.metric(centred, people, size, rng)
    points = centred @ axes
    scale = np.sqrt(_SPREAD / (weights @ np.vecdot(points, points)))
    axes, points = rounded(scale * axes), scale * points
    landmarks = rounded(blends(points, people, size + _SPARE_LANDMARKS, rng))
    centre, basis = kernelised(family.project, gaussian, landmarks, points, people, size, rng)
    return KernelMatcher(mean, axes, landmarks, LinearMatcher(stage, centre, rounded_basis(basis)))


def kernelised(
    project: Projection,
    kernel: Callable[[Floats, Floats], Floats],
    landmarks: Floats,
    points: Floats,
    people: Integers,
    size: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """`project` in the kernel's feature space: the mean (m,) and the basis (m, size) of the values at the landmarks."""
    span = nystroem(kernel(landmarks, landmarks))
    values = kernel(points, landmarks)
    centre = balance(people) @ values
    return centre, span @ project((values - centre) @ span, people, size, rng)
