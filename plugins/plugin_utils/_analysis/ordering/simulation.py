"""A cluster as a plan's steps change it. Time is left out: after each change, all that can start has started."""

from __future__ import annotations

from dataclasses import replace

from ..._kube.node import Node
from ..._model.steps import NETWORK, PlannedWorkload, Step, StepPlan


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
            places -= set() if pod.daemon else set(step.drain)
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
        kept = [it for it in node.without(*step.untaint.get(name, ())).taints if (it.key, it.effect) not in replaced]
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
        """What it needs on this node, and does not have."""
        needs = dict.fromkeys([*([] if workload.pod.host_network else [NETWORK]), *workload.needs])
        return [need for need in needs if not self._has(need, node)]

    def _has(self, need: str, node: Node) -> bool:
        if need == NETWORK:
            return node.network
        if "/" in need:
            return all(taint.key != need for taint in node.all_taints)
        return any(self.places[name] and need in it.provides for name, it in self.workloads.items())

    def lacking(self, name: str) -> list[Node] | None:
        """None if a wait for the workload ends. Otherwise the nodes on which it would have to start."""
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
