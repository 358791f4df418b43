"""What the cluster relies on, and the target version removes."""

from __future__ import annotations

import json
import shlex
from dataclasses import replace

from ..._base.errors import NOT_READ, Unknown, known
from ..._base.versions import Version, parse_version
from ..._kube.node import CONTROL_PLANE_ROLE, MASTER_ROLE
from ..._kube.releases import has_feature, kubernetes_fact, removed_apis
from ..._kube.scheduling import NEW_TAINT, OLD_TAINT, knows_only_the_old, tolerate_the_new
from ..._model.check import Results, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import server_versions, target_doubt, unless_assumed, unversioned_members, upgrade_check, upgrade_target


def _assumption(run: Run) -> list[str]:
    return run.target_evidence() if run.target_is_assumed else []


def _in_helm_releases(cluster: Cluster, run: Run, now: Version, target: Version) -> Results:
    removed = removed_apis(now, target)
    if not removed:
        return
    if isinstance(cluster.helm_releases, Unknown):
        yield cluster.helm_releases
        return
    for name, kinds in cluster.helm_releases.items():
        if kinds is None:
            yield Unknown("the Helm release cannot be unpacked", name)
        elif gone := [(api, kind, *removed[api, kind]) for api, kind in kinds if (api, kind) in removed]:
            namespace, release = map(shlex.quote, name.split("/", 1))
            yield Finding(
                unless_assumed(run, Severity.WARNING),
                name,
                "This Helm release records an API that the target removes. Helm cannot upgrade it afterwards.",
                ["it has a {1} of {0}, which {2} drops for {3}".format(*entry) for entry in gone] + _assumption(run),
                f"Upgrade it first, to a chart without them:\n  helm -n {namespace} upgrade {release} CHART",
            )


def _in_requests(cluster: Cluster, run: Run, target: Version) -> Results:
    for name in cluster.api_servers:
        host = cluster.read_hosts.get(name)
        requests = host.deprecated_requests if host else NOT_READ
        if requests == NOT_READ:
            requests = Unknown("its API server cannot be asked what was requested", name)
        if isinstance(requests, Unknown):
            yield requests
            continue
        for request in requests:
            gone, resource = parse_version(request.get("removed_release")), request.get("resource", "")
            if gone and gone[:2] <= target[:2] and resource not in kubernetes_fact("always_requested"):
                api = "/".join(filter(None, [request.get("group"), request.get("version")]))
                query = f'select(.annotations["k8s.io/removed-release"] == {json.dumps(gone.series)}) | .userAgent'
                yield Finding(
                    unless_assumed(run, Severity.WARNING),
                    f"{api}/{resource}",
                    f"A client still asks for this API, which {gone.series} no longer serves.",
                    ["an API server has had such a request since it started", *_assumption(run)],
                    "Upgrade the client. The server remembers the request until it restarts. The audit log names who:\n"
                    f"  jq {shlex.quote(query)} AUDIT_LOG",
                )


@upgrade_check(
    "upgrade.removed_api", "Nothing uses an API that the target removes.", uses=[Part.HOSTS, Part.REMOVED_APIS]
)
@rests_on(target_doubt)
def removed_api(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    now = server_versions(cluster, run).values()
    target = upgrade_target(run)
    yield from unversioned_members(cluster)
    target = known(target)
    if now and min(now)[:2] < target[:2]:
        yield from _in_helm_releases(cluster, run, min(now), target)
        yield from _in_requests(cluster, run, target)


@upgrade_check(
    "upgrade.old_taint",
    "The workloads on the control plane tolerate the taint that the upgrade adds.",
    uses=[Part.NODES, Part.WORKLOADS],
)
def old_taint(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    target, now = upgrade_target(run), server_versions(cluster, run).values()
    adds_it = isinstance(target, Unknown) or has_feature(target, "control_plane_taint")
    if now and (has_feature(min(now), "control_plane_taint") or not adds_it):
        raise NotApplicable("this upgrade adds no taint")
    yield from unversioned_members(cluster)
    known(target)
    nodes = [replace(node, cordoned=False) for node in known(cluster.nodes).values()]
    tainted = [node for node in nodes if OLD_TAINT in node.taints]
    others = [node for node in nodes if OLD_TAINT not in node.taints]
    causes = [f"it tolerates {MASTER_ROLE}, but not {CONTROL_PLANE_ROLE}", f"the upgrade adds {NEW_TAINT}"]
    for workload in cluster.workloads_of("Deployment", "DaemonSet", detail="placement"):
        placement, namespace = workload.placement, workload.namespace
        if workload.is_scaled_down or not knows_only_the_old(placement) or not any(map(placement.fits, tainted)):
            continue
        elsewhere = any(map(placement.fits, others))
        if elsewhere and not placement.daemon:
            continue
        # Kubespray renews its own add-ons in the same run.
        is_add_on = run.tasks_are_known and namespace in run.fact("add_on_namespaces").split()
        severity = unless_assumed(run, Severity.WARNING if elsewhere or is_add_on else Severity.ERROR)
        where = "on the control plane" if elsewhere else "anywhere"
        message = f"This {workload.kind} can start no pod {where} after the upgrade."
        fix = tolerate_the_new(workload.kind, namespace, workload.name)
        yield Finding(severity, f"{namespace}/{workload.name}", message, [*causes, *run.target_evidence()], fix)
