"""Programs that are given an HTTP proxy, and the calls within the cluster that they would send to it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from .._base.errors import Unknown
from .._base.versions import Version
from .._kube.address_filter import NAMED, AddressFilter, networks_of
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from .control_plane import static_pods, stored
from .inventory import collecting, inventory_of

REQUEST = Request("proxy_settings")
PLAY_ENVIRONMENT = "proxy_disable_env"


def bypasses(no_proxy: str, target: str, port: str = "443") -> bool:
    """Whether a Go program calls a name, an address or all of a range directly."""
    entries = [it.strip().lower() for it in no_proxy.split(",") if it.strip()]
    entries = [it.removesuffix(f":{port}").strip("[]") if not networks_of(it) else it for it in entries]
    if "*" in entries or target == "localhost":
        return True
    if networks_of(target):
        return AddressFilter(" ".join(["localhost", *(it for it in entries if it not in NAMED)])).passes(target)
    suffixes = (re.sub(r"^\*(?=\.)", "", it) for it in entries)
    return any(
        target.lower().endswith(it) if it.startswith(".") else f".{target.lower()}".endswith(f".{it}")
        for it in suffixes
    )


@dataclass(frozen=True)
class Proxied:
    host: str
    # A static pod's file; empty for the environment that kubeadm would copy into it.
    path: str
    no_proxy: str
    # What it calls within the cluster, each with an example or the range, and the entry of NO_PROXY that covers it.
    calls: tuple[tuple[str, str, str], ...]
    # Whether this run writes the static pod anew, without a proxy.
    cured: bool = False


@dataclass(frozen=True)
class Helm:
    charts: tuple[str, ...]
    endpoint: str
    port: str
    environment: dict[str, Any] = field(default_factory=dict)


def _calls(collector: Collector, flags: dict[str, str]) -> tuple[tuple[str, str, str], ...]:
    calls = [("admission and conversion webhooks", "webhook.namespace.svc", ".svc")]
    ranges = flags.get("service-cluster-ip-range", "").split(",")
    if flags.get("enable-aggregator-routing", "").lower() == "true":
        config = stored(collector)
        ranges = [] if isinstance(config, Unknown) else list(config.pod_ranges)
    calls += [("aggregated APIs such as metrics-server", it, it) for it in ranges[:1] if networks_of(it)]
    servers = (it.setup.flags.get("advertise-address", "") for it in collector.snapshot.installed if it.setup)
    return (*calls, *(("kubelets, for logs and exec", it, it) for it in servers if networks_of(it)))


def _first_round(collector: Collector) -> dict[str, list[Request]]:
    operation = collector.snapshot.operation
    inherits = (operation.installer, operation.name) == ("kubeadm", "upgrade")
    return {
        it.name: [REQUEST] for it in collector.snapshot.installed if inherits and it.name not in operation.outside_limit
    }


def _apiservers(collector: Collector) -> tuple[Proxied | Unknown, ...] | str:
    if collector.snapshot.is_first_install:
        return "there is no cluster yet"
    pods, inventory = static_pods(collector), inventory_of(collector)
    flags = {it.name: it.setup.flags for it in collector.snapshot.installed if it.setup}
    inherited = collector.ask_hosts(_first_round(collector))
    found: list[Proxied | Unknown] = list(pods.gaps)
    for pod in pods.apiservers:
        (shell,) = inherited.get(pod.host, [None])
        if isinstance(shell, HostFailure):
            found.append(Unknown(f"its environment cannot be read: {shell.reason}", pod.host))
        elif shell and shell["proxied"]:
            found.append(Proxied(pod.host, "", shell["no_proxy"], _calls(collector, flags[pod.host])))
        if pod.no_proxy is not None:
            # Kubespray runs kubeadm with empty proxy variables.
            cured = bool(inventory and inventory.operation.name == "upgrade" and inventory.configures_control_plane)
            found.append(Proxied(pod.host, pod.path, pod.no_proxy, _calls(collector, flags[pod.host]), cured))
    return tuple(found) or "no API server has a proxy"


def _helm(collector: Collector) -> Helm | str:
    inventory = inventory_of(collector)
    if inventory is None or not inventory.raw("https_proxy") or not inventory.get("https_proxy"):
        return "Kubespray's https_proxy is not set"
    charts = []
    if inventory.get("kubelet_csr_approver_enabled") and inventory.release >= Version(2, 22):
        charts += ["kubelet-csr-approver"] * inventory.installs("apps", "kubelet-csr-approver")
    if inventory.get("kube_network_plugin") == "custom_cni" and inventory.get("custom_cni_chart_release_name"):
        charts += ["the network plugin"] * inventory.installs("network")
    if not charts:
        return "the run installs no chart"
    emptied = {case(f"{name}_proxy"): "" for case in (str.upper, str.lower) for name in "all ftp https http no".split()}
    return Helm(tuple(charts), *inventory.api_endpoint, inventory.mapping(PLAY_ENVIRONMENT) or emptied)


APISERVER_PROXIES: Section[tuple[Proxied | Unknown, ...] | str] = Section(
    "proxies of the API servers", collecting(_apiservers), _first_round
)
HELM: Section[Helm | str] = Section("Helm's proxy", collecting(_helm))
