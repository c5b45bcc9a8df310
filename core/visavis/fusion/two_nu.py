"""The 2ν-SVM of Vatsa et al. (equations 1-7, 9 and 11) on one matcher's likelihood ratios."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import NuSVC

from visavis.arrays import Floats
from visavis.fusion.training_set import TrainingSet

_MAX_ITERATIONS = 200_000
_STEPS_PER_KERNEL_WIDTH = 250


def error_parameters(genuine: float, impostors: float) -> tuple[float, float]:
    """Equation 9: ν+ and ν- from the numbers of trials."""
    return genuine / (genuine + impostors), impostors / (genuine + impostors)


def overall_nu(nu_genuine: float, nu_impostor: float) -> float:
    """Equation 2."""
    return 2 * nu_genuine * nu_impostor / (nu_genuine + nu_impostor)


def penalties(trials: TrainingSet, nu_genuine: float, nu_impostor: float) -> Floats:
    """Equations 3 and 4: each row's bound on its multiplier. They sum to one."""
    genuine, impostors = trials.sizes
    inverse = genuine * (1 + nu_genuine / nu_impostor), impostors * (1 + nu_impostor / nu_genuine)
    return trials.counts / np.where(trials.genuine, *inverse)


@dataclass(frozen=True)
class MatcherSvm:
    """g(F) of equation 11, on the scale of equation 6, where the multipliers sum to ν."""

    support: Floats
    coefficients: Floats
    """Each support vector's multiplier times its label."""
    bias: float
    gamma: float

    @classmethod
    def train(cls, trials: TrainingSet, nu_genuine: float, nu_impostor: float, gamma: float) -> "MatcherSvm":
        """`NuSVC` poses the dual of equations 5 and 6 when its sample weights are proportional to equation 4."""
        nu = overall_nu(nu_genuine, nu_impostor)
        bounds = penalties(trials, nu_genuine, nu_impostor) / nu * 100  # libsvm's tolerance is absolute
        machine = NuSVC(nu=nu, gamma=gamma, tol=1e-4, max_iter=_MAX_ITERATIONS)
        try:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                machine.fit(trials.scores[:, None], trials.genuine, sample_weight=bounds)
        except ValueError as error:
            if "not finite" not in str(error):
                raise
            # The classes overlap by more than ν allows, so the optimum is w = 0 and libsvm divides by a zero margin.
            return cls(np.zeros(0), np.zeros(0), 0.0, gamma)
        dual = machine.dual_coef_[0]
        margin = nu / dual[trials.genuine[machine.support_]].sum() / 2  # libsvm has divided everything by it
        return cls(machine.support_vectors_[:, 0], dual * margin, float(machine.intercept_[0] * margin), gamma)

    def __call__(self, inputs: Floats) -> Floats:
        """Evaluated on a grid much finer than the kernel, which many trials share, and interpolated."""
        step = 1 / np.sqrt(self.gamma) / _STEPS_PER_KERNEL_WIDTH
        cells = np.unique(np.floor(inputs / step))
        grid = np.union1d(cells, cells + 1) * step
        outputs = np.empty(len(grid))
        for start in range(0, len(grid), 512):
            kernel = np.exp(-self.gamma * np.square(grid[start : start + 512, None] - self.support))  # equation 7
            outputs[start : start + 512] = kernel @ self.coefficients + self.bias
        return np.interp(inputs, grid, outputs)
