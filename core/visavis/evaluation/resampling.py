"""Error rates under resampling of people. One person's trials are not independent, so trials are not the unit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from visavis.arrays import Flags, Floats, Integers
from visavis.evaluation.score_set import PROBE, REFERENCE, ScoreSet

RESAMPLES = 200
_MAX_UNITS = 2000  # beyond this, people are resampled in blocks, which bounds the time


@dataclass(frozen=True)
class Resampling:
    """A person drawn k times brings k copies of each genuine trial, and an impostor trial counts for both its people.
    Files that name nobody are resampled by trial.
    """

    draws: Floats
    """(units, resamples): how often each unit was drawn."""
    references: Integers
    probes: Integers

    @classmethod
    def of(cls, trials: ScoreSet, rng: np.random.Generator) -> "Resampling":
        if trials.names_people:
            sides = [trials.columns[name].codes for name in (REFERENCE, PROBE)]
        else:
            sides = [np.arange(len(trials.scores), dtype=np.int32)] * 2
        present = np.zeros(max(int(side.max()) for side in sides) + 1, bool)
        present[sides[0]] = present[sides[1]] = True
        units = min(int(present.sum()), _MAX_UNITS)
        unit = np.zeros(len(present), np.int32)
        unit[present] = rng.permutation(int(present.sum())) % units
        draws = rng.multinomial(units, np.full(units, 1 / units), RESAMPLES).T
        return cls(np.ascontiguousarray(draws, float), unit[sides[0]], unit[sides[1]])

    def counts(self, chosen: Flags | Integers) -> Floats:
        """(resamples,): how many of the chosen trials each resample holds."""
        rows, columns = self.references[chosen], self.probes[chosen]
        units, own = len(self.draws), rows == columns
        pairs = sparse.coo_array((np.ones(np.count_nonzero(~own)), (rows[~own], columns[~own])), (units, units))
        if pairs.nnz > units * units // 20:
            pairs = pairs.toarray()
        counts: Floats = np.bincount(rows[own], minlength=units) @ self.draws
        counts += ((pairs @ self.draws) * self.draws).sum(axis=0)
        return counts

    def share(self, among: Flags, chosen: Flags) -> Floats:
        """(resamples,): the share of `among` that is `chosen`; NaN for a resample with none of them."""
        with np.errstate(invalid="ignore"):
            return self.counts(among & chosen) / self.counts(among)

    def shares_below(self, among: Flags, bins: Integers, thresholds: int) -> Floats:
        """(thresholds, resamples), given for each trial how many of the thresholds its score reaches."""
        rows = np.flatnonzero(among)
        rows = rows[np.argsort(bins[rows], kind="stable")]
        edges = np.cumsum(np.bincount(bins[rows], minlength=thresholds + 1))[:-1]
        total = np.cumsum([self.counts(part) for part in np.split(rows, edges)], axis=0)
        with np.errstate(invalid="ignore"):
            shares: Floats = total[:-1] / total[-1]
        return shares
