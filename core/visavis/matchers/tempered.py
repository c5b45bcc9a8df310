"""A subspace matcher whose impostor scores do not rise with the number of frames pooled."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from visavis.arrays import Arrays, Floats, Pixels
from visavis.matchers.subspace import KernelMatcher, LinearMatcher, SubspaceMatcher


@dataclass(frozen=True, eq=False)
class TemperedMatcher:
    """Averaging varied frames leaves what they share: the person, but also the room and its light.

    The cosine between two such means is high for any two people filmed in one place. So each mean is scaled only half
    way back to length one. To know its length, a description ends in a 1, which sums to the frames' weight.
    """

    kind: ClassVar[str] = "tempered"

    plain: SubspaceMatcher

    @property
    def stage(self) -> str:
        return self.plain.stage

    def describe(self, faces: Pixels) -> Floats:
        return np.hstack([self.plain.describe(faces), np.ones((len(faces), 1), np.float32)])

    def enrol(self, descriptions: Floats) -> Floats:
        return _tempered(descriptions.sum(axis=0, dtype=np.float32))

    def compare(self, references: Floats, probes: Floats) -> Floats:
        return references @ _tempered(probes).T

    def to_arrays(self) -> Arrays:
        return self.plain.to_arrays() | {"kernel": np.array(isinstance(self.plain, KernelMatcher))}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls((KernelMatcher if arrays["kernel"] else LinearMatcher).from_arrays(arrays))


def _tempered(sums: Floats) -> Floats:
    vectors, weights = sums[..., :-1], sums[..., -1:]
    scaled: Floats = vectors / np.sqrt(weights * np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return scaled
