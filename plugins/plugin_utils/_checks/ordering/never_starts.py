from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.ordering.deadlock import CauseChain, Explainer, simulate
from ..._base.errors import Unknown
from ..._installers.kubespray.remedies import by_tolerations, last_resort
from ..._kube.scheduling import NOT_READY, UNINITIALIZED
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import rests_on
from ...ordering.section import ORDER
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_ORDER, chart_doubt, planned_run


def _severity(chain: CauseChain) -> Severity:
    """To bring one's own network or cloud controller afterwards is a plan, and no fault."""
    return Severity.INFO if chain.root in ("missing", "skipped") else Severity.WARNING


@check(
    "ordering.never_starts",
    "What the run installs without waiting can start, and its new nodes can take pods.",
    needs=[ORDER],
    stages=["preflight"],
)
@rests_on(KUBESPRAY_ORDER, chart_doubt)
def never_starts(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    run = planned_run(snapshot)
    if isinstance(run, Unknown):
        yield run
        return
    choices, live, plan = run
    deadlock, cluster = simulate(plan)
    if deadlock:
        raise NotApplicable("the run does not reach its end")
    end = len(plan.steps)
    explained: set[str] = set()
    for name in dict.fromkeys(it.name for step in plan.steps if step.runs for it in step.workloads):
        if not cluster.places[name] and name not in explained:
            chain = Explainer(plan, cluster, end).of_workload(name, list(cluster.nodes.values()))
            explained.update(chain.repelled)
            fix = by_tolerations(choices, live, name, chain) or last_resort(chain)
            yield Finding(
                _severity(chain), name, "The run installs this, but it cannot start.", chain.causes, fix, chained=True
            )
    new = [node for node in cluster.nodes.values() if node.predicted]
    for taint in (NOT_READY, UNINITIALIZED):
        if not explained and (held := [node for node in new if taint in node.all_taints]):
            chain = Explainer(plan, cluster, end).of_nodes(held, taint)
            for node in held:
                message = "The node joins, but can take no ordinary pod."
                yield Finding(_severity(chain), node.name, message, chain.causes, last_resort(chain), chained=True)
