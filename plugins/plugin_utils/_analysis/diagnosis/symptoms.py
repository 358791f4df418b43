"""The symptoms that nodes, API servers and hardening settings show after a run."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping

from ..._base.errors import Unknown, attempted, known, unknowns
from ..._base.text import LISTED_AT_MOST, listed, unique
from ..._base.versions import parse_version
from ..._kube.address_filter import API, LOOPBACK, NODE_DNS, NODES, PODS, Peer, corrected, networks_of
from ..._kube.documents import dig
from ..._kube.flags import is_encryption_flag
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.node import UNINITIALIZED, Node
from ..._kube.pod_security import ENFORCE
from ..._kube.static_pod import StaticPod
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.health import Health, ServerState, UnreadyPod, UnreadyWorkload
from ..._model.objects import Namespace
from ..._model.run import Run
from ..pod_security import running_pod_security
from .chains import Symptom
from .programs import KUBELET, saying
from .tokens import key_about_to_be_lost

UNFIT, NO_MIRROR = "upgrade.node_unfit", "upgrade.mirror_missing"
DOWN, NO_NETWORK, CORDONED, UNCLAIMED, LOST = "down", "no network", "cordoned", "uninitialized", "lost"
# It shows Ready, but its kubelet has stopped renewing its lease.
SILENT = "silent"
# It shows Ready, but its runtime cannot start what its kubelet asks for.
NO_SANDBOX = "no sandbox"
NOT_LOADED = "its CNI configuration is sound, but containerd has not loaded it"


def faults(node: Node) -> Iterator[str]:
    if not node.ready:
        yield DOWN if node.network else NO_NETWORK
    if node.cordoned:
        yield CORDONED
    if any(taint.key == UNINITIALIZED.key for taint in node.taints):
        yield UNCLAIMED


def node_symptom(fault: str, nodes: Mapping[str, Node], run: Run, severity: Severity, log: str = "") -> Symptom:
    """Describe a fault that these nodes share. `log` is what their hosts say of it."""
    names = list(nodes)
    describe = f"  kubectl describe node {shlex.join(names[:LISTED_AT_MOST])}"
    if fault == LOST:
        fix = f"Remove it from the cluster:\n  kubectl delete node {shlex.join(names)}"
        return Symptom(UNFIT, names, "the host of {} is lost", "A lost host is still a Node.", fix, expected=True)
    if fault == CORDONED:
        message, fix = "The node is left cordoned.", f"Unless that is meant:\n  kubectl uncordon {shlex.join(names)}"
        return Symptom(UNFIT, names, "a cordon keeps new pods off {}", message, fix, Severity.WARNING, transient=False)
    if fault == UNCLAIMED:
        return Symptom(
            UNFIT,
            names,
            f"the taint {UNINITIALIZED.key} stays on {{}}",
            "No cloud controller has initialized the node, so it takes no ordinary pod.",
            f"Install the cloud controller, or read in its log why it does not find the machine:\n{describe}",
            severity,
            expected=run.variables.value_or("external_cloud_provider") == "manual",
        )
    if fault == NO_NETWORK and log == NOT_LOADED:
        message = "The node is not Ready. containerd does not notice a CNI configuration that is moved into its folder."
        fix = "On the host, restart it. Running containers stay:\n  systemctl restart containerd"
        return Symptom(UNFIT, names, f"there is no pod network on {{}}: {log}", message, fix, severity)
    if fault == NO_NETWORK:
        return Symptom(
            UNFIT,
            names,
            "there is no pod network on {}" + (f": {log}" if log else ""),
            "The node is not Ready, because no network plugin has started on it.",
            f"Install the network plugin, or see why its pod does not run there:\n{describe}",
            severity,
            expected=run.variables.value_or("kube_network_plugin") in ("cni", "none"),
        )
    reason = nodes[names[0]].ready_message or "no Ready condition"
    fix = "On the host, read why:\n  journalctl -u kubelet -n 50"
    said = saying(log, "its journal")
    if fault == SILENT:
        message = "The Node shows Ready, but its kubelet has stopped reporting."
        return Symptom(UNFIT, names, f"the kubelet on {{}} does not renew its lease{said}", message, fix, severity)
    link = f"the kubelet is not ready on {{}}: {reason.removesuffix('.') if log else reason}{said}"
    return Symptom(UNFIT, names, link, "The node is not Ready.", fix, severity)


def kubelet_port(node: Node) -> int:
    return int(dig(node.source, "status", "daemonEndpoints", "kubeletEndpoint", "Port") or 10250)


def unreached_kubelet(node: Node, problem: str) -> Symptom:
    return Symptom(
        UNFIT,
        [node.name],
        f"the API server cannot call the kubelet of {{}} on {kubelet_port(node)}: {problem}",
        "The node is Ready, but logs, exec and port-forward fail for its pods.",
        "Let the control plane through to that port, at the Node's address. If the line names a certificate or 401, "
        "see the trust checks.",
        Severity.WARNING,
    )


def unregistered(
    cluster: Cluster, run: Run, names: Mapping[str, str], cause_on: Callable[[str], Symptom | None]
) -> Iterator[Symptom]:
    absent = [host for host in run.hosts if host in cluster.read_hosts and host not in names]
    fix = "On the host, read why the kubelet does not register:\n  journalctl -u kubelet -n 50"
    joined: dict[tuple[Symptom | None, str], list[str]] = {}
    for host in (host for host in absent if cluster.read_hosts[host].kubelet.joined):
        cause = cause_on(host)
        joined.setdefault((cause, "" if cause else known(cluster.health).log_of(host, KUBELET)), []).append(host)
    for (cause, log), hosts in joined.items():
        link = f"there is no Node for {{}}{saying(log, 'the journal of its kubelet')}"
        yield Symptom(UNFIT, hosts, link, "The host has joined, but is no Node.", fix, causes=[cause] if cause else [])
    # Only a cluster that has nodes shows that the run got as far as joining any.
    installed = set(run.kubelets) if names and run.tasks_are_known and run.purpose != "upgrade" else set()
    if left_out := [host for host in absent if host in installed and not cluster.read_hosts[host].kubelet.joined]:
        message, fix = "The host has not joined the cluster.", f"Run scale.yml with:\n  --limit {','.join(left_out)}"
        link = "there is no kubelet.conf on {}"
        yield Symptom(UNFIT, left_out, link, message, fix, Severity.WARNING, transient=False)


def missing_mirrors(
    cluster: Cluster, health: Health, names: Mapping[str, str], explained: Collection[tuple[str, str]]
) -> Iterator[Symptom]:
    missing: dict[str, list[str]] = {}
    for host, state in cluster.read_hosts.items():
        # A kubelet that is down makes none, and is reported for that.
        if state.kubelet.joined and host in names and DOWN not in faults(known(cluster.nodes)[names[host]]):
            for pod in state.static_pod_names:
                if f"{pod}-{names[host]}" not in health.mirrors and (host, pod) not in explained:
                    missing.setdefault(pod, []).append(host)
            for broken in unknowns(*state.static_pods.values()):
                message, fix = "The kubelet cannot run a static pod.", "Mend the manifest, or move it away."
                yield Symptom(NO_MIRROR, [host], f"on {{}}, {broken.reason}", message, fix, transient=False)
    by_hosts: dict[tuple[str, ...], list[str]] = {}
    for pod, hosts in missing.items():
        by_hosts.setdefault(tuple(hosts), []).append(pod)
    for sharing, pods in by_hosts.items():
        refusal = saying(health.log_of(sharing[0], f"mirror:{pods[0]}"), "the kubelet")
        yield Symptom(
            NO_MIRROR,
            list(sharing),
            f"on {{}}, the API has no mirror pod of {', '.join(pods)}{refusal}",
            "A static pod is not in the API. It may well run, but kubeadm waits for its mirror at the next upgrade.",
            "Exempt mirror pods from the webhook or policy that refuses or alters them. The kubelet's log names it:\n"
            "  journalctl -u kubelet | grep -i 'mirror pod'",
        )


SERVER_NOT_READY, STALE = "upgrade.server_not_ready", "upgrade.server_stale"
_LOG = "  crictl logs $(crictl ps -a -q --latest --name kube-apiserver)"
_RESTART = "  crictl stop $(crictl ps -q --name kube-apiserver)"
# By a word in the name of a check of /readyz.
_ADVICE = {
    "kms": "Its KMS plugin does not answer. If the plugin is not running and its socket file is left from before, "
    "delete that file and start the plugin. Restart no other control-plane host until then. The server's log:",
    "etcd": "It cannot use etcd; see upgrade.etcd_health. The server's log:",
}


def why_it_is_down(cluster: Cluster, host: str, pod: str) -> str:
    """Return the end of a sentence on a pod, as namespace/name, with what the host's logs say of it."""
    health = known(cluster.health)
    return saying(health.log_of(host, f"{KUBELET}:{pod}"), "the kubelet") or saying(health.log_of(host, pod))


