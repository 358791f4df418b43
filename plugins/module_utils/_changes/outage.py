"""Stops the programs of a host's control plane so that they stay down, and starts them again."""

import contextlib
import os
import time
from typing import Any, Dict, List, Optional

from .._portable.apiserver import find_processes
from .._portable.compat import ignoring_os_errors
from .._portable.errors import HostError
from .._portable.host import Host, run_detached
from .._portable.processes import command_lines
from .._portable.writes import make_private_folder, sync_folder
from .._reads.etcd_services import member_runs
from .restart import restart_server

# The kubelet may have begun to start a container just before its static pod went.
QUIET_SECONDS = 2
# A kubelet that has not reached the API since its start removes no pod. After this long, the runtime is told to.
REMOVAL_SECONDS = 8
# After this long, a kubelet is taken to be backing off from a pod that kept crashing, or to be stuck on it.
KUBELET_SECONDS = 25

# It has a `name`, a `manifest` or a `unit`, and the operator's commands `stop` and `start`, if there are any.
# etcd has its `member`, and the API server its `server`.
Program = Dict[str, Any]


def parked_folder(manifests: str) -> str:
    """Return where static pods wait. It is beside the kubelet's folder, so that moving one is a rename."""
    return os.path.join(os.path.dirname(manifests), "belay-stopped")


def parked_path(manifest: str) -> str:
    return os.path.join(parked_folder(os.path.dirname(manifest)), os.path.basename(manifest))


def _runs(host: Host, program: Program) -> Optional[bool]:
    if program.get("member"):
        return member_runs(host, program["member"])
    if program.get("server"):
        return bool(find_processes(program["server"]))
    # The machine's processes say nothing about an image.
    return bool(command_lines(program["name"])) if host.root == "/" else None


def outage_obstacle(host: Host, programs: List[Program]) -> Optional[str]:
    """Say why these programs could not be stopped, or not be started again."""
    if host.root != "/":
        needed = [program for program in programs if program.get("member") or program.get("server")]
        names = ", ".join(program["name"] for program in needed if not (program["stop"] and program["start"]))
        return (
            f"it has a belay_root, so set belay_stop_commands and belay_start_commands for {names}" if names else None
        )
    running = [one["name"] for one in programs if one["manifest"] and not one["stop"] and _runs(host, one)]
    if running and not command_lines("kubelet"):
        return f"its kubelet does not run, so nothing would stop {', '.join(running)}. Start the kubelet"
    return None


def _move(host: Host, source: str, target: str) -> None:
    folder, name = os.path.split(source)
    real = os.path.join(host.path(folder), name)
    if os.path.lexists(real):
        make_private_folder(host.path(os.path.dirname(target)))
        os.rename(real, os.path.join(host.path(os.path.dirname(target)), name))
        sync_folder(host.path(os.path.dirname(target)))
        sync_folder(host.path(folder))


def stop_programs(host: Host, programs: List[Program], seconds: float) -> None:
    quiet = 0
    for program in programs:
        if program["manifest"]:
            _move(host, program["manifest"], parked_path(program["manifest"]))
        if program["stop"]:
            run_detached(host, program["stop"], f"the stop command of {program['name']}")
        elif program["manifest"]:
            quiet = QUIET_SECONDS if host.root == "/" else 0
        else:
            host.run(["systemctl", "stop", program["unit"]], f"systemctl stop {program['unit']}")
    deadline, last_seen, last_told = time.monotonic() + seconds, time.monotonic(), time.monotonic()
    pods = [program["name"] for program in programs if program["manifest"] and not program["stop"]]
    while True:
        running = [program["name"] for program in programs if _runs(host, program)]
        if running:
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen >= quiet:
            return
        if quiet and time.monotonic() - last_told > REMOVAL_SECONDS:
            for name in (name for name in running if name in pods):
                with contextlib.suppress(HostError):  # The kubelet may be at it too. The deadline decides.
                    restart_server(host, None, None, name)  # Without its static pod, nothing starts it again.
            last_told = time.monotonic()
        if running and time.monotonic() > deadline:
            raise HostError(f"{', '.join(running)} still runs {seconds:g} s after it was told to stop")
        time.sleep(0.25)


def load_units(host: Host, units: List[str]) -> None:
    """Take up the files that were put back: these units start at boot from now on, and the kubelet starts anew."""
    if host.root != "/":
        return
    host.run(["systemctl", "daemon-reload"], "systemctl daemon-reload")
    for unit in units:
        host.run(["systemctl", "enable", unit], f"systemctl enable {unit}")
    if "kubelet" in units:
        _restart_kubelet(host)


def _restart_kubelet(host: Host) -> None:
    host.run_command(["systemctl", "reset-failed", "kubelet"])
    host.run(["systemctl", "restart", "kubelet"], "systemctl restart kubelet")


def start_programs(host: Host, programs: List[Program]) -> None:
    """Start those that do not run. It does not wait for etcd to be ready, which takes the other members too."""
    for program in programs:
        if program["manifest"]:
            if not os.path.lexists(host.path(program["manifest"])):  # Else somebody has put one back, and theirs wins.
                _move(host, parked_path(program["manifest"]), program["manifest"])
            with ignoring_os_errors():
                os.rmdir(host.path(os.path.dirname(parked_path(program["manifest"]))))
        if program["start"]:
            if not _runs(host, program):
                run_detached(host, program["start"], f"the start command of {program['name']}")
        elif program["unit"]:
            host.run_command(["systemctl", "reset-failed", program["unit"]])
            host.run(["systemctl", "start", "--no-block", program["unit"]], f"systemctl start {program['unit']}")
    pods = [program for program in programs if program["manifest"] and not program["start"] and host.root == "/"]
    deadline = time.monotonic() + KUBELET_SECONDS
    while not all(_runs(host, program) for program in pods):
        if time.monotonic() > deadline or not command_lines("kubelet"):
            _restart_kubelet(host)
            return
        time.sleep(0.25)
