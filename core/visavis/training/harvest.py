"""The labelled faces that matchers are trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from visavis.arrays import Floats, Integers, Pixels
from visavis.datasets import Sample
from visavis.errors import BadInputError
from visavis.faces.finders import Finder
from visavis.faces.geometry import shrunk
from visavis.faces.patches import COARSE_SIDE
from visavis.faces.tracker import Crops, Tracker
from visavis.faces.viola_jones import FaceSpace, ViolaJones
from visavis.matchers.embedding import Embedder
from visavis.media.pictures import pictures
from visavis.progress import Track

_FRAMES_A_CAMERA = 12
_INTERVAL_S = 0.19
_FACE_SPACE_SAMPLES = 1000
_NO_FACES = "no usable face was found in the data set; give each person clear photos or clips"


@dataclass(frozen=True, eq=False)
class Harvest:
    faces: Pixels  # (n, 128, 96)
    embeddings: Floats  # (n, d); d is 0 without an embedder
    people: Integers
    samples: Integers
    sets: Integers


def set_of(sample: Sample) -> str:
    """The manifest's `set`: people recorded under one condition. Impostor trials stay within a set."""
    return sample.labels.get("set", "")


def harvest(samples: Sequence[Sample], finder: Finder, embed: Embedder | None, track: Track, label: str) -> Harvest:
    tracker = Tracker(finder)
    faces, embeddings, owners = [], [], []
    for index, sample in enumerate(track(samples, label)):
        for crops in _usable(sample, tracker):
            faces.append(crops.grey)
            embeddings.append(embed(crops.colour) if embed else np.empty(0, np.float32))
            owners.append(index)
    if not faces:
        raise BadInputError(_NO_FACES)
    people = np.unique([sample.subject for sample in samples], return_inverse=True)[1]
    sets = np.unique([set_of(sample) for sample in samples], return_inverse=True)[1]
    return Harvest(np.array(faces), np.array(embeddings), people[owners], np.array(owners), sets[owners])


def _usable(sample: Sample, tracker: Tracker) -> Iterator[Crops]:
    for camera in sample.paths:
        tried = (tracker.search(picture) for picture in pictures(camera, _INTERVAL_S))
        yield from islice((crops for sighting, crops in tried if crops and not sighting.hint), _FRAMES_A_CAMERA)


def fit_face_space(samples: Sequence[Sample], track: Track) -> FaceSpace:
    cascade, faces = ViolaJones(), []
    for sample in track(samples[:: len(samples) // _FACE_SPACE_SAMPLES + 1], "Learning the face space"):
        for picture in islice(pictures(sample.paths[0]), 1):
            small = shrunk(picture, COARSE_SIDE)[0]
            if found := cascade.find(small):
                faces.append((cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), max(found, key=lambda face: face.height)))
    if not faces:
        raise BadInputError(_NO_FACES)
    return FaceSpace.fit(faces)
