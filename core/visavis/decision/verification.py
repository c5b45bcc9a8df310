"""One verification, from its first frame to its decision."""

from collections.abc import Sequence

from visavis.decision.attempt import TIME_LIMIT_S, Attempt, References
from visavis.decision.evidence import Evidence, Look
from visavis.decision.observations import Attention, Moment
from visavis.decision.results import Decision, Outcome, Progress
from visavis.media.chunks import Camera
from visavis.pipeline.jobs import AttemptBegun, Update, VerifyJob
from visavis.world import World

WAIT_S = 30.0
"""How long a live stream may go on without a usable face."""


def conclude(attempt: Attempt, evidence: Evidence, fmr: float) -> Decision:
    scores = attempt.scores()
    outcome, reason = attempt.verdict() if scores else (Outcome.UNDECIDED, evidence.reason_without_face())
    return Decision(outcome, reason, attempt.liveness, evidence.moment.time, fmr, evidence.reports(), scores)


class Survey:
    """Every look that a verification of these cameras would take, whoever is claimed."""

    def __init__(self, world: World, cameras: Sequence[Camera], liveness: bool) -> None:
        self.evidence = Evidence(world, cameras, liveness)
        self.looks: list[Look] = []
        self.done = False
        self._deadline = WAIT_S if any(camera.live for camera in cameras) else float("inf")

    def step(self, moment: Moment) -> list[Update]:
        self.evidence.advance(moment)
        look = self.evidence.look() if moment.time <= self._deadline else None
        if look:
            if not self.looks:
                self._deadline = moment.time + TIME_LIMIT_S
            self.looks.append(look)
        self.done = self.evidence.ended or moment.time >= self._deadline or bool(look and look.hopeless)
        return []

    def attention(self) -> dict[str, Attention]:
        return self.evidence.attention(deciding=True)


class Verification(Survey):
    def __init__(self, world: World, job: VerifyJob) -> None:
        super().__init__(world, job.cameras, job.policy.liveness)
        self._fmr = job.policy.fmr
        self._attempt = Attempt(References.of(world, [job.template]), world.calibration.threshold(self._fmr))

    def step(self, moment: Moment) -> list[Update]:
        taken = len(self.looks)
        updates = super().step(moment)
        if len(self.looks) > taken:
            self._attempt.take(self.looks[-1])
            del self.looks[:-1]
            if not taken:
                updates.append(AttemptBegun())
        self.done |= bool(self._attempt.accepted[0])
        if self.done:
            updates.append(conclude(self._attempt, self.evidence, self._fmr))
        elif moment.observations:
            updates.append(
                Progress(moment.time, self.evidence.reports(), self._attempt.scores(), self._attempt.liveness)
            )
        return updates
