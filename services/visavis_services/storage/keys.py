"""API keys. Only a hash is stored; a key has 256 random bits, so a fast hash is enough."""

import hashlib
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from visavis.errors import BadInputError, ForbiddenError, NotFoundError, UnauthenticatedError
from visavis.ids import canonical_id
from visavis_services.storage import folder
from visavis_services.storage.audit import LOCAL, Action, Audit, Clock
from visavis_services.storage.database import Database
from visavis_services.storage.tables import api_keys, state

_LIVE = api_keys.c.revoked_at.is_(None)


class Scope(StrEnum):
    VERIFY = "verify"
    ENROLL = "enroll"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: str  # not secret: it names the key in lists and in the audit log
    name: str
    scopes: frozenset[Scope]
    created_at: float
    revoked_at: float | None = None

    def allows(self, scope: Scope) -> bool:
        """`admin` includes the other two, which do not include each other."""
        return scope in self.scopes or Scope.ADMIN in self.scopes

    def require(self, scope: Scope) -> None:
        if not self.allows(scope):
            raise ForbiddenError(
                f"this API key lacks the {scope} scope; use `visavis keys create NAME --scope {scope}`"
            )


class Keys:
    def __init__(self, database: Database, audit: Audit, clock: Clock) -> None:
        self._database = database
        self._audit = audit
        self._clock = clock

    def authenticate(self, secret: str | None) -> ApiKey:
        if not secret:
            raise UnauthenticatedError("no API key was given; pass --key, or --data-dir on the server's own machine")
        with self._database.read() as connection:
            row = connection.execute(select(api_keys).where(api_keys.c.digest == _digest(secret), _LIVE)).first()
        if row is None:
            raise UnauthenticatedError("the API key is wrong or revoked; make one with `visavis keys create`")
        return _key(row)

    def active(self, ids: Collection[str]) -> set[str]:
        """Those of `ids` that have not been revoked, in one query."""
        with self._database.read() as connection:
            return set(connection.scalars(select(api_keys.c.id).where(api_keys.c.id.in_(ids), _LIVE)))

    def all(self) -> list[ApiKey]:
        with self._database.read() as connection:
            return [_key(row) for row in connection.execute(select(api_keys).order_by(api_keys.c.created_at))]

    def create(self, name: str, scopes: Iterable[Scope], *, actor: str = LOCAL) -> tuple[ApiKey, str]:
        """The key and its secret, which cannot be had again."""
        with self._database.write() as connection:
            return self._create(connection, name, frozenset(map(Scope, scopes)), actor)

    def revoke(self, key_id: str, *, actor: str = LOCAL) -> None:
        key_id = canonical_id(key_id, "key")
        with self._database.write() as connection:
            revoke = update(api_keys).where(api_keys.c.id == key_id, _LIVE).values(revoked_at=self._clock())
            if not connection.execute(revoke).rowcount:
                raise NotFoundError("no active API key has that id; see `visavis keys list`")
            self._audit.append(connection, Action.KEY_REVOKED, actor, key=key_id)

    def ensure_admin(self, data_dir: Path) -> None:
        """Writes an admin key to the data folder if the store has never had a key."""
        with self._database.write() as connection:
            connection.execute(select(state.c.id).with_for_update())
            if connection.execute(select(api_keys.c.id).limit(1)).first() is None:
                _, secret = self._create(connection, "first admin", frozenset([Scope.ADMIN]), LOCAL)
                # Before the commit: a crash in between then leaves no key, rather than one that nobody holds.
                folder.write_private(data_dir / folder.ADMIN_KEY, f"{secret}\n")

    def _create(self, connection: Connection, name: str, scopes: frozenset[Scope], actor: str) -> tuple[ApiKey, str]:
        if not scopes:
            raise BadInputError("an API key needs a scope; choose from verify, enroll and admin")
        key = ApiKey(secrets.token_hex(6), canonical_id(name, "key"), scopes, self._clock())
        secret = f"vv_{key.id}_{secrets.token_hex(32)}"
        values = {"id": key.id, "name": key.name, "scopes": sorted(scopes), "created_at": key.created_at}
        connection.execute(insert(api_keys).values(digest=_digest(secret), **values))
        self._audit.append(
            connection, Action.KEY_CREATED, actor, key=key.id, name=key.name, scopes=",".join(sorted(scopes))
        )
        return key, secret


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _key(row: Row[*tuple[Any, ...]]) -> ApiKey:
    return ApiKey(row.id, row.name, frozenset(map(Scope, row.scopes)), row.created_at, row.revoked_at)
