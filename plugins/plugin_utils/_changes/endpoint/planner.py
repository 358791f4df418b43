"""The one next safe step of a move, as a pure function of what is there and what is wanted.

The invariant: a client is only ever pointed at an endpoint that its host has reached, and for which every API server
behind it has a certificate. No name is taken from a certificate, so the old endpoint works for as long as it is there.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from ..._base.text import listed, unique
from ..._kube.endpoint import Endpoint
from ..._model.credentials import KUBELET
from .model import Holder, Journal, Kind, Pin, Reader, Route, Situation, Target
from .steps import (
    AwaitSignatures,
    BackUp,
    ExtendNames,
    Finish,
    Move,
    MoveHosts,
    MoveObject,
    Prove,
    Record,
    ReplacePods,
    Step,
    Stop,
)

_ORDER = {kind: number for number, kind in enumerate(Kind)}
_SPELLINGS = ("localhost", "127.0.0.1")


def _in_both_spellings(endpoints: Collection[Endpoint]) -> frozenset[Endpoint]:
    ports = {endpoint.port for endpoint in endpoints if endpoint.host in _SPELLINGS}
    return frozenset(endpoints).union(Endpoint(name, port) for name in _SPELLINGS for port in ports)


@dataclass(frozen=True)
class Planner:
    situation: Situation
    target: Target
    # How many workers are moved together.
    batch: int
    # For the journal, if there is none yet.
    new_id: str

    def is_own_server(self, host: str, endpoint: Endpoint | None) -> bool:
        return host in self.situation.servers and endpoint in self.situation.servers[host].endpoints

    def _is_settled(self, holder: Holder) -> bool:
        host, endpoint = holder.host, holder.endpoint
        if endpoint == self.target.of(holder):
            return True
        if self.is_own_server(host, endpoint):
            # kubeadm points these at the server beside them, whatever the cluster's endpoint is.
            is_local = holder.kind in (Kind.CONTROLLER, Kind.KUBELET)
            return is_local or self.is_own_server(host, self.target.hosts[host]) or endpoint == self.target.cluster
        return host in self.situation.servers and endpoint == self.target.cluster

    @functools.cached_property
    def _unsettled(self) -> list[Holder]:
        return [holder for holder in self.situation.holders if not self._is_settled(holder)]

    @functools.cached_property
    def old(self) -> frozenset[Endpoint]:
        """Return the endpoints that the cluster is leaving, or has left."""
        situation = self.situation
        # The journal's own goal is one of them, if the operator has asked for another since.
        found = {*situation.retired, *((*situation.journal.old, situation.journal.to) if situation.journal else ())}
        for holder in self._unsettled:
            if holder.endpoint and holder.kind.is_the_installers:
                may_be_meant = self.target.keeps_local_balancers and holder.endpoint.is_loopback
                if holder.kind in (Kind.CLUSTER_INFO, Kind.KUBEADM_CONFIG) or not may_be_meant:
                    found.add(holder.endpoint)
        return _in_both_spellings(found) - _in_both_spellings(self.target.endpoints)

    @functools.cached_property
    def moves(self) -> tuple[Move, ...]:
        def has_to_move(holder: Holder) -> bool:
            if not holder.can_use(self.target.of(holder)):  # The search at the end reports it.
                return False
            if holder.endpoint is None or holder.endpoint in self.old:
                return True
            return holder.kind.is_the_installers and holder.endpoint in self.target.endpoints

        holders = sorted(filter(has_to_move, self._unsettled), key=lambda holder: _ORDER[holder.kind])
        return tuple(Move(holder, self.target.of(holder)) for holder in holders)

    @functools.cached_property
    def pins(self) -> dict[str, Pin]:
        """Return the hosts whose /etc/hosts has to change."""
        pin, found = self.target.pin, {}
        if pin is None:
            return {}
        for host in self.situation.nodes:
            addresses = self.situation.pins.get(host, ())
            is_local = any(Endpoint(address, 0).is_loopback for address in addresses)
            is_wrong = bool(addresses) and pin.address not in addresses
            if (is_wrong and (self.target.adds_pin or not is_local)) or (self.target.adds_pin and not addresses):
                found[host] = pin
        return found

    def _readers_of_pin(self, hosts: set[str]) -> set[Reader]:
        """Return who must look the name up again. A pod has a copy of its host's file, from when it started."""
        changed = {host for host in hosts if host in self.pins}
        if not changed or self.target.pin is None:
            return set()
        name, holders = self.target.pin.name, self.situation.holders
        naming = (one for one in holders if one.endpoint and one.endpoint.host == name)
        return {reader for one in naming if not one.host or one.host in changed for reader in one.readers}

    @functools.cached_property
    def _wanted(self) -> list[tuple[Holder, Endpoint]]:
        """Return each holder that will name one of the target's endpoints, with that."""
        staying = ((holder, holder.endpoint) for holder in self.situation.holders)
        return [
            *self.moves,
            *((one, at) for one, at in staying if at and at in self.target.endpoints and self._is_settled(one)),
        ]

    def _routes(self, wanted: Iterable[tuple[Holder, Endpoint]]) -> list[Route]:
        """Return who calls what. An object is read on every node."""
        named = unique((holder.host, endpoint) for holder, endpoint in wanted)
        return unique(Route(one, at) for host, at in named for one in ([host] if host else self.situation.nodes))

    def _routes_to_prove(self) -> list[Route]:
        """Return the routes that this move makes someone take, or take anew."""
        restarting = self.situation.owed_on_hosts | self.situation.owed_workloads
        pinned = self.target.pin.name if self.target.pin and self.pins else None
        return self._routes(
            (holder, endpoint)
            for holder, endpoint in self._wanted
            if endpoint != holder.endpoint or endpoint.host == pinned or not restarting.isdisjoint(holder.readers)
        )

    def _servers_behind(self, route: Route) -> list[str]:
        servers = self.situation.servers
        candidates = [route.host] if route.endpoint.is_loopback else servers
        return [host for host in candidates if self.is_own_server(host, route.endpoint)] or list(servers)

    @functools.cached_property
    def extensions(self) -> list[ExtendNames]:
        servers = self.situation.servers
        needed = {host: set(() if own.obstacle else self.target.other_names) for host, own in servers.items()}
        doubtful = {at for at in self.target.endpoints if any(at.host not in own.covers for own in servers.values())}
        for route in self._routes(one for one in self._wanted if one[1] in doubtful):
            for host in self._servers_behind(route):
                needed[host].add(route.endpoint.host)
        lacking = {host: sorted(names - servers[host].covers) for host, names in needed.items()}
        return [ExtendNames(host, tuple(names)) for host, names in lacking.items() if names]

    def _obstacles(self, routes: list[Route]) -> Iterator[str]:
        failing: dict[tuple[Endpoint, str], list[str]] = {}
        for route in routes:
            proof = self.situation.proofs[route]
            if proof.problem:
                failing.setdefault((route.endpoint, proof.problem), []).append(route.host)
            elif not proof.is_covered and not self.extensions:
                problem = f"it presents a certificate that is not valid for {route.endpoint.host}"
                failing.setdefault((route.endpoint, problem), []).append(route.host)
        for (endpoint, problem), hosts in failing.items():
            yield f"{listed(hosts)} cannot use {endpoint}: {problem}."
        for extension in self.extensions:
            if obstacle := self.situation.servers[extension.host].obstacle:
                names = listed(extension.names)
                yield f"The API server's certificate on {extension.host} lacks {names}, and {obstacle}."

    def _hosts_step(self, controllers: bool) -> MoveHosts | None:
        """Return the next hosts: one of the control plane, the first worker alone, and then batches."""
        situation = self.situation

        def is_due(reader: Reader) -> bool:
            return bool(reader.host) and (reader.name != KUBELET) == controllers

        moves = [one for one in self.moves if one.holder.host and (one.holder.kind is Kind.CONTROLLER) == controllers]
        waiting = {
            *(move.holder.host for move in moves),
            *(reader.host for reader in situation.owed_on_hosts if is_due(reader)),
        }
        hosts = [host for host in situation.nodes if host in waiting or host in self.pins]
        members = [host for host in hosts if host in situation.servers]
        hosts = members[:1] or hosts[: self.batch if situation.has_tried_a_worker else 1]
        if not hosts:
            return None
        moves = [move for move in moves if move.holder.host in hosts]
        owes = {reader for move in moves for reader in move.holder.readers} | self._readers_of_pin(set(hosts))
        restarts = sorted(
            reader for reader in owes | situation.owed_on_hosts if reader.host in hosts and is_due(reader)
        )
        pins = {host: self.pins[host] for host in hosts if host in self.pins}
        return MoveHosts(tuple(hosts), tuple(moves), pins, tuple(restarts), frozenset(owes))

    def _objects_step(self) -> MoveObject | ReplacePods | AwaitSignatures | None:
        waiting = {reader for move in self.moves for reader in move.holder.readers}
        if due := sorted(self.situation.owed_workloads - waiting):
            return ReplacePods(due[0])
        if self.moves:
            return MoveObject(self.moves[0])
        return AwaitSignatures() if self.situation.is_unsigned else None

    def _change(self) -> Step:
        # 1. Every server is valid for the new name before anyone calls it by that.
        if self.extensions:
            return self.extensions[0]
        # 2. Kubelets come before controllers. If the old endpoint is dead, a controller manager that came back first
        #    would take their nodes for dead.
        # 3. Pods are replaced only by kubelets that reach the API. What new hosts join by comes last.
        step = self._hosts_step(controllers=False) or self._hosts_step(controllers=True) or self._objects_step()
        return step or Finish(self.old)

    def next_step(self) -> Step | Stop | None:
        """Return None if all is as it should be."""
        situation = self.situation
        # A host that was not read may need the name, or be unable to reach what its pods are about to be given.
        if situation.absent:
            return Stop(situation.absent)
        if not (self.moves or self.pins or self.extensions or situation.journal or situation.owed_on_hosts):
            return None
        routes = self._routes_to_prove()
        if untried := [route for route in routes if route not in situation.proofs]:
            # A certificate that is about to be replaced is judged only once all of them have been.
            if not (self.extensions and situation.is_backed_up):
                return Prove(tuple(untried))
        elif obstacles := tuple(self._obstacles(routes)):
            return Stop(obstacles)
        step = self._change()
        journal = situation.journal or Journal(self.new_id, self.target.cluster)
        owes = step.owes if isinstance(step, (MoveHosts, MoveObject)) else ()
        owed = situation.owed_workloads.union(reader for reader in owes if not reader.host)
        is_current = journal.to == self.target.cluster and self.old <= journal.old and owed == situation.owed_workloads
        if situation.journal is None or not is_current:
            return Record(replace(journal, to=self.target.cluster, old=self.old, owed=owed))
        if not (situation.is_backed_up or isinstance(step, Finish)):
            return BackUp()
        return step

    def forecast(self) -> Iterator[Step | Stop]:
        """Yield the steps as they will be if each one succeeds."""
        planner = self
        while (step := planner.next_step()) is not None:
            yield step
            if isinstance(step, Stop):
                return
            planner = replace(planner, situation=step.after(planner.situation))
