"""Whether anything approves the kubelets' requests, and how it is set up."""

from __future__ import annotations

from ..._analysis.serving.forecast import ServingForecast, serving_forecast
from ..._analysis.serving.progress import awaited_in
from ..._analysis.serving.state import CertificateStatus, ServingState
from ..._base.errors import Unknown, attempted, known
from ..._kube.approver import chart
from ..._kube.approver.rules import BYPASS_CHECKS_NAMES
from ..._kube.documents import Invalid
from ..._model.check import VERIFY, Results, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.planned import Approver
from ..._model.run import Run
from .common import (
    APPROVE,
    CONSEQUENCE,
    about,
    approver_doubt,
    approver_of,
    bypass_cost,
    csr_check,
    installer_defaults,
    narrowest,
    rules_of,
    settings_for,
    where,
)

API_NAME = "kubernetes.default.svc"


@csr_check("csr.no_approver", "Something will approve the kubelets' serving requests.")
@rests_on(installer_defaults)
def no_approver(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    state = forecast.state
    deployed = state.approvers if isinstance(state, ServingState) else []
    idle = [approver.name for approver in deployed if approver.is_scaled_down]
    # Helm leaves a release alone if its values are the same, so a run may not scale it up again.
    is_new = forecast.approver and not (isinstance(state, ServingState) and state.known_approver)
    if is_new or forecast.approved_afterwards or len(deployed) > len(idle):
        return
    state = known(state)
    evidence = ["serverTLSBootstrap is on, and kube-controller-manager approves only client requests"]
    evidence += [f"{name} is scaled to no replicas" for name in idle] or filter(None, [forecast.absence])
    fix = f"Run {APPROVE} after the installer, and again when the certificates are due. "
    fix += "Or scale the approver up." if idle else "Or install an approver."
    for node in forecast.present:
        expires = state.certificate_of(node).expires if state else None
        if forecast.postponed and not idle:
            message = "This run leaves out the approver, so serving requests stay pending until it is installed."
            yield Finding(Severity.INFO, node, message, [], f"Follow it with a run that has:\n  --tags {chart.NAME}")
        elif state is None or expires is None:
            message = f"Nothing will approve the node's serving certificate, and without it {CONSEQUENCE}."
            yield Finding(Severity.WARNING, node, message, evidence, fix)
        else:
            # Until the kubelet asks in vain, something that cannot be seen from here may be approving.
            due = any(request.is_pending for request in state.requests_of(node)[-1:])
            severity = Severity.WARNING if due else Severity.INFO
            message = (
                f"Nothing will approve the renewal of the serving certificate, which expires on {expires:%Y-%m-%d}."
            )
            yield Finding(severity, node, message, evidence, fix)


def _invalid_value_fix(forecast: ServingForecast, approver: Approver, error: Invalid) -> str:
    name = str(error).partition(" ")[0]
    exact = narrowest(list(forecast.expected_csrs.values())) if forecast.expected_csrs else {}
    if name not in exact:
        return "Correct that value."
    values = settings_for(approver, {name: exact[name]})
    return f"Correct it. To allow exactly these nodes, {where(approver)}:\n{values}"


def _ignored_values(approver: Approver) -> Results:
    spellings = {name.lower(): name for name in chart.SETTINGS}
    for given, value in (approver.values or {}).items():
        meant = spellings.get(str(given).lower().replace("_", "").replace("-", ""))
        if meant and meant != given:
            yield Finding(Severity.WARNING, chart.NAME, f"The chart ignores the value {given}.", [], f"Write {meant}.")
        elif meant and value and approver.chart and approver.chart < (since := chart.SETTINGS[meant][1]):
            message = f"Chart {approver.chart} ignores the value {given}."
            yield Finding(Severity.WARNING, chart.NAME, message, [], f"Remove it, or use chart {since} or later.")


@csr_check("csr.approver_settings", "The approver can start with its values, and reads all of them.")
@rests_on(approver_doubt)
def approver_settings(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver = approver_of(forecast)
    yield from _ignored_values(approver)
    rules = rules_of(approver)
    if isinstance(rules, Invalid):
        severity = Severity.ERROR if approver.from_this_run else Severity.WARNING
        message = "The approver cannot start with its values."
        yield Finding(severity, chart.NAME, message, [str(rules)], _invalid_value_fix(forecast, approver, rules))
    elif isinstance(rules.regex, Unknown):
        yield about(rules.regex, chart.NAME)


@csr_check("csr.dns_bypassed", "The approver does not let a node get a certificate for arbitrary names.")
@rests_on(approver_doubt)
def dns_bypassed(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver = approver_of(forecast)
    rules, expected_csrs = rules_of(approver), list(forecast.expected_csrs.values())
    if isinstance(rules, Invalid) or not rules.bypass_dns or not expected_csrs:
        return
    older = rules.version < BYPASS_CHECKS_NAMES
    if older:
        cause = bypass_cost(rules)
    elif rules.bypass_hostname and not isinstance(rules.regex, Unknown) and rules.regex.search(API_NAME):
        cause = f"With both bypasses and this providerRegex, any node can get a certificate for {API_NAME}."
    else:
        return
    changes = narrowest(expected_csrs)
    if not all(name.startswith(csr.node) for csr in expected_csrs for name in csr.names):
        changes["bypassHostnameCheck"] = True
    fix = f"Put the names into DNS and drop the bypass, or {where(approver, older)}:\n"
    evidence = ["the cluster's authority signs it, so pods would take that node for the API server"]
    yield Finding(Severity.WARNING, chart.NAME, cause, evidence, fix + settings_for(approver, changes, older))


@csr_check("csr.certificate_missing", "Each kubelet that asks for a serving certificate has one.", stages=VERIFY)
def certificate_missing(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    state = known(forecast.state)
    if state is None:
        raise NotApplicable("there is no cluster yet")
    lacking = []
    for node in forecast.present:
        certificate = state.certificate_of(node)
        if certificate.status is CertificateStatus.UNKNOWN:
            yield Unknown(certificate.detail, node)
        elif certificate.status is CertificateStatus.NONE:
            lacking.append(node)
    if not lacking:
        return
    workloads = attempted(lambda: cluster.workloads_of("DaemonSet", "Deployment", detail="images"))
    awaited = awaited_in(state, lacking, lambda: [] if isinstance(workloads, Unknown) else workloads, {})
    approver = [item for item in awaited if item.subject not in lacking]
    for own in (item for item in awaited if item.subject in lacking):
        causes = [item for item in (own, *approver) if item.cause]
        # One look cannot tell a signer that is missing from one that is about to sign.
        certain = any(item.cause != "no_signer" for item in causes) and not forecast.approved_afterwards
        fix = (
            " ".join(item.fix for item in causes) or f"Wait for it with belay.k8s.csr_approver_wait, or run {APPROVE}."
        )
        message = f"The kubelet has no serving certificate, so {CONSEQUENCE}."
        severity = Severity.ERROR if certain else Severity.WARNING
        yield Finding(severity, own.subject, message, [own.text, *map(str, approver)], fix)
