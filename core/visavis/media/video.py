"""FFmpeg's video decoders, held to the pixel limit and to frames that are whole."""

import av
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import VideoReformatter

from visavis.arrays import Pixels
from visavis.limits import MAX_VIDEO_PIXELS, check_pixels

# Refuse an oversized frame before allocating it, and report damage instead of painting over it.
DECODER_OPTIONS = {"max_pixels": str(MAX_VIDEO_PIXELS), "err_detect": "explode", "threads": "1"}


class VideoDecoder:
    """Packets in, frames out. After damage nothing comes out until a key frame, as the rest would be smeared."""

    def __init__(self, context: VideoCodecContext) -> None:
        context.options = dict(DECODER_OPTIONS)
        context.thread_count = 1
        self._context = context
        self._reformatter = VideoReformatter()
        self._needs_key = True

    def decode(self, packet: av.Packet | None) -> list[av.VideoFrame] | None:
        """The frames that are now due, or None if `packet` is damaged. No packet means the end of the stream."""
        try:
            frames = self._context.decode(packet)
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
        self._needs_key = True

    def bgr(self, frame: av.VideoFrame) -> Pixels:
        return self._reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
