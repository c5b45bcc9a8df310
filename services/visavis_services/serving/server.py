"""Starts the parts in order, and stops them in reverse."""

import asyncio
import gc
import logging
import signal
from contextlib import AsyncExitStack, ExitStack, closing
from dataclasses import replace

from prometheus_client import start_http_server

from visavis.media.cameras_file import read_cameras
from visavis.models import locate_models
from visavis.world import World, choose_world
from visavis_client.addresses import Address
from visavis_services.gateway.server import gateway
from visavis_services.service.service import Service
from visavis_services.serving.listening import Tls, reported, reserve
from visavis_services.serving.logs import configure_logging
from visavis_services.serving.settings import Settings
from visavis_services.storage.folder import ADMIN_KEY
from visavis_services.storage.store import Storage
from visavis_services.storage.worlds import StoredWorld

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Runs until SIGTERM or SIGINT. Whatever can be refused cheaply is refused before Ray starts."""
    configure_logging(settings.log_level)
    tls = Tls.checked(settings.tls_cert, settings.tls_key, settings.tls_client_ca)
    protected = bool(tls) or settings.behind_tls_proxy
    with ExitStack() as parts:
        # Ray's processes take some twenty free ports, from a range that includes the default of --listen.
        ports = parts.enter_context(ExitStack())
        for flag in ("listen", "console", "metrics"):
            if address := getattr(settings, flag):
                ports.enter_context(reserve(Address.parse(address), f"--{flag}", protected))
        cameras = read_cameras(settings.cameras) if settings.cameras else {}
        storage = parts.enter_context(
            Storage.open(
                settings.data_dir,
                settings.database_url,
                settings.redis_url,
                sealing_key_file=settings.sealing_key_file,
                max_failures=settings.max_failures,
                start_redis=True,
            )
        )
        world = _settled_world(settings, storage)
        policy = world.policy(settings.fmr, settings.liveness)
        model_files = locate_models(world, settings.models, policy.liveness)
        liveness = "passive" if policy.liveness else "off"
        summary = f"profile {world.profile}, false match rate {policy.fmr:g}, liveness {liveness}"
        log.info("starting with %s", summary, extra={"world": world.id, "data_dir": settings.data_dir})

        from visavis_actors.runtime import Runtime

        # Stopped halfway through its start, Ray leaves processes behind. So SIGTERM waits until it is up.
        stop = asyncio.Event()
        signal.signal(signal.SIGTERM, lambda *_: stop.set())
        runtime = Runtime.start(world, model_files, settings.ray_address, settings.max_cameras)
        parts.enter_context(closing(runtime))
        ports.close()
        asyncio.run(_answer(Service(runtime, storage, world, policy, cameras), settings, tls, summary, stop))
    log.info("stopped")


def _settled_world(settings: Settings, storage: Storage) -> World:
    """The world asked for, unless the stored templates need the stored one."""
    offered = choose_world(settings.profile, settings.world)
    record = StoredWorld(offered.id, offered.profile, offered.to_bytes())
    settled = storage.worlds.settle(record, named=settings.world is not None, profile=settings.profile)
    return offered if settled == record else World.from_bytes(settled.data)


async def _answer(service: Service, settings: Settings, tls: Tls | None, summary: str, stop: asyncio.Event) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    scheme = "https" if tls else "http"
    async with AsyncExitStack() as fronts:
        address = await fronts.enter_async_context(gateway(service, Address.parse(settings.listen), tls))
        lines = [f"ready on {address}", summary]
        if settings.console:
            from visavis_services.console.server import console

            front = console(service, Address.parse(settings.console), tls, settings.behind_tls_proxy)
            lines.append(f"console on {scheme}://{await fronts.enter_async_context(front)}")
            lines.append(f"sign in with an API key, such as the one in {settings.data_dir / ADMIN_KEY}")
        if settings.metrics:
            lines.append(f"metrics on {scheme}://{_start_metrics(Address.parse(settings.metrics), tls)}/metrics")
        gc.freeze()  # or each full collection walks all that was imported, and stalls every stream meanwhile
        print("\n".join(lines), flush=True)
        await stop.wait()
        log.info("draining", extra={"seconds": settings.drain})
        await service.drain(settings.drain)


def _start_metrics(address: Address, tls: Tls | None) -> Address:
    with reported(address, "--metrics"):
        server, _ = start_http_server(
            address.port,
            address.host,
            certfile=str(tls.certificate) if tls else None,
            keyfile=str(tls.key) if tls else None,
            client_cafile=str(tls.client_ca) if tls and tls.client_ca else None,
            client_auth_required=bool(tls and tls.client_ca),
        )
    return replace(address, port=server.server_port)
