"""Who did what, and when. It holds no picture, template or score."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, delete, insert, literal, select, tuple_

from visavis.decision.results import Decision
from visavis.ids import canonical_id
from visavis_services.storage import tables
from visavis_services.storage.database import Database

Clock = Callable[[], float]
Detail = str | float | bool | None

LOCAL = "local"  # the actor of whatever is done straight on the store, without an API key
_PAGE = 1000


class Action(StrEnum):
    ENROLLED = "enrolled"
    REPLACED = "replaced"
    ADDED = "added"
    DELETED = "deleted"
    DECIDED = "decided"
    LOCKED_OUT = "locked_out"
    UNLOCKED = "unlocked"
    KEY_CREATED = "key_created"
    KEY_REVOKED = "key_revoked"
    KEY_ROTATED = "key_rotated"
    WORLD_CHANGED = "world_changed"
    BACKED_UP = "backed_up"
    RESTORED = "restored"
    PRUNED = "pruned"


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    time: float
    action: str
    actor: str  # an API key's id, or LOCAL
    subject: str | None
    details: dict[str, Detail]


class Audit:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def append(
        self, connection: Connection, action: Action, actor: str, subject: str | None = None, **details: Detail
    ) -> None:
        """Within the transaction of the change itself, so that neither is kept without the other."""
        values = {"time": self._clock(), "action": action.value, "actor": actor, "subject": subject, "details": details}
        connection.execute(insert(tables.audit), values)

    def record_decision(self, subject: str, decision: Decision, *, actor: str, watch: bool = False) -> None:
        with self._database.write() as connection:
            self.append(
                connection,
                Action.DECIDED,
                actor,
                canonical_id(subject),
                outcome=decision.outcome.value,
                reason=decision.reason.value,
                liveness=decision.liveness.value,
                fmr=decision.fmr,
                watch=watch,
            )

    def entries(self, *, subject: str | None = None, action: str | None = None, since: float = 0.0) -> Iterator[Entry]:
        """Oldest first. Read a page at a time, so that a slow consumer holds no transaction open."""
        log = tables.audit.c
        query = select(tables.audit).order_by(log.time, log.id).limit(_PAGE)
        if subject is not None:
            query = query.where(log.subject == canonical_id(subject))
        if action is not None:
            query = query.where(log.action == action)
        position = log.time >= since
        while True:
            with self._database.read() as connection:
                page = [Entry(**row) for row in connection.execute(query.where(position)).mappings()]
            yield from page
            if len(page) < _PAGE:
                return
            position = tuple_(log.time, log.id) > tuple_(literal(page[-1].time), literal(page[-1].id))

    def prune(self, before: float) -> int:
        """Erases the entries older than `before`, and says how many there were."""
        with self._database.write() as connection:
            count = connection.execute(delete(tables.audit).where(tables.audit.c.time < before)).rowcount
            self.append(connection, Action.PRUNED, LOCAL, entries=count)
        self._database.scrub()
        return count
