"""Starting or joining Ray so that it contacts nothing outside and writes no payload to disk.

Ray reads many settings when it is imported, so nothing here imports it before they are in the environment.
"""

import logging
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from visavis.errors import UnavailableError

NAMESPACE = "visavis"

_INLINE_BYTES = str(400 << 20)  # payloads under this never enter the object store, which spills to disk in clear
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",  # a head node reports even that reports are off
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_max_direct_call_object_size": _INLINE_BYTES,
    "RAY_task_rpc_inlined_bytes_limit": _INLINE_BYTES,
    "RAY_automatic_object_spilling_enabled": "0",
    "RAY_lineage_pinning_enabled": "0",
    # A lost node or a frozen actor is given up within seconds.
    "RAY_health_check_initial_delay_ms": "2000",
    "RAY_health_check_period_ms": "1000",
    "RAY_health_check_timeout_ms": "2000",
    "RAY_health_check_failure_threshold": "3",
    "RAY_kill_worker_timeout_milliseconds": "500",
    # Book-keeping that nothing here reads, and that costs more than a quiet camera.
    "RAY_task_events_report_interval_ms": "0",
    "RAY_enable_timeline": "0",
    "RAY_event_stats": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_start_python_gc_manager_thread": "0",
    "RAY_worker_niceness": "0",  # at Ray's 15, any other busy program starves the actors until they seem frozen
    # One thread an actor.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}
_EMBEDDED_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system, keeps Ray's own address on loopback
    "RAY_AUTH_MODE": "token",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_health_check_failure_threshold": "3600",  # the only node is this machine, which may be suspended or busy
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_raylet_check_gc_period_milliseconds": "10000",
    "RAY_ray_syncer_message_refresh_interval_ms": "10000",
    "RAY_kill_idle_workers_interval_ms": "5000",
    "RAY_local_fs_monitor_interval_ms": "10000",
    "RAY_object_manager_timer_freq_ms": "5000",
}
# Ray's agents, and workers that were starting, outlive a killed server by a minute. This shell's input ends however
# we die. It then kills whatever still writes a log in this Ray's own folder, and removes the folder.
_SWEEP = """
read -r _
for pid in $(find /proc/[0-9]*/fd -lname "$0/*" -perm -u+w 2>/dev/null | cut -d/ -f3 | uniq); do
    [ $pid = $PPID ] || kill -9 $pid 2>/dev/null
done
rm -rf "$0"
"""
_MAX_TEMP_PATH = 20  # Ray puts Unix sockets under it, whose paths are limited to about 100 bytes


def private_environment(home: Path) -> dict[str, str]:
    """The variables for any Ray process. Without this file in HOME, Ray queries cloud metadata addresses."""
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    return _SETTINGS | {"HOME": str(home)}


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Connects this process to the cluster at `address`, or to a Ray of its own. Enter it in the main thread."""
    short = len(tempfile.gettempdir()) <= _MAX_TEMP_PATH
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory("", "vv-", None if short else "/tmp", True))
        real_home = os.environ.get("HOME")
        os.environ.update(private_environment(Path(home)))
        if address is None:
            os.environ.update(_EMBEDDED_SETTINGS, RAY_AUTH_TOKEN=secrets.token_hex(32))
        elif "RAY_AUTH_TOKEN" in os.environ:
            os.environ.setdefault("RAY_AUTH_MODE", "token")
        try:
            import ray

            try:
                location = address or stack.enter_context(_embedded_node(home))
                ray.init(location, namespace=NAMESPACE, log_to_driver=False, logging_level=logging.ERROR)
            except Exception as error:  # Ray's failures share no base class
                cause = str(error).partition("\n")[0]
                remedy = "check --ray-address and RAY_AUTH_TOKEN" if address else "check free memory and /tmp"
                raise UnavailableError(f"Ray could not be reached ({cause}); {remedy}") from error
            stack.callback(ray.shutdown)
        finally:
            if real_home is not None:
                os.environ["HOME"] = real_home
        yield


@contextmanager
def _embedded_node(folder: str) -> Iterator[str]:
    """A head node on loopback, without the dashboard, autoscaler and log monitor that `ray.init` always starts.

    They cost 150 MB and two seconds, and the dashboard is the part that calls out.
    """
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class BareNode(Node):
        def start_api_server(self, **_: Any) -> None:
            pass

    parameters = RayParams(
        node_ip_address="127.0.0.1",
        temp_dir=folder,
        num_cpus=0,
        num_gpus=0,
        resources={"TPU": 0},  # or Ray would ask a cloud machine's metadata service about them
        object_store_memory=80 << 20,
        no_monitor=True,
        include_log_monitor=False,  # type: ignore[arg-type]
        include_dashboard=False,
    )
    sweep = ["/bin/sh", "-c", _SWEEP, folder]
    with subprocess.Popen(sweep, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True):
        node = BareNode(parameters, head=True, shutdown_at_exit=False, spawn_reaper=True, ray_init_cluster=True)
        try:
            yield node.gcs_address
        finally:
            node.kill_all_processes(check_alive=False, allow_graceful=True)
