"""What the csr checks look at. Without serverTLSBootstrap or an approver, that is nothing."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from .._analysis.serving.forecast import Approver, ServingForecast
from .._analysis.serving.resolution import Resolution, hosts_entries
from .._analysis.serving.state import ANY_APPROVER, CertificateStatus, ServingState, query
from .._base.errors import Unknown
from .._base.versions import Version
from .._changes.serving_certs.watch import WORKLOADS
from .._installers.kubespray.addresses import IDENTITY
from .._installers.kubespray.installer import Kubespray
from .._installers.kubespray.order_settings import APPROVER, Inventory
from .._installers.kubespray.variables import Unresolved
from .._kube.addresses import address_in
from .._kube.approver import chart
from .._kube.approver.rules import ApproverRules, ExpectedCsr, deployed_rules, rules_of
from .._kube.scheduling import Invalid, mapping, sequence
from .._model.control_plane import ControlPlaneHost
from .._model.operation import INSTALLING
from .._transport.fleet import HostFailure, Request
from ..ordering import releases
from ..snapshot.collector import Collector, Listing
from ..snapshot.snapshot import Section

CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps"
NOT_ASKED_FOR = "no kubelet asks for a serving certificate"
STATE = ("serving_state", query(None, ANY_APPROVER))


def _state(collector: Collector) -> ServingState | Unknown | None:
    if collector.snapshot.is_first_install:
        return None
    (reply,) = collector.ask_api(STATE)
    return reply if isinstance(reply, Unknown) else ServingState.of(reply)


def _deployed(state: ServingState | Unknown | None) -> Approver | None:
    if not isinstance(state, ServingState) or state.known_approver is None:
        return None
    try:
        return Approver(deployed_rules(state.known_approver), from_this_run=False)
    except Invalid as error:
        return Approver(error, from_this_run=False)


def _from_kubeadm(collector: Collector) -> ServingForecast | Unknown | str:
    if collector.snapshot.is_first_install:
        return "there is no cluster yet"
    (config,) = collector.ask_api(("api_get", {"path": f"{CONFIG_MAPS}/kubelet-config"}))
    if isinstance(config, Unknown):
        return config
    if not re.search(r"^serverTLSBootstrap: *true", ((config or {}).get("data") or {}).get("kubelet", ""), re.M):
        return NOT_ASKED_FOR
    state = _state(collector)
    if not isinstance(state, ServingState):
        return state if isinstance(state, Unknown) else NOT_ASKED_FOR
    nodes = [node for node in state.nodes if state.holding(node).holds is not CertificateStatus.OWN]
    asks = {node: state.status_ask(node) for node in nodes}
    present = tuple(node for node in asks if node not in collector.settings["belay_lost_hosts"])
    return ServingForecast(asks, present, state, _deployed(state))


def _addresses_in(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(filter(None, map(address_in, values)))


class _FromKubespray:
    def __init__(self, collector: Collector, installer: Kubespray) -> None:
        self._collector, self._installer, self._operation = collector, installer, installer.operation
        self._inventory = Inventory(installer, collector.settings["belay_lost_hosts"])

    def _runs(self, *tags: str) -> bool:
        """Whether this run applies the add-on with these tags."""
        applies = self._operation.name in INSTALLING
        return applies and self._inventory.first in self._inventory.within_limit and self._operation.tags.select(*tags)

    def _bootstraps(self, host: str) -> bool:
        extra = self._installer.resolver.value(host, "kubelet_config_extra_args", {})
        rotates = self._inventory.get("kubelet_rotate_server_certificates", False, host)
        return boolean(extra.get("serverTLSBootstrap", rotates) if isinstance(extra, dict) else rotates, strict=False)

    def _addresses(self, hosts: Sequence[str], may_ask: bool) -> dict[str, tuple[str, ...]]:
        """Return each kubelet's addresses. Where one of them is not known, it gets none."""
        values = {host: functools.partial(self._installer.resolver.value, host, otherwise="") for host in hosts}
        stated = {host: _addresses_in(str(value("kubelet_address") or "").split(",")) for host, value in values.items()}
        planned = {host: self._collector.addresses(values[host]) for host in hosts if not stated[host]}
        asked = [host for host, it in planned.items() if it.need_the_host and host in self._inventory.within_limit]
        replies = self._collector.ask_hosts({host: [IDENTITY] for host in asked if may_ask})
        for host, addresses in planned.items():
            own = addresses.own(replies[host][0] if host in replies else None)
            stated[host] = _addresses_in(own) if all(own) else ()
        return stated

    def _asks(
        self, nodes: Mapping[str, str], state: ServingState | Unknown | None, judged: bool
    ) -> dict[str, ExpectedCsr]:
        live = {node: state.status_ask(node) for node in state.nodes} if isinstance(state, ServingState) else {}
        asks = {node: ask for node, ask in live.items() if ask.addresses and node in nodes.values()}
        addresses = self._addresses([host for host, node in nodes.items() if node not in asks], may_ask=judged)
        asks.update({nodes[host]: ExpectedCsr(nodes[host], (nodes[host],), found) for host, found in addresses.items()})
        return {node: asks[node] for node in nodes.values()}

    def _absence(self) -> str:
        if self._installer.source.release and not releases.fact("approver_chart", self._installer.source.release):
            return f"{self._installer.source.name} has no approver; it comes with 2.22.0"
        return "kubelet_csr_approver_enabled is false"

    def outlook(self) -> ServingForecast | str:
        inventory, planned = self._inventory, self._inventory.approver()
        nodes = {host: inventory.node_name(host) for host in inventory.hosts if self._bootstraps(host)}
        if not nodes and planned is None:
            return NOT_ASKED_FOR
        state = _state(self._collector)
        approver, installs = _deployed(state), False
        if planned is not None:
            version, upgrade = planned.version(inventory.release), self._operation.name == "upgrade"
            with_apps = "approver" in releases.fact("apps", inventory.release)
            own_step = upgrade or not with_apps
            parents = [()] * own_step + [("apps",)] * with_apps + [("csi-driver",)] * (with_apps and upgrade)
            installs = any(self._runs(APPROVER, *tags) for tags in parents)
            if installs:
                approver = Approver(planned_rules(version, planned.values))
            approver = approver and replace(approver, values=planned.values, chart=version)
        joined = state.nodes if isinstance(state, ServingState) else {}
        joins = self._operation.name != "verify" and (state is None or self._operation.tags.select("kubeadm"))
        joining = inventory.within_limit if joins else set()
        return ServingForecast(
            self._asks(nodes, state, judged=approver is not None),
            tuple(node for host, node in nodes.items() if node in joined or host in joining),
            state,
            approver,
            absence="" if planned else self._absence(),
            postponed=planned is not None and not installs and self._operation.name not in ("scale", "verify"),
            approved_afterwards=any("approve_serving_certs" in name for name in self._installer.run.playbooks),
            dns_etchosts=str(inventory.get("dns_etchosts", "")),
        )

    def resolver(self, outlook: ServingForecast) -> tuple[list[str], list[str], str | None]:
        """The servers and search domains that the inventory gives, and the entries that the run puts into CoreDNS."""
        servers, search = (
            [str(it) for it in sequence(self._inventory.get(name, []), name)]
            for name in ("upstream_dns_servers", "searchdomains")
        )
        applied = outlook.state is None or self._runs("apps", "coredns")
        return servers, search, outlook.dns_etchosts if applied else None


