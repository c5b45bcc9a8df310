"""Non-negative weights for the matchers' log ratios, in which a matcher must earn its place beside the best one."""

import numpy as np
from scipy.optimize import minimize

from visavis.arrays import Floats
from visavis.fusion.logistic_loss import LogisticLoss
from visavis.fusion.training_set import TrainingSet

_ODDS = 0.01  # of a genuine trial: errors at low false match rates are what counts
_STANDARD_ERRORS = 1.0
_ROWS = 20_000
_ROUNDS = 4
_LARGEST_WEIGHT = 4.0


def fit_weights(trials: TrainingSet) -> tuple[Floats, float]:
    """The weights and the offset that turn (trials, matchers) log ratios into one.

    This is logistic regression with a lasso penalty on all but the best matcher. Each penalty is the sampling noise
    in that matcher's gradient, so a matcher that only seems to help gets exactly zero.
    """
    whole = LogisticLoss.of(trials, _ODDS)
    best = int(np.argmin([whole(column)[0] if column.any() else np.inf for column in trials.scores.T]))
    few = trials.condensed(trials.scores[:, best] + trials.scores.mean(axis=1), _ROWS)
    loss = LogisticLoss.of(few, _ODDS)
    design = np.column_stack([few.scores, np.ones(len(few.scores))])
    scale = few.sizes[0]
    bounds = [(0.0, _LARGEST_WEIGHT)] * trials.scores.shape[1] + [(None, None)]
    bounds[best] = (1e-3, _LARGEST_WEIGHT)

    def objective(weights: Floats, penalty: Floats) -> tuple[float, Floats]:
        value, by_row = loss(design @ weights)
        return float(value + penalty @ weights) / scale, (by_row @ design + penalty) / scale

    weights, penalty = np.eye(design.shape[1])[best], np.zeros(design.shape[1])
    options = {"ftol": 1e-12, "gtol": 1e-8}
    for done in range(_ROUNDS + 1):
        if done:
            noise = _gradient_noise(few, loss, design, weights, best)
            penalty = penalty + (_STANDARD_ERRORS * noise - penalty) / min(done, 2)
        weights = minimize(objective, weights, (penalty,), "L-BFGS-B", jac=True, bounds=bounds, options=options).x
    return weights[:-1], float(weights[-1])


def _gradient_noise(trials: TrainingSet, loss: LogisticLoss, design: Floats, weights: Floats, best: int) -> Floats:
    """The standard error of the loss's gradient along what each matcher adds to the best one and the offset."""
    fused = design @ weights
    root = np.sqrt(loss.curvature(fused))[:, None]
    free = design[:, [best, -1]]
    added = design - free @ np.linalg.lstsq(free * root, design * root)[0]
    terms = added * loss(fused)[1][:, None]
    variance = (np.square(terms) / trials.counts[:, None]).sum(axis=0)
    if trials.people is not None:
        by_person = np.array([np.bincount(trials.people, column) for column in terms.T])
        variance = np.maximum(variance, np.square(by_person).sum(axis=1))
    noise: Floats = np.sqrt(variance)
    return noise
