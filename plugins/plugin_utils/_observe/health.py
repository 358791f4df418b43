"""Takes one look at whether the cluster works."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .._base.errors import Unknown
from .._kube.documents import Json, split_list
from .._kube.kubeadm_config import KUBEADM
from .._kube.releases import kubernetes_fact
from .._kube.static_pod import StaticPod
from .._kube.workload import Workload
from .._model.cluster import Cluster
from .._model.health import Health, ServerState, UnreadyPod, UnreadyWorkload
from .._model.layout import Layout
from .._model.run import Run
from .._transport.fleet import Fleet, HostFailure, Request
from .api import Api, ApiRequest, config_map
from .objects import LIST_NAMESPACES, LIST_NODES, apiservices_from, with_replies


def _with_tuples(reply: Json) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in reply.items()}


def _unready_workload(reply: Json) -> UnreadyWorkload:
    pods = tuple(UnreadyPod(**_with_tuples(pod)) for pod in reply["pods"])
    workload = Workload(reply["kind"], reply["object"])
    return UnreadyWorkload(workload, reply["wanted"], reply["ready"], reply["seen"], reply["refusal"], pods)


def _server_request(layout: Layout, host: str, pod: StaticPod) -> Request:
    named = (path for flag in kubernetes_fact("read_at_start") for path in split_list(pod.flags.get(flag)))
    files = sorted(set(filter(None, map(pod.on_host, named))))
    return Request("server_state", server=layout.own_server(host, pod), flags=pod.flags, files=files)


def look_at_health(fleet: Fleet, layout: Layout, run: Run, timeout: float, again: bool = False) -> Cluster:
    """Return the cluster with its health. `again` also reads the objects anew that change as a cluster settles."""
    cluster = run.cluster
    staying = {host: pod for host, pod in cluster.api_servers.items() if host not in run.operation.removed}
    replies = fleet.ask({host: [_server_request(layout, host, pod)] for host, pod in staying.items()}, timeout)
    servers = {
        host: Unknown(reply.reason, host) if isinstance(reply, HostFailure) else ServerState(**_with_tuples(reply))
        for host, (reply,) in replies.items()
    }
    # The servers may have come up since the control plane was read.
    ready = {host for host, server in servers.items() if isinstance(server, ServerState) and server.ready}
    members = [
        replace(member, server=replace(member.server, ready=True, answers=True)) if member.name in ready else member
        for member in cluster.installed
    ]
    static = {name.partition("/")[0] for host in cluster.read_hosts.values() for name in host.static_pod_names}
    scope = {"namespaces": kubernetes_fact("system_namespaces"), "static_namespaces": sorted(static)}
    requests: dict[str, ApiRequest] = {"health": ("cluster_health", scope)}
    if again or isinstance(cluster.nodes, Unknown):
        requests.update(nodes=LIST_NODES, namespaces=LIST_NAMESPACES)
    if isinstance(cluster.kubeadm_config, Unknown):
        requests["kubeadm_config"] = config_map(KUBEADM)
    answers = Api.through(fleet, layout, members, timeout).ask(requests)
    cluster, reply = with_replies(cluster, answers), answers["health"]
    if isinstance(reply, Unknown):
        return replace(cluster, health=Health(servers, reply))
    mirrors = {name: pod and UnreadyPod(**_with_tuples(pod)) for name, pod in reply["mirrors"].items()}
    health = Health(servers, tuple(map(_unready_workload, reply["workloads"])), mirrors)
    return replace(cluster, health=health, unavailable_apiservices=apiservices_from(reply["apiservices"]))
