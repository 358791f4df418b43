"""Follows a run's steps on a model of the cluster, and explains the first wait that cannot end."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..._base.text import listed
from ..._kube.node import CORDON, NOT_READY, Node, Taint
from ..._model.steps import DNS, NETWORK, CauseChain, Deadlock, PlannedWorkload, Step, StepPlan

NEEDS = {NETWORK: "a pod network", DNS: "cluster DNS"}


class SimulatedCluster:
    def __init__(self, plan: StepPlan) -> None:
        self.nodes = {node.name: node for node in plan.nodes}
        self.workloads = {workload.name: workload for workload in plan.installed}
        # The nodes where each may be running. Of a Deployment, the scheduler's choice is not known.
        self.places: dict[str, set[str]] = {name: set() for name in self.workloads}
        # By node: the step that cordoned it.
        self.cordoned_by: dict[str, str] = {}
        for name in plan.running:
            pod = self.workloads[name].pod
            fitting = {node.name for node in plan.nodes if pod.fits(node)}
            self.places[name] = fitting or {node.name for node in plan.nodes if pod.selects(node)}
        self._settle()

    def take(self, step: Step) -> None:
        for node in step.join:
            self.nodes.setdefault(node.name, node)
        for name, node in self.nodes.items():
            self.nodes[name] = self._changed(node, step)
        for name, places in self.places.items():
            pod = self.workloads[name].pod
            if not pod.daemon:
                places -= set(step.drain)
            for tainted in places.intersection(step.taint):
                if any(taint.effect == "NoExecute" for taint in pod.untolerated(self.nodes[tainted])):
                    places.remove(tainted)
        for workload in step.workloads:
            if workload in step.roll_out or self.workloads.get(workload.name) != workload:
                self.workloads[workload.name], self.places[workload.name] = workload, set()
        self._settle()

    def _changed(self, node: Node, step: Step) -> Node:
        name, added = node.name, step.taint.get(node.name, ())
        replaced = [(taint.key, taint.effect) for taint in added]
        remaining = node.without(*step.untaint.get(name, ())).taints
        kept = [taint for taint in remaining if (taint.key, taint.effect) not in replaced]
        cordoned = name in step.cordon or name in step.drain
        if cordoned:
            self.cordoned_by[name] = step.name
        return replace(
            node,
            taints=(*kept, *added),
            labels={**node.labels, **step.label.get(name, {})},
            cordoned=(node.cordoned or cordoned) and name not in step.uncordon,
        )

    def unmet(self, workload: PlannedWorkload, node: Node) -> list[str]:
        """Return what a workload needs on this node, and does not have."""
        needs = dict.fromkeys([*([] if workload.pod.host_network else [NETWORK]), *workload.needs])
        return [need for need in needs if not self._has(need, node)]

    def _has(self, need: str, node: Node) -> bool:
        if need == NETWORK:
            return node.network
        if "/" in need:
            return all(taint.key != need for taint in node.all_taints)
        return any(self.places[name] and need in workload.provides for name, workload in self.workloads.items())

    def lacking(self, name: str) -> list[Node] | None:
        """Return the nodes on which a workload would have to start, or None if a wait for it ends."""
        pod, places = self.workloads[name].pod, self.places[name]
        if not pod.daemon:
            return None if places else list(self.nodes.values())
        # A DaemonSet is rolled out when each pod that it makes is ready, even if it makes none.
        return [node for node in self.nodes.values() if pod.fits(node) and node.name not in places] or None

    def _settle(self) -> None:
        while sum(map(self._advance, self.workloads.values())):
            pass

    def _advance(self, workload: PlannedWorkload) -> bool:
        places, before = self.places[workload.name], dict(self.nodes)
        others = (node for name, node in self.nodes.items() if name not in places)
        started = {node.name for node in others if workload.pod.fits(node) and not self.unmet(workload, node)}
        places |= started
        if places and (workload.clears or NETWORK in workload.provides):
            for name, node in before.items():
                connected = NETWORK in workload.provides and (name in places or not workload.pod.daemon)
                self.nodes[name] = replace(node.without(*workload.clears), network=node.network or connected)
        return bool(started) or before != self.nodes


class Explainer:
    """Follows one obstacle after another, in the cluster as it is after the step numbered `index`."""

    def __init__(self, plan: StepPlan, cluster: SimulatedCluster, index: int) -> None:
        self._plan, self._cluster, self._index = plan, cluster, index
        self._chain = CauseChain()

    def of_workload(self, name: str, nodes: Sequence[Node]) -> CauseChain:
        if name in self._cluster.workloads:
            self._workload(self._cluster.workloads[name], nodes)
        else:
            self._supplier(f"installs {name}", name, lambda workload: workload.name == name, nodes)
        return self._chain

    def of_nodes(self, nodes: Sequence[Node], taint: Taint) -> CauseChain:
        self._chain.causes.append(f"{taint} is on {listed([node.name for node in nodes])}")
        self._taint(taint, nodes)
        return self._chain

    def _workload(self, workload: PlannedWorkload, nodes: Sequence[Node]) -> None:
        chain, pod, name = self._chain, workload.pod, workload.name
        if name in chain.repelled:
            return chain.end("cycle", f"{name} is where this began: each waits for the other")
        selected = [node for node in nodes if pod.selects(node)]
        if not selected:
            why = f"{name}'s node selector or affinity matches none of {listed([node.name for node in nodes])}"
            return chain.end("selector", why if nodes else f"no node has joined that could run {name}")
        best = self._nearest(workload, selected)
        chain.repelled[name] = taints = pod.untolerated(best)
        for taint in dict.fromkeys(taint for node in [best, *selected] for taint in pod.untolerated(node)):
            holders = [node.name for node in selected if taint in node.all_taints]
            where = "every node that it may use" if len(holders) == len(selected) > 1 else listed(holders)
            chain.causes.append(f"{name} does not tolerate {taint}, which is on {where}")
        if taints:
            # Without a network, no toleration helps: that is the deeper cause.
            taint = NOT_READY if NOT_READY in taints else taints[0]
            return self._taint(taint, [node for node in selected if taint in node.all_taints])
        need = self._cluster.unmet(workload, best)[0]
        if "/" in need:
            chain.causes.append(f"{name} needs the taint {need} to be cleared")
            return self._taint(next(taint for taint in best.all_taints if taint.key == need), [best])
        chain.causes.append(f"{name} needs {NEEDS.get(need, need)}")
        return self._need(need, [best])

    def _nearest(self, workload: PlannedWorkload, nodes: Sequence[Node]) -> Node:
        """Return the node with the fewest obstacles. A lasting taint counts for more than one that is meant to go."""
        workloads = [*self._plan.installed, *(planned for step in self._plan.steps for planned in step.workloads)]
        cleared = (key for planned in workloads for key in planned.clears)
        transient = {NOT_READY.key, CORDON.key, *self._plan.left_out, *cleared}

        def distance(node: Node) -> tuple[int, int]:
            taints, unmet = workload.pod.untolerated(node), self._cluster.unmet(workload, node)
            return sum(taint.key not in transient for taint in taints), len(taints) + len(unmet)

        return min(nodes, key=distance)

    def _taint(self, taint: Taint, nodes: Sequence[Node]) -> None:
        if taint == NOT_READY and not nodes[0].network:
            self._chain.causes.append("a node is not ready until it has a pod network")
            return self._need(NETWORK, nodes)
        if taint == CORDON:
            step = self._cluster.cordoned_by.get(nodes[0].name)
            when = f"by the step '{step}', and stays so during the wait" if step else "before the run, and stays so"
            return self._chain.end("cordon", f"{nodes[0].name} is cordoned {when}")
        self._supplier(f"clears {taint.key}", taint.key, lambda workload: taint.key in workload.clears, nodes)
        if self._chain.root == "missing" and self._chain.causes[-1] == f"nothing in this run clears {taint.key}":
            self._chain.root = "taint"

    def _need(self, need: str, nodes: Sequence[Node]) -> None:
        self._supplier(f"provides {NEEDS.get(need, need)}", need, lambda workload: need in workload.provides, nodes)

    def _supplier(self, deed: str, key: str, does: Callable[[PlannedWorkload], bool], nodes: Sequence[Node]) -> None:
        chain = self._chain
        if workload := next(filter(does, self._cluster.workloads.values()), None):
            chain.causes.append(f"{workload.name} {deed}, but cannot start")
            local = key == NETWORK and workload.pod.daemon
            return self._workload(workload, nodes if local else list(self._cluster.nodes.values()))
        steps = [(step, index) for index, step in enumerate(self._plan.steps) if any(map(does, step.workloads))]
        for step, index in sorted(steps, key=lambda found: not found[0].runs):
            name = next(filter(does, step.workloads)).name
            what = name if name == key else f"{name} {deed}, but"
            if step.runs and index > self._index:
                chain.late_step = step.name
                return chain.end("later", f"{what} is installed only later, by the step '{step.name}'")
            if not step.runs:
                return chain.end("skipped", f"{what} is not installed: this run leaves out the step '{step.name}'")
        reason = self._plan.left_out.get(key)
        return chain.end("missing", f"nothing in this run {deed}" + (f": {reason}" if reason else ""))


def simulate(plan: StepPlan) -> tuple[Deadlock | None, SimulatedCluster]:
    """Return the first wait that cannot end, if any, and the cluster at that point or at the end."""
    cluster = SimulatedCluster(plan)
    for index, step in enumerate(plan.steps):
        if not step.runs:
            continue
        cluster.take(step)
        explainer = Explainer(plan, cluster, index)
        for name in step.wait:
            nodes = cluster.lacking(name) if name in cluster.workloads else []
            if nodes is not None:
                return Deadlock(step, name, explainer.of_workload(name, nodes)), cluster
        unready = [node for name, node in cluster.nodes.items() if name in step.wait_for_nodes and not node.network]
        if unready:
            return Deadlock(step, "", explainer.of_nodes(unready, NOT_READY)), cluster
    return None, cluster


def last_resort(chain: CauseChain) -> str:
    return {
        "cordon": "Uncordon a node that it may use, or add one.",
        "cycle": "Let one workload of the cycle do without the other: a toleration, the host's network or its DNS.",
        "later": f"Move the step '{chain.late_step}' before the wait.",
        "missing": "Install what is missing first.",
        "selector": "Label a node to match, or change the selector.",
        "skipped": "Run the step that is left out as well.",
        "taint": "Take the taint off a node, or tolerate it.",
    }[chain.root]
