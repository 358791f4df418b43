from __future__ import annotations

import shlex
from collections.abc import Iterator

from ..._base.errors import Unknown, known
from ..._base.text import listed
from ..._kube.node import Node
from ..._model.check import Results, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.node_names import node_names
from ..._model.objects import DisruptionBudget
from ..._model.run import Run
from ..._model.variables import Variable, is_on
from .common import upgrade_check

SWITCHES = ("drain_nodes", "drain_fallback_enabled", "drain_pod_selector", "upgrade_node_fail_if_drain_fails")


def _evicts(run: Run, host: str, node: Node) -> bool:
    """Whether the run drains the node and depends on evictions for that."""
    if run.purpose == "remove_node":
        return node.ready and not run.variables.value_or("allow_ungraceful_removal")
    if not run.tasks_are_known:
        return True
    cordons = (node.ready and not node.cordoned) or run.variables.value_or("upgrade_node_always_cordon", host=host)
    return bool(cordons and run.variables.value_or("drain_nodes", host=host)) and not run.variables.value_or(
        "drain_fallback_enabled", host=host
    )


def _misread(run: Run) -> Iterator[str]:
    """`-e name=false` and INI files give a text."""
    for name in ("drain_nodes", "upgrade_node_fail_if_drain_fails") if run.purpose == "upgrade" else ():
        if (value := run.variables.value_or(name)) and not is_on(value):
            yield f"{name} is the text '{value}', which Kubespray takes as true"


def _reason(budget: DisruptionBudget) -> tuple[bool, str]:
    """Whether it is sure to last, and why the budget blocks."""
    if budget.overlaps:
        return True, "another budget selects the same pods, and the API evicts no pod that has two"
    count = f"{budget.healthy} of its {budget.expected} pods are healthy, and it needs {budget.needed}"
    if budget.operated:
        return False, f"{count}; its operator may lift it once the node is cordoned"
    if budget.expected and budget.needed >= budget.expected:
        return True, f"{count}, so it never allows an eviction"
    return False, f"{count}, so it allows no eviction until more are"


def _fix(run: Run, budget: DisruptionBudget) -> str:
    kubectl, name = f"kubectl -n {shlex.quote(budget.namespace)}", shlex.quote(budget.name)
    if budget.overlaps:
        fix = f"Keep one budget for these pods:\n  {kubectl} delete pdb {name}"
    else:
        patch = """'{"spec":{"minAvailable":null,"maxUnavailable":1}}'"""
        command = f"{kubectl} patch pdb {name} --type=merge -p {patch}"
        fix = f"Give the workload more healthy pods, or relax the budget:\n  {command}"
    return f"{fix}\n{run.advice.override_budgets()}"


def _default_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Kubespray's switches matter only where a budget blocks."""
    budgets = cluster.budgets
    if isinstance(budgets, Unknown) or not budgets:
        return None
    settings = (run.variables.variable(name) for name in SWITCHES)
    guessed = any(isinstance(setting, Variable) and setting.doubt is not None for setting in settings)
    return run.doubt if guessed else None


@upgrade_check(
    "upgrade.drain_blocked",
    "No disruption budget blocks a drain.",
    uses=[Part.HOSTS, Part.NODES, Part.BUDGETS],
    softened_for=(),
)
@rests_on(_default_doubt)
def drain_blocked(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.drained:
        raise NotApplicable("the run drains no node")
    budgets, nodes = known(cluster.budgets), known(cluster.nodes)
    if budgets:
        settings = (run.variables.variable(name, host) for name in SWITCHES for host in run.drained)
        yield from (it for it in settings if isinstance(it, Unknown))
    names = node_names(run.drained, cluster, run)
    drained = {name for host, name in names.items() if _evicts(run, host, nodes[name])}
    # On kubeadm, how the operator's playbook drains is not known.
    fails = run.tasks_are_known and (
        run.purpose == "remove_node" or run.variables.value_or("upgrade_node_fail_if_drain_fails")
    )
    for budget in budgets:
        if held := [f"{pod} on {node}" for pod, node in budget.pods.items() if node in drained]:
            lasts, reason = _reason(budget)
            yield Finding(
                Severity.ERROR if lasts and fails else Severity.WARNING,
                f"{budget.namespace}/{budget.name}",
                f"This budget {'will' if lasts else 'may'} hold up a drain until it times out, with the run half done.",
                [*_misread(run), reason, f"so the drain cannot evict {listed(held)}"],
                _fix(run, budget),
            )
