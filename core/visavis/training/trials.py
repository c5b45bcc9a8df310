"""Calibration trials: people enrolled and verified exactly as the server would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from visavis.arrays import Flags, Floats, Integers
from visavis.datasets import Sample, by_person
from visavis.decision.attempt import References
from visavis.engine import Engine
from visavis.errors import EnrolmentError
from visavis.media.pictures import pictures
from visavis.media.sources import SourceLike
from visavis.progress import Track
from visavis.training.harvest import set_of

_REFERENCES_A_PERSON = 2
_PROBES_A_PERSON = 40
_PEOPLE_A_BLOCK = 500  # more are split into blocks, so that trials grow with the people and not with their square
_HALVED_FRAMES = 24


@dataclass(frozen=True, eq=False)
class Probe:
    """One sample against every reference of its block, but its own."""

    set: str
    person: int
    references: Integers  # the person of each
    scores: Floats  # (looks, references, matchers), at each look that could accept

    @property
    def genuine(self) -> Flags:
        same: Flags = self.references == self.person
        return same


def run_trials(engine: Engine, samples: Sequence[Sample], track: Track) -> Iterator[Probe]:
    numbers = {subject: number for number, subject in enumerate(by_person(samples))}
    for name in dict.fromkeys(map(set_of, samples)):
        albums = list(by_person([sample for sample in samples if set_of(sample) == name]).values())
        blocks = -(-len(albums) // _PEOPLE_A_BLOCK)
        for block in range(blocks):
            yield from _run_block(engine, name, {numbers[a[0].subject]: a for a in albums[block::blocks]}, track)


def _run_block(engine: Engine, name: str, albums: dict[int, list[Sample]], track: Track) -> Iterator[Probe]:
    templates, enrolled = [], []
    for person in track(list(albums), f"Enrolling {name or 'people'}"):
        for take, sources in enumerate(islice(_takes(albums[person]), _REFERENCES_A_PERSON)):
            try:
                templates.append(engine.enroll(*sources))
            except EnrolmentError:
                continue
            enrolled.append((person, take))
    if not templates:
        return
    references, (people, takes) = References.of(engine.world, templates), np.array(enrolled).T
    for person in track(list(albums), f"Verifying {name or 'people'}"):
        for take, sources in enumerate(_takes(albums[person])):
            others = (people != person) | (takes != take)
            if looks := [look for look in engine.looks(*sources) if look.obstacle is None]:
                yield Probe(name, person, people[others], np.array([references.compare(x)[others] for x in looks]))


def _takes(album: list[Sample]) -> list[Sequence[SourceLike]]:
    """A person's samples. A lone clip is cut in two, so that it too gives a genuine trial."""
    if len(album) == 1:
        frames = list(islice(pictures(album[0].paths[0], 0.09), _HALVED_FRAMES))
        if len(frames) >= 6:
            return [[frames[: len(frames) // 2]], [frames[len(frames) // 2 :]]]
    return [sample.paths for sample in album[:_PROBES_A_PERSON]]
