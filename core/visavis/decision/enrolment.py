"""Making a template from varied, good frames of one person."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from visavis.arrays import Floats, unit
from visavis.decision.evidence import Evidence
from visavis.decision.grouping import group
from visavis.decision.observations import STEADY_S, Attention, Descriptions, Moment, first_attention
from visavis.decision.results import Hint, Progress, Reason
from visavis.decision.verification import WAIT_S
from visavis.errors import EnrolmentError
from visavis.pipeline.jobs import EnrolJob, Enrolled, Update
from visavis.template import Template
from visavis.world import World

_TEMPLATE_FRAMES = 24
_HELD_FRAMES = 192
_LIVE_FRAMES = 12  # a live enrolment ends once it has this many
_INTERVALS_S = {"live": STEADY_S, "start": 0.09, "rest": 0.5}
_START_FRAMES = 100
# A second person is this unlike the first (as a share of the link), in three frames or this share of the first's.
# The classical matchers often fail to link two photos of one person; such a photo is only left out.
_SECOND_PERSON = {"standard": (1.0, 0.1), "classical": (0.5, 0.5)}
_WITNESS_WEIGHT = 0.5  # poorer frames can resemble nobody, and are dropped rather than taken for a second person


@dataclass(frozen=True, slots=True, eq=False)
class _Face:
    order: int
    weight: float
    identity: Floats
    descriptions: Descriptions


class Enrolment:
    """`tolerant` takes the main face of a picture that has two, for scoring data sets. The server never does."""

    def __init__(self, world: World, job: EnrolJob, *, tolerant: bool = False) -> None:
        if job.extend:
            world.check(job.extend)
        self._world, self._extend, self._tolerant = world, job.extend, tolerant
        self._evidence = Evidence(world, job.cameras, liveness=False)
        self._live = any(camera.live for camera in job.cameras)
        self._faces: list[_Face] = []
        self._taken = 0
        self._hints: Counter[Hint] = Counter()
        self.done = False

    def step(self, moment: Moment) -> list[Update]:
        self._evidence.advance(moment)
        for frame in moment.observations:
            hint = None if self._tolerant and frame.examined else frame.sighting.hint
            if hint:
                self._hints[hint] += 1
            elif frame.examined:
                identity = self._world.identity(frame.descriptions)
                self._faces.append(_Face(self._taken, frame.sighting.weight, identity, frame.descriptions))
                self._taken += 1
        if len(self._faces) > _HELD_FRAMES:
            self._faces = _varied(self._faces, _HELD_FRAMES // 2)
        completion = min(self._taken / (_LIVE_FRAMES * len(self._evidence.views)), 1.0)
        if self._live:
            completion = max(completion, min(self._taken / _LIVE_FRAMES, moment.time / 5, 1.0))
        self.done = self._evidence.ended or (self._live and (completion == 1 or moment.time >= WAIT_S))
        if self.done:
            return [Enrolled(self._template(), self._evidence.reports())]
        return [Progress(moment.time, self._evidence.reports(), completion=completion)] if moment.observations else []

    def attention(self) -> dict[str, Attention]:
        interval = _INTERVALS_S["live" if self._live else "start" if self._taken < _START_FRAMES else "rest"]
        return {
            name: Attention(interval, view.search(deciding=True)) if view.latest else first_attention(False)
            for name, view in self._evidence.views.items()
        }

    def _template(self) -> Template:
        faces = _varied(self._one_person(), _TEMPLATE_FRAMES)
        rows = {name: [face.weight * face.descriptions[name] for face in faces] for name in self._world.matchers}
        frames = len(faces)
        if earlier := self._extend:
            identity = unit(np.sum([face.weight * face.identity for face in faces], axis=0))
            if identity @ self._world.identity(earlier.pooled) < self._world.links.same_track:
                raise EnrolmentError("this is not the person already enrolled; use --replace to enrol them instead")
            rows = {name: [earlier.pooled[name], *new] for name, new in rows.items()}
            frames += earlier.frames
        references = {name: matcher.enrol(np.array(rows[name])) for name, matcher in self._world.matchers.items()}
        return Template(self._world.id, frames, references, {name: np.sum(rows[name], axis=0) for name in rows})

    def _one_person(self) -> list[_Face]:
        crowded = self._hints[Hint.SEVERAL_FACES]
        if crowded and crowded >= self._taken:
            raise EnrolmentError("the material shows several faces at once; enrol from pictures of one person alone")
        if not self._faces:
            faults = [hint for hint, _ in self._hints.most_common() if hint is not Hint.NO_FACE]
            if not faults:
                raise EnrolmentError(
                    "no face was found; enrol from a photo or clip that shows one clearly", Reason.NO_FACE
                )
            fault, advice = faults[0].replace("_", " "), faults[0].advice
            raise EnrolmentError(f"no face was good enough ({fault}); {advice}", Reason.POOR_QUALITY)
        found = group([face.identity for face in self._faces], self._world.links.same_person)
        people = [(identity, [self._faces[index] for index in members]) for identity, members in found]
        (person, main), *others = sorted(people, key=lambda each: -sum(face.weight for face in each[1]))
        sure = min(_WITNESS_WEIGHT, max(face.weight for face in main) / 2)
        likeness, least_share = _SECOND_PERSON[self._world.profile]
        apart = likeness * self._world.links.same_person
        for identity, other in others:
            witnesses = sum(face.weight >= sure for face in other)
            if identity @ person < apart and (witnesses >= 3 or (witnesses and len(other) >= least_share * len(main))):
                raise EnrolmentError("the material shows more than one person; enrol from pictures of one person alone")
        return main


def _varied(faces: list[_Face], count: int) -> list[_Face]:
    """Up to `count` faces in their order: the best, then each time the one that adds most in quality and novelty."""
    if len(faces) > count:
        weights = np.array([face.weight for face in faces])
        identities = np.array([face.identity for face in faces])
        novelty = np.full(len(faces), 2.0)
        chosen = []
        for _ in range(count):
            chosen.append(best := int((weights * novelty).argmax()))
            novelty = np.minimum(novelty, np.sqrt(np.maximum(1 - identities @ identities[best], 0)))
            novelty[best] = -1
        faces = [faces[index] for index in chosen]
    return sorted(faces, key=lambda face: face.order)
