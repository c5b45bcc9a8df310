import random
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text

from tests.daemons import Postgres
from tests.storage.made_up import enrol, held, read_admin_key
from visavis.errors import BadInputError, StorageError, UnavailableError
from visavis_services.storage import tables
from visavis_services.storage.store import Storage

WRITER = """
import itertools, pathlib, sys
from tests.storage.made_up import enrol
from visavis_services.storage.store import Storage
print("imported", flush=True)
input()
storage = Storage.open(pathlib.Path(sys.argv[1]), sys.argv[2])
revision = None
for number in range(1, 10_000):
    revision = enrol(storage, sys.argv[3], number, expected=revision).revision
    print(number, flush=True)
"""


def test_gateways_that_start_at_once_and_are_killed_lose_nothing_acknowledged(tmp_path, database_url, open_store):
    command = [sys.executable, "-c", WRITER, tmp_path / "data", database_url or ""]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0, "cwd": Path(__file__).parents[2]}
    writers = {name: subprocess.Popen([*command, name], **pipes) for name in "abc"}
    rng, acknowledged = random.Random(0), {}
    try:
        assert all(writer.stdout.readline() for writer in writers.values())
        for writer in writers.values():
            writer.stdin.write(b"\n")
        for name, writer in writers.items():
            first = writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.2))
            writer.kill()
            acknowledged[name] = int((first + writer.communicate()[0]).split()[-1])
    finally:
        for writer in writers.values():
            writer.kill()
    storage = open_store()
    assert all(held(storage, name) - number in (0, 1) for name, number in acknowledged.items())
    assert storage.keys.all() == [storage.keys.authenticate(read_admin_key(tmp_path / "data"))]


def test_the_migrations_make_the_schema_that_the_code_uses(storage):
    with storage.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_store_from_a_later_release_is_refused(open_store, storage):
    with storage.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(StorageError, match="newer visavis"):
        open_store()


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    with Storage.open(tmp_path) as storage:
        enrol(storage, "ada")
        with storage.database.read() as connection:  # the page limit gives the same error as a full disk
            event.listen(connection.engine, "checkout", lambda raw, *_: raw.execute("PRAGMA max_page_count = 1"))
        with pytest.raises(StorageError, match="is full; free some space"):
            enrol(storage, "bob")
        assert held(storage, "ada") == 1 and storage.subjects.find("bob") is None


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "visavis.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="damaged"):
        Storage.open(tmp_path)


def test_errors_about_a_url_hide_its_password(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        silent = f"postgres://user:hunter2@127.0.0.1:{closed.getsockname()[1]}/visavis"
        for url, kind in ((silent, UnavailableError), ("mysql://user:hunter2@/x", BadInputError), ("x", BadInputError)):
            with pytest.raises(kind) as refusal:
                Storage.open(tmp_path, url)
            assert "hunter2" not in str(refusal.value) and "\n" not in str(refusal.value)


def test_postgresql_may_restart_under_a_gateway(tmp_path):
    with Postgres() as postgres, Storage.open(tmp_path, postgres.new_database()) as storage:
        enrol(storage, "ada")
        postgres.stop()
        with pytest.raises(UnavailableError):
            storage.check()
        postgres.start()
        assert held(storage, "ada") == 1
