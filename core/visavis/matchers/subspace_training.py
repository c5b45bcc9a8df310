"""Training the subspace matchers of one level from its features."""

from collections.abc import Callable

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.matchers.blends import blends
from visavis.matchers.kernel import gaussian, nystroem
from visavis.matchers.projections import Family, Projection, balance
from visavis.matchers.stored import rounded, rounded_basis
from visavis.matchers.subspace import KernelMatcher, LinearMatcher

LINEAR_SIZE = 128
KERNEL_SIZE = 200
LANDMARKS = 300
_SPREAD = 0.5  # the faces' mean squared distance from their centre, in kernel widths


def train_linear(
    stage: str, vectors: Floats, people: Integers, family: Family, rng: np.random.Generator
) -> LinearMatcher:
    """From `features.appearance` (n, d) and whose they are (n,)."""
    mean = balance(people) @ vectors
    return LinearMatcher(stage, mean, rounded_basis(family.project(vectors - mean, people, LINEAR_SIZE, rng)))


def train_kernel(
    stage: str, vectors: Floats, people: Integers, family: Family, rng: np.random.Generator
) -> KernelMatcher:
    """From `features.texture` (n, d) and whose they are (n,). Time and memory grow linearly with n."""
    weights = balance(people)
    mean = weights @ vectors
    centred = vectors - mean
    axes = family.metric(centred, people, KERNEL_SIZE, rng)
    points = centred @ axes
    scale = np.sqrt(_SPREAD / (weights @ np.vecdot(points, points)))
    axes, points = rounded(scale * axes), scale * points
    landmarks = rounded(blends(points, people, LANDMARKS, rng))
    centre, basis = kernelised(family.project, gaussian, landmarks, points, people, KERNEL_SIZE, rng)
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
