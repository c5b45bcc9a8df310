"""The world that the stored templates belong to. No frames are kept, so they cannot move to another."""

from dataclasses import dataclass, field

from sqlalchemy import Connection, select, update

from visavis.errors import WorldMismatchError
from visavis_services.storage.audit import LOCAL, Action, Audit
from visavis_services.storage.database import Database
from visavis_services.storage.tables import state, subjects

_QUERY = select(state.c.world_id, state.c.world_profile, state.c.world)


@dataclass(frozen=True, slots=True)
class StoredWorld:
    id: str
    profile: str
    data: bytes = field(repr=False)


class Worlds:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database = database
        self._audit = audit

    def current(self) -> StoredWorld | None:
        with self._database.read() as connection:
            row = connection.execute(_QUERY).one()
        return StoredWorld(*row) if row.world_id else None

    def settle(self, offered: StoredWorld, *, named: bool, profile: str | None = None) -> StoredWorld:
        """The world to serve. `named` says that `offered` came from --world; `profile` is --profile, if given.

        With subjects enrolled, only a named world with the same id (a recalibration) replaces the stored one.
        """
        with self._database.write() as connection:
            stored = StoredWorld(*connection.execute(_QUERY.with_for_update()).one())
            if stored.id and anyone_enrolled(connection):
                if profile not in (None, stored.profile):
                    raise _mismatch(f"the {stored.profile} profile, not {profile}", "--profile")
                if not named:
                    return stored
                if (offered.id, offered.profile) != (stored.id, stored.profile):
                    raise _mismatch(f"the {stored.profile} world {stored.id}, not {offered.id}", "--world")
            if offered != stored:
                values = {"world_id": offered.id, "world_profile": offered.profile, "world": offered.data}
                connection.execute(update(state).values(values))
                self._audit.append(connection, Action.WORLD_CHANGED, LOCAL, world=offered.id, profile=offered.profile)
        return offered


def anyone_enrolled(connection: Connection) -> bool:
    return connection.execute(select(subjects.c.id).limit(1)).first() is not None


def _mismatch(difference: str, flag: str) -> WorldMismatchError:
    return WorldMismatchError(
        f"the stored subjects were enrolled with {difference}; leave out {flag}, or enrol them again in a new store"
    )
