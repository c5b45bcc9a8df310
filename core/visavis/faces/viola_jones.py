"""The second paper's front end (section 2.1): Viola-Jones, then a search for the least distance from face space."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from visavis.arrays import Arrays, Floats, Pixels, unit
from visavis.faces.geometry import Detection, Similarity, shrunk

_CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
_WINDOW_SIDE = 80
# The cascade gives no landmarks. These are their mean places in its box, from its centre, in box sides.
_LANDMARKS = np.array([-0.185 - 0.11j, 0.185 - 0.11j, 0.09j, -0.155 + 0.29j, 0.155 + 0.29j])

_PATCH = 28  # the side of an eigenface
_COVER = 0.8  # how much of the box an eigenface covers: the rest is hair and background
_REACH = 2  # how far the search moves, in eigenface pixels
_SCALES = (0.9, 0.95, 1.0, 1.05, 1.1)
_EIGENFACES = 12


def _patch(grey: Pixels, face: Detection, scale: float = 1.0, margin: int = 0) -> Pixels:
    factor = _PATCH / (_COVER * scale * face.height)
    side = _PATCH + 2 * margin
    to_patch = Similarity(factor, (side - 1) / 2 * (1 + 1j) - factor * (face.centre + 0.06j * face.height))
    return to_patch.warp(grey, (side, side))


def _standardised(patches: Pixels) -> Floats:
    """Patches (..., side, side) as rows of zero mean and length one, so that a flat wall is not near face space."""
    rows = patches.reshape(-1, _PATCH * _PATCH).astype(np.float32)
    return unit(rows - rows.mean(axis=1, keepdims=True))


def _face(centre: complex, side: float) -> Detection:
    return Detection(centre, side, side, centre + side * _LANDMARKS)


@dataclass(frozen=True, eq=False)
class FaceSpace:
    mean: Floats  # (pixels,)
    basis: Floats  # (pixels, eigenfaces)

    @classmethod
    def fit(cls, faces: list[tuple[Pixels, Detection]]) -> Self:
        """From grey pictures and the cascade's boxes in them. Each pass sharpens the space that places the next."""
        space = None
        for _ in range(3):
            placed = [_patch(grey, space.search(grey, face) if space else face) for grey, face in faces]
            rows = _standardised(np.stack(placed))
            rows = np.vstack([rows, rows.reshape(-1, _PATCH, _PATCH)[:, :, ::-1].reshape(len(rows), -1)])
            vectors = np.linalg.eigh(np.cov(rows.T))[1]
            space = cls(rows.mean(axis=0), vectors[:, -_EIGENFACES:].astype(np.float32))
        assert space is not None
        return space

    def distances(self, rows: Floats) -> Floats:
        """The squared distance from face space: what the eigenfaces leave of each row's length."""
        centred = rows - self.mean
        residual: Floats = np.einsum("ij,ij->i", centred, centred) - np.square(centred @ self.basis).sum(axis=1)
        return residual

    def search(self, grey: Pixels, face: Detection) -> Detection:
        """The box near `face`, over places and sizes, that lies nearest to face space."""
        patches = np.stack([_patch(grey, face, scale, _REACH) for scale in _SCALES])
        windows = sliding_window_view(patches, (_PATCH, _PATCH), axis=(1, 2))
        level, down, across = np.unravel_index(self.distances(_standardised(windows)).argmin(), windows.shape[:3])
        side = _SCALES[level] * face.height
        step = complex(across - _REACH, down - _REACH) * _COVER * side / _PATCH
        return _face(face.centre + 0.06j * (face.height - side) + step, side)

    def to_arrays(self) -> Arrays:
        return {"mean": self.mean, "basis": self.basis}


class ViolaJones:
    """Without a `space` it gives the cascade's own boxes, from which a space is trained."""

    median_frames = 3

    def __init__(self, space: FaceSpace | None = None) -> None:
        self._cascade = cv2.CascadeClassifier(str(_CASCADE))
        self._space = space

    def find(self, picture: Pixels) -> list[Detection]:
        return self._detect(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), step=1.15, votes=3, smallest=20)

    def locate(self, window: Pixels) -> list[Detection]:
        grey = cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
        small, back = shrunk(grey, _WINDOW_SIDE)
        faces = [face.mapped(back) for face in self._detect(small, step=1.07, votes=2, smallest=30)]
        return [self._space.search(grey, face) for face in faces] if self._space else faces

    def _detect(self, grey: Pixels, step: float, votes: int, smallest: int) -> list[Detection]:
        boxes = self._cascade.detectMultiScale(grey, step, votes, minSize=(smallest, smallest))
        return [_face(complex(x + side / 2, y + side / 2), float(side)) for x, y, side, _ in sorted(map(tuple, boxes))]
