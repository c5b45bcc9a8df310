"""Backups. Each is one SQLite file in the store's own schema, whichever database it came from."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, delete, func, insert, inspect, select, update

from visavis.errors import AlreadyExistsError, BadInputError, StorageError
from visavis_services.storage import folder, sealing, tables
from visavis_services.storage.audit import LOCAL, Action
from visavis_services.storage.database import Database, sqlite_url
from visavis_services.storage.sealing import Keyring
from visavis_services.storage.store import Storage
from visavis_services.storage.tables import api_keys, audit, state, subjects, templates
from visavis_services.storage.worlds import anyone_enrolled

_BATCH = 200


def back_up(storage: Storage, path: Path) -> int:
    """Writes the store as it is at one moment, and says how many subjects it has. The sealing key is left out."""
    with folder.replacing(path) as draft, closing(Database(sqlite_url(draft))) as copy:
        copy.migrate()
        with storage.database.snapshot() as source, copy.write() as target:
            target.execute(delete(state))
            for table in tables.metadata.sorted_tables:
                for rows in _batches(source, select(table)):
                    target.execute(insert(table), rows)
            count = target.execute(select(func.count()).select_from(subjects)).scalar_one()
        with copy.read() as target:
            target.exec_driver_sql("PRAGMA journal_mode = DELETE")  # everything into the one file, or an error
    with storage.database.write() as connection:
        storage.audit.append(connection, Action.BACKED_UP, LOCAL, subjects=count)
    storage.database.scrub()
    return count


def restore(storage: Storage, path: Path, *, backup_key: Path | None = None, replace: bool = False) -> int:
    """Makes the store's subjects and world those of the backup, all or nothing, and says how many subjects it has.

    API keys and audit entries are only added, so a key revoked since stays revoked and the log loses nothing.
    """
    keyring = Keyring(backup_key) if backup_key else storage.keyring
    with _opened(path) as source, storage.database.write() as target:
        current = target.execute(select(state.c.sealing_key).with_for_update()).scalar_one()
        if not replace and anyone_enrolled(target):
            raise AlreadyExistsError("the store has subjects, and restoring erases them; add --replace to do so")
        erased = target.execute(delete(subjects)).rowcount
        world = source.execute(select(state.c.world_id, state.c.world_profile, state.c.world)).mappings().one()
        target.execute(update(state).values(dict(world)))
        count = 0
        for rows in _batches(source, select(subjects, templates.c.sealed).join(templates)):
            bodies = [{"subject": row["id"], "sealed": row["sealed"]} for row in rows]
            target.execute(insert(subjects), [_resealed(row, keyring, storage.keyring.key(current)) for row in rows])
            target.execute(insert(templates), bodies)
            count += len(rows)
        _add_history(source, target)
        storage.audit.append(target, Action.RESTORED, LOCAL, subjects=count, erased=erased)
    storage.database.scrub()
    return count


@contextmanager
def _opened(path: Path) -> Iterator[Connection]:
    """A copy of the backup, upgraded to today's schema. The backup itself is never written to."""
    with tempfile.TemporaryDirectory(prefix="visavis-restore-") as scratch:
        copy = shutil.copyfile(path, Path(scratch, path.name))
        with closing(Database(sqlite_url(copy), name=str(path))) as database:
            with database.read() as connection:
                if not inspect(connection).has_table(templates.name):
                    raise BadInputError(f"{path} is not a visavis backup; name a file from `visavis backup`")
            database.migrate()
            with database.snapshot() as connection:
                yield connection


def _resealed(row: dict[str, Any], keyring: Keyring, new_key: bytes) -> dict[str, Any]:
    """The subject's row under the store's own sealing key, once its template has proved whole."""
    try:
        old_key = keyring.key(row["sealing_key"])
    except StorageError as error:
        raise StorageError(
            f"the backup is sealed with key {row['sealing_key']}, which is not in {keyring.path}; "
            "name the sealing key file of the server that made it with --backup-key"
        ) from error
    binding = row["id"], row["revision"]
    try:
        key = sealing.unseal(old_key, row["wrapped_key"], *binding)
        sealing.unseal(key, row["sealed"], *binding)
    except StorageError as error:
        raise StorageError(f"the backup's template of {row['id']!r} is damaged; use another backup") from error
    kept = {column.name: row[column.name] for column in subjects.c}
    return kept | {"sealing_key": sealing.fingerprint(new_key), "wrapped_key": sealing.seal(new_key, key, *binding)}


def _add_history(source: Connection, target: Connection) -> None:
    known = set(target.scalars(select(api_keys.c.id)))
    for rows in _batches(source, select(api_keys)):
        if unknown := [row for row in rows if row["id"] not in known]:
            target.execute(insert(api_keys), unknown)
    # An entry is known by its time: ids are not the same from store to store.
    entries = select(*(column for column in audit.c if column is not audit.c.id)).order_by(audit.c.time, audit.c.id)
    newest = target.scalar(select(func.max(audit.c.id))) or 0
    for rows in _batches(source, entries):
        present = select(audit.c.time).where(audit.c.time.in_([row["time"] for row in rows]), audit.c.id <= newest)
        times = set(target.scalars(present))
        if unknown := [row for row in rows if row["time"] not in times]:
            target.execute(insert(audit), unknown)


def _batches(connection: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[Sequence[dict[str, Any]]]:
    for rows in connection.execute(query, execution_options={"yield_per": _BATCH}).mappings().partitions(_BATCH):
        yield [dict(row) for row in rows]
