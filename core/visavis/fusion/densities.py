"""One matcher's likelihood ratio from the densities of its two classes, and its verification prior."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from visavis.arrays import Floats
from visavis.fusion.training_set import TrainingSet, moments, quantiles

LogRatio = Callable[[Floats], Floats]


def verification_prior(trials: TrainingSet) -> float:
    """The matcher's precision at its equal-error threshold, classes balanced. The paper gives it no formula."""
    curve = trials.curve()
    index = curve.equal_error_index()
    hits, false_matches = 1 - curve.fnmr[index], curve.fmr[index]
    return float(hits / (hits + false_matches)) if hits > 0 else 1e-6


def _least_width(trials: TrainingSet) -> float:
    """Keeps the density of a class whose scores are all equal finite."""
    return 1e-3 * moments(trials.scores, trials.balanced())[1]


@dataclass(frozen=True)
class GaussianRatio:
    """Equation 8 for each class. With unequal variances the ratio turns round in one tail."""

    genuine: tuple[float, float]
    impostor: tuple[float, float]

    @classmethod
    def fit(cls, trials: TrainingSet) -> "GaussianRatio":
        classes = (
            moments(trials.scores[chosen], trials.counts[chosen]) for chosen in (trials.genuine, ~trials.genuine)
        )
        return cls(*((mean, max(deviation, _least_width(trials))) for mean, deviation in classes))

    def __call__(self, scores: Floats) -> Floats:
        genuine, impostor = (
            -np.square((scores - mean) / deviation) / 2 - np.log(deviation)
            for mean, deviation in (self.genuine, self.impostor)
        )
        ratio: Floats = genuine - impostor
        return ratio


@dataclass(frozen=True)
class KernelRatio:
    """Kernel density estimates, tabulated. Laplace kernels keep the ratio moderate where one class has no data."""

    grid: Floats
    log_ratios: Floats

    @classmethod
    def fit(cls, trials: TrainingSet) -> "KernelRatio":
        few = trials.condensed(trials.scores, 1000)
        even = np.linspace(trials.scores.min(), trials.scores.max(), 256)
        grid = np.union1d(even, quantiles(few.scores, few.balanced(), np.linspace(0, 1, 256)))
        densities = []
        for chosen in (few.genuine, ~few.genuine):
            scores, counts = few.scores[chosen], few.counts[chosen]
            spread = moments(scores, counts)[1] * min(counts.sum(), 1000) ** -0.2  # Scott's rule
            width = max(spread, _least_width(few))
            exponents = -np.abs(grid[:, None] - scores) / width
            densities.append(logsumexp(exponents, b=counts / counts.sum() / (2 * width), axis=1))
        return cls(grid, densities[0] - densities[1])

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(scores, self.grid, self.log_ratios)
