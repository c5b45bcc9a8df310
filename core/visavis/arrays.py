"""Names for the array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Pixels = NDArray[Any]
"""uint8: (height, width) grey or (height, width, 3) BGR, or a stack of either."""
Arrays = dict[str, NDArray[Any]]
"""A trained part, as it is stored in a world file."""


def unit(vectors: Floats) -> Floats:
    """Each vector along the last axis scaled to length one; a zero vector stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
