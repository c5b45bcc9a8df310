"""What a user may give as one camera, and what each kind opens as."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from pathlib import Path

import numpy as np

from visavis.arrays import Pixels
from visavis.errors import BadInputError
from visavis.ids import canonical_id
from visavis.media.addresses import URL_STARTS, is_address, may_hold_password, public_name
from visavis.media.chunks import Chunk
from visavis.media.files import UNTIMED_FPS, Recording, open_bytes, open_path
from visavis.media.raw import check_array, raw_chunk

SourceLike = str | os.PathLike[str] | int | bytes | Pixels | Iterable[Pixels] | Iterable[tuple[float, Pixels]]
"""A path, a camera's URL, a webcam's number, `camera:NAME`, a file's bytes, a BGR or grey picture, or many pictures."""


@dataclass(frozen=True, slots=True)
class Address:
    """A live camera that this process reads."""

    url: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Named:
    """A camera that the server reads."""


Source = Recording | Address | Named


def open_source(source: SourceLike) -> tuple[str, Source]:
    """A name that is safe to show, and the source. Files are checked here; no camera is contacted."""
    if isinstance(source, int | np.integer):
        if not is_address(str(source)):
            raise BadInputError(f"{source} is no webcam's number; the first webcam is 0")
        return public_name(str(source)), Address(str(source))
    if isinstance(source, str | os.PathLike):
        return _open_text(os.fspath(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return "bytes", open_bytes(bytes(source))
    if isinstance(source, np.ndarray) and source.ndim < 4:
        check_array(source)
        return "picture", Recording(partial(_array_chunks, [source]), still=True)
    if isinstance(source, Iterable):
        return "frames", Recording(partial(_array_chunks, source))
    raise BadInputError(f"a {type(source).__name__} is no source; give a path, a URL, bytes, an array or arrays")


def _open_text(text: str) -> tuple[str, Source]:
    if os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a long URL, and its error quotes the password)
        return Path(text).absolute().name or text, open_path(Path(text))
    if text.startswith("camera:") and not may_hold_password(name := text.removeprefix("camera:")):
        return canonical_id(name, "camera"), Named()
    if is_address(text):
        return public_name(text), Address(text)
    if may_hold_password(text):
        raise BadInputError(f"a source (not shown: it may hold a password) is no file; start a URL with {URL_STARTS}")
    raise BadInputError(f"there is no file or folder {text!r}; check the path")


def _array_chunks(items: Iterable[object], camera: str) -> Iterator[Chunk]:
    origin: float | None = None
    for index, item in enumerate(items):
        match item:
            case np.ndarray():
                yield raw_chunk(camera, index / UNTIMED_FPS, item)
            case (Real() as stamp, np.ndarray() as pixels):
                origin = float(stamp) if origin is None else origin
                yield raw_chunk(camera, float(stamp) - origin, pixels)
            case _:
                raise BadInputError(
                    f"frame {index} is a {type(item).__name__}; give arrays or (seconds, array) pairs, "
                    "and several files as several sources"
                )
