"""What the ordering checks look at. The cluster is asked only where the settings make the order matter."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from .._base.errors import Unknown
from .._installers.kubespray.installer import Kubespray
from .._installers.kubespray.order_settings import Inventory, OrderSettings
from .._installers.kubespray.steps import Live
from .._installers.kubespray.variables import Unresolved
from .._kube.approver import chart
from .._kube.scheduling import NODE_FIELDS, Invalid, live_node
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector, Listing
from ..snapshot.snapshot import Section

NODES = Listing("/api/v1/nodes", NODE_FIELDS)
_DEPLOYMENTS = "/apis/apps/v1/deployments?labelSelector="
APPROVERS = Listing(_DEPLOYMENTS + quote(f"app.kubernetes.io/instance={chart.NAME}"), chart.APPROVER_FIELDS)
METALLB = Listing(_DEPLOYMENTS + quote("app=metallb,component=controller"), chart.DEPLOYMENT_FIELDS)


@dataclass(frozen=True)
class Order:
    # node_taints, by host of the run.
    taints: dict[str, tuple[str, ...] | Unknown] = field(default_factory=dict)
    # A text says why there is nothing to judge.
    choices: OrderSettings | Unknown | str = (
        "only Kubespray's steps are known; give others to belay.k8s.taint_order_check"
    )
    live: Live = Live()
    # A chart that Helm waits for, and whose pods are not known.
    unknown_chart: str = ""
    # No control-plane host could be read, so it is only assumed that there is no cluster.
    assumed_new: bool = False


def _has_own_cni(collector: Collector, host: str) -> bool:
    request = Request("find_files", folder="/etc/cni/net.d", pattern="*.conf*")
    (found,) = collector.ask_hosts({host: [request]})[host]
    if isinstance(found, HostFailure):
        raise Unresolved(Unknown(f"whether it has a CNI configuration is not known: {found.reason}", host))
    # Podman and CRI-O bring these with their packages; they are no network for a cluster.
    return any("podman" not in path and "crio" not in path and "loopback" not in path for path in found)


def _live(collector: Collector, choices: OrderSettings) -> Live:
    lists: list[Any] = [[]]
    if not collector.snapshot.is_first_install:
        awaited = [APPROVERS] * (choices.approver is not None) + [METALLB] * (choices.metallb is not None)
        lists = collector.lists(NODES, *awaited)
    for items in lists:
        if isinstance(items, Unknown):
            raise Unresolved(Unknown(f"the nodes cannot be read: {items.reason}", "API"))
    nodes = tuple(map(live_node, lists[0]))
    own_cni = choices.plugin in ("cni", "none") and not nodes and _has_own_cni(collector, choices.hosts[0].host)
    return Live(nodes, tuple(item for items in lists[1:] for item in items), own_cni)


def _taints(inventory: Inventory, host: str) -> tuple[str, ...] | Unknown:
    try:
        return inventory.taints(host)
    except Unresolved as error:
        return error.unknown


def _collect(collector: Collector) -> Order:
    installer = collector.installer
    if not isinstance(installer, Kubespray):
        return Order()
    if installer.operation.name == "remove_node":
        return Order(choices="the run installs nothing")
    inventory = Inventory(installer, collector.settings["belay_lost_hosts"])
    order = Order({host: _taints(inventory, host) for host in inventory.hosts if host in inventory.within_limit})
    try:
        if not inventory.order_matters():
            return replace(order, choices="the run waits for no pod that a taint can hold up")
        choices = inventory.choices()
        custom = inventory.get("custom_cni_chart_release_name", "") if choices.plugin == "custom_cni" else ""
        unread = all(isinstance(member, Unknown) for member in collector.snapshot.members.values())
        if unread and installer.operation.name == "cluster":
            return Order(order.taints, choices, Live(), str(custom), assumed_new=True)
        return Order(order.taints, choices, _live(collector, choices), str(custom))
    except Unresolved as error:
        return replace(order, choices=error.unknown)
    except Invalid as error:
        return replace(order, choices=Unknown(str(error), "inventory"))


ORDER = Section("order", _collect, for_later=[it.request for it in (NODES, APPROVERS, METALLB)])
