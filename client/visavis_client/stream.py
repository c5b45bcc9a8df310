"""One running Enroll or Verify call."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Generic, NoReturn, Self, TypeVar, cast

import grpc

from visavis.decision.results import Decision
from visavis.errors import VisavisError
from visavis.media.chunks import Item
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client.bundling import bundled
from visavis_client.calls import Enrolment, Opened
from visavis_client.connection import Connection
from visavis_client.wire.requests import encode_bundle, encode_item
from visavis_client.wire.responses import decode_answer
from visavis_client.wire.status import decode_error

Update = TypeVar("Update", covariant=True)
Result = TypeVar("Result", covariant=True)


class Stream(Generic[Update, Result]):
    """Frames go out in the background. Iterating yields the server's updates, and the result last.

    Use it in a `with` block, so that leaving early cancels the call and releases the cameras.
    """

    def __init__(
        self,
        connection: Connection,
        start: pb.EnrollRequest | pb.VerifyRequest,
        items: Iterable[Item],
        release: Callable[[], None],
        timeout: float | None,
    ) -> None:
        self._server = str(connection.address)
        self._answered = threading.Event()
        self._cancelled = False
        self._source_error: BaseException | None = None
        self._result: Decision | Enrolment | None = None
        method: Any = connection.stub.Enroll if isinstance(start, pb.EnrollRequest) else connection.stub.Verify
        requests = self._requests(start, items)
        self._call = method(requests, timeout=timeout, metadata=connection.metadata())
        self._call.add_done_callback(lambda _: self._answered.set())
        self._call.add_done_callback(lambda _: release())
        try:
            self._read()  # `opened`, or the refusal
        except BaseException:
            self.cancel()
            raise
        self._answered.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Update | Result:
        while self._result is None and not self._cancelled:
            answer = self._read()
            if isinstance(answer, Decision | Enrolment):
                self._result = answer
                with suppress(grpc.RpcError):  # await the status, or the server would log a cancelled call
                    next(self._call, None)
            if answer is not None and not isinstance(answer, Opened):
                return cast(Update | Result, answer)
        raise StopIteration

    def __bool__(self) -> NoReturn:
        raise TypeError("a stream is not a decision; test its result()")

    def result(self) -> Result:
        """Waits for the end, skipping updates."""
        with self:
            for _ in self:
                pass
        if self._result is None:
            raise VisavisError("the call was cancelled before it had a result")
        return cast(Result, self._result)

    def cancel(self) -> None:
        """Abandons the call and ends the iteration, from any thread. An unfinished enrolment stores nothing."""
        self._cancelled = True
        self._call.cancel()

    def _read(self) -> object:
        try:
            return decode_answer(next(self._call))
        except StopIteration:
            raise VisavisError(f"{self._server} ended the call without a result; try again") from None
        except grpc.RpcError as failure:
            if self._cancelled:
                return None
            raise self._source_error or decode_error(failure, self._server) from None

    def _requests(self, start: Any, items: Iterable[Item]) -> Iterator[pb.EnrollRequest | pb.VerifyRequest]:
        """Runs in a thread of gRPC's."""
        yield start
        self._answered.wait()
        if self._call.done():
            return
        try:
            watching = isinstance(start, pb.VerifyRequest) and start.start.watch
            for item in bundled(items) if watching else items:
                yield encode_bundle(item) if isinstance(item, list) else encode_item(type(start), item)
        except Exception as error:
            # Merely returning would tell the server that the material is complete.
            self._source_error = error
            self._call.cancel()
