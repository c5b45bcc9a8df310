"""Each feature through each interface, small and large: python -m benchmarks.calls --data DIR [PART...]"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import clips, face_sets
from benchmarks.recipe import Recipe
from benchmarks.worlds import arguments
from visavis.datasets import Sample, by_person
from visavis.engine import Engine
from visavis_client import AsyncClient
from visavis_services.serving.process import ServerProcess
from visavis_services.storage.store import Storage


def _seconds(call: Callable[[], object], times: int = 1) -> float:
    """The median wall time."""
    spent = []
    for _ in range(times):
        began = time.perf_counter()
        call()
        spent.append(time.perf_counter() - began)
    return statistics.median(spent)


def _command(*words: object) -> Callable[[], object]:
    command = [Path(sys.executable).with_name("visavis"), *map(str, words)]
    return partial(subprocess.run, command, capture_output=True, check=True)


def _options(models: Path | None) -> list[str | Path]:
    return ["--models", models] if models else []


def _large_photo(photo: Path, output: Path) -> Path:
    picture = clips.framed(cv2.imread(str(photo)), (4000, 3000))
    grain = np.random.default_rng(0).integers(0, 8, picture.shape, np.uint8)
    cv2.imwrite(str(output), cv2.add(picture, grain), [cv2.IMWRITE_JPEG_QUALITY, 92])
    return output


def compare(data: Path, models: Path | None, work: Path) -> None:
    engine, recipe = Engine.load(models=models, liveness=False), Recipe(models, confidence=0.6)
    large = [_large_photo(each.paths[0], work / f"{n}.jpg") for n, each in enumerate(face_sets.london(data)[-6:])]
    sets = {
        "LFW": [(pair.first, pair.second) for pair in face_sets.lfw_pairs(data)[3000::20]],
        "12-megapixel": list(zip(large[::2], large[1::2], strict=True)) * 2,
    }

    def theirs(first: Path, second: Path) -> float:
        return float(recipe.embed(cv2.imread(str(first))) @ recipe.embed(cv2.imread(str(second))))

    for label, pairs in sets.items():
        times = [[_seconds(partial(way, *pair)) for way in (engine.compare, theirs)] for pair in pairs]
        ours, recipes = 1000 * np.mean(times[1:], axis=0)
        print(f"compare, {label} photos: {ours:.0f} ms; the recipe {recipes:.0f} ms, which is {recipes / ours:.1f}x")


def interfaces(data: Path, models: Path | None, work: Path) -> None:
    print(f"visavis --help: {_seconds(_command('--help'), 7):.2f} s")
    frames = clips.frames_of(clips.speakers(data)[-1])
    photo = work / "photo.jpg"
    cv2.imwrite(str(photo), frames[0])
    inputs = {
        "photo": photo,
        "12-megapixel photo": _large_photo(photo, work / "large.jpg"),
        "5 s clip": clips.camera_clip(work / "short.mp4", frames, clips.SIZES["480p"]),
        "50 s clip": clips.camera_clip(work / "long.mp4", 5 * [*frames, *frames[::-1]], clips.SIZES["480p"]),
    }
    engine = Engine.load(models=models, liveness=False)
    with ServerProcess(work / "data", "--liveness", "off", *_options(models)) as server, server.client() as client:
        where = ("--server", server.address, "--data-dir", server.data_dir)
        template = engine.enroll(photo)
        client.enroll("a", photo)

        async def awaited(method: str, source: Path, **options: bool) -> None:
            async with AsyncClient(server.address, data_dir=server.data_dir) as other:
                await getattr(other, method)("a", source, **options)

        print("seconds: library, client, asyncio client, command line")
        for label, source in inputs.items():
            ways = {
                "enroll": (
                    partial(engine.enroll, source),
                    partial(client.enroll, "a", source, replace=True),
                    lambda source=source: asyncio.run(awaited("enroll", source, replace=True)),
                    _command("enroll", "a", source, "--replace", *where),
                ),
                "verify": (
                    partial(engine.verify, template, source),
                    partial(client.verify, "a", source),
                    lambda source=source: asyncio.run(awaited("verify", source)),
                    _command("verify", "a", source, *where),
                ),
            }
            for feature, calls in ways.items():
                print(f"  {feature}, {label}: {', '.join(f'{_seconds(call, 3):.2f}' for call in calls)}")


def subjects(data: Path, models: Path | None, work: Path) -> None:
    """Two servers, with 100 and with 100,000 subjects, asked in turn for a subject that neither has cached."""
    photo = face_sets.london(data)[0].paths[0]
    template = Engine.load(models=models, liveness=False).enroll(photo)
    print(f"a template: {len(template.to_bytes()) / 1000:.1f} KB")
    counts = (100, 100_000)
    for count in counts:
        with Storage.open(work / str(count)) as storage:
            for number in range(count):
                storage.subjects.put(f"subject {number}", template, actor="benchmark")
    few, many = (ServerProcess(work / str(count), "--liveness", "off", *_options(models)) for count in counts)
    with few, many, few.client() as first, many.client() as second:
        times = [
            (
                _seconds(partial(first.verify, f"subject {n}", photo)),
                _seconds(partial(second.verify, f"subject {997 * n}", photo)),
            )
            for n in range(100)
        ]
    for count, median in zip(counts, np.median(times, axis=0), strict=True):
        print(f"verifying a photo among {count:,} subjects: {1000 * median:.1f} ms")


def data_sets(data: Path, models: Path | None, work: Path) -> None:
    albums = [album[:3] for album in by_person(face_sets.lfw_training(data)).values()]
    for people in (30, 300):
        samples: list[Sample] = [sample for album in albums[-people:] for sample in album]
        everyone = face_sets.write_manifest(work / "everyone.csv", samples)
        first = face_sets.write_manifest(work / "first.csv", [album[0] for album in albums[-people:]])
        scoring = ("--references", first, "--probes", everyone, "--liveness", "off", "--output", work / "scores.csv")
        commands = {
            "score": _command("score", *scoring, *_options(models)),
            "evaluate on those scores": _command("evaluate", work / "scores.csv"),
            "train": _command("train", everyone, "--output", work / "new.world", *_options(models)),
        }
        for label, command in commands.items():
            print(f"{label}, {people} people in {len(samples)} photos: {_seconds(command):.1f} s")


PARTS = {"compare": compare, "interfaces": interfaces, "subjects": subjects, "data-sets": data_sets}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    given = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for part in given.parts:
            PARTS[part](given.data, given.models, Path(folder))


if __name__ == "__main__":
    main()
