from __future__ import annotations

from ..._analysis.webhooks.admission import Admission
from ..._analysis.webhooks.remedies import exempt_from_policy
from ..._analysis.webhooks.survey import admission_of
from ..._base.errors import Unknown
from ..._kube.admission.matching import Match, match_policy, validations
from ..._kube.admission.model import AdmissionPolicy, Answer, Call
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.run import Run
from .common import finding, requests, webhook_check

# What keeps a control plane and its nodes alive while an API server starts.
VITAL = ("leases", "nodes", "clusterroles", "clusterrolebindings", "roles", "rolebindings")


def _denial(admission: Admission, policy: AdmissionPolicy, call: Call, found: Match) -> str | Unknown:
    """The evidence that the policy denies the request, or nothing if it does not."""
    probe, results = admission.probes.get(call), validations(policy, call)
    faithful = bool(call.dry_run and call.dry_run.faithful)
    if probe and probe.policy == policy.name and faithful:
        return f"a dry run gave {probe.message}"
    if (probe and probe.answer is Answer.ADMITTED) or all(results.values()):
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
        seen = {call: found for call in admission.calls if (found := match_policy(policy, call, admission.namespaces))}
        verdicts = {call: _denial(admission, policy, call, found) for call, found in seen.items()}
        yield from (verdict for verdict in verdicts.values() if isinstance(verdict, Unknown))
        denials = {call: verdict for call, verdict in verdicts.items() if isinstance(verdict, str) and verdict}
        vital = {call: found for call, found in seen.items() if call.parts[2] in VITAL}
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
        evidence = [f"the binding {policy.binding} has the action Deny", cause, *requests(admission, calls)]
        yield finding(admission, severity, policy.name, message, evidence, exempt_from_policy(policy, calls))
