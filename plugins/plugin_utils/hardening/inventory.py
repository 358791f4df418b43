"""Kubespray's variables for many hosts, and which parts of the cluster the run writes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from ansible.module_utils.parsing.convert_bool import boolean

from .._ansible.ansible_private import trusted
from .._base.errors import Unknown
from .._base.versions import Version, parse_version
from .._installers.kubespray import releases
from .._installers.kubespray.inputs import inputs_of
from .._installers.kubespray.installer import Kubespray
from .._installers.kubespray.variables import Unresolved, known_release
from .._model.control_plane import ControlPlaneHost
from .._model.operation import INSTALLING
from ..snapshot.collector import Collector
from .facts import data, within

_T = TypeVar("_T")
# Kubespray gives this name to the load balancer, in /etc/hosts only.
LOCAL_NAME = "lb-apiserver.kubernetes.local"


class Variables:
    """With this family's own defaults, and by default as the first control-plane host has them. Raises Unresolved."""

    def __init__(self, installer: Kubespray, stand_ins: Mapping[str, Any] | None = None) -> None:
        bundled = trusted({**data("kubespray")["defaults"], **data("kubespray")["derived"]})
        self._resolver = installer.resolver.with_defaults({**bundled, **(stand_ins or {})})
        self._of = functools.cache(self._resolver.unevaluated)
        self.first = installer.control_plane[0]

    def raw(self, name: str, host: str | None = None) -> Any:
        return self._of(host or self.first).get(name)

    def inputs(self, name: str, host: str | None = None) -> dict[str, Hashable]:
        return inputs_of(name, host or self.first, self._of(host or self.first))

    def is_literal(self, name: str, host: str | None = None) -> bool:
        """Then it comes from no vault or lookup, and may be printed."""
        return len(self.inputs(name, host)) == 1

    def get(self, name: str, host: str | None = None) -> Any:
        """None if it is not set, and has no default that we know."""
        host = host or self.first
        raw = self.raw(name, host)
        # undef() is Kubespray's way to drop a default.
        if raw is None or (isinstance(raw, str) and raw.replace(" ", "") == "{{undef()}}"):
            return None
        variable = self._resolver.get(host, name)
        if isinstance(variable, Unknown):
            raise Unresolved(Unknown(variable.reason, "inventory"))
        return variable.value

    def switch(self, name: str, host: str | None = None) -> bool:
        """As Ansible's `bool` filter has it. What that makes of a list depends on the release of Ansible."""
        value = self.get(name, host)
        if isinstance(value, (list, dict)):
            raise Unresolved(Unknown(f"{name} is not a single value, but must be true or false", "inventory"))
        return bool(boolean(value, strict=False))

    def words(self, name: str, host: str | None = None) -> list[str]:
        value = self.get(name, host)
        return [str(it) for it in value] if isinstance(value, list) else [str(value)] if value else []

    def mapping(self, name: str, host: str | None = None) -> dict[str, Any]:
        value = self.get(name, host)
        return value if isinstance(value, dict) else {}


class Inventory(Variables):
    def __init__(self, collector: Collector, installer: Kubespray) -> None:
        super().__init__(installer)
        self.installer, self.operation = installer, installer.operation
        self._snapshot = snapshot = collector.snapshot
        gone = {*snapshot.lost, *self.operation.removed, *map(str.strip, collector.settings["belay_lost_hosts"])}
        self.control_plane = [host for host in installer.control_plane if host not in gone]
        self.nodes = [host for host in installer.run.group("k8s_cluster") if host not in gone]
        self.first = (self.control_plane or installer.control_plane)[0]
        in_run = set(self.operation.nodes)
        if self.operation.name == "scale":
            in_run &= set(installer.run.group("kube_node"))
        writes = self.operation.name in (*INSTALLING, "scale") and self.operation.tags.select(
            "node", "kubelet", "kubeadm"
        )
        # The hosts whose kubelet the run configures.
        self.kubelets = [host for host in self.nodes if writes and host in in_run]

    @property
    def release(self) -> Version:
        return known_release(self.installer.source)

    @property
    def kubernetes(self) -> Version:
        version = parse_version(self.get("kube_version"))
        if version is None:
            reason = "kube_version is not a version. Set it, or belay_kubespray_dir or belay_kubespray_version."
            raise Unresolved(Unknown(reason, "inventory"))
        return version

    @property
    def api_endpoint(self) -> tuple[str, str]:
        """Its host and port, in the kubeconfig of the first control-plane host."""
        balancer, port = self.mapping("loadbalancer_apiserver"), str(self.get("kube_apiserver_port") or 6443)
        if not balancer:
            address = str(self.get("kube_apiserver_bind_address") or "::")
            return "localhost" if address in ("::", "0.0.0.0") else address, port
        name = self.get("apiserver_loadbalancer_domain_name")
        if not name and self.release >= Version(2, 30):
            name = "localhost" if self.get("loadbalancer_apiserver_localhost") else balancer.get("address")
        return str(name or LOCAL_NAME), str(balancer.get("port") or port)

    def has(self, entry: Mapping[str, Any]) -> bool:
        """Whether an entry of the data files is for these versions."""
        return ("releases" not in entry or within(self.release, entry["releases"])) and (
            "kubernetes" not in entry or within(self.kubernetes, entry["kubernetes"])
        )

    def installs(self, *tags: str) -> bool:
        """Whether the run applies an add-on."""
        applies = self.operation.name in INSTALLING and self.first not in self.operation.outside_limit
        return applies and self.operation.tags.select(*tags)

    @functools.cached_property
    def configures_control_plane(self) -> bool:
        reaches = self.installer.reaches_control_plane()
        if isinstance(reaches, Unknown):
            raise Unresolved(Unknown(reaches.reason, "Kubespray"))
        return reaches

    @functools.cached_property
    def rebuilds_control_plane(self) -> bool:
        """cluster.yml writes kubeadm's configuration, but leaves the static pods of a running cluster as they are."""
        if not self.configures_control_plane or not self._snapshot.installed:
            return self.configures_control_plane
        if any(isinstance(it, ControlPlaneHost) and it.setup is None for it in self._snapshot.members.values()):
            return True
        behaviour = releases.facts("behaviour", self.installer.source.release or releases.newest())
        upgrades = self.operation.name == "upgrade" or bool(self.get("upgrade_cluster_setup"))
        return upgrades and bool(behaviour["upgrade_applies_inventory"])


_last: list[tuple[Collector, Inventory]] = []


def inventory_of(collector: Collector) -> Inventory | None:
    """The same for all sections. None for other installers."""
    if not isinstance(collector.installer, Kubespray):
        return None
    if not _last or _last[0][0] is not collector:
        _last[:] = [(collector, Inventory(collector, collector.installer))]
    return _last[0][1]


def not_judged(collector: Collector) -> str:
    operation = collector.snapshot.operation
    if operation.installer == "openshift3":
        return "it is for Kubespray and kubeadm"
    return "the run only removes a node" if operation.name == "remove_node" else ""


def collecting(collect: Callable[[Collector], _T]) -> Callable[[Collector], _T | Unknown | str]:
    """A text says why there is nothing to judge."""

    def guarded(collector: Collector) -> _T | Unknown | str:
        try:
            return not_judged(collector) or collect(collector)
        except Unresolved as error:
            return error.unknown

    return guarded
