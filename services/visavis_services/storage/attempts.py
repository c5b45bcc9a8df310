"""The limit on failed attempts in a row, after NIST SP 800-63B.

An attempt is written down before its result is known and counts as a failure until it is accepted. Running many at
once, dropping the connection or killing the gateway therefore gains nothing.
"""

import asyncio
import math
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select, update

from visavis.errors import LockedOutError
from visavis.ids import canonical_id
from visavis_services.storage.audit import Action, Audit, Clock
from visavis_services.storage.database import Database
from visavis_services.storage.subjects import not_enrolled
from visavis_services.storage.tables import attempts, subjects

DEFAULT_MAX_FAILURES = 5
FIRST_WAIT_S = 30.0
LONGEST_WAIT_S = 3600.0
IN_FLIGHT_S = 15.0  # an attempt older than this is no longer worth waiting for
_POLL_S = 0.05


@dataclass(frozen=True, slots=True)
class Attempt:
    id: str
    subject: str


@dataclass(frozen=True, slots=True)
class Standing:
    failures: int  # in a row, attempts without a verdict included
    wait_s: float  # until the next attempt is admitted
    in_flight: bool  # an attempt is under way whose accept would end the wait


class Attempts:
    """`max_failures` 0 admits everything and counts nothing."""

    def __init__(self, database: Database, audit: Audit, clock: Clock, max_failures: int) -> None:
        self._database = database
        self._audit = audit
        self._clock = clock
        self.max_failures = max_failures

    def standing(self, subject: str) -> Standing:
        with self._database.read() as connection:
            return self._standing(connection, canonical_id(subject))

    def check(self, subject: str) -> None:
        """Refuses a stream as it opens. It admits nothing: only `begin` and `admit` do."""
        standing = self.standing(subject)
        if standing.wait_s and not standing.in_flight:
            raise _locked_out(subject, standing)

    def begin(self, subject: str) -> Attempt | None:
        """Admits and counts an attempt, or raises `LockedOutError`. None: ask again, others are still in flight."""
        attempt = Attempt(secrets.token_hex(16), canonical_id(subject))
        if not self.max_failures:
            return attempt
        with self._database.write() as connection:
            _lock(connection, attempt.subject)
            standing = self._standing(connection, attempt.subject)
            if not standing.wait_s:
                row = {"id": attempt.id, "subject": attempt.subject, "began_at": self._clock()}
                connection.execute(insert(attempts), row)
                return attempt
        if standing.in_flight:
            return None
        raise _locked_out(subject, standing)

    async def admit(self, subject: str, patience_s: float = 5.0) -> Attempt:
        """`begin`, waiting a little for attempts in flight, so that one person can be at many cameras at once."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + patience_s
        while (attempt := await asyncio.to_thread(self.begin, subject)) is None:
            if loop.time() >= deadline:
                raise _locked_out(subject, await asyncio.to_thread(self.standing, subject))
            await asyncio.sleep(_POLL_S)
        return attempt

    def end(self, attempt: Attempt, *, accepted: bool, actor: str) -> None:
        """Call once for each attempt, however it ended. An accept clears the count but for others in flight."""
        if not self.max_failures:
            return
        now, row = self._clock(), update(subjects).where(subjects.c.id == attempt.subject)
        with self._database.write() as connection:
            _lock(connection, attempt.subject)
            connection.execute(delete(attempts).where(attempts.c.id == attempt.id))
            if accepted:
                # Attempts that a dead gateway left open. One that is still running is counted when it ends.
                stale = (attempts.c.subject == attempt.subject) & (attempts.c.began_at < now - IN_FLIGHT_S)
                connection.execute(delete(attempts).where(stale))
                connection.execute(row.values(failures=0))
                return
            counted = row.values(failures=subjects.c.failures + 1, failed_at=now).returning(subjects.c.failures)
            failures = connection.scalar(counted) or 0
            if failures >= self.max_failures:
                self._audit.append(connection, Action.LOCKED_OUT, actor, attempt.subject, failures=failures)

    def reset(self, subject: str, *, actor: str) -> None:
        subject = canonical_id(subject)
        with self._database.write() as connection:
            if not connection.execute(update(subjects).where(subjects.c.id == subject).values(failures=0)).rowcount:
                raise not_enrolled(subject)
            connection.execute(delete(attempts).where(attempts.c.subject == subject))
            self._audit.append(connection, Action.UNLOCKED, actor, subject)

    def _standing(self, connection: Connection, subject: str) -> Standing:
        row = connection.execute(
            select(subjects.c.failures, subjects.c.failed_at, func.count(attempts.c.id), func.max(attempts.c.began_at))
            .outerjoin(attempts)
            .where(subjects.c.id == subject)
            .group_by(subjects.c.id)
        ).first()
        if row is None:
            raise not_enrolled(subject)
        settled, failed_at, unsettled, began_at = row
        now, failures = self._clock(), settled + unsettled
        in_flight = bool(unsettled) and now - began_at < IN_FLIGHT_S
        if not 0 < self.max_failures <= failures:
            return Standing(failures, 0.0, in_flight)
        penalty = min(FIRST_WAIT_S * 2 ** min(failures - self.max_failures, 32), LONGEST_WAIT_S)
        return Standing(failures, max(0.0, max(failed_at, began_at or 0.0) + penalty - now), in_flight)


def _lock(connection: Connection, subject: str) -> None:
    connection.execute(select(subjects.c.id).where(subjects.c.id == subject).with_for_update())


def _locked_out(subject: str, standing: Standing) -> LockedOutError:
    return LockedOutError(
        f"subject {subject!r} has {standing.failures} attempts in a row without an accept; "
        f"wait {math.ceil(standing.wait_s)} s, or have an admin run `visavis subjects unlock`",
        retry_after_s=standing.wait_s,
    )
