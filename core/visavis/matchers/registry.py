"""Every kind of matcher that a world can hold, and the training of the papers' seven."""

import numpy as np

from visavis.arrays import Arrays, Integers, Pixels
from visavis.errors import BadInputError
from visavis.matchers.base import Matcher
from visavis.matchers.embedding import EmbeddingMatcher
from visavis.matchers.gmm import GAUSSIANS
from visavis.matchers.gmm_svm import GmmSvmMatcher
from visavis.matchers.projections import FAMILIES
from visavis.matchers.pyramid import stage_inputs
from visavis.matchers.subspace import KernelMatcher, LinearMatcher
from visavis.matchers.subspace_training import KERNEL_SIZE, level_features, train_subspaces
from visavis.matchers.tempered import TemperedMatcher
from visavis.progress import Track, silently

__all__ = ["FAMILIES", "KINDS", "restore", "train_matchers"]

KINDS: tuple[type[Matcher], ...] = (LinearMatcher, KernelMatcher, TemperedMatcher, GmmSvmMatcher, EmbeddingMatcher)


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
    gaussians: int = GAUSSIANS,
    kernel_size: int = KERNEL_SIZE,
    rng: np.random.Generator,
    track: Track = silently,
) -> dict[str, Matcher]:
    """Aligned faces (n, 128, 96), labelled (n,) by person and by recording, to matchers by name."""
    inputs = stage_inputs(faces)
    video = GmmSvmMatcher.train(inputs["gmm"], people, samples, rng, gaussians=gaussians)
    return {**train_subspaces(level_features(inputs, track), people, family, rng, kernel_size), "gmm_svm": video}
