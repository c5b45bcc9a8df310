"""The measures of one system. A rate that its trials cannot support is None."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import betaincinv

from visavis.arrays import Flags, Floats
from visavis.evaluation.curve import Curve
from visavis.evaluation.resampling import Resampling
from visavis.evaluation.score_set import PROBE, REFERENCE, ScoreSet

FMRS = (1e-2, 1e-3, 1e-4)
LEAST_ERRORS = 3
"""A false match rate is measured only on enough impostor trials to expect this many."""
LEAST_TRIALS = 5

Interval = tuple[float, float]


@dataclass(frozen=True)
class Rate:
    count: int
    trials: int
    value: float | None
    interval: Interval | None
    """95%."""


@dataclass(frozen=True)
class Errors:
    """The errors at one threshold, or of a system's own decisions."""

    threshold: float | None
    fmr: Rate
    fnmr: Rate
    hter: float | None


@dataclass(frozen=True)
class AtFmr:
    fmr: float
    threshold: float | None
    gar: float | None
    interval: Interval | None


@dataclass(frozen=True)
class Measures:
    """All but `failure_to_acquire` and `decisions` leave out the trials with no score."""

    name: str
    genuine: int
    impostors: int
    people: int | None
    failure_to_acquire: float
    eer: float
    eer_interval: Interval
    at_eer: Errors
    at_fmr: tuple[AtFmr, ...]
    cllr: float
    min_cllr: float
    at_threshold: Errors | None
    decisions: Errors | None
    groups: dict[str, Errors]
    """By group: of the decisions, or else at the given threshold, or else at the equal-error one."""


def measure(
    trials: ScoreSet,
    rng: np.random.Generator,
    fmrs: Sequence[float] = FMRS,
    threshold: float | None = None,
    group_by: str | None = None,
) -> Measures:
    trials.require_measurable()
    scored = trials.scored()
    scores, genuine = scored.scores, scored.genuine
    genuines, impostors = int(genuine.sum()), int((~genuine).sum())
    enough = min(genuines, impostors) >= LEAST_TRIALS
    curve, resampling = Curve.of(scores, genuine), Resampling.of(scored, rng)
    crossing = curve.equal_error_index()
    places = {fmr: curve.index_at_fmr(fmr) for fmr in fmrs if enough and impostors * fmr >= LEAST_ERRORS}
    false_matches, misses = _resampled_curves(scored, resampling, curve, [crossing, *places.values()])

    def at_fmr(fmr: float) -> AtFmr:
        if fmr not in places:
            return AtFmr(fmr, None, None, None)
        gar = float(1 - curve.fnmr[places[fmr]])
        again = 1 - _where_zero(false_matches - fmr * (1 + 1e-9), misses)
        return AtFmr(fmr, float(curve.thresholds[places[fmr]]), gar, _interval(again, gar, genuines))

    def at(threshold: float) -> Errors:
        return _errors(genuine, scores >= threshold, resampling, threshold)

    at_eer = at(curve.midway_threshold(crossing))
    eers = _where_zero(false_matches - misses, (false_matches + misses) / 2)
    people = None
    if trials.names_people:
        people = len(np.union1d(*(np.unique(trials.columns[side].codes) for side in (REFERENCE, PROBE))))
    return Measures(
        name=trials.name,
        genuine=genuines,
        impostors=impostors,
        people=people,
        failure_to_acquire=float(np.isnan(trials.scores).mean()),
        eer=curve.eer,
        eer_interval=_interval(eers, curve.eer, min(genuines, impostors)),
        at_eer=at_eer,
        at_fmr=tuple(map(at_fmr, fmrs)),
        cllr=cllr(scores, genuine),
        min_cllr=min_cllr(curve),
        at_threshold=None if threshold is None else at(threshold),
        decisions=None if trials.accepted is None else _errors_of(trials, None, rng),
        groups=_groups(trials, group_by, threshold, curve, rng) if group_by else {},
    )


def cllr(log_ratios: Floats, genuine: Flags) -> float:
    """The cost in bits of taking the scores as natural-log likelihood ratios: 0 is perfect, 1 no better than none."""
    nats = np.logaddexp(0, -log_ratios[genuine]).mean() + np.logaddexp(0, log_ratios[~genuine]).mean()
    return float(nats / np.log(4))


