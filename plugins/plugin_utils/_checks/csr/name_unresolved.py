from __future__ import annotations

from collections.abc import Sequence

from ..._analysis.serving.forecast import ServingForecast, serving_forecast
from ..._base.errors import Unknown
from ..._base.text import LISTED_AT_MOST, pasted
from ..._kube.approver import chart
from ..._kube.approver.rules import (
    BYPASS_WORKS,
    DNS_RULES,
    ApproverRules,
    Denial,
    ExpectedCsr,
    decide,
    decide_without_dns,
)
from ..._model.check import Results, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.planned import Approver
from ..._model.run import Run
from .advice import bypass_cost, hosts_text, narrowest, settings_for, where
from .common import CONSEQUENCE, about, approver_doubt, approver_of, csr_check


def _fix(forecast: ServingForecast, approver: Approver, rules: ApproverRules, failing: Sequence[ExpectedCsr]) -> str:
    lines = ["Make each name resolve in DNS to that node's addresses, and no others."]
    if approver.values is not None:
        lines[0] += f" To have cluster DNS serve them, {where(approver, tags='coredns,nodelocaldns')}:"
        lines.append(pasted({"dns_etchosts": hosts_text(forecast, failing)}))
    older = rules.version < BYPASS_WORKS
    bypass = {"bypassDnsResolution": True, **narrowest(list(forecast.asks.values()))}
    lines.append(f"{bypass_cost(rules)} If you must bypass DNS, {where(approver, older)}:")
    return "\n".join([*lines, settings_for(approver, bypass, older)])


def _detail(forecast: ServingForecast, ask: ExpectedCsr, denial: Denial) -> str:
    if denial.rule.name == "unresolved" and not forecast.resolution.asked_a_server:
        return f"cluster DNS has no entry of its own for {ask.node}"
    return denial.detail


@csr_check("csr.name_unresolved", "Each node's name resolves, for the approver, to its addresses.")
@rests_on(approver_doubt)
def name_unresolved(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver = approver_of(forecast)
    rules = approver.rules
    if isinstance(rules, Unknown):
        yield about(rules, chart.NAME)
        return
    if not isinstance(rules, ApproverRules) or rules.bypass_dns:
        raise NotApplicable("the approver looks no name up")
    denials = {}
    for ask in (forecast.asks[node] for node in forecast.present if not forecast.holds_one(node)):
        # What the other rules deny, or leave open, is another check's.
        only_dns = decide_without_dns(rules, ask) is None
        judged = rules if only_dns else rules.without_name_and_address_rules()
        verdict = decide(judged, ask, forecast.resolution.resolve)
        if isinstance(verdict, Unknown):
            yield about(verdict, ask.node)
        elif isinstance(verdict, Denial) and verdict.rule.name in DNS_RULES:
            denials[ask] = verdict
    evidence = [_detail(forecast, ask, denial) for ask, denial in denials.items()][:LISTED_AT_MOST]
    evidence += [forecast.resolution.evidence(), "a node's /etc/hosts does not count for the approver's pod"]
    # A warning, since a host's view of DNS is only close to a pod's.
    message = f"The approver looks up the node's name, and will likely deny its serving request, so {CONSEQUENCE}."
    fix = _fix(forecast, approver, rules, list(denials)) if denials else ""
    yield from (Finding(Severity.WARNING, ask.node, message, evidence, fix) for ask in denials)
