"""Whether the new kubelet still runs the static pods that a host has."""

from __future__ import annotations

from ..._base.errors import known, unknowns
from ..._base.text import listed
from ..._kube.flags import gates_in
from ..._kube.releases import has_feature
from ..._kube.static_pod import StaticPod
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import unless_assumed, upgrade_check

GATE = "PreventStaticPodAPIReferences"


def _gates_of_inventory(run: Run, host: str) -> dict[str, bool]:
    """Kubespray gives the kubelet the shared list only if its own is empty."""
    for name in ("kubelet_feature_gates", "kube_feature_gates"):
        if run.variables.stated(name, host):
            return gates_in(*run.variables.words(name, host))
    return {}


@upgrade_check("upgrade.static_pod_refused", "The new kubelet accepts each static pod of its host.", uses=[Part.HOSTS])
def static_pod_refused(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.kubelets:
        raise NotApplicable("the run upgrades no kubelet")
    yield from unknowns(*map(cluster.existing_hosts.get, run.kubelets))
    for host in (host for host in run.kubelets if host in cluster.read_hosts):
        read = cluster.read_hosts[host]
        for path, pod in read.static_pods.items():
            if not (isinstance(pod, StaticPod) and pod.name and pod.api_references):
                continue
            if not has_feature(run.target_of(host) or known(run.target), "static_pods_without_api"):
                continue
            is_spared = _gates_of_inventory(run, host).get(GATE) is False or read.kubelet.gates.get(GATE) is False
            yield Finding(
                unless_assumed(run, Severity.WARNING if is_spared else Severity.ERROR),
                host,
                "From 1.34, the kubelet does not run a static pod that refers to an object of the API, unless its "
                "gate PreventStaticPodAPIReferences is off.",
                [f"{path} has {listed(pod.api_references)}", *run.target_evidence()],
                "Take those fields out of the manifest, and give the pod files of the host. Or make it a DaemonSet.",
            )