def _not_ready(host: str, server: ServerState, why: str) -> Symptom:
    problem = server.problem or "it gives no reason"
    words = (advice for word, advice in _ADVICE.items() if problem.startswith("/readyz") and word in problem)
    advice = next(words, "Mend what that line names. The whole log:" if why else "On the host, read the server's log:")
    link = f"on {{}}, {problem}{why}"
    return Symptom(SERVER_NOT_READY, [host], link, "The API server is not ready.", f"{advice}\n{_LOG}")


def _stale(cluster: Cluster, host: str, server: ServerState) -> Iterator[Symptom]:
    running, planned = parse_version(server.version), cluster.api_servers.get(host, StaticPod()).version
    differences = [f"--{name}" for name in server.differing if not is_encryption_flag(name)]
    if running and planned and running != planned:
        differences.insert(0, f"its version, {running} for {planned}")
    if differences:
        yield Symptom(
            STALE,
            [host],
            f"on {{}}, the process differs from its static pod in {listed(differences)}",
            "The API server does not run as its static pod says. What is on disk is untried until its next restart.",
            "The kubelet has not taken the file: look for an error in its log, and for a second copy of the manifest "
            "in the same folder. Then, one host at a time:\n  systemctl restart kubelet",
        )
    elif server.newer:
        yield key_about_to_be_lost(cluster, host, server) or Symptom(
            STALE,
            [host],
            f"on {{}}, {listed(server.newer)} changed after the process started",
            "The API server reads this file only when it starts, so a change in it is not in effect, and untried.",
            f"Restart it, one host at a time:\n{_RESTART}",
            Severity.WARNING,
            transient=False,
        )


