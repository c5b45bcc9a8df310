"""The parts of a world that say what scores mean. They can be fitted again without touching any template."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from visavis.arrays import Floats
from visavis.fusion.table import FusionTable


@dataclass(frozen=True, slots=True)
class Links:
    """Cosines from which two faces are taken for one person."""

    same_track: float  # between identities, along one camera's track
    same_person: float  # between identities, across cameras or within an enrolment
    same_look: float  # between appearances: under it, the neural matcher is woken


@dataclass(frozen=True, eq=False)
class Calibration:
    fusion: FusionTable
    rates: Floats  # false match rates, falling
    thresholds: Floats  # the fused score that keeps each, rising
    strictest_fmr: float  # the least that the calibration's trials can support
    tail_scale: float  # how much fused score divides the false match rate by e

    @classmethod
    def refusing(cls, matchers: int) -> Self:
        """What a world has until it is calibrated: it can enrol and gather evidence, and accepts nobody."""
        line = np.tile([0.0, 1.0], (matchers, 1))
        return cls(FusionTable(line, line, np.zeros(matchers)), np.ones(1), np.ones(1), 1.0, 0.0)

    def threshold(self, fmr: float) -> float:
        return float(np.interp(-math.log(fmr), -np.log(self.rates), self.thresholds))

    def restart_penalty(self, restarts: int) -> float:
        """Gives an attempt's tracks 1/2, 1/6, 1/12... of the rate, which sums to 1 however often they change hands.

        The first half is part of the thresholds' margin.
        """
        return self.tail_scale * math.log((restarts + 1) * (restarts + 2) / 2)
