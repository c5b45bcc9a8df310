"""Follows a camera's dominant face: in a small window while it can, over the whole frame when asked or lost."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from visavis.arrays import Pixels
from visavis.decision.results import Hint
from visavis.faces import quality
from visavis.faces.finders import Finder
from visavis.faces.geometry import ARCFACE_LANDMARKS, ARCFACE_SIZE, Detection, Similarity, Size
from visavis.faces.patches import CLOSE_UP_SIDE, COARSE_SIDE, Patch, Patches, Search, cut
from visavis.matchers.base import FACE_SHAPE

FINE_SIDE = 960
FINEST_SIDE = 2560
_SWEEPS = (COARSE_SIDE, CLOSE_UP_SIDE, FINE_SIDE, FINEST_SIDE)  # in the order they are tried
_SURE_HEIGHT = 24  # in a thumbnail's pixels; beside a smaller face, a comparable one could go unseen
_COMPARABLE = 0.7  # of the dominant face's prominence
_MIN_CONFIDENCE = 0.75
_MAX_WINDOWS = 3
_LEVEL, _MAX_ROLL = 0.08, 1.0  # radians
_GREY_LANDMARKS = 1.25 * (ARCFACE_LANDMARKS - (56 + 51.6j)) + (47.5 + 44j)


@dataclass(frozen=True, slots=True)
class Sighting:
    """What one frame shows. The face is evidence only if `hint` is None."""

    frame: Size
    hint: Hint | None
    face: Detection | None = None
    weight: float = 0.0  # of the face itself, whoever stands beside it
    bystanders: int | None = None  # None when only the window was searched and held nobody else
    recent: tuple[Detection, ...] = ()
    roll: float = 0.0  # for the next window


@dataclass(frozen=True, slots=True, eq=False)
class Crops:
    """The aligned face, as the matchers take it."""

    grey: Pixels  # 128x96
    colour: Pixels  # 112x112
    surroundings: tuple[Pixels, ...]


Tracked = tuple[Sighting, Crops | None]


def sweep_side(face: Detection, frame: Size) -> int:
    """The smallest usual sweep that is sure to show faces comparable with `face`."""
    return COARSE_SIDE if face.height * COARSE_SIDE >= _SURE_HEIGHT * max(frame) else FINE_SIDE


class Tracker:
    def __init__(self, finder: Finder) -> None:
        self._finder = finder

    def track(self, patches: Patches) -> Tracked | Search:
        """What the frame shows, or a further search of the same frame."""
        search, frame = patches.search, patches.frame
        if patches.thumbnail:
            found = [face.mapped(patches.thumbnail.to_frame) for face in self._finder.find(patches.thumbnail.pixels)]
            faces = sorted(found, key=lambda face: -_prominence(face, frame) * _centrality(face, frame))
            small = not faces or faces[0].height < _SURE_HEIGHT * abs(patches.thumbnail.to_frame.factor)
            if small and (side := _next_sweep(search, frame, none_found=not faces)):
                return replace(search, sweep=side)
            search = replace(search, sweep=0, bystanders=tuple(faces[1:]))
            if faces and not (search.anchor and faces[0].is_at(search.anchor)):
                return replace(search, anchor=faces[0], roll=0.0, recent=())

        faces = self._in_window(patches.window)
        anchor = search.anchor
        face = min(faces, key=lambda face: abs(face.centre - anchor.centre)) if anchor and faces else None
        if not (patches.window and anchor and face and face.is_at(anchor, 0.5)):
            return _lost(search, frame)
        tilt = face.roll - search.roll
        turn = _clip(self._finder.tilt_gain * tilt, _MAX_ROLL / 2) if abs(tilt) > _LEVEL else 0.0
        roll = _clip(search.roll + turn, _MAX_ROLL)
        askew = roll != search.roll and not search.recent  # a tracked face is straightened in its next frame
        if (askew or not face.is_at(anchor, 0.2)) and search.windows + 1 < _MAX_WINDOWS:
            return replace(search, anchor=face, roll=roll, windows=search.windows + 1, recent=())
        if face.confidence < _MIN_CONFIDENCE:
            return _lost(search, frame)

        others = search.bystanders if search.bystanders is not None else faces
        others = [other for other in others if other.confidence >= _MIN_CONFIDENCE and not other.is_at(face)]
        recent = (*search.recent, face)[-self._finder.median_frames :]
        face = _median(recent)
        crops = _align(patches.window, face, patches.surroundings)
        weight, hint = quality.judge(quality.measure(face, crops.grey, frame))
        rivals = sorted(_prominence(other, frame) for other in others)[-2:]
        if math.hypot(*rivals) >= _COMPARABLE * _prominence(face, frame):
            hint = Hint.SEVERAL_FACES
        counted = len(others) if others or search.bystanders is not None else None
        return Sighting(frame, hint, face, weight, counted, recent, roll), crops

    def search(self, picture: Pixels) -> Tracked:
        """One picture afresh, as finely as it takes."""
        found: Tracked | Search = Search(deepest=FINEST_SIDE)
        while isinstance(found, Search):
            found = self.track(cut(picture, found))
        return found

    def _in_window(self, window: Patch | None) -> list[Detection]:
        return [face.mapped(window.to_frame) for face in self._finder.locate(window.pixels)] if window else []


def _clip(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _lost(search: Search, frame: Size) -> Tracked | Search:
    if search.bystanders is None:
        return replace(search, anchor=None, sweep=COARSE_SIDE, recent=())
    return Sighting(frame, Hint.NO_FACE, bystanders=0), None


def _next_sweep(search: Search, frame: Size, *, none_found: bool) -> int:
    for side in _SWEEPS[_SWEEPS.index(search.sweep) + 1 :]:
        if side == CLOSE_UP_SIDE:
            if none_found and search.deepest > COARSE_SIDE:
                return side
        elif side <= search.deepest and max(frame) > max(search.sweep, COARSE_SIDE):
            return side
    return 0


def _prominence(face: Detection, frame: Size) -> float:
    """The face's size. One that runs off the side of the frame is not presenting itself, and counts half."""
    left, _, right, _ = face.edges
    gap = min(left, frame[0] - right) / face.height
    return math.sqrt(face.width * face.height) * min(max(0.5 + 10 * gap, 0.5), 1.0)


def _centrality(face: Detection, frame: Size) -> float:
    """Picks among comparable faces. It never makes one of them dominant."""
    return 1 - 0.6 * abs(face.centre.real / frame[0] - 0.5) if face.confidence >= _MIN_CONFIDENCE else 0.1


def _median(recent: tuple[Detection, ...]) -> Detection:
    """The temporal median of place and size. It is for jitter: a face that has really moved is left where it is."""
    latest = recent[-1]
    if len(recent) < 3 or not all(face.is_at(latest, 0.06) for face in recent):
        return latest
    x, y, height = np.median([(face.centre.real, face.centre.imag, face.height) for face in recent], axis=0).tolist()
    scale = height / latest.height
    return latest.mapped(Similarity(scale, complex(x, y) - scale * latest.centre))


def _align(window: Patch, face: Detection, surroundings: tuple[Pixels, ...]) -> Crops:
    landmarks = face.mapped(window.to_frame.inverse()).landmarks
    grey = cv2.cvtColor(window.pixels, cv2.COLOR_BGR2GRAY)
    return Crops(
        Similarity.fit(landmarks, _GREY_LANDMARKS).warp(grey, FACE_SHAPE[::-1]),
        Similarity.fit(landmarks, ARCFACE_LANDMARKS).warp(window.pixels, ARCFACE_SIZE),
        surroundings,
    )
