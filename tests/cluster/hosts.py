"""Machines for the cluster test: network namespaces on a bridge with no route out, or else loopback addresses."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

# The test runs under this, so that the bridge is not on the real machine and nothing outlives it.
SANDBOX = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_SET_UP = """
    mount -t tmpfs tmpfs /run
    ip link set lo up
    ip link add switch type bridge
    ip address add 10.77.0.1/24 dev switch
    ip link set switch up
"""
_PLUG_IN = """
    ip netns add $0
    ip link add to-$0 type veth peer name eth0 netns $0
    ip link set to-$0 master switch up
    ip -n $0 address add $1/24 dev eth0
    ip -n $0 link set eth0 up
    ip -n $0 link set lo up
"""


def namespaces_permitted():
    with suppress(FileNotFoundError):
        trial = [*SANDBOX, "sh", "-ec", _SET_UP + _PLUG_IN, "trial", "10.77.0.2"]
        return subprocess.run(trial, capture_output=True).returncode == 0
    return False


def make_switch():
    subprocess.run(["sh", "-ec", _SET_UP], check=True)


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for member in [root := psutil.Process(process.pid), *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Host:
    """An isolated one has its own network, processes and folder for Ray's sockets."""

    def __init__(self, name, folder, number, isolated):
        self.name, self.log, self._isolated = name, folder / f"{name}.log", isolated
        self.ip = f"10.77.0.{number}" if self._isolated else f"127.0.0.{number}"
        self.variables = {"VISAVIS_NODE_IP": self.ip, "RAY_TMPDIR": str(folder / "r"), "TMPDIR": str(folder)}
        self.variables["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "1"  # Linux's default, which an embedded Ray turns off
        self.process, self._prefix = None, []
        (folder / "r").mkdir(exist_ok=True)
        if self._isolated:
            subprocess.run(["sh", "-ec", _PLUG_IN, name, self.ip], check=True)
            (disk := folder / f"{name}-disk").mkdir()
            self._prefix = ["ip", "netns", "exec", name, "unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
            self._prefix += ["sh", "-c", 'mount --bind "$0" "$RAY_TMPDIR" && exec "$@"', str(disk)]
        else:
            self.variables["VISAVIS_NODE_PORT"] = "0"

    def address(self, port):
        """Where to listen instead of a manifest's `port` on every interface."""
        if self._isolated:
            return f"{self.ip}:{port}"
        with socket.create_server((self.ip, 0)) as free:
            return f"{self.ip}:{free.getsockname()[1]}"

    def run(self, command, variables):
        assert command[0] == "python"
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [*self._prefix, sys.executable, *command[1:]],
                env=os.environ | variables | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def pull_the_plug(self):
        """The link goes first, so that the others see silence rather than closed connections."""
        if self._isolated:
            subprocess.run(["ip", "link", "set", f"to-{self.name}", "down"], check=True)
        if process := self.process:
            self.process = None
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # a gateway's Ray node has left its parent, but not the group
            process.wait()
