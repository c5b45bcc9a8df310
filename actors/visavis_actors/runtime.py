"""The gateway's handle on the actors: admits streams, and gives each a lane."""

import math
import os
import statistics
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from visavis.errors import OverloadedError, UnavailableError
from visavis.models import ModelFiles
from visavis.pipeline.jobs import Job
from visavis.world import World
from visavis_actors import metrics
from visavis_actors.lane import Lane
from visavis_actors.private_ray import connected
from visavis_actors.stream import TICK_S, Stream

if TYPE_CHECKING:
    from visavis_actors.pools import Member, Pools

_START_S = 120.0
_USABLE_SHARE = 0.75  # of a core: the rest is for new streams, which are analysed faster
_CAMERA_COST = 0.06  # in cores, until some have been measured
_RECORDINGS_A_CORE = 64


@dataclass(frozen=True, slots=True)
class ActorStatus:
    name: str
    alive: bool
    node: str


@dataclass(frozen=True, slots=True)
class RuntimeStatus:
    ready: bool
    streams: int
    cameras: int
    load: float  # the live streams' cost, as a share of capacity
    actors: tuple[ActorStatus, ...]


def _local_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runtime:
    """Use it from one event loop."""

    def __init__(self, pools: "Pools", resources: ExitStack, *, shared: bool, max_cameras: int | None) -> None:
        self._pools, self._resources = pools, resources
        self._shared, self._max_cameras = shared, max_cameras
        self._live: list[Lane] = []
        self._recorded: list[Lane] = []  # each shares its actors with the live lane of the same index
        self._cores, self._counted_at = float(_local_cores()), -math.inf
        metrics.STREAMS.set_function(lambda: len(self._streams()))
        metrics.LOAD.set_function(self._load)

    @classmethod
    def start(
        cls, world: World, files: ModelFiles, ray_address: str | None = None, max_cameras: int | None = None
    ) -> Self:
        """Returns once the first actors are ready. Call it in the main thread, before installing signal handlers."""
        with ExitStack() as stack:
            stack.enter_context(connected(ray_address))
            from visavis_actors.pools import Pools  # imports Ray, which has to come after its settings

            pools = Pools(world, files, shared=ray_address is not None)
            stack.callback(pools.close)
            runtime = cls(pools, stack, shared=ray_address is not None, max_cameras=max_cameras)
            runtime._grow()
            deadline = time.monotonic() + _START_S
            crew = runtime._live[0].crew
            for member in (*crew.stages.values(), *(crew.decoders[:1] if runtime._shared else crew.decoders)):
                while not member.ready.wait(0.2):
                    if member.fault:
                        raise member.fault
                    if time.monotonic() > deadline:
                        raise UnavailableError(f"the {member.name} actor did not start; check Ray's nodes and logs")
            runtime._resources = stack.pop_all()
            return runtime

    def open(self, job: Job) -> Stream:
        live = any(camera.live for camera in job.cameras)
        cost = self._expected_cost(len(job.cameras)) if live else 0.0
        self._admit(len(job.cameras), live, cost)
        lane = self._live_lane(cost) if live else self._recorded_lane()
        stream = Stream(job, self._decoder(lane, live), lane.lock, cost, lane.phase_s)
        lane.add(stream)
        return stream

    def status(self) -> RuntimeStatus:
        streams = self._streams()
        return RuntimeStatus(
            any(lane.crew.is_ready for lane in self._live),
            len(streams),
            sum(len(stream.work.cameras) for stream in streams),
            self._load(),
            tuple(ActorStatus(m.name, m.ready.is_set(), m.node) for m in list(self._pools.members.values())),
        )

    def close(self) -> None:
        for lane in (*self._live, *self._recorded):
            lane.stop()
        self._resources.close()

    def _streams(self) -> list[Stream]:
        return [stream for lane in (*self._live, *self._recorded) for stream in lane.running]

    def _load(self) -> float:
        return sum(lane.cost for lane in self._live) / (_USABLE_SHARE * self._cores)

    def _count_cores(self) -> float:
        if self._shared and time.monotonic() - self._counted_at > 5:
            self._cores, self._counted_at = self._pools.cluster_cores() or self._cores, time.monotonic()
        return self._cores

    def _expected_cost(self, cameras: int) -> float:
        """What the running cameras cost, with the default as one more of them so that one odd stream cannot set it."""
        costs = [stream.cost / len(stream.work.cameras) for stream in self._streams() if stream.measured]
        return cameras * statistics.median_low([_CAMERA_COST, *costs])

    def _admit(self, cameras: int, live: bool, cost: float) -> None:
        alike = [stream for stream in self._streams() if stream.live == live]
        cores = self._count_cores()
        if not live:
            full = len(alike) >= _RECORDINGS_A_CORE * cores
        elif self._max_cameras is not None:
            full = cameras + sum(len(stream.work.cameras) for stream in alike) > self._max_cameras
        else:
            full = bool(alike) and self._load() + cost / (_USABLE_SHARE * cores) > 1
        if full:
            metrics.REFUSED.inc()
            raise OverloadedError("the server is at capacity; try again later, or add cores", 5.0)

    def _grow(self) -> None:
        index = len(self._live)
        crew = self._pools.crew(index, math.inf if self._shared else self._count_cores() - self._manned())
        self._live.append(Lane(crew, f"live-{index}", index % 2 * TICK_S / 2))
        self._recorded.append(Lane(crew, f"recorded-{index}"))

    def _manned(self) -> int:
        return sum(len(lane.crew.decoders) for lane in self._live)

    def _grow_if(self, crowded: bool) -> None:
        """On a cluster, until a decoder has to wait for a core: that makes an autoscaler add a node.

        Decoders that are being replaced count as room, since starting more actors would only slow their return.
        """
        if crowded and self._manned() < self._cores + 2 * self._shared:
            self._grow()

    def _live_lane(self, cost: float) -> Lane:
        def need(lane: Lane) -> float:
            return (_wary_cost(lane.running) + cost) / _USABLE_SHARE

        def use(lane: Lane) -> float:
            return need(lane) / lane.crew.cores

        self._grow_if(all(need(lane) > len(lane.crew.decoders) / 2 for lane in self._live))
        # A lane fills before the next is used, since fuller batches are cheaper.
        roomy = (lane for lane in self._live if lane.crew.is_ready and use(lane) <= 1)
        usable = [lane for lane in self._live if lane.crew.is_ready or not self._shared] or self._live
        return next(roomy, min(usable, key=lambda lane: use(lane) + (not lane.crew.is_ready) / 2))

    def _recorded_lane(self) -> Lane:
        self._grow_if(all(len(lane.running) >= len(lane.crew.decoders) for lane in self._recorded))
        pairs = zip(self._recorded, self._live, strict=True)
        busy = {lane: (len(lane.running) + live.cost) / lane.crew.cores for lane, live in pairs}
        return min(reversed(busy), key=lambda lane: (not lane.crew.is_ready, busy[lane]))

    def _decoder(self, lane: Lane, live: bool) -> "Member":
        """Recordings soon end, so a live stream is placed by the other live ones alone."""
        others = lane.running if live else self._streams()
        return min(
            lane.crew.decoders,
            key=lambda each: (not each.ready.is_set(), _wary_cost(s for s in others if s.decoder is each)),
        )


def _wary_cost(streams: Iterable[Stream]) -> float:
    """An unmeasured stream counts double: it cannot move if it proves costly. A recording fills a core."""
    return sum(stream.cost * (1 if stream.measured else 2) if stream.live else 1 for stream in streams)
