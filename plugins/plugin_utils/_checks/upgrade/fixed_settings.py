"""Settings that a running cluster cannot change: what it has, against what the run would set."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..._base.errors import Unknown, attempted, known, unknowns
from ..._base.text import pasted
from ..._kube.config.formats import network
from ..._kube.kubeadm_config import KubeadmConfig
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.host import ControlPlanePod, Host
from ..._model.run import Run, node_names
from ..._model.variables import Variable, is_on
from .common import require_tasks, upgrade_check

RUNTIMES = {"containerd": "containerd", "docker": "docker", "cri-o": "crio"}
# As kubeadm derives it from the DNS domain.
OWN_ISSUER = re.compile(r"https://kubernetes\.default\.svc\.([\w.-]+)")
WIDER_SERVICE_RANGE = "existing Services keep their addresses, but Kubernetes does not support it"


@dataclass(frozen=True)
class LiveValue:
    variable: str
    value: Any
    # Where it was found.
    source: str
    # Empty for what the whole cluster shares.
    host: str = ""


def _agrees(live: Any, planned: Any) -> bool:
    if isinstance(live, bool):
        return live == bool(planned)
    if addresses := network(str(live)):
        return addresses == network(str(planned))
    return str(live).rstrip("/").lower() == str(planned).rstrip("/").lower()


def _only_widens(live: Any, planned: Any) -> bool:
    old, new = network(str(live)), network(str(planned))
    return bool(old and new and old.network_address == new.network_address and new.prefixlen < old.prefixlen)


def _shown_by_flags(cluster: Cluster, run: Run, program: str, *names: str) -> list[tuple[str, str]]:
    """Return each value that a program runs with, and where. A flag that the operator sets apart shows no variable."""
    found: dict[str, str] = {}
    for own in cluster.control_plane_pods():
        if isinstance(own, ControlPlanePod) and own.program == program:
            set_apart = run.has_patches or any(wanted.flag in names for wanted in run.flags_of(own.host, program))
            name = next((name for name in names if name in own.pod.flags), None)
            if name and not set_apart:
                found.setdefault(own.pod.flags[name], f"--{name} of {program} on {own.host}")
    return list(found.items())


def _networking(cluster: Cluster, run: Run) -> dict[str, list[tuple[str, str]]]:
    """Return the live values of kubeadm's network settings, each with its source."""
    manager, masks = "kube-controller-manager", ("node-cidr-mask-size-ipv4", "node-cidr-mask-size")
    issuers = _shown_by_flags(cluster, run, "kube-apiserver", "service-account-issuer")
    found = {
        "serviceSubnet": _shown_by_flags(cluster, run, "kube-apiserver", "service-cluster-ip-range"),
        "podSubnet": _shown_by_flags(cluster, run, manager, "cluster-cidr"),
        "dnsDomain": [(match[1], source) for text, source in issuers if (match := OWN_ISSUER.fullmatch(text))],
        "mask": _shown_by_flags(cluster, run, manager, *masks),
    }
    # The flags come first: a run that changes no static pod may have rewritten the ConfigMap, or it may be gone.
    stored, recorded = cluster.kubeadm_config, {}
    if isinstance(stored, KubeadmConfig) and not unknowns(stored.flags, stored.networking):
        mask = next(filter(None, map(known(stored.flags).get(manager, {}).get, masks)), "")
        recorded = {**known(stored.networking), "mask": mask}
    for key, values in found.items():
        if not values and recorded.get(key):
            values.append((recorded[key], "the ConfigMap kubeadm-config"))
    return found


def _control_plane_values(cluster: Cluster, run: Run) -> Iterator[LiveValue | Unknown]:
    live, has_stack_variables = _networking(cluster, run), run.fact("has_ipv6_stack")
    for key, name in (("serviceSubnet", "kube_service_addresses"), ("podSubnet", "kube_pods_subnet")):
        for ranges, source in live[key]:
            for text in filter(None, map(str.strip, ranges.split(","))):
                if ":" not in text or run.variables.value_or("ipv6_stack"):
                    yield LiveValue(f"{name}_ipv6" if ":" in text else name, text, source)
            if ":" in ranges:
                yield LiveValue("ipv6_stack" if has_stack_variables else "enable_dual_stack_networks", True, source)
    if has_stack_variables:
        for ranges, source in live["serviceSubnet"]:
            yield LiveValue("ipv4_stack", any(":" not in text for text in ranges.split(",")), source)
    yield from (LiveValue("dns_domain", domain, source) for domain, source in live["dnsDomain"])
    if run.variables.value_or("kube_network_plugin") != "calico":  # Calico hands out blocks of its own.
        for size, source in live["mask"]:
            if size.isdigit():
                yield LiveValue("kube_network_node_prefix", int(size), source)
    if isinstance(cluster.kubeadm_config, KubeadmConfig):
        yield from unknowns(cluster.kubeadm_config.flags, cluster.kubeadm_config.networking)
    elif cluster.kubeadm_config is None and not live["serviceSubnet"]:
        yield Unknown("neither a flag nor the ConfigMap kubeadm-config shows its live value", "kube_service_addresses")


