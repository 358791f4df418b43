"""What the csr checks share."""

from __future__ import annotations

from ..._analysis.serving.forecast import Approver, ServingForecast
from ..._base.bundled import not_covered
from ..._base.errors import Unknown
from ..._kube.approver import chart
from ..._kube.approver.rules import ApproverRules
from ..._model.check import NotApplicable, Severity
from ...checks.knowledge import kubespray
from ...serving.section import SERVING
from ...snapshot.snapshot import Snapshot

APPROVE = "belay.k8s.approve_serving_certs"
KUBESPRAY_DEFAULTS = kubespray("ordering/releases.yml", only_defaults=True)
CONSEQUENCE = "kubectl logs, exec and metrics fail"


def outlook_of(snapshot: Snapshot) -> ServingForecast:
    """Empty if it is unknown, which the check's `needs` report."""
    outlook = snapshot[SERVING]
    if isinstance(outlook, str):
        raise NotApplicable(outlook)
    return ServingForecast(state=outlook) if isinstance(outlook, Unknown) else outlook


def approver_of(outlook: ServingForecast) -> Approver:
    if outlook.approver is None and isinstance(outlook.state, Unknown):
        return Approver(outlook.state)
    if outlook.approver is None:
        raise NotApplicable("there is no kubelet-csr-approver")
    return outlook.approver


def unless_recovering(snapshot: Snapshot) -> Severity:
    return Severity.WARNING if snapshot.operation.name == "recover" else Severity.ERROR


def about(unknown: Unknown, subject: str) -> Unknown:
    return Unknown(unknown.reason, unknown.subject or subject)


def approver_doubt(snapshot: Snapshot) -> Unknown | None:
    """Be the basis for the approver's rules, and for the chart that this run installs."""
    approver = outlook_of(snapshot).approver
    if approver is None:
        return None
    versions = [approver.rules.version] if isinstance(approver.rules, ApproverRules) else []
    if approver.from_this_run and approver.chart:
        versions.append(approver.chart)
    doubts = [not_covered(chart.TABLE, chart.NAME, version) for version in versions]
    if approver.from_this_run:
        doubts.append(KUBESPRAY_DEFAULTS(snapshot))
    return next((doubt for doubt in doubts if doubt is not None), None)
