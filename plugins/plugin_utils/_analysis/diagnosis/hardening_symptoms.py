"""Where hardening is the cause: the kubelet's allow-list, and PodSecurity."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping

from ..._base.errors import Unknown, attempted, known
from ..._base.text import listed, unique
from ..._kube.address_filter import API, LOOPBACK, NODE_DNS, NODES, PODS, Peer, corrected, networks_of
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.pod_security import ENFORCE
from ..._model.cluster import Cluster
from ..._model.health import UnreadyPod, UnreadyWorkload
from ..._model.objects import Namespace
from ..._model.run import Run
from ..pod_security import running_pod_security
from .chains import Symptom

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
