"""The checks of verify that share one diagnosis. Each reports the chains that start with its kind of symptom."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._analysis.diagnosis import diagnosis, hardening_symptoms, node_symptoms, server_symptoms
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._model.check import Finding, NotApplicable, Severity, check
from ..._model.control_plane import ControlPlaneHost
from ..._model.operation import Tags
from ...snapshot.snapshot import Snapshot
from ...upgrade.hosts import HOSTS
from ...upgrade.plan import PLAN, Plan
from ...upgrade.settling import SETTLED
from .common import AFTER, hosts_of, plan_of

SUMMARIES = {
    server_symptoms.NOT_READY: "Every API server is ready.",
    server_symptoms.STALE: "Every API server runs on the files that are on disk.",
    node_symptoms.UNFIT: "Every node is Ready, and neither cordoned nor uninitialized.",
    node_symptoms.NO_MIRROR: "Every static pod has its mirror in the API.",
    hardening_symptoms.BLOCKED: "No kubelet's allow-list keeps a pod or a node from being ready.",
    hardening_symptoms.REFUSED: "System workloads can create their pods.",
    diagnosis.WORKLOAD: "System workloads have their pods ready.",
    diagnosis.APISERVICE: "Every APIService is available.",
    diagnosis.NAMESPACE: "No namespace is stuck in Terminating.",
}
OF_SERVERS = (server_symptoms.NOT_READY, server_symptoms.STALE)
OF_HOSTS = (node_symptoms.UNFIT, node_symptoms.NO_MIRROR, hardening_symptoms.BLOCKED)
NO_MANIFEST = "it has no kube-apiserver.yaml"


def _without_server(snapshot: Snapshot) -> list[str]:
    return [host for host, it in snapshot.members.items() if isinstance(it, ControlPlaneHost) and it.setup is None]


def _left_out(snapshot: Snapshot, plan: Plan, host: str) -> bool:
    """Whether --limit or --tags kept the run from this host's control plane."""
    return host not in plan.in_run or (plan.kubespray and not snapshot.operation.tags.select(plan.role_tag))


def _not_installed(snapshot: Snapshot, plan: Plan) -> Iterator[Finding]:
    for host in _without_server(snapshot) if plan.operation in ("cluster", "recover") else ():
        if not _left_out(snapshot, plan, host):
            message, fix = "This control-plane host has no API server.", "Join it to the control plane."
            yield Finding(Severity.WARNING, host, message, [NO_MANIFEST], fix)


def _no_cluster(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, operation = plan_of(snapshot, cluster=False), snapshot.operation
    hosts = [it for it in snapshot.members if it not in operation.removed and not _left_out(snapshot, plan, it)]
    if not hosts or plan.operation == "reset" or plan.rehearsed:
        raise NotApplicable("there is no cluster, and this run was to leave none")
    for host in hosts:
        if not plan.kubespray and operation.tags != Tags():
            yield Unknown("it has no API server, and whether your playbook's tags install one is not known", host)
        else:
            fix = "Check that this is the right inventory. Then run the installer, and read what kubeadm says."
            yield Finding(Severity.ERROR, host, "No control-plane host has an API server.", [NO_MANIFEST], fix)


def _judge(check_id: str, snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    if check_id == server_symptoms.NOT_READY and _without_server(snapshot) == list(snapshot.members):
        yield from _no_cluster(snapshot)
        return
    plan, settled = plan_of(snapshot), snapshot[SETTLED]
    if isinstance(settled, Unknown):
        return
    found: list[Finding | Unknown] = [*(settled.unread_servers if check_id in OF_SERVERS else settled.unread_api)]
    if check_id in OF_HOSTS:
        found += [it for it in hosts_of(snapshot).values() if isinstance(it, Unknown)]
    if check_id == server_symptoms.NOT_READY:
        found += _not_installed(snapshot, plan)
    if check_id == server_symptoms.STALE:
        found += [Unknown("it is not ready", host) for host, it in settled.health.servers.items() if not it.ready]
    chains = settled.chains(plan)
    for chain in chains:
        if chain.cause.check == check_id:
            waited = f" Verify waited {settled.waited:.0f} s for that to change." if settled.waited else ""
            found += (replace(it, message=it.message + waited * chain.is_worth_a_wait) for it in chain.findings())
    # What is reported under its cause has not passed.
    causes = sorted({chain.cause.check for chain in chains if any(it.check == check_id for it in chain.effects)})
    if causes and not found:
        raise NotApplicable(f"what it finds is reported under its cause, by {listed(causes)}")
    yield from found


def _declare(check_id: str, summary: str) -> None:
    declare = check(check_id, summary, needs=[PLAN, SETTLED], uses=[HOSTS], stages=AFTER)
    declare(lambda snapshot: _judge(check_id, snapshot))


for _check_id, _summary in SUMMARIES.items():
    _declare(_check_id, _summary)