def planned_rules(version: Version, values: Mapping[str, Any]) -> ApproverRules | Unknown | Invalid:
    try:
        program = chart.program_version(version, values)
        if program is None:
            return Unknown("image.tag does not tell the approver's version")
        return rules_of(program, chart.environment(version, values))
    except Invalid as error:
        return error


def _resolution(collector: Collector, outlook: ServingForecast, kubespray: _FromKubespray | None) -> Resolution:
    approver = outlook.approver
    names = [name for node in outlook.present if not outlook.holds_one(node) for name in outlook.asks[node].names]
    if not names or approver is None or not isinstance(approver.rules, ApproverRules) or approver.rules.bypass_dns:
        return Resolution()
    servers, search, text = kubespray.resolver(outlook) if kubespray else ([], [], None)
    if text is None:
        (config,) = collector.ask_api(("api_get", {"path": f"{CONFIG_MAPS}/coredns"}))
        data = config.get("data") or {} if isinstance(config, dict) else {}
        text = "\n".join(data.values())  # A Corefile may have its entries inline.
    pod = approver.values or {}
    if not approver.from_this_run and isinstance(outlook.state, ServingState) and outlook.state.known_approver:
        pod = outlook.state.known_approver["spec"]["template"]["spec"]
    own = mapping(pod.get("dnsConfig"), "dnsConfig")
    if pod.get("dnsPolicy") in ("Default", "None"):  # Past cluster DNS.
        text, servers = "", list(own.get("nameservers") or [])
    found = Resolution(hosts_entries(text), [*search, *(own.get("searches") or [])])
    hosts = [host for host, member in collector.snapshot.members.items() if isinstance(member, ControlPlaneHost)]
    unlisted = [name for name in names if name.lower() not in found.entries]
    if not unlisted or not hosts:
        return found
    request = Request("dns_lookup", names=unlisted, servers=servers, search=found.search)
    (reply,) = collector.ask_hosts({hosts[0]: [request]})[hosts[0]]
    if isinstance(reply, HostFailure):
        return found
    return Resolution(found.entries, reply["search"], reply["servers"], reply["addresses"])


def _with_workloads(collector: Collector, outlook: ServingForecast) -> ServingForecast:
    state = outlook.state
    if not isinstance(state, ServingState) or all(outlook.holds_one(it) for it in outlook.present if it in state.nodes):
        return outlook
    lists = collector.lists(*(Listing(path, chart.DEPLOYMENT_FIELDS) for path in WORKLOADS))
    pairs = [(items, daemon) for items, daemon in zip(lists, WORKLOADS.values()) if not isinstance(items, Unknown)]
    return replace(outlook, workloads=tuple((item, daemon) for items, daemon in pairs for item in items))


def _collect(collector: Collector) -> ServingForecast | Unknown | str:
    """A text says why there is nothing to judge."""
    installer = collector.installer
    if installer.operation.name == "remove_node":
        return "the run only removes a node"
    if installer.operation.installer == "openshift3":
        return "openshift-ansible approves its nodes' requests itself"
    kubespray = _FromKubespray(collector, installer) if isinstance(installer, Kubespray) else None
    try:
        outlook = kubespray.outlook() if kubespray else _from_kubeadm(collector)
        if not isinstance(outlook, ServingForecast):
            return outlook
        return replace(_with_workloads(collector, outlook), resolution=_resolution(collector, outlook, kubespray))
    except Unresolved as error:
        return error.unknown
    except Invalid as error:
        return Unknown(str(error), "inventory")


SERVING: Section[ServingForecast | str] = Section("serving certificates", _collect, for_later=[STATE])
