import os
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.gateway.material import ADA, STRANGER, Raw, frames, photo
from visavis.media.pictures import write_clip
from visavis_services.cli import main


@pytest.fixture
def ada(client, new_id):
    """The id of a freshly enrolled subject."""
    return client.enroll(new_id, photo(ADA)).subject.id


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    (folder / "ada.jpg").write_bytes(photo(ADA))
    return SimpleNamespace(
        photo=folder / "ada.jpg",
        ada=write_clip(folder / "ada.mp4", frames(ADA, 24), 15),
        stranger=write_clip(folder / "stranger.mp4", frames(STRANGER), 15),
        swap=write_clip(folder / "swap.mp4", frames(ADA, 24)[:12] + frames(STRANGER, 24), 15),
    )


@pytest.fixture
def raw(server):
    api = Raw(server)
    with api.channel:
        yield api


@pytest.fixture
def hold():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command in this process, which saves a second of imports each time."""
    for name in [name for name in os.environ if name.startswith("VISAVIS_")]:
        monkeypatch.delenv(name)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["visavis", *map(str, arguments)])
        try:
            main.run()
            status = 0
        except SystemExit as leaving:
            status = leaving.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return command


@pytest.fixture
def cli(run, server, monkeypatch):
    """`run`, aimed at the shared server."""
    monkeypatch.setenv("VISAVIS_SERVER", server.address)
    monkeypatch.setenv("VISAVIS_DATA_DIR", str(server.data_dir))
    return run
