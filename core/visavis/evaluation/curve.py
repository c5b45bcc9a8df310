"""The trade-off between false matches and false non-matches. A score at or above the threshold is a match."""

from dataclasses import dataclass

import numpy as np

from visavis.arrays import Flags, Floats


@dataclass(frozen=True)
class Curve:
    """Error rates at rising thresholds, from accepting every trial to accepting none."""

    thresholds: Floats
    fmr: Floats
    fnmr: Floats

    @classmethod
    def of(cls, scores: Floats, genuine: Flags, weights: Floats | None = None) -> "Curve":
        """The curve through every distinct score. Needs both classes and no missing score."""
        thresholds = np.append(np.unique(scores), np.nextafter(scores.max(), np.inf))

        def share_below(chosen: Flags) -> Floats:
            if weights is None:
                return np.searchsorted(np.sort(scores[chosen]), thresholds) / np.count_nonzero(chosen)
            order = np.argsort(scores[chosen])
            total = np.append(0.0, np.cumsum(weights[chosen][order]))
            shares: Floats = total[np.searchsorted(scores[chosen][order], thresholds)] / total[-1]
            return shares

        return cls(thresholds, 1 - share_below(~genuine), share_below(genuine))

    def equal_error_index(self) -> int:
        """Where the two rates are closest; of two such places, the one with fewer errors."""
        after = int(np.argmax(self.fnmr >= self.fmr))

        def rank(index: int) -> tuple[float, float]:
            return round(float(abs(self.fmr[index] - self.fnmr[index])), 12), self.half_total_error(index)

        return min(after, max(after - 1, 0), key=rank)

    def midway_threshold(self, index: int) -> float:
        """The threshold with the same errors that lies halfway to the next lower score, as bob reports it."""
        lower, upper = self.thresholds[max(index - 1, 0)], self.thresholds[index]
        middle = (lower + upper) / 2
        return float(middle if middle > lower else upper)

    def index_at_fmr(self, fmr: float) -> int:
        """The lowest threshold whose FMR is at most `fmr`."""
        return int(np.argmax(self.fmr <= fmr * (1 + 1e-9) + 1e-15))

    def half_total_error(self, index: int) -> float:
        return float(self.fmr[index] + self.fnmr[index]) / 2

    @property
    def eer(self) -> float:
        return self.half_total_error(self.equal_error_index())

    @property
    def eer_threshold(self) -> float:
        return float(self.thresholds[self.equal_error_index()])
