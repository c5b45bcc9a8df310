"""No engine runs these. test_cluster.py runs their commands."""

import os
import subprocess
import sys

import pytest

from tests.cluster import manifests
from visavis_services import node
from visavis_services.cli import serve


def test_compose_and_kubernetes_start_each_role_with_the_same_command():
    services = manifests.compose()["services"]
    for role, container in manifests.containers().items():
        assert container["command"] == services[role]["command"]
        assert container["image"] == services[role]["image"]
    probe = manifests.containers()["gateway"]["readinessProbe"]["exec"]["command"]
    assert services["gateway"]["healthcheck"]["test"] == ["CMD", *probe]


def test_every_variable_is_one_that_a_command_reads():
    known = {option.envvar for command in (serve.command, *node.node.commands.values()) for option in command.params}
    names = {entry["name"] for container in manifests.containers().values() for entry in container["env"]}
    names |= {name for service in manifests.compose()["services"].values() for name in service.get("environment", ())}
    ours = {name for name in names if name.startswith("VISAVIS_")}
    assert ours and ours <= known


def test_compose_has_no_default_secrets_and_publishes_only_the_gateway():
    with pytest.raises(subprocess.CalledProcessError):
        manifests.compose(RAY_AUTH_TOKEN="")
    project = manifests.compose()
    assert [name for name, service in project["services"].items() if "ports" in service] == ["gateway"]
    assert project["networks"]["inside"]["internal"]


def test_every_pod_is_unprivileged_probed_bounded_and_has_the_token():
    for pod in manifests.pods().values():
        (container,) = pod["spec"]["containers"]
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
        assert {"readinessProbe", "livenessProbe"} <= container.keys()
        assert {"requests", "limits"} <= container["resources"].keys()
        token = next(entry for entry in container["env"] if entry["name"] == "RAY_AUTH_TOKEN")
        assert "secretKeyRef" in token["valueFrom"]
    assert {"NetworkPolicy", "HorizontalPodAutoscaler"} <= {kind for kind, _ in manifests.kubernetes()}
    assert "\nUSER 10001" in (manifests.DEPLOY / "Dockerfile").read_text()


def test_a_node_without_a_token_does_not_start():
    command = [sys.executable, "-m", "visavis_services.node", "head", "--ray-address", "127.0.0.1:0"]
    environment = os.environ | {"RAY_AUTH_TOKEN": "", "VISAVIS_NODE_IP": "127.0.0.1"}
    finished = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert finished.returncode and "RAY_AUTH_TOKEN is not set" in finished.stderr
