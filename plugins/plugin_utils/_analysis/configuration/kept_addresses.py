"""Who goes on calling an address at which a program no longer listens, and what stays in a range that goes."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._base.errors import Unknown
from ..._base.text import listed, unique
from ..._kube.addresses import address_in
from ..._kube.config.formats import Network, network
from ..._kube.endpoint import Endpoint
from ..._kube.kubeadm_config import PROGRAMS
from ..._model.cluster import Cluster
from ..._model.host import ControlPlanePod
from ..._model.rehearsal import Rehearsal, Verb
from ..._model.run import Run
from ..._model.trust import CLUSTER, HostTrust, endpoint
from .host_files import is_image, unit_settings
from .in_effect import Difference, Keeper, builds_pods
from .static_pods import planned_pods

EVERY_ADDRESS = ("0.0.0.0", "::")
LOOPBACK = "127.0.0.1"
_URL = re.compile(r"https?://(?:\[[\da-fA-F:]+\]|[\w.-]+)(?::\d+)?|(?:/[\w.-]+)+\.sock\b")


class Caller(NamedTuple):
    host: str
    # A file or a setting.
    name: str
    url: str
    # Why it has this URL after the run. It follows a comma.
    why: str
    is_idle: bool = False


def _endpoint(url: str) -> Endpoint:
    """A socket has its path for a host, and the port 0."""
    if url.startswith("/"):
        return Endpoint(url.replace("/var/run/", "/run/", 1), 0)
    host, port = endpoint(url)
    return Endpoint(LOOPBACK if host == "localhost" else address_in(host) or host, port)


def _is_on_own_host(called: Endpoint) -> bool:
    return called.is_loopback or called.host.startswith("/")


def _is_for_listening(name: str) -> bool:
    return bool(re.search(r"listen|(^|\.)(address|hosts)$", name))


def _listeners(cluster: Cluster, change: Difference, value: str | None) -> set[Endpoint]:
    """Return where a program listens with this value of a setting, going by the setting's name."""
    if value and _is_for_listening(change.name):
        return set(map(_endpoint, _URL.findall(value)))
    if value and value.isdigit() and change.name.lower().endswith("port"):
        return {Endpoint(EVERY_ADDRESS[0], int(value))}
    if change.name == "--bind-address" and (address := address_in(value)):
        pods = (one for one in cluster.control_plane_pods() if isinstance(one, ControlPlanePod))
        own = (one.pod.flags for one in pods if (one.host, one.program) == (change.host, change.program))
        return {Endpoint(address, int(port)) for flags in own if (port := flags.get("secure-port", "")).isdigit()}
    return set()


def _reaches(caller: Caller, listeners: set[Endpoint], host: str, addresses: set[str]) -> bool:
    """Tell whether a caller gets to a program on `host`, which has these addresses."""
    called = _endpoint(caller.url)
    if not (caller.host == host if _is_on_own_host(called) else called.host in addresses or called in listeners):
        return False
    return any(one.port == called.port and one.host in (called.host, *EVERY_ADDRESS) for one in listeners)


def _in_pods(cluster: Cluster, rehearsal: Rehearsal) -> Iterator[Caller]:
    for live in cluster.control_plane_pods():
        if isinstance(live, ControlPlanePod):
            flags, why = live.pod.flags, "since its static pod stays"
            planned = planned_pods(rehearsal, live.host).get(live.program)
            if planned and builds_pods(rehearsal, live.host):
                flags, why = planned.flags, "which the run writes again"
            for flag, value in flags.items():
                yield from (Caller(live.host, f"--{flag} of {live.program}", url, why) for url in _URL.findall(value))


def _in_kubeconfigs(cluster: Cluster, rehearsal: Rehearsal) -> Iterator[Caller]:
    for host, trust in cluster.certificates.items():
        touched = {one.target for one in rehearsal.actions_on(host, Verb.WRITES, Verb.MAY_CHANGE, Verb.REMOVES)}
        for config in trust.kubeconfigs if isinstance(trust, HostTrust) else ():
            if config.server and config.path not in touched:
                yield Caller(host, config.path, config.server, "since the run does not write it", config.dormant)


@functools.lru_cache(maxsize=1)
def _after_the_run(cluster: Cluster, rehearsal: Rehearsal) -> list[Caller]:
    """Return every URL and socket that a static pod, a kubeconfig or the program of a unit will be set to call."""
    callers = [*_in_pods(cluster, rehearsal), *_in_kubeconfigs(cluster, rehearsal)]
    for host in rehearsal.groups:
        for program, name, value in unit_settings(rehearsal, host):
            urls = () if _is_for_listening(name) else _URL.findall(str(value))
            callers += (Caller(host, f"{name} of {program}", url, "which the run writes again") for url in urls)
    return callers


