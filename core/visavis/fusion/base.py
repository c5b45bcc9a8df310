"""What every fusion method shares: scikit-learn's binary classifier interface over a matrix of scores."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from visavis.arrays import Floats
from visavis.errors import BadInputError
from visavis.fusion.training_set import TrainingSet


class Fusion(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Fuses (trials, matchers) similarity scores, with NaN for a missing one. Negate distances first.

    The greater of the two labels (True, or 1) is the genuine class.
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """`groups` names the person behind each trial, so that one person's many trials count as less evidence."""
        scores, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) > 2:
            raise BadInputError("Only binary classification is supported: label each trial genuine or impostor")
        genuine = labels == self.classes_[-1]
        weights = _checked_weights(sample_weight, len(scores))
        if not (weights[genuine].any() and weights[~genuine].any()):
            raise BadInputError("the trials hold only one class; fusion needs genuine and impostor trials")
        people = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        check_consistent_length(scores, people)
        self._fit(TrainingSet.of(scores, genuine, weights, people))
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The fused scores: positive for genuine, NaN for a trial with no score at all."""
        check_is_fitted(self)
        scores = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        return np.where(np.isnan(scores).all(axis=1), np.nan, self._fuse(scores))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Equation 12 with a threshold of zero. To hold a false match rate, set your own on the fused score."""
        accepted = self.decision_function(X) > 0
        labels: NDArray[Any] = self.classes_[accepted.astype(int)]
        return labels

    @abstractmethod
    def _fit(self, trials: TrainingSet) -> None: ...

    @abstractmethod
    def _fuse(self, scores: Floats) -> Floats: ...

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # on features that are not similarities
        tags.input_tags.allow_nan = True
        return tags


def _checked_weights(sample_weight: ArrayLike | None, trials: int) -> Floats:
    if sample_weight is None:
        return np.ones(trials)
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (trials,) or (weights < 0).any() or not weights.any():
        raise BadInputError(f"give one sample weight for each of the {trials} trials, none negative and not all zero")
    return weights
