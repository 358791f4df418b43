"""What in the cluster stops an upgrade halfway."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown, known, unknowns
from ..._base.text import listed
from ..._base.versions import Version
from ..._kube.node import CONTROL_PLANE_ROLE, Node
from ..._kube.releases import has_feature, kubernetes_fact
from ..._kube.scheduling import PodPlacement, Toleration
from ..._model.check import Results, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.objects import DisruptionBudget
from ..._model.run import Run, node_names
from ..._model.variables import Variable, is_on
from .common import target_doubt, unless_assumed, upgrade_check, upgrade_target

SWITCHES = ("drain_nodes", "drain_fallback_enabled", "drain_pod_selector", "upgrade_node_fail_if_drain_fails")
# The pod of the Job with which kubeadm tests the cluster before an upgrade.
JOB = PodPlacement((Toleration(CONTROL_PLANE_ROLE, effect="NoSchedule"),))


def _evicts(run: Run, host: str, node: Node) -> bool:
    """Tell whether the run drains the node, and depends on evictions for that."""
    if run.purpose == "remove_node":
        return node.ready and not run.variables.value_or("allow_ungraceful_removal")
    if not run.tasks_are_known:
        return True
    # https://github.com/kubernetes-sigs/kubespray/blob/v2.28.0/roles/upgrade/pre-upgrade/tasks/main.yml
    value = functools.partial(run.variables.value_or, host=host)
    cordons = (node.ready and not node.cordoned) or value("upgrade_node_always_cordon")
    return bool(cordons and value("drain_nodes")) and not value("drain_fallback_enabled")


def _misread(run: Run) -> Iterator[str]:
    """Yield the switches that are texts, as `-e name=false` and INI files give them, and so count as true."""
    for name in ("drain_nodes", "upgrade_node_fail_if_drain_fails"):
        if run.purpose == "upgrade" and (value := run.variables.value_or(name)) and not is_on(value):
            yield f"{name} is the text '{value}', which Kubespray takes as true"


def _reason(budget: DisruptionBudget) -> tuple[bool, str]:
    """Return whether the budget is sure to keep blocking, and why it blocks."""
    if budget.overlaps:
        return True, "another budget selects the same pods, and the API evicts no pod that has two"
    count = f"{budget.healthy} of its {budget.expected} pods are healthy, and it needs {budget.needed}"
    if budget.operated:
        return False, f"{count}; its operator may lift it once the node is cordoned"
    if budget.expected and budget.needed >= budget.expected:
        return True, f"{count}, so it never allows an eviction"
    return False, f"{count}, so it allows no eviction until more are"


def _budget_fix(run: Run, budget: DisruptionBudget) -> str:
    kubectl, name = f"kubectl -n {shlex.quote(budget.namespace)}", shlex.quote(budget.name)
    if budget.overlaps:
        fix = f"Keep one budget for these pods:\n  {kubectl} delete pdb {name}"
    else:
        patch = """'{"spec":{"minAvailable":null,"maxUnavailable":1}}'"""
        command = f"{kubectl} patch pdb {name} --type=merge -p {patch}"
        fix = f"Give the workload more healthy pods, or relax the budget:\n  {command}"
    return f"{fix}\n{run.advice.override_budgets()}"


def _default_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why the defaults of Kubespray's switches are in doubt. They matter only where a budget blocks."""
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
        yield from unknowns(*(run.variables.variable(name, host) for name in SWITCHES for host in run.drained))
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
                _budget_fix(run, budget),
            )


@upgrade_check(
    "upgrade.apiservice_unavailable",
    "No APIService is already down before the run starts.",
    uses=[Part.APISERVICES, Part.NAMESPACES],
)
def apiservice_unavailable(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    for api in known(cluster.unavailable_apiservices):
        held = [name for name, namespace in known(cluster.namespaces).items() if namespace.waits_for_discovery]
        evidence = [f"its Service {api.namespace}/{api.service} does not serve it: {api.reason}"]
        if held:
            evidence.append(f"so {listed(held)} cannot finish terminating")
        # Only a warning: this run may be what mends it.
        yield Finding(
            Severity.WARNING,
            api.name,
            "This APIService is down. Discovery fails for Helm and others, and no namespace can be deleted.",
            evidence,
            "Mend its backend; belay.k8s.verify looks for the cause. Do not strip finalizers. If it is unused:\n"
            f"  kubectl delete apiservice {shlex.quote(api.name)}",
        )


def _unschedulable_job(run: Run, target: Version, nodes: list[Node]) -> Results:
    is_fatal = has_feature(target, "fatal_health_job") and not run.ignores_preflight_error("CreateJob")
    if not is_fatal or not nodes or any(map(JOB.fits, nodes)):
        return
    uncordoned = [node for node in nodes if not node.cordoned]
    if uncordoned:
        taint = JOB.untolerated(uncordoned[0])[0]
        cause = f"the Job does not tolerate {taint} on {uncordoned[0].name}, and fits no other node"
    elif str(target) in kubernetes_fact("job_needs_a_node") and not run.target_is_assumed:
        cause = (
            f"every node is cordoned by then, and kubeadm {target} does not skip the Job for that as later patches do"
        )
    else:
        return
    yield Finding(
        unless_assumed(run, Severity.ERROR),
        "CreateJob",
        "kubeadm runs a Job before it upgrades. No node can take it, so the upgrade fails.",
        [cause, *run.target_evidence()],
        f"Keep a node that takes ordinary pods, or skip the Job:\n{run.advice.skip_preflight_check('CreateJob')}",
    )


@upgrade_check(
    "upgrade.kubeadm_health",
    "The cluster passes the health checks that kubeadm makes in the middle of the upgrade.",
    uses=[Part.HOSTS, Part.NODES],
)
@rests_on(installer_steps, target_doubt)
def kubeadm_health(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    nodes, target = cluster.nodes, upgrade_target(run)
    if run.tasks_are_known and not run.fact("heeds_kubeadm_preflight"):
        raise NotApplicable(f"Kubespray {run.release} has kubeadm ignore them")
    if isinstance(target, Unknown) or isinstance(nodes, Unknown):
        yield from unknowns(target, nodes)
        return
    first, names = run.rebuilt[0], node_names(run.rebuilt, cluster, run)
    cordoned = names.get(first) if run.tasks_are_known and first in run.drained else None
    as_cordoned = [replace(node, cordoned=node.cordoned or name == cordoned) for name, node in nodes.items()]
    yield from _unschedulable_job(run, target, as_cordoned)
    for name, node in nodes.items():
        if not node.ready and node.is_control_plane and not run.ignores_preflight_error("ControlPlaneNodesReady"):
            # Before kubeadm starts, the run renews the first host's kubelet and runtime, which may cure it.
            yield Finding(
                unless_assumed(run, Severity.WARNING if name == names.get(first) else Severity.ERROR),
                name,
                "kubeadm refuses to upgrade while a control-plane node is not Ready.",
                [node.ready_message or "it has no Ready condition"],
                f"Mend the node or, if it is gone for good, delete it:\n  kubectl delete node {shlex.quote(name)}",
            )
