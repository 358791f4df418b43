from __future__ import annotations

from ..._analysis.serving.forecast import serving_forecast
from ..._analysis.serving.state import ServingState
from ..._base.errors import Unknown
from ..._model.check import Results, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import APPROVE, CONSEQUENCE, csr_check, installer_defaults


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
    if isinstance(state, Unknown):
        yield state
        return
    evidence = ["serverTLSBootstrap is on, and kube-controller-manager approves only client requests"]
    evidence += [f"{name} is scaled to no replicas" for name in idle] or filter(None, [forecast.absence])
    fix = f"Run {APPROVE} after the installer, and again when the certificates are due. "
    fix += "Or scale the approver up." if idle else "Or install an approver."
    for node in forecast.present:
        expires = state.holding(node).expires if state else None
        if forecast.postponed and not idle:
            message = "This run leaves out the approver, so serving requests stay pending until it is installed."
            yield Finding(
                Severity.INFO, node, message, [], "Follow it with a run that has:\n  --tags kubelet-csr-approver"
            )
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
