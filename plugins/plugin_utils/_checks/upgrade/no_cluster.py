from __future__ import annotations

from ..._base.errors import Unknown
from ..._base.text import listed
from ..._model.check import Results, check
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from ..._model.snapshot.evidence import Evidence


@check("upgrade.no_cluster", "A run that works on a cluster finds one.", softened_for=("remove_node", "recover"))
def no_cluster(cluster: Cluster, run: Run) -> Results:
    operation = run.operation
    if Evidence.CLUSTER_TRACES in cluster.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    if operation.name == "verify" and not cluster.is_openshift:
        raise NotApplicable("upgrade.server_not_ready reports it after a run")
    if operation.name.startswith("redeploy_"):
        raise NotApplicable("trust.redeploy_stops reports it for this run")
    if not operation.needs_a_cluster:
        raise NotApplicable("the run needs no cluster")
    if cluster.is_openshift and cluster.installed:
        raise NotApplicable("the steps of openshift-ansible are not known")
    if not cluster.installed:
        yield from (member for member in cluster.control_plane.values() if isinstance(member, Unknown))
    if not cluster.has_no_api_server:
        return
    for host in cluster.control_plane:
        found = cluster.traces[host].describe()
        fix = "Check that this is the right inventory, and the right belay_operation and belay_root if you set them."
        yield Finding(
            Severity.ERROR,
            host,
            "No control-plane host has an API server, and this run needs one.",
            [f"it has {listed(found)}" if found else "it has no trace of a cluster"],
            "Put the static pods back." if cluster.traces[host].had_api_server else fix,
        )
