"""Kubelets that leave their node's address to a cloud controller, and the pods that need it earlier."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._base.errors import Unknown
from .._base.versions import Version
from .._kube.scheduling import UNINITIALIZED
from .._transport.fleet import Request
from ..snapshot.collector import Collector, Listing
from ..snapshot.snapshot import Section
from . import kubelets
from .control_plane import kubeadm_target
from .inventory import Inventory, collecting, inventory_of

# From this version, a kubelet with an external provider no longer guesses its address.
SINCE = Version(1, 29)
_SPEC = "spec.template.spec"
_FIELDS = (
    "metadata.name",
    "metadata.namespace",
    f"{_SPEC}.hostNetwork",
    f"{_SPEC}.tolerations",
    *(f"{_SPEC}.{kind}.env.valueFrom.fieldRef.fieldPath" for kind in ("containers", "initContainers")),
)
WORKLOADS = tuple(Listing(f"/apis/apps/v1/{kind}", _FIELDS) for kind in ("daemonsets", "deployments"))


@dataclass(frozen=True)
class Addressless:
    # Each host, with the variable or the file that lacks the address.
    hosts: dict[str, str]
    # Workloads that start before the cloud controller, and read the address. None where that cannot be seen yet.
    readers: tuple[str, ...] | None = None
    gaps: tuple[Unknown, ...] = ()


def _reads_early(pod: Mapping[str, Any]) -> bool:
    tolerates = any(
        it.get("effect", "") in ("", UNINITIALIZED.effect)
        and (it.get("key") == UNINITIALIZED.key or (not it.get("key") and it.get("operator") == "Exists"))
        for it in pod.get("tolerations") or ()
    )
    containers = [it for kind in ("containers", "initContainers") for it in pod.get(kind) or ()]
    paths = {
        env.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath", "")
        for it in containers
        for env in it.get("env") or ()
    }
    wanted = ("status.hostIP", "status.podIP") if pod.get("hostNetwork") else ("status.hostIP",)
    return tolerates and any(path.startswith(wanted) for path in paths)


def _from_kubespray(inventory: Inventory) -> dict[str, str]:
    """Kubespray's own default always gives an address."""
    hosts = [
        host
        for host in inventory.kubelets
        if inventory.raw("kubelet_address", host) == "" and inventory.get("cloud_provider", host) == "external"
        if "--node-ip" not in " ".join(inventory.words("kubelet_custom_flags", host))
    ]
    return dict.fromkeys(hosts if hosts and inventory.kubernetes >= SINCE else (), "kubelet_address")


def _first_round(collector: Collector) -> dict[str, list[Request]]:
    return kubelets.first_round(collector) if collector.snapshot.operation.installer == "kubeadm" else {}


def _collect(collector: Collector) -> Addressless | str:
    inventory, gaps = inventory_of(collector), list[Unknown]()
    if inventory:
        hosts = _from_kubespray(inventory)
    else:
        (found, gaps), target = kubelets.read_kubelets(collector), kubeadm_target(collector)
        hosts = {
            host: next(file for file, name, _value in reversed(kubelet.flags) if name == "cloud-provider")
            for host, kubelet in found.items()
            if kubelet.flag("cloud-provider") == "external"
            and not kubelet.flag("node-ip")
            and (target or SINCE) >= SINCE
        }
    if not hosts:
        return Addressless({}, gaps=tuple(gaps)) if gaps else "no kubelet leaves its address to a cloud controller"
    if not collector.snapshot.installed:
        return Addressless(hosts, gaps=tuple(gaps))
    readers = []
    for items in collector.lists(*WORKLOADS):
        if isinstance(items, Unknown):
            gaps.append(items)
        else:
            early = (it["metadata"] for it in items if _reads_early(it["spec"]["template"]["spec"]))
            readers += [f"{it['namespace']}/{it['name']}" for it in early]
    return Addressless(hosts, tuple(readers), tuple(gaps))


ADDRESSLESS: Section[Addressless | str] = Section("node addresses", collecting(_collect), _first_round)
