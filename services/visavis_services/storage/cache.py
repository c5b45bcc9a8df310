"""Sealed templates in Redis, by revision. The store names the revision, so an old entry is never asked for."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from visavis.errors import BadInputError

log = logging.getLogger(__name__)
Result = TypeVar("Result")

PREFIX = "visavis:template:"
_KEEP_S = 3600
_TIMEOUT_S = 0.2
_REST_S = 5.0


class Cache:
    """Never raises once made. After a failure it leaves Redis alone for a few seconds. Without a URL it is empty."""

    def __init__(self, url: str | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._resting_until = 0.0
        self._unerased: set[str] = set()
        self._redis = _connect(url) if url else None

    @property
    def configured(self) -> bool:
        return self._redis is not None

    def get(self, revision: str) -> bytes | None:
        found = self._call(lambda client: client.get(PREFIX + revision))
        return found if isinstance(found, bytes) else None

    def put(self, revision: str, sealed: bytes) -> None:
        self._call(lambda client: client.set(PREFIX + revision, sealed, ex=_KEEP_S))

    def erase(self, revision: str) -> None:
        """Now, or as soon as Redis answers again."""
        if self.configured:
            self._unerased.add(revision)
            self.answers()

    def answers(self) -> bool:
        return bool(self._call(lambda client: client.ping()))

    def close(self) -> None:
        if self._redis:
            self._redis.close()

    def _call(self, request: Callable[[redis.Redis], Result]) -> Result | None:
        if self._redis is None or self._clock() < self._resting_until:
            return None
        try:
            if revisions := self._unerased.copy():
                self._redis.delete(*(PREFIX + revision for revision in revisions))
                self._unerased -= revisions
            result = request(self._redis)
        except (redis.RedisError, OSError) as error:
            if not self._resting_until:
                log.warning("Redis is not answering (%s); reading templates from the store", error)
            self._resting_until = self._clock() + _REST_S
            return None
        self._resting_until = 0.0
        return result


def _connect(url: str) -> redis.Redis:
    try:
        return redis.Redis.from_url(
            url, socket_timeout=_TIMEOUT_S, socket_connect_timeout=_TIMEOUT_S, retry=Retry(NoBackoff(), 0)
        )
    except ValueError:
        raise BadInputError("cannot use the Redis URL; write redis://HOST:PORT, rediss://… or unix:///SOCKET") from None
