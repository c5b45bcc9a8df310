"""Puts the frames that were sent together with the updates that came back."""

import pickle
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Self

from visavis.arrays import Pixels
from visavis.decision.results import CameraReport, Decision, Event, Progress
from visavis.errors import BadInputError
from visavis.media.chunks import Camera, Chunk, Item
from visavis.media.decoding import Decoder, Frame
from visavis.media.pictures import write_clip
from visavis_services.annotation import drawing

FPS = 15
_HOLD_S = 2  # the decision stays on screen this long
_REORDER_S = 0.5  # a decoder may hold a frame back this long


class Film:
    """Updates come later than their frames, so frames wait in a nameless file and are drawn when the block ends."""

    def __init__(self, path: Path, cameras: Sequence[Camera]) -> None:
        if path.suffix.lower() not in (".mp4", ".mov", ".mkv") or not path.parent.is_dir():
            raise BadInputError(f"cannot write a video to {path}; name an .mp4 file in a folder that exists")
        self._path, self._cameras = path, cameras
        self._spool = tempfile.TemporaryFile(dir=path.parent)  # noqa: SIM115 (closed on exit)
        self._spooling = threading.Lock()
        self._items, self._finished = 0, False
        self._updates: list[Progress | Event | Decision] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._spooling:
            self._finished = True
        with self._spool:
            if self._updates:
                write_clip(self._path, self._pictures(), FPS)

    def recording(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            with self._spooling:
                if not self._finished:
                    pickle.dump(item, self._spool)
                    self._items += 1
            yield item

    def note(self, update: Progress | Event | Decision) -> None:
        self._updates.append(update)

    def _pictures(self) -> Iterator[Pixels]:
        self._spool.seek(0)
        player = _Player(self._cameras, (pickle.load(self._spool) for _ in range(self._items)))
        updates = deque(self._updates)
        state: Progress | Decision | None = None
        event: Event | None = None
        reports: dict[str, CameraReport] = {}
        for time in (index / FPS for index in count()):
            while updates and _shown_at(updates[0]) <= time:
                if isinstance(update := updates.popleft(), Event):
                    event = update
                else:
                    state = update
                    reports |= {report.camera: report for report in update.cameras}
            tiles = [drawing.tile(name, pixels, reports.get(name)) for name, pixels in player.at(time).items()]
            yield from [drawing.picture(tiles, time, state, event)] * (1 if updates else _HOLD_S * FPS)
            if not updates:
                return


def _shown_at(update: Progress | Event | Decision) -> float:
    """A live stream's own time runs ahead of the frames that its boxes belong to."""
    return max(report.time for report in update.cameras) if isinstance(update, Progress) else update.time


class _Player:
    """Each camera's latest picture at times that only rise."""

    def __init__(self, cameras: Sequence[Camera], items: Iterator[Item]) -> None:
        self._items, self._read_to = items, -1.0
        self._decoders = {camera.id: Decoder(camera) for camera in cameras}
        self._ahead: dict[str, deque[Frame]] = {camera.id: deque() for camera in cameras}
        self._shown: dict[str, Frame | None] = dict.fromkeys(self._decoders)

    def at(self, time: float) -> dict[str, Pixels | None]:
        while self._read_to < time + _REORDER_S and (item := next(self._items, None)):
            decoder = self._decoders[item.camera]
            self._ahead[item.camera] += decoder.feed(item) if isinstance(item, Chunk) else decoder.flush()
            self._read_to = item.time if isinstance(item, Chunk) else self._read_to
        for camera, frames in self._ahead.items():
            while frames and frames[0].time <= time:
                self._shown[camera] = frames.popleft()
        return {camera: frame.pixels() if frame else None for camera, frame in self._shown.items()}
