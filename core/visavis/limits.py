"""What the product takes. Past any of these, input is refused quickly with `LimitError`."""

from visavis.errors import LimitError

MAX_PHOTO_PIXELS = 120_000_000
MAX_VIDEO_PIXELS = 8192 * 4320
MAX_PIXEL_ASPECT = 4.0
MAX_MESSAGE_BYTES = 64 << 20
MAX_CHUNK_BYTES = MAX_MESSAGE_BYTES - (64 << 10)  # leaves room for the rest of its message
MAX_CAMERAS = 16
MAX_BUNDLE = 64  # frames in one message
MAX_LIVE_FRAMES_PER_S = 300
MAX_IDLE_S = 30.0
MAX_WATCH_SILENCE_S = 3600.0
MAX_ENROLMENT_S = 600.0
MAX_TIME_S = 1e12  # a frame stamped later than this, or with no number, counts as corrupt
MAX_ID_CHARACTERS = 256


def check_pixels(width: int, height: int, limit: int) -> None:
    if width * height > limit:
        raise LimitError(f"the picture is {width}x{height}, more than {limit:,} pixels; scale it down")
