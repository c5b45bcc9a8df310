"""`python -m visavis_services.node`: the start commands of a cluster's machines.

A bare `ray start` queries cloud metadata addresses, posts a usage report, lets anyone in and spills payloads to disk.
"""

import os
import socket
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from visavis_actors.private_ray import private_environment
from visavis_services.cli.options import DEFAULT_ADDRESS, FILE, option, together

_RAY_START = (
    *("--disable-usage-stats", "--include-log-monitor=false"),
    *("--num-gpus=0", '--resources={"TPU": 0}'),  # or Ray would ask a cloud machine's metadata service
    f"--object-store-memory={80 << 20}",  # payloads travel inline
    *("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"),
)

placement = together(
    option("--ray-address", required=True, metavar="HOST:PORT", help="Where the head listens."),
    option("--node-ip", metavar="IP", help="Where other nodes reach this one.  [default: the host name's address]"),
    option("--node-port", type=int, default=0, help="The node manager's port, for probes.  [default: any]"),
)


@click.group()
def node() -> None:
    """Start one machine of a cluster. Every machine needs the same RAY_AUTH_TOKEN."""


@node.command()
@placement
def head(ray_address: str, **place: Any) -> None:
    """Run Ray's head, which holds no actor."""
    port = ray_address.rpartition(":")[2]
    settings = ("--head", f"--port={port}", "--include-dashboard=false", "--no-monitor", "--num-cpus=0", "--block")
    _start_ray(*settings, **place)


@node.command()
@placement
@option("--node-cores", type=click.IntRange(1), help="Cores to offer the actors.  [default: all]")
def worker(ray_address: str, node_cores: int | None, **place: Any) -> None:
    """Run a node for actors."""
    cores = [f"--num-cpus={node_cores}"] if node_cores else []
    _start_ray(f"--address={ray_address}", *cores, "--block", **place)


@node.command(context_settings={"ignore_unknown_options": True})
@placement
@click.argument("serve_options", nargs=-1, type=click.UNPROCESSED)
def gateway(ray_address: str, serve_options: tuple[str, ...], **place: Any) -> None:
    """Join as a node that holds no actor, then run `visavis serve`: Ray needs a node beside each of its clients."""
    environment = dict(os.environ)
    with redirect_stdout(sys.stderr):
        _start_ray(f"--address={ray_address}", "--num-cpus=0", **place)
    serve = [sys.executable, "-m", "visavis_services", "serve", "--ray-address", ray_address, *serve_options]
    os.execve(sys.executable, serve, environment)


@node.command()
@option("--listen", default=DEFAULT_ADDRESS, metavar="HOST:PORT", help="As given to the gateway.")
@option("--tls-cert", type=FILE, help="As given to the gateway.")
@option("--tls-key", type=FILE, help="As given to the gateway.")
@option("--tls-ca", type=FILE, help="The authority that signed that certificate.  [default: the public ones]")
def ready(listen: str, tls_cert: Path | None, tls_key: Path | None, tls_ca: Path | None) -> None:
    """Exit with 0 if this machine's gateway is ready. Kubernetes' own gRPC probe cannot speak TLS."""
    import grpc
    from cryptography import x509
    from grpc_health.v1 import health_pb2, health_pb2_grpc

    address = listen.replace("0.0.0.0:", "127.0.0.1:")
    if tls_cert and tls_key:
        chain = tls_cert.read_bytes()
        names = x509.load_pem_x509_certificate(chain).extensions.get_extension_for_class(x509.SubjectAlternativeName)
        credentials = grpc.ssl_channel_credentials(tls_ca.read_bytes() if tls_ca else None, tls_key.read_bytes(), chain)
        name = str(names.value[0].value).replace("*", "probe")
        channel = grpc.secure_channel(address, credentials, [("grpc.ssl_target_name_override", name)])
    else:
        channel = grpc.insecure_channel(address)
    try:
        status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=3).status
    except grpc.RpcError as error:
        raise click.ClickException(f"the gateway at {address} does not answer ({error.code().name})") from None
    if status != health_pb2.HealthCheckResponse.SERVING:
        raise click.ClickException("the gateway's actors or its store are not ready; see its log")


def _start_ray(*settings: str, node_ip: str | None, node_port: int) -> None:
    if not os.environ.get("RAY_AUTH_TOKEN"):
        raise click.ClickException("RAY_AUTH_TOKEN is not set; give every machine the same `openssl rand -hex 32`")
    ip = node_ip or socket.gethostbyname(socket.gethostname())
    os.environ.update(private_environment(Path(tempfile.mkdtemp(prefix="visavis-node-"))), RAY_AUTH_MODE="token")
    # Even when told its address, Ray looks it up by aiming a socket at a public DNS server. The variable stops that in
    # the processes that it starts, which only print the answer. This one must go on as part of a cluster.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from ray._private import ray_constants, services
    from ray.scripts.scripts import start

    ray_constants.ENABLE_RAY_CLUSTER = True
    vars(services)["node_ip_address_from_perspective"] = lambda _address=None: ip
    arguments = [*_RAY_START, f"--node-ip-address={ip}", f"--node-manager-port={node_port}", *settings]
    try:
        start.main(arguments, standalone_mode=False)
    except Exception as error:  # Ray's failures share no base class
        cause = str(error).partition("\n")[0]
        raise click.ClickException(f"Ray did not start ({cause}); check --ray-address and RAY_AUTH_TOKEN") from error


if __name__ == "__main__":
    node()
