"""The stopping rule: one attempt, held against one reference or many at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from visavis.arrays import Flags, Floats
from visavis.decision.evidence import Look
from visavis.decision.results import Liveness, MatcherScore, Outcome, Reason, Scores
from visavis.template import Template
from visavis.world import World

TIME_LIMIT_S = 10.0
"""From the first usable face. The false match rate is calibrated for everything that happens within it."""


@dataclass(frozen=True, eq=False)
class References:
    """Templates, stacked by matcher."""

    world: World
    stacked: dict[str, Floats]
    identities: Floats

    @classmethod
    def of(cls, world: World, templates: Sequence[Template]) -> Self:
        for template in templates:
            world.check(template)
        stacked = {name: np.stack([template.references[name] for template in templates]) for name in world.matchers}
        return cls(world, stacked, np.stack([world.identity(template.pooled) for template in templates]))

    def compare(self, look: Look) -> Floats:
        """(references, matchers) scores."""
        matchers = self.world.matchers.items()
        return np.hstack([matcher.compare(self.stacked[name], look.probe[name][None]) for name, matcher in matchers])

    def recognise(self, identity: Floats) -> Flags:
        """(references,) whether each could be this person. A much lower bar than an accept."""
        return self.identities @ identity >= self.world.links.same_person

    def reconcile(self, look: Look) -> Flags:
        """(references,) whether the cameras show one person: they agree with each other, or all with the reference."""
        if len(look.groups) == 1:
            return np.ones(len(self.identities), bool)
        return np.logical_and.reduce([self.recognise(identity) for identity in look.groups], dtype=bool)  # type: ignore[no-any-return]


class Attempt:
    """Accepts at the first clear look that reaches the threshold. Its score is that look's, or else its best."""

    def __init__(self, references: References, threshold: float) -> None:
        self._references, self._threshold = references, threshold
        self._world = references.world
        count = len(references.identities)
        self.accepted = np.zeros(count, bool)
        self.clear = np.zeros(count, bool)  # has had a look with nothing against an accept but its score
        self.fused = np.full(count, np.nan)
        self._raw = np.zeros((count, len(self._world.matchers)))
        self._agreed = np.ones(count, bool)
        self._last: Look | None = None

    def take(self, look: Look) -> None:
        raw = self._references.compare(look)
        calibration = self._world.calibration
        fused = calibration.fusion.fuse(raw) - calibration.restart_penalty(look.restarts)
        self._agreed, self._last = self._references.reconcile(look), look
        clear = self._agreed & (look.obstacle is None)
        better = ~self.accepted & np.where(self.clear, clear & (fused > self.fused), True)
        self.fused[better], self._raw[better] = fused[better], raw[better]
        self.clear |= clear
        self.accepted |= clear & (fused >= self._threshold)

    @property
    def liveness(self) -> Liveness:
        return self._last.liveness if self._last else Liveness.NOT_CHECKED

    def verdict(self, index: int = 0) -> tuple[Outcome, Reason]:
        """What the attempt comes to if it ends now."""
        if self.accepted[index]:
            return Outcome.ACCEPT, Reason.MATCH
        obstacle = self._last.obstacle if self._last else Reason.NO_FACE
        if obstacle is Reason.SPOOF:
            return Outcome.REJECT, obstacle
        if not self._agreed[index]:
            return Outcome.UNDECIDED, Reason.CAMERAS_DISAGREE
        short = self.fused[index] < self._threshold
        if obstacle is None or (obstacle is Reason.TOO_FEW_FRAMES and short):
            return Outcome.REJECT, Reason.NO_MATCH
        return Outcome.UNDECIDED, obstacle

    def scores(self, index: int = 0) -> Scores | None:
        if self._last is None:
            return None
        raw = self._raw[index]
        shares = self._world.calibration.fusion.contributions(raw[None])[0]
        parts = zip(self._world.matchers, raw.tolist(), shares.tolist(), strict=True)
        return Scores(float(self.fused[index]), self._threshold, tuple(MatcherScore(*part) for part in parts))
