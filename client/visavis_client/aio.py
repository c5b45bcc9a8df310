"""The asyncio client.

It drives the blocking client from threads. Reading files and cameras blocks in any case, and grpc.aio's client replaces
the server's status with INTERNAL when a write crosses the end of a call, as it does whenever a decision comes early.
"""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NoReturn, Self, TypeAlias, TypeVar, Unpack

from visavis.decision.results import Decision, Event, Progress
from visavis.media.chunks import Camera, Item
from visavis_client.calls import Enrolment, Prepared, ServerStatus, Subject
from visavis_client.client import QUICK_TIMEOUT_S, Client, EnrolOptions, Source, VerifyOptions
from visavis_client.connection import Settings
from visavis_client.stream import Result, Stream, Update

T = TypeVar("T")
AsyncSource: TypeAlias = "Source | AsyncIterable[Any] | AsyncPrepared"
_MAX_CALLS = 4096  # a thread is made only when a call needs one


@dataclass(frozen=True, slots=True)
class AsyncPrepared:
    """`Prepared`, with items that are awaited."""

    cameras: tuple[Camera, ...]
    items: AsyncIterable[Item]


class AsyncStream(Generic[Update, Result]):
    """`Stream`, for `async for`."""

    def __init__(self, stream: Stream[Update, Result], threads: ThreadPoolExecutor) -> None:
        self._stream, self._threads = stream, threads

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update | Result:
        if (update := await asyncio.wrap_future(self._threads.submit(next, self._stream, None))) is None:
            raise StopAsyncIteration
        return update

    def __bool__(self) -> NoReturn:
        raise TypeError("a stream is not a decision; test its awaited result()")

    async def result(self) -> Result:
        return await asyncio.wrap_future(self._threads.submit(self._stream.result))

    def cancel(self) -> None:
        self._stream.cancel()


class AsyncClient:
    """`Client`, for asyncio. A source may also be an async iterable of frames. Cancelling a task cancels its stream."""

    def __init__(self, server: str | None = None, **settings: Unpack[Settings]) -> None:
        self._client = Client(server, **settings)
        self._threads = ThreadPoolExecutor(_MAX_CALLS, "visavis-client")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.to_thread(self._client.close)
        self._threads.shutdown(wait=False)

    async def enroll(self, subject: str, *sources: AsyncSource, **options: Unpack[EnrolOptions]) -> Enrolment:
        async with self.enroll_stream(subject, *sources, **options) as stream:
            return await stream.result()

    async def verify(self, subject: str, *sources: AsyncSource, **options: Unpack[VerifyOptions]) -> Decision:
        async with self.verify_stream(subject, *sources, **options) as stream:
            return await stream.result()

    def enroll_stream(
        self, subject: str, *sources: AsyncSource, **options: Unpack[EnrolOptions]
    ) -> AbstractAsyncContextManager[AsyncStream[Progress, Enrolment]]:
        return self._stream(partial(self._client.enroll_stream, subject, **options), sources)

    def verify_stream(
        self, subject: str, *sources: AsyncSource, **options: Unpack[VerifyOptions]
    ) -> AbstractAsyncContextManager[AsyncStream[Progress, Decision]]:
        return self._stream(partial(self._client.verify_stream, subject, **options), sources)

    def watch(
        self, subject: str, *sources: AsyncSource, **options: Unpack[VerifyOptions]
    ) -> AbstractAsyncContextManager[AsyncStream[Progress | Event, Decision]]:
        return self._stream(partial(self._client.watch, subject, **options), sources)

    async def compare(
        self, reference: Source, probe: Source, *, fmr: float | None = None, timeout: float | None = None
    ) -> Decision:
        return await self._run(partial(self._client.compare, reference, probe, fmr=fmr, timeout=timeout))

    async def subject(self, subject: str, *, timeout: float | None = QUICK_TIMEOUT_S) -> Subject:
        return await self._run(partial(self._client.subject, subject, timeout=timeout))

    async def subjects(self, search: str = "") -> list[Subject]:
        return await self._run(lambda: list(self._client.subjects(search)))

    async def delete(self, subject: str, *, timeout: float | None = QUICK_TIMEOUT_S) -> None:
        await self._run(partial(self._client.delete, subject, timeout=timeout))

    async def unlock(self, subject: str, *, timeout: float | None = QUICK_TIMEOUT_S) -> None:
        await self._run(partial(self._client.unlock, subject, timeout=timeout))

    async def status(self, *, timeout: float | None = QUICK_TIMEOUT_S) -> ServerStatus:
        return await self._run(partial(self._client.status, timeout=timeout))

    async def _run(self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._threads.submit(function))

    @asynccontextmanager
    async def _stream(
        self, begin: Callable[..., Stream[Update, Result]], sources: Sequence[AsyncSource]
    ) -> AsyncIterator[AsyncStream[Update, Result]]:
        bridges: list[_Bridge] = []
        opening = self._threads.submit(begin, *(_blocking(source, bridges) for source in sources))
        try:
            yield AsyncStream(await asyncio.wrap_future(opening), self._threads)
        finally:
            opening.add_done_callback(_cancel_stream)  # at once, or when a stream that is still opening has opened
            for bridge in bridges:
                bridge.close()


def _cancel_stream(opening: Future[Stream[Any, Any]]) -> None:
    with suppress(Exception):  # it never opened
        opening.result().cancel()


def _blocking(source: AsyncSource, bridges: list["_Bridge"]) -> Source:
    if isinstance(source, AsyncPrepared):
        bridges.append(_Bridge(source.items))
        return Prepared(source.cameras, bridges[-1])
    if isinstance(source, AsyncIterable):
        bridges.append(_Bridge(source))
        return bridges[-1]
    return source


class _Bridge:
    """An async iterable of the running loop, for another thread to iterate."""

    def __init__(self, items: AsyncIterable[Any]) -> None:
        self._items, self._loop = aiter(items), asyncio.get_running_loop()
        self._closed = False
        self._waiting: asyncio.Task[Any] | None = None

    def __iter__(self) -> Iterator[Any]:
        while (item := asyncio.run_coroutine_threadsafe(self._next(), self._loop).result()) is not None:
            yield item

    def close(self) -> None:
        """The iterating thread gets `CancelledError`, and so cannot take this for the end of the material."""
        self._closed = True
        if self._waiting:
            self._waiting.cancel()

    async def _next(self) -> Any:
        if self._closed:
            raise asyncio.CancelledError
        self._waiting = asyncio.current_task()
        return await anext(self._items, None)
