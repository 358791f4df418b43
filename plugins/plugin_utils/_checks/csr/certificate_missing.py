from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.serving.state import CertificateStatus
from ..._base.errors import Unknown
from ..._changes.serving_certs.watch import awaited_in
from ..._model.check import Finding, NotApplicable, Severity, check
from ...serving.section import SERVING
from ...snapshot.snapshot import Snapshot
from .common import APPROVE, CONSEQUENCE, outlook_of


@check(
    "csr.certificate_missing",
    "Each kubelet that asks for a serving certificate has one.",
    needs=[SERVING],
    stages=["verify"],
)
def certificate_missing(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    outlook = outlook_of(snapshot)
    state = outlook.state
    if state is None:
        raise NotApplicable("there is no cluster yet")
    if isinstance(state, Unknown):
        yield state
        return
    holdings = {node: state.holding(node) for node in outlook.present}
    yield from (Unknown(it.detail, node) for node, it in holdings.items() if it.holds is CertificateStatus.UNKNOWN)
    lacking = [node for node, holding in holdings.items() if holding.holds is CertificateStatus.NONE]
    awaited = awaited_in(state, lacking, lambda: outlook.workloads, {}) if lacking else []
    approver = [item for item in awaited if item.subject not in lacking]
    for own in (item for item in awaited if item.subject in lacking):
        causes = [item for item in (own, *approver) if item.cause]
        # One look cannot tell a signer that is missing from one that is about to sign.
        certain = any(item.cause != "no_signer" for item in causes) and not outlook.approved_afterwards
        fix = (
            " ".join(item.fix for item in causes) or f"Wait for it with belay.k8s.csr_approver_wait, or run {APPROVE}."
        )
        message = f"The kubelet has no serving certificate, so {CONSEQUENCE}."
        severity = Severity.ERROR if certain else Severity.WARNING
        yield Finding(severity, own.subject, message, [own.text, *map(str, approver)], fix)
