"""The linear and the kernel matcher of one pyramid level. Both compare by cosine."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from visavis.arrays import Arrays, Floats, Pixels, unit
from visavis.matchers import features
from visavis.matchers.kernel import gaussian


@dataclass(frozen=True, eq=False)
class LinearMatcher:
    """PCA, ICA or FDA of the pixels: the families differ only in how `basis` was found."""

    kind: ClassVar[str] = "linear"

    stage: str
    mean: Floats  # (features,)
    basis: Floats  # (features, size)

    def project(self, vectors: Floats) -> Floats:
        """`describe`, for features that were already extracted."""
        return unit((vectors - self.mean) @ self.basis)

    def describe(self, faces: Pixels) -> Floats:
        return self.project(features.appearance(faces))

    def enrol(self, descriptions: Floats) -> Floats:
        return unit(descriptions.sum(axis=0, dtype=np.float32))

    def compare(self, references: Floats, probes: Floats) -> Floats:
        return references @ unit(probes).T

    def to_arrays(self) -> Arrays:
        return {"stage": np.array(self.stage), "mean": self.mean, "basis": self.basis.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(str(arrays["stage"]), arrays["mean"], arrays["basis"].astype(np.float32))


@dataclass(frozen=True, eq=False)
class KernelMatcher:
    """KPCA, KICA or KFDA of local binary pattern histograms: a linear matcher of kernel values at the landmarks."""

    kind: ClassVar[str] = "kernel"

    mean: Floats  # (features,)
    axes: Floats  # (features, k): the space in which distances are measured, scaled to the kernel's width
    landmarks: Floats  # (m, k)
    linear: LinearMatcher

    @property
    def stage(self) -> str:
        return self.linear.stage

    def project(self, vectors: Floats) -> Floats:
        return self.linear.project(gaussian((vectors - self.mean) @ self.axes, self.landmarks))

    def describe(self, faces: Pixels) -> Floats:
        return self.project(features.texture(faces))

    def enrol(self, descriptions: Floats) -> Floats:
        return self.linear.enrol(descriptions)

    def compare(self, references: Floats, probes: Floats) -> Floats:
        return self.linear.compare(references, probes)

    def to_arrays(self) -> Arrays:
        own = {
            "centre": self.mean,
            "axes": self.axes.astype(np.float16),
            "landmarks": self.landmarks.astype(np.float16),
        }
        return own | self.linear.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        axes, landmarks = arrays["axes"].astype(np.float32), arrays["landmarks"].astype(np.float32)
        return cls(arrays["centre"], axes, landmarks, LinearMatcher.from_arrays(arrays))


SubspaceMatcher = LinearMatcher | KernelMatcher
