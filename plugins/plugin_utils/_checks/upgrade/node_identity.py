"""What kubeadm finds on a host when it asks which node that is."""

from __future__ import annotations

import shlex

from ..._base.errors import Unknown, known
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run, node_names
from ..._model.trust import HostTrust
from .common import upgrade_check

NODE_USER = "system:node:"


def _kubelet_user(trust: HostTrust) -> tuple[str, str] | None:
    """Return the kubelet's kubeconfig, and the user in its certificate. The trust checks report an unusable one."""
    config = trust.kubeconfig(trust.kubelet.kubeconfig) if trust.kubelet else None
    leaf = trust.pem(config.pair.certificate).leaf if config and config.pair else None
    return (config.path, leaf.common_name) if config and leaf and leaf.common_name else None


@upgrade_check(
    "upgrade.node_identity",
    "The kubelet's certificate on each control-plane host names a Node, as kubeadm needs it to.",
    uses=[Part.CERTIFICATES, Part.HOSTS, Part.NODES],
)
def node_identity(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.rebuilt:
        raise NotApplicable("the run upgrades no control-plane host")
    for host in run.rebuilt:
        trust = cluster.certificates.get(host)
        if isinstance(trust, Unknown):
            yield trust
        if not isinstance(trust, HostTrust) or not (found := _kubelet_user(trust)):
            continue
        path, user = found
        name = user.removeprefix(NODE_USER)
        if name in known(cluster.nodes):
            continue
        own = node_names([host], cluster, run).get(host)
        if own is None and user.startswith(NODE_USER):
            fix = f"Restart the kubelet there, so that it registers {name} again:\n  systemctl restart kubelet"
        else:
            identity = f"--org system:nodes --client-name {shlex.quote(NODE_USER + (own or host))}"
            fix = (
                f"On that host, save {path}, write one for the node itself, and restart the kubelet:\n"
                f"  kubeadm kubeconfig user {identity} > kubelet.conf.new\n"
                f"  install -m 600 kubelet.conf.new {shlex.quote(path)}\n  systemctl restart kubelet"
            )
        yield Finding(
            # Some versions of kubeadm do without the Node when they are given a whole configuration.
            Severity.WARNING if run.builds_from_inventory else Severity.ERROR,
            host,
            "kubeadm takes this host's Node from the kubelet's certificate, and the cluster has none of that name. "
            "The upgrade fails there, and may blame the ConfigMap kubeadm-config.",
            [f"{path} authenticates as {user}", f"there is no Node {name}"],
            fix,
        )
