"""A pool of actors for each stage. Actors are named, so that gateways on one cluster share them."""

import hashlib
import logging
import math
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from visavis.errors import UnavailableError, VisavisError
from visavis.models import ModelFiles
from visavis.pipeline.stages import INGESTION, TRACKING, Stage, stage_builders
from visavis.world import EMBEDDING, World
from visavis_actors.actor import StageActor

_CORES_A_CREW = 2
_HEAVY = (INGESTION, TRACKING, EMBEDDING)
_CREWS_A_LIGHT_ACTOR = 2
_HEAVY_THREADS = 6
_PATIENCE_S = 1.0  # before asking whether an actor is busy or frozen
_PING_S = 3.0
_LONGEST_CALL_S = 60.0
_START_S = 20.0
_CHECK_S = 10.0

logger = logging.getLogger(__name__)
_RemoteStage: Any = ray.remote(StageActor)


class Member:
    """One place in a pool. Its thread keeps a live, loaded actor there."""

    def __init__(
        self, name: str, builder: Callable[[], Stage], options: dict[str, Any], on_loss: Callable[[], None]
    ) -> None:
        self.name, self._builder, self._options, self._on_loss = name, builder, options, on_loss
        self.node = ""
        self.ready = threading.Event()
        self.fault: VisavisError | None = None  # why the stage cannot be built
        self._actor: Any = None
        self._failure = RayError()  # of the call that found it lost
        self._wake = threading.Event()
        self._closed = False
        self._start_s = _START_S
        threading.Thread(target=self._keep, name=f"keep-{name}", daemon=True).start()

    def submit(self, batch: bytes) -> Callable[[], bytes]:
        actor = self._actor
        if not self.ready.is_set():
            raise self._lost()
        call = actor.process.remote(batch)

        def result() -> bytes:
            try:
                answer: bytes = self._wait(actor, call)
            except RayError as error:
                if actor is self._actor:
                    self._failure = error
                    self.ready.clear()
                    self._wake.set()
                raise self._lost() from error
            return answer

        return result

    def check_now(self) -> None:
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self.ready.clear()
        self._wake.set()

    def _lost(self) -> UnavailableError:
        return UnavailableError(f"the {self.name} actor stopped answering and is being replaced; try again")

    def _wait(self, actor: Any, call: Any) -> Any:
        deadline = time.monotonic() + _LONGEST_CALL_S
        while time.monotonic() < deadline:
            with suppress(GetTimeoutError):
                return ray.get(call, timeout=_PATIENCE_S)
            ray.get(actor.ping.remote(), timeout=_PING_S)
        raise GetTimeoutError

    def _keep(self) -> None:
        while not self._closed:
            try:
                if self._actor is None:
                    self._start()
                self._wake.wait(_CHECK_S)
                self._wake.clear()
                if self._closed:
                    return
                if not self.ready.is_set():
                    raise self._failure
                ray.get(self._actor.ping.remote(), timeout=_PING_S)
            except Exception as error:  # whatever Ray raises, this thread must go on
                if not self._closed:
                    self._discard(error)

    def _start(self) -> None:
        self._actor = actor = _RemoteStage.options(get_if_exists=True, **self._options).remote()
        loading = actor.load.remote(pickle.dumps(self._builder, pickle.HIGHEST_PROTOCOL))
        self._start_s = min(2 * self._start_s, 600)  # on a crowded machine, impatience only adds to the crowd
        self.node = ray.get(actor.ping.remote(), timeout=self._start_s)
        ray.get(loading, timeout=self._start_s)
        self.fault, self._start_s = None, _START_S
        self.ready.set()

    def _discard(self, error: Exception) -> None:
        self.ready.clear()
        if isinstance(error, RayTaskError) and isinstance(error.cause, VisavisError):
            self.fault = error.cause
        logger.warning("replacing the %s actor after %s", self.name, type(error).__name__)
        self._on_loss()
        actor, self._actor = self._actor, None
        with suppress(Exception):
            ray.kill(actor)
        time.sleep(1 if self.fault else 0.1)


@dataclass(frozen=True, slots=True)
class Crew:
    """The actors for up to two cores: an ingestion actor for each, and one of every other stage."""

    decoders: tuple[Member, ...]
    stages: dict[str, Member]

    @property
    def cores(self) -> int:
        """Those that it can count on: on a cluster, a decoder may be waiting for a node."""
        return max(sum(each.ready.is_set() for each in self.decoders), 1)

    @property
    def is_ready(self) -> bool:
        return any(each.ready.is_set() for each in self.decoders) and all(
            each.ready.is_set() for each in self.stages.values()
        )


class Pools:
    def __init__(self, world: World, files: ModelFiles, *, shared: bool) -> None:
        self._builders = stage_builders(world, files)
        self._shared = shared
        # Gateways share actors only if these would give the same answers.
        calibration = world.calibration
        parts = (version("visavis"), world.id, world.links, calibration.thresholds.tolist(), files)
        self._prefix = hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
        self.members: dict[str, Member] = {}

    def crew(self, index: int, cores_left: float) -> Crew:
        """Actors that do not exist yet start in the background."""
        cores = math.ceil(min(cores_left, _CORES_A_CREW))
        decoders = tuple(self._member(INGESTION, _CORES_A_CREW * index + core) for core in range(cores))
        stages = {
            stage: self._member(stage, index if stage in _HEAVY else index // _CREWS_A_LIGHT_ACTOR)
            for stage in self._builders
            if stage != INGESTION
        }
        return Crew(decoders, stages)

    def cluster_cores(self) -> float:
        return float(ray.cluster_resources().get("CPU", 0))

    def close(self) -> None:
        for member in self.members.values():
            member.close()

    def _member(self, stage: str, index: int) -> Member:
        if (name := f"{stage}-{index}") not in self.members:
            options = self._options(stage, name, index)
            self.members[name] = Member(name, self._builders[stage], options, self._check_all)
        return self.members[name]

    def _check_all(self) -> None:
        """A lost node takes many actors. Left to the streams to find, they would be replaced one after another."""
        for member in list(self.members.values()):
            member.check_now()

    def _options(self, stage: str, name: str, index: int) -> dict[str, Any]:
        # Threads make each call dearer, so only stages whose batches can take seconds have them, to answer pings.
        threads = _HEAVY_THREADS if stage in _HEAVY else 1
        options = {"name": f"{self._prefix}/{name}", "num_cpus": 0.0, "max_concurrency": threads}
        if not self._shared:
            return options
        # Each decoder but the first asks for a core, which is what autoscalers watch. It leaves a sliver, so that all
        # other actors always fit: asking for nothing, they could land on the head or a gateway.
        cores = 0.98 if stage == INGESTION and index else 0.001
        return options | {
            "num_cpus": cores if self.cluster_cores() else 0.0,
            "lifetime": "detached",
            "scheduling_strategy": "SPREAD",
        }
