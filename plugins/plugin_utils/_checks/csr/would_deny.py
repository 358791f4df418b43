from __future__ import annotations

from ..._analysis.serving.forecast import serving_forecast
from ..._analysis.serving.state import ServingState
from ..._base.errors import Unknown
from ..._base.text import LISTED_AT_MOST
from ..._kube.approver import chart
from ..._kube.approver.rules import BYPASS_CHECKS_NAMES, BYPASS_WORKS, Denial, decide_without_dns
from ..._kube.documents import Invalid
from ..._model.check import Results, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .advice import corrections, settings_for, where
from .common import CONSEQUENCE, about, approver_doubt, approver_of, csr_check


@csr_check("csr.would_deny", "The approver's rules allow the request that each node will make.")
@rests_on(approver_doubt)
def would_deny(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver, state = approver_of(forecast), forecast.state
    rules = approver.rules
    if isinstance(rules, Invalid):
        raise NotApplicable("the approver cannot start")
    if isinstance(rules, Unknown):
        yield about(rules, chart.NAME)
        return
    groups: dict[tuple[Severity, str], dict[str, Denial]] = {}
    for node in forecast.present:
        ask = forecast.asks[node]
        verdict = decide_without_dns(rules, ask) if ask.names else None
        if isinstance(verdict, Denial):
            # A fault that is there already, and that the run does not touch, must not stop it.
            untouched = isinstance(state, ServingState) and node in state.nodes and not approver.from_this_run
            held = forecast.holds_one(node)
            severity = Severity.WARNING if held or untouched else Severity.ERROR
            effect = "when the certificate is renewed" if held else f"so {CONSEQUENCE}"
            groups.setdefault((severity, effect), {})[node] = verdict
        elif isinstance(verdict, Unknown):
            yield about(verdict, chart.NAME)
        elif not ask.addresses and any(prefix.prefixlen for prefix in rules.prefixes):
            yield Unknown(
                "its address is not known, so providerIpPrefixes was not tried. Set its ip, and ip6 for IPv6.", node
            )
    broken = rules.bypass_dns and BYPASS_CHECKS_NAMES <= rules.version < BYPASS_WORKS
    for (severity, effect), denials in groups.items():
        changes = corrections(rules, list(forecast.asks.values()))
        fix = f"If these are the nodes' own, {where(approver, broken)}:\n{settings_for(approver, changes, broken)}"
        evidence = [f"{node}: {denial.detail}" for node, denial in denials.items()][:LISTED_AT_MOST]
        evidence += ["1.2.0 denies every request with a name and an address under bypassDnsResolution"] * broken
        message = f"{chart.NAME} {rules.version} will deny the node's serving request, {effect}."
        yield from (Finding(severity, node, message, evidence, fix) for node in denials)
