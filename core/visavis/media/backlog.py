"""The queue behind a live camera, which never lets lag build up."""

from collections import deque

from visavis.limits import MAX_MESSAGE_BYTES
from visavis.media.chunks import Chunk

STALE_S = 1.0


class Backlog:
    """Chunks that nobody has taken yet. Stale ones are dropped, and with them those that are predicted from them."""

    def __init__(self) -> None:
        self.dropped = 0
        self._waiting: deque[tuple[float, bool, Chunk]] = deque()
        self._bytes = 0
        self._needs_key = True

    def restart(self) -> None:
        self._needs_key = True

    def put(self, chunk: Chunk, key: bool, now: float) -> None:
        if self._needs_key and not key:
            self.dropped += 1
            return
        self._needs_key = False
        self._waiting.append((now, key, chunk))
        self._bytes += len(chunk.data)
        self._trim(now)

    def take(self, now: float) -> list[Chunk]:
        self._trim(now)
        chunks = [chunk for _, _, chunk in self._waiting]
        self._waiting.clear()
        self._bytes = 0
        return chunks

    def _trim(self, now: float) -> None:
        broken = False
        while self._waiting:
            arrived, key, chunk = self._waiting[0]
            if now - arrived <= STALE_S and self._bytes <= MAX_MESSAGE_BYTES and (key or not broken):
                return
            self._waiting.popleft()
            self._bytes -= len(chunk.data)
            self.dropped += 1
            broken = True
        self._needs_key = self._needs_key or broken
