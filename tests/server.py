"""A real `visavis serve` for tests. Starting one takes seconds, so most tests share `server` and bring own subjects."""

import itertools
import os
import subprocess
import sys

import pytest

from visavis_services.serving.process import ServerProcess
from visavis_services.storage.store import Storage

_NUMBERS = itertools.count(1)


@pytest.fixture(scope="session")
def server(tmp_path_factory, models):
    """The standard profile, with the console and metrics. Liveness is off: the test faces are grey photos."""
    options = ("--models", models, "--liveness", "off", "--console", "127.0.0.1:0", "--metrics", "127.0.0.1:0")
    with ServerProcess(tmp_path_factory.mktemp("server"), *options) as running:
        yield running
    assert running.process.returncode == 0
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def client(server):
    with server.client() as connected:
        yield connected


@pytest.fixture(scope="session")
def server_store(server):
    """The shared server's store, as another gateway or `visavis keys` would open it."""
    with Storage.open(server.data_dir) as storage:
        yield storage


@pytest.fixture
def new_id():
    """A subject id that no other test uses."""
    return f"subject {next(_NUMBERS)}."


def server_environment(server):
    """The variables that lead a client in another process to `server`."""
    return os.environ | {"VISAVIS_SERVER": server.address, "VISAVIS_DATA_DIR": str(server.data_dir)}


def visavis(server, *arguments):
    """Runs a command against `server` as a shell would."""
    command = [sys.executable, "-m", "visavis_services", *map(str, arguments)]
    return subprocess.run(command, env=server_environment(server), capture_output=True, text=True, timeout=120)
