from __future__ import annotations

from ..._analysis.serving.approver_health import awaited_in
from ..._analysis.serving.forecast import serving_forecast
from ..._analysis.serving.state import CertificateStatus
from ..._base.errors import Unknown, attempted
from ..._model.check import VERIFY, Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import APPROVE, CONSEQUENCE, csr_check


@csr_check(
    "csr.certificate_missing",
    "Each kubelet that asks for a serving certificate has one.",
    stages=VERIFY,
)
def certificate_missing(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    state = forecast.state
    if state is None:
        raise NotApplicable("there is no cluster yet")
    if isinstance(state, Unknown):
        yield state
        return
    holdings = {node: state.holding(node) for node in forecast.present}
    yield from (Unknown(it.detail, node) for node, it in holdings.items() if it.holds is CertificateStatus.UNKNOWN)
    lacking = [node for node, holding in holdings.items() if holding.holds is CertificateStatus.NONE]
    workloads = attempted(lambda: cluster.workloads_of("DaemonSet", "Deployment", detail="images"))
    awaited = (
        awaited_in(state, lacking, lambda: [] if isinstance(workloads, Unknown) else workloads, {}) if lacking else []
    )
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
