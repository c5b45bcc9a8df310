"""PCA, ICA and FDA. Each takes centred vectors (n, d) and gives a basis (d, k) under which cosines are compared."""

import warnings
from collections.abc import Callable

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.errors import BadInputError

Projection = Callable[[Floats, Integers, int, np.random.Generator], Floats]


def balance(people: Integers) -> Floats:
    """Weights that sum to one. A person with a hundred frames counts ten times a person with one, not a hundred."""
    _, index, counts = np.unique(people, return_inverse=True, return_counts=True)
    weights = counts[index] ** -0.5
    return np.asarray(weights / weights.sum(), np.float32)


def principal_axes(centred: Floats, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """At most `count` orthonormal axes (d, k) and the variances along them (k,), largest first."""
    scaled = centred * np.sqrt(weights)[:, None]
    wide = len(scaled) < scaled.shape[1]
    variances, axes = np.linalg.eigh(scaled @ scaled.T if wide else scaled.T @ scaled)
    if variances[-1] < 1e-9:
        raise BadInputError("the training faces are all alike; give pictures of different people")
    keep = np.flatnonzero(variances > variances[-1] * 1e-5)[::-1][:count]
    variances, axes = variances[keep], axes[:, keep]
    return (scaled.T @ (axes / np.sqrt(variances)) if wide else axes), variances


def pca(centred: Floats, people: Integers, size: int, rng: np.random.Generator) -> Floats:
    """Half whitened: the first axes are mostly light and pose, and the last mostly noise."""
    axes, variances = principal_axes(centred, balance(people), size)
    return axes * variances**-0.25


def ica(centred: Floats, people: Integers, size: int, rng: np.random.Generator) -> Floats:
    """Whitening, then FastICA."""
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    axes, variances = principal_axes(centred, balance(people), size)
    whitening = axes / np.sqrt(variances)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        sources = FastICA(whiten=False, max_iter=20, random_state=rng.integers(2**31)).fit(centred @ whitening)
    basis: Floats = whitening @ sources.components_.T
    return basis


def fda(centred: Floats, people: Integers, size: int, rng: np.random.Generator) -> Floats:
    """Fisher's directions, with the within-person scatter shrunk towards a sphere."""
    weights = balance(people)
    _, index, counts = np.unique(people, return_inverse=True, return_counts=True)
    means = np.zeros((len(counts), centred.shape[1]), centred.dtype)
    np.add.at(means, index, centred)
    residuals = (centred - (means / counts[:, None].astype(np.float32))[index]) * np.sqrt(weights)[:, None]
    within = residuals.T @ residuals
    floor = 0.2 * float(weights @ np.square(centred).mean(axis=1))
    spreads, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(spreads + floor)
    axes, variances = principal_axes(centred @ whitening, weights, size)
    basis: Floats = whitening @ axes * variances**-0.1
    return basis


FAMILIES: dict[str, Projection] = {"pca": pca, "ica": ica, "fda": fda}
