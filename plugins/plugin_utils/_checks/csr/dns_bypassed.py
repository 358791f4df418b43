from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._kube.approver import chart
from ..._kube.approver.rules import BYPASS_CHECKS_NAMES, ApproverRules
from ..._model.check import Finding, Severity, check
from ...checks.knowledge import rests_on
from ...serving.section import SERVING
from ...snapshot.snapshot import Snapshot
from .advice import bypass_cost, narrowest, settings_for, where
from .common import about, approver_doubt, approver_of, outlook_of

API_NAME = "kubernetes.default.svc"


@check("csr.dns_bypassed", "A node cannot get a certificate for any name it likes.", needs=[SERVING])
@rests_on(approver_doubt)
def dns_bypassed(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    outlook = outlook_of(snapshot)
    approver = approver_of(outlook)
    rules, asks = approver.rules, list(outlook.asks.values())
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
