from __future__ import annotations

import shlex
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import listed, pasted
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS, LiveNode, node_names
from ...upgrade.inventory import Setting, is_on
from ...upgrade.live import LIVE, Budget
from ...upgrade.plan import PLAN, Plan
from .common import BEFORE, hosts_of, live_of, plan_of

SWITCHES = ("drain_nodes", "drain_fallback_enabled", "drain_pod_selector", "upgrade_node_fail_if_drain_fails")


def _evicts(plan: Plan, host: str, node: LiveNode) -> bool:
    """Whether the run drains the node and depends on evictions for that."""
    if plan.operation == "remove_node":
        return node.ready and not plan.value("allow_ungraceful_removal")
    if not plan.kubespray:
        return True
    cordons = (node.ready and not node.place.cordoned) or plan.value("upgrade_node_always_cordon", host)
    return bool(cordons and plan.value("drain_nodes", host)) and not plan.value("drain_fallback_enabled", host)


def _misread(plan: Plan) -> Iterator[str]:
    """`-e name=false` and INI files give a text."""
    for name in ("drain_nodes", "upgrade_node_fail_if_drain_fails") if plan.operation == "upgrade" else ():
        if (value := plan.value(name)) and not is_on(value):
            yield f"{name} is the text '{value}', which Kubespray takes as true"


def _reason(budget: Budget) -> tuple[bool, str]:
    """Whether it is sure to last, and why the budget blocks."""
    if budget.overlaps:
        return True, "another budget selects the same pods, and the API evicts no pod that has two"
    count = f"{budget.healthy} of its {budget.expected} pods are healthy, and it needs {budget.needed}"
    if budget.operated:
        return False, f"{count}; its operator may lift it once the node is cordoned"
    if budget.expected and budget.needed >= budget.expected:
        return True, f"{count}, so it never allows an eviction"
    return False, f"{count}, so it allows no eviction until more are"


def _fix(plan: Plan, budget: Budget) -> str:
    kubectl, name = f"kubectl -n {shlex.quote(budget.namespace)}", shlex.quote(budget.name)
    if budget.overlaps:
        fix = f"Keep one budget for these pods:\n  {kubectl} delete pdb {name}"
    else:
        patch = """'{"spec":{"minAvailable":null,"maxUnavailable":1}}'"""
        command = f"{kubectl} patch pdb {name} --type=merge -p {patch}"
        fix = f"Give the workload more healthy pods, or relax the budget:\n  {command}"
    switch = "allow_ungraceful_removal" if plan.operation == "remove_node" else "drain_fallback_enabled"
    return f"{fix}\nOr let the run override every budget:\n{pasted({switch: True})}" if plan.kubespray else fix


def _default_doubt(snapshot: Snapshot) -> Unknown | None:
    """Kubespray's switches matter only where a budget blocks."""
    plan, budgets = plan_of(snapshot), live_of(snapshot).budgets
    if isinstance(budgets, Unknown) or not budgets:
        return None
    settings = (plan.setting(name) for name in SWITCHES)
    guessed = any(isinstance(setting, Setting) and setting.doubt is not None for setting in settings)
    return facts.release_doubt(plan.release) if guessed else None


@check("upgrade.drain_blocked", "No disruption budget blocks a drain.", needs=[PLAN], uses=[LIVE, HOSTS], stages=BEFORE)
@rests_on(_default_doubt)
def drain_blocked(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, live = plan_of(snapshot), live_of(snapshot)
    if not plan.drained:
        raise NotApplicable("the run drains no node")
    if isinstance(live.budgets, Unknown) or isinstance(live.nodes, Unknown):
        yield from (it for it in (live.budgets, live.nodes) if isinstance(it, Unknown))
        return
    if live.budgets:
        settings = (plan.setting(name, host) for name in SWITCHES for host in plan.drained)
        yield from (it for it in settings if isinstance(it, Unknown))
    names = node_names(plan.drained, hosts_of(snapshot), live.nodes)
    drained = {name for host, name in names.items() if _evicts(plan, host, live.nodes[name])}
    # On kubeadm, how the operator's playbook drains is not known.
    fails = plan.kubespray and (plan.operation == "remove_node" or plan.value("upgrade_node_fail_if_drain_fails"))
    for budget in live.budgets:
        if held := [f"{pod} on {node}" for pod, node in budget.pods.items() if node in drained]:
            lasts, reason = _reason(budget)
            yield Finding(
                Severity.ERROR if lasts and fails else Severity.WARNING,
                f"{budget.namespace}/{budget.name}",
                f"This budget {'will' if lasts else 'may'} hold up a drain until it times out, with the run half done.",
                [*_misread(plan), reason, f"so the drain cannot evict {listed(held)}"],
                _fix(plan, budget),
            )
