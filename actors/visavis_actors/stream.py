"""One stream, as the gateway's event loop and a lane's thread each see it."""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from visavis.decision.observations import STEADY_S
from visavis.decision.results import Progress
from visavis.errors import DeadlineError, UnavailableError, VisavisError
from visavis.limits import MAX_IDLE_S, MAX_WATCH_SILENCE_S
from visavis.media.chunks import End, Item
from visavis.pipeline.jobs import EnrolJob, Job, Update, VerifyJob
from visavis.pipeline.rounds import Turn, Work
from visavis_actors.inbox import Inbox

if TYPE_CHECKING:
    from visavis_actors.pools import Member

TICK_S = 0.25
"""Settled live streams take their turns on this grid, so that they share batches."""

_QUICK_S = 0.025
_LOW_BACKLOG = 4
_UNREAD_UPDATES = 1000
_OVERHEAD = 1.4  # gRPC, Ray and the lane's thread, beside the stages' own time
_ANALYSIS_COST = 0.015  # of a settled camera, in cores
_MEASURABLE_S, _YOUNG_S = 0.4, 2.0
_COST_WINDOW_S = 5.0


class Stream:
    def __init__(
        self, job: Job, decoder: "Member", lane_lock: threading.Condition, expected_cost: float, phase_s: float
    ) -> None:
        self.work = Work.of(job)
        self.decoder = decoder  # the ingestion actor that holds its cameras
        self.live = any(camera.live for camera in job.cameras)
        self.opened_at = self._heard_at = time.monotonic()
        self.cost = expected_cost  # in cores
        self.measured = False
        self.closed = False
        self._lock, self._phase_s = lane_lock, phase_s
        self._inbox = Inbox(job.cameras, self.opened_at, enrolling=isinstance(job, EnrolJob))
        self._named = any(camera.named for camera in job.cameras)
        self._watching = self.live and isinstance(job, VerifyJob) and job.watch
        self._began = self.opened_at if self._named else None
        self.turn_at = -math.inf
        self._interval_s = 0.0
        self._charged_at = self.opened_at
        self._young_decoding_s = 0.0

        self.loop = asyncio.get_running_loop()
        self._updates: deque[Update] = deque()
        self._ending: Exception | None = None  # StopAsyncIteration once the last update is queued
        self._news, self._room = asyncio.Event(), asyncio.Event()

    # The gateway's side, on its event loop.

    async def send(self, item: Item) -> None:
        """Waits while a recording is ahead of the actors. A live camera has stale frames dropped instead."""
        self._put(item)
        while self._inbox.is_full and self._ending is None:
            self._room.clear()
            await self._room.wait()

    def finish(self) -> None:
        """Ends every camera that the client feeds."""
        for camera in list(self._inbox.open):
            self._put(End(camera))

    async def __aiter__(self) -> AsyncIterator[Update]:
        while True:
            while self._updates:
                yield self._updates.popleft()
            if isinstance(self._ending, StopAsyncIteration):
                return
            if self._ending:
                raise self._ending
            self._news.clear()
            await self._news.wait()

    def close(self) -> None:
        """Frees the stream's state in the actors."""
        self.deliver([], UnavailableError("the stream was closed; try again"))
        with self._lock:
            self.closed = True
            self._lock.notify()

    def deliver(self, updates: list[Update], ending: Exception | None) -> None:
        if self._ending is None:
            for update in updates:
                if isinstance(update, Progress) and self._updates and isinstance(self._updates[-1], Progress):
                    self._updates.pop()  # a reader that lags gets the newest
                self._updates.append(update)
            unread = len(self._updates) > _UNREAD_UPDATES
            self._ending = DeadlineError("the client reads no results; read them") if unread else ending
        self._news.set()
        self._room.set()

    def _put(self, item: Item) -> None:
        if self._ending is not None:
            return
        with self._lock:
            self._heard_at = time.monotonic()
            try:
                self._inbox.put(item, self._heard_at)
            except VisavisError as error:
                self.deliver([], error)
                raise
            if self._began is None:
                self._began = self._heard_at
            if self.eager or self._inbox.recorded:
                self._lock.notify()

    # The lane's side, under its lock.

    @property
    def eager(self) -> bool:
        """Whether it wants every frame examined, as while a track is new or in doubt."""
        return self._interval_s < TICK_S / 4

    def due_at(self) -> float:
        """When this stream wants its next turn."""
        if self._began is None:
            return math.inf
        if self._inbox.recorded or self.work.backlog:
            return self.turn_at
        if not self.live:
            return math.inf
        if self.eager and (self._named or self._inbox.has_live):
            return max(self.turn_at + _QUICK_S, self._heard_at if not self._named else self._began)
        grid = TICK_S if self._interval_s >= STEADY_S else TICK_S / 2
        return ((max(self.turn_at, self._began) - self._phase_s) // grid + 1) * grid + self._phase_s

    def take_turn(self, now: float) -> Turn:
        assert self._began is not None
        self.turn_at = now
        items, gaps = self._inbox.take(recorded=self.work.backlog < _LOW_BACKLOG)
        return Turn(self.work, items, now - self._began if self.live else None, gaps)

    def end_turn(self, now: float, decoding_s: float, analysis_s: float) -> None:
        """Takes the CPU time that the turn cost."""
        assert self._began is not None
        self._interval_s = min(attention.interval_s for attention in self.work.attention.values())
        age, passed, self._charged_at = now - self._began, now - self._charged_at, now
        if not self.live:
            self._heard_at = now  # a client that is kept waiting is not idle
        elif age > _YOUNG_S:
            self.measured = True
            self.cost = (self.cost * _COST_WINDOW_S + _OVERHEAD * (decoding_s + analysis_s)) / (_COST_WINDOW_S + passed)
        else:
            # Analysis costs more now than it will. Decoding already shows what kind of camera this is.
            self._young_decoding_s += decoding_s
            if age > _MEASURABLE_S:
                self.cost = _OVERHEAD * (self._young_decoding_s / age + _ANALYSIS_COST * len(self.work.cameras))
                self.measured = True

    def idle_error(self, now: float) -> DeadlineError | None:
        limit = MAX_WATCH_SILENCE_S if self._watching and self._began is not None else MAX_IDLE_S
        if self._named or now - self._heard_at < limit or self._inbox.recorded:
            return None
        return DeadlineError(f"the stream sent nothing for {limit:g} s; send frames, or end it")