def _network_values(cluster: Cluster, run: Run) -> Iterator[LiveValue]:
    plugin, live = run.variables.value_or("kube_network_plugin"), cluster.network_plugin
    if isinstance(live, Unknown):
        return
    for name, value in live.settings.items():
        if name.startswith(f"{plugin}_"):
            yield LiveValue(name, value, f"{plugin}'s ConfigMap")
    pool = live.pools.get(str(run.variables.value_or("calico_pool_name")), {}) if plugin == "calico" else {}
    names = {"ipipMode": "calico_ipip_mode", "vxlanMode": "calico_vxlan_mode", "blockSize": "calico_pool_blocksize"}
    names["cidr"] = "kube_pods_subnet" if run.variables.value_or("calico_pool_cidr") is None else "calico_pool_cidr"
    for key, name in names.items():
        if key in pool:
            yield LiveValue(name, pool[key], f"the IPPool {run.variables.value_or('calico_pool_name')}")


def _active_plugin(run: Run, files: tuple[str, ...]) -> tuple[str, str] | None:
    """Return the network plugin and its file. The runtime obeys the first by name; Multus defers to the next."""
    plugins = run.fact("cni_files")
    first = next((name for name in sorted(files) if "multus" not in name), "")
    found = next((plugin for word, plugin in plugins.items() if word in first), None)
    chained = found == "cilium" and is_on(run.variables.value_or("cilium_deploy_additionally"))
    is_comparable = run.variables.value_or("kube_network_plugin") in plugins.values()
    return (found, first) if found and not chained and is_comparable else None


def _node_name(run: Run, host: str, state: Host, node: str | None) -> Iterator[LiveValue]:
    planned = attempted(run.variables.stated, "kube_override_hostname", host)
    if override := state.kubelet.flag("hostname-override"):
        # Without an override the kubelet takes the host's name, which Kubespray may first set to the inventory's.
        if planned != "" or override.lower() not in (state.hostname, host.lower()):
            yield LiveValue("kube_override_hostname", override, "the kubelet's flags", host)
    # With the in-tree provider of AWS, Kubespray gives no override.
    elif node == state.hostname and planned != "" and run.variables.value_or("cloud_provider") != "aws":
        yield LiveValue("kube_override_hostname", node, "the Node", host)


def _host_values(cluster: Cluster, run: Run) -> Iterator[LiveValue | Unknown]:
    in_run = set(run.hosts)
    states = {host: state for host, state in cluster.read_hosts.items() if host in in_run}
    names = node_names(states, cluster, run)
    for host, state in states.items():
        if state.etcd:
            yield LiveValue("etcd_deployment_type", state.etcd.deployment_type, "etcd's service or static pod", host)
        if state.etcd and state.etcd.data_dir:
            yield LiveValue("etcd_data_dir", state.etcd.data_dir, "etcd's configuration", host)
        if not state.kubelet.joined:
            continue
        files = cluster.cni_files.get(host, ())
        if isinstance(files, Unknown):
            yield files
        elif plugin := _active_plugin(run, files):
            yield LiveValue("kube_network_plugin", plugin[0], f"/etc/cni/net.d/{plugin[1]}", host)
        yield from _node_name(run, host, state, names.get(host))
        runtime = RUNTIMES.get(known(cluster.nodes)[names[host]].runtime_name) if host in names else None
        if runtime:
            yield LiveValue("container_manager", runtime, "the Node", host)
        if state.containerd_root and runtime == run.variables.value_or("container_manager", host=host) == "containerd":
            yield LiveValue("containerd_storage_dir", state.containerd_root, "/etc/containerd/config.toml", host)


def _planned(run: Run, live: LiveValue) -> Variable | Unknown:
    if live.variable == "kube_override_hostname" and not run.variables.is_set(live.variable, live.host):
        return Variable(live.variable, live.host, default_of="Kubespray")
    return run.variables.variable(live.variable, live.host)


@upgrade_check(
    "upgrade.fixed_setting",
    "The run changes nothing that cannot change on a live cluster.",
    uses=[Part.HOSTS, Part.NODES, Part.CONFIG_MAPS, Part.NETWORK_PLUGIN],
)
def fixed_setting(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.purpose == "remove_node":
        raise NotApplicable("the run installs nothing")
    yield from unknowns(cluster.kubeadm_config, cluster.network_plugin, cluster.nodes, *cluster.existing_hosts.values())
    changes: dict[tuple[str, str], tuple[LiveValue, Variable]] = {}
    for live in (*_host_values(cluster, run), *_network_values(cluster, run), *_control_plane_values(cluster, run)):
        if isinstance(live, Unknown):
            yield live
            continue
        setting = _planned(run, live)
        if isinstance(setting, Unknown):
            yield setting
        elif setting.doubt is not None:
            yield setting.doubt
        elif (setting.value is not None or live.value is True) and not _agrees(live.value, setting.value):
            changes.setdefault((live.variable, live.host), (live, setting))
    counts = Counter(variable for variable, _host in changes)
    for (variable, host), (live, setting) in changes.items():
        rule = run.fact("fixed")[variable]
        # A migration that is meant, and made host by host, as long as etcd is not moved with it.
        careless = not setting.is_set or counts[variable] > 1 or ("etcd_deployment_type", host) in changes
        risk = rule.get("risk") and not (rule.get("one_host_at_a_time") and careless)
        widens = variable.startswith("kube_service_") and _only_widens(live.value, setting.value)
        effect = WIDER_SERVICE_RANGE if widens else rule["effect"]
        message = f"The run would change {variable} on a live cluster: {effect}."
        where = " for this host" if variable == "kube_override_hostname" else ""
        fix = f"Pin the live value{where}:\n{pasted({variable: live.value})}"
        if "one_host_at_a_time" in rule:
            fix += "\nTo migrate, change nothing else, and give --limit one host at a time."
        evidence = [f"{live.source} has {live.value}", str(setting)]
        yield Finding(Severity.WARNING if risk or widens else Severity.ERROR, host or variable, message, evidence, fix)
