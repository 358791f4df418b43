"""Pods that wait for what only they can bring: a KMS plugin for its keys, a cloud controller for its address."""

from __future__ import annotations

import posixpath
import re
import shlex

from ..._base.errors import Unknown, known, unknowns
from ..._kube.node import UNINITIALIZED
from ..._kube.releases import first_version_with, has_feature
from ..._kube.workload import Workload
from ..._model.check import Results, installer_steps, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import hardening_check, live_kubelets, setting, some

# Agents of all kinds mount these, so such a mount alone does not make a plugin.
_SHARED = ("/", "/run", "/tmp", "/var/lib", "/etc/kubernetes")


def _resolved(path: str) -> str:
    return re.sub(r"^/var/run(?=/|$)", "/run", posixpath.normpath(path))


def _serves(workload: Workload, socket: str) -> bool:
    mounted, path = set(map(_resolved, workload.host_paths)), _resolved(socket)
    folder = posixpath.dirname(path)
    is_telling = folder not in _SHARED or "kms" in workload.name
    return not workload.is_scaled_down and (path in mounted or (folder in mounted and is_telling))


@hardening_check("hardening.kms_plugin", "Every KMS plugin can start without an API server.", uses=[Part.WORKLOADS])
def kms_plugin(cluster: Cluster, run: Run) -> Results:
    members = [member for member in cluster.installed if member.uses_kms]
    if not members:
        gaps = [*cluster.unread, *unknowns(*(member.active_file for member in cluster.installed))]
        if not gaps:
            raise NotApplicable("no API server uses KMS")
        yield from gaps
        return
    sockets = sorted({socket for member in members for socket in known(member.kms_sockets)})
    for workload in cluster.workloads_of("DaemonSet", "Deployment", "StatefulSet", detail="mounts"):
        mounts = f"this {workload.kind} mounts that socket or its folder"
        for socket in (socket for socket in sockets if _serves(workload, socket)):
            yield Finding(
                Severity.WARNING,
                workload.full_name,
                "The KMS plugin seems to run as a pod of the cluster that it unlocks. Once every control-plane host "
                "has rebooted, it may wait for an API server that waits for it.",
                [f"the API server calls its plugin at {socket}", mounts],
                "Before any reboot, run the plugin as a static pod or a service on each control-plane host.",
            )


FEATURE = "no_guessed_node_address"
MESSAGE = (
    "A node that registers with these settings has no address until the cloud controller runs, so pods that start "
    "before it get an empty status.hostIP."
)
ADVICE = (
    f"Give the kubelet an address. From {first_version_with('unspecified_node_ip').series}, 0.0.0.0 lets it choose one "
    "until the cloud controller runs. Before that, use the node's own, which hides the node's other addresses"
)


def _tolerates_uninitialized(toleration: dict[str, str]) -> bool:
    key = toleration.get("key")
    matches_key = key == UNINITIALIZED.key if key else toleration.get("operator") == "Exists"
    return matches_key and toleration.get("effect", "") in ("", UNINITIALIZED.effect)


def _reads_early(workload: Workload) -> bool:
    """Tell whether its pods start before the cloud controller, and read their node's address."""
    pod = workload.pod_spec
    tolerates = any(map(_tolerates_uninitialized, pod.get("tolerations") or ()))
    containers = [container for kind in ("containers", "initContainers") for container in pod.get(kind) or ()]
    variables = [variable for container in containers for variable in container.get("env") or ()]
    paths = {variable.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath", "") for variable in variables}
    wanted = ("status.hostIP", "status.podIP") if pod.get("hostNetwork") else ("status.hostIP",)
    return tolerates and any(path.startswith(wanted) for path in paths)


def _without_address(cluster: Cluster, run: Run) -> tuple[dict[str, str], list[Unknown]]:
    """Return each host whose kubelet leaves its address to a cloud controller, with the setting that does it."""
    if run.tasks_are_known:  # Kubespray's own default always gives an address.
        variables = run.variables
        hosts = [
            host
            for host in run.configured_kubelets
            if variables.given(host).get("kubelet_address") == ""
            and variables.value("cloud_provider", host) == "external"
            if "--node-ip" not in " ".join(variables.words("kubelet_custom_flags", host))
        ]
        return dict.fromkeys(hosts if hosts and has_feature(known(run.target), FEATURE) else (), "kubelet_address"), []
    kubelets, gaps = live_kubelets(cluster, run)
    version = run.api_server_version()
    files = {
        host: next(flag.file for flag in reversed(kubelet.flags) if flag.name == "cloud-provider")
        for host, kubelet in kubelets.items()
        if kubelet.flag("cloud-provider") == "external" and not kubelet.flag("node-ip")
    }
    return files if version is None or has_feature(version, FEATURE) else {}, gaps


def _fix(place: str) -> str:
    if place == "kubelet_address":
        return setting(ADVICE, {place: "0.0.0.0"})
    script = "s/--cloud-provider[= ]external/& --node-ip=0.0.0.0/"
    return (
        f"{ADVICE}. Do the same in the kubeletExtraArgs of new nodes.\n"
        f"  sed -i -E {shlex.quote(script)} {shlex.quote(place)}"
    )


@hardening_check(
    "hardening.node_address",
    "No pod needs a node's address before the cloud controller has given it one.",
    uses=[Part.HOSTS, Part.WORKLOADS],
)
@rests_on(installer_steps)
def node_address(cluster: Cluster, run: Run) -> Results:
    hosts, gaps = _without_address(cluster, run)
    if not hosts and not gaps:
        raise NotApplicable("no kubelet leaves its address to a cloud controller")
    yield from gaps
    readers = "Calico, for one, reads it earlier"
    if hosts and cluster.installed:
        workloads = cluster.workloads_of("DaemonSet", "Deployment", detail="environment")
        early = [workload.full_name for workload in workloads if _reads_early(workload)]
        if not early:
            return
        readers = f"these start earlier, and read it: {some(early)}"
    fixes = {place: _fix(place) for place in set(hosts.values())}
    since = first_version_with(FEATURE).series
    for host, place in hosts.items():
        cause = f"{place} gives no --node-ip, and from {since} a kubelet with an external cloud provider does not guess"
        yield Finding(Severity.WARNING, host, MESSAGE, [cause, readers], fixes[place])
