"""Everything that the server keeps, opened together."""

import logging
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sqlalchemy import select

from visavis.errors import NotFoundError
from visavis_services.storage import folder
from visavis_services.storage.attempts import DEFAULT_MAX_FAILURES, Attempts
from visavis_services.storage.audit import Audit, Clock
from visavis_services.storage.cache import Cache
from visavis_services.storage.database import Database, parse_url, sqlite_url
from visavis_services.storage.keys import Keys
from visavis_services.storage.private_redis import private_redis
from visavis_services.storage.rotation import Rotation
from visavis_services.storage.sealing import Keyring
from visavis_services.storage.subjects import Subjects
from visavis_services.storage.tables import state
from visavis_services.storage.worlds import Worlds

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Storage:
    """Every part blocks and is thread-safe. Any number of processes may open one store."""

    subjects: Subjects
    worlds: Worlds
    keys: Keys
    attempts: Attempts
    audit: Audit
    rotation: Rotation
    database: Database
    keyring: Keyring
    cache: Cache
    _resources: ExitStack

    @classmethod
    def open(
        cls,
        data_dir: Path,
        database_url: str | None = None,
        redis_url: str | None = None,
        *,
        sealing_key_file: Path | None = None,
        max_failures: int = DEFAULT_MAX_FAILURES,
        start_redis: bool = False,
        create: bool = True,
        clock: Clock = time.time,
    ) -> Self:
        """Opens the store, making or upgrading it as needed. The first open writes the sealing key and an admin key.

        `start_redis` starts a private Redis when there is no `redis_url`. Without `create`, a data folder that holds
        no store is an error.
        """
        url = parse_url(database_url) if database_url else sqlite_url(data_dir / folder.DATABASE)
        if not (create or database_url or (data_dir / folder.DATABASE).exists()):
            raise NotFoundError(f"{data_dir} holds no store; check --data-dir, or run `visavis serve` first")
        folder.prepare(data_dir)
        with ExitStack() as resources:
            database = resources.enter_context(closing(Database(url)))
            database.migrate()
            audit = Audit(database, clock)
            keyring = Keyring(sealing_key_file or data_dir / folder.SEALING_KEY)
            rotation = Rotation(database, keyring, audit, owns_file=sealing_key_file is None)
            rotation.establish()
            keys = Keys(database, audit, clock)
            keys.ensure_admin(data_dir)
            database.scrub()  # a crash may have come between a deletion and its scrub
            if start_redis and not redis_url and not (redis_url := resources.enter_context(private_redis())):
                log.warning("no redis-server on PATH and no --redis-url; reading templates from the store")
            cache = resources.enter_context(closing(Cache(redis_url)))
            return cls(
                subjects=Subjects(database, keyring, cache, audit, clock),
                worlds=Worlds(database, audit),
                keys=keys,
                attempts=Attempts(database, audit, clock, max_failures),
                audit=audit,
                rotation=rotation,
                database=database,
                keyring=keyring,
                cache=cache,
                _resources=resources.pop_all(),
            )

    def check(self) -> None:
        """Raises unless the store answers and its sealing key is at hand. Redis has no part in readiness."""
        with self.database.read() as connection:
            self.keyring.key(connection.execute(select(state.c.sealing_key)).scalar_one())

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
