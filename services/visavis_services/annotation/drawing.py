"""One picture of the annotated video: a tile for each camera above a line of text."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from visavis.arrays import Pixels
from visavis.decision.results import CameraReport, Decision, Event, Outcome, Progress

TILE = (640, 480)
_STRIP = 36
_WHITE, _GREEN, _AMBER, _RED = (255, 255, 255), (90, 200, 60), (40, 180, 250), (70, 70, 240)
_OUTCOME_COLOURS = {Outcome.ACCEPT: _GREEN, Outcome.REJECT: _RED, Outcome.UNDECIDED: _AMBER}


def tile(camera: str, pixels: Pixels | None, report: CameraReport | None) -> Pixels:
    """`pixels` is None for a camera that has sent nothing yet, or that only the server reads."""
    canvas = np.full((TILE[1], TILE[0], 3), 24, np.uint8)
    view = canvas
    if pixels is not None:
        scale = min(TILE[0] / pixels.shape[1], TILE[1] / pixels.shape[0])
        width, height = (max(1, int(side * scale)) for side in pixels.shape[1::-1])
        left, top = (TILE[0] - width) // 2, (TILE[1] - height) // 2
        view = canvas[top : top + height, left : left + width]
        view[:] = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    colour = _AMBER if report and report.hint else _GREEN
    if report and report.box:
        box = np.multiply(report.box, view.shape[1::-1] * 2).round().astype(int)
        cv2.rectangle(view, box.tolist(), colour, 2)
    canvas[:_STRIP] //= 3
    advice = f": {report.hint.advice}" if report and report.hint else ""
    _write(canvas, camera + advice, _AMBER if advice else _WHITE)
    return canvas


def picture(tiles: Sequence[Pixels], time: float, state: Progress | Decision | None, event: Event | None) -> Pixels:
    columns = math.ceil(math.sqrt(len(tiles)))
    padded = [*tiles, *[np.zeros_like(tiles[0])] * (-len(tiles) % columns)]
    rows = [np.hstack(padded[start : start + columns]) for start in range(0, len(padded), columns)]
    strip = np.zeros((_STRIP, columns * TILE[0], 3), np.uint8)
    words, colour = [f"{time:.1f} s"], _WHITE
    if isinstance(state, Decision):
        words.append(f"{state.outcome} ({state.reason})")
        colour = _OUTCOME_COLOURS[state.outcome]
    elif event:
        words.append(event.kind)
    if state is not None and state.scores:
        words.append(f"score {state.scores.fused:.1f} / {state.scores.threshold:.1f}")
    if state is not None:
        words.append(state.liveness)
    _write(strip, "   ".join(words), colour)
    return np.vstack([*rows, strip])


def _write(canvas: Pixels, text: str, colour: tuple[int, int, int]) -> None:
    cv2.putText(canvas, text, (10, _STRIP - 12), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
