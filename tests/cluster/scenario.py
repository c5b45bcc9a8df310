"""A head, two workers and two gateways, each started by its manifest's command. test_cluster.py runs this."""

import base64
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.cluster import hosts, manifests
from tests.daemons import eventually
from tests.gateway.material import ADA, STRANGER, live, photo, until
from tests.storage.made_up import read_admin_key
from visavis.decision.results import Event, Outcome
from visavis.errors import LockedOutError, NotFoundError, RetryableError
from visavis_client import Client
from visavis_services.storage.store import Storage

BACK_WITHIN_S = 15


class Cluster:
    def __init__(self, stack, isolated, models, database_url, redis_url):
        self.folder = folder = Path(stack.enter_context(tempfile.TemporaryDirectory("", "v", "/tmp", True)))
        names = ("head", "worker1", "worker2", "gateway1", "gateway2")
        self.hosts = {name: hosts.Host(name, folder, 10 + n, isolated) for n, name in enumerate(names)}
        stack.push(self._stop)
        self._containers = manifests.containers()
        (folder / "sealing.key").write_bytes(base64.b64encode(secrets.token_bytes(32)))
        names = ",".join(f"IP:{self.hosts[name].ip}" for name in ("gateway1", "gateway2"))
        request = "req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=visavis -addext"
        subprocess.run(["openssl", *request.split(), f"subjectAltName={names}"], cwd=folder, capture_output=True)
        self._variables = {
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "VISAVIS_RAY_ADDRESS": self.hosts["head"].address(6379),
            "VISAVIS_NODE_CORES": "2",
            "VISAVIS_DATABASE_URL": database_url,
            "VISAVIS_REDIS_URL": redis_url,
            "VISAVIS_SEALING_KEY_FILE": str(folder / "sealing.key"),
            "VISAVIS_TLS_CA": str(folder / "tls.crt"),
            "VISAVIS_TLS_CERT": str(folder / "tls.crt"),
            "VISAVIS_TLS_KEY": str(folder / "tls.key"),
            "VISAVIS_MODELS": models,
            "VISAVIS_LIVENESS": "off",
        }

    def start(self):
        """A client of each gateway."""
        for name in ("head", "worker1", "worker2"):
            self._start(self.hosts[name], {})
        gateways = {self.hosts[name]: self._gateway_variables(self.hosts[name]) for name in ("gateway1", "gateway2")}
        for host, variables in gateways.items():
            self._start(host, variables)
        probe = self._containers["gateway"]["readinessProbe"]["exec"]["command"]
        for host, variables in gateways.items():
            self._await(host, "ready on ")
            eventually(lambda: host.run(probe, self._variables | variables).wait() == 0)  # noqa: B023
        (key,) = filter(None, (read_admin_key(self.folder / host.name) for host in gateways))
        return [Client(each["VISAVIS_LISTEN"], key=key, tls_ca=self.folder / "tls.crt") for each in gateways.values()]

    def store(self):
        url, key = self._variables["VISAVIS_DATABASE_URL"], self.folder / "sealing.key"
        return Storage.open(self.folder / "operator", url, sealing_key_file=key)

    def _gateway_variables(self, host):
        return {
            "VISAVIS_LISTEN": host.address(50051),
            "VISAVIS_METRICS": host.address(9464),
            "VISAVIS_DATA_DIR": str(self.folder / host.name),
        }

    def _start(self, host, variables):
        container = self._containers[host.name.rstrip("12")]
        stated = {entry["name"]: entry["value"] for entry in container["env"] if "value" in entry}
        host.process = host.run(container["command"], stated | self._variables | variables)
        self._await(host, "Ray runtime started")  # on loopback, nodes that start together take the same socket

    def _await(self, host, words):
        eventually(lambda: words in host.log.read_text() or host.process.poll() is not None, 180)
        assert host.process.poll() is None, f"{host.name} did not start"

    def _stop(self, failure, *_):
        for host in self.hosts.values():
            host.pull_the_plug()
            if failure and host.log.exists():
                print(f"--- {host.name}\n{host.log.read_text()[-3000:]}")


