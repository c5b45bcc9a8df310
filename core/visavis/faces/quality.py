"""The quality gate: whether a face is usable, how much it should weigh, and what to change if it is not."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from visavis.arrays import Pixels
from visavis.decision.results import Hint
from visavis.faces.geometry import Detection, Size


@dataclass(frozen=True, slots=True)
class Measures:
    height: float  # of the face, in the frame's pixels
    margin: float  # from the frame's edge to the nearest eye or corner of the mouth, in face heights
    turn: float  # how far the nose is from the face's midline, in eye distances: about 0.45 at 45 degrees
    confidence: float  # the detector's, which falls for a face that is raised, lowered or partly hidden
    highlights: float  # the grey level of the face's brightest parts: unlike the mean, fair to dark skin
    shadows: float
    sharpness: float  # how much blurring flattens the face; 1 if it is blurred already


@dataclass(frozen=True, slots=True)
class Gate:
    """A measure is unusable at `worst`, and counts in full from `good` on."""

    measure: str
    worst: float
    good: float
    hint: Hint


GATES = (
    Gate("margin", 0.05, 0.15, Hint.CUT_OFF),
    Gate("height", 36, 80, Hint.TOO_SMALL),
    Gate("highlights", 30, 70, Hint.TOO_DARK),
    Gate("shadows", 215, 170, Hint.TOO_BRIGHT),
    Gate("turn", 0.85, 0.2, Hint.TURNED_AWAY),
    Gate("confidence", 0.8, 0.92, Hint.TURNED_AWAY),
    Gate("sharpness", 1.3, 1.55, Hint.BLURRED),
)
_LEAST_WEIGHT = 0.15


def measure(face: Detection, aligned: Pixels, frame: Size) -> Measures:
    """`aligned` is the grey 128x96 face."""
    left_eye, right_eye, nose, left_mouth, right_mouth = landmarks = face.landmarks.tolist()
    eyes, mouth = (left_eye + right_eye) / 2, (left_mouth + right_mouth) / 2
    inner = aligned[24:112, 14:82]
    levels = np.sort(inner[::4, ::4], axis=None)
    half = cv2.pyrDown(inner).astype(np.float32)  # halved, so that sensor noise does not pass for detail
    down = mouth - eyes + 1e-9
    return Measures(
        height=face.height,
        margin=min(min(p.real, p.imag, frame[0] - p.real, frame[1] - p.imag) for p in landmarks) / face.height,
        turn=abs(((nose - eyes) / down).imag) / (abs(((right_eye - left_eye) / down).imag) + 1e-9),
        confidence=face.confidence,
        highlights=float(levels[len(levels) * 95 // 100]),
        shadows=float(levels[len(levels) * 5 // 100]),
        sharpness=_slope(half) / (_slope(cv2.blur(half, (5, 5))) + 1),
    )


def _slope(picture: Pixels) -> float:
    return math.hypot(cv2.norm(picture[1:], picture[:-1]), cv2.norm(picture[:, 1:], picture[:, :-1]))


def judge(measures: Measures) -> tuple[float, Hint | None]:
    """The face's weight as evidence, up to 1; or 0 and the first gate that it fails."""
    weight = 1.0
    for gate in GATES:
        grade = (getattr(measures, gate.measure) - gate.worst) / (gate.good - gate.worst)
        if grade < 0:
            return 0.0, gate.hint
        weight *= _LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * min(grade, 1.0)
    return weight, None
