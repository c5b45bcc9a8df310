"""The streams that are running, and what ends them from outside: a deletion, a revoked key, a shutdown."""

import asyncio
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from visavis.errors import NotFoundError, UnauthenticatedError, UnavailableError, VisavisError
from visavis_services.service.relay import Interruption, interrupt
from visavis_services.storage.store import Storage
from visavis_services.storage.subjects import Subject

log = logging.getLogger(__name__)

_POLL_S = 0.5
_BLIND_S = 10.0  # how long streams go on while the store cannot say whether they still may


@dataclass(frozen=True, eq=False)
class Grant:
    """What a stream was admitted on. It holds while the key is valid and the subject's template is the same."""

    key: str
    subject: Subject | None
    interruption: Interruption = field(default_factory=asyncio.Future)


class Running:
    """Other gateways and `visavis keys` change the store unannounced, so it is polled while any stream runs."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._grants: set[Grant] = set()
        self._poller: asyncio.Task[None] | None = None
        self._idle = asyncio.Event()
        self._idle.set()
        self.draining = False

    @contextmanager
    def stream(self, key: str, subject: Subject | None) -> Iterator[Grant]:
        if self.draining:
            raise _shutting_down()
        grant = Grant(key, subject)
        self._grants.add(grant)
        self._idle.clear()
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            yield grant
        finally:
            self._grants.remove(grant)
            if not self._grants:
                self._idle.set()

    async def confirm(self, grant: Grant) -> None:
        """Raises unless the grant holds now. The last step before an accept or a write."""
        await self._review([grant])
        if grant.interruption.done():
            raise grant.interruption.result()

    async def review(self, subject: str) -> None:
        """Ends the subject's streams at once if this gateway has just changed or deleted it."""
        await self._review([each for each in self._grants if each.subject and each.subject.id == subject])

    async def drain(self, grace_s: float) -> None:
        """Refuses new streams, gives running ones `grace_s` to finish, and asks the rest to try again."""
        self.draining = True
        try:
            await asyncio.wait_for(self._idle.wait(), grace_s)
        except TimeoutError:
            self._end_all(_shutting_down())

    async def _poll(self) -> None:
        clock = asyncio.get_running_loop().time
        answered = clock()
        while self._grants:
            await asyncio.sleep(_POLL_S)
            try:
                await asyncio.wait_for(self._review(list(self._grants)), _BLIND_S)
                answered = clock()
            except (VisavisError, TimeoutError) as error:
                log.warning("cannot check running streams against the store", extra={"error": str(error)})
                if clock() - answered >= _BLIND_S:
                    self._end_all(UnavailableError("the server's store is not answering; try again later"))

    async def _review(self, grants: Collection[Grant]) -> None:
        if not grants:
            return
        keys, revisions = await asyncio.to_thread(self._read, grants)
        for grant in grants:
            if lapse := _lapse(grant, keys, revisions):
                interrupt(grant.interruption, lapse)

    def _read(self, grants: Collection[Grant]) -> tuple[set[str], dict[str, str]]:
        keys = self._storage.keys.active({grant.key for grant in grants})
        return keys, self._storage.subjects.revisions({grant.subject.id for grant in grants if grant.subject})

    def _end_all(self, error: VisavisError) -> None:
        for grant in self._grants:
            interrupt(grant.interruption, error)


def _lapse(grant: Grant, keys: set[str], revisions: dict[str, str]) -> VisavisError | None:
    if grant.key not in keys:
        return UnauthenticatedError("the API key was revoked during this stream; use another")
    if grant.subject is None or revisions.get(grant.subject.id) == grant.subject.revision:
        return None
    if grant.subject.id in revisions:
        return UnavailableError(f"subject {grant.subject.id!r} was enrolled again during this stream; try again", 0.0)
    return NotFoundError(f"subject {grant.subject.id!r} was deleted during this stream; enrol them anew")


def _shutting_down() -> UnavailableError:
    return UnavailableError("the server is shutting down; try again")
