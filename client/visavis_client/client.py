"""The blocking client."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, Unpack

from visavis.decision.results import Decision, Event, Progress
from visavis.errors import BadInputError, LimitError
from visavis.ids import canonical_id
from visavis.limits import MAX_CHUNK_BYTES
from visavis.media.chunks import Chunk, Item
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client.calls import (
    Enrolment,
    EnrolMode,
    EnrolStart,
    Prepared,
    ServerStatus,
    Subject,
    SubjectPage,
    VerifyStart,
)
from visavis_client.connection import Connection, Settings
from visavis_client.stream import Stream
from visavis_client.wire import requests, responses

if TYPE_CHECKING:
    from visavis.media.sources import SourceLike

Source: TypeAlias = "SourceLike | Prepared"
QUICK_TIMEOUT_S = 30.0


class StreamOptions(TypedDict, total=False):
    realtime: bool
    """Pace files by their timestamps and treat them as live cameras."""
    timeout: float | None
    """Seconds for the whole call."""


class EnrolOptions(StreamOptions, total=False):
    add: bool
    replace: bool
    consent: bool
    """You confirm that the person agreed. The audit log records it."""


class VerifyOptions(StreamOptions, total=False):
    fmr: float | None
    liveness: bool | None


class Client:
    """One connection, which any number of threads may share. Each source is one camera.

    Failures are raised as the classes in `visavis.errors`.
    """

    def __init__(self, server: str | None = None, **settings: Unpack[Settings]) -> None:
        self._connection = Connection(server, settings)
        self._stub, self._call = self._connection.stub, self._connection.call

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels every running call."""
        self._connection.channel.close()

    def enroll(self, subject: str, *sources: Source, **options: Unpack[EnrolOptions]) -> Enrolment:
        return self.enroll_stream(subject, *sources, **options).result()

    def verify(self, subject: str, *sources: Source, **options: Unpack[VerifyOptions]) -> Decision:
        """The decision is true only for an accept."""
        return self.verify_stream(subject, *sources, **options).result()

    def enroll_stream(
        self, subject: str, *sources: Source, **options: Unpack[EnrolOptions]
    ) -> Stream[Progress, Enrolment]:
        """`enroll`, with its progress."""
        _check_names(options, EnrolOptions)
        add, replace = options.get("add"), options.get("replace")
        if add and replace:
            raise BadInputError("an enrolment cannot both add and replace; choose one")
        mode = EnrolMode.ADD if add else EnrolMode.REPLACE if replace else EnrolMode.NEW
        with _opened(sources, options.get("realtime", False)) as (material, release):
            start = EnrolStart(canonical_id(subject), material.cameras, mode, options.get("consent", False))
            message = requests.encode_enrol_start(start)
            return Stream(self._connection, message, material.items, release, options.get("timeout"))

    def verify_stream(
        self, subject: str, *sources: Source, **options: Unpack[VerifyOptions]
    ) -> Stream[Progress, Decision]:
        """`verify`, with its progress."""
        return self._verify(subject, sources, False, options)

    def watch(
        self, subject: str, *sources: Source, **options: Unpack[VerifyOptions]
    ) -> Stream[Progress | Event, Decision]:
        """Keeps checking until the cameras end. The decision is the state in which the watch ended."""
        return self._verify(subject, sources, True, options)

    def compare(
        self, reference: Source, probe: Source, *, fmr: float | None = None, timeout: float | None = None
    ) -> Decision:
        """Whether two photos or short clips show one person. Stores nothing and never checks liveness."""
        first, second = _recordings(reference, probe)
        request = pb.CompareRequest(reference=first, probe=second, fmr=fmr)
        return responses.decode_decision(self._call(self._stub.Compare, request, timeout).decision)

    def subject(self, subject: str, *, timeout: float | None = QUICK_TIMEOUT_S) -> Subject:
        request = pb.GetSubjectRequest(subject=canonical_id(subject))
        return responses.decode_subject(self._call(self._stub.GetSubject, request, timeout).subject)

    def subjects(self, search: str = "") -> Iterator[Subject]:
        """All subjects whose id contains `search`, in order."""
        page = self.subject_page(search)
        yield from page.subjects
        while page.next_page_token:
            page = self.subject_page(search, page.next_page_token)
            yield from page.subjects

    def subject_page(
        self, search: str = "", token: str = "", size: int = 1000, *, timeout: float | None = QUICK_TIMEOUT_S
    ) -> SubjectPage:
        request = pb.ListSubjectsRequest(search=search, page_token=token, page_size=size)
        return responses.decode_page(self._call(self._stub.ListSubjects, request, timeout))

    def delete(self, subject: str, *, timeout: float | None = QUICK_TIMEOUT_S) -> None:
        """Erases the template and ends the subject's running streams."""
        self._call(self._stub.DeleteSubject, pb.DeleteSubjectRequest(subject=canonical_id(subject)), timeout)

    def unlock(self, subject: str, *, timeout: float | None = QUICK_TIMEOUT_S) -> None:
        """Sets the count of failed attempts to zero."""
        self._call(self._stub.ResetFailures, pb.ResetFailuresRequest(subject=canonical_id(subject)), timeout)

    def status(self, *, timeout: float | None = QUICK_TIMEOUT_S) -> ServerStatus:
        return responses.decode_status(self._call(self._stub.GetStatus, pb.GetStatusRequest(), timeout))

    def _verify(
        self, subject: str, sources: Sequence[Source], watch: bool, options: VerifyOptions
    ) -> Stream[Any, Decision]:
        _check_names(options, VerifyOptions)
        with _opened(sources, options.get("realtime", False)) as (material, release):
            fmr, liveness = options.get("fmr"), options.get("liveness")
            start = VerifyStart(canonical_id(subject), material.cameras, watch, fmr, liveness)
            message = requests.encode_verify_start(start)
            return Stream(self._connection, message, material.items, release, options.get("timeout"))


