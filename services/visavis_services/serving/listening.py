"""Where the server may listen. One rule covers the API, the console and the metrics."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from visavis.errors import BadInputError
from visavis_client.addresses import Address


@dataclass(frozen=True, slots=True)
class Tls:
    certificate: Path
    key: Path
    client_ca: Path | None  # with it, every client needs a certificate that it signed

    @classmethod
    def checked(cls, certificate: Path | None, key: Path | None, client_ca: Path | None) -> Self | None:
        if not (certificate or key or client_ca):
            return None
        if not (certificate and key):
            raise BadInputError("TLS needs a certificate and its key; give both --tls-cert and --tls-key")
        try:
            ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client_ca).load_cert_chain(certificate, key, "")
        except ssl.SSLError as error:
            raise BadInputError(
                f"the TLS files cannot be used ({error.reason or 'not PEM'}); "
                "give PEM certificates and the unencrypted key that belongs to --tls-cert"
            ) from None
        return cls(certificate, key, client_ca)


def reserve(address: Address, flag: str, protected: bool) -> socket.socket:
    """A bound socket that does not listen yet. `protected` says that TLS is on, here or in a proxy.

    While it is open, callers are refused at once, and no program that asks for any free port is given this one.
    """
    if not (address.loopback or protected):
        raise BadInputError(
            f"{flag} {address} is beyond loopback and would carry keys and faces in clear; "
            "give --tls-cert and --tls-key, or --behind-tls-proxy if a proxy ends TLS"
        )
    with reported(address, flag), ExitStack() as on_failure:
        held = on_failure.enter_context(socket.socket(socket.AF_INET6 if ":" in address.host else socket.AF_INET))
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind((address.host, address.port))
        on_failure.pop_all()
    return held


@contextmanager
def reported(address: Address, flag: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInputError(f"cannot listen on {address} ({error.strerror}); choose another with {flag}") from None
