"""The values that a live cluster shows for the variables that cannot change under it."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..._base.errors import Unknown
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import Hosts, HostState, LiveNode, node_names, read
from ...upgrade.inventory import is_on
from ...upgrade.live import Network, Stored
from ...upgrade.plan import Plan

RUNTIMES = {"containerd": "containerd", "docker": "docker", "cri-o": "crio"}
# As kubeadm derives it from the DNS domain.
OWN_ISSUER = re.compile(r"https://kubernetes\.default\.svc\.([\w.-]+)")

# By host and program.
RunningFlags = Mapping[tuple[str, str], Mapping[str, str]]


@dataclass(frozen=True)
class LiveValue:
    variable: str
    value: Any
    # Where it was seen.
    source: str
    # Empty for what the whole cluster shares.
    host: str = ""


def _network(text: object) -> ipaddress.IPv4Network | ipaddress.IPv6Network | None:
    try:
        return ipaddress.ip_network(str(text), strict=False) if "/" in str(text) else None
    except ValueError:
        return None


def agrees(live: Any, planned: Any) -> bool:
    if isinstance(live, bool):
        return live == bool(planned)
    if network := _network(live):
        return network == _network(planned)
    return str(live).rstrip("/").lower() == str(planned).rstrip("/").lower()


def only_widens(live: Any, planned: Any) -> bool:
    old, new = _network(live), _network(planned)
    return bool(old and new and old.network_address == new.network_address and new.prefixlen < old.prefixlen)


def running_flags(snapshot: Snapshot, hosts: Hosts) -> RunningFlags:
    found = {(host, program): flags for host, state in read(hosts).items() for program, flags in state.flags.items()}
    found.update({(it.name, "kube-apiserver"): it.setup.flags for it in snapshot.installed if it.setup})
    return found


def _shown_by_flags(plan: Plan, running: RunningFlags, program: str, *names: str) -> list[tuple[str, str]]:
    """Return each value that a program runs with, and where. A flag that the operator sets apart shows no variable."""
    found: dict[str, str] = {}
    for (host, own_program), flags in running.items():
        set_apart = plan.value("kubeadm_patches") or any(it.flag in names for it in plan.flags_of(host, program))
        name = next((name for name in names if name in flags), None)
        if own_program == program and name and not set_apart:
            found.setdefault(flags[name], f"--{name} of {program} on {host}")
    return list(found.items())


def _live_values(plan: Plan, stored: Stored | None, running: RunningFlags) -> dict[str, list[tuple[str, str]]]:
    """The flags come first: a run that changes no static pod may have rewritten the ConfigMap, or it may be gone."""
    manager, masks = "kube-controller-manager", ("node-cidr-mask-size-ipv4", "node-cidr-mask-size")
    issuers = _shown_by_flags(plan, running, "kube-apiserver", "service-account-issuer")
    found = {
        "serviceSubnet": _shown_by_flags(plan, running, "kube-apiserver", "service-cluster-ip-range"),
        "podSubnet": _shown_by_flags(plan, running, manager, "cluster-cidr"),
        "dnsDomain": [(match[1], source) for text, source in issuers if (match := OWN_ISSUER.fullmatch(text))],
        "mask": _shown_by_flags(plan, running, manager, *masks),
    }
    stored = stored or Stored()
    recorded = {**stored.networking, "mask": next(filter(None, map(stored.flags.get(manager, {}).get, masks)), "")}
    for key, values in found.items():
        if not values and recorded.get(key):
            values.append((recorded[key], "the ConfigMap kubeadm-config"))
    return found


def of_control_plane(plan: Plan, stored: Stored | None, running: RunningFlags) -> Iterator[LiveValue | Unknown]:
    live, is_new = _live_values(plan, stored, running), facts.behaviour("has_ipv6_stack", plan.release)
    for key, name in (("serviceSubnet", "kube_service_addresses"), ("podSubnet", "kube_pods_subnet")):
        for ranges, source in live[key]:
            for text in filter(None, map(str.strip, ranges.split(","))):
                if ":" not in text or plan.value("ipv6_stack"):
                    yield LiveValue(f"{name}_ipv6" if ":" in text else name, text, source)
            if ":" in ranges:
                yield LiveValue("ipv6_stack" if is_new else "enable_dual_stack_networks", True, source)
    for ranges, source in live["serviceSubnet"] if is_new else ():
        yield LiveValue("ipv4_stack", any(":" not in it for it in ranges.split(",")), source)
    yield from (LiveValue("dns_domain", domain, source) for domain, source in live["dnsDomain"])
    if plan.value("kube_network_plugin") != "calico":  # Calico hands out blocks of its own.
        yield from (LiveValue("kube_network_node_prefix", int(size), it) for size, it in live["mask"] if size.isdigit())
    if stored is None and not live["serviceSubnet"]:
        yield Unknown("neither a flag nor the ConfigMap kubeadm-config shows its live value", "kube_service_addresses")


def of_network(plan: Plan, network: Network) -> Iterator[LiveValue]:
    plugin = plan.value("kube_network_plugin")
    for name, value in network.settings.items():
        if name.startswith(f"{plugin}_"):
            yield LiveValue(name, value, f"{plugin}'s ConfigMap")
    pool = network.pools.get(str(plan.value("calico_pool_name")), {}) if plugin == "calico" else {}
    names = {"ipipMode": "calico_ipip_mode", "vxlanMode": "calico_vxlan_mode", "blockSize": "calico_pool_blocksize"}
    names["cidr"] = "kube_pods_subnet" if plan.value("calico_pool_cidr") is None else "calico_pool_cidr"
    for key, name in names.items():
        if key in pool:
            yield LiveValue(name, pool[key], f"the IPPool {plan.value('calico_pool_name')}")


def _plugin(plan: Plan, files: tuple[str, ...]) -> tuple[str, str] | None:
    """The runtime obeys the first file by name. Multus hands over to the next."""
    plugins = facts.data("settings")["cni_files"]
    first = next((name for name in sorted(files) if "multus" not in name), "")
    found = next((plugin for word, plugin in plugins.items() if word in first), None)
    chained = found == "cilium" and is_on(plan.value("cilium_deploy_additionally"))
    return (found, first) if found and not chained and plan.value("kube_network_plugin") in plugins.values() else None


def _node_name(plan: Plan, host: str, state: HostState, node: str | None) -> Iterator[LiveValue]:
    planned = plan.value("kube_override_hostname", host)
    if state.name_override:
        # Without an override the kubelet takes the host's name, which Kubespray may first set to the inventory's.
        if planned != "" or state.name_override.lower() not in (state.hostname, host.lower()):
            yield LiveValue("kube_override_hostname", state.name_override, "the kubelet's flags", host)
    # With the in-tree provider of AWS, Kubespray gives no override.
    elif node == state.hostname and planned != "" and plan.value("cloud_provider") != "aws":
        yield LiveValue("kube_override_hostname", node, "the Node", host)


def of_hosts(plan: Plan, hosts: Hosts, nodes: Mapping[str, LiveNode]) -> Iterator[LiveValue]:
    in_run = set(plan.in_run)
    states = {host: state for host, state in read(hosts).items() if host in in_run}
    names = node_names(states, hosts, nodes)
    for host, state in states.items():
        if state.etcd_type:
            yield LiveValue("etcd_deployment_type", state.etcd_type, "etcd's service or static pod", host)
        if state.etcd_data_dir:
            yield LiveValue("etcd_data_dir", state.etcd_data_dir, "etcd's configuration", host)
        if not state.joined:
            continue
        if plugin := _plugin(plan, state.cni_files):
            yield LiveValue("kube_network_plugin", plugin[0], f"/etc/cni/net.d/{plugin[1]}", host)
        yield from _node_name(plan, host, state, names.get(host))
        runtime = RUNTIMES.get(nodes[names[host]].runtime.partition(":")[0]) if host in names else None
        if runtime:
            yield LiveValue("container_manager", runtime, "the Node", host)
        if state.containerd_root and runtime == plan.value("container_manager", host) == "containerd":
            yield LiveValue("containerd_storage_dir", state.containerd_root, "/etc/containerd/config.toml", host)
