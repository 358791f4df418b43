"""Whether the cluster can take the versions that the run installs."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ..._base.errors import Undecided, Unknown, known, unknowns
from ..._base.versions import Version, parse_version
from ..._kube.releases import kubernetes_fact, version_doubt
from ..._model.check import Results, in_doubt, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run, node_names
from .common import is_same_version, require_tasks, server_versions, unless_assumed, unversioned_members, upgrade_check


@upgrade_check("upgrade.version_step", "The run raises the control plane by at most one minor version.")
def version_step(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    now = server_versions(cluster, run)
    new = [host for host in cluster.control_plane if host in run.kubelets and host not in now]
    joins = bool(new) and run.purpose in ("cluster", "recover")
    if run.target_is_assumed:
        raise NotApplicable("the target is not known; name it in belay_kube_version")
    if run.target is None or not (run.rebuilt or joins):
        raise NotApplicable("the run neither upgrades a control-plane host nor adds one")
    yield from unversioned_members(cluster)
    target = known(run.target)
    if not now:
        return
    oldest, newest = min(now.values()), max(now.values())
    for host, version in now.items():
        evidence = [f"the API server is at {version}", *run.target_evidence()]
        if target.minor > version.minor + 1:
            message = f"The run would go from {version.series} to {target.series}, and kubeadm refuses to skip a minor."
            fix = f"Go through every minor. {run.advice.kubernetes_version(oldest.next_minor)}"
            yield Finding(Severity.ERROR, host, message, evidence, fix)
        elif target[:2] < version[:2]:
            message = (
                f"The run would put {target.series} on a control plane of {version.series}. An older API server may "
                "not read what the newer one stored."
            )
            yield Finding(Severity.ERROR, host, message, evidence, run.advice.kubernetes_version(newest))
        elif target < version and host in run.rebuilt and not is_same_version(run, version, target):
            message = f"The run would take Kubernetes back from {version} to {target}."
            yield Finding(Severity.WARNING, host, message, evidence, run.advice.kubernetes_version(newest))


def _not_installable(run: Run, installable: tuple[Version, ...], host: str, running: Collection[Version]) -> Results:
    """Judge the kube_version of one host, or without a host that of the control plane."""
    target, subject = run.target_of(host), host or "kube_version"
    if target is None or target in installable:
        return
    name, lowest = f"Kubespray {run.release}" if run.release else "This Kubespray", installable[0]
    may_go_lower = run.variables.value_or("ignore_assert_errors") or run.variables.is_set("kube_version_min_required")
    if target > lowest:
        message = f"{name} has no checksums for {target}, so the run fails."
    elif may_go_lower and not run.reads_checkout:
        yield Unknown(f"which checksums {name} has below {lowest} is not known. Set belay_kubespray_dir.", subject)
        return
    else:
        message = f"{name} installs no Kubernetes below {lowest}, so the run fails on {target}."
    newest = {version[:2]: version for version in installable}
    evidence = [
        str(run.variables.variable("kube_version", host)),
        f"its lowest version is {lowest}, and it can install up to {', '.join(map(str, newest.values()))}",
    ]
    yield Finding(Severity.ERROR, subject, message, evidence, run.advice.usable_version(target, running) or "")


@upgrade_check("upgrade.version_unknown", "Kubespray has checksums for kube_version.")
def version_unknown(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    if run.purpose == "remove_node" or run.target is None:
        raise NotApplicable("the run installs nothing")
    known(run.target)
    installable = known(run.installable)
    if installable is None:
        raise NotApplicable("the inventory brings its own checksums")
    if not installable:
        raise Undecided("no checksums were found for any version that this Kubespray installs", "kube_version")
    running = server_versions(cluster, run).values()
    with_their_own = [host for host in run.kubelets if run.target_of(host) != run.target]
    for host in ("", *with_their_own):
        yield from _not_installable(run, installable, host, running)


def _installed_versions(cluster: Cluster, run: Run) -> Iterator[tuple[str, str, Version] | Unknown]:
    """Yield each variable that the run applies, with a host or the plugin, and the version that is there now."""
    tags, in_run = run.operation.tags, set(run.hosts)
    if tags.select("container-engine"):
        yield from unknowns(*cluster.existing_hosts.values(), cluster.nodes)
        hosts = {name: host for name, host in cluster.read_hosts.items() if name in in_run}
        yield from (("runc_version", name, host.runc) for name, host in hosts.items() if host.runc)
        for host, name in node_names([name for name in hosts if hosts[name].own_containerd], cluster, run).items():
            node = known(cluster.nodes)[name]
            runtime, version = node.runtime_name, node.runtime_version
            if version and runtime == run.variables.value_or("container_manager", host=host) == "containerd":
                yield "containerd_version", host, version
    if isinstance(cluster.network_plugin, Unknown):
        yield cluster.network_plugin
    elif tags.select("network") and in_run.intersection(run.control_plane) and run.purpose != "scale":
        plugin = str(run.variables.value_or("kube_network_plugin"))
        if version := cluster.network_plugin.versions.get(f"{plugin}_version"):
            yield f"{plugin}_version", plugin, version


@upgrade_check(
    "upgrade.downgrade",
    "The run lowers no version of the runtime or the network plugin.",
    uses=[Part.HOSTS, Part.NODES, Part.NETWORK_PLUGIN],
)
def downgrade(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.purpose == "remove_node":
        raise NotApplicable("the run installs nothing")
    for found in _installed_versions(cluster, run):
        if isinstance(found, Unknown):
            yield found
            continue
        name, subject, now = found
        variable = run.variables.variable(name, subject if subject in cluster.read_hosts else "")
        if isinstance(variable, Unknown):
            yield variable
        elif (planned := parse_version(variable.value)) and planned < now:
            message = f"The run would take {name.partition('_')[0]} back from {now} to {planned}."
            yield Finding(Severity.WARNING, subject, message, [str(variable)], run.advice.keep_component(name, now))


def _kubelet_ahead(run: Run, host: str, kubelet: Version, servers: dict[str, Version]) -> Finding:
    oldest = min(servers, key=servers.__getitem__)
    if run.purpose == "upgrade":
        fix = f"Upgrade the control plane first:\n  --limit {','.join(dict.fromkeys([*run.control_plane, *run.etcd]))}"
    else:
        fix = "Only upgrade-cluster.yml upgrades the control plane. Run it first, or keep the current version. "
        fix += run.advice.kubernetes_version(servers[oldest])
    return Finding(
        Severity.ERROR,
        host,
        f"The run would install the kubelet {kubelet}, which is newer than the control plane and may not work with it.",
        [*run.target_evidence(), f"the API server on {oldest} stays at {servers[oldest]}"],
        fix,
    )


def _kubelet_behind(run: Run, node: str, kubelet: Version, target: Version) -> Results:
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
    if run.target is None or not (run.kubelets or run.rebuilt):
        raise NotApplicable("the run changes no version")
    yield from unversioned_members(cluster)
    now, target = server_versions(cluster, run), known(run.target)
    if not now:
        return
    servers = {**now, **dict.fromkeys(run.rebuilt, target)}
    oldest = min(servers.values())
    # What the operator's own playbook does to a host cannot be known.
    planned = {host: version for host in run.kubelets if run.tasks_are_known and (version := run.target_of(host))}
    for host, kubelet in planned.items():
        # One by one, each control-plane host is ahead of the others for a while.
        if kubelet[:2] > servers.get(host, oldest)[:2]:
            yield _kubelet_ahead(run, host, kubelet, {host: servers[host]} if host in servers else servers)
    nodes = known(cluster.nodes)
    names = node_names([*planned, *run.lost], cluster, run)
    for host, kubelet in planned.items():
        before = nodes[names[host]].kubelet_version if host in names else None
        if before and kubelet[:2] < before[:2] and host not in run.rebuilt:
            message = f"The run would take its kubelet back from {before.series} to {kubelet.series}."
            yield Finding(Severity.ERROR, host, message, run.target_evidence(), run.advice.kubernetes_version(oldest))
    if run.rebuilt and target[:2] > min(now.values())[:2]:
        gone = {names.get(host) for host in run.lost}
        for name, node in nodes.items():
            if node.kubelet_version and name not in gone:
                # Every upgrade leaves the kubelets one minor behind for a while, whatever the policy says.
                doubt = version_doubt(target) if target.minor - node.kubelet_version.minor > 1 else None
                yield from in_doubt(_kubelet_behind(run, name, node.kubelet_version, target), doubt)
