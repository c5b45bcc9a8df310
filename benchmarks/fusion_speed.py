"""CPU time of fusing and of fitting a fusion, and CPU time and memory of `visavis evaluate`, on synthetic scores.

python -m benchmarks.fusion_speed
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from visavis.fusion.monotone import MonotoneFusion
from visavis.fusion.table import FusionTable

MATCHERS = 8
TRIALS = 1_000_000
REFERENCES = 2000


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def time_fusion(rng: np.random.Generator) -> None:
    genuine = rng.random(TRIALS) < 0.01
    scores = rng.normal(size=(TRIALS, MATCHERS)) + genuine[:, None] * np.linspace(1, 4, MATCHERS)
    fusion = MonotoneFusion()
    print(f"fit on {TRIALS:,} trials of {MATCHERS} matchers: {cpu_seconds(lambda: fusion.fit(scores, genuine)):.1f} s")
    table = FusionTable(fusion.table_.knots, fusion.table_.values, np.ones(MATCHERS))  # a zero weight would be skipped
    print(f"fuse: {TRIALS / cpu_seconds(lambda: table.fuse(scores)) / 1e6:.1f} million trials a second")
    print(f"fuse one trial: {cpu_seconds(lambda: [table.fuse(scores[:1]) for _ in range(10_000)]) * 100:.0f} µs")


def write_scores(path: Path, count: int, form: str, rng: np.random.Generator) -> None:
    """Every probe against every reference, and one probe in a hundred with no usable face."""
    with path.open("w") as file:
        if form == "csv":
            file.write("bio_ref_subject_id,probe_subject_id,probe_key,score\n")
        for probe in range(count // REFERENCES):
            person = probe % REFERENCES
            scores = rng.normal(size=REFERENCES) + 4 * (np.arange(REFERENCES) == person)
            scores = (scores if probe % 100 else scores * np.nan).tolist()
            if form == "csv":
                file.writelines(f"p{at},p{person},clip{probe},{score:.8f}\n" for at, score in enumerate(scores))
            else:
                file.writelines(f"{1 if at == person else -1} {score:.8f}\n" for at, score in enumerate(scores))


def time_evaluation(count: int, form: str, rng: np.random.Generator) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scores"
        write_scores(path, count, form, rng)
        command = [sys.executable, "-m", "visavis_services", "evaluate", str(path), "--json"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("visavis evaluate failed")
    print(f"evaluate {count:,} scores, {form}: {usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scores", type=int, default=10_000_000)
    count = parser.parse_args().scores
    for form in ("csv", "two columns"):
        time_evaluation(count, form, np.random.default_rng(0))
    time_fusion(np.random.default_rng(0))
