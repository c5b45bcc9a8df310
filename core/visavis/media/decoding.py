"""Chunks become pictures here, in the ingestion actor and in process alike."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import av
import cv2
import numpy as np

from visavis.arrays import Pixels
from visavis.limits import MAX_PHOTO_PIXELS, MAX_TIME_S, check_pixels
from visavis.media.chunks import Camera, Chunk, Encoding, check_geometry
from visavis.media.photos import open_photo, photo_pixels
from visavis.media.raw import raw_view
from visavis.media.video import VideoDecoder

_TICKS_PER_S = 1_000_000
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_TO_BGR = {Encoding.RGB24: cv2.COLOR_RGB2BGR, Encoding.GRAY8: cv2.COLOR_GRAY2BGR}


class Frame:
    """A picture whose remaining costs, colour conversion or the whole of a JPEG's decoding, are paid on demand."""

    __slots__ = ("_pixels", "_render", "time")

    def __init__(self, time: float, render: Callable[[], Pixels | None]) -> None:
        self.time = time
        self._render: Callable[[], Pixels | None] | None = render
        self._pixels: Pixels | None = None

    def pixels(self) -> Pixels | None:
        """Upright BGR with square pixels, possibly read-only. None, and counted, if the frame proves corrupt."""
        if self._render is not None:
            self._pixels, self._render = self._render(), None
        return self._pixels


class Decoder:
    """Decodes one camera. A corrupt chunk is skipped and counted in `corrupt`; an oversized one is a `LimitError`."""

    def __init__(self, camera: Camera) -> None:
        check_geometry(camera)
        self.camera = camera
        self.corrupt = 0
        self._videos: dict[Encoding, VideoDecoder] = {}

    def feed(self, chunk: Chunk) -> list[Frame]:
        """The frames that `chunk` completes, in presentation order."""
        frames = self._decode(chunk) if chunk.data and abs(chunk.time) <= MAX_TIME_S else None
        if frames is None:
            self.corrupt += 1
            self.reset()
        return frames or []

    def flush(self) -> list[Frame]:
        """The frames still held back for reordering, once the camera has ended."""
        frames = [frame for video in self._videos.values() for frame in self._video_frames(video, None) or []]
        self.reset()
        return frames

    def reset(self) -> None:
        """Call after dropping packets: nothing more comes out until a key frame."""
        for video in self._videos.values():
            video.reset()

    def _decode(self, chunk: Chunk) -> list[Frame] | None:
        if chunk.encoding is Encoding.IMAGE:
            if open_photo(io.BytesIO(chunk.data)) is None:
                return None
            return [self._frame(chunk.time, partial(photo_pixels, chunk.data))]
        if chunk.encoding.standalone:
            view = raw_view(chunk)
            return None if view is None else [self._frame(chunk.time, partial(_raw_bgr, view, chunk.encoding))]
        if chunk.encoding not in self._videos:
            context = av.CodecContext.create("h264" if chunk.encoding is Encoding.H264 else "hevc", "r")
            self._videos[chunk.encoding] = VideoDecoder(context)
        packet = av.Packet(len(chunk.data))  # FFmpeg reads past a packet's end, so it must allocate and pad it
        packet.update(chunk.data)
        packet.pts = round(chunk.time * _TICKS_PER_S)
        return self._video_frames(self._videos[chunk.encoding], packet)

    def _video_frames(self, video: VideoDecoder, packet: av.Packet[Any] | None) -> list[Frame] | None:
        if (frames := video.decode(packet)) is None:
            return None
        return [self._frame((frame.pts or 0) / _TICKS_PER_S, partial(video.bgr, frame)) for frame in frames]

    def _frame(self, time: float, decode: Callable[[], Pixels | None]) -> Frame:
        return Frame(time, partial(self._render, decode))

    def _render(self, decode: Callable[[], Pixels | None]) -> Pixels | None:
        if (pixels := decode()) is None:
            self.corrupt += 1
            return None
        return _upright(pixels, self.camera)


def _raw_bgr(view: Pixels, encoding: Encoding) -> Pixels:
    return cv2.cvtColor(view, _TO_BGR[encoding]) if encoding in _TO_BGR else view


def _upright(pixels: Pixels, camera: Camera) -> Pixels:
    if camera.pixel_aspect != 1:
        height, width = pixels.shape[:2]
        width = max(1, round(width * camera.pixel_aspect))
        check_pixels(width, height, MAX_PHOTO_PIXELS)
        pixels = cv2.resize(pixels, (width, height))
    return cv2.rotate(pixels, _TURNS[camera.rotation]) if camera.rotation else np.ascontiguousarray(pixels)
