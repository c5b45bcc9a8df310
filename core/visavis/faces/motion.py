"""Tells a new frame from a repeated one."""

from collections import deque

import cv2

from visavis.arrays import Pixels
from visavis.faces.geometry import Detection

_SAMPLES_ACROSS = 160
_REMEMBERED = 4
_MIN_CHANGE = 0.4  # mean grey levels: above what a video codec adds to a repeated picture


class RepeatDetector:
    """Looks only where the face is, so that a clock drawn on a frozen picture does not count as movement."""

    def __init__(self) -> None:
        self._distinct: deque[Pixels] = deque(maxlen=_REMEMBERED)

    def is_repeat(self, picture: Pixels, face: Detection | None) -> bool:
        step = max(picture.shape[1] // _SAMPLES_ACROSS, 1)
        sample = picture[::step, ::step, 1].copy()
        if face:
            left, top, right, bottom = (max(int(edge / step), 0) for edge in face.edges)
            area = slice(top, bottom + 1), slice(left, right + 1)
            for earlier in self._distinct:
                if earlier.shape != sample.shape or not sample[area].size:
                    continue
                if cv2.norm(earlier[area], sample[area], cv2.NORM_L1) < _MIN_CHANGE * sample[area].size:
                    return True
        self._distinct.append(sample)
        return False
