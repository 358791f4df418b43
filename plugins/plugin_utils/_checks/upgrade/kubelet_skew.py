from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import in_doubt
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS, node_names
from ...upgrade.live import LIVE
from ...upgrade.plan import PLAN, Plan, server_versions
from ...upgrade.steps import pin
from .common import BEFORE, graded, hosts_of, nodes_of, plan_of, target_evidence, unversioned_members


def _ahead(plan: Plan, host: str, kubelet: Version, servers: dict[str, Version]) -> Finding:
    oldest = min(servers, key=servers.__getitem__)
    if plan.operation == "upgrade":
        fix = (
            f"Upgrade the control plane first:\n  --limit {','.join(dict.fromkeys([*plan.control_plane, *plan.etcd]))}"
        )
    else:
        fix = f"Only upgrade-cluster.yml upgrades the control plane. Run that, or stay. {pin(plan, servers[oldest])}"
    return Finding(
        graded(plan, Severity.ERROR),
        host,
        f"The run would install the kubelet {kubelet}, which is newer than the control plane and may not work with it.",
        [*target_evidence(plan), f"the API server on {oldest} stays at {servers[oldest]}"],
        fix,
    )


def _behind(plan: Plan, node: str, kubelet: Version, target: Version) -> Iterator[Finding]:
    lag, supported = target.minor - kubelet.minor, facts.kubernetes("kubelet_lag", kubelet)
    # Kubespray gives kubeadm --force.
    allowed = supported if plan.kubespray else min(supported, facts.kubernetes("kubeadm_kubelet_lag", target))
    if lag > allowed:
        who = "Kubernetes supports" if lag > supported else "kubeadm upgrades without --force"
        yield Finding(
            graded(plan, Severity.ERROR),
            node,
            f"Its kubelet would be {lag} minors behind the API servers; {who} up to {allowed}.",
            [f"the kubelet is at {facts.minor(kubelet)}", *target_evidence(plan)],
            "Bring these nodes to the control plane's version first. "
            + pin(plan, Version(target.major, target.minor - 1)),
        )


@check(
    "upgrade.kubelet_skew",
    "No kubelet ends up ahead of the API servers, or too far behind.",
    needs=[PLAN],
    uses=[LIVE, HOSTS],
    stages=BEFORE,
)
def kubelet_skew(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, now = plan_of(snapshot), server_versions(snapshot)
    target = plan.target
    if target is None or not (plan.kubelets or plan.rebuilt):
        raise NotApplicable("the run changes no version")
    yield from unversioned_members(snapshot)
    nodes = nodes_of(snapshot)
    if isinstance(target, Unknown) or not now:
        yield from [target] if isinstance(target, Unknown) else []
        return
    servers = {**now, **dict.fromkeys(plan.rebuilt, target)}
    oldest, members = min(servers.values()), set(servers)
    # What the operator's own playbook does to a host cannot be known.
    planned = {host: it for host in plan.kubelets if plan.kubespray and (it := plan.target_of(host))}
    for host, kubelet in planned.items():
        # One by one, each control-plane host is ahead of the others for a while.
        if kubelet[:2] > (servers[host] if host in members else oldest)[:2]:
            yield _ahead(plan, host, kubelet, {host: servers[host]} if host in members else servers)
    if isinstance(nodes, Unknown):
        yield nodes
        return
    names = node_names([*planned, *plan.lost], hosts_of(snapshot), nodes)
    for host, kubelet in planned.items():
        before = nodes[names[host]].kubelet if host in names else None
        if before and kubelet[:2] < before[:2] and host not in plan.rebuilt:
            message = f"The run would take its kubelet back from {facts.minor(before)} to {facts.minor(kubelet)}."
            yield Finding(graded(plan, Severity.ERROR), host, message, target_evidence(plan), pin(plan, oldest))
    if plan.rebuilt and target[:2] > min(now.values())[:2]:
        gone = {names.get(host) for host in plan.lost}
        for name, node in nodes.items():
            if node.kubelet and name not in gone:
                # Every upgrade leaves the kubelets one minor behind for a while, whatever the policy says.
                doubt = facts.version_doubt(target) if target.minor - node.kubelet.minor > 1 else None
                yield from in_doubt(_behind(plan, name, node.kubelet, target), doubt)
