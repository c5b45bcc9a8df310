"""A redis-server for one gateway: on a Unix socket, without persistence, and gone when the gateway is."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

# The shell waits for the end of its input, which comes however this process dies, then stops its own process group.
_SUPERVISE = 'folder=$1; shift; "$@" & read -r _; trap "" TERM; kill -TERM 0; kill -CONT 0; wait; rm -rf "$folder"'
_START_S = 3.0


@contextmanager
def private_redis() -> Iterator[str | None]:
    """Its URL, or None if there is no redis-server on PATH."""
    program = shutil.which("redis-server")
    if program is None:
        yield None
        return
    folder = tempfile.mkdtemp(prefix="visavis-redis-")  # the data folder's path may be too long for a socket
    socket = Path(folder, "redis.sock")
    settings = {
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "600",
        "dir": folder,
        "save": "",
        "appendonly": "no",
        "maxmemory": "128mb",
        "maxmemory-policy": "allkeys-lru",
        "hz": "1",
    }
    arguments = [word for name, value in settings.items() for word in (f"--{name}", value)]
    with subprocess.Popen(
        ["/bin/sh", "-c", _SUPERVISE, "sh", folder, program, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ):
        deadline = time.monotonic() + _START_S
        while not socket.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        yield f"unix://{quote(str(socket))}"
