"""Photos, clips and folders of frames. Content tells them apart, never a name."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from natsort import natsorted, ns

from visavis.errors import BadInputError, LimitError
from visavis.limits import MAX_CHUNK_BYTES
from visavis.media.chunks import Chunk, Encoding
from visavis.media.clips import Opener, open_clip
from visavis.media.photos import is_animation, open_photo, photo_pixels
from visavis.media.raw import raw_chunk

UNTIMED_FPS = 10


@dataclass(frozen=True, slots=True)
class Recording:
    chunks: Callable[[str], Iterator[Chunk]]  # takes the camera's id
    still: bool = False
    rotation: int = 0
    pixel_aspect: float = 1.0


def open_bytes(data: bytes) -> Recording:
    return _open_file(partial(io.BytesIO, data), "the data")


def open_path(path: Path) -> Recording:
    if path.is_dir():
        return _open_folder(path)
    if not path.is_file():
        raise BadInputError(f"{str(path)!r} is a pipe or a device; save the video to a file, or give a webcam's number")
    return _open_file(partial(_open, path), repr(str(path)))


def _open_file(opener: Opener, name: str) -> Recording:
    with _naming(name):
        if _holds_photo(opener):
            return Recording(lambda camera: iter([_photo_chunk(camera, 0.0, opener)]), still=True)
        if clip := open_clip(opener):
            return Recording(clip.chunks, rotation=clip.rotation, pixel_aspect=clip.pixel_aspect)
    raise BadInputError(f"{name} is not a photo or a clip, or is damaged; use a format such as JPEG, PNG or MP4")


def _open_folder(folder: Path) -> Recording:
    with _naming(repr(str(folder))):
        paths = natsorted(sorted(folder.iterdir()), key=lambda path: path.name, alg=ns.PATH | ns.IGNORECASE)
    frames = []
    for path in filter(_is_plain_file, paths):
        with _naming(repr(str(path))):
            if _holds_photo(partial(_open, path)):
                frames.append(path)
    if not frames:
        raise BadInputError(f"the folder {str(folder)!r} holds no photos; give a folder of frames, or a clip itself")

    def chunks(camera: str) -> Iterator[Chunk]:
        for index, path in enumerate(frames):
            with _naming(repr(str(path))):
                chunk = _photo_chunk(camera, index / UNTIMED_FPS, partial(_open, path))
            yield chunk

    return Recording(chunks, still=len(frames) == 1)


def _holds_photo(opener: Opener) -> bool:
    with opener() as file:
        photo = open_photo(file)
        return photo is not None and not is_animation(photo)


def _photo_chunk(camera: str, time: float, opener: Opener) -> Chunk:
    with opener() as file:
        data = file.read()
    if len(data) <= MAX_CHUNK_BYTES:
        return Chunk(camera, time, Encoding.IMAGE, data)
    return raw_chunk(camera, time, photo_pixels(data))  # such as a 48-megapixel TIFF


def _is_plain_file(path: Path) -> bool:
    return not path.name.startswith(".") and path.is_file()


def _open(path: Path) -> BinaryIO:
    try:
        file = io.FileIO(path)
    except OSError as error:
        raise BadInputError(f"cannot read {str(path)!r}: {error.strerror}; check its permissions") from None
    file.name = ""  # or FFmpeg would weigh the extension
    return io.BufferedReader(file)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{name}: {error}") from None
    except OSError as error:
        raise BadInputError(f"cannot read {name}: {error.strerror}; check its permissions") from None
