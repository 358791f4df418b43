"""Which cluster a report is about, as a change ticket needs it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import safe_text
from .._base.versions import Version
from .._installers.kubespray.installer import Kubespray
from .._installers.openshift.installer import OpenShift
from .._model.control_plane import KubeadmConfig
from .._model.operation import INSTALLING
from ..snapshot.collector import Collector
from ..upgrade.plan import operation_of, server_versions, target_of

OPENSHIFT_NAMES = ("openshift_master_cluster_public_hostname", "openshift_master_cluster_hostname")


@dataclass(frozen=True)
class About:
    # None, or empty, for what is not known.
    name: str | None = None
    inventory: tuple[str, ...] = ()
    # Of Kubernetes. The API servers have several versions during an upgrade.
    present_versions: tuple[str, ...] = ()
    target_version: str | None = None


def _name(collector: Collector) -> str | None:
    installer, stored = collector.installer, collector.snapshot.kubeadm_config
    first = installer.control_plane[0]
    if isinstance(installer, OpenShift):
        return str(next(filter(None, (installer.known(first, name) for name in OPENSHIFT_NAMES)), first))
    if isinstance(stored, KubeadmConfig) and stored.cluster_name:
        return stored.cluster_name
    if isinstance(installer, Kubespray):
        variable = installer.resolver.get(first, "cluster_name", "cluster.local")
        return None if isinstance(variable, Unknown) else str(variable.value)
    return None


def _target(collector: Collector) -> str | None:
    installer = collector.installer
    if operation_of(collector) not in INSTALLING:
        return None
    if isinstance(installer, OpenShift):  # OpenShift 3.N has Kubernetes 1.N.
        return f"1.{installer.release.minor}" if installer.release else None
    target = target_of(collector)
    if not isinstance(target, Version):
        return None
    is_assumed = not isinstance(installer, Kubespray) and collector.settings["belay_kube_version"] is None
    return f"{target.major}.{target.minor} (assumed)" if is_assumed else str(target)


def _about(collector: Collector, inventory: tuple[str, ...]) -> About:
    name, versions = _name(collector), sorted(set(server_versions(collector.snapshot).values()))
    return About(name and safe_text(name), inventory, tuple(map(str, versions)), _target(collector))


def about_cluster(collector: Collector, inventory_sources: Sequence[object]) -> About:
    """Describe the cluster from what has been read already."""
    inventory = tuple(safe_text(str(source)) for source in inventory_sources)
    about = isolated("naming the cluster", _about, collector, inventory)
    return About(inventory=inventory) if isinstance(about, Unknown) else about
