"""Where a client connects, with which key, and whether by TLS."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import grpc
import platformdirs

from visavis.errors import BadInputError, UnauthenticatedError
from visavis.limits import MAX_MESSAGE_BYTES
from visavis_api.v1.visavis_pb2_grpc import VisavisServiceStub
from visavis_client.addresses import Address
from visavis_client.wire.status import decode_error

Response = TypeVar("Response")

DEFAULT_SERVER = "127.0.0.1:50051"
ADMIN_KEY_FILE = "admin.key"
_CHANNEL_OPTIONS = (
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    # Streams cannot be replayed, so gRPC need not keep a copy of what it has sent.
    ("grpc.enable_retries", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    # A watch on a named camera may be silent for hours; pings tell that from a server that has gone.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class Settings(TypedDict, total=False):
    """Each but `tls` defaults to VISAVIS_<NAME> in the environment."""

    key: str | None
    data_dir: str | Path | None
    """Where to find the admin key if no key is given. For a server on loopback it defaults to the user data folder."""
    tls: bool | None
    """On by default, unless the server is on loopback and no certificate is named."""
    tls_ca: str | Path | None
    """The authority that signed the server's certificate. The default is the public ones."""
    tls_client_cert: str | Path | None
    tls_client_key: str | Path | None


class Connection:
    def __init__(self, server: str | None, settings: Settings) -> None:
        self.address = Address.parse(server or os.environ.get("VISAVIS_SERVER") or DEFAULT_SERVER)
        self._key, self._data_dir = _setting(settings, "key"), _setting(settings, "data_dir")
        files = [_setting(settings, name) for name in ("tls_ca", "tls_client_key", "tls_client_cert")]
        tls = settings.get("tls")
        options = (*_CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(not self.address.loopback)))
        if tls or (tls is None and (any(files) or not self.address.loopback)):
            if bool(files[1]) != bool(files[2]):
                raise BadInputError("a client certificate needs its key; give --tls-client-cert and --tls-client-key")
            credentials = grpc.ssl_channel_credentials(*(Path(file).read_bytes() if file else None for file in files))
            self.channel = grpc.secure_channel(str(self.address), credentials, options)
        else:
            self.channel = grpc.insecure_channel(str(self.address), options)
        self.stub = VisavisServiceStub(self.channel)

    def metadata(self) -> tuple[tuple[str, str], ...]:
        """Empty if there is no key, so that a server that is not running is reported before a key that is missing."""
        key = (self._key or self._local_key()).strip()
        if not (key.isascii() and key.isprintable()):
            raise UnauthenticatedError("the API key holds characters that no key has; copy it again")
        return (("authorization", f"Bearer {key}"),) if key else ()

    def call(self, method: Callable[..., Response], request: object, timeout: float | None) -> Response:
        try:
            return method(request, timeout=timeout, metadata=self.metadata())
        except grpc.RpcError as failure:
            raise decode_error(failure, str(self.address)) from None

    def _local_key(self) -> str:
        if not self._data_dir and not self.address.loopback:  # never offer this machine's key to another unasked
            return ""
        path = Path(self._data_dir or platformdirs.user_data_path("visavis")) / ADMIN_KEY_FILE
        return path.read_text() if path.exists() else ""


def _setting(settings: Settings, name: str) -> Any:
    return settings.get(name) or os.environ.get(f"VISAVIS_{name.upper()}")
