"""The checks of `visavis doctor`. Each uses its part as the server would."""

import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Literal, ParamSpec

from visavis.errors import BadInputError, NotFoundError, UnavailableError, VisavisError
from visavis.media.cameras_file import read_cameras
from visavis.media.chunks import Chunk
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed
from visavis.models import locate_models
from visavis.world import choose_world
from visavis_client import Client
from visavis_services.storage.cache import Cache
from visavis_services.storage.store import Storage

Arguments = ParamSpec("Arguments")
Verdict = Literal["ok", "note", "FAILED"]

_CAMERA_S = 15.0  # to reach a key frame
_SERVER_S = 5.0


@dataclass(frozen=True, slots=True)
class Finding:
    part: str
    verdict: Verdict
    text: str


def _check(part: str) -> Callable[[Callable[Arguments, tuple[Verdict, str]]], Callable[Arguments, Finding]]:
    """Makes a function's answer, or its failure, a finding about `part`."""

    def decorate(function: Callable[Arguments, tuple[Verdict, str]]) -> Callable[Arguments, Finding]:
        @wraps(function)
        def run(*arguments: Arguments.args, **named: Arguments.kwargs) -> Finding:
            try:
                return Finding(part, *function(*arguments, **named))
            except (VisavisError, OSError) as error:
                return Finding(part, "FAILED", str(error))

        return run

    return decorate


@_check("models")
def check_models(
    profile: str | None, path: Path | None, folder: Path | None, fmr: float | None, liveness: bool | None
) -> tuple[Verdict, str]:
    world = choose_world(profile, path)
    policy = world.policy(fmr, liveness)
    files = locate_models(world, folder, policy.liveness)
    where = f"has its model files in {files.detector.parent}" if files.detector else "needs no model files"
    return "ok", f"the {world.profile} world {world.id} supports a false match rate of {policy.fmr:g} and {where}"


@_check("store")
def check_store(data_dir: Path, database_url: str | None, sealing_key_file: Path | None) -> tuple[Verdict, str]:
    try:
        storage = Storage.open(data_dir, database_url, sealing_key_file=sealing_key_file, create=False)
    except NotFoundError:
        return "note", f"{data_dir} has none yet; `visavis serve` makes it"
    with storage:
        for subject in storage.subjects.page(limit=1).subjects:
            storage.subjects.get(subject.id)  # the sealing key opens it
        return "ok", f"{storage.database.name} answers; subjects enrolled: {storage.subjects.count()}"


@_check("cache")
def check_cache(redis_url: str | None) -> tuple[Verdict, str]:
    if redis_url:
        with closing(Cache(redis_url)) as cache:
            if not cache.answers():
                raise UnavailableError("Redis is not answering; start it or check --redis-url")
        return "ok", "Redis answers"
    if program := shutil.which("redis-server"):
        return "ok", f"the server starts its own {program}"
    return "note", "no redis-server is on PATH, so the server reads templates from the store"


@_check("server")
def check_server(client: Client, expected: bool) -> tuple[Verdict, str]:
    try:
        status = client.status(timeout=_SERVER_S)
    except UnavailableError:
        if expected:
            raise
        return "note", "none is running at the default address; start one with `visavis serve`"
    if not status.ready:
        lost = ", ".join(actor.name for actor in status.actors if not actor.alive)
        raise UnavailableError(f"it is not ready{lost and f' (actors down: {lost})'}; see its log")
    named = f"; named cameras: {', '.join(status.named_cameras)}" if status.named_cameras else ""
    return "ok", f"ready with the {status.profile} profile; streams: {status.streams}; load: {status.load:.0%}{named}"


def check_cameras(cameras_file: Path | None, sources: Sequence[str]) -> list[Finding]:
    try:
        listed = read_cameras(cameras_file) if cameras_file else {}
    except VisavisError as error:
        return [Finding("camera", "FAILED", str(error))]
    labelled = [*((f"{name}: ", camera.url) for name, camera in listed.items()), *(("", each) for each in sources)]
    with ThreadPoolExecutor(16) as threads:  # a dead camera takes its whole deadline
        return list(threads.map(lambda each: _check_camera(*each), labelled))


@_check("camera")
def _check_camera(label: str, source: str) -> tuple[Verdict, str]:
    try:
        with Feed([source]) as feed:
            camera = feed.cameras[0]
            if camera.named:
                return "note", f"only the server reads {source}; try it with --cameras"
            return "ok", f"{label}{camera.id} gives {_first_picture(feed)}"
    except VisavisError as error:
        return "FAILED", f"{label}{error}"


def _first_picture(feed: Feed) -> str:
    decoder, deadline = Decoder(feed.cameras[0]), threading.Timer(_CAMERA_S, feed.close)
    deadline.start()
    try:
        for item in feed:
            for frame in decoder.feed(item) if isinstance(item, Chunk) else decoder.flush():
                if (pixels := frame.pixels()) is not None:
                    return f"pictures of {pixels.shape[1]}x{pixels.shape[0]}"
    finally:
        deadline.cancel()
    raise BadInputError(f"{feed.cameras[0].id} gives no picture that can be decoded; check its codec and key frames")
