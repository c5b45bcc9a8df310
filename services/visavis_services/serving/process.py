"""`visavis serve` as a child process, for the demo, the benchmarks and the tests."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self, Unpack

from visavis.errors import UnavailableError
from visavis_client import Client
from visavis_client.connection import Settings

START_S = 150.0  # longer than the server's own deadline, whose error says more
STOP_S = 40.0


class ServerProcess:
    """Starts a server on a free loopback port and waits until it is ready. `options` may name another address.

    Its log goes to the file `log`, by default beside the data. `prefix` goes before the command, to run it under
    another. It takes no VISAVIS_ variable from this process, so that it can never open the user's own store.
    """

    def __init__(
        self,
        data_dir: Path,
        *options: str | Path,
        log: Path | None = None,
        environment: Mapping[str, str] | None = None,
        prefix: Sequence[str] = (),
    ) -> None:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.data_dir, self.log = data_dir, log or data_dir / "serve.log"
        self.printed: list[str] = []
        command = [sys.executable, "-m", "visavis_services", "serve", "--listen", "127.0.0.1:0", "--data-dir"]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("VISAVIS_")}
        with self.log.open("ab") as stderr:
            self.process = subprocess.Popen(
                [*prefix, *command, data_dir, *options],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={**inherited, **(environment or {})},
                text=True,
            )
        try:
            self.address = self.announced("ready on ")
        except BaseException:
            self.stop()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def client(self, **settings: Unpack[Settings]) -> Client:
        """With the admin key, unless `settings` give another."""
        settings.setdefault("data_dir", self.data_dir)
        return Client(self.address, **settings)

    def announced(self, start: str) -> str:
        """The rest of the line that the server prints with this `start`, such as "console on "."""
        assert self.process.stdout
        deadline = threading.Timer(START_S, self.process.terminate)
        deadline.start()
        try:
            while not (found := [line for line in self.printed if line.startswith(start)]):
                if not (line := self.process.stdout.readline()):
                    self.process.wait()
                    last = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
                    raise UnavailableError(f"the server did not start: {last.removeprefix('error: ')}")
                self.printed.append(line.rstrip("\n"))
        finally:
            deadline.cancel()
        return found[0].removeprefix(start)

    def stop(self) -> int:
        """Drains and stops the server. Returns its exit status."""
        self.process.terminate()
        try:
            self.process.wait(STOP_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
        if self.process.stdout:
            self.process.stdout.close()
        return self.process.wait()
