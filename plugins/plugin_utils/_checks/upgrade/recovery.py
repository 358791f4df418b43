"""Kubespray's recovery from a lost quorum, which deletes etcd's data before it finds out whether it can restore any."""

from __future__ import annotations

import re

from ..._base.errors import NOT_READ, Unknown, known
from ..._base.text import listed
from ..._model.changes import RESTORE
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import require_tasks, upgrade_check

# https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/recover_control_plane/etcd/tasks/recover_lost_quorum.yml
TASKS = "roles/recover_control_plane/etcd/tasks/recover_lost_quorum.yml"
USUAL_TOOL = "etcdctl"


def _tool(run: Run) -> str:
    """Return the program that the run restores with."""
    if run.checkout is None:
        return USUAL_TOOL
    text = re.sub(r"(?m)^\s*#.*", "", "\n".join(run.checkout.texts(TASKS)))
    tools = set(re.findall(r"bin_dir *\}\}/(etcd[cu]tl)\s+snapshot\s+restore", text))
    if len(tools) != 1:
        raise NotApplicable("this checkout does not restore a snapshot with one fixed program")
    return tools.pop()


def _why_quorum_counts_as_lost(cluster: Cluster, run: Run) -> str | None:
    """Kubespray asks each host of the group etcd, and counts a new one that has no member yet as unhealthy."""
    if isinstance(cluster.etcd_members, Unknown):
        return f"etcd does not answer with a quorum: {cluster.etcd_members.reason}"
    healthy = [member for member in cluster.etcd_members if not (member.problem or member.learner)]
    if 2 * len(healthy) >= len(run.etcd):
        return None
    return f"{len(healthy)} of the {len(run.etcd)} hosts in the group etcd are healthy: no quorum, to Kubespray"


@upgrade_check(
    "upgrade.recovery_cannot_restore",
    "The recovery does not delete etcd's data and then fail to restore it.",
    uses=[Part.ETCD_MEMBERS, Part.HOSTS],
    softened_for=(),
    blocks_when_unknown=lambda cluster, run: True,
)
def recovery_cannot_restore(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    if run.operation.name != "recover":
        raise NotApplicable("the run is not recover-control-plane.yml")
    is_run = run.etcd and run.etcd[0] in run.hosts and run.operation.tags.select() and not run.stacks_etcd
    if not (is_run and run.variables.given()["groups"].get("broken_etcd")):
        raise NotApplicable("the run recovers no member of etcd")
    first, tool, reason = run.etcd[0], _tool(run), _why_quorum_counts_as_lost(cluster, run)
    if reason is None:
        return
    read = cluster.hosts.get(first)
    if isinstance(read, Unknown) and first in run.operation.expendable:
        raise NotApplicable(f"{first} cannot be read, and the run replaces it")
    host = known(read)
    if host is None or host.snapshot_restorers == NOT_READ:
        raise NotApplicable(f"etcd's programs on {first} were not read")
    able = known(host.snapshot_restorers)
    if tool in able:
        return
    fix = f"Restore with {RESTORE.playbook}, which moves the data aside. Name the broken hosts in belay_lost_hosts."
    if able:
        edit = f"sed -i 's/{tool} snapshot restore/{able[0]} snapshot restore/' {TASKS}"
        fix += f" Or have the task use {able[0]}, in your checkout:\n  {edit}"
    message = f"The run deletes this member's data, and then fails, since the host has no `{tool} snapshot restore`."
    evidence = [reason, f"of etcd's tools on the host, {listed(able) or 'none'} can restore a snapshot"]
    yield Finding(Severity.ERROR, first, message, evidence, fix)
