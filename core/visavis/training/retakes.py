"""Training faces as other lamps and cameras would show them, so that the matchers learn to overlook both."""

from functools import cache

import cv2
import numpy as np

from visavis.arrays import Floats, Pixels
from visavis.matchers.base import FACE_SHAPE

_MOST_RETAKES = 2
_ENOUGH_FACES = 20_000


def with_retakes(faces: Pixels, rng: np.random.Generator) -> Pixels:
    """Aligned faces (n, 128, 96), followed by whole rounds of retakes in the same order. A large set gets none."""
    rounds = min(_ENOUGH_FACES // len(faces) - 1, _MOST_RETAKES)
    return np.array([*faces, *(_filmed(_relit(face, rng), rng) for _ in range(rounds) for face in faces)])


@cache
def _head() -> tuple[Floats, Floats]:
    """Each pixel's place (2, height, width) from -1 to 1, and the normals (3, height, width) of a dome with a nose."""
    rows, columns = np.indices(FACE_SHAPE, np.float32)
    across, down = (columns - 47.5) / 48, (rows - 64) / 64
    dome = np.maximum(1 - 0.9 * across**2 - 0.55 * down**2, 0) ** 0.75
    nose = 0.35 * np.exp(-(((columns - 47.5) / 9) ** 2) - ((rows - 68) / 14) ** 2)
    normals = np.array([*np.gradient(45 * cv2.GaussianBlur(dome + nose, (0, 0), 2)), np.ones_like(dome)])
    return np.array([0.7 * down, across]), normals / np.linalg.norm(normals, axis=0)


def _relit(face: Pixels, rng: np.random.Generator) -> Floats:
    places, normals = _head()
    uneven = np.minimum(face / 255 * np.exp(np.tensordot(rng.normal(0, 0.35, 2), places, 1)), 1)
    shading = np.maximum(1 + np.tensordot(rng.normal(size=2), normals[:2], 1), 0.15)
    lit: Floats = 255 * uneven ** rng.lognormal(0, 0.25) * shading
    return lit


def _filmed(face: Floats, rng: np.random.Generator) -> Pixels:
    """Smaller, darker, perhaps sharpened, noisy and compressed."""
    scale = rng.uniform(0.35, 1.2)
    small = cv2.resize(face, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) * rng.uniform(0.3, 1)
    if rng.random() < 0.4:
        small += rng.uniform(0, 1.5) * (small - cv2.GaussianBlur(small, (0, 0), 1.2))
    noisy = np.clip(rng.normal(small, rng.uniform(0, 4)), 0, 255).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 100))])[1]
    return cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)), FACE_SHAPE[::-1])
