"""Eigenface coefficients, the world GMM, and MAP adaptation. Equations are those of Bredin, Dehak and Chollet."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from visavis.arrays import Arrays, Floats, Integers, Pixels
from visavis.errors import BadInputError
from visavis.matchers.features import grey_levels
from visavis.matchers.projections import balance, principal_axes, sum_by
from visavis.matchers.stored import rounded

COEFFICIENTS = 80
GAUSSIANS = 1  # the paper has two, but a short probe visits only some of several, and the SVM then errs more
RELEVANCE = 4.0  # frames that a Gaussian must see to move half way to their mean


@dataclass(frozen=True, eq=False)
class Eigenfaces:
    mean: Floats  # (pixels,)
    axes: Floats  # (pixels, 80)
    equalise: bool  # histogram normalisation

    @classmethod
    def train(cls, faces: Pixels, people: Integers, equalise: bool = True) -> Self:
        rows, weights = grey_levels(faces, equalise), balance(people)
        mean = weights @ rows
        # Half the rank at most, or a small world would have axes that only its own faces move along.
        axes, _ = principal_axes(rows - mean, weights, min(COEFFICIENTS, len(rows) // 2))
        return cls(mean, rounded(axes), equalise)

    def coefficients(self, faces: Pixels) -> Floats:
        return (grey_levels(faces, self.equalise) - self.mean) @ self.axes

    def to_arrays(self) -> Arrays:
        return {"mean_face": self.mean, "eigenfaces": self.axes.astype(np.float16), "equalise": np.array(self.equalise)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["mean_face"], arrays["eigenfaces"].astype(np.float32), bool(arrays["equalise"]))


@dataclass(frozen=True, eq=False)
class WorldGmm:
    """A diagonal mixture. Statistics (n, gaussians × (1 + d)) are counts and sums: they add across frames."""

    weights: Floats  # (gaussians,)
    means: Floats  # (gaussians, d)
    deviations: Floats  # (gaussians, d)

    @classmethod
    def train(cls, frames: Floats, people: Integers, gaussians: int, rng: np.random.Generator) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        if not 1 <= gaussians <= len(frames) // 2:
            raise BadInputError(
                f"{len(frames)} frames cannot train {gaussians} Gaussians; ask for 1 to {len(frames) // 2}"
            )
        spread = frames.std(axis=0)
        mixture = GaussianMixture(gaussians, covariance_type="diag", reg_covar=0.05, random_state=rng.integers(2**31))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            nearest = mixture.fit_predict((frames / spread).astype(np.float64))
        # A Gaussian that settled on one person would be that person's vector, so it falls back to everybody's.
        seen = sum_by(np.unique(people, return_inverse=True)[1], np.eye(gaussians)[nearest])
        shared = (2 * seen.max(axis=0) < seen.sum(axis=0))[:, None]
        means = np.where(shared, mixture.means_ * spread, balance(people) @ frames)
        parts = mixture.weights_, means, np.where(shared, np.sqrt(mixture.covariances_), 1) * spread
        return cls(*(part.astype(np.float32) for part in parts))

    def _residuals(self, frames: Floats) -> Floats:
        return (frames[:, None] - self.means) / self.deviations

    def _log_joint(self, residuals: Floats) -> Floats:
        """log w_i p_i(x) of equations 2 and 3, less a constant."""
        joint: Floats = np.log(self.weights) - np.log(self.deviations).sum(axis=1) - np.vecdot(residuals, residuals) / 2
        return joint

    def statistics(self, frames: Floats) -> Floats:
        """Frames (n, d), to each one's share in each Gaussian and its residual times that share."""
        residuals = self._residuals(frames)
        joint = self._log_joint(residuals)
        shares = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True))
        return np.hstack([shares, (shares[..., None] * residuals).reshape(len(frames), self.means.size)])

    def _shifts(self, statistics: Floats) -> Floats:
        """MAP of the means only: how far each moves (n, gaussians, d), in deviations."""
        gaussians = len(self.weights)
        sums = statistics[:, gaussians:].reshape(len(statistics), *self.means.shape)
        return sums / (statistics[:, :gaussians, None] + RELEVANCE)

    def adapt(self, statistics: Floats) -> Floats:
        """Adapted models (n, gaussians × d), placed so that the world is the origin and equation 4 is Euclidean."""
        return (self._shifts(statistics) * np.sqrt(self.weights)[:, None]).reshape(len(statistics), self.means.size)

    def log_ratios(self, statistics: Floats, frames: Floats) -> Floats:
        """log p(frame | adapted model) - log p(frame | world), for each of r models and n frames: (r, n)."""
        shifts, residuals = self._shifts(statistics).swapaxes(0, 1), self._residuals(frames)
        world = self._log_joint(residuals).T[:, None]
        adapted = world + shifts @ residuals.transpose(1, 2, 0) - np.vecdot(shifts, shifts)[..., None] / 2
        ratios: Floats = np.logaddexp.reduce(adapted) - np.logaddexp.reduce(world)
        return ratios

    def to_arrays(self) -> Arrays:
        return {"weights": self.weights, "means": self.means, "deviations": self.deviations}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["weights"], arrays["means"], arrays["deviations"])
