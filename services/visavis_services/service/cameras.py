"""Checks on what a client says about its cameras and sends from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from visavis.errors import BadInputError, LimitError, NotFoundError
from visavis.ids import canonical_id
from visavis.limits import MAX_CAMERAS, MAX_ID_CHARACTERS, MAX_TIME_S
from visavis.media.chunks import Camera, End, Item
from visavis.media.decoding import check_geometry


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


class ItemCheck:
    """Refuses items that break the stream's rules. It runs for every frame, so it only compares."""

    def __init__(self, cameras: Sequence[Camera]) -> None:
        self._cameras = {camera.id: camera for camera in cameras}
        self._open = {camera.id for camera in cameras if not camera.named}

    def __call__(self, item: Item) -> None:
        if item.camera not in self._open:
            raise self._not_open(item.camera)
        if isinstance(item, End):
            self._open.remove(item.camera)
        elif not -MAX_TIME_S < item.time < MAX_TIME_S:
            raise BadInputError(f"a frame of camera {item.camera!r} has time {item.time}; give seconds into the stream")

    def _not_open(self, name: str) -> BadInputError:
        if name not in self._cameras:
            shown = name[:MAX_ID_CHARACTERS]
            return BadInputError(f"camera {shown!r} was not declared; declare it in the stream's first message")
        if self._cameras[name].named:
            return BadInputError(f"the server reads camera {name!r} itself; send nothing for it")
        return BadInputError(f"camera {name!r} has already ended; send nothing after its end")
