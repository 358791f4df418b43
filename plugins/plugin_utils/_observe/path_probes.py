"""Has the hosts call each other's ports, with one module run on all but a few of them.

One end of each path is a hub. Ansible may run only one host at a time, so a listener outlives its module:

1. The hubs listen.
2. Each other host calls the hubs, and then listens.
3. The hubs call all others. A listener ends with the last call that it expects.
4. Only where a call has failed: the listener is stopped, and the firewalls at both ends are read.

The other hosts are taken in batches, so that no listener lives long.
"""

from __future__ import annotations

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.errors import Unknown, unknowns
from .._base.text import unique
from .._model.probes import ClosedPath, Obstacle, PathOutcome, Probes
from .._model.run import Run
from .._model.traffic import BALANCER, UDP, Flow, sockets_by_host
from .._transport.fleet import Fleet, HostFailure, Request

BATCH = 50
# A listener's life, if its controller dies: this much, and more for each host that has its turn meanwhile.
LISTENER_SECONDS, SECONDS_PER_HOST = 45, 2
# A host may wait half a minute for its sources first, and Ansible has five forks by default.
SECONDS_PER_FETCHER = 7
NO_ADDRESS = "it has no default route, and the inventory gives it no address"
LISTENER_GONE = "its listener had ended before all hosts had called it. More --forks make them quicker"


@dataclass(eq=False)
class _Socket:
    """One port of one server, with what the server has said of it."""

    server: str
    flow: Flow
    calls: list[_Call] = field(default_factory=list)
    state: Mapping[str, Any] | None = None
    # Whether the same process held it before the calls and after them.
    was_held: bool = False

    def wire(self) -> dict[str, Any]:
        address = self.state["address"] if self.state else self.flow.servers[self.server]
        return {"address": address, "port": self.flow.port.number, "protocol": self.flow.port.protocol}

    @property
    def has_listener(self) -> bool:
        return bool(self.state and self.state["has_listener"])


@dataclass(eq=False)
class _Call:
    number: int
    client: str
    socket: _Socket
    result: Mapping[str, Any] | None = None

    @property
    def outcome(self) -> PathOutcome | None:
        return PathOutcome(self.result["outcome"]) if self.result else None

    @property
    def is_suspect(self) -> bool:
        """Tell whether its result may show a closed path, before the server has been asked again."""
        socket, outcome = self.socket, self.outcome
        if outcome in (None, PathOutcome.OPEN):
            return False
        if socket.has_listener or socket.server == BALANCER:
            return True
        if outcome is PathOutcome.REFUSED:  # Where nothing listens, only the firewall's rules can tell.
            return bool(socket.state and socket.state["socket"]) or not socket.flow.doubt
        return not (outcome is PathOutcome.DROPPED and socket.flow.port.protocol == UDP)

    def packet(self, hook: str) -> dict[str, Any]:
        result, wire = self.result or {}, self.socket.wire()
        ends = {"source": result["source"], "destination": result["address"]}
        return {"hook": hook, "port": wire["port"], "protocol": wire["protocol"], **ends}


