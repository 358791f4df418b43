"""What a Kubespray inventory chooses, of all that bears on the order of the run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..._base.errors import Unknown
from ..._base.versions import Version, parse_version
from ..._kube.scheduling import Invalid, mapping
from ..._model.operation import Tags
from ...ordering import releases
from .installer import Kubespray
from .variables import Unresolved, known_release

APPROVER = "kubelet-csr-approver"
APPROVER_VALUES = "kubelet_csr_approver_values"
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
class Chart:
    """kubelet-csr-approver, as Kubespray is to install it."""

    values: Mapping[str, Any] = field(default_factory=dict)
    # None for the release's own.
    pinned: Version | None = None

    def version(self, release: Version) -> Version:
        return self.pinned or parse_version(releases.fact("approver_chart", release)) or Version(0, 0)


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
    approver: Chart | None = None
    metallb: Mapping[str, Any] | None = None
    metallb_selector: Any = field(default_factory=_ON_LINUX.copy)
    coredns: bool = True
    dns_tolerations: Any = ()
    nodelocaldns: bool = True
    drains: bool = True
    always_cordons: bool = False
    # Whether the control-plane role waits for Ready nodes, where a checkout tells. Otherwise the release decides.
    waits_for_ready: bool | None = None


class Inventory:
    """Kubespray's variables, by default as its first control-plane host has them. Raises Unresolved."""

    def __init__(self, installer: Kubespray, lost: list[str]) -> None:
        self._installer = installer
        self.first = installer.control_plane[0]
        members = dict.fromkeys([*installer.control_plane, *installer.run.group("k8s_cluster")])
        gone = {*map(str.strip, lost), *installer.operation.removed}
        self.hosts = [host for host in members if host not in gone]
        self.within_limit = installer.run.hosts_within_limit()

    def get(self, name: str, default: Any, host: str | None = None) -> Any:
        variable = self._installer.resolver.get(host or self.first, name, default)
        if isinstance(variable, Unknown):
            raise Unresolved(Unknown(variable.reason, host or self.first))
        return default if variable.value is None else variable.value

    @property
    def release(self) -> Version:
        return known_release(self._installer.source, "the steps depend on the release")

    def node_name(self, host: str) -> str:
        return str(self.get("kube_override_hostname", host, host)).strip().lower() or host.lower()

    def taints(self, host: str) -> tuple[str, ...]:
        taints = self.get("node_taints", [], host)
        return tuple(map(str, taints)) if isinstance(taints, list) else ()

    def approver(self) -> Chart | None:
        enabled = self.get("kubelet_csr_approver_enabled", self.get("kubelet_rotate_server_certificates", False))
        if not enabled or not releases.fact("approver_chart", self.release):
            return None
        own = releases.fact("approver_chart", self.release)
        stated = self.get("kubelet_csr_approver_chart_version", own)
        if parse_version(stated) is None:
            reason = f"kubelet_csr_approver_chart_version is '{stated}', which is not one version."
            raise Unresolved(Unknown(reason, APPROVER))
        values = mapping(self.get(APPROVER_VALUES, {}), APPROVER_VALUES)
        return Chart(values, None if parse_version(stated) == parse_version(own) else parse_version(stated))

    def order_matters(self) -> bool:
        """Whether the run waits for a pod that can be kept from starting, or leaves a node's start to others."""
        return bool(
            self.approver()
            or self.get("metallb_enabled", False)
            or self.get("cloud_provider", "") == "external"
            or self._plugin() in ("cni", "none")
        )

    def _plugin(self) -> str:
        plugin = str(self.get("kube_network_plugin", "calico"))
        return "cilium" if plugin == "cni" and self.get("cilium_deploy_additionally", False) else plugin

    def _host(self, host: str) -> HostSettings:
        labels = self.get("node_labels", {}, host)
        return HostSettings(
            host,
            self.node_name(host),
            control_plane=host in self._installer.control_plane,
            worker=host in self._installer.run.group("kube_node"),
            route_reflector=host in self._installer.run.group("calico_rr"),
            in_run=host in self.within_limit,
            taints=self.taints(host),
            labels={str(key): str(value) for key, value in labels.items()} if isinstance(labels, dict) else {},
        )

    def _cloud(self) -> dict[str, Any]:
        if self.get("cloud_provider", "") != "external":
            return {}
        name = str(self.get("external_cloud_provider", ""))
        choices: dict[str, Any] = {"external_cloud": True, "cloud": name}
        if name == "hcloud":
            settings = self._installer.resolver.value(self.first, "external_hcloud_cloud", {})
            choices["cloud_on_host_network"] = not isinstance(settings, dict) or settings.get("with_networks", True)
        if name == "openstack":
            url = str(self._installer.resolver.value(self.first, "external_openstack_auth_url", ""))
            choices["cloud_by_name"] = not re.match(r"\w+://(\[|[\d.]+([:/]|$))", url)
            choices["cloud_dns_policy"] = str(self.get("external_openstack_cloud_controller_dns_policy", ""))
        return choices

    def choices(self) -> OrderSettings:
        operation = self._installer.operation
        if not self.hosts or self.hosts[0] != self.first:
            raise Invalid(f"{self.first} is lost, but is still the first host of kube_control_plane.")
        metallb = self.get("metallb_enabled", False)
        return OrderSettings(
            self.release,
            tuple(map(self._host, self.hosts)),
            "cluster" if operation.name == "recover" else operation.name,
            operation.tags,
            self._plugin(),
            approver=self.approver(),
            metallb=mapping(self.get("metallb_config", {}), "metallb_config") if metallb else None,
            metallb_selector=self.get(METALLB_SELECTOR, _ON_LINUX) if metallb else None,
            coredns=self.get("dns_mode", "coredns") in ("coredns", "coredns_dual"),
            dns_tolerations=self.get("dns_extra_tolerations", []),
            nodelocaldns=bool(self.get("enable_nodelocaldns", True)),
            drains=bool(self.get("drain_nodes", True)),
            always_cordons=bool(self.get("upgrade_node_always_cordon", False)),
            waits_for_ready=self._installer.waits_for_ready(str(self.get("kube_network_plugin", "calico"))),
            **self._cloud(),
        )
