"""What a preflight reads from the API, in one module run. What the run cannot touch is not read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._base.errors import Unknown
from .._base.versions import Version, parse_version
from .._installers.kubespray.installer import Kubespray
from .._kube.flags import competing_values
from .._kube.kubeadm_config import KUBEADM, document_in, request_for, section_of, stored_arguments, stored_flags
from .._kube.scheduling import Pod
from .._observe.control_plane import own_server
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector
from ..snapshot.snapshot import ApiRequest, Section
from . import facts
from .flags import is_judged_elsewhere, same, shown
from .hosts import NODES, LiveNode, nodes_from
from .inventory import Inventory
from .obstacles import Obstacles, obstacles_from
from .plan import server_versions, target_of

_T = TypeVar("_T")
_POD = "spec.template.spec"
_PLACEMENT = ("metadata.name", "metadata.namespace", "spec.replicas")
_PLACEMENT_FIELDS = (*_PLACEMENT, f"{_POD}.tolerations", f"{_POD}.nodeSelector", f"{_POD}.affinity.nodeAffinity")


@dataclass(frozen=True)
class Stored:
    """From the ConfigMap kubeadm-config."""

    networking: dict[str, str] = field(default_factory=dict)
    flags: dict[str, dict[str, str]] = field(default_factory=dict)
    # The tag of etcd's image, where it is pinned.
    etcd: Version | None = None
    # Each program and flag that is given different values, with those arguments as they may be printed.
    repeated: tuple[tuple[str, str, tuple[str, ...]], ...] = ()


@dataclass(frozen=True)
class Network:
    # Each under the name of the Kubespray variable that it comes from.
    settings: dict[str, str] = field(default_factory=dict)
    versions: dict[str, Version] = field(default_factory=dict)
    # Calico's, by name.
    pools: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Budget:
    namespace: str
    name: str
    # Those that cannot be evicted, with their nodes.
    pods: dict[str, str]
    # Whether another budget selects them too.
    overlaps: bool = False
    healthy: int = 0
    needed: int = 0
    expected: int = 0
    # Whether an operator owns it or its pods.
    operated: bool = False


@dataclass(frozen=True)
class Placed:
    kind: str
    namespace: str
    name: str
    pod: Pod


@dataclass(frozen=True)
class Live:
    nodes: dict[str, LiveNode] | Unknown = field(default_factory=dict)
    stored: Stored | Unknown | None = None
    network: Network | Unknown = Network()
    obstacles: Obstacles | Unknown = Obstacles()
    budgets: tuple[Budget, ...] | Unknown = ()
    workloads: tuple[Placed, ...] | Unknown = ()
    # By namespace/name: API versions with kinds, or None for a release that cannot be unpacked.
    helm: dict[str, tuple[tuple[str, str], ...] | None] | Unknown = field(default_factory=dict)
    # By API server: the labels of its metric of deprecated requests.
    requested: dict[str, tuple[dict[str, str], ...] | Unknown] = field(default_factory=dict)
    # By control-plane host.
    runc: dict[str, Version] = field(default_factory=dict)


def stored_from(config_map: Any) -> Stored | Unknown | None:
    if config_map is None or isinstance(config_map, Unknown):
        return config_map
    if isinstance(configuration := document_in(config_map, KUBEADM), Unknown):
        return configuration
    texts = {str(key): str(value) for key, value in section_of(configuration, "networking").items()}
    pinned = parse_version(section_of(section_of(configuration, "etcd"), "local").get("imageTag"))
    repeated = tuple(
        (program, flag, tuple(shown(flag, {flag: value}) for value in values))
        for program, arguments in stored_arguments(configuration).items()
        for flag, values in competing_values(arguments).items()
        if not is_judged_elsewhere(flag) and not all(same(values[0], value) for value in values)
    )
    return Stored(texts, stored_flags(configuration), pinned, repeated)


def _network(reply: Mapping[str, Any]) -> Network:
    versions = {name: version for name, tag in reply["tags"].items() if (version := parse_version(tag))}
    return Network(reply["settings"], versions, reply["pools"])


def _placed(deployments: Any, daemons: Any) -> tuple[Placed, ...]:
    return tuple(
        Placed(
            kind,
            item["metadata"]["namespace"],
            item["metadata"]["name"],
            Pod.read(item["spec"]["template"]["spec"], daemon=kind == "DaemonSet"),
        )
        for kind, items in (("Deployment", deployments), ("DaemonSet", daemons))
        for item in items
        if item["spec"].get("replicas") != 0
    )


def _step(collector: Collector) -> tuple[Version, Version] | None:
    """From and to, if the run may reach another minor."""
    now, target = server_versions(collector.snapshot).values(), target_of(collector)
    if not now or not isinstance(target, Version) or collector.installer.operation.name in ("scale", "remove_node"):
        return None
    return (min(now), target) if min(now)[:2] < target[:2] else None


def _is_saved(collector: Collector) -> bool:
    """A saved snapshot may be judged for any upgrade, so it needs all that one would read."""
    return bool(collector.settings["belay_save_snapshot"])


def _listing(path: str, *fields: str) -> ApiRequest:
    return "api_list", {"path": path, "fields": fields}


def _api_requests(collector: Collector) -> dict[str, list[ApiRequest]]:
    installer, step, is_saved = collector.installer, _step(collector), _is_saved(collector)
    requests: dict[str, list[ApiRequest]] = {
        "nodes": [NODES],
        "stored": [request_for(KUBEADM)],
        "obstacles": [("api_obstacles", {})],
    }
    if isinstance(installer, Kubespray):
        requests["network"] = [("network_state", {})]
    if is_saved or installer.operation.name in ("upgrade", "remove_node"):
        selector = ""
        if isinstance(installer, Kubespray) and installer.operation.name != "remove_node":
            selector = Inventory(installer).value("drain_pod_selector", "")
        requests["budgets"] = [("blocking_budgets", {"pod_selector": str(selector)})]
    if is_saved or (step and facts.removed_apis(*step)):
        requests["helm"] = [("helm_releases", {})]
    running = server_versions(collector.snapshot).values()
    if is_saved and running and not step:
        step = min(running), Version(min(running).major, min(running).minor + 1)
    if step and facts.adds_new_taint(*step):
        requests["workloads"] = [
            _listing(f"/apis/apps/v1/{it}", *_PLACEMENT_FIELDS) for it in ("deployments", "daemonsets")
        ]
    return requests


def _first_api(collector: Collector) -> list[ApiRequest]:
    return [request for batch in _api_requests(collector).values() for request in batch]


def _host_requests(collector: Collector) -> dict[str, list[Request]]:
    installer, requests = collector.installer, dict[str, list[Request]]()
    if installer.operation.installer == "openshift3":
        return requests
    steps = _is_saved(collector) or _step(collector) is not None
    for member in collector.snapshot.installed:
        if member.setup and member.name in collector.hosts:
            requests[member.name] = [Request("program_version", name="runc")]
            if steps and member.server.answers:
                server = own_server(installer, member.name, member.setup)
                requests[member.name].append(Request("deprecated_requests", server=server))
    return requests


def _parsed(replies: list[Any], parse: Callable[..., _T]) -> _T | Unknown:
    failures = [reply for reply in replies if isinstance(reply, Unknown)]
    return failures[0] if failures else parse(*replies)


_PARSERS: Mapping[str, Callable[..., Any]] = {
    "nodes": nodes_from,
    "stored": stored_from,
    "obstacles": obstacles_from,
    "network": _network,
    "budgets": lambda reply: tuple(Budget(**it) for it in reply),
    "helm": lambda reply: {name: None if kinds is None else tuple(map(tuple, kinds)) for name, kinds in reply.items()},
    "workloads": _placed,
}


def _read(collector: Collector) -> Live:
    requests = _api_requests(collector)
    replies = iter(collector.ask_api(*_first_api(collector)))
    parts = {name: _parsed([next(replies) for _request in batch], _PARSERS[name]) for name, batch in requests.items()}
    runc, requested = {}, dict[str, Any]()
    for host, (version, *metric) in collector.ask_hosts(_host_requests(collector)).items():
        if found := parse_version(version):
            runc[host] = found
        for reply in metric:
            requested[host] = Unknown(reply.reason, host) if isinstance(reply, HostFailure) else tuple(reply)
    return Live(**parts, requested=requested, runc=runc)


def _collect(collector: Collector) -> Live | Unknown:
    if collector.snapshot.is_first_install or collector.installer.operation.installer == "openshift3":
        return Live()
    # The ConfigMap comes whole, and may hold credentials.
    return collector.observed("upgrade_live", lambda: _read(collector))


LIVE: Section[Live] = Section("upgrade_live", _collect, _host_requests, _first_api)
