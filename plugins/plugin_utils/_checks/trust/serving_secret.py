from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.forecast import Redeploy
from ..._analysis.trust.graph import Graph
from ..._analysis.trust.trust import trust_of
from ..._base.errors import Unknown
from ..._kube.x509.chains import Flaw
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import NotApplicable
from ..._model.run import Run
from ..._model.trust import CLUSTER
from .common import REPAIR, Fault, failing, judged, renews_secret


def _fix(plan: Redeploy) -> str:
    if not plan.finishes_roll:
        keep = f"use openshift-ansible {plan.first_with('keeps_service_signer')} or later"
    elif plan.can("can_keep_service_signer_in_a_roll"):
        keep = "set openshift_redeploy_service_signer=false"
    else:
        newer = plan.first_with("can_keep_service_signer_in_a_roll")
        keep = f"use openshift-ansible {newer} or later with openshift_redeploy_service_signer=false"
    return f"To keep the signer, {keep}. Otherwise waive this, and run {REPAIR} afterwards."


@check(
    "trust.serving_secret",
    "OpenShift's serving Secrets come from the present service signer.",
    uses=[Part.CERTIFICATES],
)
def serving_secret(cluster: Cluster, run: Run) -> Results:
    trust = trust_of(cluster, run)
    if not cluster.is_openshift:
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
                    minor=plan is not None and run.operation.name == "redeploy_ca",
                )

    yield from judged(cluster, run, faults)
    yield from (Unknown(gap.reason, "API") for gap in trust.now.gaps if gap.subject == CLUSTER)
