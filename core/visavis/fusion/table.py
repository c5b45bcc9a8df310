"""A trained fusion as look-up tables: equation 10 of Vatsa et al. in O(matchers), with NumPy alone."""

from dataclasses import dataclass

import numpy as np

from visavis.arrays import Arrays, Floats
from visavis.errors import BadInputError


@dataclass(frozen=True, eq=False)
class FusionTable:
    """One rising, piecewise linear function for each matcher, and its weight. The sum is a natural-log ratio."""

    knots: Floats
    """(matchers, points) scores. The outermost lie far beyond any seen in training."""
    values: Floats
    """(matchers, points) log-likelihood ratios."""
    weights: Floats
    """(matchers,), none negative."""

    def __post_init__(self) -> None:
        if self.knots.ndim != 2 or self.knots.shape != self.values.shape or self.weights.shape != self.knots.shape[:1]:
            raise ValueError("a fusion table needs knots and values of one shape, and a weight for each row")
        if not ((np.diff(self.knots) > 0).all() and (np.diff(self.values) > 0).all() and (self.weights >= 0).all()):
            raise ValueError("a fusion table must rise with every score")

    def contributions(self, scores: Floats) -> Floats:
        """(trials, matchers) scores to each matcher's weighted share of the fused score; zero where one is NaN."""
        if scores.ndim != 2 or scores.shape[1] != len(self.weights):
            raise BadInputError(f"scores have shape {scores.shape}; give one column for each of {len(self.weights)}")
        shares = np.zeros(scores.shape, order="F")
        for matcher in self.weights.nonzero()[0].tolist():
            shares[:, matcher] = np.interp(scores[:, matcher], self.knots[matcher], self.values[matcher])
        shares[np.isnan(shares)] = 0.0
        shares *= self.weights
        return shares

    def fuse(self, scores: Floats) -> Floats:
        """(trials, matchers) scores to (trials,) fused ones. A trial with no score at all stays NaN."""
        fused: Floats = self.contributions(scores).sum(axis=1)
        fused[np.isnan(scores).all(axis=1)] = np.nan
        return fused

    def to_arrays(self) -> Arrays:
        return {"knots": self.knots, "values": self.values, "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "FusionTable":
        return cls(arrays["knots"], arrays["values"], arrays["weights"])
