"""The faces on which both papers are measured.

Every third person of each set, and ORL's people 13 to 40, are development people: the matchers' and the fusion's
settings were chosen on them. The first paper's tables test the others.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from benchmarks import face_sets
from visavis.arrays import Pixels
from visavis.datasets import Sample
from visavis.evaluation.protocols.faces import Faces, read_faces
from visavis.faces.finders import Finder
from visavis_services.demo.footage import orl_photos


def development_people(samples: Iterable[Sample]) -> set[str]:
    return set(sorted({sample.subject for sample in samples})[::3])


def _chosen(samples: list[Sample], development: bool) -> list[Sample]:
    aside = development_people(samples)
    return [sample for sample in samples if (sample.subject in aside) == development]


def _photo(subject: str, path: Path, name: str) -> Sample:
    return Sample(subject, path.stem, (path,), {"set": name})


def _faces(sample: Sample, finder: Finder | None) -> Pixels:
    return read_faces(sample, finder, lambda message: print(message, file=sys.stderr), limit=1)


def _orl(work: Path, people: range) -> list[Sample]:
    samples = []
    for person in people:
        for number, photo in enumerate(orl_photos(person)):
            cv2.imwrite(str(path := work / f"orl-{person}-{number}.png"), photo)
            samples.append(_photo(f"orl-{person}", path, "orl"))
    return samples


def stills(data: Path, work: Path, finder: Finder, development: bool) -> Faces:
    """The mixed set. London's development people are in both versions, to train its fusion."""
    london = face_sets.london(data)
    views = [view for view in face_sets.pointing_views(data) if abs(view.pan) <= 45 and abs(view.tilt) <= 30]
    sequences = dict(sorted(face_sets.essex_sequences(data).items())[0 if development else 1 :: 6])
    found = [
        *(_chosen(london, development) if development else london),
        *_chosen([_photo(view.person, view.path, "pointing04") for view in views], development),
        *_orl(work, range(13, 41) if development else range(1, 13)),
        *(_photo(f"essex-{name}", frame, "essex") for name, frames in sequences.items() for frame in frames[::2]),
    ]
    cropped = _chosen(face_sets.yale_b(data), development)
    return Faces.of(found + cropped, [_faces(s, finder) for s in found] + [_faces(s, None) for s in cropped])


def pointing_videos(data: Path) -> list[Sample]:
    """Each series is a session, and each of its seven sweeps of the head from side to side a video of 13 frames."""
    sweeps: dict[tuple[str, int, int], list[Path]] = {}
    for view in face_sets.pointing_views(data):
        if abs(view.tilt) < 90:
            sweeps.setdefault((view.person, view.series, view.tilt), []).append(view.path)
    return [
        Sample(person, f"{series}{tilt:+}", tuple(frames), {"session": str(series)})
        for (person, series, tilt), frames in sweeps.items()
    ]


def essex_videos(data: Path) -> list[Sample]:
    """A third of the sequences, none of them for development, each cut into two videos of ten frames."""
    return [
        Sample(name, str(start), tuple(frames[start : start + 10]))
        for name, frames in sorted(face_sets.essex_sequences(data).items())[1::3]
        for start in (0, 10)
    ]


def videos(samples: list[Sample], finder: Finder) -> Faces:
    return Faces.of(samples, [_faces(sample, finder) for sample in samples])


def by_session(faces: Faces) -> Faces:
    """Each session as one video."""
    sessions: dict[tuple[str, str], list[int]] = {}
    for index, sample in enumerate(faces.population.samples):
        sessions.setdefault((sample.subject, sample.labels["session"]), []).append(index)
    samples = [Sample(subject, session, ()) for subject, session in sessions]
    return Faces.of(samples, [faces.pixels[faces.rows(np.array(each))] for each in sessions.values()])
