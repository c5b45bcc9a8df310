"""The bounded queue between a client and the next round."""

from collections import deque
from collections.abc import Sequence

from visavis.errors import BadInputError, LimitError
from visavis.limits import MAX_ENROLMENT_S, MAX_LIVE_FRAMES_PER_S
from visavis.media.chunks import Camera, Chunk, End, Item
from visavis.pipeline.ordering import Merger, size_of
from visavis_actors import metrics

_RECORDED_ITEMS = 64
_RECORDED_BYTES = 8 << 20
_BATCH_ITEMS = 24
_BATCH_BYTES = 4 << 20
_STALE_S = 1.5
_LIVE_BYTES = 16 << 20
_BURST_S = 3.0


class _LiveQueue:
    """Keeps the newest picture, or all packets up to a bound, since each depends on those before it."""

    def __init__(self, now: float) -> None:
        self.items: list[Item] = []
        self.gap = False
        self._bytes = 0
        self._since = self._paid_until = now

    def put(self, item: Item, now: float) -> None:
        if isinstance(item, Chunk):
            self._paid_until = max(self._paid_until, now) + 1 / MAX_LIVE_FRAMES_PER_S
            if self._paid_until > now + _BURST_S:
                raise LimitError(
                    f"camera {item.camera!r} sends over {MAX_LIVE_FRAMES_PER_S} frames a second; "
                    "slow it down, or declare it a recording"
                )
            if item.encoding.standalone:
                self.items = []
            elif self.items and (now - self._since > _STALE_S or self._bytes > _LIVE_BYTES):
                metrics.DROPPED.inc(len(self.items))
                self.items, self.gap = [], True
            if not self.items:
                self._since, self._bytes = now, 0
            self._bytes += len(item.data)
        self.items.append(item)


class Inbox:
    """Not thread-safe: its stream holds the lane's lock around it."""

    def __init__(self, cameras: Sequence[Camera], now: float, *, enrolling: bool) -> None:
        fed = [camera for camera in cameras if not camera.named]
        self.open = dict.fromkeys(camera.id for camera in fed)
        self._declared = set(self.open)
        self._live = {camera.id: _LiveQueue(now) for camera in fed if camera.live}
        self._merger = Merger(camera.id for camera in fed if not camera.live)
        self.recorded: deque[Item] = deque()
        self._recorded_bytes = 0
        self._first_times: dict[str, float] | None = {} if enrolling else None

    @property
    def has_live(self) -> bool:
        return any(queue.items for queue in self._live.values())

    @property
    def is_full(self) -> bool:
        return len(self.recorded) >= _RECORDED_ITEMS or self._recorded_bytes >= _RECORDED_BYTES

    def put(self, item: Item, now: float) -> None:
        if item.camera not in self._declared:
            raise BadInputError(f"camera {item.camera[:80]!r} is not one that this client declared; declare it first")
        if item.camera not in self.open:
            if isinstance(item, End):
                return
            raise BadInputError(f"camera {item.camera!r} sent a frame after its end; end a camera last")
        if isinstance(item, End):
            del self.open[item.camera]
        elif self._first_times is not None:
            self._check_length(item, self._first_times)
        if item.camera in self._live:
            self._live[item.camera].put(item, now)
        else:
            released = self._merger.push(item)
            self.recorded += released
            self._recorded_bytes += sum(map(size_of, released))

    def take(self, *, recorded: bool) -> tuple[list[Item], frozenset[str]]:
        """All that the live cameras have, a batch of the recordings if asked, and the cameras that lost packets."""
        items: list[Item] = []
        size = 0
        while recorded and self.recorded and len(items) < _BATCH_ITEMS and size < _BATCH_BYTES:
            items.append(self.recorded.popleft())
            size += size_of(items[-1])
        self._recorded_bytes -= size
        gaps = frozenset(camera for camera, queue in self._live.items() if queue.gap)
        for queue in self._live.values():
            items += queue.items
            queue.items, queue.gap = [], False
        return items, gaps

    def _check_length(self, chunk: Chunk, first_times: dict[str, float]) -> None:
        if chunk.time - first_times.setdefault(chunk.camera, chunk.time) > MAX_ENROLMENT_S:
            raise LimitError(f"the enrolment is longer than {MAX_ENROLMENT_S:g} s; send a shorter clip")
