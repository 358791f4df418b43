"""What the webhook checks share."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping

from ..._analysis.webhooks.admission import Admission
from ..._analysis.webhooks.obstacles import Level, Obstacle
from ..._analysis.webhooks.remedies import WINDOW, exempt
from ..._kube.admission.matching import Match
from ..._kube.admission.model import Call, DryRunAnswer
from ..._model.check import Results, check
from ..._model.cluster import Part
from ..._model.finding import Finding, Severity

LISTED = 8
webhook_check = functools.partial(
    check, uses=[Part.WEBHOOKS], not_on_openshift="OpenShift 3's webhooks are not modelled"
)
_SEVERITIES = {
    Level.FAILS: Severity.ERROR,
    Level.MAY_FAIL: Severity.WARNING,
    Level.FRAGILE: Severity.WARNING,
    Level.SOUND: Severity.INFO,
}


def request_evidence(admission: Admission, calls: Mapping[Call, Match]) -> list[str]:
    lines = []
    for call, found in list(calls.items())[:LISTED]:
        doubt = f", as {', '.join(found.undecided)} cannot be decided" if found.undecided else ""
        lines.append(f"it {'may match' if doubt else 'matches'} {call}{doubt}")
    if len(calls) > LISTED:
        lines.append(f"and {len(calls) - LISTED} more requests")
    probes = ((call, admission.probes[call]) for call in calls if call in admission.probes)
    failed = next(((call, probe) for call, probe in probes if probe.webhook or probe.answer is DryRunAnswer.LATE), None)
    return lines + ([f"a dry run of {failed[0].key} gave {failed[1].message}"] if failed else [])


def finding(
    admission: Admission, severity: Severity, subject: str, message: str, evidence: list[str], fix: str
) -> Finding:
    """Return a finding, lowered to a warning if this run must not be stopped."""
    if severity is Severity.ERROR and admission.run.nonblocking_reason:
        severity = Severity.WARNING
        evidence = [*evidence, f"this is only a warning because {admission.run.nonblocking_reason}"]
    return Finding(severity, subject, message, evidence, fix)


def findings(admission: Admission, obstacles: Iterable[Obstacle], texts: Mapping[Level, tuple[str, str]]) -> Results:
    """Yield a finding for each obstacle. `texts` has the message and the first advice for each level."""
    for obstacle in obstacles:
        webhook, (message, advice) = obstacle.webhook, texts[obstacle.level]
        evidence = [f"it is a {webhook.kind} webhook", *obstacle.causes, *request_evidence(admission, obstacle.calls)]
        if webhook.spec.get("namespaceSelector") and any(not call.namespace for call in obstacle.calls):
            evidence.append("its namespaceSelector does not apply to cluster-scoped objects")
        if obstacle.level in (Level.FAILS, Level.MAY_FAIL) and admission.run.operation != "verify":
            advice += f" To get through this run only, put {WINDOW} before it."
        fix = f"{advice} {exempt(webhook, obstacle.calls, admission.has_conditions)}".lstrip()
        yield finding(admission, _SEVERITIES[obstacle.level], webhook.subject, message, evidence, fix)
