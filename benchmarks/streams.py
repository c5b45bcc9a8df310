"""Cameras a core, latency, overload and memory: python -m benchmarks.streams --data DIR [PART...]"""

import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import clips
from benchmarks.clips import FPS, SIZES, LiveCamera
from benchmarks.load import Footage, Watcher, accept_latency, cores_used, memory_mb, watching
from benchmarks.recipe import Recipe
from benchmarks.worlds import arguments
from visavis.errors import OverloadedError
from visavis.media.chunks import Chunk, Encoding
from visavis_client import Client
from visavis_services.serving.process import ServerProcess

_SPEAKERS = 6
_CAMERAS = {"480p": 12, "720p": 8, "1080p": 4, "4K": 1}
_SETTLE_S = 4.0


@dataclass
class Bench:
    server: ServerProcess
    client: Client
    data: Path
    models: Path | None
    work: Path
    seconds: float

    def clips(self, size: str) -> dict[str, Path]:
        speakers = clips.speakers(self.data)[: min(_SPEAKERS, _CAMERAS[size])]
        return {
            clip.stem: clips.camera_clip(self.work / f"{clip.stem}-{size}.mp4", clips.frames_of(clip), SIZES[size])
            for clip in speakers
        }

    def footage(self, size: str) -> list[Footage]:
        return [(subject, LiveCamera.of(clip).packets) for subject, clip in self.clips(size).items()]

    def cost(self, label: str, footage: list[Footage], cameras: int) -> float:
        """CPU milliseconds a camera-second."""
        before = memory_mb(self.server)
        with watching(self.client, footage, cameras) as watchers:
            time.sleep(_SETTLE_S)
            cost = 1000 * cores_used(self.server, self.seconds) / cameras
            more = (memory_mb(self.server) - before) / cameras
        if refused := [watcher.error for watcher in watchers if watcher.error]:
            raise refused[0]
        print(f"{label}, {cameras} cameras: {cost:.1f} ms a camera-second, {more:.1f} MB a camera; {_told(watchers)}")
        return cost


def _told(watchers: list[Watcher], since: float = 0.0) -> str:
    ages = [age for watcher in watchers for when, age in watcher.ages if when >= since]
    events = sum((watcher.events for watcher in watchers), Counter())
    events += Counter(watcher.error.reason for watcher in watchers if watcher.error)
    counts = ", ".join(f"{count} {kind}" for kind, count in events.items())
    return f"results {np.percentile(ages, 95):.2f} s old at p95, {max(ages):.2f} s at most; {counts}"


def _recipe_cost(recipe: Recipe, paths: list[Path], every: int | None) -> float:
    """CPU milliseconds a camera-second on one thread, analysing every `every`th frame."""
    frames, began = 0, time.process_time()
    for path in paths:
        with av.open(str(path)) as container:
            container.streams.video[0].thread_count = 1
            converter = av.video.reformatter.VideoReformatter()
            for frame in container.decode(video=0):
                if every and frames % every == 0:
                    recipe.embed(converter.reformat(frame, format="bgr24", threads=1).to_ndarray())
                frames += 1
    return 1000 * (time.process_time() - began) * FPS / frames


