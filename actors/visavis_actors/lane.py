"""A lane: threads that take batches of streams through one set of actors, a round at a time."""

import logging
import math
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from visavis.errors import OverloadedError, UnavailableError, VisavisError
from visavis.pipeline.jobs import Update
from visavis.pipeline.ordering import size_of
from visavis.pipeline.rounds import Turn, close_streams, run_round
from visavis_actors import metrics
from visavis_actors.remote import RemoteStages
from visavis_actors.stream import Stream

if TYPE_CHECKING:
    from visavis_actors.pools import Crew

_READY_S = 4.0
_BATCH_BYTES = 32 << 20
_RECORDINGS_A_ROUND = 16
_EAGER_A_ROUND = 4  # each wakes the neural models, and every result of a round waits for them all
_MAX_LAG_S = 0.6  # any later, and results would soon be a second old
_LATE_ROUNDS = 3
_SHED_FROM_COST = 0.35  # of its cores; below it, lag is somebody else's doing and shedding would not help

logger = logging.getLogger(__name__)

Delivery = tuple[Stream, list[Update], Exception | None]


class Lane:
    """Carries live streams or recordings, never both: a recording would use all the time it is given.

    A Ray call costs more than most stages do, so every stream that is due joins one round. With a thread for each core,
    a stream that comes due meanwhile need not wait for that round to end.
    """

    def __init__(self, crew: "Crew", name: str, phase_s: float = 0.0) -> None:
        self.phase_s = phase_s  # on the grid of turns, so that lanes that share actors do not all call at once
        self.crew = crew
        self.lock = threading.Condition(threading.Lock())
        self.streams: list[Stream] = []
        self._in_round: set[Stream] = set()
        self._stopping = False
        self._late_rounds = 0
        self._threads = [threading.Thread(target=self._run, name=name, daemon=True) for _ in crew.decoders]
        for thread in self._threads:
            thread.start()

    @property
    def running(self) -> list[Stream]:
        return [stream for stream in self.streams if not stream.closed]

    @property
    def cost(self) -> float:
        return sum(stream.cost for stream in self.running)

    def add(self, stream: Stream) -> None:
        with self.lock:
            self.streams = [*self.streams, stream]
            self.lock.notify()

    def stop(self) -> None:
        with self.lock:
            self._stopping = True
            self.lock.notify_all()
        for thread in self._threads:
            thread.join(_READY_S / len(self._threads))

    def _run(self) -> None:
        while not self._stopping:
            due, due_at = self._wait_for_turns()
            try:
                self._round(due, due_at)
            except Exception as error:  # a failure must reach every waiter, and leave the lane running
                if not isinstance(error, VisavisError):
                    logger.exception("a round failed")
                    error = UnavailableError("the server failed on this stream; try again")
                self._end(due, error)
            self._release(due)

    def _wait_for_turns(self) -> tuple[list[Stream], float]:
        """Returns early, with none, when a stream has to be released."""
        with self.lock:
            while not self._stopping:
                now = time.monotonic()
                waiting = [stream for stream in self.streams if stream not in self._in_round]
                for stream in waiting:
                    if not stream.closed and (error := stream.idle_error(now)):
                        self._end([stream], error)
                if any(stream.closed for stream in waiting):
                    break
                times = {stream: stream.due_at() for stream in waiting}
                if (first := min(times.values(), default=math.inf)) <= now:
                    due = one_round([stream for stream in times if times[stream] <= now])
                    self._in_round.update(due)
                    self.lock.notify()  # another thread has to mind the rest
                    return due, first
                self.lock.wait(min(first - now, 1.0) if times else None)
        return [], 0.0

    def _round(self, due: list[Stream], due_at: float) -> None:
        if not due:
            return
        # Time spent behind a round that hit a frozen actor counts, so that no stream waits twice.
        deadline = max(max(stream.opened_at, stream.turn_at) for stream in due) + _READY_S
        for member in {*self.crew.stages.values(), *(stream.decoder for stream in due)}:
            member.ready.wait(deadline - time.monotonic())
        turns = self._take_turns(due)
        stages = RemoteStages(self.crew.stages, turns)
        dropped = sum(stream.work.dropped for stream in turns)
        run_round(stages, list(turns.values()))
        metrics.DROPPED.inc(sum(stream.work.dropped for stream in turns) - dropped)

        now, cameras = time.monotonic(), sum(len(stream.work.cameras) for stream in turns)
        deliveries: list[Delivery] = []
        for stream in turns:
            work = stream.work
            stream.end_turn(now, stages.cpu_s[work.id], stages.cpu_s[None] * len(work.cameras) / cameras)
            if work.done:
                stream.closed = True
            deliveries.append((stream, work.updates, work.error or (StopAsyncIteration() if work.done else None)))
        _deliver(deliveries)
        if due[0].live:
            self._mind_lag(now - due_at)

    def _take_turns(self, due: list[Stream]) -> dict[Stream, Turn]:
        turns, size = {}, 0
        with self.lock:
            now = time.monotonic()
            for stream in due:
                turns[stream] = stream.take_turn(now)
                size += sum(map(size_of, turns[stream].items))
                if size > _BATCH_BYTES:
                    break
        return turns

    def _mind_lag(self, lag_s: float) -> None:
        """When results keep coming late, the newest streams give way to those that were running."""
        metrics.QUEUE_AGE.observe(lag_s)
        self._late_rounds = self._late_rounds + 1 if lag_s > _MAX_LAG_S else 0
        running, busy = self.running, self.cost > _SHED_FROM_COST * len(self._threads)
        if self._late_rounds >= _LATE_ROUNDS and len(running) > 1 and busy:
            newest = running[-math.ceil(len(running) / 8) :]
            metrics.REFUSED.inc(len(newest))
            self._end(newest, OverloadedError("the server is at capacity; try again later, or add cores", 5.0))
            self._late_rounds = 0

    def _end(self, streams: list[Stream], error: Exception) -> None:
        for stream in streams:
            stream.closed = True
        _deliver([(stream, [], error) for stream in streams])

    def _release(self, carried: list[Stream]) -> None:
        with self.lock:
            self._in_round.difference_update(carried)
            closed = [stream for stream in self.streams if stream.closed and stream not in self._in_round]
            self.streams = [stream for stream in self.streams if stream not in closed]
            if closed:
                self.lock.notify()  # closing may hang on a frozen actor
        if works := [stream.work for stream in closed if stream.work.ingesting]:
            with suppress(UnavailableError):  # a lost actor has lost their state too, and leases cover the rest
                close_streams(RemoteStages(self.crew.stages, closed), works)


def one_round(due: list[Stream]) -> list[Stream]:
    """As many as keep a round short, those that have waited longest first."""
    due = sorted(due, key=lambda stream: stream.turn_at)
    if not due[0].live:
        return due[:_RECORDINGS_A_ROUND]
    later = [stream for stream in due if stream.eager][_EAGER_A_ROUND:]
    return [stream for stream in due if stream not in later]


def _deliver(deliveries: list[Delivery]) -> None:
    """Wakes the event loop once for the whole round."""

    def hand_over() -> None:
        for stream, updates, ending in deliveries:
            stream.deliver(updates, ending)

    if deliveries:
        with suppress(RuntimeError):  # the loop has closed
            deliveries[0][0].loop.call_soon_threadsafe(hand_over)
