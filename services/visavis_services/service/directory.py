"""Looking up, deleting and unlocking subjects."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

from visavis.ids import canonical_id
from visavis_client.calls import Subject, SubjectPage
from visavis_services.service.running import Running
from visavis_services.storage import subjects
from visavis_services.storage.keys import ApiKey, Scope
from visavis_services.storage.store import Storage

DEFAULT_PAGE = 100


class Directory:
    def __init__(self, storage: Storage, running: Running) -> None:
        self._storage, self._running = storage, running

    async def get(self, key: ApiKey, subject: str) -> Subject:
        key.require(Scope.ENROLL)
        stored = await asyncio.to_thread(self._storage.subjects.describe, subject)
        standing = await asyncio.to_thread(self._storage.attempts.standing, subject)
        return replace(described(stored), failures=standing.failures, locked_s=standing.wait_s)

    async def page(self, key: ApiKey, search: str, token: str, size: int) -> SubjectPage:
        key.require(Scope.ENROLL)
        size = size or DEFAULT_PAGE
        page = await asyncio.to_thread(self._storage.subjects.page, search=search, after=token, limit=size)
        return SubjectPage(tuple(map(described, page.subjects)), page.next_after or "")

    async def delete(self, key: ApiKey, subject: str) -> None:
        key.require(Scope.ADMIN)
        await asyncio.to_thread(self._storage.subjects.delete, subject, actor=key.id)
        await self._running.review(canonical_id(subject))

    async def unlock(self, key: ApiKey, subject: str) -> None:
        key.require(Scope.ADMIN)
        await asyncio.to_thread(self._storage.attempts.reset, subject, actor=key.id)


def described(stored: subjects.Subject) -> Subject:
    created, updated = (datetime.fromtimestamp(time, UTC) for time in (stored.created_at, stored.updated_at))
    return Subject(stored.id, stored.frames, created, updated)
