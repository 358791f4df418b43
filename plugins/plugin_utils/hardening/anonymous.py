"""Where anonymous requests to the API are turned off, and what still makes them."""

from __future__ import annotations

from dataclasses import dataclass

from .._base.errors import Unknown
from .._base.versions import Version
from .._installers.kubespray.arguments import own_flag
from .._kube.static_pod import mappings
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from .control_plane import APISERVER, OldStaticPod, static_pod_requests, static_pods, stored
from .inventory import Inventory, collecting, inventory_of
from .kubelets import GO_FALSE

FLAG, VARIABLE, EXTRA = "anonymous-auth", "kube_api_anonymous_auth", "kube_kubeadm_apiserver_extra_args"
# From Kubespray 2.31, an AuthenticationConfiguration may take the flag's place.
IN_FILE = "kube_apiserver_authentication_config_anonymous"
HEALTH_PATHS = ("/healthz", "/livez", "/readyz")


@dataclass(frozen=True)
class Anonymous:
    # Kubespray's variable that turns them off, and whether this run applies it.
    variable: str = ""
    applied: bool = False
    can_remove_access: bool = False
    # On kubeadm: the API servers that refuse them, and whether kubeadm-config says so too.
    servers: tuple[OldStaticPod, ...] = ()
    stored: bool = False
    gaps: tuple[Unknown, ...] = ()


def _turned_off_by(inventory: Inventory) -> str:
    """The variable that closes a path which is probed, if any does."""
    extra = inventory.mapping(EXTRA)
    if FLAG in extra:
        installer = inventory.installer
        own_value = own_flag(
            installer.resolver, installer.source.release, inventory.first, APISERVER, FLAG, extra[FLAG]
        )
        if not (own_value and own_value.wins):
            return EXTRA if str(extra[FLAG]) in GO_FALSE else ""
    has_file = inventory.get("kube_apiserver_use_authentication_config_file") and inventory.release >= Version(2, 31)
    own = inventory.mapping(IN_FILE) if has_file else {}
    paths = {it.get("path") for it in mappings(own.get("conditions"))}
    if paths and not paths.issuperset(HEALTH_PATHS):
        return IN_FILE
    if own and str(own.get("enabled", False)) not in GO_FALSE:
        return ""
    # By default the file follows the variable.
    if own and VARIABLE not in inventory.inputs(IN_FILE):
        return IN_FILE
    return VARIABLE if str(inventory.get(VARIABLE)) in GO_FALSE else ""


def _collect(collector: Collector) -> Anonymous | str:
    inventory, snapshot = inventory_of(collector), collector.snapshot
    if inventory:
        variable = _turned_off_by(inventory)
        if not variable:
            return "anonymous requests stay on"
        release = inventory.installer.source.release
        return Anonymous(variable, inventory.rebuilds_control_plane, bool(release and release >= Version(2, 25)))
    if snapshot.is_first_install:
        return "there is no cluster yet"
    pods = static_pods(collector)
    config = stored(collector) if snapshot.operation.name == "upgrade" else None
    return Anonymous(
        servers=tuple(pod for pod in pods.apiservers if pod.flags.get(FLAG) in GO_FALSE),
        stored=config is not None and not isinstance(config, Unknown) and config.flags[APISERVER].get(FLAG) in GO_FALSE,
        gaps=(*pods.gaps, *([config] if isinstance(config, Unknown) else [])),
    )


ANONYMOUS: Section[Anonymous | str] = Section("anonymous requests", collecting(_collect), static_pod_requests)
