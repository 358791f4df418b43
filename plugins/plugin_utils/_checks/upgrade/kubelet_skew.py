from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.releases import kubernetes_fact, version_doubt
from ..._model.check import Results, in_doubt, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.node_names import node_names
from ..._model.run import Run
from .common import server_versions, unless_assumed, unversioned_members, upgrade_check


def _ahead(run: Run, host: str, kubelet: Version, servers: dict[str, Version]) -> Finding:
    oldest = min(servers, key=servers.__getitem__)
    if run.purpose == "upgrade":
        fix = f"Upgrade the control plane first:\n  --limit {','.join(dict.fromkeys([*run.control_plane, *run.etcd]))}"
    else:
        staying = run.advice.kubernetes_version(servers[oldest])
        fix = f"Only upgrade-cluster.yml upgrades the control plane. Run that, or stay. {staying}"
    return Finding(
        unless_assumed(run, Severity.ERROR),
        host,
        f"The run would install the kubelet {kubelet}, which is newer than the control plane and may not work with it.",
        [*run.target_evidence(), f"the API server on {oldest} stays at {servers[oldest]}"],
        fix,
    )


def _behind(run: Run, node: str, kubelet: Version, target: Version) -> Iterator[Finding]:
    lag, supported = target.minor - kubelet.minor, kubernetes_fact("kubelet_lag", kubelet)
    # Kubespray gives kubeadm --force.
    allowed = supported if run.tasks_are_known else min(supported, kubernetes_fact("kubeadm_kubelet_lag", target))
    if lag > allowed:
        who = "Kubernetes supports" if lag > supported else "kubeadm upgrades without --force"
        yield Finding(
            unless_assumed(run, Severity.ERROR),
            node,
            f"Its kubelet would be {lag} minors behind the API servers; {who} up to {allowed}.",
            [f"the kubelet is at {kubelet.series}", *run.target_evidence()],
            "Bring these nodes to the control plane's version first. "
            + run.advice.kubernetes_version(Version(target.major, target.minor - 1)),
        )


@upgrade_check(
    "upgrade.kubelet_skew",
    "No kubelet ends up ahead of the API servers, or too far behind.",
    uses=[Part.HOSTS, Part.NODES],
)
def kubelet_skew(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    now = server_versions(cluster, run)
    target = run.target
    if target is None or not (run.kubelets or run.rebuilt):
        raise NotApplicable("the run changes no version")
    yield from unversioned_members(cluster)
    nodes = cluster.nodes
    if isinstance(target, Unknown) or not now:
        yield from [target] if isinstance(target, Unknown) else []
        return
    servers = {**now, **dict.fromkeys(run.rebuilt, target)}
    oldest, members = min(servers.values()), set(servers)
    # What the operator's own playbook does to a host cannot be known.
    planned = {host: it for host in run.kubelets if run.tasks_are_known and (it := run.target_of(host))}
    for host, kubelet in planned.items():
        # One by one, each control-plane host is ahead of the others for a while.
        if kubelet[:2] > (servers[host] if host in members else oldest)[:2]:
            yield _ahead(run, host, kubelet, {host: servers[host]} if host in members else servers)
    if isinstance(nodes, Unknown):
        yield nodes
        return
    names = node_names([*planned, *run.lost], cluster, run)
    for host, kubelet in planned.items():
        before = nodes[names[host]].kubelet_version if host in names else None
        if before and kubelet[:2] < before[:2] and host not in run.rebuilt:
            message = f"The run would take its kubelet back from {before.series} to {kubelet.series}."
            yield Finding(
                unless_assumed(run, Severity.ERROR),
                host,
                message,
                run.target_evidence(),
                run.advice.kubernetes_version(oldest),
            )
    if run.rebuilt and target[:2] > min(now.values())[:2]:
        gone = {names.get(host) for host in run.lost}
        for name, node in nodes.items():
            if node.kubelet_version and name not in gone:
                # Every upgrade leaves the kubelets one minor behind for a while, whatever the policy says.
                doubt = version_doubt(target) if target.minor - node.kubelet_version.minor > 1 else None
                yield from in_doubt(_behind(run, name, node.kubelet_version, target), doubt)
