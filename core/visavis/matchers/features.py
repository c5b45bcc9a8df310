"""What the matchers see of a face. Nothing here is trained, but a world is valid only with these values.

The levels are made to differ, because fusion gains only from that: the finest keeps the small detail that survives
harsh light, and the coarser ones the broad shapes that survive a turn of the head.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from visavis.arrays import Floats, Integers, Pixels, unit


@dataclass(frozen=True)
class _Level:
    inner: tuple[slice, slice]  # the face without the margins, which show the room and the camera more than the person
    samples: tuple[int, int]  # rows and columns of `appearance`
    radius: int  # of the local binary pattern, in pixels
    cells: tuple[int, int]  # rows and columns of histograms on half the face


_LEVELS = {  # by the face's height
    128: _Level(np.s_[8:116, 8:88], (54, 40), 3, (10, 3)),
    64: _Level(np.s_[4:58, 4:44], (36, 26), 2, (8, 2)),
    32: _Level(np.s_[2:29, 2:22], (27, 20), 1, (6, 2)),
}
_LOG = np.log(np.arange(256, dtype=np.float32) + 2)
_RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))  # clockwise, in radii from the top left
_BINS = 59  # the patterns with at most two changes around the ring, and one bin for all the others
_TILES = (16, 12)  # patterns are counted in these, and the tiles are then shared among overlapping cells


def grey_levels(faces: Pixels, equalise: bool) -> Floats:
    """Faces (n, height, width), to their pixels as they are or with their histograms equalised."""
    inner = faces[:, *_LEVELS[faces.shape[1]].inner]
    if equalise:
        inner = np.array([cv2.equalizeHist(face) for face in inner]).reshape(inner.shape)
    return inner.reshape(len(faces), inner.shape[1] * inner.shape[2]).astype(np.float32)


def appearance(faces: Pixels) -> Floats:
    """Faces (n, height, width), to unit vectors of their pixels with the lighting taken out."""
    level = _LEVELS[faces.shape[1]]
    vectors = np.empty((len(faces), *level.samples), np.float32)
    for face, vector in zip(faces, vectors, strict=True):
        light = _LOG.take(face[level.inner])  # lighting multiplies, so here it adds, and it varies slowly
        detail = light - cv2.GaussianBlur(light, (9, 9), 2)
        detail /= cv2.blur(np.abs(detail), (9, 9)) + 0.01
        cv2.resize(detail, level.samples[::-1], vector, interpolation=cv2.INTER_AREA)
    return unit(vectors.reshape(len(faces), level.samples[0] * level.samples[1]))


def texture(faces: Pixels) -> Floats:
    """Faces (n, height, width), to unit vectors of the square roots of their local binary pattern histograms.

    Each cell is added to its mirror image, so that a side lost to shadow or to a turn is made up by the other.
    """
    level = _LEVELS[faces.shape[1]]
    bins, mirrored = _pattern_bins()
    tiles, left, right = _layout(faces.shape[1])
    sizes = [left.shape[1], _BINS]
    histograms = np.empty((len(faces), len(left), _BINS), np.float32)
    for face, cells in zip(faces, histograms, strict=True):
        patterns = cv2.LUT(_patterns(face[level.inner], level.radius), bins)
        counts = cv2.calcHist([tiles, patterns], [0, 1], None, sizes, [0, sizes[0], 0, _BINS])
        np.add(left @ counts, (right @ counts)[:, mirrored], out=cells)
    return unit(np.sqrt(histograms, out=histograms).reshape(len(faces), len(left) * _BINS))


def _patterns(face: Pixels, radius: int) -> Pixels:
    """For each pixel, a bit for each of eight neighbours: whether it is brighter."""
    height, width = face.shape
    padded = cv2.copyMakeBorder(face, radius, radius, radius, radius, cv2.BORDER_REFLECT)
    # Flat, a neighbour is a fixed step away, and each comparison is one run over contiguous memory.
    stride = padded.shape[1]
    flat, length = padded.ravel(), (height - 1) * stride + width
    centres = flat[radius * (stride + 1) :][:length]
    codes = np.zeros(height * stride, np.uint8)
    run = codes[:length]
    for down, across in _RING:
        start = radius * (down * stride + across)
        run += run
        run += (flat[start : start + length] > centres).view(np.uint8)
    return codes.reshape(height, stride)[:, :width]


@cache
def _pattern_bins() -> tuple[Pixels, Integers]:
    """Each pattern's bin (256,), and the bin of each bin's mirror image (59,)."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    bins = np.where(uniform, np.cumsum(uniform), 0).astype(np.uint8)
    opposite = [_RING.index((down, 2 - across)) for down, across in _RING]
    mirrored = np.zeros(_BINS, np.intp)
    mirrored[bins] = bins[np.packbits(np.unpackbits(codes[:, None], axis=1)[:, opposite], axis=1)[:, 0]]
    return bins, mirrored


@cache
def _layout(face_height: int) -> tuple[Pixels, Floats, Floats]:
    """Each pixel's tile, and each tile's share (cells, tiles) in the cells of the left half and of the right."""
    level = _LEVELS[face_height]
    height, width = (part.stop - part.start for part in level.inner)
    rows, columns = np.indices((height, width)) + 0.5
    tiles = rows * _TILES[0] // height * _TILES[1] + columns * _TILES[1] // width
    down, across = _shares(_TILES[0], level.cells[0]), _shares(_TILES[1], 2 * level.cells[1])[: level.cells[1]]
    return tiles.astype(np.uint8), np.kron(down, across), np.kron(down, across[:, ::-1])


def _shares(tiles: int, cells: int) -> Floats:
    """Linear interpolation (cells, tiles), so that a small shift of the face is a small change."""
    places = (np.arange(tiles) + 0.5) * cells / tiles - 0.5
    return np.asarray(np.maximum(1 - np.abs(places - np.arange(cells)[:, None]), 0), np.float32)
