"""`visavis serve`"""

import os
from typing import Any

import click

from visavis_services.cli import options, store_options
from visavis_services.cli.options import FILE, option


@click.command("serve")
@option("--listen", metavar="HOST:PORT", default=options.DEFAULT_ADDRESS, show_default=True, help="Port 0 picks one.")
@option("--console", metavar="HOST:PORT", help="Also serve the web console here.")
@option("--metrics", metavar="HOST:PORT", help="Also serve Prometheus metrics here.")
@options.matching
@option("--cameras", type=FILE, help="A table of name,url: the cameras that clients may ask for as camera:NAME.")
@option("--max-cameras", type=click.IntRange(1), metavar="N", help="Refuse streams beyond this many cameras in all.")
@option(
    "--max-failures",
    type=click.IntRange(0),
    metavar="N",
    default=5,
    show_default=True,
    help="Lock a subject out after this many failed attempts in a row. 0 never does.",
)
@store_options.store
@option("--redis-url", metavar="URL", help="The template cache.  [default: a private redis-server, if one is on PATH]")
@option("--ray-address", metavar="ADDRESS", help="A Ray cluster to join.  [default: a private Ray on loopback]")
@option("--tls-cert", type=FILE, help="The server's certificate chain, in PEM. Turns TLS on for every address.")
@option("--tls-key", type=FILE, help="The private key of that certificate.")
@option("--tls-client-ca", type=FILE, help="Require client certificates signed by this authority.")
@option("--behind-tls-proxy", is_flag=True, help="State that a proxy ends TLS, to listen beyond loopback without it.")
@option(
    "--drain",
    type=click.FloatRange(0),
    metavar="SECONDS",
    default=10,
    show_default=True,
    help="How long running streams get to finish after SIGTERM.",
)
@option("--log-level", type=click.Choice(["debug", "info", "warning", "error"]), default="info", show_default=True)
def command(**values: Any) -> None:
    """Run the server.

    Prints `ready on HOST:PORT` once it can answer, and logs JSON lines to standard error. The first start writes an
    admin key to the data folder, where the other commands find it.

    \b
    Examples:
      visavis serve --console 127.0.0.1:8080
      visavis serve --profile classical
      visavis serve --listen 0.0.0.0:50051 --tls-cert server.pem --tls-key server.key --cameras cameras.csv
    """
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # below that, each failed handshake is a line that is not JSON
    from visavis_services.serving.server import serve
    from visavis_services.serving.settings import Settings

    serve(Settings(**values))
