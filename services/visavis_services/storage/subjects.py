"""Enrolled people and their sealed templates."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from prometheus_client import Counter
from sqlalchemy import Connection, Row, delete, exc, func, insert, select, update

from visavis.errors import AlreadyExistsError, NotFoundError, StorageError, UnavailableError, WorldMismatchError
from visavis.ids import canonical_id
from visavis.template import Template
from visavis_services.storage import sealing
from visavis_services.storage.audit import Action, Audit, Clock
from visavis_services.storage.cache import Cache
from visavis_services.storage.database import Database
from visavis_services.storage.sealing import Keyring
from visavis_services.storage.tables import state, subjects, templates

MAX_PAGE = 1000
LOOKUPS = Counter("visavis_template_lookups", "Templates read, by whether the cache had them.", ["cache"])


@dataclass(frozen=True, slots=True)
class Subject:
    id: str
    revision: str  # random, and new with every change of the template
    frames: int
    created_at: float
    updated_at: float


@dataclass(frozen=True, slots=True)
class Enrolment:
    subject: Subject
    template: Template


@dataclass(frozen=True, slots=True)
class Page:
    subjects: tuple[Subject, ...]
    next_after: str | None  # pass as `after` for the next page; None on the last


_DESCRIPTION = [subjects.c[field.name] for field in fields(Subject)]
_WITH_KEY = select(*_DESCRIPTION, subjects.c.sealing_key, subjects.c.wrapped_key)


def not_enrolled(subject: str) -> NotFoundError:
    return NotFoundError(f"no subject {subject!r} is enrolled; check `visavis subjects list`, or enrol them first")


def already_enrolled(subject: str) -> AlreadyExistsError:
    return AlreadyExistsError(f"subject {subject!r} is already enrolled; use --add or --replace")


class Subjects:
    """Ids may come in any Unicode form. `actor` is the id of the API key that asked, for the audit log."""

    def __init__(self, database: Database, keyring: Keyring, cache: Cache, audit: Audit, clock: Clock) -> None:
        self._database = database
        self._keyring = keyring
        self._cache = cache
        self._audit = audit
        self._clock = clock

    def find(self, subject: str) -> Subject | None:
        with self._database.read() as connection:
            row = connection.execute(select(*_DESCRIPTION).where(subjects.c.id == canonical_id(subject))).first()
        return Subject(*row) if row else None

    def describe(self, subject: str) -> Subject:
        if found := self.find(subject):
            return found
        raise not_enrolled(subject)

    def get(self, subject: str) -> Enrolment:
        """The store always says which revision is current; the cache only saves fetching its bytes."""
        subject = canonical_id(subject)
        if self._cache.configured:
            row = self._row(subject)
            if cached := self._cache.get(row.revision):
                try:
                    enrolment = self._open(row, cached)
                except StorageError:
                    pass  # overwritten below
                else:
                    LOOKUPS.labels("hit").inc()
                    return enrolment
        row = self._row(subject, with_template=True)
        enrolment = self._open(row, row.sealed)
        self._cache.put(row.revision, row.sealed)
        LOOKUPS.labels("miss").inc()
        return enrolment

    def page(self, *, search: str = "", after: str = "", limit: int = 100) -> Page:
        """Subjects in order of id. `search` is any part of an id, in any case."""
        limit = max(1, min(limit, MAX_PAGE))
        query = select(*_DESCRIPTION).order_by(subjects.c.id).limit(limit + 1)
        if search.strip():
            query = query.where(subjects.c.folded.contains(canonical_id(search).casefold(), autoescape=True))
        if after:
            query = query.where(subjects.c.id > canonical_id(after))
        with self._database.read() as connection:
            found = tuple(Subject(*row) for row in connection.execute(query))
        return Page(found[:limit], found[limit - 1].id if len(found) > limit else None)

    def count(self) -> int:
        with self._database.read() as connection:
            return connection.execute(select(func.count()).select_from(subjects)).scalar_one()

    def revisions(self, ids: Collection[str]) -> dict[str, str]:
        """The current revision of each `Subject.id` that is still enrolled, in one query."""
        with self._database.read() as connection:
            rows = connection.execute(select(subjects.c.id, subjects.c.revision).where(subjects.c.id.in_(ids)))
            return {row.id: row.revision for row in rows}

    def put(
        self,
        subject: str,
        template: Template,
        *,
        actor: str,
        expected: str | None = None,
        added: bool = False,
        consent: bool = False,
    ) -> Subject:
        """Stores the template if the subject's revision is still `expected`; None expects a new subject.

        `added` says that the template extends the earlier one rather than replacing it.
        """
        subject, revision, now = canonical_id(subject), secrets.token_hex(16), self._clock()
        key = sealing.new_key()
        sealed = sealing.seal(key, template.to_bytes(), subject, revision)
        with self._database.write() as connection:
            current = connection.execute(select(state.c.sealing_key, state.c.world_id).with_for_update(read=True)).one()
            if current.world_id not in (None, template.world_id):
                raise WorldMismatchError("the store has changed to another world since this server started; restart it")
            values = {
                "revision": revision,
                "frames": template.frames,
                "updated_at": now,
                "sealing_key": current.sealing_key,
                "wrapped_key": sealing.seal(self._keyring.key(current.sealing_key), key, subject, revision),
            }
            if expected is None:
                stored = _create(connection, subject, values | {"created_at": now}, sealed)
            else:
                stored = _swap(connection, subject, expected, values, sealed)
            action = Action.ENROLLED if expected is None else Action.ADDED if added else Action.REPLACED
            self._audit.append(connection, action, actor, subject, consent=consent, frames=template.frames)
        if expected is not None:
            self._erase_copies(expected)
        return stored

    def delete(self, subject: str, *, actor: str) -> None:
        subject = canonical_id(subject)
        with self._database.write() as connection:
            revision = connection.scalar(
                delete(subjects).where(subjects.c.id == subject).returning(subjects.c.revision)
            )
            if revision is None:
                raise not_enrolled(subject)
            self._audit.append(connection, Action.DELETED, actor, subject)
        self._erase_copies(revision)

    def _erase_copies(self, revision: str) -> None:
        self._cache.erase(revision)
        self._database.scrub()

    def _row(self, subject: str, *, with_template: bool = False) -> Row[*tuple[Any, ...]]:
        query = _WITH_KEY.add_columns(templates.c.sealed).join(templates) if with_template else _WITH_KEY
        with self._database.read() as connection:
            row = connection.execute(query.where(subjects.c.id == subject)).first()
        if row is None:
            raise not_enrolled(subject)
        return row

    def _open(self, row: Row[*tuple[Any, ...]], sealed: bytes) -> Enrolment:
        key = sealing.unseal(self._keyring.key(row.sealing_key), row.wrapped_key, row.id, row.revision)
        template = Template.from_bytes(sealing.unseal(key, sealed, row.id, row.revision))
        return Enrolment(Subject(*row[: len(_DESCRIPTION)]), template)


def _create(connection: Connection, subject: str, values: dict[str, Any], sealed: bytes) -> Subject:
    statement = insert(subjects).values(id=subject, folded=subject.casefold(), **values).returning(*_DESCRIPTION)
    try:
        row = connection.execute(statement).one()
    except exc.IntegrityError:
        raise already_enrolled(subject) from None
    connection.execute(insert(templates).values(subject=subject, sealed=sealed))
    return Subject(*row)


def _swap(connection: Connection, subject: str, expected: str, values: dict[str, Any], sealed: bytes) -> Subject:
    unchanged = (subjects.c.id == subject) & (subjects.c.revision == expected)
    row = connection.execute(update(subjects).where(unchanged).values(values).returning(*_DESCRIPTION)).first()
    if row is None:
        if connection.scalar(select(subjects.c.id).where(subjects.c.id == subject)) is None:
            raise NotFoundError(f"subject {subject!r} was deleted during this enrolment; enrol them anew")
        raise UnavailableError(f"another enrolment changed subject {subject!r} during this one; try again")
    connection.execute(update(templates).where(templates.c.subject == subject).values(sealed=sealed))
    return Subject(*row)
