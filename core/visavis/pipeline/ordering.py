"""Merges the recordings of a stream in timestamp order."""

import math
from collections import deque
from collections.abc import Iterable

from visavis.media.chunks import Chunk, End, Item

_MAX_HELD_BYTES = 32 << 20
_MAX_HELD_ITEMS = 4096


def size_of(item: Item) -> int:
    return len(item.data) if isinstance(item, Chunk) else 0


class Merger:
    """Holds items back until every open camera has one, within bounds.

    What comes out depends on the order of pushes alone, never on their timing.
    """

    def __init__(self, cameras: Iterable[str]) -> None:
        self._queues: dict[str, deque[tuple[float, Item]]] = {camera: deque() for camera in cameras}
        self._times = dict.fromkeys(self._queues, -math.inf)
        self._bytes = self._items = 0

    def push(self, item: Item) -> list[Item]:
        """The items that may go on now."""
        if isinstance(item, Chunk) and item.time > self._times[item.camera]:  # B-frames step back, but keep their place
            self._times[item.camera] = item.time
        self._queues[item.camera].append((self._times[item.camera], item))
        self._bytes += size_of(item)
        self._items += 1
        released = []
        while self._items and (
            all(self._queues.values()) or self._bytes > _MAX_HELD_BYTES or self._items > _MAX_HELD_ITEMS
        ):
            _, item = min(filter(None, self._queues.values()), key=lambda queue: queue[0][0]).popleft()
            self._bytes -= size_of(item)
            self._items -= 1
            released.append(item)
            if isinstance(item, End):
                del self._queues[item.camera]
        return released
