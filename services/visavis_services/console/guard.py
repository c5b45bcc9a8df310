"""Keeps other sites from using the console, and the page from loading anything of theirs."""

from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from visavis_client.addresses import Address

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' blob:; media-src blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class SameOrigin:
    """With `loopback_only` the host must be a loopback name too, or a site could point its own name at this machine."""

    def __init__(self, app: ASGIApp, loopback_only: bool) -> None:
        self._app, self._loopback_only = app, loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if not self._allows(Headers(scope=scope)):
            refusal = PlainTextResponse("the console answers only its own page; open it at its own address", 403)
            app = WebSocketClose() if scope["type"] == "websocket" else refusal
        await app(scope, receive, send_with_headers)

    def _allows(self, headers: Headers) -> bool:
        host = headers.get("host", "")
        try:
            if "origin" in headers and URL(headers["origin"]).netloc != host:
                return False
            return not self._loopback_only or Address(URL(f"//{host}").hostname or "", 0).loopback
        except ValueError:
            return False
