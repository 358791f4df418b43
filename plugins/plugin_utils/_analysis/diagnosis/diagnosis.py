"""Everything that is wrong with a cluster, each symptom with what causes it."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ..._base.errors import Unknown, known, unknowns
from ..._base.text import unique
from ..._kube.node import CONDITION, CONTROL_PLANE_ROLE, MASTER_ROLE, Node
from ..._kube.releases import kubernetes_fact
from ..._kube.scheduling import knows_only_the_old, tolerate_the_new
from ..._kube.workload import Workload
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.health import UnreadyPod, UnreadyWorkload
from ..._model.objects import DISCOVERY_FAILURE, ApiService
from ..._model.run import Run, node_names
from .chains import Symptom, SymptomChain, chains
from .symptoms import (
    BLOCKED,
    CORDONED,
    DOWN,
    LOST,
    NO_NETWORK,
    SERVER_NOT_READY,
    UNCLAIMED,
    UNFIT,
    AllowLists,
    faults,
    missing_mirrors,
    node_symptom,
    refusal_symptom,
    server_symptoms,
    unregistered,
)

WORKLOAD, APISERVICE, NAMESPACE = "upgrade.workload_down", "upgrade.apiservice_down", "upgrade.namespace_stuck"
# Longer than the pods of a namespace usually take to stop.
STUCK_SECONDS = 600


def _is_named(workload: Workload, kind: str) -> bool:
    return any(word in workload.name for word in kubernetes_fact(kind))


def _state(pod: UnreadyPod) -> str:
    if not pod.node:
        return f"{pod.name} is not scheduled" + (f": {pod.unscheduled}" if pod.unscheduled else "")
    return f"{pod.name} on {pod.node} " + ("runs, but is not ready" if pod.state == "Running" else f"is in {pod.state}")


class Diagnosis:
    def __init__(self, cluster: Cluster, run: Run) -> None:
        self._cluster, self._run, self._health = cluster, run, known(cluster.health)
        self._nodes = cluster.nodes if isinstance(cluster.nodes, dict) else {}
        self._names = node_names(unique([*cluster.read_hosts, *run.hosts, *run.control_plane, *run.lost]), cluster, run)
        self._allow_lists = AllowLists(cluster, run, self._names)
        # By node, then by fault.
        self._of_nodes: dict[str, dict[str, Symptom]] = {}
        self._of_components: dict[str, Symptom] = {}
        self._of_workloads: list[tuple[UnreadyWorkload, Symptom]] = []

    def symptoms(self) -> list[Symptom]:
        cluster = self._cluster
        found = list(server_symptoms(cluster, self._health))
        if unread_objects(cluster):
            return found
        found += [*self._node_faults(), *unregistered(cluster, self._run, self._names)]
        found += [*missing_mirrors(cluster, self._health, self._names), *self._static_pods(found)]
        found += [symptom for unready in known(self._health.workloads) for symptom in self._workload(unready)]
        down = {service.name: self._apiservice(service) for service in known(cluster.unavailable_apiservices)}
        return [*self._allow_lists.symptoms(), *found, *down.values(), *self._namespaces(down)]

    def _node_faults(self) -> Iterator[Symptom]:
        lost = {self._names.get(host) for host in self._run.lost}
        ours = {self._names.get(host) for host in (*self._run.hosts, *self._run.control_plane)}
        groups: dict[tuple[str, bool, Symptom | None], dict[str, Node]] = {}
        for name, node in self._nodes.items():
            for fault in [LOST] if name in lost else faults(node):
                cause = self._allow_lists.blocking_api(name) if fault == DOWN else None
                groups.setdefault((fault, name in ours or fault == CORDONED, cause), {})[name] = node
        for (fault, is_ours, cause), nodes in groups.items():
            symptom = node_symptom(fault, nodes, self._run, Severity.ERROR if is_ours else Severity.WARNING)
            if cause:
                symptom.causes.append(cause)
            for name in nodes:
                self._of_nodes.setdefault(name, {})[fault] = symptom
            yield symptom

    def _cause_on_node(self, pod: UnreadyPod, host_network: bool) -> Symptom | None:
        of_node = self._of_nodes.get(pod.node, {})
        stopping = (LOST, DOWN) if host_network else (LOST, DOWN, NO_NETWORK)
        cause = next((of_node[fault] for fault in stopping if fault in of_node), None)
        return cause or self._allow_lists.blocking_probes(pod)

    def _static_pods(self, earlier: list[Symptom]) -> Iterator[Symptom]:
        servers = {self._names.get(found.subjects[0]): found for found in earlier if found.check == SERVER_NOT_READY}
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
                Severity.WARNING if cause and cause.check == UNFIT else Severity.ERROR,
                causes=[cause] if cause else [],
            )
            yield self._of_components[name]

    def _repelling(self, workload: Workload) -> list[Symptom]:
        """Return the faults of the nodes that would take its pod if they were healthy."""
        pod, found = workload.placement, dict[Symptom, None]()
        for name, of_node in self._of_nodes.items():
            node = self._nodes[name]
            own = [taint for taint in node.taints if not taint.key.startswith((CONDITION, "node.cloudprovider."))]
            if not pod.fits(node) and pod.fits(replace(node, taints=tuple(own), cordoned=False, network=True)):
                found.update(dict.fromkeys(of_node.values()))
        return list(found)

    def _old_taint(self, workload: Workload) -> Symptom | None:
        pod, nodes = workload.placement, list(self._nodes.values())
        if not knows_only_the_old(pod) or any(map(pod.fits, nodes)):
            return None
        if not any(pod.fits(node.without(CONTROL_PLANE_ROLE)) for node in nodes):
            return None
        return Symptom(
            WORKLOAD,
            [workload.full_name],
            f"{{}} tolerates {MASTER_ROLE}, but not {CONTROL_PLANE_ROLE}",
            "A system workload knows only the control plane's old taint, and has nowhere else to run.",
            tolerate_the_new(workload.kind, workload.namespace, workload.name),
            transient=False,
        )

    def _severity(self, unready: UnreadyWorkload) -> Severity:
        workload = unready.workload
        if not unready.ready:
            return Severity.ERROR
        # Two replicas that avoid each other, on one node: the default of several add-ons.
        usable = sum(workload.placement.fits(replace(node, cordoned=False)) for node in self._nodes.values())
        spare = unready.pods and not any(pod.node for pod in unready.pods) and unready.ready >= usable
        return Severity.INFO if spare and not unready.refusal else Severity.WARNING

    def _workload(self, unready: UnreadyWorkload) -> Iterator[Symptom]:
        workload = unready.workload
        unscheduled = [pod for pod in unready.pods if not pod.node]
        own = [refusal_symptom(unready, self._cluster)] if unready.refusal else []
        if unscheduled and (old_taint := self._old_taint(workload)):
            own.append(old_taint)
        on_nodes = {pod: self._cause_on_node(pod, workload.placement.host_network) for pod in unready.pods if pod.node}
        causes = [*own, *filter(None, on_nodes.values()), *(self._repelling(workload) if unscheduled else [])]
        if not unready.is_observed and (manager := self._of_components.get("kube-controller-manager")):
            causes.append(manager)
        is_overlooked = any(not pod.unscheduled for pod in unscheduled)
        if is_overlooked and (scheduler := self._of_components.get("kube-scheduler")):
            causes.append(scheduler)
        probes_blocked = any(cause.check == BLOCKED for cause in causes)
        # A pod that nothing else explains must not hide behind those that something does.
        unexplained = [pod for pod, cause in on_nodes.items() if cause is None]
        if unexplained and not own and not probes_blocked:
            causes = []
        link = f"the {workload.kind} {{}} has {unready.ready} of {unready.wanted} pods ready"
        if shown := [*unexplained, *unscheduled] if not causes else []:
            link += f": {_state(shown[0])}"
        elif not causes and not unready.is_observed:
            link += ", and the controller manager has not acted on it"
        elif probes_blocked:
            link = f"the kubelet's probes fail, and {link}"
        target = ["pod", shown[0].name] if shown else [workload.kind.lower(), workload.name]
        fix = f"Read why:\n  {shlex.join(['kubectl', '-n', workload.namespace, 'describe', *target])}"
        message, severity = "A system workload lacks pods.", self._severity(unready)
        symptom = Symptom(WORKLOAD, [workload.full_name], link, message, fix, severity, causes=unique(causes))
        self._blame_for_nodes(unready, symptom)
        self._of_workloads.append((unready, symptom))
        yield from (*own, symptom)

    def _blame_for_nodes(self, unready: UnreadyWorkload, symptom: Symptom) -> None:
        workload = unready.workload
        gives = {
            NO_NETWORK: workload.kind == "DaemonSet" and _is_named(workload, "network_daemons"),
            UNCLAIMED: not unready.ready and _is_named(workload, "cloud_controllers"),
        }
        for fault in (fault for fault, does in gives.items() if does):
            for of_node in {found[fault] for found in self._of_nodes.values() if fault in found}:
                # A network plugin that lacks pods only on other nodes, such as a lost one, excuses nothing here.
                elsewhere = sum(pod.node not in ("", *of_node.subjects) for pod in unready.pods)
                if fault == UNCLAIMED or unready.wanted - unready.ready > elsewhere or not unready.pods:
                    of_node.causes.append(symptom)

    def _apiservice(self, service: ApiService) -> Symptom:
        name, backend = shlex.quote(service.name), f"{service.namespace}/{service.service}"
        causes = [
            symptom
            for unready, symptom in self._of_workloads
            if unready.workload.namespace == service.namespace and not unready.ready
            if service.selector and service.selector.items() <= unready.workload.pod_labels.items()
        ]
        link = f"the APIService {{}} is unavailable ({service.reason})"
        fix = f"See that the API servers can reach the pods of {backend}:\n  kubectl describe apiservice {name}"
        if service.selector is None:
            link = f"the Service {backend} does not exist, and {link}"
            fix = f"Install its backend again or, if it is no longer used:\n  kubectl delete apiservice {name}"
        elif not causes and service.message:
            link += f": {service.message}"

        message = "An APIService is down. Discovery fails for Helm and others, and no namespace can be deleted."
        has_service = service.selector is not None
        return Symptom(APISERVICE, [service.name], link, message, fix, transient=has_service, causes=causes)

    def _namespaces(self, down: dict[str, Symptom]) -> Iterator[Symptom]:
        held = []
        for namespace in known(self._cluster.namespaces).values():
            if down and namespace.waits_for_discovery:
                held.append(namespace.name)
            elif namespace.terminating_seconds > STUCK_SECONDS:
                reasons = "; ".join(namespace.conditions.values()) or "no controller has acted on it"
                yield Symptom(
                    NAMESPACE,
                    [namespace.name],
                    f"the namespace {{}} stays Terminating: {reasons}",
                    "A namespace cannot finish terminating.",
                    "Bring back the controller that owns what is left, rather than strip finalizers. To list it:\n"
                    "  kubectl api-resources --verbs=list --namespaced -o name | xargs -n 1 kubectl get --show-kind "
                    f"--ignore-not-found -n {shlex.quote(namespace.name)}",
                    Severity.WARNING,
                    # Its controller needs a while to notice that an APIService is back.
                    transient=DISCOVERY_FAILURE in namespace.conditions,
                )
        if held:
            command = f"kubectl describe apiservice {shlex.join(down)}"
            fix = f"Mend or delete the APIService, and do not strip finalizers:\n  {command}"
            link = f"the namespace{'s {} stay' if len(held) > 1 else ' {} stays'} Terminating"
            message = "A namespace cannot finish terminating while an APIService is down."
            yield Symptom(NAMESPACE, held, link, message, fix, Severity.WARNING, causes=list(down.values()))


def unread_objects(cluster: Cluster) -> list[Unknown]:
    """Return what the diagnosis lacks of the API."""
    return unique(unknowns(cluster.nodes, cluster.namespaces, known(cluster.health).workloads))


@functools.lru_cache(maxsize=1)
def diagnose(cluster: Cluster, run: Run) -> list[SymptomChain]:
    """Return the chains of symptoms. A symptom is left to its cause only if belay_checks has that reported."""
    symptoms, patterns = Diagnosis(cluster, run).symptoms(), run.options.patterns
    reported = {found.check for found in symptoms if any(fnmatchcase(found.check, glob) for glob in patterns)}
    return chains(symptoms, reported)
