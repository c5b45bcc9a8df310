"""What every test may ask for: model files, Redis, PostgreSQL and, from tests/server.py, a running server."""

import os

import pytest

from tests import tools
from tests.daemons import Postgres, Redis

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
tools.put_on_path()

pytest_plugins = ["tests.server"]


@pytest.fixture(scope="session")
def models():
    """The folder with YuNet and SFace. Tests of the liveness weights run only if those are put there too."""
    if not (tools.MODELS / tools.SFACE.name).exists():
        pytest.fail("the model files are missing; run `make tools`")
    return tools.MODELS


@pytest.fixture(scope="session")
def redis():
    with Redis() as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running
