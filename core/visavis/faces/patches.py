"""The small pieces of a frame that leave ingestion: a window on the face, a thumbnail, and the face's surroundings."""

import cmath
import math
from dataclasses import dataclass

import cv2

from visavis.arrays import Pixels
from visavis.faces.geometry import Detection, Similarity, Size, shrunk

WINDOW_SIDE = 192
WINDOW_FACES = 1.75  # the window's side, in face heights
COARSE_SIDE = 320
CLOSE_UP_SIDE = 128  # a sweep for a face that fills the picture, which gets a border to be recognised by
SURROUNDINGS = (2.7, 4.0)  # what the two liveness networks were trained on, in face boxes
_SURROUNDINGS_SIZE = (80, 80)


@dataclass(frozen=True, slots=True)
class Search:
    """Where to look in a frame. It carries all that the tracker remembers, so the tracker itself keeps nothing."""

    anchor: Detection | None = None  # cut a window here
    sweep: int = COARSE_SIDE  # search the whole frame at this size; 0 for the window alone
    deepest: int = COARSE_SIDE  # if that finds nothing, try sizes up to this
    surroundings: bool = False
    recent: tuple[Detection, ...] = ()  # for the temporal median
    roll: float = 0.0  # of the window, in radians
    bystanders: tuple[Detection, ...] | None = None  # the other faces, once this frame has been swept
    windows: int = 0  # how many have been cut from this frame


@dataclass(frozen=True, slots=True, eq=False)
class Patch:
    pixels: Pixels
    to_frame: Similarity


@dataclass(frozen=True, slots=True)
class Patches:
    search: Search
    frame: Size
    window: Patch | None
    thumbnail: Patch | None
    surroundings: tuple[Pixels, ...]


def cut(picture: Pixels, search: Search) -> Patches:
    face = search.anchor
    return Patches(
        search,
        (picture.shape[1], picture.shape[0]),
        _window(picture, face, search.roll) if face else None,
        _thumbnail(picture, search.sweep) if search.sweep else None,
        tuple(_surroundings(picture, face, scale) for scale in SURROUNDINGS) if face and search.surroundings else (),
    )


def _window(picture: Pixels, face: Detection, roll: float) -> Patch:
    factor = cmath.rect(WINDOW_SIDE / (WINDOW_FACES * face.height), -roll)
    to_window = Similarity(factor, WINDOW_SIDE / 2 * (1 + 1j) - factor * face.centre)
    return Patch(to_window.warp(picture, (WINDOW_SIDE, WINDOW_SIDE)), to_window.inverse())


def _thumbnail(picture: Pixels, side: int) -> Patch:
    small, back = shrunk(picture, side)
    if side != CLOSE_UP_SIDE:
        return Patch(small, back)
    border = side // 4
    framed = cv2.copyMakeBorder(small, border, border, border, border, cv2.BORDER_CONSTANT)
    return Patch(framed, Similarity(back.factor, back.shift - back.factor * border * (1 + 1j)))


def _surroundings(picture: Pixels, face: Detection, scale: float) -> Pixels:
    """A square `scale` faces wide, pushed inside the frame. Not averaged: the networks read the aliased texture."""
    height, width = picture.shape[:2]
    side = max(int(min(scale * math.sqrt(face.width * face.height), width, height)), 1)
    left = min(max(int(face.centre.real - side / 2), 0), width - side)
    top = min(max(int(face.centre.imag - side / 2), 0), height - side)
    return cv2.resize(picture[top : top + side, left : left + side], _SURROUNDINGS_SIZE)
