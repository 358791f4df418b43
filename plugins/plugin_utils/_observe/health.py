"""Takes one look at whether the cluster works."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Union

from .._analysis.diagnosis.diagnosis import hosts_in_doubt
from .._analysis.diagnosis.programs import KUBELET, programs_of
from .._base.errors import NOT_READ, Unknown, known
from .._base.text import unique
from .._kube.documents import Json, split_list
from .._kube.kubeadm_config import KUBEADM, PROGRAMS
from .._kube.logs import quoted
from .._kube.releases import kubernetes_fact
from .._kube.static_pod import APISERVER, StaticPod
from .._kube.workload import Workload
from .._model.cluster import Cluster
from .._model.health import Crash, Health, Lapse, ServerState, ServerTokens, UnreadyPod, UnreadyWorkload
from .._model.layout import Layout
from .._model.programs import Programs, Unit
from .._model.run import Run, node_names
from .._transport.fleet import Fleet, HostFailure, Request
from .api import Api, ApiRequest, config_map
from .hosts import RUNNING_PROGRAMS, programs_from, tokens_from
from .objects import LIST_NAMESPACES, LIST_NODES, apiservices_from, with_replies

Servers = dict[str, Union[ServerState, Unknown]]
# An API server that has run for this long has loaded all that it will, and no pause between two looks is as long.
_WARM_SECONDS = 120
# A kubelet renews its lease every ten seconds, and a leader every two.
_LONGEST_RENEWAL = 40
_MAX_WATCHED = 100


def _with_tuples(reply: Json) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in reply.items()}


def _unready_pod(reply: Json) -> UnreadyPod:
    return UnreadyPod(**{**_with_tuples(reply), "detail": quoted(reply["detail"])})


def _crash(reply: Json) -> Crash:
    return Crash(**{**reply, "probe": quoted(reply.get("probe", ""))})


def _server(host: str, reply: Any, tried: ServerState | None) -> ServerState | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    given = reply.get("tokens")
    if tried and reply["ready"] and not given:
        return replace(ServerState(**_with_tuples(reply)), tokens=tried.tokens, forbidden=tried.forbidden)
    tokens: ServerTokens | Unknown = NOT_READ
    if given and "problem" in given:
        tokens = Unknown(given["problem"], host)
    elif given:
        tokens = ServerTokens(**{**_with_tuples(given), "signs": given["signs"] and tokens_from(given["signs"])})
    return ServerState(**{**_with_tuples(reply), "tokens": tokens})


def _unready_workload(reply: Json) -> UnreadyWorkload:
    pods = tuple(map(_unready_pod, reply["pods"]))
    workload = Workload(reply["kind"], reply["object"])
    return UnreadyWorkload(workload, reply["wanted"], reply["ready"], reply["seen"], reply["refusal"], pods)


def _tried(cluster: Cluster, host: str) -> ServerState | None:
    """Return an earlier look at an API server, if what it showed of tokens and rights holds until a restart."""
    server = None if isinstance(cluster.health, Unknown) else cluster.health.servers.get(host)
    if not isinstance(server, ServerState) or isinstance(server.tokens, Unknown) or server.forbidden != {}:
        return None
    return server if not isinstance(server.age, Unknown) and server.age > _WARM_SECONDS else None


def _server_request(layout: Layout, host: str, pod: StaticPod, tried: ServerState | None) -> Request:
    named = (path for flag in kubernetes_fact("read_at_start") for path in split_list(pod.flags.get(flag)))
    files = sorted(set(filter(None, map(pod.on_host, named))))
    key_files = list(filter(None, map(pod.on_host, split_list(pod.flags.get("service-account-key-file")))))
    server, age = layout.own_server(host, pod), tried and tried.age
    return Request("server_state", server=server, flags=pod.flags, files=files, key_files=key_files, tried_at_age=age)


def _with_restarts_seen(now: Programs | Unknown, earlier: Programs) -> Programs | Unknown:
    """Count the restarts of the programs that systemd does not run."""
    before = {unit.name: unit for unit in earlier.units}

    def counted(unit: Unit) -> Unit:
        old = before.get(unit.name)
        if old is None or not old.process or unit.state != "inactive":
            return unit
        process = unit.process or old.process
        return replace(unit, process=process, restarts=old.restarts + (process != old.process))

    return now if isinstance(now, Unknown) else replace(now, units=tuple(map(counted, now.units)))


def _ask_hosts(fleet: Fleet, layout: Layout, run: Run, timeout: float, again: bool) -> tuple[Cluster, Servers]:
    """Ask the API servers how they are. The programs came with the first batch, and are read again where in doubt."""
    cluster = run.cluster
    requests: dict[str, dict[str, Request]] = {}
    for host, pod in cluster.api_servers.items():
        if host not in run.operation.removed:
            requests[host] = {"server": _server_request(layout, host, pod, _tried(cluster, host))}
    for host in unique([*requests, *hosts_in_doubt(cluster, run)]) if again else ():
        if host in cluster.read_hosts:
            requests.setdefault(host, {})["programs"] = RUNNING_PROGRAMS
    hosts, servers = dict(cluster.hosts), {}
    for host, replies in fleet.ask_by_name(requests, timeout).items():
        if "server" in replies:
            servers[host] = _server(host, replies["server"], _tried(cluster, host))
        if "programs" in replies:
            read = cluster.read_hosts[host]
            programs = programs_from(host, replies["programs"], read.static_pods)
            hosts[host] = replace(read, programs=_with_restarts_seen(programs, programs_of(read)))
    return replace(cluster, hosts=hosts), servers


def _real_nodes(run: Run) -> dict[str, str]:
    """Return the Ready nodes, by host. An image has no kubelet, and its address is not to be contacted."""
    cluster = run.cluster
    machines = [name for name, host in cluster.read_hosts.items() if programs_of(host).runs(KUBELET)]
    return {host: name for host, name in node_names(machines, cluster, run).items() if known(cluster.nodes)[name].ready}


def _elections(cluster: Cluster) -> dict[str, Json]:
    """Return where the controller manager and the scheduler keep their leaders' leases."""
    pods = [one for one in cluster.control_plane_pods() if not isinstance(one, Unknown)]
    found = {}
    for program in (program for program in PROGRAMS if program != APISERVER):
        flags = next((one.pod.flags for one in pods if one.program == program), {})
        found[program] = {
            "namespace": flags.get("leader-elect-resource-namespace", "kube-system"),
            "name": flags.get("leader-elect-resource-name", program),
            "may_rename": "config" in flags,
        }
    return found


