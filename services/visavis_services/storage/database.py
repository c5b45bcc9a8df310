"""Transactions on SQLite or PostgreSQL, with their failures put in the user's terms."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from visavis.errors import BadInputError, StorageError, UnavailableError, VisavisError
from visavis_services.storage import folder

log = logging.getLogger(__name__)

_LOCK_WAIT_S = 10
_MIGRATION_LOCK = int.from_bytes(b"visavis")
_ALEMBIC = threading.Lock()  # Alembic keeps its context in module globals
_POSTGRES_DISK_FULL = "53100"


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def parse_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise BadInputError("cannot use the database URL; write postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE")


class Database:
    """Thread-safe. A `write` block that returns is on the disk."""

    def __init__(self, url: URL, name: str | None = None) -> None:
        self.file = Path(str(url.database)) if url.drivername == "sqlite" else None
        self.name = str(name or self.file or url.set(drivername="postgresql", query={}))
        if self.file:
            folder.touch_private(self.file)
        self._engine = _sqlite_engine(url) if self.file else _postgres_engine(url)
        # SQLite's own waiting polls, which starves some threads when many write.
        self._turn = threading.Lock() if self.file else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """For single statements: each sees the latest commit."""
        with self._reported(), self._engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT") if not self.file else connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every statement sees the same moment, and writers go on meanwhile."""
        with self._reported(), self._engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. SQLite runs one at a time; on PostgreSQL, lock the rows that a choice depends on."""
        with self._turn, self._reported(), self._engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def migrate(self) -> None:
        """Brings the schema up to date. Any number of processes may do so at once."""
        config = Config()
        config.set_main_option("script_location", f"{__package__}:migrations")
        if self.file:
            self._use_log(self.file)
        with _ALEMBIC, self.write() as connection:
            if not self.file:
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise StorageError(f"{self.name} was written by a newer visavis; upgrade this one") from error

    def scrub(self) -> None:
        """Empties SQLite's write-ahead log, which still holds rows that were deleted or overwritten."""
        if not self.file:
            return
        with self._turn, self.read() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 1000")  # writers wait as long as this does
            blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_LOCK_WAIT_S * 1000}")
        if blocked:
            log.warning("a long reader keeps erased rows in SQLite's log until the next deletion, backup or start")

    def close(self) -> None:
        self._engine.dispose()

    def _use_log(self, file: Path) -> None:
        # SQLite fails this switch without waiting if two processes make it at once.
        with folder.locked(file.parent), self.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError as error:
            raise UnavailableError(f"every connection to the store {self.name} is busy; try again") from error
        except exc.DBAPIError as error:
            raise self._explain(error) from error

    def _explain(self, error: exc.DBAPIError) -> VisavisError:
        cause = str(error.orig).strip().partition("\n")[0]
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL or getattr(error.orig, "sqlstate", None) == _POSTGRES_DISK_FULL:
            return StorageError(f"the disk that holds {self.name} is full; free some space and try again")
        if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            return StorageError(
                f"cannot write {self.name} ({cause}); check its permissions and that the disk is not full"
            )
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StorageError(f"{self.name} is damaged or is not a visavis store ({cause}); use a backup")
        if code == sqlite3.SQLITE_BUSY:
            return UnavailableError(f"another program keeps {self.name} locked; try again when it has finished")
        if not self.file and (error.connection_invalidated or isinstance(error, exc.OperationalError)):
            return UnavailableError(f"the store {self.name} is not answering ({cause}); check it and --database-url")
        return StorageError(f"the store {self.name} refused the request ({cause}); run `visavis doctor`")


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(
        url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": _LOCK_WAIT_S, "isolation_level": None}
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "foreign_keys = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres_engine(url: URL) -> Engine:
    # The idle limit ends the transaction of a frozen gateway, which would otherwise hold its locks for ever.
    options = f"-c synchronous_commit=on -c lock_timeout={_LOCK_WAIT_S}s -c idle_in_transaction_session_timeout=30s"
    defaults = {"connect_timeout": "3", "tcp_user_timeout": "5000", "options": options}
    return create_engine(
        url.set(query={**defaults, **url.query}), hide_parameters=True, pool_pre_ping=True, pool_timeout=_LOCK_WAIT_S
    )
