"""Each system's rates over the splits, and the paired t-test against the main system."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import ttest_rel

from visavis.evaluation.curve import Curve
from visavis.evaluation.measures import LEAST_ERRORS
from visavis.evaluation.protocols.trials import Split, Trials


@dataclass(frozen=True)
class Spread:
    """A rate, as a fraction, in each split."""

    values: tuple[float, ...]

    @property
    def mean(self) -> float:
        return float(np.mean(self.values))

    @property
    def deviation(self) -> float | None:
        return float(np.std(self.values, ddof=1)) if len(self.values) > 1 else None

    def p_value(self, other: "Spread") -> float | None:
        """The two-sided paired t-test. Random splits of the same people overlap, which makes it optimistic."""
        if len(self.values) < 2:
            return None
        differences = np.subtract(self.values, other.values)
        if np.ptp(differences) < 1e-12:  # no variance, so no t statistic
            return float(abs(differences[0]) < 1e-12)
        return float(ttest_rel(self.values, other.values).pvalue)


@dataclass(frozen=True)
class Summary:
    """One system. A rate is None if some split has too few trials for it. Trials with no score are left out."""

    eer: Spread | None
    gar: Spread | None  # genuine accepts at the stated FMR, read from the test trials' curve
    hter: Spread | None  # at the development trials' equal-error threshold
    fmr: Spread | None  # of the product's decisions, or else at the development trials' threshold for the stated FMR
    fnmr: Spread | None
    p_value: float | None  # against the main system: of `gar`, or of `eer` if there is no `gar`


def summarise(splits: Sequence[Split], fmr: float) -> dict[str, Summary]:
    """By system, the main one last."""
    rates = {name: _spreads([_rates(split, name, fmr) for split in splits]) for name in splits[0].test.scores}
    *_, main = rates.values()
    summaries = {}
    for name, own in rates.items():
        tested = next((rate for rate in ("gar", "eer") if rate in own and rate in main), None)
        p_value = own[tested].p_value(main[tested]) if tested and own is not main else None
        summaries[name] = Summary(
            own.get("eer"), own.get("gar"), own.get("hter"), own.get("fmr"), own.get("fnmr"), p_value
        )
    return summaries


def _spreads(splits: list[dict[str, float]]) -> dict[str, Spread]:
    shared = [rate for rate in splits[0] if all(rate in split for split in splits)]
    return {rate: Spread(tuple(split[rate] for split in splits)) for rate in shared}


def _curve(trials: Trials | None, name: str, fmr: float) -> tuple[Curve | None, int | None]:
    """The curve, if there are both kinds of trial, and its place at `fmr`, if there are enough."""
    if trials is None:
        return None, None
    scored = ~np.isnan(trials.scores[name])
    genuine = trials.genuine[scored]
    if genuine.all() or not genuine.any():
        return None, None
    curve = Curve.of(trials.scores[name][scored], genuine)
    return curve, curve.index_at_fmr(fmr) if np.count_nonzero(~genuine) * fmr >= LEAST_ERRORS else None


def _rates(split: Split, name: str, fmr: float) -> dict[str, float]:
    curve, place = _curve(split.test, name, fmr)
    if curve is None:
        return {}
    scored = ~np.isnan(split.test.scores[name])
    scores, genuine = split.test.scores[name][scored], split.test.genuine[scored]
    accepted = None if split.test.accepted is None else split.test.accepted[scored]
    rates = {"eer": curve.eer}
    known, known_place = _curve(split.development, name, fmr)
    if known:
        above = scores >= known.eer_threshold
        rates["hter"] = (above[~genuine].mean() + 1 - above[genuine].mean()) / 2
        if accepted is None and known_place is not None:
            accepted = scores >= known.thresholds[known_place]
    if place is not None:
        rates["gar"] = 1 - curve.fnmr[place]
    if accepted is not None:
        rates["fnmr"] = 1 - accepted[genuine].mean()
        if place is not None:
            rates["fmr"] = accepted[~genuine].mean()
    return {rate: float(value) for rate, value in rates.items()}
