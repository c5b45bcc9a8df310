"""Enrolment and verification in this process, by the same stages that the server's actors hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from visavis.arrays import Floats
from visavis.decision.attempt import Attempt, References
from visavis.decision.enrolment import Enrolment
from visavis.decision.evidence import Look
from visavis.decision.policy import Policy
from visavis.decision.results import Decision, Event, Outcome
from visavis.decision.verification import Survey
from visavis.errors import BadInputError, EnrolmentError
from visavis.media.chunks import Camera
from visavis.media.feed import Feed
from visavis.media.sources import SourceLike
from visavis.models import ModelFiles, locate_models
from visavis.pipeline.jobs import EnrolJob, Enrolled, Update, VerifyJob
from visavis.pipeline.local import LocalStages
from visavis.pipeline.rounds import Work
from visavis.template import Template
from visavis.world import World, choose_world


class Engine:
    """Each source is one camera: a path, a URL, a file's bytes, a BGR array, or an iterable of arrays."""

    def __init__(self, world: World, files: ModelFiles, policy: Policy) -> None:
        self.world, self.policy = world, policy
        self._stages = LocalStages(world, files)

    @classmethod
    def load(
        cls,
        profile: str | None = None,
        world: Path | str | None = None,
        models: Path | str | None = None,
        fmr: float | None = None,
        liveness: bool | None = None,
    ) -> Self:
        """The arguments are `visavis serve`'s options of the same names."""
        chosen = choose_world(profile, Path(world) if world else None)
        policy = chosen.policy(fmr, liveness)
        return cls(chosen, locate_models(chosen, Path(models) if models else None, policy.liveness), policy)

    def enroll(self, *sources: SourceLike, extend: Template | None = None, tolerant: bool = False) -> Template:
        """`tolerant` takes the main face of a picture that has two, which suits data sets and never a door."""

        def work(cameras: tuple[Camera, ...]) -> Work:
            return Work.start(cameras, partial(Enrolment, job=EnrolJob(cameras, extend), tolerant=tolerant))

        return next(update.template for update in self._run(sources, work) if isinstance(update, Enrolled))

    def verify(self, template: Template, *sources: SourceLike) -> Decision:
        return self._decide(template, sources, self.policy)

    def watch(self, template: Template, *sources: SourceLike) -> Iterator[Event | Decision]:
        """Events as they happen, and last the state in which the sources ended."""
        updates = self._run(sources, lambda cameras: Work.of(VerifyJob(cameras, template, self.policy, watch=True)))
        return (update for update in updates if isinstance(update, Event | Decision))

    def compare(self, reference: SourceLike, probe: SourceLike) -> Decision:
        """Whether two sources show one person. Liveness is not checked."""
        try:
            template = self.enroll(reference)
        except EnrolmentError as refusal:
            return refusal.as_decision(self.policy.fmr)
        return self._decide(template, [probe], replace(self.policy, liveness=False))

    def looks(self, *sources: SourceLike) -> list[Look]:
        """The evidence at each moment at which a verification could accept, whoever is claimed."""
        surveys = []

        def work(cameras: tuple[Camera, ...]) -> Work:
            surveys.append(Survey(self.world, cameras, self.policy.liveness))
            return Work.start(cameras, lambda _: surveys[0], self.policy.liveness)

        list(self._run(sources, work))
        return surveys[0].looks

    def score(self, templates: Sequence[Template] | References, *sources: SourceLike) -> tuple[Floats, list[Outcome]]:
        """One probe against many templates: the score and outcome that `verify` gives each. NaN for no usable face."""
        if not templates:
            return np.empty(0), []
        references = templates if isinstance(templates, References) else References.of(self.world, templates)
        attempt = Attempt(references, self.world.calibration.threshold(self.policy.fmr))
        for look in self.looks(*sources):
            attempt.take(look)
        return attempt.fused, [attempt.verdict(index)[0] for index in range(len(attempt.fused))]

    def _decide(self, template: Template, sources: Sequence[SourceLike], policy: Policy) -> Decision:
        updates = self._run(sources, lambda cameras: Work.of(VerifyJob(cameras, template, policy)))
        return next(update for update in updates if isinstance(update, Decision))

    def _run(self, sources: Sequence[SourceLike], work: Callable[[tuple[Camera, ...]], Work]) -> Iterator[Update]:
        with Feed(sources, max_cameras=None) as feed:
            if named := [camera.id for camera in feed.cameras if camera.named]:
                raise BadInputError(f"camera:{named[0]} is read by a server; give its URL to use it in this process")
            yield from self._stages.run(work(feed.cameras), feed)