def _by(key: str, items: Iterable[Any]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for item in items:
        found.setdefault(getattr(item, key), []).append(item)
    return found


class PathProber:
    def __init__(
        self, fleet: Fleet, run: Run, silent: Collection[str], seconds: float, riders: Mapping[str, Request]
    ) -> None:
        """Each of the `riders` goes to its host once, with the first request that the host gets."""
        self._fleet, self._run, self._seconds, self._riders = fleet, run, seconds, dict(riders)
        self.rider_replies: dict[str, Any] = {}
        self._failures = {host: HostFailure(host, "it has not answered", "no_contact") for host in silent}
        self._closed: dict[str, list[ClosedPath]] = {}
        self._untried: list[Unknown] = []
        self._token = ""

    def probe(self, planned: Sequence[Flow | Unknown]) -> Probes:
        flows = [flow for flow in planned if isinstance(flow, Flow)]
        self._untried += unknowns(*planned)
        needed = self._run.traffic.paths(flows)
        paths = [
            (flow, client, server)
            for flow, client, server in needed
            if not any(host != BALANCER and self._fleet.is_image(host) for host in (client, server))
        ]
        ends = unique(host for _flow, *pair in paths for host in pair if host != BALANCER)
        hosts = sorted(ends, key=lambda host: host not in self._run.control_plane)
        hubs = {host for flow in flows for host in flow.hubs}
        others = [host for host in hosts if host not in hubs]
        batch_of = {host: number // BATCH for number, host in enumerate(others)}
        batches: dict[int, list[tuple[Flow, str, str]]] = {}
        for flow, client, server in paths:
            batches.setdefault(batch_of.get(client, batch_of.get(server, 0)), []).append((flow, client, server))
        for batch in batches.values():
            self._probe_batch(batch, hubs)
        self._ask(dict.fromkeys(self._riders))
        without_python = tuple(host for host, failure in self._failures.items() if failure.kind == "no_python")
        found = {
            host: self._failures[host].unknown if host in self._failures else tuple(self._closed.get(host, ()))
            for host in hosts
            if host not in without_python
        }
        untried = tuple(unique(self._untried))
        return Probes(found, untried=untried, without_python=without_python, sockets=sockets_by_host(needed))

    def _ask(self, requests: Mapping[str, Request | None]) -> dict[str, Any]:
        """Return the replies of the hosts that gave one. A host that fails is not asked again."""
        named: dict[str, dict[str, Request]] = {}
        for host, request in requests.items():
            rider = self._riders.pop(host, None)
            if host not in self._failures:
                named[host] = {name: one for name, one in (("rider", rider), ("own", request)) if one}
            elif rider:
                self.rider_replies[host] = self._failures[host]
        found = {}
        for host, replies in self._fleet.ask_by_name(named, self._seconds).items():
            if "rider" in replies:
                self.rider_replies[host] = replies["rider"]
            reply = replies.get("own", replies.get("rider"))
            if not isinstance(reply, HostFailure):
                found[host] = reply
            elif "own" in replies or reply.kind == "no_python":
                self._failures[host] = reply
        return found

    def _probe_batch(self, paths: Sequence[tuple[Flow, str, str]], hubs: Collection[str]) -> None:
        self._token = secrets.token_hex(8)
        sockets: dict[tuple[str, str], _Socket] = {}
        calls = []
        for number, (flow, client, server) in enumerate(paths):
            socket = sockets.setdefault((server, str(flow.port)), _Socket(server, flow))
            calls.append(_Call(number, client, socket))
            socket.calls.append(calls[-1])
            if server == BALANCER:
                socket.state = {"address": flow.servers[server], "has_listener": False, "socket": None}
        by_server, by_client = _by("server", sockets.values()), _by("client", calls)
        by_server.pop(BALANCER, None)
        life = LISTENER_SECONDS + (SECONDS_PER_FETCHER if self._riders else SECONDS_PER_HOST) * len(
            {*by_server, *by_client}
        )

        def among(by_host: Mapping[str, list[Any]], are_hubs: bool) -> dict[str, list[Any]]:
            return {host: own for host, own in by_host.items() if (host in hubs) == are_hubs}

        self._step({}, among(by_server, True), life)
        self._step(among(by_client, False), among(by_server, False), life)
        self._step(among(by_client, True), {}, life)
        self._conclude(calls, by_server)

    def _is_worth_calling(self, socket: _Socket) -> bool:
        if not (socket.state and socket.state["address"]):
            return False
        # A host that has no such component, and that this run leaves out, is of no use to it.
        return socket.server == BALANCER or socket.server in self._run.traffic.visited or socket.state["is_installed"]

    def _step(self, calls: Mapping[str, list[_Call]], sockets: Mapping[str, list[_Socket]], life: int) -> None:
        traffic, requests = self._run.traffic, {}
        calls = {host: [call for call in own if self._is_worth_calling(call.socket)] for host, own in calls.items()}
        for host in unique([*(host for host in calls if calls[host]), *sockets]):
            may_listen = host in traffic.visited and self._run.operation.name != "verify"
            requests[host] = Request(
                "probe_paths",
                name=host,
                token=self._token,
                calls=[
                    {**call.socket.wire(), "number": call.number, "has_listener": call.socket.has_listener}
                    for call in calls.get(host, ())
                ],
                ports=[
                    {
                        **socket.wire(),
                        "traces": socket.flow.port.traces,
                        "is_installed": traffic.is_installed(host, socket.flow.port),
                        # A load balancer may list a new member already, and would send it live requests.
                        "may_listen": may_listen
                        and not (socket.flow.port.part == "api" and self._run.cluster.installed),
                        "callers": [call.number for call in socket.calls],
                    }
                    for socket in sockets.get(host, ())
                ],
                likely=traffic.likely_address(host),
                seconds=life,
            )
        for host, reply in self._ask(requests).items():
            for call, result in zip(calls.get(host, ()), reply["calls"]):
                call.result = result
            for socket, state in zip(sockets.get(host, ()), reply["ports"]):
                socket.state = state
                if not state["address"]:
                    self._untried.append(Unknown(NO_ADDRESS, host))

    @staticmethod
    def _may_still_listen(sockets: Sequence[_Socket]) -> bool:
        results = (call.result for socket in sockets for call in socket.calls if call.result)
        return any(socket.has_listener for socket in sockets) and not any(result["left"] == 0 for result in results)

    def _conclude(self, calls: Sequence[_Call], sockets: Mapping[str, list[_Socket]]) -> None:
        suspects = [call for call in calls if call.is_suspect]
        # By host, and by hook and port: the packet of one failed call stands for all.
        packets: dict[str, dict[tuple[str, str], dict[str, Any]]] = {}
        for call in (call for call in suspects if call.result and call.result["source"]):
            for host, hook in ((call.socket.server, "input"), (call.client, "output")):
                packets.setdefault(host, {}).setdefault((hook, str(call.socket.flow.port)), call.packet(hook))
        packets.pop(BALANCER, None)
        hosts = unique([*packets, *(host for host, own in sockets.items() if self._may_still_listen(own))])
        known = {host: [one for one in sockets.get(host, ()) if one.state and one.state["address"]] for host in hosts}
        requests = {
            host: Request(
                "end_probes",
                name=host,
                token=self._token,
                ports=[socket.wire() for socket in known[host]],
                packets=list(packets.get(host, {}).values()),
            )
            for host in hosts
        }
        replies = self._ask(requests)
        obstacles: dict[tuple[str, ...], list[Obstacle]] = {}
        refusing = set()
        for host, reply in replies.items():
            for socket, inode in zip(known[host], reply["sockets"]):
                socket.was_held = bool(inode and socket.state and inode == socket.state["socket"])
            for key, found in zip(packets.get(host, ()), reply["obstacles"]):
                if any(one["stops"] == "refuses" for one in found):
                    refusing.add((host, *key, packets[host][key]["source"]))
                obstacles[(host, *key)] = [
                    Obstacle(host, one["manager"], tuple(one["place"]), bool(one["stops"]), one.get("zone", ""))
                    for one in found
                ]
        for call in suspects:
            server, port = call.socket.server, str(call.socket.flow.port)
            source = (call.result or {}).get("source")
            is_refused = not refusing.isdisjoint(
                [(server, "input", port, source), (call.client, "output", port, source)]
            )
            if (is_refused and not call.socket.has_listener) or self._is_closed(
                call, replies.get(server, {}).get("heard")
            ):
                found = [*obstacles.get((server, "input", port), ()), *obstacles.get((call.client, "output", port), ())]
                self._note(call, [one for one in found if one.is_certain] or found)

    def _is_closed(self, call: _Call, heard: Sequence[int] | None) -> bool:
        socket = call.socket
        if not socket.has_listener:
            return call.outcome is not PathOutcome.REFUSED or socket.was_held or socket.server == BALANCER
        if heard is not None:  # A tunnel's packets get no reply, so it is enough that they arrive.
            return call.number not in heard
        # Without a listener, an open path gives these too.
        is_udp = socket.flow.port.protocol == UDP
        if call.outcome in (PathOutcome.REFUSED, PathOutcome.STRANGER) or (
            is_udp and call.outcome is PathOutcome.DROPPED
        ):
            self._untried.append(Unknown(LISTENER_GONE, socket.server))
            return False
        return True

    def _note(self, call: _Call, obstacles: Sequence[Obstacle]) -> None:
        socket, state = call.socket, call.socket.state or {}
        closed = ClosedPath(
            call.client,
            socket.server,
            state["address"],
            str(socket.flow.port),
            call.outcome or PathOutcome.DROPPED,
            state.get("is_installed", False),
            state.get("is_guess", False),
            tuple(obstacles),
            (call.result or {}).get("source", ""),
        )
        self._closed.setdefault(call.client, []).append(closed)
