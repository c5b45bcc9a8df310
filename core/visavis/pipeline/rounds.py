"""One round: the next frames of many streams pass through every stage together.

This is the only wiring of the stages. In process they are called directly; when served, each is a Ray actor.
"""

import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, Self

import numpy as np

from visavis.decision.enrolment import Enrolment
from visavis.decision.observations import Attention, Descriptions, Moment, Observation, first_attention
from visavis.decision.verification import Verification
from visavis.decision.watch import Watch
from visavis.faces.patches import Patches, Search
from visavis.faces.tracker import Crops, Sighting
from visavis.matchers.pyramid import stage_inputs
from visavis.media.chunks import Camera, Item
from visavis.pipeline.jobs import EnrolJob, Job, Update
from visavis.pipeline.messages import Advance, Close, Decide, Recut, Session, Taken
from visavis.pipeline.stages import FUSION, INGESTION, TRACKING
from visavis.world import EMBEDDING, World


class Stages(Protocol):
    @property
    def names(self) -> Collection[str]: ...

    def submit(self, stage: str, requests: list[Any]) -> Callable[[], list[Any]]:
        """Starts a batch. The result waits for its answers, each of which may be the exception of its own request."""


@dataclass(eq=False)
class Work:
    """One stream, between rounds."""

    cameras: tuple[Camera, ...]
    begin: Callable[[World], Session] | None  # None once fusion has it
    attention: Mapping[str, Attention]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    ingesting: bool = False
    backlog: int = 0
    dropped: int = 0
    done: bool = False
    error: Exception | None = None
    updates: list[Update] = field(default_factory=list)  # of the last round

    @classmethod
    def start(cls, cameras: tuple[Camera, ...], begin: Callable[[World], Session], liveness: bool = False) -> Self:
        return cls(cameras, begin, {camera.id: first_attention(liveness) for camera in cameras})

    @classmethod
    def of(cls, job: Job) -> Self:
        if isinstance(job, EnrolJob):
            return cls.start(job.cameras, partial(Enrolment, job=job))
        return cls.start(job.cameras, partial(Watch if job.watch else Verification, job=job), job.policy.liveness)


@dataclass(frozen=True, slots=True)
class Turn:
    """What a stream brings to a round."""

    work: Work
    items: list[Item]
    clock: float | None = None
    gaps: frozenset[str] = frozenset()


@dataclass(eq=False, slots=True)
class _Frame:
    work: Work
    taken: Taken
    sighting: Sighting | None = None
    crops: Crops | None = None
    descriptions: Descriptions = field(default_factory=dict)
    examined: bool = False
    liveness: float | None = None


def run_round(stages: Stages, turns: Sequence[Turn]) -> None:
    """Leaves each stream's `updates`, or its `error`, in its `Work`. One stream's failure touches no other."""
    moments, frames = _ingest(stages, turns)
    _track(stages, frames)
    _describe(stages, frames)
    _decide(stages, moments, frames)


def close_streams(stages: Stages, works: Sequence[Work]) -> None:
    for wait in [stages.submit(stage, [Close(work.id) for work in works]) for stage in (INGESTION, FUSION)]:
        wait()


def _ask(stages: Stages, stage: str, asked: Sequence[tuple[Any, Work, Any]]) -> Callable[[], list[tuple[Any, Any]]]:
    """Submits (owner, stream, request) triples. The result gives (owner, answer) for the streams that still stand."""
    asked = [each for each in asked if each[1].error is None]
    wait: Callable[[], list[Any]] = stages.submit(stage, [request for _, _, request in asked]) if asked else list

    def answers() -> list[tuple[Any, Any]]:
        answered = list(zip(asked, wait(), strict=True))
        for (_, work, _), answer in answered:
            if isinstance(answer, Exception):
                work.error, work.done = answer, True
        return [(owner, answer) for (owner, work, _), answer in answered if work.error is None]

    return answers


def _ingest(stages: Stages, turns: Sequence[Turn]) -> tuple[dict[Work, Moment], list[_Frame]]:
    asked = []
    for turn in turns:
        work = turn.work
        cameras = None if work.ingesting else work.cameras
        asked.append((work, work, Advance(work.id, cameras, turn.items, work.attention, turn.clock, turn.gaps)))
        work.ingesting, work.updates = True, []
    moments, frames = {}, []
    for work, intake in _ask(stages, INGESTION, asked)():
        work.backlog, work.dropped = intake.backlog, intake.dropped
        if intake.moment:
            moments[work] = intake.moment
            frames += [_Frame(work, taken) for taken in intake.frames]
    return moments, frames


def _track(stages: Stages, frames: list[_Frame]) -> None:
    """The tracker and ingestion take turns until every frame has its sighting: once, for a face that stays put."""
    searching: list[tuple[_Frame, Patches]] = [(frame, frame.taken.patches) for frame in frames]
    while searching:
        recuts = []
        for frame, found in _ask(stages, TRACKING, [(frame, frame.work, patches) for frame, patches in searching])():
            if isinstance(found, Search):
                recuts.append((frame, frame.work, Recut(frame.work.id, frame.taken.camera, found)))
            else:
                frame.sighting, frame.crops = found
        searching = _ask(stages, INGESTION, recuts)()


def _describe(stages: Stages, frames: list[_Frame]) -> None:
    cheap: dict[str, list[tuple[_Frame, Work, Any]]] = {}
    neural = []
    for frame in frames:
        if not (frame.sighting and frame.crops and frame.sighting.weight > 0):
            continue
        attention = frame.work.attention[frame.taken.camera]
        worth_it = frame.sighting.weight >= attention.examine_from
        if frame.taken.repeated and not (worth_it and attention.examine_repeat):
            continue
        for stage, faces in stage_inputs(frame.crops.grey[np.newaxis]).items():
            cheap.setdefault(stage, []).append((frame, frame.work, faces[0]))
        frame.examined = worth_it or EMBEDDING not in stages.names
        if worth_it and EMBEDDING in stages.names:
            neural.append((frame, frame.work, (frame.crops.colour, frame.crops.surroundings)))
    examining = _ask(stages, EMBEDDING, neural)
    for describing in [_ask(stages, stage, asked) for stage, asked in cheap.items()]:
        for frame, descriptions in describing():
            frame.descriptions |= descriptions
    for frame, (descriptions, frame.liveness) in examining():
        frame.descriptions |= descriptions


def _decide(stages: Stages, moments: dict[Work, Moment], frames: list[_Frame]) -> None:
    observations: dict[Work, list[Observation]] = {work: [] for work in moments}
    for frame in frames:
        if frame.sighting:
            taken = frame.taken
            observations[frame.work].append(
                Observation(
                    taken.camera,
                    taken.time,
                    frame.sighting,
                    taken.repeated,
                    frame.descriptions,
                    frame.examined,
                    frame.liveness,
                )
            )
    asked = [
        (work, work, Decide(work.id, work.begin, replace(moment, observations=tuple(observations[work]))))
        for work, moment in moments.items()
    ]
    for work, decided in _ask(stages, FUSION, asked)():
        work.begin, work.updates, work.attention, work.done = None, decided.updates, decided.attention, decided.done
