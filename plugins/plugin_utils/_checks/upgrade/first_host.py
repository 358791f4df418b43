from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ..._model.control_plane import ControlPlaneHost
from ..._model.operation import INSTALLING
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS, read
from ...upgrade.plan import PLAN, Plan
from .common import BEFORE, KUBESPRAY_STEPS, graded, hosts_of, plan_of
from .membership import touched_etcd_hosts


def _reordered(group: str, hosts: Sequence[str], leader: str) -> str:
    ordered = [leader, *(it for it in hosts[1:] if it != leader), hosts[0]]
    return f"Put the group's hosts in this order:\n  [{group}]\n" + "\n".join(f"  {host}" for host in ordered)


def _control_plane(snapshot: Snapshot, plan: Plan) -> Iterator[Finding | Unknown]:
    first, removed = plan.control_plane[0], snapshot.operation.removed
    member, others = (
        snapshot.members.get(first),
        [it.name for it in snapshot.installed if it.name not in (first, *removed)],
    )
    if isinstance(member, Unknown):
        yield member
    if not others:
        return
    fix, evidence = _reordered("kube_control_plane", plan.control_plane, others[0]), [f"{others[0]} runs an API server"]
    if first in removed or first in plan.lost:
        state = "is being removed" if first in removed else "is lost"
        message = f"The first control-plane host {state}, but Kubespray runs its kubectl commands there."
        yield Finding(Severity.WARNING, first, message, evidence, fix)
    elif isinstance(member, ControlPlaneHost) and member.setup is None:
        founds = facts.behaviour("first_by_inventory", plan.release) and plan.release and first in plan.in_run
        if founds and plan.operation in INSTALLING and snapshot.operation.tags.select(plan.role_tag):
            message = (
                "The first control-plane host has not joined, so Kubespray runs kubeadm init there, with a new CA."
            )
            yield Finding(graded(plan, Severity.ERROR), first, message, evidence, fix)
        else:
            message = "The first control-plane host has not joined, but Kubespray runs kubectl and kubeadm there."
            severity = Severity.ERROR if plan.operation in ("scale", "upgrade") else Severity.WARNING
            yield Finding(severity, first, message, evidence, fix)


def _etcd(snapshot: Snapshot, plan: Plan) -> Iterator[Finding | Unknown]:
    if len(plan.etcd) < 2 or plan.stacks_etcd:
        return
    hosts, first = hosts_of(snapshot), plan.etcd[0]
    state, removed = hosts.get(first), snapshot.operation.removed
    holders = [host for host, it in read(hosts).items() if it.has_etcd_ca_key and host in plan.etcd[1:]]
    if isinstance(state, Unknown):
        yield state
    elif holders and (first in removed or first in plan.lost):
        message = "The first etcd host is lost or being removed, but Kubespray makes all of etcd's certificates there."
        evidence = [f"{holders[0]} has the key of etcd's CA"]
        yield Finding(Severity.WARNING, first, message, evidence, _reordered("etcd", plan.etcd, holders[0]))
    elif holders and plan.value("cert_management") == "script" and not (state and state.has_etcd_ca_key):
        runs = touched_etcd_hosts(plan, snapshot.operation.tags, hosts)
        yield Finding(
            graded(plan, Severity.ERROR if first in runs else Severity.WARNING),
            first,
            "The first etcd host lacks the CA's key, so Kubespray creates a new CA there, which no member trusts.",
            [f"{holders[0]} has ca-key.pem, and {first} does not"],
            _reordered("etcd", plan.etcd, holders[0]),
        )


@check(
    "upgrade.first_host",
    "The first hosts of kube_control_plane and etcd are working members.",
    needs=[PLAN],
    uses=[HOSTS],
    stages=BEFORE,
)
@rests_on(KUBESPRAY_STEPS, guards_data=True)
def first_host(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan = plan_of(snapshot, kubespray=True)
    yield from _control_plane(snapshot, plan)
    yield from _etcd(snapshot, plan)
