"""The console's HTTP server, on the gateway's event loop."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from visavis.limits import MAX_MESSAGE_BYTES
from visavis_client.addresses import Address
from visavis_services.console import api, bridge
from visavis_services.console.guard import SameOrigin
from visavis_services.service.service import Service
from visavis_services.serving.listening import Tls, reported, reserve

_STOP_S = 2


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to `serve`, which drains the streams first."""
        yield


@asynccontextmanager
async def console(service: Service, address: Address, tls: Tls | None, proxied: bool) -> AsyncIterator[Address]:
    """Serves while the block runs. Yields the address with the port that was bound."""
    protected = bool(tls) or proxied
    page = Mount("/", StaticFiles(packages=[(__package__, "static")], html=True))
    app = Starlette(routes=[*api.routes(service), *bridge.routes(service), page])
    config = uvicorn.Config(
        SameOrigin(app, loopback_only=not protected),
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # the frames are compressed already
        timeout_graceful_shutdown=_STOP_S,
        ssl_certfile=tls.certificate if tls else None,
        ssl_keyfile=tls.key if tls else None,
        ssl_ca_certs=str(tls.client_ca) if tls and tls.client_ca else None,
        ssl_cert_reqs=ssl.CERT_REQUIRED if tls and tls.client_ca else ssl.CERT_NONE,
    )
    config.load()
    server = _Server(config)
    with reserve(address, "--console", protected) as listener:
        with reported(address, "--console"):
            listener.listen()
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield replace(address, port=listener.getsockname()[1])
        finally:
            server.should_exit = True
            await running
