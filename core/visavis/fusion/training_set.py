"""Weighted trials, in the forms that the fusion methods learn from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from visavis.arrays import Flags, Floats, Integers
from visavis.evaluation.curve import Curve


@dataclass(frozen=True)
class TrainingSet:
    scores: Floats
    """(trials, matchers), or (trials,) for one matcher."""
    genuine: Flags
    counts: Floats
    """How many trials each row stands for."""
    people: Integers | None = None

    @classmethod
    def of(cls, scores: Floats, genuine: Flags, weights: Floats, people: Integers | None) -> "TrainingSet":
        """Merges equal rows and sorts them, so that neither order nor repetition instead of weight changes a fit.

        Whole-number weights count repeated trials. Other weights are relative: each class is scaled to its
        effective number of trials (Kish).
        """
        if (weights != np.round(weights)).any():
            weights = weights.copy()
            for chosen in (genuine, ~genuine):
                weights[chosen] *= weights[chosen].sum() / np.square(weights[chosen]).sum()
        rows = np.ascontiguousarray(np.column_stack([scores, genuine, genuine if people is None else people]))
        keys = rows.view(f"V{rows.strides[0]}").ravel()
        _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
        counts = np.bincount(merged, weights).astype(float)
        return cls(scores, genuine, weights, people).take(first[counts > 0], counts[counts > 0])

    def take(self, rows: NDArray[Any], counts: Floats | None = None) -> "TrainingSet":
        people = None if self.people is None else self.people[rows]
        return TrainingSet(
            self.scores[rows], self.genuine[rows], self.counts[rows] if counts is None else counts, people
        )

    def with_scores(self, scores: Floats) -> "TrainingSet":
        return TrainingSet(scores, self.genuine, self.counts, self.people)

    def matcher(self, column: int) -> "TrainingSet | None":
        """One matcher's trials without the missing ones; None if they are constant or of one class."""
        one = self.with_scores(self.scores[:, column]).take(~np.isnan(self.scores[:, column]))
        return one if one.genuine.any() and not one.genuine.all() and np.ptp(one.scores) > 0 else None

    @property
    def sizes(self) -> tuple[float, float]:
        """The numbers of genuine and of impostor trials."""
        return float(self.counts[self.genuine].sum()), float(self.counts[~self.genuine].sum())

    def balanced(self) -> Floats:
        """Weights under which each class sums to one half."""
        return self.counts / np.where(self.genuine, *self.sizes) / 2

    def curve(self) -> Curve:
        return Curve.of(self.scores, self.genuine, self.counts)

    def condensed(self, ranking: Floats, limit: int) -> "TrainingSet":
        """At most `limit` rows a class. Those nearest the other class by `ranking` decide low error rates and are
        all kept; each run of the easier ones is represented by its middle row.
        """
        rows, counts = [], []
        for chosen, sign in ((self.genuine, 1), (~self.genuine, -1)):
            order = np.flatnonzero(chosen)[np.argsort(sign * ranking[chosen], kind="stable")]
            edges = np.arange(len(order) + 1)
            if len(order) > limit:
                kept = limit // 2
                edges = np.append(edges[:kept], np.geomspace(kept, len(order), limit - kept + 1).round().astype(int))
                edges = np.unique(edges)
            rows.append(order[(edges[:-1] + edges[1:]) // 2])
            counts.append(np.add.reduceat(self.counts[order], edges[:-1]))
        return self.take(np.concatenate(rows), np.concatenate(counts))


def quantiles(values: Floats, weights: Floats, shares: Floats | list[float]) -> Floats:
    found: Floats = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    return found


def moments(values: Floats, weights: Floats) -> tuple[float, float]:
    """Mean and standard deviation."""
    mean = np.average(values, weights=weights)
    return float(mean), float(np.sqrt(np.average(np.square(values - mean), weights=weights)))
