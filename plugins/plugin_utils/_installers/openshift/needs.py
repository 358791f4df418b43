"""What openshift-ansible needs of a host's machine."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._base.bundled import bundled
from ..._base.text import pasted
from ..._kube.documents import split_list
from ..._model.needs import AddressRange, Demand, Folder, Holds, HostNeeds
from ..._model.variables import is_on

TABLE = "_installers/openshift/hosts.yml"
GB, GIB = 10**9, 2**30
# A script that NetworkManager calls writes it, as the interface of the default route comes up.
NODE_RESOLVER = "/etc/origin/node/resolv.conf"
HEALTH_CHECK = "openshift-ansible's health check"


class OpenShiftNeeds(HostNeeds):
    uses_kubeadm = False
    given_daemons = ("NetworkManager",)

    @property
    def is_certain_node(self) -> bool:
        return True

    @property
    def signs_of_joining(self) -> list[str]:
        return ["/etc/origin/node/node-config.yaml"]

    @property
    def kubelet(self) -> dict[str, Any]:
        return {}

    def _value(self, name: str) -> Any:
        return self._run.inventory.value(name, self.host)

    @property
    def _stage(self) -> str:
        """Return which of the health check's tables the run holds the host to, if any."""
        return "upgrade" if self._run.operation.name == "upgrade" else "install" if self.joins else ""

    def _demand(self, check: str, least: float) -> Demand | None:
        stated = self._value("openshift_disable_check")
        disabled = [*map(str, stated)] if isinstance(stated, list) else [*split_list(stated)]
        if {check, "*", "@preflight"} & set(disabled):
            return None
        return Demand(least, HEALTH_CHECK, pasted({"openshift_disable_check": ",".join([*disabled, check])}), True)

    def memory(self) -> list[Demand]:
        table, stated = bundled(TABLE), str(self._value("openshift_check_min_host_memory_gb") or "")
        is_number = stated.replace(".", "", 1).isdigit()
        least = float(stated) if is_number else table["memory_gib"]["master" if self.is_control_plane else "node"]
        demand = self._stage and self._demand("memory_availability", (least - table["memory_allowance_gib"]) * GIB)
        return [demand] if demand else []

    def free_space(self) -> Mapping[str, Demand]:
        # The operator's own table is for the installer to judge.
        if not self._stage or self._value("openshift_check_min_host_disk_gb"):
            return {}
        role = "master" if self.is_control_plane else "node"
        table = bundled(TABLE)["disk_gb"][self._stage]
        demands = {path: self._demand("disk_availability", sizes[role] * GB) for path, sizes in table.items()}
        return {path: demand for path, demand in demands.items() if demand}

    @property
    def installs_packages(self) -> bool:
        return bool(self._stage) and not self.machine.system.is_ostree

    @property
    def selinux(self) -> str | None:
        return "enabled" if self.joins and self._value("openshift_deployment_type") == "openshift-enterprise" else ""

    def _used_folders(self) -> list[Folder]:
        folders = [Folder("/var/lib/origin", Holds.PODS), Folder("/etc/origin", Holds.FILES)]
        return [*folders, Folder(self.etcd_dir, Holds.ETCD)] if self.host in self._run.etcd else folders

    def folders(self) -> list[Folder]:
        return [*self._used_folders(), *(Folder(path, Holds.FILES) for path in bundled(TABLE)["disk_gb"]["install"])]

    def demanded_units(self) -> list[str]:
        return ["NetworkManager.service"] if self.joins else []

    def telling_files(self) -> list[str]:
        return [*super().telling_files(), NODE_RESOLVER]

    @property
    def needs_managed_interface(self) -> bool:
        return self.joins and not self.has_file(NODE_RESOLVER)

    def ranges(self) -> list[AddressRange]:
        usual = bundled(TABLE)["ranges"]
        return [AddressRange(str(self._value(name) or one["default"]), one["of"], name) for name, one in usual.items()]

    @property
    def network_plugin(self) -> str | None:
        stated = self._value("openshift_use_openshift_sdn")
        return "openshift-sdn" if is_on("true" if stated is None else stated) else None

    @property
    def node_name(self) -> str:
        return ""
