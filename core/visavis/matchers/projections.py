"""PCA, ICA and FDA. Each takes centred vectors (n, d) and gives a basis (d, k) under which cosines are compared."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from visavis.arrays import Floats, Integers, unit
from visavis.errors import BadInputError

Projection = Callable[[Floats, Integers, int, np.random.Generator], Floats]

_RIDGE = 2e-4  # added to the within-person scatter, as a share of the total variance
_MOST_SOURCES = 128
_ICA_STEPS = 15


def balance(people: Integers) -> Floats:
    """Weights that sum to one. A person with a hundred frames counts ten times a person with one, not a hundred."""
    _, index, counts = np.unique(people, return_inverse=True, return_counts=True)
    weights = counts[index] ** -0.5
    return np.asarray(weights / weights.sum(), np.float32)


def sum_by(groups: Integers, vectors: Floats) -> Floats:
    """Vectors (n, d) in groups numbered from 0, to their sums (groups, d)."""
    from scipy.sparse import csr_array

    sums: Floats = csr_array((np.ones(len(groups), vectors.dtype), (groups, np.arange(len(groups))))) @ vectors
    return sums


def _scatter(centred: Floats, weights: Floats) -> Floats:
    scaled = centred * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def _variance(value: float) -> float:
    if value < 1e-9:
        raise BadInputError("the training faces are all alike; give pictures of different people")
    return value


def _largest(values: Floats, count: int) -> Integers:
    """Where the largest of the ascending eigenvalues are, leaving out those that are only rounding error."""
    return np.flatnonzero(values > _variance(values[-1]) * 1e-5)[::-1][:count]


def principal_axes(centred: Floats, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """At most `count` orthonormal axes (d, k) and the variances along them (k,), largest first."""
    from scipy.linalg import eigh

    scaled = centred * np.sqrt(weights)[:, None]
    wide = len(scaled) < scaled.shape[1]
    variances, axes = eigh(scaled @ scaled.T if wide else scaled.T @ scaled, driver="evd")
    keep = _largest(variances, count)
    variances, axes = variances[keep], axes[:, keep]
    return (scaled.T @ (axes / np.sqrt(variances)) if wide else axes), variances


def pca(centred: Floats, people: Integers, size: int, rng: np.random.Generator) -> Floats:
    """Half whitened: the first axes are mostly light and pose, and the last mostly noise."""
    axes, variances = principal_axes(centred, balance(people), size)
    return axes * variances**-0.25


def ica(centred: Floats, people: Integers, size: int, rng: np.random.Generator) -> Floats:
    """Whitening, then FastICA. Each filter gets length one: left white, they would give whitened PCA's cosines."""
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    axes, variances = principal_axes(centred, balance(people), min(size, _MOST_SOURCES))
    whitening = axes / np.sqrt(variances)
    whitening *= np.where(((centred @ whitening) ** 3).sum(axis=0) < 0, -1, 1)  # the signs are not left to LAPACK
    start = np.linalg.qr(rng.standard_normal((len(variances), len(variances))))[0]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        sources = FastICA(whiten=False, max_iter=_ICA_STEPS, w_init=start).fit((centred @ whitening).astype(np.float64))
    filters = sources.components_ @ whitening.T
    return unit(filters).T.astype(np.float32)


def fda(centred: Floats, people: Integers, size: int, rng: np.random.Generator) -> Floats:
    """Fisher's directions. Past the number of people they go on with those along which a person varies least."""
    from scipy.linalg import eigh

    weights = balance(people)
    span = None
    if len(centred) < centred.shape[1]:  # the answer lies in the span of the data, where the matrices are smaller
        span, _ = principal_axes(centred, weights, len(centred))
        centred = centred @ span
    total = _scatter(centred, weights)
    within = _scatter(centred - _means_by_person(centred, people), weights)
    within[np.diag_indices_from(within)] += _RIDGE * _variance(np.trace(total))
    ratios, axes = eigh(total, within)
    keep = _largest(ratios, size)
    # Undamped, the few directions that best part the training people would be all that strangers are compared by.
    basis: Floats = axes[:, keep] * ratios[keep] ** -0.25
    return basis if span is None else span @ basis


def _means_by_person(vectors: Floats, people: Integers) -> Floats:
    """For each vector, the mean of its person's."""
    _, index, counts = np.unique(people, return_inverse=True, return_counts=True)
    means: Floats = (sum_by(index, vectors) / counts[:, None].astype(vectors.dtype))[index]
    return means


@dataclass(frozen=True)
class Family:
    project: Projection
    metric: Projection  # the space in which its kernel measures distances


FAMILIES = {"pca": Family(pca, pca), "ica": Family(ica, pca), "fda": Family(fda, fda)}


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise BadInputError(f"there is no family {name!r}; choose one of {', '.join(FAMILIES)}")
    return FAMILIES[name]
