"""A live camera, read on a thread of its own for as long as it is wanted."""

import atexit
import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from visavis.errors import BadInputError, VisavisError
from visavis.media.backlog import Backlog
from visavis.media.chunks import Camera, Chunk
from visavis.media.connections import NO_ANSWER, OPEN_DEADLINE_S, READ_DEADLINE_S, connect

_MAX_DRIFT_S = 0.5
_HANG_UP_S = 1.0
_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.25, 5.0

_log = logging.getLogger(__name__)


class WallTimeline:
    """Keeps a camera's own spacing of frames, but holds it to the wall clock through restarts, jumps and drift."""

    def __init__(self) -> None:
        self._offset = math.inf
        self._latest = -math.inf

    def restart(self) -> None:
        self._offset = math.inf

    def time(self, stamp: float, now: float) -> float:
        if abs(stamp + self._offset - now) > _MAX_DRIFT_S:
            self._offset = max(now, self._latest + 0.001) - stamp
        self._latest = max(self._latest, stamp + self._offset)
        return stamp + self._offset


class LiveReader:
    """Reads `camera.url`, and reconnects with back-off whenever it fails, ends or goes silent.

    Times are seconds since the reader was made. `arrived` is called on the reader's thread after each chunk.
    """

    def __init__(
        self, camera: Camera, arrived: Callable[[], None] = lambda: None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.camera = camera
        self.problem = ""  # why the camera is not delivering, with no password; empty while it is
        self._arrived = arrived
        self._clock, self._began = clock, clock()
        self._timeline, self._backlog = WallTimeline(), Backlog()
        self._lock = threading.Lock()
        self._tried, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="visavis-camera", daemon=True)
        atexit.register(self._hang_up)
        self._thread.start()

    @property
    def dropped(self) -> int:
        return self._backlog.dropped

    def wait_open(self) -> None:
        """Blocks until the camera delivers. Raises `BadInputError` if the first attempt fails."""
        answered = self._tried.wait(OPEN_DEADLINE_S + READ_DEADLINE_S)
        if problem := self.problem if answered else NO_ANSWER:
            raise BadInputError(f"cannot open {self.camera.id}: {problem}")

    def drain(self) -> list[Chunk]:
        """What has arrived since the last call, less what went stale. A gap always ends at a key frame."""
        with self._lock:
            return self._backlog.take(self._now())

    def close(self) -> None:
        """Returns at once. The thread hangs up at its next packet or deadline."""
        self._closed.set()

    def _hang_up(self) -> None:
        """A thread that returns from OpenCV into an interpreter that is shutting down aborts the process."""
        self.close()
        self._thread.join(_HANG_UP_S)

    def _now(self) -> float:
        return self._clock() - self._began

    def _run(self) -> None:
        retry_s = _FIRST_RETRY_S
        while not self._closed.is_set():
            began = self._now()
            try:
                self._read()
                problem = "it ended the stream; check the camera"
            except VisavisError as error:
                problem = str(error)
            raised = not (self._tried.is_set() or self.camera.named)  # by `wait_open`
            if problem != self.problem and not raised and not self._closed.is_set():
                _log.warning("reconnecting to camera %r: %s", self.camera.id, problem)
            if not self.problem and self._now() - began > _LONGEST_RETRY_S:
                retry_s = _FIRST_RETRY_S
            self.problem = problem
            self._tried.set()
            self._closed.wait(retry_s)
            retry_s = min(2 * retry_s, _LONGEST_RETRY_S)
        atexit.unregister(self._hang_up)

    def _read(self) -> None:
        self._timeline.restart()
        with self._lock:
            self._backlog.restart()
        with closing(connect(self.camera.id, self.camera.url, self._now)) as connection:
            for chunk, key in connection:
                if self._closed.is_set():
                    return
                now = self._now()
                with self._lock:
                    self._backlog.put(replace(chunk, time=self._timeline.time(chunk.time, now)), key, now)
                self.problem = ""
                self._tried.set()
                self._arrived()
