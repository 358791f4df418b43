"""What the ordering checks share."""

from __future__ import annotations

from ..._base.bundled import not_covered
from ..._base.errors import Unknown
from ..._installers.kubespray.order_settings import OrderSettings
from ..._installers.kubespray.steps import Live, plan_of
from ..._kube.approver import chart
from ..._kube.scheduling import Invalid
from ..._model.check import NotApplicable
from ..._model.steps import StepPlan
from ...checks.knowledge import kubespray
from ...ordering.section import ORDER
from ...snapshot.snapshot import Snapshot

KUBESPRAY_ORDER = kubespray("ordering/releases.yml")


def planned_run(snapshot: Snapshot) -> tuple[OrderSettings, Live, StepPlan] | Unknown:
    order = snapshot[ORDER]
    if isinstance(order, Unknown):
        return order
    choices = order.choices
    if isinstance(choices, Unknown):
        return choices
    if isinstance(choices, str):
        raise NotApplicable(choices)
    try:
        plan = plan_of(choices, order.live)
    except Invalid as error:
        return Unknown(f"the run cannot be followed. {error}", "inventory")
    creates = choices.operation == "cluster" and any(step.runs and step.join for step in plan.steps)
    if not plan.nodes and not creates:
        raise NotApplicable("there is no node, and this run does not create the cluster")
    return choices, order.live, plan


def chart_doubt(snapshot: Snapshot) -> Unknown | None:
    """Be the basis for where the approver's chart lets its pod run."""
    order = snapshot[ORDER]
    if isinstance(order, Unknown) or not isinstance(order.choices, OrderSettings) or order.choices.approver is None:
        return None
    return not_covered(chart.TABLE, chart.NAME, order.choices.approver.version(order.choices.release))
