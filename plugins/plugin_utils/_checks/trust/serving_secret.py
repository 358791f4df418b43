from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.forecast import Redeploy
from ..._analysis.trust.graph import Graph
from ..._base.errors import Unknown
from ..._installers.openshift import releases
from ..._kube.x509.chains import Flaw
from ..._model.check import Finding, NotApplicable, check
from ..._model.trust import CLUSTER
from ...snapshot.snapshot import Snapshot
from ...trust.section import TRUST
from .common import REPAIR, Fault, failing, judged, renews_secret, trust_of


def _fix(plan: Redeploy) -> str:
    if not plan.finishes_roll:
        keep = f"use openshift-ansible {releases.first_with('keeps_service_signer')} or later"
    elif plan.can("can_keep_service_signer_in_a_roll"):
        keep = "set openshift_redeploy_service_signer=false"
    else:
        newer = releases.first_with("can_keep_service_signer_in_a_roll")
        keep = f"use openshift-ansible {newer} or later with openshift_redeploy_service_signer=false"
    return f"To keep the signer, {keep}. Otherwise waive this, and run {REPAIR} afterwards."


@check("trust.serving_secret", "OpenShift's serving Secrets come from the present service signer.", needs=[TRUST])
def serving_secret(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    trust = trust_of(snapshot)
    if snapshot.operation.installer != "openshift3":
        raise NotApplicable("only OpenShift has a service signer")

    def faults(graph: Graph) -> Iterator[Fault]:
        plan = trust.redeploy if graph is not trust.now else None
        for link, _verdict, _others in failing(graph, Flaw.AUTHORITY, lambda link: link.presenter == CLUSTER):
            name = link.pair.certificate.rpartition(" ")[2]
            if plan is None or not renews_secret(trust, link.pair.certificate):
                yield Fault(
                    name,
                    name,
                    "this Secret is from an earlier service signer, so its clients refuse it, as with a 502",
                    [f"{link.bundle} holds {graph.hosts[link.judge].pem(link.bundle)}"],
                    _fix(plan) if plan else f"Run {REPAIR}.",
                    minor=plan is not None and snapshot.operation.name == "redeploy_ca",
                )

    yield from judged(snapshot, faults)
    yield from (Unknown(gap.reason, "API") for gap in trust.now.gaps if gap.subject == CLUSTER)
