"""Fusion of min-max normalised scores: the sum rule, the classical SVM and logistic regression."""

from abc import abstractmethod

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from visavis.arrays import Floats
from visavis.fusion.base import Fusion
from visavis.fusion.training_set import TrainingSet

_SVM_ROWS = 2000


class _MinMaxFusion(Fusion):
    """Scales each matcher's training range to [0, 1]. A missing score becomes the matcher's equal-error threshold,
    which favours neither class.
    """

    @abstractmethod
    def _fit_normalised(self, trials: TrainingSet) -> None: ...

    def _fit(self, trials: TrainingSet) -> None:
        self.low_, self.scale_, self.neutral_ = np.zeros((3, self.n_features_in_))
        for column in range(self.n_features_in_):
            if (one := trials.matcher(column)) is not None:
                self.low_[column], self.scale_[column] = one.scores.min(), 1 / np.ptp(one.scores)
                self.neutral_[column] = one.curve().eer_threshold
        self._fit_normalised(trials.with_scores(self._normalised(trials.scores)))

    def _normalised(self, scores: Floats) -> Floats:
        normalised: Floats = (np.where(np.isnan(scores), self.neutral_, scores) - self.low_) * self.scale_
        return normalised


class SumRule(_MinMaxFusion):
    """The sum of the normalised scores, less its equal-error threshold in training."""

    def _fit_normalised(self, trials: TrainingSet) -> None:
        self.threshold_ = trials.with_scores(trials.scores.sum(axis=1)).curve().eer_threshold

    def _fuse(self, scores: Floats) -> Floats:
        fused: Floats = self._normalised(scores).sum(axis=1) - self.threshold_
        return fused


class ClassicalSvm(_MinMaxFusion):
    """One RBF SVM on the vector of normalised scores, classes balanced."""

    def __init__(self, C: float = 1.0, gamma: float = 4.0) -> None:
        self.C = C
        self.gamma = gamma

    def _fit_normalised(self, trials: TrainingSet) -> None:
        few = trials.condensed(trials.scores.sum(axis=1), _SVM_ROWS)
        weights = few.balanced() * 2 * min(*few.sizes, _SVM_ROWS)
        self.svm_ = SVC(C=self.C, gamma=self.gamma).fit(few.scores, few.genuine, sample_weight=weights)

    def _fuse(self, scores: Floats) -> Floats:
        fused: Floats = self.svm_.decision_function(self._normalised(scores))
        return fused


class LogisticFusion(_MinMaxFusion):
    """Linear logistic regression. The classes' share in training is taken out, which leaves a log-likelihood ratio."""

    def __init__(self, C: float = 100.0) -> None:
        self.C = C

    def _fit_normalised(self, trials: TrainingSet) -> None:
        scaler = StandardScaler().fit(trials.scores, sample_weight=trials.balanced())
        model = LogisticRegression(C=self.C, solver="newton-cholesky", tol=1e-8)
        model.fit(scaler.transform(trials.scores), trials.genuine, sample_weight=trials.counts)
        genuine, impostors = trials.sizes
        self.coef_ = model.coef_[0] / scaler.scale_
        self.intercept_ = model.intercept_[0] - self.coef_ @ scaler.mean_ - np.log(genuine / impostors)

    def _fuse(self, scores: Floats) -> Floats:
        fused: Floats = self._normalised(scores) @ self.coef_ + self.intercept_
        return fused
