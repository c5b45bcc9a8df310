from contextlib import ExitStack

import pytest

from tests.storage.made_up import Clock
from visavis_services.storage.store import Storage


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None


@pytest.fixture
def open_store(tmp_path, database_url, clock):
    """Each call opens the same store again, as another gateway would."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            Storage.open(tmp_path / "data", database_url, clock=clock, **settings)
        )


@pytest.fixture
def storage(open_store):
    return open_store()
