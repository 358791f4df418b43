"""What is installed on each host, and which Node it is."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._base.errors import Undecided, Unknown
from .._base.versions import Version, parse_version
from .._installers.base import KUBERNETES_DIR
from .._installers.kubespray.installer import Kubespray
from .._kube.address_filter import AddressFilter, unit_filter
from .._kube.conditions import condition_of
from .._kube.scheduling import NODE_FIELDS, Node, live_node
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from .inventory import Inventory

_FIELDS = ("spec.podCIDRs", "status.addresses", "status.capacity.pods")
_INFO = ("status.nodeInfo.kubeletVersion", "status.nodeInfo.containerRuntimeVersion")
NODES = ("api_list", {"path": "/api/v1/nodes", "fields": (*NODE_FIELDS, *_FIELDS, *_INFO)})


@dataclass(frozen=True)
class HostState:
    hostname: str = ""
    name_override: str | None = None
    # Whether the kubelet has its kubeconfig, and where that finds the API.
    joined: bool = False
    api_host: str | None = None
    cni_files: tuple[str, ...] = ()
    containerd_root: str | None = None
    # Whether containerd is in the installer's own folder, and not the distribution's.
    own_containerd: bool = False
    # As namespace/name.
    static_pods: tuple[str, ...] = ()
    # Of the controller manager and the scheduler.
    flags: dict[str, dict[str, str]] = field(default_factory=dict)
    patches: tuple[str, ...] = ()
    address_filter: AddressFilter | None = None
    downloads: tuple[str, ...] = ()
    has_etcd_ca_key: bool = False
    etcd_type: str | None = None
    etcd_name: str | None = None
    etcd_data_dir: str | None = None


Hosts = Mapping[str, "HostState | Unknown"]


@dataclass(frozen=True)
class LiveNode:
    place: Node
    ready: bool = True
    # The Ready condition's message.
    message: str = ""
    kubelet: Version | None = None
    # Such as containerd://2.1.5
    runtime: str = ""
    addresses: tuple[str, ...] = ()
    pod_ranges: tuple[str, ...] = ()
    max_pods: str = ""


def with_tuples(reply: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in reply.items()}


def nodes_from(items: Iterable[Mapping[str, Any]]) -> dict[str, LiveNode]:
    nodes = {}
    for item in items:
        status = item.get("status") or {}
        info = status.get("nodeInfo") or {}
        ready = condition_of(item, "Ready")
        nodes[item["metadata"]["name"]] = LiveNode(
            live_node(item),
            ready.get("status") == "True",
            ready.get("message", ""),
            parse_version(info.get("kubeletVersion")),
            info.get("containerRuntimeVersion", ""),
            tuple(it["address"] for it in status.get("addresses") or () if it["type"] == "InternalIP"),
            tuple((item.get("spec") or {}).get("podCIDRs") or ()),
            (status.get("capacity") or {}).get("pods", ""),
        )
    return nodes


def read(hosts: Hosts) -> dict[str, HostState]:
    return {host: state for host, state in hosts.items() if isinstance(state, HostState)}


def node_names(names: Iterable[str], hosts: Hosts, nodes: Mapping[str, LiveNode]) -> dict[str, str]:
    """By host, for those that have a Node."""
    short = {name.partition(".")[0]: name for name in nodes}
    by_address = {address: name for name, node in nodes.items() for address in node.addresses}
    found = {}
    for host in names:
        state = hosts.get(host)
        own = [state.name_override or state.hostname] if isinstance(state, HostState) else []
        exact = [name.lower() for name in (*own, host) if name.lower() in nodes]
        loose = [short[name] for name in (*own, host.lower()) if name in short]
        if name := next(iter([*exact, *loose]), by_address.get(host)):
            found[host] = name
    return found


def state_requests(collector: Collector) -> dict[str, list[Request]]:
    installer = collector.installer
    if installer.operation.installer == "openshift3":
        return {}
    paths = {
        "config_dir": ("kube_config_dir", KUBERNETES_DIR),
        "manifest_dir": ("kube_manifest_dir", f"{KUBERNETES_DIR}/manifests"),
        "etcd_cert_dir": ("etcd_cert_dir", "/etc/ssl/etcd/ssl"),
        "downloads": ("local_release_dir", "/tmp/releases"),
    }
    inventory = Inventory(installer) if isinstance(installer, Kubespray) else None
    arguments = {key: inventory.value(*path) if inventory else path[1] for key, path in paths.items()}
    for key, (variable, _default) in paths.items():
        if not isinstance(arguments[key], str):
            raise Undecided(f"{variable} is not a path", "inventory")
    return {host: [Request("installed_state", **arguments)] for host in collector.hosts}


def host_state(host: str, reply: Any) -> HostState | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    return HostState(**{**with_tuples(reply), "address_filter": unit_filter(reply["address_filter"])})


def read_hosts(collector: Collector) -> Hosts:
    replies = collector.ask_hosts(state_requests(collector))
    states = {host: host_state(host, reply) for host, (reply,) in replies.items()}
    return {**{it.subject: it for it in collector.unread}, **states}


HOSTS: Section[Hosts] = Section("upgrade_hosts", read_hosts, state_requests)
