"""Every kind of matcher that a world can hold, and the training of the papers' seven."""

import numpy as np

from visavis.arrays import Arrays, Integers, Pixels
from visavis.errors import BadInputError
from visavis.matchers import features
from visavis.matchers.base import Matcher
from visavis.matchers.blends import require_people
from visavis.matchers.embedding import EmbeddingMatcher
from visavis.matchers.gmm_svm import GmmSvmMatcher
from visavis.matchers.projections import FAMILIES
from visavis.matchers.pyramid import LEVELS, stage_inputs
from visavis.matchers.subspace import KernelMatcher, LinearMatcher
from visavis.matchers.subspace_training import train_kernel, train_linear
from visavis.progress import Track, silently

__all__ = ["FAMILIES", "KINDS", "restore", "train_matchers"]

KINDS: tuple[type[Matcher], ...] = (LinearMatcher, KernelMatcher, GmmSvmMatcher, EmbeddingMatcher)


def restore(kind: str, arrays: Arrays) -> Matcher:
    for matcher in KINDS:
        if matcher.kind == kind:
            return matcher.from_arrays(arrays)
    raise BadInputError(f"the world holds a matcher of the unknown kind {kind!r}; upgrade visavis to use it")


def train_matchers(
    faces: Pixels,
    people: Integers,
    samples: Integers,
    *,
    family: str = "fda",
    gaussians: int = 2,
    rng: np.random.Generator,
    track: Track = silently,
) -> dict[str, Matcher]:
    """Aligned faces (n, 128, 96), labelled (n,) by person and by recording, to matchers by name."""
    if family not in FAMILIES:
        raise BadInputError(f"there is no family {family!r}; choose one of {', '.join(FAMILIES)}")
    require_people(people)
    inputs = stage_inputs(faces)
    matchers: dict[str, Matcher] = {}
    video = GmmSvmMatcher.train(inputs["gmm"], people, samples, rng, gaussians=gaussians)
    for level in track(LEVELS, "Training matchers"):
        pixels, fit = inputs[level], FAMILIES[family]
        matchers[f"{family}_{level}"] = train_linear(level, features.appearance(pixels), people, fit, rng)
        matchers[f"k{family}_{level}"] = train_kernel(level, features.texture(pixels), people, fit, rng)
    return matchers | {"gmm_svm": video}
