"""One stream's attempts and decisions, as the failure count, the audit log and the metrics see them."""

import asyncio
import logging
from collections import deque
from typing import Self

from prometheus_client import Counter

from visavis.decision.results import Decision
from visavis.errors import VisavisError
from visavis_services.storage.attempts import Attempt
from visavis_services.storage.store import Storage

log = logging.getLogger(__name__)

DECISIONS = Counter("visavis_decisions", "Decisions about enrolled subjects.", ["outcome", "reason"])


class Ledger:
    """An attempt that is still open when the `async with` block is left, for whatever cause, has failed."""

    def __init__(self, storage: Storage, subject: str, key: str, watch: bool) -> None:
        self._storage, self._subject, self._key, self._watch = storage, subject, key, watch
        self._open: deque[Attempt] = deque()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._open:
            await asyncio.shield(asyncio.to_thread(self._abandon))

    async def begin(self) -> None:
        """Raises `LockedOutError` before the client learns anything from the attempt."""
        self._open.append(await self._storage.attempts.admit(self._subject))

    async def record(self, decision: Decision, *, ends_attempt: bool) -> None:
        attempt = self._open.popleft() if ends_attempt and self._open else None
        DECISIONS.labels(decision.outcome, decision.reason).inc()
        await asyncio.shield(asyncio.to_thread(self._write, attempt, decision))

    def _write(self, attempt: Attempt | None, decision: Decision) -> None:
        if attempt:
            self._storage.attempts.end(attempt, accepted=bool(decision), actor=self._key)
        self._storage.audit.record_decision(self._subject, decision, actor=self._key, watch=self._watch)

    def _abandon(self) -> None:
        try:
            for attempt in self._open:
                self._storage.attempts.end(attempt, accepted=False, actor=self._key)
        except VisavisError as error:  # an attempt left open in the store counts as failed too
            log.warning("cannot close an abandoned attempt", extra={"error": str(error)})
