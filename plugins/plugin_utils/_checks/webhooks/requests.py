"""Webhooks and policies that stop a request which the run depends on."""

from __future__ import annotations

from ..._analysis.webhooks.admission import Admission
from ..._analysis.webhooks.obstacles import Level, delaying, denying, failing_closed, out_of_reach
from ..._analysis.webhooks.remedies import exempt_from_policy
from ..._analysis.webhooks.survey import admission_of
from ..._base.errors import Unknown
from ..._kube.admission.matching import Match, match_policy, validations
from ..._kube.admission.model import AdmissionPolicy, Call, DryRunAnswer
from ..._model.check import PREFLIGHT, Results
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.run import Run
from .common import finding, findings, request_evidence, webhook_check

BLOCKS_REQUEST_TEXTS = {
    Level.FAILS: (
        "This webhook fails closed on requests that the run or the cluster needs, and its backend will not answer.",
        "Keep a trusted backend running on a node that stays up.",
    ),
    Level.FRAGILE: (
        "This webhook fails closed on requests that the run or the cluster needs, and the loss of one node would "
        "take its backend down.",
        "Run its backend on two nodes or more.",
    ),
    Level.SOUND: ("This webhook fails closed on requests that the run or the cluster needs.", ""),
}
TOO_SLOW_TEXTS = {
    Level.FAILS: (
        "Requests wait for this webhook until their makers give up. failurePolicy: Ignore does not help.",
        "Repair its backend, or lower timeoutSeconds.",
    ),
    Level.FRAGILE: (
        "This webhook fails open, but if its backend falls silent, requests will wait until their makers give up.",
        "Lower timeoutSeconds, or run a healthy backend on two nodes or more.",
    ),
    Level.SOUND: ("This webhook fails open, but its timeout is longer than some requests can wait.", ""),
}
DENIED_TEXTS = {
    Level.FAILS: ("This webhook denies a request that the cluster or the run depends on.", "Change its policy."),
    Level.SOUND: ("This webhook denied a stand-in for a request of the run. The real one may fare better.", ""),
}
# What keeps a control plane and its nodes alive while an API server starts.
VITAL = ("leases", "nodes", "clusterroles", "clusterrolebindings", "roles", "rolebindings", "jobs")


@webhook_check("webhooks.blocks_request", "Every fail-closed webhook that the run needs keeps a working backend.")
def blocks_request(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    yield from findings(admission, failing_closed(admission), BLOCKS_REQUEST_TEXTS)
    if admission.unlisted is not None:
        yield admission.unlisted


@webhook_check("webhooks.too_slow", "No webhook's timeout makes a request of the run time out.")
def too_slow(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    return findings(admission, delaying(admission), TOO_SLOW_TEXTS)


@webhook_check("webhooks.denied", "No webhook denies a dry run of a request that the run will make.")
def denied(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    yield from findings(admission, denying(admission), DENIED_TEXTS)
    for call, probe in admission.probes.items():
        faithful = call.dry_run and call.dry_run.faithful
        explained = any(webhook.backend.is_dead for webhook in admission.hits[call])
        is_inconclusive = probe.answer is DryRunAnswer.INCONCLUSIVE and faithful
        if is_inconclusive or (probe.answer is DryRunAnswer.LATE and not explained):
            yield Unknown(f"a dry run gave {probe.message}", call.key)


@webhook_check("webhooks.joining_server", "No webhook blocks a control-plane host from joining.", stages=PREFLIGHT)
def joining_server(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    cause = (
        f"The new API server on {', '.join(admission.run.new_servers)} cannot reach this webhook, however healthy: "
        "a host gets its pod network only after it has registered."
    )
    certain = "Its kubelet registers through that server, so the join will fail, after its etcd member was added."
    possible = "Until then, the join stalls on these requests whenever they are sent to that server."
    texts = {Level.FAILS: (f"{cause} {certain}", ""), Level.MAY_FAIL: (f"{cause} {possible}", "")}
    return findings(admission, out_of_reach(admission), texts)


def _denial(admission: Admission, policy: AdmissionPolicy, call: Call, found: Match) -> str | Unknown:
    """Return the evidence that the policy denies the request, or an empty text if it does not."""
    probe, results = admission.probes.get(call), validations(policy, call)
    faithful = bool(call.dry_run and call.dry_run.faithful)
    if probe and probe.policy == policy.name and faithful:
        return f"a dry run gave {probe.message}"
    if (probe and probe.answer is DryRunAnswer.ADMITTED) or all(results.values()):
        return ""
    failing = [expression for expression, holds in results.items() if holds is False]
    # A binding whose parameters are not found may let everything pass.
    if failing and not found.undecided and not policy.spec.get("paramKind"):
        return f"this is false: {failing[0]}"
    return Unknown(f"it may match and deny {call.key}, which no dry run could settle", policy.name)


def _waits_for_parameters(admission: Admission, policy: AdmissionPolicy) -> bool:
    group = (policy.spec.get("paramKind") or {}).get("apiVersion", "").rpartition("/")[0]
    is_custom = "." in group and not group.endswith(".k8s.io")
    starts_a_server = admission.run.operation == "upgrade" or bool(admission.run.new_servers)
    return is_custom and starts_a_server and policy.spec.get("failurePolicy") != "Ignore"


@webhook_check("webhooks.policy_denies", "No ValidatingAdmissionPolicy denies a request of the run.")
def policy_denies(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    if admission.unlisted is not None:
        yield admission.unlisted
    for policy in admission.policies:
        namespaces = admission.namespaces
        matches = {call: match for call in admission.calls if (match := match_policy(policy, call, namespaces))}
        verdicts = {call: _denial(admission, policy, call, match) for call, match in matches.items()}
        yield from (verdict for verdict in verdicts.values() if isinstance(verdict, Unknown))
        denials = {call: verdict for call, verdict in verdicts.items() if isinstance(verdict, str) and verdict}
        vital = {call: match for call, match in matches.items() if call.parts[2] in VITAL}
        if denials:
            severity, calls = Severity.ERROR, dict.fromkeys(denials, Match())
            message = "This admission policy denies a request that the cluster or the run depends on."
            cause = next(iter(denials.values()), "")
        elif vital and _waits_for_parameters(admission, policy):
            severity, calls = Severity.WARNING, vital
            message = "This admission policy may deny vital requests until a starting API server has its parameters."
            cause = f"it fails closed, and its parameters are the custom resource {policy.spec['paramKind']['kind']}"
        else:
            continue
        evidence = [f"the binding {policy.binding} has the action Deny", cause, *request_evidence(admission, calls)]
        yield finding(admission, severity, policy.name, message, evidence, exempt_from_policy(policy, calls))
