"""The requests that kubelet-csr-approver would deny."""

from __future__ import annotations

from collections.abc import Sequence

from ..._analysis.serving.forecast import ServingForecast, serving_forecast
from ..._analysis.serving.state import ServingState
from ..._base.errors import Unknown
from ..._base.text import LISTED_AT_MOST, pasted
from ..._kube.approver import chart
from ..._kube.approver.rules import (
    BYPASS_CHECKS_NAMES,
    BYPASS_WORKS,
    DNS_RULES,
    ApproverRules,
    Denial,
    ExpectedCsr,
    decide,
    decide_without_dns,
)
from ..._kube.documents import Invalid
from ..._model.check import Results, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.planned import Approver
from ..._model.run import Run
from .common import (
    CONSEQUENCE,
    about,
    approver_doubt,
    approver_of,
    bypass_cost,
    corrections,
    csr_check,
    hosts_text,
    narrowest,
    rules_of,
    settings_for,
    where,
)


@csr_check("csr.would_deny", "The approver's rules allow the request that each node will make.")
@rests_on(approver_doubt)
def would_deny(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver, state = approver_of(forecast), forecast.state
    rules = rules_of(approver)
    if isinstance(rules, Invalid):
        raise NotApplicable("the approver cannot start")
    groups: dict[tuple[Severity, str], dict[str, Denial]] = {}
    for node in forecast.present:
        csr = forecast.expected_csrs[node]
        verdict = decide_without_dns(rules, csr) if csr.names else None
        if isinstance(verdict, Denial):
            # A fault that is there already, and that the run does not touch, must not stop it.
            untouched = isinstance(state, ServingState) and node in state.nodes and not approver.from_this_run
            held = forecast.has_certificate(node)
            severity = Severity.WARNING if held or untouched else Severity.ERROR
            effect = "when the certificate is renewed" if held else f"so {CONSEQUENCE}"
            groups.setdefault((severity, effect), {})[node] = verdict
        elif isinstance(verdict, Unknown):
            yield about(verdict, chart.NAME)
        elif not csr.addresses and any(prefix.prefixlen for prefix in rules.prefixes):
            reason = "its address is not known, so providerIpPrefixes was not tried. Set its ip, and ip6 for IPv6."
            yield Unknown(reason, node)
    broken = rules.bypass_dns and BYPASS_CHECKS_NAMES <= rules.version < BYPASS_WORKS
    for (severity, effect), denials in groups.items():
        changes = corrections(rules, list(forecast.expected_csrs.values()))
        fix = f"If these are the nodes' own, {where(approver, broken)}:\n{settings_for(approver, changes, broken)}"
        evidence = [f"{node}: {denial.detail}" for node, denial in denials.items()][:LISTED_AT_MOST]
        if broken:
            evidence.append(
                f"{rules.version} denies every request with a name and an address under bypassDnsResolution"
            )
        message = f"{chart.NAME} {rules.version} will deny the node's serving request, {effect}."
        yield from (Finding(severity, node, message, evidence, fix) for node in denials)


def _unresolved_fix(
    forecast: ServingForecast, approver: Approver, rules: ApproverRules, failing: Sequence[ExpectedCsr]
) -> str:
    lines = ["Make each name resolve in DNS to that node's addresses, and no others."]
    if approver.values is not None:
        lines[0] += f" To have cluster DNS serve them, {where(approver, tags='coredns,nodelocaldns')}:"
        lines.append(pasted({"dns_etchosts": hosts_text(forecast, failing)}))
    older = rules.version < BYPASS_WORKS
    bypass = {"bypassDnsResolution": True, **narrowest(list(forecast.expected_csrs.values()))}
    lines.append(f"{bypass_cost(rules)} If you must bypass DNS, {where(approver, older)}:")
    return "\n".join([*lines, settings_for(approver, bypass, older)])


def _unresolved_evidence(forecast: ServingForecast, csr: ExpectedCsr, denial: Denial) -> str:
    if denial.rule.name == "unresolved" and not forecast.resolution.asked_a_server:
        return f"cluster DNS has no entry of its own for {csr.node}"
    return denial.detail


@csr_check("csr.name_unresolved", "The approver can resolve each node's name to that node's addresses.")
@rests_on(approver_doubt)
def name_unresolved(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver = approver_of(forecast)
    rules = rules_of(approver)
    if isinstance(rules, Invalid) or rules.bypass_dns:
        raise NotApplicable("the approver looks no name up")
    denials = {}
    for csr in (forecast.expected_csrs[node] for node in forecast.present if not forecast.has_certificate(node)):
        # What the other rules deny, or leave open, is another check's.
        only_dns = decide_without_dns(rules, csr) is None
        judged = rules if only_dns else rules.without_name_and_address_rules()
        verdict = decide(judged, csr, forecast.resolution.resolve)
        if isinstance(verdict, Unknown):
            yield about(verdict, csr.node)
        elif isinstance(verdict, Denial) and verdict.rule.name in DNS_RULES:
            denials[csr] = verdict
    evidence = [_unresolved_evidence(forecast, csr, denial) for csr, denial in denials.items()][:LISTED_AT_MOST]
    evidence += [forecast.resolution.evidence(), "a node's /etc/hosts does not count for the approver's pod"]
    # A warning, since a host's view of DNS is only close to a pod's.
    message = f"The approver looks up the node's name, and will likely deny its serving request, so {CONSEQUENCE}."
    fix = _unresolved_fix(forecast, approver, rules, list(denials)) if denials else ""
    yield from (Finding(Severity.WARNING, csr.node, message, evidence, fix) for csr in denials)