def min_cllr(curve: Curve) -> float:
    """Cllr after the best monotone calibration, which pools adjacent violators."""
    rises = np.flatnonzero(np.diff(curve.fnmr))
    corners = np.unique(np.concatenate([[0, len(curve.fnmr) - 1], rises, rises + 1]))
    genuine, impostor = np.diff(curve.fnmr[corners]), -np.diff(curve.fmr[corners])
    posterior = isotonic_regression(genuine / (genuine + impostor), weights=genuine + impostor).x
    posterior = np.clip(posterior, 1e-300, 1 - 1e-16)
    return float(abs(genuine @ np.log2(posterior) + impostor @ np.log2(1 - posterior)) / 2)


def _groups(
    trials: ScoreSet, column: str, threshold: float | None, curve: Curve, rng: np.random.Generator
) -> dict[str, Errors]:
    if threshold is None and trials.accepted is None:
        threshold = curve.midway_threshold(curve.equal_error_index())
    trials = trials if threshold is None else trials.scored()
    labels = trials.columns[column]
    return {
        str(labels.categories[code]): _errors_of(trials.take(labels.codes == code), threshold, rng)
        for code in np.unique(labels.codes)
    }


def _errors_of(trials: ScoreSet, threshold: float | None, rng: np.random.Generator) -> Errors:
    accepted = trials.accepted if threshold is None else trials.scores >= threshold
    assert accepted is not None
    return _errors(trials.genuine, accepted, Resampling.of(trials, rng), threshold)


def _errors(genuine: Flags, accepted: Flags, resampling: Resampling, threshold: float | None) -> Errors:
    def rate(among: Flags, wrong: Flags) -> Rate:
        count, trials = int((among & wrong).sum()), int(among.sum())
        if trials < LEAST_TRIALS:
            return Rate(count, trials, None, None)
        return Rate(count, trials, count / trials, _interval(resampling.share(among, wrong), count / trials, trials))

    fmr, fnmr = rate(~genuine, accepted), rate(genuine, ~accepted)
    return Errors(
        threshold, fmr, fnmr, None if fmr.value is None or fnmr.value is None else (fmr.value + fnmr.value) / 2
    )


def _interval(resampled: Floats, value: float, trials: int) -> Interval:
    """The resamples' central 95%. With hardly an error to resample that is too narrow, so it is then widened to the
    exact binomial interval.
    """
    resampled = resampled[~np.isnan(resampled)]
    ends = [value, *(np.quantile(resampled, [0.025, 0.975]) if len(resampled) else [])]
    count = value * trials
    if min(count, trials - count) < LEAST_ERRORS or min(ends) == max(ends):
        ends.append(betaincinv(count, trials - count + 1, 0.025) if value > 0 else 0.0)
        ends.append(betaincinv(count + 1, trials - count, 0.975) if value < 1 else 1.0)
    return float(min(ends)), float(max(ends))


def _resampled_curves(
    trials: ScoreSet, resampling: Resampling, curve: Curve, places: Sequence[int]
) -> tuple[Floats, Floats]:
    """FMR and FNMR, each (thresholds, resamples), at thresholds that are dense around `places` on the curve."""
    factors = np.geomspace(1 / 8, 8, 25)
    fmrs = np.concatenate([np.outer(curve.fmr[list(places)], factors).ravel(), np.geomspace(1e-7, 1, 15), [0]])
    fnmrs = np.concatenate([curve.fnmr[places[0]] * factors, np.linspace(0, 1, 11)])
    last = len(curve.fmr) - 1
    chosen = np.r_[np.searchsorted(-curve.fmr, -fmrs), np.searchsorted(curve.fnmr, fnmrs), places, last]
    thresholds = curve.thresholds[np.unique(np.minimum(chosen, last))]
    bins = np.searchsorted(thresholds, trials.scores, side="right").astype(np.uint16)
    return (
        1 - resampling.shares_below(~trials.genuine, bins, len(thresholds)),
        resampling.shares_below(trials.genuine, bins, len(thresholds)),
    )


def _where_zero(falling: Floats, values: Floats) -> Floats:
    """For each column, `values` interpolated at the place where `falling` passes zero."""
    columns = zip(falling.T, values.T, strict=True)
    return np.array([np.nan if np.isnan(down).any() else np.interp(0, -down, value) for down, value in columns])
