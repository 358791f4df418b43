"""KMS plugins that run as pods of the cluster whose data they decrypt."""

from __future__ import annotations

import posixpath
import re

from ..._base.errors import known, unknowns
from ..._kube.workload import Workload
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import hardening_check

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
