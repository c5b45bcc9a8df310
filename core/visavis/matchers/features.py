"""What the subspace matchers see of a face. Nothing here is trained."""

from functools import cache

import cv2
import numpy as np

from visavis.arrays import Floats, Integers, Pixels, unit

_LOG = np.log(np.arange(256, dtype=np.float32) + 8)
_RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
_BINS = 59


def appearance(faces: Pixels) -> Floats:
    """Faces (n, height, width), to unit vectors of their pixels with the lighting taken out."""
    rows = np.empty((len(faces), 768), np.float32)
    for face, row in zip(faces, rows, strict=True):
        light = cv2.LUT(face, _LOG)
        detail = light - cv2.blur(light, (9, 9))
        detail = np.tanh(detail / (cv2.norm(detail, cv2.NORM_L1) / detail.size + 1e-3))
        row[:] = cv2.resize(detail, (24, 32), interpolation=cv2.INTER_AREA).ravel()
    return unit(rows)


@cache
def _uniform_bins() -> Pixels:
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return np.where(uniform, np.cumsum(uniform), 0).astype(np.uint8)


@cache
def _cells(height: int, width: int) -> Integers:
    rows, columns = np.indices((height, width))
    cells: Integers = (rows * 6 // height * 4 + columns * 4 // width) * _BINS
    return cells


def texture(faces: Pixels) -> Floats:
    """Faces (n, height, width), to unit vectors of the square roots of their local binary pattern histograms."""
    _, height, width = faces.shape
    radius = 2 if height > 32 else 1
    rows = np.empty((len(faces), 24 * _BINS), np.float32)
    for face, row in zip(faces, rows, strict=True):
        padded = cv2.copyMakeBorder(face, radius, radius, radius, radius, cv2.BORDER_REFLECT)
        codes = np.zeros_like(face)
        for down, right in _RING:
            codes += codes
            codes += padded[radius * (1 + down) :, radius * (1 + right) :][:height, :width] > face
        bins = _cells(height, width) + cv2.LUT(codes, _uniform_bins())
        row[:] = np.bincount(bins.ravel(), minlength=len(row))
    return unit(np.sqrt(rows))
