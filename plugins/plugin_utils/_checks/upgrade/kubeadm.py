"""What the checks of kubeadm's own records share."""

from __future__ import annotations

from ..._base.errors import NOT_READ, Unknown, known
from ..._base.versions import Version
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.releases import may_have_feature
from ..._model.check import require_cluster
from ..._model.cluster import LACKING, Cluster, Part
from ..._model.finding import NotApplicable, Severity
from ..._model.kubeadm import KubeadmState
from ..._model.run import Run

# The machines tell which hosts join.
RECORDS = (Part.KUBEADM, Part.MACHINES)
EDIT_CONFIGURATION = "  kubectl -n kube-system edit configmap kubeadm-config"


def state_of(cluster: Cluster) -> KubeadmState:
    require_cluster(cluster)
    state = cluster.kubeadm
    if cluster.is_saved and isinstance(state, Unknown) and state.reason in (LACKING, NOT_READ.reason):
        raise NotApplicable("the snapshot lacks what kubeadm reads from the cluster. Save a new one")
    return known(state)


def require_marks(cluster: Cluster) -> None:
    if not cluster.has_kubeadms_marks:
        raise NotApplicable("no Node, mirror pod or host shows that kubeadm has set it up")


def stored_configuration(cluster: Cluster) -> KubeadmConfig:
    stored = known(cluster.kubeadm_config)
    if stored is None:
        raise NotApplicable("the cluster has no kubeadm-config, which upgrade.kubeadm_config reports")
    return stored


def upgraded_hosts(cluster: Cluster, run: Run) -> list[str]:
    """Return the hosts on which `kubeadm upgrade` runs. Kubespray upgrades its workers without it."""
    members = [host for host in run.rebuilt if host in cluster.api_servers]
    if run.tasks_are_known:
        return members
    joined = {name for name, host in cluster.read_hosts.items() if host.kubelet.joined}
    return [*members, *(host for host in run.kubelets if host in joined and host not in run.control_plane)]


def kubeadm_version(cluster: Cluster, run: Run) -> Version | None:
    """Return the version of the kubeadm that will run. Unless it is named, one that joins is the cluster's."""
    return run.target if isinstance(run.target, Version) else cluster.oldest_version


def upgrade_severity(cluster: Cluster, run: Run) -> Severity:
    """Return the severity of a record that the upgrade lacks. An old kubeadm takes much from its file."""
    loads = may_have_feature(kubeadm_version(cluster, run), "upgrade_loads_from_cluster")
    return Severity.ERROR if loads or not run.builds_from_inventory else Severity.WARNING


def join_severity(run: Run) -> Severity:
    """Return the severity of what stops a join. An inventory may have hosts that are no nodes, such as a balancer."""
    is_sure = any(run.needs[host].is_certain_node for host in run.joining) or run.adds_unlisted_hosts
    return Severity.ERROR if is_sure else Severity.WARNING


def is_patched(cluster: Cluster, run: Run, host: str, target: str) -> bool:
    """Tell whether kubeadm may be given a patch for this program on this host."""
    read = cluster.read_hosts.get(host)
    return run.has_patches or bool(read and any(name.startswith(target) for name in read.patches))
