"""Everything that is wrong with a cluster, each symptom with what causes it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace

from ..._kube import control_plane_taint as taints
from ..._model.check import Severity
from ...upgrade import facts
from ...upgrade.health import Health, UnreadyPod, Workload
from ...upgrade.hosts import LiveNode, node_names
from ...upgrade.obstacles import DISCOVERY, ApiService
from ...upgrade.plan import Plan
from .chains import Symptom
from .hardening_symptoms import AllowLists, refusal_symptom
from .node_symptoms import (
    CORDONED,
    DOWN,
    LOST,
    NO_NETWORK,
    UNCLAIMED,
    faults,
    missing_mirrors,
    node_symptom,
    unregistered,
)
from .server_symptoms import server_symptoms

WORKLOAD, APISERVICE, NAMESPACE = "upgrade.workload_down", "upgrade.apiservice_down", "upgrade.namespace_stuck"
# Longer than the pods of a namespace usually take to stop.
STUCK_SECONDS = 600


def _is_named(workload: Workload, kind: str) -> bool:
    return any(word in workload.name for word in facts.data("settings")[kind])


def _state(pod: UnreadyPod) -> str:
    if not pod.node:
        return f"{pod.name} is not scheduled" + (f": {pod.unscheduled}" if pod.unscheduled else "")
    return f"{pod.name} on {pod.node} " + ("runs, but is not ready" if pod.state == "Running" else f"is in {pod.state}")


class Diagnosis:
    def __init__(self, health: Health, plan: Plan) -> None:
        self._health, self._plan, self._nodes = health, plan, health.nodes or {}
        self._names = node_names(
            [*health.hosts, *plan.in_run, *plan.control_plane, *plan.lost], health.hosts, self._nodes
        )
        self._allow_lists = AllowLists(health, plan, self._names)
        # By node, then by fault.
        self._of_nodes: dict[str, dict[str, Symptom]] = {}
        self._of_components: dict[str, Symptom] = {}
        self._of_workloads: list[tuple[Workload, Symptom]] = []

    def symptoms(self) -> list[Symptom]:
        found = list(server_symptoms(self._health))
        if self._health.nodes is None:
            return found
        found += [*self._node_faults(), *unregistered(self._health, self._plan, self._names)]
        found += [*missing_mirrors(self._health, self._names), *self._static_pods(found)]
        found += [it for workload in self._health.workloads for it in self._workload(workload)]
        down = {it.name: self._apiservice(it) for it in self._health.obstacles.apiservices}
        return [*self._allow_lists.symptoms(), *found, *down.values(), *self._namespaces(down)]

    def _node_faults(self) -> Iterator[Symptom]:
        lost = {self._names.get(host) for host in self._plan.lost}
        ours = {self._names.get(host) for host in (*self._plan.in_run, *self._plan.control_plane)}
        groups: dict[tuple[str, bool, Symptom | None], dict[str, LiveNode]] = {}
        for name, node in self._nodes.items():
            for fault in [LOST] if name in lost else faults(node):
                cause = self._allow_lists.blocking_api(name) if fault == DOWN else None
                groups.setdefault((fault, name in ours or fault == CORDONED, cause), {})[name] = node
        for (fault, is_ours, cause), nodes in groups.items():
            symptom = node_symptom(fault, nodes, self._plan, Severity.ERROR if is_ours else Severity.WARNING)
            symptom.causes += [cause] if cause else []
            for name in nodes:
                self._of_nodes.setdefault(name, {})[fault] = symptom
            yield symptom

    def _cause_on_node(self, pod: UnreadyPod, host_network: bool) -> Symptom | None:
        of_node = self._of_nodes.get(pod.node, {})
        stopping = [of_node[it] for it in (LOST, DOWN, *([] if host_network else [NO_NETWORK])) if it in of_node]
        return stopping[0] if stopping else self._allow_lists.blocking_probes(pod)

    def _static_pods(self, earlier: list[Symptom]) -> Iterator[Symptom]:
        servers = {self._names.get(it.subjects[0]): it for it in earlier if it.check == "upgrade.server_not_ready"}
        groups: dict[tuple[str, str, Symptom | None], list[UnreadyPod]] = {}
        for label, pod in self._health.mirrors.items():
            if pod:
                namespace, name = label.partition("/")[0], pod.name.removesuffix(f"-{pod.node}")
                cause = servers.get(pod.node) if name == "kube-apiserver" else None
                groups.setdefault((namespace, name, cause or self._cause_on_node(pod, True)), []).append(pod)
        for (namespace, name, cause), pods in groups.items():
            self._of_components[name] = Symptom(
                WORKLOAD,
                [f"{namespace}/{pod.name}" for pod in pods],
                f"the static pod {{}} is not ready ({pods[0].state})",
                "A static pod is not ready.",
                f"Read why:\n  kubectl -n {shlex.quote(namespace)} describe pod {shlex.quote(pods[0].name)}",
                # On a node that is down, that node's own severity counts.
                Severity.WARNING if cause and cause.check == "upgrade.node_unfit" else Severity.ERROR,
                causes=[cause] if cause else [],
            )
            yield self._of_components[name]

    def _repelling(self, workload: Workload) -> list[Symptom]:
        """The faults of the nodes that would take its pod if they were well."""
        pod, found = workload.placement, dict[Symptom, None]()
        for name, of_node in self._of_nodes.items():
            place = self._nodes[name].place
            own = [it for it in place.taints if not it.key.startswith(("node.kubernetes.io/", "node.cloudprovider."))]
            if not pod.fits(place) and pod.fits(replace(place, taints=tuple(own), cordoned=False, network=True)):
                found.update(dict.fromkeys(of_node.values()))
        return list(found)

    def _old_taint(self, workload: Workload) -> Symptom | None:
        pod, places = workload.placement, [node.place for node in self._nodes.values()]
        if not taints.knows_only_the_old(pod) or any(map(pod.fits, places)):
            return None
        if not any(pod.fits(place.without(taints.CONTROL_PLANE)) for place in places):
            return None
        return Symptom(
            WORKLOAD,
            [workload.label],
            f"{{}} tolerates {taints.MASTER}, but not {taints.CONTROL_PLANE}",
            "A system workload knows only the control plane's old taint, and has nowhere else to run.",
            taints.tolerate_the_new(workload.kind, workload.namespace, workload.name),
            passing=False,
        )

    def _severity(self, workload: Workload) -> Severity:
        if not workload.ready:
            return Severity.ERROR
        # Two replicas that avoid each other, on one node: the default of several add-ons.
        usable = sum(workload.placement.fits(replace(it.place, cordoned=False)) for it in self._nodes.values())
        spare = workload.pods and not any(it.node for it in workload.pods) and workload.ready >= usable
        return Severity.INFO if spare and not workload.refusal else Severity.WARNING

    def _workload(self, workload: Workload) -> Iterator[Symptom]:
        unscheduled = [pod for pod in workload.pods if not pod.node]
        own = [refusal_symptom(workload, self._health)] if workload.refusal else []
        own += filter(None, [self._old_taint(workload)] if unscheduled else [])
        on_nodes = {pod: self._cause_on_node(pod, workload.placement.host_network) for pod in workload.pods if pod.node}
        causes = [*own, *filter(None, on_nodes.values()), *(self._repelling(workload) if unscheduled else [])]
        for component, idle in (
            ("kube-controller-manager", not workload.seen),
            ("kube-scheduler", any(not pod.unscheduled for pod in unscheduled)),
        ):
            causes += [self._of_components[component]] if idle and component in self._of_components else []
        # A pod that nothing else explains must not hide behind those that something does.
        unexplained = [pod for pod, cause in on_nodes.items() if cause is None]
        if unexplained and not own and not any(it.check == "upgrade.kubelet_blocked" for it in causes):
            causes = []
        link = f"the {workload.kind} {{}} has {workload.ready} of {workload.wanted} pods ready"
        if shown := [*unexplained, *unscheduled] if not causes else []:
            link += f": {_state(shown[0])}"
        elif not causes and not workload.seen:
            link += ", and the controller manager has not acted on it"
        elif any(it.check == "upgrade.kubelet_blocked" for it in causes):
            link = f"the kubelet's probes fail, and {link}"
        target = ["pod", shown[0].name] if shown else [workload.kind.lower(), workload.name]
        fix = f"Read why:\n  {shlex.join(['kubectl', '-n', workload.namespace, 'describe', *target])}"
        symptom = Symptom(
            WORKLOAD, [workload.label], link, "A system workload lacks pods.", fix, self._severity(workload)
        )
        symptom.causes = list(dict.fromkeys(causes))
        self._blame_for_nodes(workload, symptom)
        self._of_workloads.append((workload, symptom))
        yield from (*own, symptom)

    def _blame_for_nodes(self, workload: Workload, symptom: Symptom) -> None:
        gives = {
            NO_NETWORK: workload.kind == "DaemonSet" and _is_named(workload, "network_daemons"),
            UNCLAIMED: not workload.ready and _is_named(workload, "cloud_controllers"),
        }
        for fault in (fault for fault, does in gives.items() if does):
            for of_node in {it[fault] for it in self._of_nodes.values() if fault in it}:
                # A network plugin that lacks pods only on other nodes, such as a lost one, excuses nothing here.
                elsewhere = sum(pod.node not in ("", *of_node.subjects) for pod in workload.pods)
                if fault == UNCLAIMED or workload.wanted - workload.ready > elsewhere or not workload.pods:
                    of_node.causes.append(symptom)

    def _apiservice(self, service: ApiService) -> Symptom:
        name, backend = shlex.quote(service.name), f"{service.namespace}/{service.service}"
        causes = [
            symptom
            for workload, symptom in self._of_workloads
            if workload.namespace == service.namespace and not workload.ready
            if service.selector and service.selector.items() <= workload.labels.items()
        ]
        link = f"the APIService {{}} is unavailable ({service.reason})"
        fix = f"See that the API servers can reach the pods of {backend}:\n  kubectl describe apiservice {name}"
        if service.selector is None:
            link = f"the Service {backend} does not exist, and {link}"
            fix = f"Install its backend again or, if it is no longer used:\n  kubectl delete apiservice {name}"
        elif not causes and service.message:
            link += f": {service.message}"

        message = "An APIService is down. Discovery fails for Helm and others, and no namespace can be deleted."
        return Symptom(
            APISERVICE, [service.name], link, message, fix, passing=service.selector is not None, causes=causes
        )

    def _namespaces(self, down: dict[str, Symptom]) -> Iterator[Symptom]:
        obstacles, held = self._health.obstacles, []
        for namespace in obstacles.terminating:
            if namespace.held_by(obstacles.apiservices):
                held.append(namespace.name)
            elif namespace.seconds > STUCK_SECONDS:
                said = "; ".join(namespace.conditions.values()) or "no controller has acted on it"
                yield Symptom(
                    NAMESPACE,
                    [namespace.name],
                    f"the namespace {{}} stays Terminating: {said}",
                    "A namespace cannot finish terminating.",
                    "Bring back the controller that owns what is left, rather than strip finalizers. To list it:\n"
                    "  kubectl api-resources --verbs=list --namespaced -o name | xargs -n 1 kubectl get --show-kind "
                    f"--ignore-not-found -n {shlex.quote(namespace.name)}",
                    Severity.WARNING,
                    # Its controller needs a while to notice that an APIService is back.
                    passing=DISCOVERY in namespace.conditions,
                )
        if held:
            command = f"kubectl describe apiservice {shlex.join(down)}"
            fix = f"Mend or delete the APIService, and do not strip finalizers:\n  {command}"
            link = f"the namespace{'s {} stay' if len(held) > 1 else ' {} stays'} Terminating"
            message = "A namespace cannot finish terminating while an APIService is down."
            yield Symptom(NAMESPACE, held, link, message, fix, Severity.WARNING, causes=list(down.values()))
