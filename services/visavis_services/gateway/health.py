"""The standard health service. It asks the service when it is asked, so an idle server does no work for it."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse, HealthListResponse

from visavis_services.service.service import Service

LIVENESS = "liveness"
"""The name to probe for whether the process answers at all. The empty name and the API's report readiness."""
_WATCH_S = 1.0


class Health:
    def __init__(self, service: Service, api_name: str) -> None:
        self._service, self._names = service, ("", api_name, LIVENESS)

    async def Check(self, request: HealthCheckRequest, context: Any) -> HealthCheckResponse:
        response = await self._answer(request.service)
        if response.status == HealthCheckResponse.SERVICE_UNKNOWN:
            await context.abort(grpc.StatusCode.NOT_FOUND, f"no such service; ask about one of {self._names}")
        return response

    async def List(self, request: object, context: Any) -> HealthListResponse:
        return HealthListResponse(statuses={name: await self._answer(name) for name in self._names})

    async def Watch(self, request: HealthCheckRequest, context: Any) -> AsyncIterator[HealthCheckResponse]:
        latest = None
        while True:
            if (response := await self._answer(request.service)) != latest:
                yield (latest := response)
            await asyncio.sleep(_WATCH_S)

    async def _answer(self, name: str) -> HealthCheckResponse:
        if name not in self._names:
            return HealthCheckResponse(status=HealthCheckResponse.SERVICE_UNKNOWN)
        serving = name == LIVENESS or await self._service.ready()
        return HealthCheckResponse(status=HealthCheckResponse.SERVING if serving else HealthCheckResponse.NOT_SERVING)
