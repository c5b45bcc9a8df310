"""What the product takes. Past any of these, input is refused quickly with `LimitError`."""

MAX_PHOTO_PIXELS = 120_000_000
MAX_VIDEO_PIXELS = 8192 * 4320
MAX_MESSAGE_BYTES = 64 << 20
MAX_CAMERAS = 16
MAX_LIVE_FRAMES_PER_S = 300
MAX_IDLE_S = 30.0
MAX_ENROLMENT_S = 600.0
MAX_ID_CHARACTERS = 256
