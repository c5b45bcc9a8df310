"""Pixels that the client already holds, as chunks, and back."""

import io

import numpy as np
from PIL import Image

from visavis.arrays import Pixels
from visavis.errors import BadInputError
from visavis.limits import MAX_CHUNK_BYTES, MAX_PHOTO_PIXELS, check_pixels
from visavis.media.chunks import Chunk, Encoding

_CLOSEST_ANALYSED_S = 0.06


class Thinner:
    """Passes about 15 frames a second. Analysis takes no more, and raw frames are costly to send."""

    def __init__(self) -> None:
        self._latest = -np.inf

    def wants(self, time: float) -> bool:
        if 0 <= time - self._latest < _CLOSEST_ANALYSED_S:
            return False
        self._latest = time
        return True


def check_array(pixels: Pixels) -> None:
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,)) or not pixels.size:
        raise BadInputError(
            f"a frame is a {pixels.dtype} array of shape {pixels.shape}; "
            "pass uint8 of shape (height, width, 3) in BGR order, or (height, width)"
        )
    check_pixels(pixels.shape[1], pixels.shape[0], MAX_PHOTO_PIXELS)


def raw_chunk(camera: str, time: float, pixels: Pixels | None) -> Chunk:
    """Lossless, unless the pixels overflow a message (past 22 megapixels): those go as a fine JPEG.

    None stands for a frame that did not decode. Its chunk is empty, and so is counted as corrupt.
    """
    if pixels is None:
        return Chunk(camera, time, Encoding.BGR24, b"")
    check_array(pixels)
    height, width = pixels.shape[:2]
    grey = pixels.size == width * height
    if pixels.size <= MAX_CHUNK_BYTES:
        return Chunk(camera, time, Encoding.GRAY8 if grey else Encoding.BGR24, pixels.tobytes(), width, height)
    jpeg = io.BytesIO()
    Image.fromarray(pixels.reshape(height, width) if grey else pixels[..., ::-1]).save(jpeg, "JPEG", quality=95)
    return Chunk(camera, time, Encoding.IMAGE, jpeg.getvalue())


def raw_view(chunk: Chunk) -> Pixels | None:
    """The chunk's bytes as (height, width, channels), not copied. None if they do not fill the stated size."""
    channels = 1 if chunk.encoding is Encoding.GRAY8 else 3
    if min(chunk.width, chunk.height) < 1 or len(chunk.data) != chunk.width * chunk.height * channels:
        return None
    check_pixels(chunk.width, chunk.height, MAX_PHOTO_PIXELS)
    return np.frombuffer(chunk.data, np.uint8).reshape(chunk.height, chunk.width, channels)
