"""The second paper's front end (section 2.1): Viola-Jones, then a search for the least distance from face space."""

import cmath
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from visavis.arrays import Arrays, Floats, Pixels, unit
from visavis.faces.geometry import Detection, Similarity, shrunk

_CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
_WINDOW_SIDE = 80
_SMALLEST = 20  # the cascade's own size
_TILT = 0.5  # radians
_BYSTANDER = 0.45  # of the largest face: anything smaller is not looked for
# The cascade gives no landmarks. These are their mean places in its box, from its centre, in box sides.
_LANDMARKS = np.array([-0.185 - 0.11j, 0.185 - 0.11j, 0.09j, -0.155 + 0.29j, 0.155 + 0.29j])

_PATCH = 28  # the side of an eigenface
_COVER = 0.8  # how much of the box an eigenface covers: the rest is hair and background
_REACH = 2  # how far the search moves, in eigenface pixels and in steps of size
_STEPS = range(-_REACH, _REACH + 1)
_ZOOM = 0.05  # the step between sizes
_SEARCHES = 2  # the second starts from the first, so that the result hardly depends on the cascade's box
_RELUCTANCE = np.array([0.04, 0.007, 0.007])  # to zoom and to shift: unchecked, the search wanders on a turned head
_DROP = 0.06j  # from the centre of the box to that of an eigenface, in box sides
_ROLL = 0.17  # the step between angles, in radians
_ROLL_RELUCTANCE = 0.02
_EIGENFACES = 12


def _middle(face: Detection) -> complex:
    """Where an eigenface is centred."""
    return face.centre + _DROP * cmath.rect(face.height, face.roll)


def _about(point: complex, factor: complex) -> Similarity:
    return Similarity(factor, (1 - factor) * point)


def _patch(grey: Pixels, face: Detection, scale: float = 1.0, margin: int = 0) -> Floats:
    """The face's local contrast, so that its features place the box and the light does not."""
    factor = cmath.rect(_PATCH / (_COVER * scale * face.height), -face.roll)
    side = _PATCH + 2 * margin
    to_patch = Similarity(factor, (side - 1) / 2 * (1 + 1j) - factor * _middle(face))
    patch = to_patch.warp(grey, (side, side)).astype(np.float32)
    patch -= cv2.GaussianBlur(patch, (0, 0), 2.5)
    contrast: Floats = patch / (np.sqrt(cv2.GaussianBlur(patch * patch, (0, 0), 4)) + 4)
    return contrast


def _standardised(patches: Floats) -> Floats:
    """Patches (..., side, side) as rows of zero mean and length one, so that a flat wall is not near face space."""
    rows = patches.reshape(-1, _PATCH * _PATCH)
    return unit(rows - rows.mean(axis=1, keepdims=True))


def _lowest(values: Floats) -> Floats:
    """The index of the least value, placed between the grid's points by a parabola along each axis."""
    index = [int(at) for at in np.unravel_index(values.argmin(), values.shape)]
    place = np.array(index, float)
    for axis, at in enumerate(index):
        if 0 < at < values.shape[axis] - 1:
            before, least, after = np.moveaxis(values, axis, -1)[(*index[:axis], *index[axis + 1 :])][at - 1 : at + 2]
            place[axis] += (before - after) / (2 * (before + after - 2 * least) + 1e-9)
    return place


def _face(centre: complex, side: float) -> Detection:
    return Detection(centre, side, side, centre + side * _LANDMARKS)


def _tilted(grey: Pixels, detect: Callable[[Pixels], list[Detection]]) -> list[Detection]:
    """The faces in the picture turned each way: the cascade itself bears only about 15 degrees."""
    size, faces = (grey.shape[1], grey.shape[0]), []
    for angle in (_TILT, -_TILT):
        turn = _about(complex(*size) / 2, cmath.rect(1, angle))
        faces += [face.mapped(turn.inverse()) for face in detect(turn.warp(grey, size))]
    return faces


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
        """The box near `face`, over angles, places and sizes, that lies nearest to face space."""
        steps, moved = np.indices(3 * (2 * _REACH + 1,)).transpose(1, 2, 3, 0) - _REACH, np.zeros(3)
        face = self._straightened(grey, face)
        for _ in range(_SEARCHES):
            distances = self._around([_patch(grey, face, 1 + step * _ZOOM, _REACH) for step in _STEPS])
            zoom, down, across = move = _lowest(distances + np.square(steps + moved) @ _RELUCTANCE) - _REACH
            moved += move
            face = face.mapped(_about(_middle(face), float(1 + zoom * _ZOOM)))
            step = complex(across, down) * cmath.rect(_COVER * face.height / _PATCH, face.roll)
            face = face.mapped(Similarity(1, step))
        return face

    def _straightened(self, grey: Pixels, face: Detection) -> Detection:
        """Rotation normalisation, which the paper names as its next step."""

        def turned(steps: float) -> Detection:
            return face.mapped(_about(_middle(face), cmath.rect(1, steps * _ROLL)))

        distances = self._around([_patch(grey, turned(step), 1, _REACH) for step in _STEPS]).min(axis=(1, 2))
        return turned(float(_lowest(distances + _ROLL_RELUCTANCE * np.square(_STEPS))[0]) - _REACH)

    def _around(self, patches: list[Floats]) -> Floats:
        """Patches with a margin, to the distances (patches, rows, columns) of every place in each."""
        windows = sliding_window_view(np.stack(patches), (_PATCH, _PATCH), axis=(1, 2))
        return self.distances(_standardised(windows)).reshape(windows.shape[:3])

    def to_arrays(self) -> Arrays:
        return {"mean": self.mean, "basis": self.basis}


class ViolaJones:
    """Without a `space` it gives the cascade's own boxes, from which a space is trained."""

    median_frames = 3
    tilt_gain = 1.0

    def __init__(self, space: FaceSpace | None = None) -> None:
        self._cascade = cv2.CascadeClassifier(str(_CASCADE))
        self._space = space

    def find(self, picture: Pixels) -> list[Detection]:
        """Large faces first, since small ones cost far more to look for and matter only beside no large one."""
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        first = max(min(grey.shape) // 6, _SMALLEST)
        faces = self._detect(grey, step=1.15, votes=3, smallest=first)
        needed = max(int(_BYSTANDER * max((face.height for face in faces), default=0)), _SMALLEST)
        faces = faces if needed >= first else self._detect(grey, step=1.15, votes=3, smallest=needed)
        return faces or _tilted(grey, partial(self._detect, step=1.15, votes=4, smallest=first))

    def locate(self, window: Pixels) -> list[Detection]:
        grey = cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
        return self._locate_upright(grey) or _tilted(grey, self._locate_upright)

    def _locate_upright(self, grey: Pixels) -> list[Detection]:
        small, back = shrunk(grey, _WINDOW_SIDE)
        faces = [face.mapped(back) for face in self._detect(small, step=1.07, votes=2, smallest=30)]
        return [self._space.search(grey, face) for face in faces] if self._space else faces

    def _detect(self, grey: Pixels, step: float, votes: int, smallest: int) -> list[Detection]:
        boxes = self._cascade.detectMultiScale(grey, step, votes, minSize=(smallest, smallest))
        return [_face(complex(x + side / 2, y + side / 2), float(side)) for x, y, side, _ in sorted(map(tuple, boxes))]
