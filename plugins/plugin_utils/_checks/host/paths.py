"""Whether the hosts reach each other on the ports that the cluster needs."""

from __future__ import annotations

import ipaddress
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._base.errors import Unknown, unknowns
from ..._base.text import listed, unique
from ..._kube.addresses import address_in
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.probes import ClosedPath, Obstacle, PathOutcome, Probes
from ..._model.run import Run
from ..._model.traffic import BALANCER, UDP, Flow, sockets_by_host
from .probing import not_probed, probes_of

_WHAT_HAPPENS = {
    PathOutcome.REFUSED: "refused, although a process listens there",
    PathOutcome.REJECTED: "refused with an ICMP error, as a firewall does",
    PathOutcome.DROPPED: "dropped",
    PathOutcome.FORBIDDEN: "kept from leaving",
    PathOutcome.NO_ROUTE: "there is no route to {address}",
    PathOutcome.NO_HOST: "no machine on the network has the address {address}",
    PathOutcome.UNRESOLVED: "the name {address} does not resolve",
    PathOutcome.STRANGER: "another machine answers at {address}",
}
_ABOUT_THE_ADDRESS = (PathOutcome.NO_ROUTE, PathOutcome.NO_HOST, PathOutcome.UNRESOLVED, PathOutcome.STRANGER)
_KEPT_IN = {"nftables": "/etc/nftables.conf", "iptables": "the file that restores your rules"}


class Closed(NamedTuple):
    flow: Flow
    path: ClosedPath
    severity: Severity
    doubt: str


def _not_in_snapshot(probes: Probes, flows: Sequence[Flow], run: Run) -> Iterator[Unknown]:
    """Yield the hosts, ports and addresses that this run needs, and the run of the snapshot did not."""
    for host, sockets in sockets_by_host(run.traffic.paths(flows)).items():
        if host not in probes.sockets:
            yield Unknown("the snapshot has no probe from or to it. Save one for this run", host)
        elif others := [socket for socket in sockets if socket not in probes.sockets[host]]:
            yield Unknown(f"the snapshot has no probe of {listed(others)}. Save one for this run", host)


def _closed_paths(cluster: Cluster, run: Run, to_balancer: bool) -> Iterator[tuple[Flow, ClosedPath] | Unknown]:
    """Yield those that this run needs. A snapshot may be of another."""
    probes = probes_of(cluster, run)
    flows = [flow for flow in run.traffic.flows if isinstance(flow, Flow) and (BALANCER in flow.servers) == to_balancer]
    clients = {client for flow in flows for client in flow.clients} & probes.paths.keys()
    if to_balancer and not flows:
        raise NotApplicable("no load balancer is known that is up before the run")
    if not (clients or probes.without_python or probes.untried):
        raise NotApplicable("the run needs no path between hosts that can be probed")
    yield from unknowns(*(own for host, own in probes.paths.items() if host in clients or not to_balancer))
    if cluster.is_saved and probes.sockets:
        yield from _not_in_snapshot(probes, flows, run)
    by_end: dict[tuple[str, str], list[Flow]] = {}
    for flow in flows:
        for server in flow.servers:
            by_end.setdefault((server, str(flow.port)), []).append(flow)
    for own in probes.paths.values():
        for path in () if isinstance(own, Unknown) else own:
            for flow in by_end.get((path.server, path.port), ()):
                if path.client in flow.clients and flow.servers[path.server] in ("", path.address):
                    yield flow, path


def _doubt(flow: Flow, path: ClosedPath, run: Run) -> str:
    if flow.port.protocol == UDP and path.outcome is PathOutcome.DROPPED:
        return "UDP may also be lost by chance"
    if path.outcome is PathOutcome.STRANGER:
        return "it may be a proxy that passes on only what it understands"
    if path.is_guess:
        return f"{path.server} has several addresses, and the run may use another than {path.address}"
    if run.operation.name != "verify" and path.outcome not in _ABOUT_THE_ADDRESS:
        hosts = [obstacle.host for obstacle in path.obstacles]
        if changes := next(filter(None, map(run.traffic.changes_firewall, hosts)), ""):
            return changes
    return flow.doubt


def _judged(found: Sequence[tuple[Flow, ClosedPath]], run: Run) -> Iterator[Closed]:
    blocked: dict[tuple[Flow, str], set[str]] = {}
    for flow, path in found:
        blocked.setdefault((flow, path.client), set()).add(path.server)
    is_new = {host for host in run.traffic.visited if not _has_joined(run.cluster, host)}
    for flow, path in found:
        if run.traffic.opens_own_ports(path.server) and {one.host for one in path.obstacles} == {path.server}:
            continue
        has_spare = flow.has_spares and len(blocked[flow, path.client]) < len(flow.servers)
        # A cluster that has lived with it so far is no worse off after the run.
        is_old = path.is_installed and path.client not in is_new and run.operation.name != "verify"
        doubt = _doubt(flow, path, run)
        is_risk = doubt or (is_old and (has_spare or not flow.is_vital))
        yield Closed(flow, path, Severity.WARNING if is_risk else Severity.ERROR, doubt)


