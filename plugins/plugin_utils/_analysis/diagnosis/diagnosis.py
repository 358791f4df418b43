"""Everything that is wrong with a cluster, each symptom with what causes it."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ..._base.errors import Unknown, known, unknowns
from ..._base.text import unique
from ..._kube.documents import condition_of
from ..._kube.kubeadm_config import PROGRAMS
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
from .hosts import WORKLOAD, HostFaults
from .programs import (
    KUBELET,
    MEND,
    RUNTIME_UNITS,
    cgroup_mismatch,
)
from .symptoms import (
    BLOCKED,
    CORDONED,
    DOWN,
    LOST,
    NO_NETWORK,
    NO_SANDBOX,
    SILENT,
    UNCLAIMED,
    UNFIT,
    AllowLists,
    faults,
    kubelet_port,
    missing_mirrors,
    node_symptom,
    refusal_symptom,
    server_symptoms,
    unreached_kubelet,
    unregistered,
)
from .tokens import refused_tokens

APISERVICE, NAMESPACE = "upgrade.apiservice_down", "upgrade.namespace_stuck"
# Longer than the pods of a namespace usually take to stop.
STUCK_SECONDS = 600


def _is_named(workload: Workload, kind: str) -> bool:
    return any(word in workload.name for word in kubernetes_fact(kind))


def _reports(node: Node) -> bool:
    return condition_of(node.source, "Ready").get("status") == "False"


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
        self._hosts = {node: host for host, node in self._names.items()}
        self._on_hosts = HostFaults(cluster, run, self._names, self._allow_lists)
        self._refused = list(refused_tokens(cluster))

    def symptoms(self) -> list[Symptom]:
        cluster = self._cluster
        found = list(server_symptoms(cluster, self._health))
        found += [*self._on_hosts.beside(found), *(symptom for symptom, _pods in self._refused)]
        if unread_objects(cluster):
            return [*found, *self._on_hosts.of_stopped.values(), *self._on_hosts.watched()]
        found += [*self._node_faults(), *unregistered(cluster, self._run, self._names, self._on_hosts.cause_of_silence)]
        found += [
            *self._ready_nodes_faults(),
            *missing_mirrors(cluster, self._health, self._names, self._on_hosts.of_stopped),
        ]
        found += [*self._static_pods(), *self._on_hosts.pod_loops.loops(), *self._on_hosts.of_stopped.values()]
        for symptom in self._on_hosts.idle_controllers(found):
            self._of_components.setdefault(symptom.subjects[0], symptom)
            found.append(symptom)
        found += [symptom for unready in known(self._health.workloads) for symptom in self._workload(unready)]
        found += self._on_hosts.watched()
        down = {service.name: self._apiservice(service) for service in known(cluster.unavailable_apiservices)}
        return [*self._allow_lists.symptoms(), *found, *down.values(), *self._namespaces(down)]

    def _is_explained_elsewhere(self, node: Node, problem: str) -> bool:
        """Tell whether csr.certificate_missing or host.path_closed says why a kubelet cannot be called."""
        probes, port = self._cluster.probes, f"{kubelet_port(node)}/tcp"
        tried = () if isinstance(probes, Unknown) else probes.paths.values()
        closed = {(path.server, path.port) for own in tried if not isinstance(own, Unknown) for path in own}
        # These are Go's words for a server without a certificate.
        return "tls: internal error" in problem or (self._hosts.get(node.name), port) in closed

    def _ready_nodes_faults(self) -> Iterator[Symptom]:
        """Yield what a Node's conditions do not show."""
        unreached = {} if isinstance(self._health.unreached, Unknown) else self._health.unreached
        for name, node in self._nodes.items():
            if not node.ready or {SILENT, LOST} & set(self._of_nodes.get(name, ())):
                continue
            if name in unreached and not self._is_explained_elsewhere(node, unreached[name]):
                symptom = unreached_kubelet(node, unreached[name])
                symptom.causes += filter(
                    None, [self._on_hosts.unit_fault(self._hosts.get(name, ""), KUBELET, *RUNTIME_UNITS)]
                )
                yield symptom
            read = self._cluster.read_hosts.get(self._hosts.get(name, ""))
            if read and (mismatch := cgroup_mismatch(read, node)):
                self._of_nodes.setdefault(name, {})[NO_SANDBOX] = mismatch
                yield mismatch
            # containerd says that its network is ready without looking for the plugins. CRI-O takes the next file.
            fault = self._on_hosts.network_fault(name)
            if "needs the plugin" in fault and node.runtime.startswith("containerd:"):
                message = "The node is Ready, but no new pod gets a network on it."
                fix = "Install that plugin, or have the network plugin's pod there do so by restarting it."
                symptom = Symptom(UNFIT, [name], f"on {{}}, {fault}", message, fix)
                self._of_nodes.setdefault(name, {})[NO_NETWORK] = symptom
                yield symptom

    def _faults(self, node: Node) -> list[str]:
        leases = self._health.stale_leases
        is_silent = node.ready and not isinstance(leases, Unknown) and node.name in leases
        return [*([SILENT] if is_silent else []), *faults(node)]

    def _node_faults(self) -> Iterator[Symptom]:
        lost = {self._names.get(host) for host in self._run.lost}
        ours = {self._names.get(host) for host in (*self._run.hosts, *self._run.control_plane)}
        groups: dict[tuple[str, bool, Symptom | None, str], dict[str, Node]] = {}
        for name, node in self._nodes.items():
            for fault in [LOST] if name in lost else self._faults(node):
                host, is_mute = self._hosts.get(name, ""), fault in (DOWN, SILENT)
                cause = self._on_hosts.cause_of_silence(host) if is_mute else None
                # A kubelet that still reports gives its reason in the Node.
                log = self._health.log_of(host, KUBELET) if is_mute and not cause and not _reports(node) else ""
                log = self._on_hosts.why_no_network(node) if fault == NO_NETWORK else log
                groups.setdefault((fault, name in ours or fault == CORDONED, cause, log), {})[name] = node
        for (fault, is_ours, cause, log), nodes in groups.items():
            symptom = node_symptom(fault, nodes, self._run, Severity.ERROR if is_ours else Severity.WARNING, log)
            if cause:
                symptom.causes.append(cause)
            for name in nodes:
                self._of_nodes.setdefault(name, {})[fault] = symptom
            yield symptom

    def _cause_on_node(self, pod: UnreadyPod, host_network: bool, namespace: str) -> Symptom | None:
        of_node = self._of_nodes.get(pod.node, {})
        stopping = (LOST, DOWN, SILENT, NO_SANDBOX, *(() if host_network else [NO_NETWORK]))
        cause = next((of_node[fault] for fault in stopping if fault in of_node), None)
        cause = cause or self._on_hosts.unit_fault(self._hosts.get(pod.node, ""), KUBELET, *RUNTIME_UNITS)
        cause = cause or next((one for one, pods in self._refused if f"{namespace}/{pod.name}" in pods), None)
        return cause or self._allow_lists.blocking_probes(pod)

    def _static_pods(self) -> Iterator[Symptom]:
        groups: dict[tuple[str, str, Symptom | None, str], list[UnreadyPod]] = {}
        for label, pod in self._health.mirrors.items():
            if pod:
                namespace, name = label.partition("/")[0], pod.name.removesuffix(f"-{pod.node}")
                host, source = self._hosts.get(pod.node, ""), f"{namespace}/{name}"
                if (host, source) in self._on_hosts.of_stopped:
                    continue
                # The controller manager and the scheduler talk to the API server beside them.
                cause = self._on_hosts.of_servers.get(host) if name in PROGRAMS else None
                cause = cause or self._cause_on_node(pod, True, namespace)
                groups.setdefault(
                    (namespace, name, cause, "" if cause else self._on_hosts.why(pod, source)), []
                ).append(pod)
        for (namespace, name, cause, why), pods in groups.items():
            describe = f"  kubectl -n {shlex.quote(namespace)} describe pod {shlex.quote(pods[0].name)}"
            self._of_components[name] = Symptom(
                WORKLOAD,
                [f"{namespace}/{pod.name}" for pod in pods],
                f"the static pod {{}} is not ready ({pods[0].state}){why}",
                "A static pod is not ready.",
                f"{MEND if why else 'Read why:'}\n{describe}",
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
        on_nodes = {
            pod: self._cause_on_node(pod, workload.placement.host_network, workload.namespace)
            for pod in unready.pods
            if pod.node
        }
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
            link += f": {_state(shown[0])}{self._on_hosts.why(shown[0], f'{workload.namespace}/{shown[0].name}')}"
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


def hosts_in_doubt(cluster: Cluster, run: Run) -> list[str]:
    """Return the hosts that the last look found something wrong with."""
    names = node_names(cluster.read_hosts, cluster, run)
    symptoms = (symptom for chain in diagnose(cluster, run) for symptom in (chain.cause, *chain.effects))
    subjects = {subject for symptom in symptoms for subject in symptom.subjects}
    return [host for host in cluster.read_hosts if host in subjects or names.get(host) in subjects]
