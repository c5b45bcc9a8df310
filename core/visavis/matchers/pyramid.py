"""The Gaussian pyramid of an aligned face: 128x96, 64x48 and 32x24."""

import cv2
import numpy as np

from visavis.arrays import Pixels

LEVELS = ("g0", "g1", "g2")


def _halved(faces: Pixels) -> Pixels:
    count, height, width = faces.shape
    smaller = np.empty((count, height // 2, width // 2), np.uint8)
    for face, target in zip(faces, smaller, strict=True):
        cv2.pyrDown(face, target)
    return smaller


def stage_inputs(faces: Pixels) -> dict[str, Pixels]:
    """Aligned faces (n, 128, 96), to what the matchers of each stage describe."""
    g1 = _halved(faces)
    g2 = _halved(g1)
    return {"g0": faces, "g1": g1, "g2": g2, "gmm": g2}
