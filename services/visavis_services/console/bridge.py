"""Enroll and Verify over a WebSocket, since a browser cannot stream gRPC.

A page can set no header on a WebSocket, so it offers the subprotocols `visavis` and its key. Its first message is an
`EnrollStart` or a `VerifyStart` as JSON. Each later one is binary: the camera's place in that list as one byte, the
time as a little-endian double, then a picture file. One without a picture ends the camera. The answers are the gRPC
responses as JSON, or an error.
"""

import asyncio
import struct
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from google.protobuf import json_format
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from visavis.decision.results import Decision
from visavis.errors import BadInputError, DeadlineError, VisavisError
from visavis.limits import MAX_IDLE_S
from visavis.media.chunks import Camera, Chunk, Encoding, End, Item
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client.wire import requests, responses
from visavis_services.console.api import as_json, error_json
from visavis_services.explanations import EXPLANATIONS
from visavis_services.service.outcomes import observed
from visavis_services.service.service import Service
from visavis_services.storage.keys import ApiKey

Start = TypeVar("Start", pb.EnrollStart, pb.VerifyStart)

SUBPROTOCOL = "visavis"
FRAME_HEADER = struct.Struct("<Bd")


def routes(service: Service) -> list[WebSocketRoute]:
    async def enroll(key: ApiKey, socket: WebSocket) -> None:
        start = requests.decode_enrol_start(await _start(socket, pb.EnrollStart()))
        send = partial(_send, socket, pb.EnrollResponse)
        await send(await service.enroll(key, start, _items(socket, start.cameras), send))

    async def verify(key: ApiKey, socket: WebSocket) -> None:
        start = requests.decode_verify_start(await _start(socket, pb.VerifyStart()))
        send = partial(_send, socket, pb.VerifyResponse)
        await send(await service.verify(key, start, _items(socket, start.cameras), send))

    def route(method: str, run: Callable[[ApiKey, WebSocket], Awaitable[None]]) -> WebSocketRoute:
        async def endpoint(socket: WebSocket) -> None:
            secret = "".join(socket.scope["subprotocols"][1:])
            with suppress(ConnectionError, WebSocketDisconnect):
                await socket.accept(SUBPROTOCOL)
                try:
                    key = await service.authenticate(f"Bearer {secret}")
                    with observed(method, key.id):
                        await run(key, socket)
                except VisavisError as error:
                    await socket.send_json(error_json(error))
                await socket.close()

        return WebSocketRoute(f"/api/{method.lower()}", endpoint)

    return [route("Enroll", enroll), route("Verify", verify)]


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise ConnectionResetError  # not the end of the material: nothing may be decided or stored on it
    content: str | bytes = message.get("bytes") or message.get("text") or b""
    return content


async def _start(socket: WebSocket, start: Start) -> Start:
    try:
        return json_format.Parse(await asyncio.wait_for(_receive(socket), MAX_IDLE_S), start)
    except TimeoutError:
        raise DeadlineError(f"the stream sent nothing for {MAX_IDLE_S:g} s; reload the page") from None
    except (json_format.ParseError, UnicodeError):
        raise BadInputError("the first message is not a start that this server knows; reload the page") from None


async def _items(socket: WebSocket, cameras: Sequence[Camera]) -> AsyncIterator[Item]:
    while True:
        message = await _receive(socket)
        if isinstance(message, str) or len(message) < FRAME_HEADER.size or message[0] >= len(cameras):
            raise BadInputError("a message is not a frame of a declared camera; reload the page")
        index, time = FRAME_HEADER.unpack_from(message)
        camera, picture = cameras[index].id, message[FRAME_HEADER.size :]
        yield Chunk(camera, time, Encoding.IMAGE, picture) if picture else End(camera)


async def _send(socket: WebSocket, kind: type[pb.EnrollResponse | pb.VerifyResponse], answer: responses.Answer) -> None:
    content = as_json(kind(**responses.encode_answer(answer)))
    if isinstance(answer, Decision):
        content["decision"]["explanation"] = EXPLANATIONS[answer.reason]
    try:
        await socket.send_json(content)
    except WebSocketDisconnect:
        raise ConnectionResetError from None
