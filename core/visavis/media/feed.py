"""Any mix of sources as one stream of chunks."""

import heapq
import threading
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Self

from visavis.errors import BadInputError, LimitError
from visavis.limits import MAX_CAMERAS
from visavis.media.chunks import Camera, End, Item
from visavis.media.files import Recording
from visavis.media.live import LiveReader
from visavis.media.sources import Address, Named, Source, SourceLike, open_source

_NAME_CHARACTERS = 80


class Feed:
    """Opens every source at once, so that a bad file or an unreachable camera fails before anything is sent.

    Iterating yields the cameras' chunks in order of time, and an `End` after each recording's last. It stops when all
    recordings have ended and no live camera is left to read, or at `close`. With `realtime`, clips and folders are
    paced by their timestamps and declared live.
    """

    def __init__(
        self,
        sources: Sequence[SourceLike],
        realtime: bool = False,
        *,
        max_cameras: int | None = MAX_CAMERAS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if not len(sources):
            raise BadInputError("there is no source; give a photo, a clip or a camera")
        if max_cameras is not None and len(sources) > max_cameras:
            raise LimitError(f"there are {len(sources)} sources; give at most {max_cameras}, or a folder of photos")
        opened = [open_source(source) for source in sources]
        declared = [
            (_camera(name, source, realtime), source) for name, (_, source) in zip(_ids(opened), opened, strict=True)
        ]
        self.cameras = tuple(camera for camera, _ in declared)
        self._realtime, self._clock = realtime, clock
        self._closed = False
        self._wake = threading.Event()
        self._recordings = [(camera.id, source) for camera, source in declared if isinstance(source, Recording)]
        self._readers = [
            LiveReader(replace(camera, url=source.url), self._wake.set, clock)
            for camera, source in declared
            if isinstance(source, Address)
        ]
        try:
            for reader in self._readers:
                reader.wait_open()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Item]:
        began = self._clock()
        for due, item in heapq.merge(*(_timed(*each) for each in self._recordings), key=lambda timed: timed[0]):
            yield from self._live_until(began + due if self._realtime else began)
            if self._closed:
                return
            yield item
        if self._readers:
            yield from self._live_until(None)

    def close(self) -> None:
        """Ends the iteration, from any thread."""
        self._closed = True
        self._wake.set()
        for reader in self._readers:
            reader.close()

    def _live_until(self, deadline: float | None) -> Iterator[Item]:
        while True:
            self._wake.clear()
            for chunk in heapq.merge(*(reader.drain() for reader in self._readers), key=lambda chunk: chunk.time):
                if not self._closed:
                    yield chunk
            left = None if deadline is None else deadline - self._clock()
            if self._closed or (left is not None and left <= 0):
                return
            self._wake.wait(None if left is None else min(left, threading.TIMEOUT_MAX))


def _timed(camera: str, recording: Recording) -> Iterator[tuple[float, Item]]:
    due = 0.0
    for chunk in recording.chunks(camera):
        due = max(due, chunk.time)  # B-frames step back
        yield due, chunk
    yield due, End(camera)


def _camera(name: str, source: Source, realtime: bool) -> Camera:
    if isinstance(source, Recording):
        return Camera(name, realtime and not source.still, source.rotation, source.pixel_aspect)
    return Camera(name, live=True, named=isinstance(source, Named))


def _ids(opened: Sequence[tuple[str, Source]]) -> list[str]:
    """A valid id for each source, numbered where names repeat. The server's cameras keep their exact names."""
    named = [name for name, source in opened if isinstance(source, Named)]
    if repeated := [name for name, times in Counter(named).items() if times > 1]:
        raise BadInputError(f"camera:{repeated[0]} is given twice; give it once")
    ids, taken, uses = [], set(named), Counter[str]()
    for name, source in opened:
        if not isinstance(source, Named):
            printable = "".join(letter if letter.isprintable() else "_" for letter in name)
            name = base = unicodedata.normalize("NFC", printable)[-_NAME_CHARACTERS:].strip() or "camera"
            while name in taken:
                uses[base] += 1
                name = f"{base} ({uses[base] + 1})"
            taken.add(name)
        ids.append(name)
    return ids