def _has_joined(cluster: Cluster, host: str) -> bool:
    read = cluster.read_hosts.get(host)
    return bool(read and (read.kubelet.joined or read.etcd))


def _culprit(path: ClosedPath) -> str:
    """Return the host on which to mend it."""
    if path.outcome in (PathOutcome.NO_ROUTE, PathOutcome.FORBIDDEN) or path.server == BALANCER:
        return path.client
    return path.obstacles[0].host if path.obstacles else path.server


def _evidence(closed: Sequence[Closed], host: str) -> list[str]:
    """Leave out the host's own name and address where possible, so that hosts which are alike share a finding."""
    peers: dict[tuple[str, str, str], list[str]] = {}
    for flow, path, _severity, _why in closed:
        direction, peer = ("from", path.client) if path.server == host else ("to", path.server)
        what = _WHAT_HAPPENS[path.outcome].format(address=path.address)
        if path.server == BALANCER:
            peer = path.address
        if path.outcome is PathOutcome.REFUSED and (path.server == BALANCER or path.obstacles):
            what = "refused"
        peers.setdefault((f"{path.port}, for {flow.purpose},", direction, what), []).append(peer)
    lines = [f"{port} {direction} {listed(unique(own))}: {what}" for (port, direction, what), own in peers.items()]
    return lines + unique(_described(one, host) for item in closed for one in item.path.obstacles)


def _described(obstacle: Obstacle, subject: str) -> str:
    where = f"in the chain {obstacle.place[-1]}"
    if obstacle.manager == "firewalld":
        where = f"in the zone {obstacle.zone}" if obstacle.zone else "in its default zone"
    elif obstacle.manager == "nftables":
        where += f" of the table {' '.join(obstacle.place[:2])}"
    whose = "" if obstacle.host == subject else f" on {obstacle.host}"
    return f"{obstacle.manager}{whose} {'stops' if obstacle.is_certain else 'may stop'} it, {where}"


def _cluster_ranges(judged: Sequence[Closed]) -> list[str]:
    """Return the hosts' addresses. Private ones that lie close together are given as their network."""
    texts = [text for item in judged for text in (item.path.source, item.path.address)]
    texts += [text for flow in unique(item.flow for item in judged) for text in flow.servers.values()]
    addresses, ranges = [ipaddress.ip_network(text) for text in unique(filter(None, map(address_in, texts)))], []
    for version, narrowest, widest in ((4, 24, 16), (6, 64, 48)):
        own = [one for one in addresses if one.version == version]
        private = [one for one in own if one.is_private]
        covers = (private[0].supernet(new_prefix=length) for length in range(narrowest, widest - 1, -1) if private)
        cover = next((one for one in covers if all(one.overlaps(each) for each in private)), None)
        ranges += [str(cover)] if cover else []
        ranges += sorted(str(one.network_address) for one in own if not (cover and one.is_private))
    return ranges


def _rule(obstacle: Obstacle, port: str, peers: str, is_outgoing: bool) -> list[list[str]]:
    """Return what lets one port through for these peers, ahead of any rule that stops it."""
    (number, protocol), six = port.split("/"), "6" if ":" in peers else ""
    if obstacle.manager == "firewalld" and not is_outgoing:
        rule = f"rule family=ipv{six or 4} source address={peers} port port={number} protocol={protocol} accept"
        options = [*([f"--zone={obstacle.zone}"] if obstacle.zone else []), f"--add-rich-rule={rule}"]
        # A reload would do too, but drops the rules that others have added.
        return [["firewall-cmd", *options], ["firewall-cmd", "--permanent", *options]]
    if obstacle.manager == "ufw":
        ends = ["out", "to", peers] if is_outgoing else ["from", peers, "to", "any"]
        return [["ufw", "prepend", "allow", *ends, "port", number, "proto", protocol]]
    if len(obstacle.place) == 3:
        ends = [f"ip{six}", "daddr" if is_outgoing else "saddr", peers]
        return [["nft", "insert", "rule", *obstacle.place, *ends, protocol, "dport", number, "accept"]]
    (program, chain), ends = obstacle.place, ["-d" if is_outgoing else "-s", peers]
    return [[program, "-I", chain, *ends, "-p", protocol, "--dport", number, "-j", "ACCEPT"]]


