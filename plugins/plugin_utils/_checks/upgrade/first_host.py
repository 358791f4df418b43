from __future__ import annotations

from collections.abc import Sequence

from ..._base.errors import Unknown
from ..._model.check import Results, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.finding import Finding, Severity
from ..._model.operation import INSTALLING
from ..._model.run import Run
from .common import require_tasks, unless_assumed, upgrade_check


def _reordered(group: str, hosts: Sequence[str], leader: str) -> str:
    ordered = [leader, *(it for it in hosts[1:] if it != leader), hosts[0]]
    return f"Put the group's hosts in this order:\n  [{group}]\n" + "\n".join(f"  {host}" for host in ordered)


def _control_plane(cluster: Cluster, run: Run) -> Results:
    first, removed = run.control_plane[0], run.operation.removed
    member, others = (
        cluster.control_plane.get(first),
        [it.name for it in cluster.installed if it.name not in (first, *removed)],
    )
    if isinstance(member, Unknown):
        yield member
    if not others:
        return
    fix, evidence = _reordered("kube_control_plane", run.control_plane, others[0]), [f"{others[0]} runs an API server"]
    if first in removed or first in run.lost:
        state = "is being removed" if first in removed else "is lost"
        message = f"The first control-plane host {state}, but Kubespray runs its kubectl commands there."
        yield Finding(Severity.WARNING, first, message, evidence, fix)
    elif isinstance(member, ControlPlaneHost) and member.pod is None:
        founds = run.fact("first_by_inventory") and run.release and first in run.hosts
        if founds and run.purpose in INSTALLING and run.selects_control_plane:
            message = (
                "The first control-plane host has not joined, so Kubespray runs kubeadm init there, with a new CA."
            )
            yield Finding(unless_assumed(run, Severity.ERROR), first, message, evidence, fix)
        else:
            message = "The first control-plane host has not joined, but Kubespray runs kubectl and kubeadm there."
            severity = Severity.ERROR if run.purpose in ("scale", "upgrade") else Severity.WARNING
            yield Finding(severity, first, message, evidence, fix)


def _etcd(cluster: Cluster, run: Run) -> Results:
    if len(run.etcd) < 2 or run.stacks_etcd:
        return
    hosts, first = cluster.existing_hosts, run.etcd[0]
    state, removed = hosts.get(first), run.operation.removed
    holders = [host for host, it in cluster.read_hosts.items() if it.has_etcd_ca_key and host in run.etcd[1:]]
    if isinstance(state, Unknown):
        yield state
    elif holders and (first in removed or first in run.lost):
        message = "The first etcd host is lost or being removed, but Kubespray makes all of etcd's certificates there."
        evidence = [f"{holders[0]} has the key of etcd's CA"]
        yield Finding(Severity.WARNING, first, message, evidence, _reordered("etcd", run.etcd, holders[0]))
    elif holders and run.variables.value_or("cert_management") == "script" and not (state and state.has_etcd_ca_key):
        runs = run.etcd_installed
        yield Finding(
            unless_assumed(run, Severity.ERROR if first in runs else Severity.WARNING),
            first,
            "The first etcd host lacks the CA's key, so Kubespray creates a new CA there, which no member trusts.",
            [f"{holders[0]} has ca-key.pem, and {first} does not"],
            _reordered("etcd", run.etcd, holders[0]),
        )


@upgrade_check(
    "upgrade.first_host", "The first hosts of kube_control_plane and etcd are working members.", uses=[Part.HOSTS]
)
@rests_on(installer_steps, guards_data=True)
def first_host(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    yield from _control_plane(cluster, run)
    yield from _etcd(cluster, run)
