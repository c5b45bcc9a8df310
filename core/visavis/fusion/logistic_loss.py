"""The loss under which the default fusion's outputs come to read as log-likelihood ratios."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from visavis.arrays import Floats
from visavis.fusion.training_set import TrainingSet


@dataclass(frozen=True)
class LogisticLoss:
    """Cross-entropy in nats, summed over trials.

    One trial of each class is added, spread over the other class (Platt's targets). Classes that do not overlap
    then give ratios near the number of trials, which is all that the data show, instead of infinite ones.
    """

    weights: Floats
    targets: Floats
    log_odds: float

    @classmethod
    def of(cls, trials: TrainingSet, odds: float = np.inf) -> "LogisticLoss":
        """Impostors are weighted up until the odds of a genuine trial are at most `odds`."""
        genuine, impostors = trials.sizes
        boost = max(1.0, genuine / impostors / odds)
        as_genuine = trials.counts * np.where(trials.genuine, 1, 1 / (impostors + 1))
        as_impostor = trials.counts * np.where(trials.genuine, 1 / (genuine + 1), 1) * boost
        weights = as_genuine + as_impostor
        return cls(weights, as_genuine / weights, float(np.log(as_genuine.sum() / as_impostor.sum())))

    def __call__(self, log_ratios: Floats) -> tuple[float, Floats]:
        """The loss and its derivative by each trial's log ratio."""
        logits = log_ratios + self.log_odds
        loss = self.weights @ (np.logaddexp(0, logits) - self.targets * logits)
        return float(loss), self.weights * (expit(logits) - self.targets)

    def curvature(self, log_ratios: Floats) -> Floats:
        posterior = expit(log_ratios + self.log_odds)
        second: Floats = self.weights * posterior * (1 - posterior)
        return second