@functools.lru_cache(maxsize=1)
def _in_the_run(rehearsal: Rehearsal) -> list[Caller]:
    """Return every URL that a task is sure to call or to write."""
    texts = [(one.place, one.hosts, str(list(one.arguments.values()))) for one in rehearsal.calls if not one.doubt]
    texts += ((one.place, one.hosts, one.content.text) for one in rehearsal.actions if one.content and not one.doubt)
    return [
        Caller(host, place, url, "")
        for place, hosts, text in texts
        for url in unique(_URL.findall(text))
        for host in hosts
    ]


def _members(run: Run, change: Difference, old: set[Endpoint], new: set[Endpoint]) -> Iterator[Keeper]:
    """etcd's list of members has the URLs with which they joined, and those are among the old ones."""
    is_alone = len(run.etcd) == 1
    for one in sorted(old):
        same_port = [other.host for other in new if other.port == one.port]
        stays = same_port and (one.host in EVERY_ADDRESS or {one.host, *EVERY_ADDRESS} & {*same_port})
        if not stays and (is_alone or not _is_on_own_host(one)):
            sentence = f"etcd's list of members keeps {one}, and the others go on calling that"
            yield Keeper(sentence, is_risk=is_alone)


def callers_left(cluster: Cluster, run: Run, rehearsal: Rehearsal, change: Difference) -> Iterator[Keeper | Unknown]:
    """Yield who will call a program where it does not listen, because only one of the two takes the change."""
    old, new = (_listeners(cluster, change, value) for value in (change.before, change.after))
    if not (old and new) or old == new:
        return
    pod = cluster.api_servers.get(change.host)
    stated = (change.host, *run.addresses_of(change.host), pod.flags.get("advertise-address", "") if pod else "")
    own = (change.host, {address_in(one) or one for one in stated})
    if not change.is_applied:
        if is_image(cluster, change.host):
            # Its server has an address of the loopback network to itself, which stands for all of its host's.
            apart = [one for one in old if one.is_loopback and one.host not in (LOOPBACK, "::1")]
            old |= {Endpoint(EVERY_ADDRESS[0], one.port) for one in apart}
        early = (one for one in _in_the_run(rehearsal) if _reaches(one, new, *own) and not _reaches(one, old, *own))
        if first := next(early, None):
            yield Keeper(f"its static pod stays as it is, but {first.name} already uses {first.url}")
        return
    if change.name == "--listen-peer-urls":
        yield from _members(run, change, old, new)
    hosts: dict[Caller, list[str]] = {}
    for caller in _after_the_run(cluster, rehearsal):
        if _reaches(caller, old, *own) and not _reaches(caller, new, *own):
            hosts.setdefault(caller._replace(host=""), []).append(caller.host)
    for caller, names in hosts.items():
        where = "" if names == [CLUSTER] else f" on {listed(names)}"
        yield Keeper(f"{caller.name}{where} keeps {caller.url}, {caller.why}", is_risk=caller.is_idle)
    if change.program in PROGRAMS:  # Only their callers have kubeconfigs.
        yield from (trust for trust in cluster.certificates.values() if isinstance(trust, Unknown))


def _ranges(text: str | None) -> list[Network]:
    return [found for entry in (text or "").split(",") if (found := network(entry.strip()))]


def _lies_in(own: Network, ranges: list[Network]) -> bool:
    return any(own.network_address in one and own.prefixlen >= one.prefixlen for one in ranges)


def left_outside(cluster: Cluster, change: Difference) -> Iterator[Keeper | Unknown]:
    """Yield the objects whose addresses come from a range of the control plane, and lie outside its new one."""
    old, new = _ranges(change.before), _ranges(change.after)
    if not (old and new and change.program in PROGRAMS and change.settings):
        return
    if isinstance(cluster.nodes, Unknown):
        yield cluster.nodes
    nodes = {} if isinstance(cluster.nodes, Unknown) else cluster.nodes
    holders = {(f"the Node {name}", text) for name, node in nodes.items() for text in node.pod_ranges}
    for trust in cluster.certificates.values():
        if isinstance(trust, HostTrust) and (address := trust.service_address):
            holders.add(("the Service kubernetes", f"{address}/{128 if ':' in address else 32}"))
    outside = [
        f"{holder} keeps {text.removesuffix('/32').removesuffix('/128')}"
        for holder, text in sorted(holders)
        if (own := network(text)) and _lies_in(own, old) and not _lies_in(own, new)
    ]
    if outside:
        yield Keeper(f"{listed(outside)}, outside the new range", is_risk=not change.is_applied)
