"""Large trained arrays are stored as float16 and used as float32."""

import numpy as np

from visavis.arrays import Floats


def rounded(array: Floats) -> Floats:
    """`array` as it will be after storing, so that a trained matcher equals its restored self."""
    return np.ascontiguousarray(array.astype(np.float16), np.float32)


def rounded_basis(basis: Floats) -> Floats:
    """For a basis whose scale does not matter: brought into the range of float16 first."""
    return rounded(basis / max(float(np.abs(basis).max()), 1e-30))