def server_symptoms(cluster: Cluster, health: Health) -> Iterator[Symptom]:
    for host, server in health.servers.items():
        if isinstance(server, Unknown):
            continue
        if server.ready:
            yield from _stale(cluster, host, server)
        elif server.can_be_asked:
            pod = cluster.api_servers.get(host, StaticPod()).name
            yield _not_ready(host, server, why_it_is_down(cluster, host, pod))


BLOCKED, REFUSED = "upgrade.kubelet_blocked", "upgrade.pods_refused"
POD_SECURITY = re.compile(r'violates PodSecurity "(\w+):[^"]*": *(.*)', re.DOTALL)


class AllowLists:
    """Blames the kubelets' allow-lists. They share one symptom, which grows as it is found to explain others."""

    def __init__(self, cluster: Cluster, run: Run, names: Mapping[str, str]) -> None:
        self._cluster, self._run = cluster, run
        self._kubelets = {name: host.kubelet for name, host in cluster.read_hosts.items()}
        self._hosts = {node: host for host, node in names.items() if host in self._kubelets}
        self._symptom = Symptom(
            BLOCKED, [], "", "The kubelet's allow-list blocks what it must reach.", "", transient=False
        )
        self._blocked: dict[str, dict[str, None]] = {}

    def _blocking(self, node: str, addresses: tuple[str, ...]) -> Symptom | None:
        host = self._hosts.get(node)
        rules = self._kubelets[host].address_filter if host else None
        blocked = [address for address in addresses if rules and networks_of(address) and not rules.passes(address)]
        if not (host and blocked):
            return None
        self._blocked.setdefault(host, {}).update(dict.fromkeys(blocked))
        return self._symptom

    def blocking_probes(self, pod: UnreadyPod) -> Symptom | None:
        """Return the symptom if the pod's probes are blocked. A blocked liveness probe looks like a crash."""
        return self._blocking(pod.node, pod.probed) if pod.state in ("Running", "CrashLoopBackOff") else None

    def blocking_api(self, node: str) -> Symptom | None:
        endpoint = self._kubelets[self._hosts[node]].api_host if node in self._hosts else None
        return self._blocking(node, (endpoint,)) if endpoint else None

    def _peers(self, blocked: list[str]) -> Iterator[Peer]:
        nodes, stored = known(self._cluster.nodes).values(), self._cluster.kubeadm_config
        yield from (Peer(LOOPBACK, "127.0.0.1"), Peer(NODE_DNS, "169.254.25.10"))
        ranges = [cidr for node in nodes for cidr in node.pod_ranges]
        if isinstance(stored, KubeadmConfig) and isinstance(stored.networking, dict):
            ranges = list(stored.pod_ranges) or ranges
        yield from (Peer(PODS, cidr) for cidr in ranges)
        yield from (Peer(NODES, address) for node in nodes for address in node.addresses("InternalIP"))
        endpoints = (kubelet.api_host for kubelet in self._kubelets.values() if kubelet.api_host)
        yield from (Peer(API, address) for address in endpoints if networks_of(address))
        pod_networks = [network for cidr in ranges for network in networks_of(cidr)]
        for address in blocked:
            if not any(networks_of(address)[0].network_address in network for network in pod_networks):
                yield Peer(PODS, address)

    def symptoms(self) -> Iterator[Symptom]:
        if not self._blocked:
            return
        addresses = unique(address for blocked in self._blocked.values() for address in blocked)
        filters = [state.address_filter for state in self._kubelets.values() if state.address_filter]
        value = corrected(filters, self._peers(addresses))
        self._symptom.subjects = list(self._blocked)
        self._symptom.link = f"on {{}}, IPAddressAllow of kubelet.service lacks {listed(addresses)}"
        self._symptom.fix = self._run.advice.kubelet_allow_list(value)
        yield self._symptom


