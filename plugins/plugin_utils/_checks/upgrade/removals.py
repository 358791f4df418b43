"""What the cluster relies on, and the target version removes."""

from __future__ import annotations

import json
import shlex
from dataclasses import replace

from ..._base.errors import NOT_READ, Unknown, known
from ..._base.versions import Version, parse_version
from ..._kube.control_plane_taint import NEW_TAINT, OLD_TAINT, knows_only_the_old, tolerate_the_new
from ..._kube.node import CONTROL_PLANE_ROLE, MASTER_ROLE
from ..._kube.releases import has_feature, kubernetes_fact, removed_apis
from ..._model.check import Results, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import server_versions, target_doubt, unless_assumed, unversioned_members, upgrade_check, upgrade_target


def _assumption(run: Run) -> list[str]:
    return run.target_evidence() if run.target_is_assumed else []


def _recorded(cluster: Cluster, run: Run, now: Version, target: Version) -> Results:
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
                ["it has a {1} of {0}, which {2} drops for {3}".format(*it) for it in gone] + _assumption(run),
                f"Upgrade it first, to a chart without them:\n  helm -n {namespace} upgrade {release} CHART",
            )


def _requested(cluster: Cluster, run: Run, target: Version) -> Results:
    for name in cluster.api_servers:
        host = cluster.read_hosts.get(name)
        labels = host.deprecated_requests if host else NOT_READ
        if labels == NOT_READ:
            labels = Unknown("its API server cannot be asked what was requested", name)
        if isinstance(labels, Unknown):
            yield labels
            continue
        for it in labels:
            gone, resource = parse_version(it.get("removed_release")), it.get("resource", "")
            if gone and gone[:2] <= target[:2] and resource not in kubernetes_fact("always_requested"):
                api = "/".join(filter(None, [it.get("group"), it.get("version")]))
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
    if isinstance(target, Unknown):
        yield target
    elif now and min(now)[:2] < target[:2]:
        yield from _recorded(cluster, run, min(now), target)
        yield from _requested(cluster, run, target)


@upgrade_check(
    "upgrade.old_taint",
    "What runs on the control plane tolerates the taint that the upgrade adds.",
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
    places = [replace(node, cordoned=False) for node in known(cluster.nodes).values()]
    tainted, others = (
        [it for it in places if OLD_TAINT in it.taints],
        [it for it in places if OLD_TAINT not in it.taints],
    )
    for it in cluster.workloads_of("Deployment", "DaemonSet", detail="placement"):
        if it.is_scaled_down or not knows_only_the_old(it.placement) or not any(map(it.placement.fits, tainted)):
            continue
        elsewhere = any(map(it.placement.fits, others))
        if elsewhere and not it.placement.daemon:
            continue
        # Kubespray renews its own add-ons in the same run.
        sure = not elsewhere and not (run.tasks_are_known and it.namespace in run.fact("add_on_namespaces").split())
        yield Finding(
            unless_assumed(run, Severity.ERROR if sure else Severity.WARNING),
            f"{it.namespace}/{it.name}",
            f"This {it.kind} can start no pod {'on the control plane' if elsewhere else 'anywhere'} after the upgrade.",
            [
                f"it tolerates {MASTER_ROLE}, but not {CONTROL_PLANE_ROLE}",
                f"the upgrade adds {NEW_TAINT}",
                *run.target_evidence(),
            ],
            tolerate_the_new(it.kind, it.namespace, it.name),
        )
