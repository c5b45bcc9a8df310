"""Kills and freezes a loaded server's processes, and checks that nothing is lost, let in or left hanging.

python -m benchmarks.faults --models DIR [--faults 100] [--seed 0]
"""

import argparse
import itertools
import json
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import psutil

from visavis.errors import DeadlineError, RetryableError
from visavis_services.demo.footage import orl_photos, scene
from visavis_services.serving.process import ServerProcess
from visavis_services.storage.store import Storage

HANG_S = 60.0
PEOPLE = (5, 22)  # of ORL
FAULTS = {"kill actor": 50, "freeze actor": 30, "freeze redis": 8, "kill redis": 6, "kill server": 6}  # in a hundred


@dataclass
class Report:
    faults: Counter = field(default_factory=Counter)
    answers: Counter = field(default_factory=Counter)
    acknowledged: list = field(default_factory=list)
    lost: list = field(default_factory=list)
    impostors_accepted: int = 0
    genuine_refused: int = 0
    hangs: int = 0
    survivors: list = field(default_factory=list)  # processes that outlived their server
    longest_call_s: float = 0.0


def photo(person, number):
    return cv2.imencode(".jpg", scene(orl_photos(person)[number], (320, 240), height=0.7))[1].tobytes()


def running(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(alive, processes))


def survivors(processes, patience_s=30.0):
    deadline = time.monotonic() + patience_s
    while (left := running(processes)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return left


class Run:
    def __init__(self, data_dir, models):
        self.report = Report()
        self._data_dir, self._options = data_dir, ("--models", models, "--liveness", "off", "--max-failures", "0")
        self._photos = [[photo(person, number) for number in range(2)] for person in PEOPLE]
        self._accepted_from = 0.0  # when the latest accepted call began
        self._done = threading.Event()
        self._server = ServerProcess(data_dir, *self._options)

    def go(self, plan, rng):
        try:
            with self._server.client() as client:
                client.enroll("ada", self._photos[0][0])
            with ThreadPoolExecutor() as pool:
                loads = [pool.submit(self._load, step) for step in (self._enrol, self._genuine, self._impostor)]
                try:
                    for fault in itertools.takewhile(lambda _: not self._done.is_set(), plan):
                        self._inflict(fault, rng)
                finally:
                    self._done.set()
                for load in loads:
                    load.result()
        finally:
            self._end_server(self._server.stop)
        with Storage.open(self._data_dir) as storage:
            for subject in self.report.acknowledged:
                if not (storage.subjects.find(subject) and storage.subjects.get(subject).template.frames):
                    self.report.lost.append(subject)
        return self.report

    def _load(self, step):
        for number in itertools.count():
            if self._done.wait(0.1):
                return
            began = time.monotonic()
            try:
                with self._server.client() as client:
                    self.report.answers[step(client, number)] += 1
            except RetryableError as error:
                self.report.answers[error.reason] += 1
            except DeadlineError:
                self.report.hangs += 1
            except Exception:
                self._done.set()
                raise
            self.report.longest_call_s = max(self.report.longest_call_s, time.monotonic() - began)

    def _enrol(self, client, number):
        client.enroll(f"subject {number}", self._photos[number % 2][0], timeout=HANG_S)
        self.report.acknowledged.append(f"subject {number}")
        return "enrolled"

    def _genuine(self, client, _number):
        began = time.monotonic()
        if decision := client.verify("ada", self._photos[0][1], timeout=HANG_S):
            self._accepted_from = began
        self.report.genuine_refused += not decision
        return f"genuine {decision.outcome}"

    def _impostor(self, client, number):
        decision = client.verify("ada", self._photos[1][number % 2], timeout=HANG_S)
        self.report.impostors_accepted += bool(decision)
        return f"impostor {decision.outcome}"

    def _inflict(self, fault, rng):
        """Returns once a genuine attempt begun after the fault has been accepted, or a load has failed."""
        time.sleep(rng.uniform(0, 0.5))
        action, kind = fault.split()
        pick, frozen_s = rng.random(), rng.uniform(0.5, 6)
        if kind == "redis" and not self._victims(kind):  # nothing restarts a dead cache but the server's own start
            kind = "actor"
        if kind == "server":
            self._end_server(self._server.process.kill)
            self._server.stop()
            self._server = ServerProcess(self._data_dir, *self._options, "--listen", self._server.address)
        else:
            victims = self._victims(kind)
            victim = victims[int(pick * len(victims))]
            with suppress(psutil.NoSuchProcess):
                if action == "kill":
                    victim.kill()
                else:
                    victim.suspend()
                    time.sleep(frozen_s)
                    victim.resume()
        self.report.faults[f"{action} {kind}"] += 1
        struck_at = time.monotonic()
        while self._accepted_from < struck_at and not self._done.is_set():
            if time.monotonic() > struck_at + HANG_S:
                raise TimeoutError(f"no accept for {HANG_S:g} s after: {fault}\n{self._server.log.read_text()[-2000:]}")
            time.sleep(0.05)

    def _family(self):
        return running(psutil.Process(self._server.process.pid).children(recursive=True))

    def _victims(self, kind):
        def title(process):
            with suppress(psutil.NoSuchProcess):
                return process.name() + " " + process.cmdline()[0] if process.cmdline() else ""
            return ""

        start = {"actor": "ray::StageActor", "redis": "redis-server"}[kind]
        return [process for process in self._family() if start in title(process)]

    def _end_server(self, end):
        family = self._family() if self._server.process.poll() is None else []
        end()
        for process in survivors(family):
            self.report.survivors.append(process.name())
            process.kill()


def run(plan, models, data_dir, seed=0):
    return Run(data_dir, models).go(plan, random.Random(seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    plan = random.Random(arguments.seed).choices(list(FAULTS), list(FAULTS.values()), k=arguments.faults)
    with tempfile.TemporaryDirectory() as data_dir:
        report = run(plan, arguments.models, Path(data_dir), arguments.seed)
    print(json.dumps(vars(report) | {"acknowledged": len(report.acknowledged)}, indent=2))
    raise SystemExit(bool(report.lost or report.impostors_accepted or report.hangs or report.survivors))


if __name__ == "__main__":
    main()
