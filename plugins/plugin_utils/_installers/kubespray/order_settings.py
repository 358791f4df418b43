"""What a Kubespray inventory chooses, of all that bears on the order of the run."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..._ansible.ansible_private import AnsibleRun
from ..._base.errors import Undecided
from ..._base.versions import Version
from ..._kube.documents import mapping
from ..._model.operation import Tags
from ..._model.run import Run
from ..._model.variables import Variables
from .add_ons import PlannedChart, planned_chart
from .source import waits_for_ready

METALLB_SELECTOR = "metallb_controller_nodeselector"
_ON_LINUX = {"kubernetes.io/os": "linux"}


@dataclass(frozen=True)
class HostSettings:
    host: str
    node: str
    control_plane: bool = False
    worker: bool = True
    in_run: bool = True
    # As given in node_taints.
    taints: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    # In calico_rr. A host of k8s_cluster may have none of the three roles, as where etcd is a child of that group.
    route_reflector: bool = False


@dataclass(frozen=True)
class OrderSettings:
    release: Version
    # The first one is where Kubespray runs kubectl and Helm.
    hosts: tuple[HostSettings, ...]
    operation: str = "cluster"
    tags: Tags = Tags()
    plugin: str = "calico"
    external_cloud: bool = False
    cloud: str = ""
    cloud_on_host_network: bool = True
    # Whether its endpoint is a name, and the dnsPolicy that the inventory gives it.
    cloud_by_name: bool = True
    cloud_dns_policy: str = ""
    approver: PlannedChart | None = None
    metallb: Mapping[str, Any] | None = None
    metallb_selector: Any = field(default_factory=_ON_LINUX.copy)
    coredns: bool = True
    dns_tolerations: Any = ()
    nodelocaldns: bool = True
    drains: bool = True
    always_cordons: bool = False
    # Whether the control-plane role waits for Ready nodes, where a checkout tells. Otherwise the release decides.
    waits_for_ready: bool | None = None
    # What the checkout's own plays say, in place of the release's bundled facts.
    facts: Mapping[str, Any] = field(default_factory=dict)


def network_plugin_of(variables: Variables) -> str:
    plugin = str(variables.value("kube_network_plugin"))
    return "cilium" if plugin == "cni" and variables.value("cilium_deploy_additionally") else plugin


def order_matters(run: Run) -> bool:
    """Tell whether the run waits for a pod that can be kept from starting, or leaves a node's start to others."""
    variables = run.variables
    return bool(
        planned_chart(run)
        or variables.value("metallb_enabled")
        or variables.value("cloud_provider") == "external"
        or network_plugin_of(variables) in ("cni", "none")
    )


def node_taints_of(variables: Variables, host: str) -> tuple[str, ...]:
    taints = variables.value("node_taints", host)
    return tuple(map(str, taints)) if isinstance(taints, list) else ()


def _cloud(variables: Variables) -> dict[str, Any]:
    if variables.value("cloud_provider") != "external":
        return {}
    name = str(variables.value("external_cloud_provider") or "")
    settings: dict[str, Any] = {"external_cloud": True, "cloud": name}
    if name == "hcloud":
        own = variables.value_or("external_hcloud_cloud", {})
        settings["cloud_on_host_network"] = not isinstance(own, dict) or own.get("with_networks", True)
    if name == "openstack":
        url = str(variables.value_or("external_openstack_auth_url", ""))
        settings["cloud_by_name"] = not re.match(r"\w+://(\[|[\d.]+([:/]|$))", url)
        settings["cloud_dns_policy"] = str(variables.value("external_openstack_cloud_controller_dns_policy") or "")
    return settings


def read_order_settings(run: Run, hosts: Sequence[str], ansible: AnsibleRun, checkout: Path | None) -> OrderSettings:
    """Read the settings. `hosts` are those that stay, the control plane first."""
    variables, operation = run.variables, run.operation
    first = run.control_plane[0]
    if not hosts or hosts[0] != first:
        raise Undecided(f"{first} is lost, but is still the first host of kube_control_plane.", "inventory")
    workers, reflectors, in_run = set(ansible.group("kube_node")), set(ansible.group("calico_rr")), set(run.hosts)
    of_hosts = tuple(
        HostSettings(
            host,
            run.node_name(host),
            control_plane=host in run.control_plane,
            worker=host in workers,
            route_reflector=host in reflectors,
            in_run=host in in_run,
            taints=node_taints_of(variables, host),
            labels={str(key): str(value) for key, value in variables.mapping("node_labels", host).items()},
        )
        for host in hosts
    )
    has_metallb, plugin = variables.value("metallb_enabled"), str(variables.value("kube_network_plugin"))
    return OrderSettings(
        run.require_release(),
        of_hosts,
        "cluster" if operation.name == "recover" else operation.name,
        operation.tags,
        network_plugin_of(variables),
        approver=planned_chart(run),
        metallb=mapping(variables.value("metallb_config"), "metallb_config") if has_metallb else None,
        metallb_selector=variables.value(METALLB_SELECTOR) if has_metallb else None,
        coredns=variables.value("dns_mode") in ("coredns", "coredns_dual"),
        dns_tolerations=variables.value("dns_extra_tolerations") or [],
        nodelocaldns=bool(variables.value("enable_nodelocaldns")),
        drains=bool(variables.value("drain_nodes")),
        always_cordons=bool(variables.value("upgrade_node_always_cordon")),
        waits_for_ready=waits_for_ready(checkout, plugin, ansible.load_yaml) if checkout else None,
        **_cloud(variables),
    )
