"""What `serve` refuses, before it starts Ray or listens anywhere."""

import socket

import pytest

from tests.gateway.certificates import issue
from tests.media.cameras import free_port
from visavis.errors import UnavailableError


@pytest.fixture
def refusal(run, tmp_path, monkeypatch):
    monkeypatch.setattr("visavis_services.serving.server.configure_logging", lambda level: None)
    monkeypatch.setattr("visavis_actors.runtime.Runtime.start", lambda *_: pytest.fail("Ray was started"))

    def serve(*options):
        result = run(
            "serve", "--data-dir", tmp_path / "data", "--models", tmp_path, "--listen", "127.0.0.1:0", *options
        )
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), result.err
        return result.err

    return serve


@pytest.mark.parametrize("flag", ["--listen", "--console", "--metrics"])
def test_beyond_loopback_needs_tls(refusal, flag):
    assert f"{flag} 0.0.0.0:0 is beyond loopback" in refusal(flag, "0.0.0.0:0")


def test_a_port_in_use(refusal, server):
    assert "already in use" in refusal("--listen", server.address)


@pytest.mark.parametrize("flag", ["--listen", "--console", "--metrics"])
def test_ray_cannot_take_the_ports_while_it_starts(refusal, monkeypatch, flag):
    address = ("127.0.0.1", free_port())

    def start(*_):
        with socket.socket() as taker, pytest.raises(OSError, match="in use"):
            taker.bind(address)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(address)
        raise UnavailableError("the port was held")

    monkeypatch.setattr("visavis_actors.runtime.Runtime.start", start)
    assert "the port was held" in refusal("--profile", "classical", flag, "{}:{}".format(*address))


def test_tls_files(refusal, tmp_path):
    first, second = issue(tmp_path, "first"), issue(tmp_path, "second")
    assert "--tls-key" in refusal("--tls-cert", first.cert)
    assert "cannot be used" in refusal("--tls-cert", first.cert, "--tls-key", second.key)


def test_missing_models_name_both_remedies(refusal):
    message = refusal()
    assert "--models" in message and "--profile classical" in message


def test_a_rate_that_the_world_cannot_keep(refusal):
    assert "supports" in refusal("--fmr", "1e-12")


def test_liveness_in_the_classical_profile(refusal):
    assert "cannot check liveness" in refusal("--profile", "classical", "--liveness", "passive")