def refusal_symptom(unready: UnreadyWorkload, cluster: Cluster) -> Symptom:
    workload = unready.workload
    namespace, match = workload.namespace, POD_SECURITY.search(unready.refusal)
    kubectl = f"kubectl -n {shlex.quote(namespace)}"
    # A controller that was refused waits ever longer before it tries again.
    retry = f"  {kubectl} rollout restart {workload.kind.lower()} {shlex.quote(workload.name)}"
    if not match:
        reason = re.sub(r'^(Error creating: )?(pods "[^"]*" is forbidden: )?', "", unready.refusal)
        message, fix = "The API refuses to create a system workload's pods.", f"Remove that obstacle, then:\n{retry}"
        return Symptom(REFUSED, [namespace], f"in {{}}, the API refuses pods: {reason}", message, fix)
    level, labels = match.group(1), known(cluster.namespaces).get(namespace, Namespace(namespace)).labels
    config = attempted(running_pod_security, cluster, cluster.oldest_version)
    standard = None if isinstance(config, Unknown) else config.standard(namespace, labels)
    if standard and standard.level != level:
        message, fix = "PodSecurity refused a system workload's pods until just now.", f"Have it try again:\n{retry}"
        return Symptom(REFUSED, [namespace], f"PodSecurity enforced {level} in {{}}", message, fix)
    default = "as the default of the API server's admission configuration"
    origin = "by the namespace's label" if ENFORCE in labels else default
    controls = re.sub(r" \(.*", "", re.sub(r" \([^()]*\)", "", match.group(2)), flags=re.DOTALL)
    return Symptom(
        REFUSED,
        [namespace],
        f"PodSecurity enforces {level} in {{}}, {origin}, and refuses: {controls}",
        "PodSecurity refuses the pods of a system workload.",
        "Let the namespace run them:\n"
        f"  kubectl label --overwrite namespace {shlex.quote(namespace)} {ENFORCE}=privileged\n{retry}",
        transient=False,
    )
