"""The quality gate: whether a face is usable, how much it should weigh, and what to change if it is not."""

from dataclasses import dataclass

import cv2
import numpy as np

from visavis.arrays import Pixels
from visavis.decision.results import Hint
from visavis.faces.geometry import Detection, Size


@dataclass(frozen=True, slots=True)
class Measures:
    height: float  # of the face, in the frame's pixels
    visible: float  # the share of the face that is inside the frame
    turn: float  # how far the nose is from the face's midline, in eye-to-mouth distances
    highlights: float  # the grey level of the face's brightest parts: unlike the mean, fair to dark skin
    shadows: float
    sharpness: float  # fine detail over coarse detail


@dataclass(frozen=True, slots=True)
class Gate:
    """A measure is unusable at `worst`, and counts in full from `good` on."""

    measure: str
    worst: float
    good: float
    hint: Hint


GATES = (
    Gate("visible", 0.75, 0.9, Hint.CUT_OFF),
    Gate("height", 36, 80, Hint.TOO_SMALL),
    Gate("highlights", 30, 70, Hint.TOO_DARK),
    Gate("shadows", 215, 170, Hint.TOO_BRIGHT),
    Gate("turn", 0.62, 0.15, Hint.TURNED_AWAY),
    Gate("sharpness", 0.12, 0.25, Hint.BLURRED),
)
_LEAST_WEIGHT = 0.15


def measure(face: Detection, aligned: Pixels, frame: Size) -> Measures:
    """`aligned` is the grey 128x96 face."""
    left_eye, right_eye, nose, left_mouth, right_mouth = face.landmarks.tolist()
    eyes, mouth = (left_eye + right_eye) / 2, (left_mouth + right_mouth) / 2
    inner = aligned[24:112, 14:82]
    levels = np.sort(inner[::4, ::4], axis=None)
    half = cv2.pyrDown(inner)
    fine, coarse = (cv2.norm(cv2.Laplacian(level, cv2.CV_16S)) / level.size**0.5 for level in (half, cv2.pyrDown(half)))
    return Measures(
        height=face.height,
        visible=face.visible_part(frame),
        turn=abs(((nose - eyes) / (mouth - eyes + 1e-9)).imag),
        highlights=float(levels[len(levels) * 95 // 100]),
        shadows=float(levels[len(levels) * 5 // 100]),
        sharpness=fine / (coarse + 1),
    )


def judge(measures: Measures) -> tuple[float, Hint | None]:
    """The face's weight as evidence, up to 1; or 0 and the first gate that it fails."""
    weight = 1.0
    for gate in GATES:
        grade = (getattr(measures, gate.measure) - gate.worst) / (gate.good - gate.worst)
        if grade < 0:
            return 0.0, gate.hint
        weight *= _LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * min(grade, 1.0)
    return weight, None
