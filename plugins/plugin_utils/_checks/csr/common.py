"""What the csr checks share."""

from __future__ import annotations

import functools

from ..._analysis.serving.forecast import ServingForecast, serving_forecast
from ..._base.bundled import not_covered
from ..._base.errors import Unknown
from ..._kube.approver import chart
from ..._kube.approver.rules import ApproverRules
from ..._model.check import check
from ..._model.cluster import Cluster, Part
from ..._model.finding import NotApplicable
from ..._model.planned import Approver
from ..._model.run import Run

APPROVE = "belay.k8s.approve_serving_certs"
CONSEQUENCE = "kubectl logs, exec and metrics fail"


csr_check = functools.partial(
    check,
    uses=[Part.SERVING_CERTIFICATES],
    softened_for=["recover"],
    not_on_openshift="openshift-ansible approves its nodes' requests itself",
)


def installer_defaults(cluster: Cluster, run: Run) -> Unknown | None:
    """Be the basis for the installer's defaults. A checkout has its own."""
    return None if run.operation.name == "verify" else run.defaults_doubt


def approver_of(forecast: ServingForecast) -> Approver:
    if forecast.approver is None and isinstance(forecast.state, Unknown):
        return Approver(forecast.state)
    if forecast.approver is None:
        raise NotApplicable("there is no kubelet-csr-approver")
    return forecast.approver


def about(unknown: Unknown, subject: str) -> Unknown:
    return Unknown(unknown.reason, unknown.subject or subject)


def approver_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Be the basis for the approver's rules, and for the chart that this run installs."""
    approver = serving_forecast(cluster, run).approver
    if approver is None:
        return None
    versions = [approver.rules.version] if isinstance(approver.rules, ApproverRules) else []
    if approver.from_this_run and approver.chart:
        versions.append(approver.chart)
    doubts = [not_covered(chart.TABLE, chart.NAME, version) for version in versions]
    if approver.from_this_run:
        doubts.append(installer_defaults(cluster, run))
    return next((doubt for doubt in doubts if doubt is not None), None)
