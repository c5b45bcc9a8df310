"""RTSP cameras through a real server: read by the client, and read by the server as camera:NAME."""

import json
import urllib.request
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tests.media.cameras import RTSP_KINDS, SECRET, MjpegCamera
from tests.media.making import talking
from tests.server import visavis
from visavis_client import Event, EventKind, Hint, Progress
from visavis_services.serving.process import ServerProcess

TIMEOUT_S = 90


@pytest.fixture(scope="module")
def pictures():
    return talking(25, start=10)


@pytest.fixture(scope="module")
def clip(pictures):
    return RTSP_KINDS["h264"](pictures)


@pytest.fixture(scope="module")
def web(pictures):
    with MjpegCamera(pictures) as camera:
        yield camera


@pytest.fixture(scope="module")
def site(tmp_path_factory, models, rtsp, web):
    folder = tmp_path_factory.mktemp("site")
    urls = {
        "Entrée": rtsp.url("door"),
        "hall": rtsp.url("hall"),
        "web": web.url(),
        "locked": web.url(login=f"a:{SECRET}"),
    }
    (cameras := folder / "cameras.csv").write_text("name,url\n" + "\n".join(map(",".join, urls.items())), "utf-8")
    options = ("--models", models, "--liveness", "off", "--cameras", cameras, "--metrics", "127.0.0.1:0")
    with ServerProcess(folder / "data", *options, "--max-failures", "100") as server:
        with server.client() as client:
            client.enroll("ada", talking(1)[0])
        yield server
    assert "Traceback" not in server.log.read_text()
    assert not [path for path in server.data_dir.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


@pytest.fixture
def client(site):
    with site.client() as connected:
        yield connected


def logs_of(server):
    """Its own log, and those of Ray and the actors."""
    paths = {server.log}
    for process in psutil.Process(server.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            paths |= {Path(file.path) for file in process.open_files() if file.path.endswith((".log", ".err", ".out"))}
    return paths


def events_until(stream, last):
    kinds = []
    for update in stream:
        assert SECRET not in repr(update)
        if isinstance(update, Event):
            kinds.append(update.kind)
            if update.kind is last:
                return kinds
    raise AssertionError(f"the watch ended after {kinds}")


@pytest.mark.parametrize("codec", RTSP_KINDS)
def test_each_codec_is_accepted_from_either_reader(client, rtsp, codec, pictures):
    with rtsp.publishing("door", RTSP_KINDS[codec](pictures)) as url:
        assert client.verify("ada", url, timeout=TIMEOUT_S)
        assert client.verify("ada", "camera:Entre\u0301e", timeout=TIMEOUT_S)


def test_the_command_line_takes_both_kinds_at_once_and_prints_no_password(site, rtsp, clip):
    with rtsp.publishing("cli", clip) as url:
        run = visavis(site, "verify", "ada", url, "camera:web", "--json")
    decision = json.loads(run.stdout.splitlines()[-1])
    assert (run.returncode, decision["outcome"]) == (0, "accept")
    assert [report["camera"] for report in decision["cameras"]] == [f"rtsp://127.0.0.1:{rtsp.port}", "web"]
    failed = visavis(site, "verify", "ada", rtsp.url("nothing"))
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert SECRET not in run.stdout + run.stderr + failed.stdout + failed.stderr


def test_a_watch_outlives_its_cameras_whoever_reads_them(client, rtsp, clip, pictures):
    with rtsp.publishing("hall", clip) as url:
        watches = [client.watch("ada", source, timeout=TIMEOUT_S) for source in (url, "camera:hall")]
        for watch in watches:
            events_until(watch, EventKind.VERIFIED)
    for watch in watches:
        events_until(watch, EventKind.CAMERA_LOST)
    with rtsp.publishing("hall", replace(RTSP_KINDS["h264"], size=(480, 360))(pictures)):
        for watch in watches:
            with watch:
                kinds = events_until(watch, EventKind.VERIFIED)
            assert EventKind.CAMERA_BACK in kinds
            assert EventKind.DIFFERENT_PERSON not in kinds


def test_a_frozen_picture_is_not_a_present_person(client, rtsp, pictures):
    with (
        rtsp.publishing("hall", RTSP_KINDS["h264"](pictures[:1] * 10)),
        client.watch("ada", "camera:hall", timeout=TIMEOUT_S) as watch,
    ):
        assert EventKind.VERIFIED not in events_until(watch, EventKind.ABSENT)
        assert next(update for update in watch if isinstance(update, Progress)).cameras[0].hint is Hint.FROZEN


def test_a_camera_that_refuses_the_server_is_lost_and_a_log_says_why(site, client):
    with client.watch("ada", "camera:locked", timeout=TIMEOUT_S) as watch:
        events_until(watch, EventKind.CAMERA_LOST)
    log = "".join(path.read_text(errors="replace") for path in logs_of(site))
    assert "refused the user name or password" in log
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(site.announced("metrics on ")) as page:
        metrics = page.read().decode()
    assert "visavis_" in metrics
    assert SECRET not in log + metrics + "".join(site.printed)
