"""The ports on which the nodes of a running network plugin call each other, by the plugin's own settings."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from . import go_yaml
from .documents import Json, dig
from .flags import GO_TRUE

ONLY_ACROSS_SUBNETS = "with CrossSubnet, only nodes in different subnets need it"
NO_MESH = "the nodes may peer only with routers or route reflectors"
_CALICO = "/apis/crd.projectcalico.org/v1"


@dataclass(frozen=True)
class PluginPort:
    # Its name in the table of ports.
    name: str
    # 0 for the usual one.
    number: int = 0
    # Why it is not certain that every node needs it. Empty if it is.
    doubt: str = ""


# A DaemonSet's settings by name, and beside them the objects of each of its plugin's `lists`.
Ports = Callable[[Json], Iterator[PluginPort]]


@dataclass(frozen=True)
class Plugin:
    # An expression for the name of its DaemonSet.
    daemon: str
    ports: Ports
    # The flags, variables and keys of ConfigMaps that decide its ports.
    settings: tuple[str, ...] = ()
    # The paths of the objects that do, each with their fields.
    lists: tuple[tuple[str, str], ...] = ()


def _port(name: str, number: object = None, doubt: str = "") -> PluginPort:
    return PluginPort(name, int(str(number or 0)), doubt)


def _default_spec(objects: Sequence[Json]) -> Mapping[str, object]:
    return next((one.get("spec") or {} for one in objects if dig(one, "metadata", "name") == "default"), {})


def _calico(found: Json) -> Iterator[PluginPort]:
    felix, bgp = (_default_spec(found[f"{_CALICO}/{kind}configurations"]) for kind in ("felix", "bgp"))
    modes = {dig(pool, "spec", "vxlanMode") for pool in found[f"{_CALICO}/ippools"]}
    if modes & {"Always", "CrossSubnet"}:
        number = found.get("FELIX_VXLANPORT") or felix.get("vxlanPort")
        yield _port("calico_vxlan", number, "" if "Always" in modes else ONLY_ACROSS_SUBNETS)
    if found.get("CALICO_NETWORKING_BACKEND", "bird").lower() == "bird":
        yield _port("calico_bgp", bgp.get("listenPort"), NO_MESH if bgp.get("nodeToNodeMeshEnabled") is False else "")
    if felix.get("wireguardEnabled"):
        yield _port("calico_wireguard", felix.get("wireguardListeningPort"))


def _cilium(found: Json) -> Iterator[PluginPort]:
    # Earlier releases have one key, `tunnel`, for both the mode and the protocol.
    protocol = found.get("tunnel") or found.get("tunnel-protocol") or "vxlan"
    is_encrypted = found.get("enable-wireguard") in GO_TRUE
    if found.get("routing-mode") != "native" and protocol in ("vxlan", "geneve"):
        yield _port(f"cilium_{protocol}", found.get("tunnel-port"), "WireGuard may carry it" if is_encrypted else "")
    if is_encrypted:
        yield _port("cilium_wireguard")


def _flannel(found: Json) -> Iterator[PluginPort]:
    if "net-conf.json" not in found:
        yield _port("flannel_vxlan", doubt="the plugin is taken to have its default port")
        return
    # Go matches the keys of JSON whatever their case.
    backend = json.loads(found["net-conf.json"].lower()).get("backend") or {}
    kind = backend.get("type", "udp")
    if kind in ("vxlan", "udp", "wireguard"):
        doubt = "with DirectRouting, only nodes in different subnets need it" if backend.get("directrouting") else ""
        yield _port(f"flannel_{kind}", backend.get("listenport" if kind == "wireguard" else "port"), doubt)


def _antrea(found: Json) -> Iterator[PluginPort]:
    # https://github.com/antrea-io/antrea/blob/main/docs/network-requirements.md
    config = go_yaml.load(found.get("antrea-agent.conf", "").encode()).data or {}
    mode, tunnel = (config.get("trafficEncapMode") or "encap").lower(), config.get("tunnelType") or "geneve"
    if (config.get("trafficEncryptionMode") or "").lower() == "wireguard":
        yield _port("antrea_wireguard", dig(config, "wireGuard", "port"))
    elif mode in ("encap", "hybrid") and tunnel in ("geneve", "vxlan"):
        doubt = "in the hybrid mode, only nodes in different subnets need it" if mode == "hybrid" else ""
        yield _port(f"antrea_{tunnel}", config.get("tunnelPort"), doubt)


def _kube_router(found: Json) -> Iterator[PluginPort]:
    if found.get("run-router", "true") in GO_TRUE:
        has_mesh = all(found.get(flag, "true") in GO_TRUE for flag in ("nodes-full-mesh", "enable-ibgp"))
        yield _port("kube_router_bgp", found.get("bgp-port"), "" if has_mesh else NO_MESH)


def _kube_ovn(found: Json) -> Iterator[PluginPort]:
    if (tunnel := found.get("TUNNEL_TYPE") or "geneve") in ("geneve", "vxlan"):
        yield _port(f"kube_ovn_{tunnel}")


def _weave(found: Json) -> Iterator[PluginPort]:
    yield _port("weave_control")
    yield _port("weave_data", doubt="without it, Weave falls back to its slower path")


def _ovn_kubernetes(found: Json) -> Iterator[PluginPort]:
    yield _port("ovn_kubernetes_geneve", found.get("OVN_ENCAP_PORT"))


_CALICO_LISTS = (
    (f"{_CALICO}/ippools", "spec.vxlanMode"),
    (
        f"{_CALICO}/felixconfigurations",
        "metadata.name spec.vxlanPort spec.wireguardEnabled spec.wireguardListeningPort",
    ),
    (f"{_CALICO}/bgpconfigurations", "metadata.name spec.listenPort spec.nodeToNodeMeshEnabled"),
)
PLUGINS = (
    Plugin("calico-node", _calico, ("CALICO_NETWORKING_BACKEND", "FELIX_VXLANPORT"), _CALICO_LISTS),
    Plugin("cilium", _cilium, ("routing-mode", "tunnel", "tunnel-protocol", "tunnel-port", "enable-wireguard")),
    Plugin("canal|kube-flannel(-ds(-amd64|-arm64)?)?", _flannel, ("net-conf.json",)),
    Plugin("antrea-agent", _antrea, ("antrea-agent.conf",)),
    Plugin("kube-router", _kube_router, ("run-router", "nodes-full-mesh", "enable-ibgp", "bgp-port")),
    Plugin("ovs-ovn", _kube_ovn, ("TUNNEL_TYPE",)),
    Plugin("weave-net", _weave),
    Plugin("ovnkube-node", _ovn_kubernetes, ("OVN_ENCAP_PORT",)),
)


def plugin_of(daemon: str) -> Plugin | None:
    return next((plugin for plugin in PLUGINS if re.fullmatch(plugin.daemon, daemon)), None)
