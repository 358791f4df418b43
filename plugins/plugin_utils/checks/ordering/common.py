"""What the ordering checks share."""

from __future__ import annotations

from ...bundled import not_covered
from ...errors import Unknown
from ...ordering.choices import Choices
from ...ordering.kubespray import Live, plan_of
from ...ordering.model import Plan
from ...ordering.scheduling import Invalid
from ...ordering.section import ORDER
from ...serving import chart
from ...snapshot.snapshot import Snapshot
from ..core import NotApplicable
from ..knowledge import kubespray

KUBESPRAY_ORDER = kubespray("ordering/releases.yml")


def planned_run(snapshot: Snapshot) -> tuple[Choices, Live, Plan] | Unknown:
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
    if isinstance(order, Unknown) or not isinstance(order.choices, Choices) or order.choices.approver is None:
        return None
    return not_covered(chart.TABLE, chart.NAME, order.choices.approver.version(order.choices.release))