def _watched_pods(earlier: Health) -> list[str] | None:
    """Return the pods of workloads that may have crashed since the last look. None if none has seen them all."""
    if isinstance(earlier.workloads, Unknown) or isinstance(earlier.crashes, Unknown):
        return None
    crashed = (label for label, crash in earlier.crashes.items() if crash.owner)
    unready = (f"{one.workload.namespace}/{pod.name}" for one in earlier.workloads for pod in one.pods)
    return unique([*crashed, *unready])[:_MAX_WATCHED]


def _lapses(stale: Mapping[str, Json], earlier: Mapping[str, Lapse]) -> dict[str, Lapse]:
    found = dict(earlier)
    for name, lease in stale.items():
        if name not in earlier or earlier[name].renewed != lease["renewed"]:
            found[name] = Lapse(lease["renewed"], lease["age"], has_moved=name in earlier)
    return found


def _standing_still(stale: Mapping[str, Json], lapses: Mapping[str, Lapse]) -> dict[str, float | None]:
    """A lease that moves between two looks only seems old, by a clock that is ahead."""
    return {
        name: lease["age"]
        for name, lease in stale.items()
        if not lapses[name].has_moved or not lease["age"] or lease["age"] - (lapses[name].age or 0) > _LONGEST_RENEWAL
    }


def look_at_health(fleet: Fleet, layout: Layout, run: Run, timeout: float, again: bool = False) -> Cluster:
    """Return the cluster with its health, but for the logs.

    `again` also reads the objects anew that change as a cluster settles, and leaves out what is costly and was well.
    """
    cluster, servers = _ask_hosts(fleet, layout, run, timeout, again)
    earlier = known(cluster.health) if again else Health()
    nodes = _real_nodes(run)
    in_doubt = set(hosts_in_doubt(run.cluster, run) if again else ())
    to_call = (name for host, name in nodes.items() if host in in_doubt or name not in earlier.reached)
    static = {name.partition("/")[0] for host in cluster.read_hosts.values() for name in host.static_pod_names}
    scope = {
        "namespaces": kubernetes_fact("system_namespaces"),
        "static_namespaces": sorted(static),
        "kubelets": list(to_call) if run.options.sends_probes else [],
        "leased_nodes": list(nodes.values()),
        "elections": _elections(cluster),
        "watched": _watched_pods(earlier),
    }
    cluster, reply = _ask_api(fleet, layout, cluster, servers, scope, timeout, again)
    if isinstance(reply, Unknown):
        return replace(cluster, health=Health(servers, reply))
    # Nothing needs to run beside an image's API server.
    is_real = any(programs_of(host).is_machine for name, host in cluster.read_hosts.items() if name in servers)
    leaderless = {program: lease for program, lease in reply["leaderless"].items() if lease["renewed"] or is_real}
    lapses = _lapses({**reply["stale_leases"], **leaderless}, earlier.lapses)
    stored = reply["secret_tokens"]
    health = Health(
        servers,
        tuple(map(_unready_workload, reply["workloads"])),
        {name: pod and _unready_pod(pod) for name, pod in reply["mirrors"].items()},
        ages=reply["ages"],
        crashes={name: _crash(crash) for name, crash in reply["crashes"].items()},
        stale_leases=_standing_still(reply["stale_leases"], lapses),
        leaderless=_standing_still(leaderless, lapses),
        lapses=lapses,
        reached=earlier.reached.union(scope["kubelets"]).difference(reply["unreached"]),
        unreached={node: quoted(problem) for node, problem in reply["unreached"].items()},
        secret_tokens=earlier.secret_tokens if stored is None else tuple(map(tokens_from, stored)),
    )
    return replace(cluster, health=health, unavailable_apiservices=apiservices_from(reply["apiservices"]))


def _ask_api(
    fleet: Fleet, layout: Layout, cluster: Cluster, servers: Servers, scope: Json, timeout: float, again: bool
) -> tuple[Cluster, Any]:
    # The servers may have come up since the control plane was read.
    ready = {host for host, server in servers.items() if isinstance(server, ServerState) and server.ready}
    members = [
        replace(member, server=replace(member.server, ready=True, answers=True)) if member.name in ready else member
        for member in cluster.installed
    ]
    requests: dict[str, ApiRequest] = {"health": ("cluster_health", scope)}
    if again or isinstance(cluster.nodes, Unknown):
        requests.update(nodes=LIST_NODES, namespaces=LIST_NAMESPACES)
    if isinstance(cluster.kubeadm_config, Unknown):
        requests["kubeadm_config"] = config_map(KUBEADM)
    answers = Api.through(fleet, layout, members, timeout).ask(requests)
    return with_replies(cluster, answers), answers["health"]
