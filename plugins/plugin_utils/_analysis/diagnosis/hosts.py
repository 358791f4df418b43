"""What the hosts themselves show: units, processes and logs. Most of it needs no API."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping

from ..._base.errors import Unknown, known
from ..._kube.address_filter import networks_of
from ..._kube.flags import GO_TRUE
from ..._kube.node import Node
from ..._kube.static_pod import APISERVER
from ..._model.cluster import Cluster
from ..._model.health import ServerState, UnreadyPod
from ..._model.run import Run
from .chains import Symptom
from .loops import PodLoops, watched_units
from .programs import (
    ETCD,
    KUBELET,
    LOOP,
    MEND,
    RUNTIME_UNITS,
    disabled_units,
    needed_units,
    programs_of,
    rival_manifests,
    saying,
    stale_processes,
    unit_symptoms,
)
from .symptoms import NO_MIRROR, NOT_LOADED, SERVER_NOT_READY, STALE, AllowLists, why_it_is_down

WORKLOAD, IDLE = "upgrade.workload_down", "upgrade.controller_idle"
# The static pods that give a kubelet the API on its host's loopback address.
_BALANCER = re.compile(r"nginx|haproxy|kube-vip|envoy|balancer")


class HostFaults:
    def __init__(self, cluster: Cluster, run: Run, names: Mapping[str, str], allow_lists: AllowLists) -> None:
        self._cluster, self._run, self._health = cluster, run, known(cluster.health)
        self._nodes = cluster.nodes if isinstance(cluster.nodes, dict) else {}
        self._names, self._hosts = names, {node: host for host, node in names.items()}
        self._allow_lists = allow_lists
        self.pod_loops = PodLoops(cluster, run, self._hosts)
        # By host, then by unit.
        self._of_units = {
            name: unit_symptoms(cluster, host, self._nodes.get(self._names.get(name, "")))
            for name, host in cluster.read_hosts.items()
        }
        # By host.
        self.of_servers: dict[str, Symptom] = {}
        # By host and namespace/name: the static pods that are down by what the host says, whatever the API shows.
        self.of_stopped: dict[tuple[str, str], Symptom] = {}

    def beside(self, of_servers: list[Symptom]) -> list[Symptom]:
        """Return the symptoms of units and processes, and make them the causes of the API servers' where they are."""
        self.of_servers = {one.subjects[0]: one for one in of_servers if one.check == SERVER_NOT_READY}
        for host, symptom in self.of_servers.items():
            symptom.causes += self._causes_of_server(host, symptom)
        of_units = [symptom for of_host in self._of_units.values() for symptom in of_host.values()]
        return [*of_units, *self._files_and_boot(of_servers)]

    def _files_and_boot(self, of_servers: list[Symptom]) -> list[Symptom]:
        hosts = self._cluster.read_hosts
        rivals = {name: rival_manifests(host) for name, host in hosts.items()}
        for stale in (one for one in of_servers if one.check == STALE and one.transient):
            stale.causes += filter(None, [rivals.get(stale.subjects[0], {}).get(APISERVER)])
        found = [symptom for of_host in rivals.values() for symptom in of_host.values()]
        for name, host in hosts.items():
            found += disabled_units(host, self._nodes.get(self._names.get(name, "")))
        return [*found, *stale_processes(self._cluster, rivals)]

    def unit_fault(self, host: str, *units: str) -> Symptom | None:
        of_host = self._of_units.get(host, {})
        return next((of_host[unit] for unit in units if unit in of_host), None)

    def network_fault(self, node: str) -> str:
        read = self._cluster.read_hosts.get(self._hosts.get(node, ""))
        return (programs_of(read).network_fault or "") if read else ""

    def why_no_network(self, node: Node) -> str:
        read = self._cluster.read_hosts.get(self._hosts.get(node.name, ""))
        is_containerd = read and programs_of(read).runs("containerd") and node.runtime.startswith("containerd:")
        is_sound = read and programs_of(read).network_fault == ""
        return NOT_LOADED if is_containerd and is_sound else self.network_fault(node.name)

    def why(self, pod: UnreadyPod, source: str) -> str:
        """Return the end of a sentence on a pod, with the cause that the API or its host gives."""
        in_logs = why_it_is_down(self._cluster, self._hosts.get(pod.node, ""), source)
        # A program that is killed over its probe ends as if it were stopped, and its log may not say why.
        if probe := self.pod_loops.probe_of(f"{source.partition('/')[0]}/{pod.name}"):
            return f"; the kubelet kills it: {probe}{in_logs}"
        # A probe that fails is only a symptom.
        return (in_logs if " probe " in pod.why else "") or saying(pod.why, "the kubelet") or in_logs

    def _stopped_pod(self, host: str, pod: str, why: str) -> Symptom:
        name = pod.partition("/")[2]
        fix = f"On the host, read why:\n  journalctl -u kubelet | grep {shlex.quote(name)}"
        if why:
            fix = "Mend what that line names. The kubelet then starts the pod by itself, within five minutes."
        link = f"on {{}}, the static pod {pod} does not run{why}"
        return self.of_stopped.setdefault((host, pod), Symptom(WORKLOAD, [host], link, "A static pod is down.", fix))

    def _causes_of_server(self, host: str, symptom: Symptom) -> list[Symptom]:
        read, server = self._cluster.read_hosts.get(host), self._health.servers[host]
        if read is None or isinstance(server, Unknown):
            return []
        # Without these two nothing starts it. One that runs does not need them.
        starter = self.unit_fault(host, KUBELET, *RUNTIME_UNITS) if isinstance(server.age, Unknown) else None
        causes = [starter] if starter else []
        # A server that ends over something else does so with etcd too.
        if not re.search(r"etcd|:2379|storage", symptom.link) and " says: " in symptom.link:
            return causes
        causes += filter(None, (self.unit_fault(member, ETCD) for member in self._of_units))
        pod = next((pod for pod in read.static_pod_names if pod.endswith(f"/{ETCD}")), None)
        if pod and programs_of(read).lacks(ETCD):
            causes.append(self._stopped_pod(host, pod, why_it_is_down(self._cluster, host, pod)))
            causes[-1].causes += [starter] if starter else []
        return causes

    def _balancer_fault(self, host: str) -> Symptom | None:
        """Return the fault of the static pod through which a kubelet reaches the API."""
        for pod in filter(_BALANCER.search, self._cluster.read_hosts[host].static_pod_names):
            mirror = self._health.mirrors.get(f"{pod}-{self._names.get(host)}")
            # The API marks every pod of a silent node as not ready, so only a container that waits is evidence.
            waits = mirror is not None and mirror.state not in ("Running", "Pending", "Unknown")
            why = saying(self._health.log_of(host, f"{KUBELET}:{pod}"), "the kubelet")
            if mirror and waits and not why:
                why = f" ({mirror.state}){self.why(mirror, pod)}"
            if why:
                stopped = self._stopped_pod(host, pod, why)
                stopped.message = "The static pod through which the kubelet reaches the API is down."
                return stopped
        return None

    def cause_of_silence(self, host: str) -> Symptom | None:
        """Return why a host's kubelet does not report its node as Ready."""
        read = self._cluster.read_hosts.get(host)
        if read is None:
            return None
        cause = self.unit_fault(host, KUBELET, *RUNTIME_UNITS)
        cause = cause or self._allow_lists.blocking_api(self._names.get(host, ""))
        endpoint = read.kubelet.api_host or ""
        if cause is None and (endpoint == "localhost" or any(one.is_loopback for one in networks_of(endpoint))):
            cause = self._balancer_fault(host) or (self.of_servers.get(host) if programs_of(read).is_machine else None)
        return cause

    def watched(self) -> list[Symptom]:
        hosts = self._cluster.read_hosts
        units = {name: needed_units(host, self._nodes.get(self._names.get(name, ""))) for name, host in hosts.items()}
        return [*watched_units(units, self._health.waited), *self.pod_loops.watched()]

    def idle_controllers(self, earlier: list[Symptom]) -> list[Symptom]:
        forbidden = list(self._without_rights())
        for symptom in (one for one in earlier if one.check in (WORKLOAD, LOOP)):
            symptom.causes += [cause for cause in forbidden if cause.subjects[0] in " ".join(symptom.subjects)]
        return [*forbidden, *self._leaderless([*earlier, *forbidden])]

    def _without_rights(self) -> Iterator[Symptom]:
        lacking: dict[str, str] = {}
        for server in self._health.servers.values():
            if isinstance(server, ServerState) and not isinstance(server.forbidden, Unknown):
                lacking.update(server.forbidden)
        for program, right in lacking.items():
            if any(host.manifest_of(program) for host in self._cluster.read_hosts.values()):
                yield Symptom(
                    IDLE,
                    [program],
                    f"the user system:{{}} cannot {right}",
                    f"{program} has lost its rights in the API. It may be ready, but does no work.",
                    f"Restore the ClusterRole and the ClusterRoleBinding system:{program}. An API server does that as "
                    "it starts, unless their annotation rbac.authorization.kubernetes.io/autoupdate is false.",
                    transient=False,
                )

    def _leaderless(self, earlier: list[Symptom]) -> Iterator[Symptom]:
        """Yield the controllers of which none is at work, although they may run and be ready."""
        leases = self._health.leaderless
        pods = [pod for pod in self._cluster.control_plane_pods() if not isinstance(pod, Unknown)]
        for program, age in () if isinstance(leases, Unknown) else leases.items():
            own = [one for one in pods if one.program == program]
            electing = [one for one in own if one.pod.flags.get("leader-elect", "true") in GO_TRUE]
            is_seen = any(programs_of(host).is_machine for host in self._cluster.read_hosts.values())
            if not electing and (own or not is_seen):
                continue
            known_faults = (one for one in earlier if one.check in (WORKLOAD, LOOP, NO_MIRROR, IDLE))
            causes = [one for one in known_faults if program in one.text]
            logs = (why_it_is_down(self._cluster, one.host, one.pod.name) for one in electing)
            why = next(filter(None, logs), "") if own else ", and no control-plane host has its static pod"
            symptom = Symptom(
                IDLE,
                [program],
                f"no {{}} {'has taken' if age is None else 'renews'} its leader's lease{'' if causes else why}",
                f"No {program} is at work.",
                f"{MEND if why else 'Read why:'}\n  kubectl -n kube-system logs -l component={program}",
                causes=causes,
            )
            yield symptom
