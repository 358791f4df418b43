from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown
from ..._installers.kubespray.order_settings import OrderSettings
from ..._installers.kubespray.steps import inventory_taints, plan_of
from ..._kube.scheduling import Invalid
from ..._model.check import Finding, NotApplicable, Severity, check
from ...ordering.section import ORDER
from ...snapshot.snapshot import Snapshot


@check(
    "ordering.invalid_placement",
    "Kubernetes will accept the inventory's taints, tolerations and selectors.",
    needs=[ORDER],
    stages=["preflight"],
)
def invalid_placement(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    order = snapshot[ORDER]
    if isinstance(order, Unknown):
        return
    if not order.taints:
        raise NotApplicable(order.choices if isinstance(order.choices, str) else "the run reaches no node")
    # With tags, the task that would fail may not run.
    whole = snapshot.operation.tags.select("node-taint") and snapshot.operation.tags.select("node")
    severity = Severity.ERROR if whole else Severity.WARNING
    for host, taints in order.taints.items():
        if isinstance(taints, Unknown):
            yield taints
            continue
        try:
            inventory_taints(taints)
        except Invalid as error:
            fix = "Write each entry of node_taints as key=value:Effect."
            yield Finding(severity, host, "Kubernetes will refuse a taint in node_taints.", [str(error)], fix)
    if isinstance(order.choices, Unknown):
        yield order.choices
    elif isinstance(order.choices, OrderSettings):
        try:
            plan_of(
                replace(order.choices, hosts=tuple(replace(it, taints=()) for it in order.choices.hosts)), order.live
            )
        except Invalid as error:
            message = "Kubernetes will refuse a pod that the run installs."
            yield Finding(severity, "inventory", message, [str(error)], "Correct that variable.")
