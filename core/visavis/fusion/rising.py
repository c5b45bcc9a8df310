"""One matcher's table: a smooth, strictly rising log-likelihood ratio, refined by its 2ν-SVM."""

import numpy as np
from scipy.optimize import isotonic_regression, minimize

from visavis.arrays import Floats, Integers
from visavis.fusion.densities import verification_prior
from visavis.fusion.logistic_loss import LogisticLoss
from visavis.fusion.training_set import TrainingSet, moments, quantiles
from visavis.fusion.two_nu import MatcherSvm

KNOTS = 62
_REACH = 1e3  # how many training ranges the table's straight ends extend
_STIFFNESS = 1.0
_LEAST_SLOPE = 0.15  # as a share of the best straight line's
_SVM_SHARE = 0.2
_GAMMA = 4.0


def rising_table(trials: TrainingSet | None) -> tuple[Floats, Floats]:
    """Knots and values, each (KNOTS + 2,). A matcher with nothing to learn from gets a placeholder."""
    if trials is None:
        return np.linspace(-1, 1, KNOTS + 2), np.linspace(-1e-6, 1e-6, KNOTS + 2)
    knots = _place_knots(trials)
    binned, at = _binned(trials, knots)
    log_ratios = _smooth_log_ratios(binned, at, knots)
    machine = _svm_outputs(binned, at, log_ratios)
    values = (1 - _SVM_SHARE) * log_ratios + _SVM_SHARE * machine
    reach = _REACH * np.ptp(knots)
    slopes = np.diff(values) / np.diff(knots)
    return (
        np.concatenate([[knots[0] - reach], knots, [knots[-1] + reach]]),
        np.concatenate([[values[0] - slopes[0] * reach], values, [values[-1] + slopes[-1] * reach]]),
    )


def _place_knots(trials: TrainingSet) -> Floats:
    """Half follow the scores and half are evenly spaced, so that the gap between the classes has its share."""
    seen = np.unique(quantiles(trials.scores, trials.balanced(), np.linspace(0.0005, 0.9995, 200)))
    if len(seen) < 2:
        seen = np.array([trials.scores.min(), trials.scores.max()])
    position = np.linspace(0, 1, len(seen)) + (seen - seen[0]) / np.ptp(seen)
    knots = np.interp(np.linspace(0, 2, KNOTS), position, seen)
    apart: Floats = knots + np.arange(KNOTS) * 4 * np.spacing(np.abs(knots).max())
    return apart


def _binned(trials: TrainingSet, knots: Floats) -> tuple[TrainingSet, Integers]:
    """Each trial shared between the two knots around it, and the knot of each resulting row."""
    position = np.interp(trials.scores, knots, np.arange(KNOTS))
    lower = np.minimum(position.astype(int), KNOTS - 2)
    upper_share = position - lower
    cell = lower + KNOTS * trials.genuine
    counts = np.bincount(cell, trials.counts * (1 - upper_share), 2 * KNOTS)
    counts += np.bincount(cell + 1, trials.counts * upper_share, 2 * KNOTS)
    filled = np.flatnonzero(counts > 1e-9 * trials.counts.min())
    return TrainingSet(knots[filled % KNOTS], filled >= KNOTS, counts[filled].astype(float)), filled % KNOTS


def _smooth_log_ratios(binned: TrainingSet, at: Integers, knots: Floats) -> Floats:
    """Penalised logistic regression on the logarithm of each segment's slope. No density is assumed, and where the
    data say little, the line carries straight on.
    """
    loss = LogisticLoss.of(binned)
    centre, spread = moments(binned.scores, binned.balanced())
    steps = np.diff(knots) / spread
    anchor = min(int(np.searchsorted(knots, centre)), KNOTS - 1)
    scale = min(binned.sizes)
    stiffness = _STIFFNESS * KNOTS * max(1.0, scale / 1000)  # so many trials are seldom independent

    def curve(offset: float, log_slopes: Floats) -> Floats:
        heights = np.append(0.0, np.cumsum(np.exp(log_slopes) * steps))
        values: Floats = offset + heights - heights[anchor]
        return values

    def objective(parameters: Floats) -> tuple[float, Floats]:
        log_slopes = np.broadcast_to(parameters[1:], steps.shape)
        value, by_row = loss(curve(parameters[0], log_slopes)[at])
        by_knot = np.bincount(at, by_row, KNOTS)
        above = by_knot.sum() * (np.arange(KNOTS - 1) >= anchor) - np.cumsum(by_knot)[:-1]
        bends = np.diff(log_slopes)
        by_slope = above * np.exp(log_slopes) * steps - 2 * stiffness * np.diff(bends, prepend=0, append=0)
        gradient = np.append(by_knot.sum(), by_slope if len(parameters) > 2 else by_slope.sum())
        return float(value + stiffness * bends @ bends) / scale, gradient / scale

    def solve(start: Floats, least: float) -> Floats:
        bounds = [(None, None)] + [(least, 12.0)] * (len(start) - 1)
        options = {"ftol": 1e-12, "gtol": 1e-8, "maxiter": 500}
        found: Floats = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        return found

    offset, line = solve(np.zeros(2), np.log(1e-2))
    fitted = solve(np.append(offset, np.full(KNOTS - 1, line)), line + np.log(_LEAST_SLOPE))
    return curve(fitted[0], fitted[1:])


def _svm_outputs(binned: TrainingSet, at: Integers, log_ratios: Floats) -> Floats:
    """The 2ν-SVM's output on log(ratio × prior) at each knot, made monotone and brought to the ratio's scale."""
    prior = verification_prior(binned)
    inputs = (log_ratios + np.log(prior)) / np.ptp(log_ratios) / 2
    nu = float(np.clip(2.5 * (1 - prior), 0.5, 0.95))  # equation 9 with balanced classes, or more if they overlap
    svm = MatcherSvm.train(TrainingSet(inputs[at], binned.genuine, binned.counts), nu, nu, _GAMMA)
    outputs = isotonic_regression(svm(inputs)).x
    if np.ptp(outputs) < 1e-9:
        return log_ratios
    # Equal at the point of no evidence, and of equal range.
    scaled: Floats = (outputs - np.interp(0, log_ratios, outputs)) * np.ptp(log_ratios) / np.ptp(outputs)
    return scaled
