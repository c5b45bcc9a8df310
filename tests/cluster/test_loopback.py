import ipaddress
import re
import shutil
import subprocess

import psutil
import pytest

from tests.gateway.material import ADA, photo
from visavis_services.serving.process import ServerProcess

TRACE = ["strace", "--follow-forks", "--seccomp-bpf", "--quiet=all", "--trace=bind,connect,sendto,sendmsg,sendmmsg"]


def can_trace():
    return shutil.which("strace") and subprocess.run([*TRACE, "true"], capture_output=True).returncode == 0


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_every_process_of_the_server_binds_and_connects_only_to_loopback(models, tmp_path):
    if not can_trace():
        pytest.skip("needs strace, and leave to trace")
    trace, options = tmp_path / "trace", ("--models", models, "--liveness", "off", "--console", "127.0.0.1:0")
    with ServerProcess(tmp_path / "data", *options, prefix=[*TRACE, "-s0", f"--output={trace}"]) as server:
        tracer = psutil.Process(server.process.pid)
        try:
            with server.client() as client:
                client.enroll("ada", photo(ADA))
                assert client.verify("ada", photo(ADA, 1))
            sockets = [each for process in tracer.children(recursive=True) for each in process.net_connections()]
        finally:
            tracer.children()[0].terminate()
            server.process.wait(90)  # strace ends when the last process has
    listening = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening and all(map(is_loopback, listening))
    calls = re.findall(r'(\w+)\(.*?htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"', trace.read_text())
    assert {"bind", "connect"} <= {name for name, _, _ in calls}
    assert {call for call in calls if not is_loopback(call[2]) or call[1] == "53"} == set()