def cameras(bench: Bench) -> None:
    recipe = Recipe(bench.models)
    for size in ("480p", "720p"):
        ours = bench.cost(size, bench.footage(size), _CAMERAS[size])
        paths = list(bench.clips(size).values())
        _recipe_cost(recipe, paths[:1], FPS)  # warms it up
        print(f"  decoding alone: {_recipe_cost(recipe, paths, None):.1f}")
        for label, every in (("5 frames a second", FPS // 5), ("every frame", 1)):
            theirs = _recipe_cost(recipe, paths, every)
            print(f"  recipe on {label}: {theirs:.0f}, which is {theirs / ours:.1f}x")


def _capacity(bench: Bench, footage: list[Footage]) -> int:
    """How many cameras the server takes, offered one at a time."""
    with watching(bench.client, footage, 80, gap_s=0.4) as watchers:
        time.sleep(_SETTLE_S)
        return sum(watcher.error is None for watcher in watchers)


def capacity(bench: Bench) -> None:
    footage = bench.footage("480p")
    most = _capacity(bench, footage)
    print(f"capacity at 480p: {most} cameras")
    for count in (0, round(0.7 * most)):
        with watching(bench.client, footage, count):
            time.sleep(_SETTLE_S)
            times = [accept_latency(bench.client, footage[index % len(footage)]) for index in range(60)]
        median, p95 = 1000 * np.percentile(times, [50, 95], method="higher")
        print(f"first frame to accept beside {count} cameras: median {median:.0f} ms, p95 {p95:.0f} ms")
    for label, gap_s in (("one by one", 0.2), ("all at once", 0.0)):
        with watching(bench.client, footage, 2 * most, gap_s) as watchers:
            time.sleep(bench.seconds)
        running = [watcher for watcher in watchers if watcher.error is None]
        refused = sum(isinstance(watcher.error, OverloadedError) for watcher in watchers)
        print(f"{2 * most} cameras offered {label}: {len(running)} ran, {refused} refused; {_told(running)}")


def wide(bench: Bench) -> None:
    for size in ("1080p", "4K"):
        bench.cost(size, bench.footage(size), _CAMERAS[size])
    talks = [clips.frames_of(clip) for clip in clips.speakers(bench.data)[:4]]
    subject = clips.speakers(bench.data)[0].stem
    scenes = {
        "empty scene": [cv2.resize(frame[:, :60], (360, 288)) for frame in talks[0]],
        "four faces": [np.vstack([np.hstack(four[:2]), np.hstack(four[2:])]) for four in zip(*talks, strict=False)],
    }
    for label, frames in scenes.items():
        clip = clips.camera_clip(bench.work / f"{label}.mp4", frames, SIZES["480p"])
        bench.cost(f"480p, {label}", [(subject, LiveCamera.of(clip).packets)], 12)
    stills = clips.frames_of(bench.clips("480p")[subject])
    jpegs = [Chunk("", 0, Encoding.IMAGE, cv2.imencode(".jpg", still, [1, 85])[1].tobytes()) for still in stills]
    bench.cost("480p JPEG", [(subject, jpegs)], 12)


def soak(bench: Bench, minutes: int = 30, verifications: int = 5000) -> None:
    footage = bench.footage("480p")
    with watching(bench.client, footage, 4) as watchers:
        began, missed = time.monotonic(), 0
        for index in range(verifications):
            time.sleep(max(began + 60 * minutes * index / verifications - time.monotonic(), 0))
            missed += accept_latency(bench.client, footage[index % len(footage)]) == float("inf")
            if (index + 1) % (verifications // 10) == 0:
                passed = (time.monotonic() - began) / 60
                print(f"{passed:.0f} min, {index + 1} verifications, {missed} missed: {memory_mb(bench.server):.0f} MB")
    print(f"four watches throughout: {_told(watchers)}")


PARTS: dict[str, Callable[[Bench], None]] = {"cameras": cameras, "capacity": capacity, "wide": wide, "soak": soak}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", default=["cameras"], help=", ".join(PARTS))
    parser.add_argument("--profile", default="standard")
    parser.add_argument("--seconds", type=float, default=20.0, help="how long each load is measured")
    parser.add_argument("--work", type=Path, help="a folder that keeps the encoded clips between runs")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    options = ["--profile", given.profile, *(["--models", given.models] if given.models else [])]
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        began = time.monotonic()
        with ServerProcess(Path(folder) / "data", *options) as server, server.client() as client:
            print(f"ready in {time.monotonic() - began:.1f} s")
            for clip in clips.speakers(given.data)[:_SPEAKERS]:
                client.enroll(clip.stem, clip)
            time.sleep(_SETTLE_S)
            print(f"idle: {cores_used(server, 10):.1%} of a core, {memory_mb(server):.0f} MB")
            bench = Bench(server, client, given.data, given.models, given.work or Path(folder), given.seconds)
            for part in given.parts:
                PARTS[part](bench)


if __name__ == "__main__":
    main()