def gateways_share_subjects(first, second):
    first.enroll("ada", photo(ADA, 0), photo(ADA, 1))
    assert second.verify("ada", photo(ADA, 2))
    watch = second.watch("ada", live(ADA))
    until(watch, lambda update: isinstance(update, Event))
    first.delete("ada")
    with pytest.raises(NotFoundError):
        second.verify("ada", photo(ADA, 2))
    with pytest.raises(NotFoundError):
        watch.result()


def gateways_share_the_lockout(first, second):
    second.enroll("guarded", photo(ADA))
    for client in (first, second, first, second, first):
        assert client.verify("guarded", photo(STRANGER)).outcome is Outcome.REJECT
    with pytest.raises(LockedOutError):
        second.verify("guarded", photo(ADA, 1))


def a_rotated_key_reaches_both(cluster, clients):
    clients[0].enroll("sealed", photo(ADA))
    path = cluster.folder / "sealing.key"
    path.write_bytes(base64.b64encode(secrets.token_bytes(32)) + b"\n" + path.read_bytes())
    with cluster.store() as storage:
        assert storage.rotation.rotate() == 2
    assert all(client.verify("sealed", photo(ADA, 1)) for client in clients)


def service_survives_a_lost_worker(cluster, clients):
    nodes = {actor.node for actor in clients[0].status().actors}
    assert nodes == {cluster.hosts[name].ip for name in ("worker1", "worker2")}
    stop, accepted_at = threading.Event(), [[] for _ in range(4)]

    def load(number):
        client, subject = clients[number % 2], f"load {number}"
        client.enroll(subject, photo(ADA, 0), photo(ADA, 1))
        while not stop.is_set():
            began = time.monotonic()
            try:
                assert client.verify(subject, photo(ADA, 2), timeout=60)
                accepted_at[number].append((began, time.monotonic()))
                assert not client.verify(subject, photo(STRANGER), timeout=60)
            except RetryableError:
                time.sleep(0.1)

    def first_accepts(after):
        ends = [next((end for began, end in list(times) if began > after), None) for times in accepted_at]
        return all(ends) and max(ends)

    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(load, number) for number in range(4)]
        try:
            eventually(lambda: first_accepts(0))
            cluster.hosts["worker1"].pull_the_plug()
            lost_at = time.monotonic()
            outage_s = eventually(lambda: first_accepts(lost_at), 90) - lost_at
        finally:
            stop.set()
            for running in loads:
                running.result()
    print(f"service was back on both gateways {outage_s:.1f} s after a worker was lost (target: {BACK_WITHIN_S} s)")
    left = {(cluster.hosts["worker2"].ip, True)}
    eventually(lambda: {(actor.node, actor.alive) for actor in clients[1].status().actors} == left)


def no_node_looked_outside(cluster):
    """With no route out, Ray logs each time that it aims a socket there."""
    logs = [*cluster.folder.glob("*.log"), *cluster.folder.glob("*-disk/ray/session_2*/logs/*.*")]
    assert len(logs) > len(cluster.hosts)
    assert [path for path in logs if b"via external connectivity" in path.read_bytes()] == []


def main(network, *services):
    if network == "namespaces":
        assert os.getpid() == 1, "run this under hosts.SANDBOX"
        hosts.make_switch()
    with ExitStack() as stack:
        cluster = Cluster(stack, network == "namespaces", *services)
        clients = [stack.enter_context(client) for client in cluster.start()]
        gateways_share_subjects(*clients)
        gateways_share_the_lockout(*clients)
        a_rotated_key_reaches_both(cluster, clients)
        service_survives_a_lost_worker(cluster, clients)
        if network == "namespaces":
            no_node_looked_outside(cluster)


if __name__ == "__main__":
    main(*sys.argv[1:])
