"""Where a face is, and cutting patches out of a picture. Points are complex numbers, x + iy, in pixels."""

import cmath
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from visavis.arrays import Pixels

Points = NDArray[np.complex128]
Size = tuple[int, int]  # width, height

ARCFACE_SIZE = (112, 112)
ARCFACE_LANDMARKS = np.array([38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j])
"""Where ArcFace-style networks expect the eyes, the nose and the corners of the mouth."""


@dataclass(frozen=True, slots=True)
class Similarity:
    """Scaling and rotation by the complex `factor`, then a shift."""

    factor: complex
    shift: complex

    @classmethod
    def fit(cls, source: Points, target: Points) -> "Similarity":
        """The least-squares map of `source` onto `target`."""
        middle, target_middle = source.mean(), target.mean()
        spread = source - middle
        factor = complex(np.vdot(spread, target - target_middle) / (np.vdot(spread, spread) + 1e-9))
        return cls(factor, complex(target_middle - factor * middle))

    def inverse(self) -> "Similarity":
        return Similarity(1 / self.factor, -self.shift / self.factor)

    def warp(self, picture: Pixels, size: Size) -> Pixels:
        """`picture` under this map, black where it has no pixels, and averaged rather than aliased when it shrinks."""
        back = self.inverse()
        corners = back.factor * np.array([0, size[0], size[1] * 1j, complex(*size)]) + back.shift
        left, top = max(int(corners.real.min()) - 2, 0), max(int(corners.imag.min()) - 2, 0)
        part = picture[top : max(int(corners.imag.max()) + 3, 0), left : max(int(corners.real.max()) + 3, 0)]
        if min(part.shape[:2]) == 0:
            return np.zeros((size[1], size[0], *picture.shape[2:]), np.uint8)
        factor, shift = self.factor, self.shift + self.factor * complex(left, top)
        while abs(factor) < 0.6 and min(part.shape[:2]) >= 2:
            part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            factor, shift = 2 * factor, shift + factor * (0.5 + 0.5j)
        matrix = np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
        return cv2.warpAffine(part, matrix, size)


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """One face. `width` and `height` are along the face's own axes; `landmarks` are ordered as ArcFace's."""

    centre: complex
    width: float
    height: float
    landmarks: Points
    confidence: float = 1.0

    def mapped(self, by: Similarity) -> "Detection":
        scale = abs(by.factor)
        return Detection(
            by.factor * self.centre + by.shift,
            scale * self.width,
            scale * self.height,
            by.factor * self.landmarks + by.shift,
            self.confidence,
        )

    @property
    def roll(self) -> float:
        """The head's tilt in the picture plane, in radians."""
        left_eye, right_eye, _, left_mouth, right_mouth = self.landmarks.tolist()
        return cmath.phase((left_mouth + right_mouth - left_eye - right_eye) / 1j)

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right, bottom."""
        x, y = self.centre.real, self.centre.imag
        return x - self.width / 2, y - self.height / 2, x + self.width / 2, y + self.height / 2

    def is_at(self, other: "Detection", tolerance: float = 0.35) -> bool:
        """Whether both have the same place and size, within `tolerance` of the face's height."""
        reach = tolerance * max(self.height, other.height)
        return abs(self.centre - other.centre) < reach and abs(self.height - other.height) < reach


def shrunk(picture: Pixels, side: int) -> tuple[Pixels, Similarity]:
    """`picture` with its longer side at most `side`, and the map from it back to `picture`."""
    height, width = picture.shape[:2]
    scale = min(side / max(height, width), 1.0)
    while max(picture.shape[:2]) >= 2 * side and min(picture.shape[:2]) >= 2:  # halving is OpenCV's fast average
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    small = cv2.resize(picture, (max(round(width * scale), 1), max(round(height * scale), 1)))
    return small, Similarity(1 / scale, (1 / scale - 1) * (0.5 + 0.5j))
