"""Fusion that adds one term for each matcher's likelihood ratio: their product, and the LR-SVM of Vatsa et al."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from visavis.arrays import Floats
from visavis.fusion.base import Fusion
from visavis.fusion.densities import GaussianRatio, KernelRatio, LogRatio, verification_prior
from visavis.fusion.training_set import TrainingSet
from visavis.fusion.two_nu import MatcherSvm, error_parameters

_SVM_ROWS = 1000
_LARGEST_LOG_RATIO = 300.0  # the kernel squares a ratio, which must stay finite


class _SumOfTerms(Fusion):
    """Equation 10. A missing score, or a matcher that was constant in training, adds nothing."""

    @abstractmethod
    def _term(self, trials: TrainingSet) -> LogRatio: ...

    def _fit(self, trials: TrainingSet) -> None:
        matchers = map(trials.matcher, range(self.n_features_in_))
        self.terms_ = {column: self._term(one) for column, one in enumerate(matchers) if one is not None}

    def _fuse(self, scores: Floats) -> Floats:
        fused = np.zeros(len(scores))
        for column, term in self.terms_.items():
            present = ~np.isnan(scores[:, column])
            if present.any():
                fused[present] += term(scores[present, column])
        return fused


class RatioProduct(_SumOfTerms):
    """The logarithm of the product of Gaussian likelihood ratios (PLR)."""

    def _term(self, trials: TrainingSet) -> LogRatio:
        return GaussianRatio.fit(trials)


class KernelRatioProduct(_SumOfTerms):
    """The same product, with kernel density estimates in place of Gaussians."""

    def _term(self, trials: TrainingSet) -> LogRatio:
        return KernelRatio.fit(trials)


@dataclass(frozen=True)
class _RawInput:
    """F = ratio × prior."""

    log_ratio: LogRatio
    prior: float

    def __call__(self, scores: Floats) -> Floats:
        return np.exp(np.minimum(self.log_ratio(scores), _LARGEST_LOG_RATIO)) * self.prior


@dataclass(frozen=True)
class _LogInput:
    """log F with its training range scaled to [0, 1/4]. The prior is only an offset, and cancels."""

    log_ratio: LogRatio
    low: float
    high: float

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(self.log_ratio(scores), [self.low, self.high], [0, 0.25])


@dataclass(frozen=True)
class _SvmTerm:
    inputs: LogRatio
    svm: MatcherSvm

    def __call__(self, scores: Floats) -> Floats:
        return self.svm(self.inputs(scores))


class RatioSvm(_SumOfTerms):
    """The paper's method as printed: Gaussian ratio times prior, into one RBF 2ν-SVM for each matcher, summed.

    Ratios span dozens of orders of magnitude, so the best matches are far from every support vector and score the
    bias. Use it to reproduce the paper; `MonotoneFusion` is the one to deploy.
    """

    def __init__(self, gamma: float = 4.0) -> None:
        self.gamma = gamma

    def _inputs(self, trials: TrainingSet) -> LogRatio:
        return _RawInput(GaussianRatio.fit(trials), verification_prior(trials))

    def _term(self, trials: TrainingSet) -> LogRatio:
        inputs = self._inputs(trials)
        ratios = inputs(trials.scores)
        few = trials.with_scores(ratios).condensed(ratios, _SVM_ROWS)
        return _SvmTerm(inputs, MatcherSvm.train(few, *error_parameters(*trials.sizes), self.gamma))


class LogRatioSvm(RatioSvm):
    """The smallest repair of the paper's method: the SVMs see scaled log ratios."""

    def _log_ratio(self, trials: TrainingSet) -> LogRatio:
        return GaussianRatio.fit(trials)

    def _inputs(self, trials: TrainingSet) -> LogRatio:
        log_ratio = self._log_ratio(trials)
        seen = log_ratio(trials.scores)
        return _LogInput(log_ratio, float(seen.min()), float(seen.max()))


class KernelRatioSvm(LogRatioSvm):
    """The paper's stated next step: non-Gaussian densities in the same framework."""

    def _log_ratio(self, trials: TrainingSet) -> LogRatio:
        return KernelRatio.fit(trials)
