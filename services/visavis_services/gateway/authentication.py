"""Every call but health needs a key, and is refused before any of its messages is read."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

import grpc

from visavis.errors import VisavisError
from visavis_client.wire.status import encode_error
from visavis_services.service.service import Service
from visavis_services.storage.keys import ApiKey

caller: ContextVar[ApiKey] = ContextVar("caller")
"""The key of the call that is being handled."""

_HEALTH = "/grpc.health.v1.Health/"


class Authentication(grpc.aio.ServerInterceptor):
    def __init__(self, service: Service) -> None:
        self._service = service

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        if not handler_call_details.method.startswith(_HEALTH):
            header = dict(handler_call_details.invocation_metadata).get("authorization", "")
            try:
                caller.set(await self._service.authenticate(str(header)))
            except VisavisError as error:
                return _refusal(error)
        return await continuation(handler_call_details)


def _refusal(error: VisavisError) -> Any:
    async def refuse(_requests: object, context: Any) -> None:
        await context.abort_with_status(encode_error(error))

    return grpc.stream_stream_rpc_method_handler(refuse)
