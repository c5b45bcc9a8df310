"""A lane: a thread that takes batches of streams through one set of actors, a round at a time."""

import logging
import math
import pickle
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from visavis.errors import OverloadedError, UnavailableError, VisavisError
from visavis.pipeline.jobs import Update
from visavis.pipeline.messages import Advance
from visavis.pipeline.ordering import size_of
from visavis.pipeline.rounds import Turn, close_streams, run_round
from visavis_actors import metrics
from visavis_actors.stream import Stream

if TYPE_CHECKING:
    from visavis_actors.pools import Member

_READY_S = 4.0
_BATCH_BYTES = 32 << 20
_RECORDINGS_A_ROUND = 16
_MAX_LAG_S = 0.6  # any later, and results would soon be a second old
_LATE_ROUNDS = 3
_SHED_FROM_COST = 0.5  # below it, lag is somebody else's doing and shedding would not help

logger = logging.getLogger(__name__)

Delivery = tuple[Stream, list[Update], Exception | None]


class RemoteStages:
    """The stages of `visavis.pipeline.rounds`, each in its actor."""

    def __init__(self, members: "dict[str, Member]") -> None:
        self._members = members
        self.cpu_s: defaultdict[str | None, float] = defaultdict(float)  # decoding by stream, and the rest under None

    @property
    def names(self) -> Collection[str]:
        return self._members

    def submit(self, stage: str, requests: list[Any]) -> Callable[[], list[Any]]:
        began = time.monotonic()
        result = self._members[stage].submit(pickle.dumps(requests, pickle.HIGHEST_PROTOCOL))

        def answers() -> list[Any]:
            answered, seconds, records = pickle.loads(result())
            for record in records:
                logging.getLogger(record.name).handle(record)
            metrics.STAGE_TIME.labels(stage).observe(time.monotonic() - began)
            for request, spent in zip(requests, seconds, strict=True):
                self.cpu_s[request.stream if isinstance(request, Advance) else None] += spent
            return list(answered)

        return answers


class Lane:
    """Carries live streams or recordings, never both: a recording would use all the time it is given."""

    def __init__(self, members: "dict[str, Member]", name: str, phase_s: float = 0.0) -> None:
        self.phase_s = phase_s  # on the grid of turns, so that lanes that share actors do not all call at once
        self._members = members
        self.lock = threading.Condition(threading.Lock())
        self.streams: list[Stream] = []
        self._stopping = False
        self._late_rounds = 0
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @property
    def is_ready(self) -> bool:
        return all(member.ready.is_set() for member in self._members.values())

    @property
    def cost(self) -> float:
        return sum(stream.cost for stream in self.streams if not stream.closed)

    @property
    def wary_cost(self) -> float:
        """Streams that are not measured yet count double: a stream cannot change lanes if it proves costly."""
        return sum(stream.cost * (1 if stream.measured else 2) for stream in self.streams if not stream.closed)

    def add(self, stream: Stream) -> None:
        with self.lock:
            self.streams = [*self.streams, stream]
            self.lock.notify()

    def stop(self) -> None:
        with self.lock:
            self._stopping = True
            self.lock.notify()
        self._thread.join(_READY_S)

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
            self._release()

    def _wait_for_turns(self) -> tuple[list[Stream], float]:
        """Returns early, with none, when a stream has to be released."""
        with self.lock:
            while not self._stopping:
                now = time.monotonic()
                for stream in self.streams:
                    if not stream.closed and (error := stream.idle_error(now)):
                        self._end([stream], error)
                if any(stream.closed for stream in self.streams):
                    break
                times = {stream: stream.due_at() for stream in self.streams}
                if (first := min(times.values(), default=math.inf)) <= now:
                    return sorted((s for s in times if times[s] <= now), key=lambda s: s.turn_at), first
                self.lock.wait(min(first - now, 1.0) if times else None)
        return [], 0.0

    def _round(self, due: list[Stream], due_at: float) -> None:
        if not due:
            return
        # Time spent behind a round that hit a frozen actor counts, so that no stream waits twice.
        deadline = max(max(stream.opened_at, stream.turn_at) for stream in due) + _READY_S
        for member in self._members.values():
            member.ready.wait(deadline - time.monotonic())
        turns = self._take_turns(due)
        stages = RemoteStages(self._members)
        run_round(stages, list(turns.values()))

        now, cameras = time.monotonic(), sum(len(stream.work.cameras) for stream in turns)
        deliveries: list[Delivery] = []
        for stream in turns:
            work = stream.work
            stream.end_turn(now, stages.cpu_s[work.id], stages.cpu_s[None] * len(work.cameras) / cameras)
            stream.closed |= work.done
            deliveries.append((stream, work.updates, work.error or (StopAsyncIteration() if work.done else None)))
        _deliver(deliveries)
        if due[0].live:
            self._mind_lag(now - due_at)

    def _take_turns(self, due: list[Stream]) -> dict[Stream, Turn]:
        turns, size = {}, 0
        with self.lock:
            now = time.monotonic()
            for stream in due if due[0].live else due[:_RECORDINGS_A_ROUND]:
                turns[stream] = stream.take_turn(now)
                size += sum(map(size_of, turns[stream].items))
                if size > _BATCH_BYTES:
                    break
        return turns

    def _mind_lag(self, lag_s: float) -> None:
        """When results keep coming late, the newest streams give way to those that were running."""
        metrics.QUEUE_AGE.observe(lag_s)
        self._late_rounds = self._late_rounds + 1 if lag_s > _MAX_LAG_S else 0
        running = [stream for stream in self.streams if not stream.closed]
        if self._late_rounds >= _LATE_ROUNDS and len(running) > 1 and self.cost > _SHED_FROM_COST:
            newest = running[-math.ceil(len(running) / 8) :]
            metrics.REFUSED.inc(len(newest))
            self._end(newest, OverloadedError("the server is at capacity; try again later, or add cores", 5.0))
            self._late_rounds = 0

    def _end(self, streams: list[Stream], error: Exception) -> None:
        for stream in streams:
            stream.closed = True
        _deliver([(stream, [], error) for stream in streams])

    def _release(self) -> None:
        with self.lock:
            closed = [stream for stream in self.streams if stream.closed]
            self.streams = [stream for stream in self.streams if stream not in closed]
        if works := [stream.work for stream in closed if stream.work.ingesting]:
            with suppress(UnavailableError):  # a lost actor has lost their state too, and leases cover the rest
                close_streams(RemoteStages(self._members), works)


def _deliver(deliveries: list[Delivery]) -> None:
    """Wakes the event loop once for the whole round."""

    def hand_over() -> None:
        for stream, updates, ending in deliveries:
            stream.deliver(updates, ending)

    if deliveries:
        with suppress(RuntimeError):  # the loop has closed
            deliveries[0][0].loop.call_soon_threadsafe(hand_over)
