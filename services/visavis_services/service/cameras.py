"""Checks on what a client says about its cameras and sends from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from visavis.errors import BadInputError, LimitError, NotFoundError
from visavis.ids import canonical_id
from visavis.limits import MAX_CAMERAS, MAX_TIME_S
from visavis.media.chunks import Camera, Chunk, Item, check_geometry


def resolve_cameras(declared: Sequence[Camera], named: Mapping[str, Camera]) -> tuple[Camera, ...]:
    """A client's cameras, checked. All that is known of a named one comes from `named`, the operator's file."""
    if not declared:
        raise BadInputError("the stream declares no camera; declare at least one in its first message")
    if len(declared) > MAX_CAMERAS:
        raise LimitError(f"the stream declares {len(declared)} cameras; use at most {MAX_CAMERAS}")
    cameras: dict[str, Camera] = {}
    for camera in declared:
        name = canonical_id(camera.id, "camera")
        if name in cameras:
            raise BadInputError("two cameras have the same id; give each its own")
        if not camera.named:
            check_geometry(camera)
            cameras[name] = replace(camera, url="")
        elif name in named:
            cameras[name] = replace(named[name], id=camera.id)
        else:  # the name is not repeated: it may be a URL with a password
            raise NotFoundError("the server has no camera of that name; `visavis doctor` lists those in its --cameras")
    return tuple(cameras.values())


def check_time(item: Item) -> None:
    """Runs for every frame. A time that is no number could not be put in order with the other cameras'."""
    if isinstance(item, Chunk) and not -MAX_TIME_S < item.time < MAX_TIME_S:
        raise BadInputError(f"a frame has time {item.time}; give the seconds since the stream began")
