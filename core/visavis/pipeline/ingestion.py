"""The ingestion stage: decodes every camera, and lets only patches of the frames that are due go further."""

import math
from collections import deque
from collections.abc import Mapping

from visavis.arrays import Pixels
from visavis.decision.observations import Attention, Moment
from visavis.errors import BadInputError
from visavis.faces.motion import RepeatDetector
from visavis.faces.patches import Patches, cut
from visavis.media.chunks import Camera, Chunk, End, Item
from visavis.media.decoding import Decoder, Frame
from visavis.media.live import LiveReader
from visavis.pipeline.leases import Leases
from visavis.pipeline.messages import Advance, Close, Intake, Recut, Taken

_FRAME_S = 1 / 30  # taken to pass when a recording's timestamps stand still or go back
_LIVE_TOLERANCE = 0.7  # of the interval: rounds come on a grid, and must not miss a frame by a hair
_MAX_CORRUPT = 300  # before any good frame


class _Input:
    """One camera."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.decoder = Decoder(camera)
        self.reader = LiveReader(camera) if camera.url else None
        self.newest: Frame | None = None  # of a live camera
        self.closing = False  # a live camera that has ended, with its newest frame still to take
        self.chunks = 0
        self.standalone = True
        self.taken_at = -math.inf
        self.picture: Pixels | None = None  # of the current round
        self._repeats = RepeatDetector()
        self._last_time, self._offset = -math.inf, 0.0

    def decode(self, item: Item) -> list[Frame]:
        if isinstance(item, End):
            return self.decoder.flush()
        self.chunks += 1
        self.standalone &= item.encoding.standalone
        return self.decoder.feed(item)

    def rising_time(self, frame: Frame) -> float:
        if frame.time <= self._last_time:
            self._offset += self._last_time - frame.time + _FRAME_S
        self._last_time = frame.time
        return frame.time + self._offset

    def take(self, frame: Frame, time: float, attention: Attention) -> Taken | None:
        self.picture = frame.pixels()
        if self.picture is None:
            return None
        self.taken_at = time
        repeated = self._repeats.is_repeat(self.picture, attention.search.anchor)
        return Taken(self.camera.id, frame.time, repeated, cut(self.picture, attention.search))


class _Stream:
    def __init__(self, cameras: tuple[Camera, ...]) -> None:
        self.inputs = {camera.id: _Input(camera) for camera in cameras}
        self._items: deque[Item] = deque()
        self._decoded: deque[tuple[_Input, Frame | None]] = deque()  # None is the camera's end
        self._ended: set[str] = set()
        self._origin: float | None = None
        self._time = 0.0

    def close(self) -> None:
        for each in self.inputs.values():
            if each.reader:
                each.reader.close()

    def advance(self, request: Advance) -> Intake:
        for name in request.gaps:
            self.inputs[name].decoder.reset()
        for each in self.inputs.values():
            each.picture = None
        read = [chunk for each in self.inputs.values() if each.reader for chunk in each.reader.drain()]
        for item in (*request.items, *read):
            source = self.inputs[item.camera]
            if source.camera.live:
                source.newest = [source.newest, *source.decode(item)][-1]
                source.closing |= isinstance(item, End)
            else:
                self._items.append(item)

        ended = len(self._ended)
        frames = self._next_recorded(request.attention)
        if request.clock is not None:
            self._time = request.clock
            frames += self._newest_live(request.attention)
        self._check_decodable()
        moment = self._moment() if frames or len(self._ended) > ended or request.clock is not None else None
        dropped = sum(each.reader.dropped for each in self.inputs.values() if each.reader)
        return Intake(moment, frames, len(self._items) + len(self._decoded), dropped)

    def _next_recorded(self, attention: Mapping[str, Attention]) -> list[Taken]:
        """Goes as far as one due frame or one camera's end, so the steps are the same however items were batched."""
        while self._decoded or self._items:
            if not self._decoded:
                item = self._items.popleft()
                source = self.inputs[item.camera]
                self._decoded += [(source, frame) for frame in source.decode(item)]
                if not isinstance(item, Chunk):
                    self._decoded.append((source, None))
                continue
            source, frame = self._decoded.popleft()
            if frame is None:
                self._ended.add(source.camera.id)
                break
            time, wanted = source.rising_time(frame), attention[source.camera.id]
            if time - source.taken_at >= wanted.interval_s and (taken := source.take(frame, time, wanted)):
                self._origin = time if self._origin is None else self._origin
                self._time = max(self._time, time - self._origin)
                return [taken]
        return []

    def _newest_live(self, attention: Mapping[str, Attention]) -> list[Taken]:
        frames = []
        for name, source in self.inputs.items():
            due = self._time - source.taken_at >= _LIVE_TOLERANCE * attention[name].interval_s
            if source.newest and (due or source.closing):
                frames.append(source.take(source.newest, self._time, attention[name]))
                source.newest = None
            if source.closing:
                self._ended.add(name)
        return [frame for frame in frames if frame]

    def _check_decodable(self) -> None:
        inputs = self.inputs.values()
        if any(each.taken_at > -math.inf for each in inputs):
            return
        corrupt = sum(each.decoder.corrupt for each in inputs)
        if corrupt >= _MAX_CORRUPT or len(self._ended) == len(inputs):
            if not any(each.chunks for each in inputs):
                raise BadInputError("the stream ended without a frame; send at least one")
            raise BadInputError("no frame could be decoded; check the encoding, and that video has a key frame")

    def _moment(self) -> Moment:
        ended = [self.inputs[name] for name in self._ended]
        photos = (each.camera.id for each in ended if each.chunks == 1 and each.standalone and not each.camera.live)
        corrupt = {name: each.decoder.corrupt for name, each in self.inputs.items() if each.decoder.corrupt}
        return Moment(self._time, (), frozenset(self._ended), frozenset(photos), corrupt)


class Ingestion:
    def __init__(self) -> None:
        self.streams: Leases[_Stream] = Leases(_Stream.close)

    def __call__(self, request: Advance | Recut | Close) -> Intake | Patches | None:
        if isinstance(request, Close):
            self.streams.close(request.stream)
            return None
        if isinstance(request, Recut):
            picture = self.streams[request.stream].inputs[request.camera].picture
            assert picture is not None
            return cut(picture, request.search)
        if request.cameras is not None:
            self.streams[request.stream] = _Stream(request.cameras)
        return self.streams[request.stream].advance(request)
