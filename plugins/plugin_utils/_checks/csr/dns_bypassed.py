from __future__ import annotations

from ..._analysis.serving.forecast import serving_forecast
from ..._base.errors import Unknown
from ..._kube.approver import chart
from ..._kube.approver.rules import BYPASS_CHECKS_NAMES, ApproverRules
from ..._model.check import Results, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .advice import bypass_cost, narrowest, settings_for, where
from .common import about, approver_doubt, approver_of, csr_check

API_NAME = "kubernetes.default.svc"


@csr_check("csr.dns_bypassed", "A node cannot get a certificate for any name it likes.")
@rests_on(approver_doubt)
def dns_bypassed(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver = approver_of(forecast)
    rules, asks = approver.rules, list(forecast.asks.values())
    if isinstance(rules, Unknown):
        yield about(rules, chart.NAME)
    if not isinstance(rules, ApproverRules) or not rules.bypass_dns or not asks:
        return
    older = rules.version < BYPASS_CHECKS_NAMES
    if older:
        cause = bypass_cost(rules)
    elif rules.bypass_hostname and not isinstance(rules.regex, Unknown) and rules.regex.search(API_NAME):
        cause = f"With both bypasses and this providerRegex, any node can get a certificate for {API_NAME}."
    else:
        return
    changes = narrowest(asks)
    if not all(name.startswith(ask.node) for ask in asks for name in ask.names):
        changes["bypassHostnameCheck"] = True
    fix = f"Put the names into DNS and drop the bypass, or {where(approver, older)}:\n"
    evidence = ["the cluster's authority signs it, so pods would take that node for the API server"]
    yield Finding(Severity.WARNING, chart.NAME, cause, evidence, fix + settings_for(approver, changes, older))
