"""Who will ask for a serving certificate, and who will decide."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..._base.errors import Unknown, attempted, known
from ..._kube.addresses import hosts_entries
from ..._kube.approver.rules import ApproverRules, ExpectedCsr, deployed_rules
from ..._kube.documents import Invalid, mapping, sequence
from ..._kube.workload import ANY_APPROVER, Workload
from ..._model.check import require_cluster
from ..._model.cluster import Cluster
from ..._model.finding import NotApplicable
from ..._model.objects import DnsAnswers
from ..._model.planned import Approver, ServingPlan
from ..._model.run import Run, node_names
from .state import CertificateStatus, ServingState


@dataclass(frozen=True)
class Resolution:
    # What cluster DNS serves by itself: Kubespray's dns_etchosts. A node's own hosts file does not count.
    entries: Mapping[str, Sequence[str]] = field(default_factory=dict)
    search: Sequence[str] = ()
    servers: Sequence[str] = ()
    # As those servers answered a control-plane host. None where they did not.
    answers: Mapping[str, Sequence[str] | None] = field(default_factory=dict)

    def resolve(self, name: str) -> Sequence[str] | Unknown:
        for candidate in (*(f"{name}.{domain}" for domain in self.search), name):
            if candidate.lower() in self.entries:
                return self.entries[candidate.lower()]
        answer = self.answers.get(name)
        if answer is None and ("." in name or self.search):
            return Unknown("no DNS server could be asked whether its name resolves")
        return answer or ()

    @property
    def asked_a_server(self) -> bool:
        return bool(self.servers) and any(answer is not None for answer in self.answers.values())

    def evidence(self) -> str:
        if self.asked_a_server:
            domains = f", with the search domains {', '.join(self.search)}" if self.search else ""
            return f"a control-plane host asked {', '.join(self.servers)}{domains}"
        return "no DNS server could be asked, but a short name with no search domain is rarely in DNS"


@dataclass(frozen=True)
class ServingForecast:
    # The request of every node with serverTLSBootstrap.
    expected_csrs: Mapping[str, ExpectedCsr] = field(default_factory=dict)
    # Those of them that are in the cluster after this run.
    present: tuple[str, ...] = ()
    # None before there is a cluster.
    state: ServingState | Unknown | None = None
    approver: Approver | None = None
    # Why Kubespray brings none.
    absence: str = ""
    # Whether the inventory has the approver, but this run does not install it.
    postponed: bool = False
    approved_afterwards: bool = False
    resolution: Resolution = field(default_factory=Resolution)
    dns_etchosts: str = ""

    def has_certificate(self, node: str) -> bool:
        state = self.state
        return isinstance(state, ServingState) and state.certificate_of(node).status is CertificateStatus.ISSUED


class DnsQuestion(NamedTuple):
    names: tuple[str, ...]
    # Beside the asking host's own.
    servers: tuple[str, ...]
    search: tuple[str, ...]


def approvers_in(cluster: Cluster) -> list[Workload]:
    return [found for found in cluster.workloads_of("Deployment", detail="approver") if found.matches(ANY_APPROVER)]


def asks_for_certificates(cluster: Cluster, run: Run) -> bool:
    if run.operation.name == "remove_node":
        return False
    if run.serving is not None:
        return bool(run.serving.nodes or run.serving.approver)
    return not cluster.is_first_install and known(known(cluster.kubelet_config).server_tls_bootstrap)


def _state(cluster: Cluster) -> ServingState:
    nodes, approvers = known(cluster.nodes), approvers_in(cluster)
    return ServingState(known(cluster.serving_certificates), nodes, approvers)


def _deployed(state: ServingState | Unknown | None) -> Approver | None:
    if not isinstance(state, ServingState) or state.known_approver is None:
        return None
    try:
        return Approver(deployed_rules(state.known_approver), from_this_run=False)
    except Invalid as error:
        return Approver(error, from_this_run=False)


def _as_it_is(cluster: Cluster, run: Run) -> ServingForecast:
    state = _state(cluster)
    asking = [node for node in state.nodes if state.certificate_of(node).status is not CertificateStatus.OWN]
    lost = node_names(run.lost, cluster, run).values()
    present = tuple(node for node in asking if node not in lost)
    return ServingForecast({node: state.expected_csr(node) for node in asking}, present, state, _deployed(state))


def _as_planned(cluster: Cluster, run: Run, plan: ServingPlan) -> ServingForecast:
    state = None if cluster.is_first_install else attempted(_state, cluster)
    approver, planned = _deployed(state), plan.approver
    if planned is not None and planned.from_this_run:
        approver = planned
    elif planned is not None and approver is not None:
        approver = replace(approver, values=planned.values, chart=planned.chart)
    joined = state.nodes if isinstance(state, ServingState) else {}
    expected_csrs = {}
    for host, node in plan.nodes.items():
        csr = state.expected_csr(node) if isinstance(state, ServingState) and node in joined else None
        expected_csrs[node] = csr if csr and csr.addresses else ExpectedCsr(node, (node,), run.kubelet_addresses(host))
    return ServingForecast(
        expected_csrs,
        tuple(node for host, node in plan.nodes.items() if node in joined or host in plan.joining),
        state,
        approver,
        absence=plan.absence,
        postponed=planned is not None and not planned.from_this_run and run.operation.name not in ("scale", "verify"),
        approved_afterwards=plan.approved_afterwards,
        dns_etchosts=plan.dns_etchosts,
    )


def _before_dns(cluster: Cluster, run: Run) -> ServingForecast:
    if run.operation.name == "remove_node":
        raise NotApplicable("the run only removes a node")
    if run.serving is None:
        require_cluster(cluster)
    if not asks_for_certificates(cluster, run):
        raise NotApplicable("no kubelet asks for a serving certificate")
    return _as_it_is(cluster, run) if run.serving is None else _as_planned(cluster, run, run.serving)


def _resolver(cluster: Cluster, run: Run, forecast: ServingForecast) -> tuple[Resolution, DnsQuestion | None]:
    """Return what cluster DNS answers by itself, and what is left to ask of other servers."""
    approver, state = forecast.approver, forecast.state
    waiting = [node for node in forecast.present if not forecast.has_certificate(node)]
    names = [name for node in waiting for name in forecast.expected_csrs[node].names]
    if not names or approver is None or not isinstance(approver.rules, ApproverRules) or approver.rules.bypass_dns:
        return Resolution(), None
    # These are Kubespray's variables. In another installer's inventory they configure nothing.
    servers, search = (
        [str(entry) for entry in sequence(run.variables.value(name), name)] if run.serving else []
        for name in ("upstream_dns_servers", "searchdomains")
    )
    entries = cluster.coredns_hosts if isinstance(cluster.coredns_hosts, dict) else {}
    if run.serving and run.serving.writes_dns:
        entries = hosts_entries(run.serving.dns_etchosts)
    pod = approver.values or {}
    if not approver.from_this_run and isinstance(state, ServingState) and state.known_approver:
        pod = state.known_approver.pod_spec
    own = mapping(pod.get("dnsConfig"), "dnsConfig")
    if pod.get("dnsPolicy") in ("Default", "None"):  # Past cluster DNS.
        entries, servers = {}, list(own.get("nameservers") or [])
    resolution = Resolution(entries, [*search, *(own.get("searches") or [])])
    unlisted = tuple(name for name in names if name.lower() not in entries)
    return resolution, DnsQuestion(unlisted, tuple(servers), tuple(resolution.search)) if unlisted else None


def dns_question(cluster: Cluster, run: Run) -> DnsQuestion | None:
    try:
        return _resolver(cluster, run, _before_dns(cluster, run))[1]
    except NotApplicable:
        return None


@functools.lru_cache(maxsize=1)
def serving_forecast(cluster: Cluster, run: Run) -> ServingForecast:
    """Return who will ask and who will decide. All the csr checks share it."""
    forecast = _before_dns(cluster, run)
    resolution, question = _resolver(cluster, run, forecast)
    answers = cluster.dns_answers
    if question and isinstance(answers, DnsAnswers) and (answers.given_servers, answers.given_search) == question[1:]:
        resolution = Resolution(resolution.entries, answers.search, answers.servers, answers.addresses)
    return replace(forecast, resolution=resolution)
