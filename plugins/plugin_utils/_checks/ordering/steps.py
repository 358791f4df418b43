"""Follows the run's steps on a model of the cluster, to see whether each pod can start when it is needed."""

from __future__ import annotations

import functools

from ..._analysis.ordering.simulation import Explainer, last_resort, simulate
from ..._base.errors import Undecided, Unknown, known
from ..._base.text import unique
from ..._kube.documents import Invalid
from ..._kube.node import NOT_READY, UNINITIALIZED, inventory_taints
from ..._model.check import PREFLIGHT, Results, check, installer_order, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from ..._model.steps import CauseChain, StepPlan

ASSUMED = "no control-plane host could be read, so the run was judged as a first install"
ordering_check = functools.partial(
    check,
    uses=[Part.NODES, Part.WORKLOADS],
    stages=PREFLIGHT,
    not_on_openshift="the steps of openshift-ansible are not known",
)


def _steps(run: Run) -> StepPlan:
    order = run.order
    try:
        plan = order.plan()
    except Invalid as error:
        raise Undecided(f"the run cannot be followed. {error}", "inventory") from None
    creates = run.operation.name in ("cluster", "recover") and any(step.runs and step.join for step in plan.steps)
    if not plan.nodes and not creates:
        raise NotApplicable("there is no node, and this run does not create the cluster")
    return plan


def _chart_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why it is not certain where the approver's chart lets its pod run."""
    return run.order.chart_doubt


# The control plane is back before any such wait, and a recovery must not be held up.
@ordering_check("ordering.deadlock", "The run never waits for a pod that cannot start.", softened_for=["recover"])
@rests_on(installer_order, _chart_doubt)
def deadlock(cluster: Cluster, run: Run) -> Results:
    plan, order = _steps(run), run.order
    if order.unknown_chart:
        yield Unknown(
            "Helm waits for this chart before any cloud controller runs, and its tolerations are not known. "
            "Give its manifests to belay.k8s.taint_order_check.",
            order.unknown_chart,
        )
    assumed = [ASSUMED] if order.assumes_no_cluster else []
    if assumed:
        yield Unknown(ASSUMED, "cluster")
    if found := simulate(plan)[0]:
        subject, evidence = found.workload or found.step.name, [*found.chain.causes, *assumed]
        yield Finding(Severity.ERROR, subject, found.message, evidence, order.remedy(found), chained=True)


@ordering_check("ordering.invalid_placement", "Kubernetes accepts the inventory's taints, tolerations and selectors.")
def invalid_placement(cluster: Cluster, run: Run) -> Results:
    taints_by_host, tags = run.node_taints(), run.operation.tags
    if not taints_by_host:
        raise NotApplicable("the run gives no node its taints from the inventory")
    # With tags, the task that would fail may not run.
    severity = Severity.ERROR if tags.select("node-taint") and tags.select("node") else Severity.WARNING
    for host, taints in taints_by_host.items():
        try:
            inventory_taints(known(taints))
        except Invalid as error:
            fix = "Write each entry of node_taints as key=value:Effect."
            yield Finding(severity, host, "Kubernetes will refuse a taint in node_taints.", [str(error)], fix)
        except Undecided as undecided:
            yield undecided.unknown
    try:
        order = run.order
    except NotApplicable:  # It installs no pod that takes a toleration or a selector.
        return
    try:
        order.plan(with_node_taints=False)
    except Invalid as error:
        message = "Kubernetes will refuse a pod that the run installs."
        yield Finding(severity, "inventory", message, [str(error)], "Correct that variable.")


def _stuck(subject: str, message: str, chain: CauseChain, fix: str) -> Finding:
    # To bring one's own network or cloud controller afterwards is a plan, and no fault.
    severity = Severity.INFO if chain.root in ("missing", "skipped") else Severity.WARNING
    return Finding(severity, subject, message, chain.causes, fix, chained=True)


@ordering_check("ordering.never_starts", "Every pod that the run installs can start, and new nodes can take pods.")
@rests_on(installer_order, _chart_doubt)
def never_starts(cluster: Cluster, run: Run) -> Results:
    plan = _steps(run)
    blocked, afterwards = simulate(plan)
    if blocked:
        raise NotApplicable("the run does not reach its end")
    nodes, explained = list(afterwards.nodes.values()), set[str]()
    for name in unique(workload.name for step in plan.steps if step.runs for workload in step.workloads):
        if not afterwards.places[name] and name not in explained:
            chain = Explainer(plan, afterwards, len(plan.steps)).of_workload(name, nodes)
            explained.update(chain.repelled)
            fix = run.order.tolerations_for(name, chain) or last_resort(chain)
            yield _stuck(name, "The run installs this, but it cannot start.", chain, fix)
    for taint in (NOT_READY, UNINITIALIZED):
        if not explained and (held := [node for node in nodes if node.predicted and taint in node.all_taints]):
            chain = Explainer(plan, afterwards, len(plan.steps)).of_nodes(held, taint)
            for node in held:
                yield _stuck(node.name, "The node joins, but can take no ordinary pod.", chain, last_resort(chain))