def _opening(closed: Sequence[Closed], subject: str, ranges: Sequence[str]) -> Iterator[str]:
    ports: dict[tuple[Obstacle, bool], list[str]] = {}
    for item in closed:
        for obstacle in item.path.obstacles:
            ports.setdefault((obstacle, obstacle.host == item.path.client), []).append(item.path.port)
    families = {":" in item.path.source for item in closed}
    peers = [one for one in ranges if (":" in one) in families]
    for (obstacle, is_outgoing), own in ports.items():
        where = "On each of these hosts" if obstacle.host == subject else f"On {obstacle.host}"
        yield f"{where}, run as root:"
        commands = (line for port in unique(own) for one in peers for line in _rule(obstacle, port, one, is_outgoing))
        yield from (f"  {shlex.join(command)}" for command in commands)
        if obstacle.manager in _KEPT_IN:
            yield f"Add the same to {_KEPT_IN[obstacle.manager]}, or it is gone after a reboot."


def _fix(closed: Sequence[Closed], subject: str, ranges: Sequence[str]) -> str:
    lines = list(_opening(closed, subject, ranges))
    unexplained = [item.path for item in closed if not item.path.obstacles]
    if addresses := unique(path.address for path in unexplained if path.outcome in _ABOUT_THE_ADDRESS):
        lines.append(f"Correct {listed(addresses)} in the inventory, or the routes and names that should lead there.")
    if ports := unique(path.port for path in unexplained if path.outcome not in _ABOUT_THE_ADDRESS):
        if unexplained[0].server == BALANCER:
            lines.append(f"Have the load balancer listen on {listed(ports)}, and allow that from every node.")
        else:
            lines.append(
                f"No rule on the hosts was found to stop it. Allow {', '.join(ports)} between them in the network's "
                "own firewall or security groups."
            )
    return "\n".join(lines)


def _findings(judged: Sequence[Closed]) -> Results:
    groups: dict[tuple[str, Severity], list[Closed]] = {}
    for item in judged:
        groups.setdefault((_culprit(item.path), item.severity), []).append(item)
    ranges = _cluster_ranges(judged)
    for (host, severity), closed in groups.items():
        opening = "A path that the cluster needs is closed"
        if len({item.path.port for item in closed}) > 1:
            opening = "Paths that the cluster needs are closed"
        message = f"{opening}: {'; '.join(unique(item.flow.consequence for item in closed))}."
        if doubts := unique(item.doubt for item in closed if item.doubt):
            message += f" This is not certain: {', and '.join(doubts)}."
        yield Finding(severity, host, message, _evidence(closed, host), _fix(closed, host, ranges))


@check(
    "host.path_closed",
    "The hosts reach each other on the ports that the cluster needs.",
    uses=[Part.PROBES, Part.HOSTS, Part.NODES, Part.WORKLOADS],
    softened_for=["recover"],
)
def path_closed(cluster: Cluster, run: Run) -> Results:
    found = list(_closed_paths(cluster, run, to_balancer=False))
    probes = probes_of(cluster, run)
    for gap in unknowns(*found, *probes.untried):
        if gap.subject in run.traffic.neighbours:  # The run itself does not need to reach it.
            message = "It is outside --limit, and its paths to the hosts that join were not probed."
            yield Finding(Severity.INFO, gap.subject, message, [gap.reason], "None is needed.")
        else:
            yield gap
    yield from not_probed(probes)
    closed = [one for one in found if not isinstance(one, Unknown)]
    yield from _findings(list(_judged(closed, run)))


def _balancer_doubt(flow: Flow, path: ClosedPath, cluster: Cluster, run: Run) -> str:
    is_up = any(member.server.ready for member in cluster.installed)
    may_wait = path.outcome in (PathOutcome.REFUSED, PathOutcome.REJECTED, PathOutcome.DROPPED, PathOutcome.NO_HOST)
    is_explained = any(obstacle.is_certain for obstacle in path.obstacles)
    if is_up and path.outcome is PathOutcome.DROPPED and path.client in cluster.api_servers and not is_explained:
        return "some load balancers drop a connection that they lead back to the host that it comes from"
    if may_wait and not is_up and not is_explained:
        return "some load balancers take no connection until an API server is ready"
    return _doubt(flow, path, run)


@check(
    "host.balancer_unreachable",
    "Every node reaches the API's load balancer.",
    uses=[Part.PROBES, Part.HOSTS, Part.CERTIFICATES],
    softened_for=["recover"],
)
def balancer_unreachable(cluster: Cluster, run: Run) -> Results:
    judged = []
    for found in _closed_paths(cluster, run, to_balancer=True):
        if isinstance(found, Unknown):
            yield found
        else:
            doubt = _balancer_doubt(*found, cluster, run)
            judged.append(Closed(*found, Severity.WARNING if doubt else Severity.ERROR, doubt))
    yield from _findings(judged)
