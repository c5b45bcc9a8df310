"""The Gaussian kernel, and Nyström's explicit map for any kernel."""

import numpy as np

from visavis.arrays import Floats


def squared_distances(left: Floats, right: Floats) -> Floats:
    """Vectors (a, d) and (b, d), to (a, b)."""
    squares: Floats = np.vecdot(left, left)[:, None] + np.vecdot(right, right) - 2 * (left @ right.T)
    return np.maximum(squares, 0)


def gaussian(left: Floats, right: Floats) -> Floats:
    """exp(-|left - right|²). The width is set by scaling the vectors."""
    return np.exp(-squared_distances(left, right))


def nystroem(gram: Floats) -> Floats:
    """The landmarks' kernel matrix (m, m), to a map (m, k) from kernel values to coordinates in their span."""
    values, axes = np.linalg.eigh(gram)
    keep = values > values[-1] * 1e-7  # the rest is the rounding of float32
    coordinates: Floats = axes[:, keep] / np.sqrt(values[keep])
    return coordinates
