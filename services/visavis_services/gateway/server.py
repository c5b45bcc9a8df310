"""The gRPC server and its transport settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from visavis.errors import BadInputError
from visavis.limits import MAX_MESSAGE_BYTES
from visavis_api.v1 import visavis_pb2, visavis_pb2_grpc
from visavis_client.addresses import Address
from visavis_services.gateway.authentication import Authentication
from visavis_services.gateway.health import Health
from visavis_services.gateway.servicer import Servicer
from visavis_services.service.service import Service
from visavis_services.serving.listening import Tls

API_NAME = visavis_pb2.DESCRIPTOR.services_by_name["VisavisService"].full_name
_STOP_S = 2.0  # for the last statuses to go out
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Left to itself, gRPC widens the window until it buffers some 20 MB of each recording that is being slowed down.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 1 << 20),
    # Pings find clients that vanished, whose watches on named cameras would otherwise never end.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
)


@asynccontextmanager
async def gateway(service: Service, address: Address, tls: Tls | None) -> AsyncIterator[Address]:
    """Serves while the block runs. Yields the address with the port that was bound."""
    server = grpc.aio.server(interceptors=[Authentication(service)], options=_OPTIONS)
    visavis_pb2_grpc.add_VisavisServiceServicer_to_server(Servicer(service), server)
    health_pb2_grpc.add_HealthServicer_to_server(Health(service, API_NAME), server)
    health_name = health_pb2.DESCRIPTOR.services_by_name["Health"].full_name
    reflection.enable_server_reflection((API_NAME, health_name, reflection.SERVICE_NAME), server)
    try:
        if tls:
            port = server.add_secure_port(str(address), _credentials(tls))
        else:
            port = server.add_insecure_port(str(address))
    except RuntimeError:
        raise BadInputError(f"cannot listen on {address}; choose another address with --listen") from None
    await server.start()
    try:
        yield replace(address, port=port)
    finally:
        await server.stop(_STOP_S)


def _credentials(tls: Tls) -> grpc.ServerCredentials:
    client_ca = tls.client_ca.read_bytes() if tls.client_ca else None
    identity = (tls.key.read_bytes(), tls.certificate.read_bytes())
    return grpc.ssl_server_credentials([identity], client_ca, require_client_auth=client_ca is not None)
