"""A server under a load of watched cameras, and what its processes use."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

from benchmarks.clips import FPS, LiveCamera
from visavis.errors import VisavisError
from visavis.media.chunks import Chunk
from visavis_client import Client, Event, Progress
from visavis_services.serving.process import ServerProcess

Footage = tuple[str, list[Chunk]]
"""A subject, and packets that show them."""


def processes(server: ServerProcess) -> list[psutil.Process]:
    root = psutil.Process(server.process.pid)
    return [root, *root.children(recursive=True)]


def cpu_seconds(server: ServerProcess) -> float:
    """Of every server process, Ray's and Redis's included."""
    return sum(sum(process.cpu_times()[:2]) for process in processes(server))


def memory_mb(server: ServerProcess) -> float:
    return sum(process.memory_full_info().pss for process in processes(server)) / 1e6


def cores_used(server: ServerProcess, seconds: float) -> float:
    used, began = cpu_seconds(server), time.monotonic()
    time.sleep(seconds)
    return (cpu_seconds(server) - used) / (time.monotonic() - began)


@dataclass
class Watcher:
    camera: LiveCamera
    events: Counter[str] = field(default_factory=Counter)
    ages: list[tuple[float, float]] = field(default_factory=list)  # when each result came, and how old its frame was
    error: VisavisError | None = None

    def run(self, client: Client, subject: str) -> None:
        try:
            for update in client.watch(subject, self.camera.prepared()):
                if isinstance(update, Event):
                    self.events[update.kind] += 1
                elif isinstance(update, Progress):
                    now = time.monotonic()
                    self.ages.append((now, now - self.camera.began - update.cameras[0].time))
        except VisavisError as error:
            self.error = error


@contextmanager
def watching(client: Client, footage: Sequence[Footage], count: int, gap_s: float = 0.2) -> Iterator[list[Watcher]]:
    """`count` watches, opened `gap_s` apart and out of step with each other, as separate cameras are."""
    watchers, threads = [], []
    for index in range(count):
        subject, packets = footage[index % len(footage)]
        watchers.append(Watcher(LiveCamera(packets)))
        threads.append(threading.Thread(target=watchers[-1].run, args=(client, subject), daemon=True))
        threads[-1].start()
        time.sleep(gap_s + 0.37 / FPS)
    try:
        yield watchers
    finally:
        for watcher in watchers:
            watcher.camera.stopped = True
        for thread in threads:
            thread.join()


def accept_latency(client: Client, footage: Footage) -> float:
    """Seconds from sending a live camera's first frame to holding the accept; infinite for anything else."""
    camera = LiveCamera(footage[1])
    with suppress(VisavisError):
        if client.verify(footage[0], camera.prepared()):
            return time.monotonic() - camera.began
    return float("inf")
