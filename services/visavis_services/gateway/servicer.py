"""The methods of visavis.proto. Each translates, and leaves every rule to the service."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from visavis.errors import BadInputError, DeadlineError, VisavisError
from visavis.limits import MAX_IDLE_S
from visavis.media.chunks import Item
from visavis_api.v1 import visavis_pb2 as pb
from visavis_api.v1.visavis_pb2_grpc import VisavisServiceServicer
from visavis_client.wire import requests, responses
from visavis_client.wire.status import encode_error
from visavis_services.gateway.authentication import caller
from visavis_services.service.outcomes import observed
from visavis_services.service.service import Service
from visavis_services.storage.keys import ApiKey


class Servicer(VisavisServiceServicer):
    def __init__(self, service: Service) -> None:
        self._service = service

    async def Enroll(self, _requests: object, context: Any) -> None:  # type: ignore[override]
        send = partial(_send, context, pb.EnrollResponse)
        async with _call("Enroll", context) as key:
            start = requests.decode_enrol_start(await _start(context))
            await send(await self._service.enroll(key, start, _items(context), send))

    async def Verify(self, _requests: object, context: Any) -> None:  # type: ignore[override]
        send = partial(_send, context, pb.VerifyResponse)
        async with _call("Verify", context) as key:
            start = requests.decode_verify_start(await _start(context))
            await send(await self._service.verify(key, start, _items(context), send))

    async def Compare(self, request: pb.CompareRequest, context: Any) -> pb.CompareResponse:
        async with _call("Compare", context) as key:
            reference = requests.decode_recording("reference", request.reference)
            probe = requests.decode_recording("probe", request.probe)
            fmr = request.fmr if request.HasField("fmr") else None
            decision = await self._service.compare(key, reference, probe, fmr)
            return pb.CompareResponse(**responses.encode_answer(decision))

    async def GetSubject(self, request: pb.GetSubjectRequest, context: Any) -> pb.GetSubjectResponse:
        async with _call("GetSubject", context) as key:
            subject = await self._service.subjects.get(key, request.subject)
            return pb.GetSubjectResponse(subject=responses.encode_subject(subject))

    async def ListSubjects(self, request: pb.ListSubjectsRequest, context: Any) -> pb.ListSubjectsResponse:
        async with _call("ListSubjects", context) as key:
            page = await self._service.subjects.page(key, request.search, request.page_token, request.page_size)
            return responses.encode_page(page)

    async def DeleteSubject(self, request: pb.DeleteSubjectRequest, context: Any) -> pb.DeleteSubjectResponse:
        async with _call("DeleteSubject", context) as key:
            await self._service.subjects.delete(key, request.subject)
            return pb.DeleteSubjectResponse()

    async def ResetFailures(self, request: pb.ResetFailuresRequest, context: Any) -> pb.ResetFailuresResponse:
        async with _call("ResetFailures", context) as key:
            await self._service.subjects.unlock(key, request.subject)
            return pb.ResetFailuresResponse()

    async def GetStatus(self, request: pb.GetStatusRequest, context: Any) -> pb.GetStatusResponse:
        async with _call("GetStatus", context) as key:
            return responses.encode_status(await self._service.status(key))


@asynccontextmanager
async def _call(method: str, context: Any) -> AsyncIterator[ApiKey]:
    key = caller.get()
    try:
        with observed(method, key.id):
            try:
                yield key
            except DecodeError:
                raise BadInputError("a message is not valid protobuf; encode it by visavis.proto") from None
    except VisavisError as error:
        await _delivered(context.abort_with_status(encode_error(error)))


async def _start(context: Any) -> Any:
    # grpc.aio would add the headers to the first write, and again to an error that overtakes it, which hangs the call.
    await _delivered(context.send_initial_metadata(()))
    try:
        first = await asyncio.wait_for(context.read(), MAX_IDLE_S)
    except TimeoutError:
        raise DeadlineError(f"the stream sent nothing for {MAX_IDLE_S:g} s; send `start` at once") from None
    if first is grpc.aio.EOF or not first.HasField("start"):
        raise BadInputError("the stream does not begin with `start`; send that before any frame")
    return first.start


async def _items(context: Any) -> AsyncIterator[Item]:
    read, decode, end = context.read, requests.decode_items, grpc.aio.EOF
    while (request := await read()) is not end:
        for item in decode(request):
            yield item


async def _send(context: Any, kind: Callable[..., object], answer: responses.Answer) -> None:
    await _delivered(context.write(kind(**responses.encode_answer(answer))))


async def _delivered(sending: Awaitable[None]) -> None:
    try:
        await sending
    except grpc.aio.InternalError:  # the client has gone, and gRPC is about to cancel this call
        raise asyncio.CancelledError from None
