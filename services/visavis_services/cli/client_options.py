"""The options of every command that calls a server."""

import os
from typing import TYPE_CHECKING, Any

import click

from visavis_services.cli import options

if TYPE_CHECKING:
    from visavis_client import Client

connection = options.together(
    options.option("--server", metavar="HOST:PORT", help=f"[default: {options.DEFAULT_ADDRESS}]"),
    options.option("--key", help="An API key. VISAVIS_KEY keeps it out of the process list.  [default: the local one]"),
    options.option("--data-dir", type=options.FOLDER, help="The server's data folder, which holds its admin key."),
    click.option("--tls/--no-tls", envvar="VISAVIS_TLS", default=None, help="[default: TLS, unless on loopback]"),
    options.option("--tls-ca", type=options.FILE, help="The authority that signed the server's certificate."),
    options.option("--tls-client-cert", type=options.FILE, help="This client's certificate, for mutual TLS."),
    options.option("--tls-client-key", type=options.FILE, help="The private key of that certificate."),
)
realtime = options.option("--realtime", is_flag=True, help="Pace files by their timestamps, like live cameras.")
timeout = options.option(
    "--timeout", type=click.FloatRange(0, 1e9, min_open=True), metavar="SECONDS", help="Give up after this long."
)


def connect(settings: dict[str, Any]) -> "Client":
    """`settings` are the values of the `connection` options."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # or gRPC prints its own lines beside our one-line error
    from visavis_client import Client

    return Client(**settings)
