"""The state that a stage keeps for each stream."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from visavis.errors import UnavailableError
from visavis.limits import MAX_IDLE_S

T = TypeVar("T")

LEASE_S = 2 * MAX_IDLE_S


class Leases(Generic[T]):
    """State lapses when its stream stops using it, so a gateway that dies leaves no template or camera behind."""

    def __init__(self, release: Callable[[T], None] = lambda _: None, clock: Callable[[], float] = time.monotonic):
        self._release, self._clock = release, clock
        self._held: dict[str, tuple[T, float]] = {}

    def __setitem__(self, stream: str, state: T) -> None:
        self._held[stream] = state, self._clock()

    def __getitem__(self, stream: str) -> T:
        if stream not in self._held:
            raise UnavailableError("an actor restarted and lost this stream; try again")
        self[stream] = state = self._held[stream][0]
        return state

    def close(self, stream: str) -> None:
        if held := self._held.pop(stream, None):
            self._release(held[0])

    def expire(self) -> None:
        oldest = self._clock() - LEASE_S
        for stream in [stream for stream, (_, used) in self._held.items() if used < oldest]:
            self.close(stream)
