"""A real Redis and a real PostgreSQL, on Unix sockets, which also reach into network namespaces."""

import asyncio
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import redis

from tests import tools

START_S = 60


def eventually(condition, timeout_s=START_S, ignoring=()):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while True:
        try:
            if value := condition():
                return value
        except ignoring:
            if time.monotonic() > deadline:
                raise
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {timeout_s} s")
        time.sleep(0.05)


class Daemon:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="vv-test-", dir="/tmp"))  # short enough for a socket
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(signal.SIGINT)
        self.process.wait(START_S)


class Redis(Daemon):
    """It saves only when asked with `client.save()`, and loads that snapshot when it starts again."""

    def __init__(self):
        super().__init__()
        self.url = f"unix://{self.folder}/redis.sock"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        command = ["redis-server", "--port", "0", "--unixsocket", self.folder / "redis.sock", "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(self.client.ping, ignoring=redis.RedisError)


class Postgres(Daemon):
    def __init__(self):
        super().__init__()
        self._numbers = itertools.count(1)
        self._programs = Path(shutil.which("postgres")).resolve().parent
        self._account = {"cwd": self.folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # which PostgreSQL refuses
            nobody = pwd.getpwnam("nobody")
            self._account |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            if not all(parent.stat().st_mode & 0o001 for parent in self._programs.parents):
                # The checkout is closed to that user, and a copy would still look for its files there.
                asyncio.run(tools.install(["postgresql"], self.folder / "programs"))
                self._programs = self.folder / "programs" / "bin"
        settings = ["--username=visavis", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([self._programs / "initdb", *settings, "data"], check=True, **self._account)

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-k", self.folder, "-h", ""]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._account)
        eventually(self._connect, ignoring=psycopg.OperationalError).close()

    def new_database(self):
        """The URL of an empty database."""
        name = f"test{next(self._numbers)}"
        with self._connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://visavis@/{name}?host={self.folder}"

    def _connect(self):
        return psycopg.connect(host=str(self.folder), user="visavis", dbname="postgres", autocommit=True)
