"""FFmpeg's video decoders, held to the pixel limit and to frames that are whole."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import av
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import Colorspace, VideoReformatter

from visavis.arrays import Pixels
from visavis.limits import MAX_VIDEO_PIXELS, check_pixels

# `max_pixels` refuses a frame before allocating it. `err_detect=explode` is left off: it finds no more damage, and
# would refuse every frame of the many cameras that write malformed SEI messages.
DECODER_OPTIONS = {"max_pixels": str(MAX_VIDEO_PIXELS), "threads": "1"}


class VideoDecoder:
    """Packets in, frames out. After damage nothing comes out until a key frame, as the rest would be smeared."""

    def __init__(self, context: VideoCodecContext) -> None:
        context.options = dict(DECODER_OPTIONS)
        context.thread_count = 1
        self._context = context
        self._reformatter = VideoReformatter()
        # These two hold frames back by themselves, and know of entry points that are no key frames (intra refresh).
        self._shows_smears = context.name not in ("h264", "hevc")
        self._needs_key = self._shows_smears

    def decode(self, packet: av.Packet[Any] | None) -> list[av.VideoFrame] | None:
        """The frames that are now due, or None if `packet` is damaged. No packet means the end of the stream."""
        try:
            frames = None if packet is not None and packet.is_corrupt else self._context.decode(packet)
        except av.FFmpegError:
            check_pixels(self._context.width, self._context.height, MAX_VIDEO_PIXELS)
            frames = None
        if frames is None or any(frame.is_corrupt for frame in frames):
            self.reset()
            return None
        whole = []
        for frame in frames:
            self._needs_key = self._needs_key and not frame.key_frame
            if not self._needs_key:
                whole.append(frame)
        return whole

    def reset(self) -> None:
        self._context.flush_buffers()
        self._needs_key = self._shows_smears

    def bgr(self, frame: av.VideoFrame) -> Pixels | None:
        """By the frame's own matrix and range, or as BT.709 if FFmpeg lacks that matrix. None if neither works."""
        for matrix in (None, Colorspace.ITU709):
            with suppress(av.FFmpegError):
                return self._reformatter.reformat(frame, format="bgr24", src_colorspace=matrix, threads=1).to_ndarray()
        return None
