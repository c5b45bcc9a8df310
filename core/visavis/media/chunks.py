"""What a camera sends. The same items feed the gateway and the in-process engine."""

from dataclasses import dataclass, field
from enum import StrEnum

from visavis.errors import BadInputError
from visavis.limits import MAX_PIXEL_ASPECT


class Encoding(StrEnum):
    IMAGE = "image"  # one picture file, such as a JPEG or a PNG
    H264 = "h264"  # one Annex B access unit
    H265 = "h265"
    BGR24 = "bgr24"
    RGB24 = "rgb24"
    GRAY8 = "gray8"

    @property
    def standalone(self) -> bool:
        """Whether a chunk decodes without its neighbours, and so may be skipped undecoded."""
        return self not in (Encoding.H264, Encoding.H265)


@dataclass(frozen=True, slots=True)
class Camera:
    """One camera, as declared when a stream opens.

    A live camera may have stale frames dropped. Any other is a recording: it is slowed down instead, so that load
    never changes its result. A recording that ends after one frame is a photo.
    """

    id: str
    live: bool = False
    rotation: int = 0  # degrees counter-clockwise that turn a decoded frame upright: 0, 90, 180 or 270
    pixel_aspect: float = 1.0  # a pixel's width over its height
    named: bool = False  # the server reads this camera itself; `id` is its name in the operator's cameras file
    url: str = field(default="", repr=False)  # filled in by the server for a named camera; never sent by a client


def check_geometry(camera: Camera) -> None:
    """Refuses a declaration that no decoder could follow."""
    if camera.rotation not in (0, 90, 180, 270):
        raise BadInputError(f"camera {camera.id!r} has rotation {camera.rotation}; use 0, 90, 180 or 270")
    if not 1 / MAX_PIXEL_ASPECT <= camera.pixel_aspect <= MAX_PIXEL_ASPECT:
        raise BadInputError(
            f"camera {camera.id!r} has pixel aspect {camera.pixel_aspect:g}; "
            f"use {1 / MAX_PIXEL_ASPECT:g} to {MAX_PIXEL_ASPECT:g}"
        )


@dataclass(frozen=True, slots=True)
class Chunk:
    """One encoded frame. Chunks of a camera come in decoding order, so `time` may step back with B-frames."""

    camera: str
    time: float  # presentation time, in seconds
    encoding: Encoding
    data: bytes = field(repr=False)
    width: int = 0  # raw pixels only
    height: int = 0


@dataclass(frozen=True, slots=True)
class End:
    """A camera has nothing more to send."""

    camera: str


Item = Chunk | End
