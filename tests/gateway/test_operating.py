"""Servers of their own: restarts under both profiles, mutual TLS, named cameras, capacity and draining."""

import json
import ssl
import urllib.request

import psutil
import pytest

from tests.daemons import eventually
from tests.gateway.certificates import issue
from tests.gateway.material import ADA, BLANK, STRANGER, frames, live, photo, recording, until
from tests.media.cameras import SECRET, MjpegCamera
from tests.server import visavis
from visavis import errors
from visavis_client import Camera, Chunk, Encoding, Event, Prepared
from visavis_services.demo.footage import carphone
from visavis_services.serving.process import ServerProcess


@pytest.mark.parametrize("profile", ["standard", "classical"])
def test_from_a_shell_with_a_restart(tmp_path, models, files, profile):
    options = ("--models", models, "--liveness", "off", "--max-failures", "1")
    with ServerProcess(tmp_path, "--profile", profile, *options) as server:
        assert server.announced("profile ").startswith(f"{profile}, false match rate ")
        assert visavis(server, "enroll", "caller", carphone()).returncode == 0
        with server.client() as client:
            client.enroll("locked", files.ada)
            assert not client.verify("locked", files.stranger)
        family = psutil.Process(server.process.pid).children(recursive=True)
    assert server.process.returncode == 0
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in family))

    with ServerProcess(tmp_path, *options) as server:  # the store remembers the profile
        assert server.announced("profile ").startswith(profile)
        assert visavis(server, "verify", "caller", carphone()).returncode == 0
        assert visavis(server, "verify", "caller", files.stranger).returncode == 1
        with server.client() as client:
            assert client.subject("locked").failures == 1


@pytest.fixture(scope="module")
def site(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("site")
    authority = issue(folder, "authority")
    own, door = issue(folder, "server", authority), issue(folder, "door", authority)
    with MjpegCamera(frames(ADA, 24)[:12]) as camera:
        (folder / "cameras.csv").write_text(f"name,url\ngate,{camera.url()}\n")
        with ServerProcess(
            folder / "data",
            *("--models", models, "--liveness", "off", "--cameras", folder / "cameras.csv", "--log-level", "debug"),
            *("--tls-cert", own.cert, "--tls-key", own.key, "--tls-client-ca", authority.cert),
            *("--console", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--max-cameras", "2", "--drain", "4"),
        ) as server:
            server.tls = {"tls_ca": authority.cert, "tls_client_cert": door.cert, "tls_client_key": door.key}
            with server.client(**server.tls) as client:
                client.enroll("ada", photo(ADA))
            yield server


@pytest.fixture
def door(site):
    with site.client(**site.tls) as client:
        yield client


def test_mutual_tls_admits_only_the_authoritys_clients(site, door, tmp_path):
    assert door.verify("ada", photo(ADA, 1))
    outsider = issue(tmp_path, "outsider")
    for settings in (
        {},
        {"tls_ca": site.tls["tls_ca"]},
        site.tls | {"tls_client_cert": outsider.cert, "tls_client_key": outsider.key},
        site.tls | {"tls_ca": outsider.cert},
    ):
        with site.client(**settings) as client, pytest.raises(errors.UnavailableError, match="TLS"):
            client.status()
    shell = visavis(site, "verify", "ada", carphone(), "--tls-ca", outsider.cert)
    assert (shell.returncode, shell.stderr.count("\n")) == (2, 1), shell.stderr


@pytest.mark.parametrize("front", ["console on ", "metrics on "])
def test_the_console_and_the_metrics_follow_the_same_tls_rule(site, front):
    context = ssl.create_default_context(cafile=site.tls["tls_ca"])
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    with pytest.raises(OSError):
        opener.open(site.announced(front))
    context.load_cert_chain(site.tls["tls_client_cert"], site.tls["tls_client_key"])
    assert b"visavis" in opener.open(site.announced(front)).read()


def test_a_named_camera_is_read_by_the_server_and_takes_no_frames_from_clients(site, door):
    assert door.status().named_cameras == ("gate",)
    assert door.verify("ada", "camera:gate", timeout=60)
    forged = Prepared((Camera("gate", named=True),), [Chunk("gate", 0.0, Encoding.IMAGE, photo(STRANGER))])
    with pytest.raises(errors.BadInputError):
        door.watch("ada", forged, timeout=60).result()
    assert SECRET not in site.log.read_text()


def test_streams_beyond_max_cameras_are_refused_and_the_rest_go_on(door):
    eventually(lambda: door.status().streams == 0)
    with door.watch("ada", live(ADA)) as first, door.watch("ada", live(ADA)):
        with pytest.raises(errors.OverloadedError) as refusal:
            door.verify("ada", live(ADA))
        assert refusal.value.retry_after_s > 0
        assert until(first, lambda update: isinstance(update, Event)).kind == "verified"


def test_sigterm_drains(site, door, hold):
    """Last, as it stops the module's server."""
    door.unlock("ada")
    with door.verify_stream("ada", recording([BLANK], hold)) as short, door.watch("ada", "camera:gate") as endless:
        site.process.terminate()
        eventually(lambda: not door.status().ready)
        with pytest.raises(errors.UnavailableError, match="shutting down"):
            door.verify("ada", photo(ADA, 1))
        hold.set()
        assert short.result().reason == "no_face"
        with pytest.raises(errors.UnavailableError, match="shutting down"):
            endless.result()
    assert site.process.wait(60) == 0
    assert [json.loads(line) for line in site.log.read_text().splitlines()][-1]["message"] == "stopped"
