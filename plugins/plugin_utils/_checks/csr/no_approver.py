from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.serving.state import ServingState
from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ...checks.knowledge import rests_on
from ...serving.section import SERVING
from ...snapshot.snapshot import Snapshot
from .common import APPROVE, CONSEQUENCE, KUBESPRAY_DEFAULTS, outlook_of


@check("csr.no_approver", "Something will approve the kubelets' serving requests.", needs=[SERVING])
@rests_on(KUBESPRAY_DEFAULTS)
def no_approver(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    outlook = outlook_of(snapshot)
    state = outlook.state
    deployed = state.approvers if isinstance(state, ServingState) else []
    idle = [it["metadata"]["name"] for it in deployed if it["spec"].get("replicas") == 0]
    # Helm leaves a release alone if its values are the same, so a run may not scale it up again.
    is_new = outlook.approver and not (isinstance(state, ServingState) and state.known_approver)
    if is_new or outlook.approved_afterwards or len(deployed) > len(idle):
        return
    if isinstance(state, Unknown):
        yield state
        return
    evidence = ["serverTLSBootstrap is on, and kube-controller-manager approves only client requests"]
    evidence += [f"{name} is scaled to no replicas" for name in idle] or filter(None, [outlook.absence])
    fix = f"Run {APPROVE} after the installer, and again when the certificates are due. "
    fix += "Or scale the approver up." if idle else "Or install an approver."
    for node in outlook.present:
        expires = state.holding(node).expires if state else None
        if outlook.postponed and not idle:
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
