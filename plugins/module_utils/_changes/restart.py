"""Restarts a static pod of the control plane, and waits for the API server."""

import contextlib
import os
import re
import time
from typing import Any, Callable, Dict, List, Optional, Tuple

from .._portable.api import connect
from .._portable.apiserver import find_processes, server_status
from .._portable.errors import HostError
from .._portable.files import read_bytes
from .._portable.host import Host, run_detached
from .._reads.kubelet import kubelet_files

API_SERVER = "kube-apiserver"
# Where to look on a host whose kubelet has no systemd unit.
KUBELET_SETTINGS = (
    "/var/lib/kubelet/instance-config.yaml",
    "/var/lib/kubelet/kubeadm-flags.env",
    "/etc/kubernetes/kubelet.env",
    "/etc/kubernetes/kubelet-config.yaml",
    "/var/lib/kubelet/config.yaml",
)
SOCKETS = ("/run/containerd/containerd.sock", "/run/crio/crio.sock", "/run/cri-dockerd.sock")
# For the requests in flight. A server that has an open watch never ends by itself in less than a minute.
GRACE_SECONDS = 2
# A runtime may go on stopping a pod after crictl has given up on it.
LINGER_SECONDS = 15


def _endpoint(host: Host) -> Optional[str]:
    """Return the runtime that the kubelet uses: a host may run Docker's containerd beside another."""
    kubelet = kubelet_files(host, "/etc/kubernetes")
    # Only the files that its unit reads count: others may be stale. A flag outranks them all, and the last one wins.
    in_use = [path for path, _text in kubelet["configs"]]
    in_use += [path for path, name, _value in kubelet["flags"] if name == "container-runtime-endpoint"]
    for path in reversed(in_use) if kubelet["has_unit"] else KUBELET_SETTINGS:
        pattern = rb"""(?:container-runtime-endpoint[= ]|containerRuntimeEndpoint:) *["']?(?:unix://)?(/[^\s"']+)"""
        match = re.search(pattern, read_bytes(host, path) or b"")
        if match:
            return match.group(1).decode()
    if os.path.exists(host.path("/etc/crictl.yaml")):
        return None
    return next((path for path in SOCKETS if os.path.exists(host.path(path))), None)


def _runtime(host: Host, component: str) -> Tuple[List[str], Callable[[str], None]]:
    """Return the command that lists what to stop, and the function that stops one. The kubelet then starts it anew.

    `component` is the value of that label, or namespace/name for a static pod that is not kubeadm's.
    """
    namespace, _slash, pod = component.rpartition("/")
    crictl, docker, endpoint = host.find_program("crictl"), host.find_program("docker"), _endpoint(host)
    advice = "; set belay_apiserver_restart_command" if component == API_SERVER else ""
    if docker and (not crictl or "docker" in (endpoint or "")):
        if endpoint and "docker" not in endpoint and not crictl:
            raise HostError(f"crictl is needed for {endpoint}, and was not found{advice}")

        def remove_container(name: str) -> None:
            host.run([docker, "rm", "--force", name], "docker rm")

        pattern = f"k8s_[^_]+_{pod}-[^_]+_{namespace}_" if namespace else f"k8s_{component}_"
        return [docker, "ps", "--quiet", "--filter", f"name={pattern}"], remove_container
    if not crictl:
        raise HostError(f"neither crictl nor docker was found{advice}")
    argv = [crictl, *(["--runtime-endpoint", f"unix://{host.path(endpoint)}"] if endpoint else []), "--timeout", "30s"]

    def remove_sandbox(name: str) -> None:
        # From 1.32, CRI-O takes the whole deadline of `stopp` as its grace period, so the container is stopped first.
        with contextlib.suppress(HostError):  # Stopping the sandbox ends it too.
            for container in host.run([*argv, "ps", "--pod", name, "--quiet"], "crictl ps").decode().split():
                host.run([*argv, "stop", "--timeout", str(GRACE_SECONDS), container], "crictl stop")
        # Stopping only the container would count as a crash, and the kubelet would back off.
        host.run([*argv, "stopp", name], "crictl stopp")
        with contextlib.suppress(HostError):  # The kubelet may have been quicker.
            host.run([*argv, "rmp", name], "crictl rmp")

    selection = ["--namespace", "kube-system", "--label", f"component={component}"]
    if namespace:  # The kubelet adds the node's name.
        selection = ["--namespace", f"^{namespace}$", "--name", f"^{pod}-"]
    return [*argv, "pods", *selection, "--state", "ready", "--quiet"], remove_sandbox


def running_pods(host: Host, component: str = API_SERVER) -> List[str]:
    """Return what a restart through the runtime would stop."""
    return host.run(_runtime(host, component)[0], f"listing the pod of {component}").decode().split()


def restart_server(
    host: Host, server: Optional[Dict[str, Any]], command: Optional[str], component: str = API_SERVER
) -> None:
    """Restart the pod that has this `component` label. Only the API server has a `server`."""
    if server is not None and not find_processes(server):
        time.sleep(1.1)  # Then only the metric tells the start time, in whole seconds; it must be after the write.
    if command:
        run_detached(host, command, "belay_apiserver_restart_command")
        return
    stop = _runtime(host, component)[1]
    for name in running_pods(host, component):
        try:
            stop(name)
        except HostError:
            if not _ends_soon(host, component, name):
                raise


def _ends_soon(host: Host, component: str, pod: str) -> bool:
    for _second in range(LINGER_SECONDS):
        if pod not in running_pods(host, component):
            return True
        time.sleep(1)
    return False


def wait_for_server(host: Host, server: Dict[str, Any], unlike: Dict[str, Any], seconds: float) -> Dict[str, Any]:
    """Return its status, once it is ready and differs from `unlike` in some field, or when the time is up."""
    api, deadline = connect(host, server, timeout=5), time.monotonic() + seconds
    while True:
        status = server_status(host, server, api)
        differs = not unlike or any(status.get(name) != value for name, value in unlike.items())
        if (status["ready"] and differs) or time.monotonic() > deadline:
            return status
        time.sleep(1 if status["ready"] else 0.25)
