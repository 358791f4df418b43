from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.ordering.deadlock import simulate
from ..._base.errors import Unknown
from ..._installers.kubespray.remedies import remedy
from ..._model.check import Finding, Severity, check
from ...checks.knowledge import rests_on
from ...ordering.section import ORDER
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_ORDER, chart_doubt, planned_run

ASSUMED = "no control-plane host could be read, so the run was judged as a first install"


@check("ordering.deadlock", "Every wait of the run can end.", needs=[ORDER], stages=["preflight"])
@rests_on(KUBESPRAY_ORDER, chart_doubt)
def deadlock(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    run, order = planned_run(snapshot), snapshot[ORDER]
    if isinstance(run, Unknown):
        yield run
        return
    choices, live, plan = run
    if not isinstance(order, Unknown) and order.unknown_chart and choices.external_cloud and not live.nodes:
        yield Unknown(
            "Helm waits for this chart before any cloud controller runs, and its tolerations are not known. "
            "Give its manifests to belay.k8s.taint_order_check.",
            order.unknown_chart,
        )
    assumed = [ASSUMED] if not isinstance(order, Unknown) and order.assumed_new else []
    yield from (Unknown(reason, "cluster") for reason in assumed)
    if found := simulate(plan)[0]:
        # The control plane is back before any such wait, and a recovery must not be held up.
        severity = Severity.WARNING if snapshot.operation.name == "recover" else Severity.ERROR
        subject = found.workload or found.step.name
        yield Finding(
            severity,
            subject,
            found.message,
            [*found.chain.causes, *assumed],
            remedy(choices, live, found),
            chained=True,
        )
