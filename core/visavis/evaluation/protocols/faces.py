"""The aligned faces of a population, for the papers' matchers. No quality gate is applied."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import cv2
import numpy as np

from visavis.arrays import Integers, Pixels
from visavis.datasets import Sample
from visavis.errors import BadInputError
from visavis.evaluation.protocols.plans import Population
from visavis.faces.finders import Finder
from visavis.faces.geometry import ARCFACE_LANDMARKS, Detection, Similarity
from visavis.faces.tracker import Tracker
from visavis.matchers.base import FACE_SHAPE
from visavis.media.pictures import pictures


@dataclass(frozen=True, eq=False)
class Faces:
    population: Population
    pixels: Pixels  # (n, 128, 96)
    owners: Integers  # (n,), rising: the sample that each face is from

    @classmethod
    def of(cls, samples: Sequence[Sample], faces: Sequence[Pixels]) -> Self:
        """From the faces of each sample, which may be none."""
        owners = np.repeat(np.arange(len(samples)), [len(each) for each in faces])
        if not len(owners):
            raise BadInputError(
                "no face was found in the data set; give clear photos or clips, or say they are cropped"
            )
        return cls(Population.of(samples), np.concatenate(faces), owners)

    @property
    def people(self) -> Integers:
        return self.population.people[self.owners]

    def rows(self, samples: Integers) -> Integers:
        """Where the faces of `samples` are."""
        starts, ends = np.searchsorted(self.owners, [samples, samples + 1])
        return np.concatenate([np.arange(start, end) for start, end in zip(starts, ends, strict=True)])


class Unrotated:
    """A finder that reports every face as upright, which turns rotation normalisation off."""

    def __init__(self, finder: Finder) -> None:
        self._finder, self.median_frames, self.tilt_gain = finder, finder.median_frames, finder.tilt_gain

    def find(self, picture: Pixels) -> list[Detection]:
        return [self._upright(face) for face in self._finder.find(picture)]

    def locate(self, window: Pixels) -> list[Detection]:
        return [self._upright(face) for face in self._finder.locate(window)]

    @staticmethod
    def _upright(face: Detection) -> Detection:
        scale = 1 / abs(Similarity.fit(face.landmarks, ARCFACE_LANDMARKS).factor)
        return replace(face, landmarks=face.landmarks.mean() + scale * (ARCFACE_LANDMARKS - ARCFACE_LANDMARKS.mean()))


def read_faces(
    sample: Sample, finder: Finder | None, warn: Callable[[str], object], limit: int, interval_s: float = 0.0
) -> Pixels:
    """Up to `limit` faces (n, 128, 96) from each camera. With no finder, each picture is taken to be a face."""
    faces: list[Pixels] = []
    for camera in sample.paths:
        try:
            faces += islice(_aligned(pictures(camera, interval_s), finder), limit)
        except BadInputError as error:
            warn(f"sample {sample.name!r} of {sample.subject!r}: {error}")
    return np.array(faces, np.uint8).reshape(-1, *FACE_SHAPE)


def _aligned(frames: Iterator[Pixels], finder: Finder | None) -> Iterator[Pixels]:
    """Each frame is searched afresh, so that a face does not depend on the frames before it."""
    for frame in frames:
        if finder is None:
            yield cv2.resize(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), FACE_SHAPE[::-1], interpolation=cv2.INTER_AREA)
        elif crops := Tracker(finder).search(frame)[1]:
            yield crops.grey
