import subprocess
import sys

import pytest

from tests.cluster import hosts, manifests


@pytest.mark.timeout(600)
def test_two_gateways_on_a_cluster_share_everything_and_survive_a_lost_worker(models, postgres, redis):
    isolated = hosts.namespaces_permitted()
    network = "namespaces" if isolated else "loopback"
    command = [sys.executable, "-m", "tests.cluster.scenario", network, models, postgres.new_database(), redis.url]
    scenario = subprocess.Popen([*(hosts.SANDBOX if isolated else []), *command], cwd=manifests.DEPLOY.parent)
    try:
        assert scenario.wait(540) == 0
    finally:
        if scenario.poll() is None:
            hosts.kill_tree(scenario)
