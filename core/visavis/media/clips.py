"""Video files."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from visavis.errors import BadInputError
from visavis.limits import MAX_VIDEO_PIXELS, check_pixels
from visavis.media.chunks import Chunk
from visavis.media.packets import FORWARDED, decoded, forwarded, has_presentation_times
from visavis.media.video import DECODER_OPTIONS, VideoDecoder

Opener = Callable[[], BinaryIO]

# Self-contained formats only, and no protocol at all: a playlist could name any file or address.
_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,flv,asf,ogg,gif,h264,hevc,mpegvideo,m4v,ivf,yuv4mpegpipe",
    "protocol_whitelist": "none",
    **DECODER_OPTIONS,
}
_PACKETS_TO_FIRST_FRAME = 1000


@dataclass(frozen=True, slots=True)
class Clip:
    """A file whose video has been seen to decode. It is held open only while `chunks` runs."""

    opener: Opener
    rotation: int
    pixel_aspect: float
    forward: bool

    def chunks(self, camera: str) -> Iterator[Chunk]:
        with _video(self.opener) as stream:
            if stream is None:
                raise BadInputError(f"{camera} changed while it was being read; try again")
            if self.forward:
                yield from (chunk for chunk, _ in forwarded(camera, stream, _packets(stream)))
            else:
                yield from decoded(camera, stream, _packets(stream))


def open_clip(opener: Opener) -> Clip | None:
    """None if the file holds no video that decodes."""
    with _video(opener) as stream:
        if stream is None:
            return None
        context = stream.codec_context
        check_pixels(context.width, context.height, MAX_VIDEO_PIXELS)
        decoder = VideoDecoder(context)
        forward = context.name in FORWARDED and has_presentation_times(stream)
        for packet in islice(_packets(stream), _PACKETS_TO_FIRST_FRAME):
            if packet.is_discard:  # trimmed off in an editor; a chunk cannot say "decode, but do not show"
                forward = False
            for frame in decoder.decode(packet) or []:
                return Clip(opener, _rotation(frame), float(stream.sample_aspect_ratio or 1), forward)
    return None


@contextmanager
def _video(opener: Opener) -> Iterator[av.VideoStream | None]:
    with opener() as file:
        try:
            container = av.open(file, "r", options=_OPTIONS, metadata_errors="replace")
        except (av.FFmpegError, OSError):
            container = None
        if container is None:
            yield None
            return
        with container:
            moving = (
                stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition
            )
            yield next((stream for stream in moving if stream.codec_context is not None), None)


def _packets(stream: av.VideoStream) -> Iterator[av.Packet[Any]]:
    """Ends with an empty packet, which drains a decoder. A truncated file ends early."""
    assert isinstance(stream.container, InputContainer)
    with suppress(av.FFmpegError, OSError):
        yield from (packet for packet in stream.container.demux(stream) if packet.size)
    yield av.Packet()


def _rotation(frame: av.VideoFrame) -> int:
    """Follows where "down" goes. `frame.rotation` follows "right", and so turns a mirrored clip on its head."""
    if (side_data := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 0
    matrix = np.frombuffer(bytes(side_data), np.int32).reshape(3, 3)
    return round(math.degrees(math.atan2(-float(matrix[0, 1]), matrix[1, 1])) / 90) % 4 * 90
