"""deploy/ as Compose and kustomize render it."""

import json
import os
import subprocess
from pathlib import Path

import yaml

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"


def compose(**variables):
    environment = os.environ | {"RAY_AUTH_TOKEN": "token", "POSTGRES_PASSWORD": "password"} | variables
    command = ["docker-compose", "--file", DEPLOY / "compose.yaml", "config", "--format", "json"]
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def kubernetes():
    rendered = subprocess.run(["kustomize", "build", DEPLOY / "kubernetes"], capture_output=True, check=True).stdout
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(rendered)}


def pods():
    """The pod template of each role."""
    objects = kubernetes()
    ray = objects["RayCluster", "visavis"]["spec"]
    return {
        "head": ray["headGroupSpec"]["template"],
        "worker": ray["workerGroupSpecs"][0]["template"],
        "gateway": objects["Deployment", "visavis-gateway"]["spec"]["template"],
    }


def containers():
    return {role: pod["spec"]["containers"][0] for role, pod in pods().items()}
