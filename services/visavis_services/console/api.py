"""The console's questions about subjects and the server. Answers are the gRPC messages as JSON."""

from collections.abc import Awaitable, Callable
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from visavis import errors
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client.wire import responses
from visavis_services.service.outcomes import observed
from visavis_services.service.service import Service
from visavis_services.storage.keys import ApiKey

_PAGE = 50
_HTTP_STATUS = {
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.BadInputError: 400,
    errors.LimitError: 400,
    errors.UnavailableError: 503,
}


def as_json(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def error_json(error: errors.VisavisError) -> dict[str, Any]:
    return {"error": {"reason": error.reason, "message": str(error)}}


def routes(service: Service) -> list[Route]:
    """Subject ids travel in the query, where a slash or a dot means nothing."""

    async def status(key: ApiKey, _request: Request) -> Message:
        return responses.encode_status(await service.status(key))

    async def page(key: ApiKey, request: Request) -> Message:
        search, token = (request.query_params.get(name, "") for name in ("search", "token"))
        return responses.encode_page(await service.subjects.page(key, search, token, _PAGE))

    async def delete(key: ApiKey, request: Request) -> Message:
        await service.subjects.delete(key, request.query_params.get("subject", ""))
        return pb.DeleteSubjectResponse()

    async def unlock(key: ApiKey, request: Request) -> Message:
        await service.subjects.unlock(key, request.query_params.get("subject", ""))
        return pb.ResetFailuresResponse()

    def route(verb: str, path: str, method: str, answer: Callable[[ApiKey, Request], Awaitable[Message]]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                key = await service.authenticate(request.headers.get("authorization", ""))
                with observed(method, key.id):
                    return JSONResponse(as_json(await answer(key, request)))
            except errors.VisavisError as error:
                return JSONResponse(error_json(error), _HTTP_STATUS.get(type(error), 500))

        return Route(path, endpoint, methods=[verb])

    return [
        route("GET", "/api/status", "GetStatus", status),
        route("GET", "/api/subjects", "ListSubjects", page),
        route("DELETE", "/api/subjects", "DeleteSubject", delete),
        route("DELETE", "/api/failures", "ResetFailures", unlock),
    ]
