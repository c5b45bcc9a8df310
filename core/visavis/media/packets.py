"""A demuxed video stream, from a file or a camera, as chunks. What the server can decode is not re-encoded."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import av
from av.bitstream import BitStreamFilterContext

from visavis.media.chunks import Chunk, Encoding
from visavis.media.raw import Thinner, raw_chunk
from visavis.media.video import VideoDecoder

FORWARDED = {"h264": Encoding.H264, "hevc": Encoding.H265, "mjpeg": Encoding.IMAGE}
_USUAL_FPS = 25


class Timeline:
    """Seconds since a stream's first timestamp. A frame without one follows the last at the stream's rate."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._tick = stream.time_base
        self._step = 1 / float(stream.guessed_rate or _USUAL_FPS)
        self._origin: float | None = None
        self._latest = -self._step

    def time(self, pts: int | None) -> float:
        if pts is None or self._tick is None:
            self._latest += self._step
            return self._latest
        stamp = float(pts * self._tick)
        if self._origin is None:
            self._origin = stamp - (self._latest + self._step)
        self._latest = max(0.0, stamp - self._origin)
        return self._latest


def has_presentation_times(stream: av.VideoStream) -> bool:
    """AVI and bare streams only count their packets, which with B-frames is not the order of showing."""
    return not (stream.codec_context.has_b_frames and stream.container.format.name in ("avi", "h264", "hevc"))


def forwarded(camera: str, stream: av.VideoStream, packets: Iterable[av.Packet[Any]]) -> Iterator[tuple[Chunk, bool]]:
    """Each packet as a chunk, and whether decoding can start at it. Key frames carry their parameter sets."""
    codec = stream.codec_context.name
    encoding, timeline = FORWARDED[codec], Timeline(stream)
    # A file or a camera's SDP may state the parameter sets once, apart from the packets; dump_extra repeats them.
    annex_b = None if encoding.standalone else BitStreamFilterContext(f"{codec}_mp4toannexb,dump_extra", stream)
    for packet in packets:
        if packet.size:
            time, key = timeline.time(packet.pts), packet.is_keyframe or encoding.standalone
            yield Chunk(camera, time, encoding, _payload(packet, annex_b)), key


def _payload(packet: av.Packet[Any], annex_b: BitStreamFilterContext | None) -> bytes:
    """Empty for a damaged packet, so that the decoder counts it and waits for a key frame."""
    if packet.is_corrupt:
        return b""
    try:
        return b"".join(map(bytes, annex_b.filter(packet))) if annex_b else bytes(packet)
    except av.FFmpegError:
        return b""


def decoded(camera: str, stream: av.VideoStream, packets: Iterable[av.Packet[Any]]) -> Iterator[Chunk]:
    """The stream decoded here and thinned, as raw pixels."""
    decoder, timeline, thinner = VideoDecoder(stream.codec_context), Timeline(stream), Thinner()
    time, stamped = 0.0, has_presentation_times(stream)
    for packet in packets:
        if (frames := decoder.decode(packet)) is None:
            yield raw_chunk(camera, time, None)
        for frame in frames or []:
            if thinner.wants(time := timeline.time(frame.pts if stamped else frame.dts)):
                yield raw_chunk(camera, time, decoder.bgr(frame))