def _check_names(options: StreamOptions, kind: type[StreamOptions]) -> None:
    """Python does not check a TypedDict, and a misspelt `fmr` must not pass in silence."""
    if unknown := options.keys() - kind.__annotations__:
        raise TypeError(f"unknown option {unknown.pop()!r}; use {', '.join(kind.__annotations__)}")


@contextmanager
def _opened(sources: Sequence[Source], realtime: bool) -> Iterator[tuple[Prepared, Callable[[], None]]]:
    """The sources as chunks, and the function that releases them. They stay open unless the block fails."""
    if len(sources) == 1 and isinstance(sources[0], Prepared):
        yield sources[0], lambda: None
        return
    from visavis.media.feed import Feed  # FFmpeg and Pillow take longer to import than a call about subjects takes

    plain = [source for source in sources if not isinstance(source, Prepared)]
    if len(plain) < len(sources):
        raise BadInputError("Prepared holds all of a call's cameras; give it as the only source")
    feed = Feed(plain, realtime)
    try:
        yield Prepared(feed.cameras, feed), feed.close
    except BaseException:
        feed.close()
        raise


def _recordings(*sources: Source) -> Iterator[pb.Recording]:
    room = MAX_CHUNK_BYTES
    for source in sources:
        with _opened([source], False) as (material, _):
            if len(material.cameras) != 1 or material.cameras[0].live:
                raise BadInputError("compare takes one photo or clip a side; for cameras use enroll and verify")
            items: list[Item] = []
            for item in material.items:
                room -= len(item.data) if isinstance(item, Chunk) else 0
                if room < 0:
                    raise LimitError(f"compare takes {MAX_CHUNK_BYTES >> 20} MiB in all; use enroll and verify")
                items.append(item)
        yield requests.encode_recording(Prepared(material.cameras, items))
