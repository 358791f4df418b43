"""The steps of a move. Each knows how it is told to the operator, and what is true after it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Union

from ..._base.text import listed, unique
from ..._kube.endpoint import Endpoint
from .model import Holder, Journal, Kind, Pin, Proof, Reader, Route, Situation


class Move(NamedTuple):
    holder: Holder
    to: Endpoint


def _moved(situation: Situation, moves: tuple[Move, ...]) -> Situation:
    new = dict(moves)
    holders = (replace(holder, endpoint=new[holder]) if holder in new else holder for holder in situation.holders)
    return replace(situation, holders=tuple(holders))


@dataclass(frozen=True)
class Stop:
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Prove:
    routes: tuple[Route, ...]

    def __str__(self) -> str:
        endpoints, hosts = unique(route.endpoint for route in self.routes), unique(route.host for route in self.routes)
        return f"Call {listed(endpoints)} from {listed(hosts)}."

    def after(self, situation: Situation) -> Situation:
        return replace(situation, proofs={**situation.proofs, **dict.fromkeys(self.routes, Proof())})


@dataclass(frozen=True)
class Record:
    journal: Journal

    def after(self, situation: Situation) -> Situation:
        return replace(situation, journal=self.journal, restarted=frozenset())


@dataclass(frozen=True)
class BackUp:
    def __str__(self) -> str:
        return "Take a snapshot of etcd. Each host saves a file before it edits it."

    def after(self, situation: Situation) -> Situation:
        return replace(situation, is_backed_up=True)


@dataclass(frozen=True)
class ExtendNames:
    host: str
    names: tuple[str, ...]

    @property
    def hosts(self) -> tuple[str, ...]:
        return (self.host,)

    def __str__(self) -> str:
        return f"{self.host}: add {listed(self.names)} to the API server's certificate, which needs no restart."

    def after(self, situation: Situation) -> Situation:
        server = situation.servers[self.host]
        servers = {**situation.servers, self.host: replace(server, covers=server.covers.union(self.names))}
        return replace(situation, servers=servers, proofs={})


@dataclass(frozen=True)
class MoveHosts:
    """Edits the files of these hosts, and restarts the programs that read them."""

    hosts: tuple[str, ...]
    moves: tuple[Move, ...]
    pins: Mapping[str, Pin]
    restarts: tuple[Reader, ...]
    # The restarts, and those that a later step makes because of this one.
    owes: frozenset[Reader]

    def __str__(self) -> str:
        parts = [f"give {pin.name} the address {pin.address} in /etc/hosts" for pin in unique(self.pins.values())]
        for endpoint in unique(move.to for move in self.moves):
            files = unique(move.holder.name for move in self.moves if move.to == endpoint)
            parts.append(f"point {listed(files)} at {endpoint}")
        if self.restarts:
            parts.append(f"restart {listed(unique(reader.name for reader in self.restarts))}")
        return f"{listed(self.hosts)}: {'; '.join(parts)}."

    def after(self, situation: Situation) -> Situation:
        return replace(
            _moved(situation, self.moves),
            pins={**situation.pins, **{host: (pin.address,) for host, pin in self.pins.items()}},
            owed_on_hosts=situation.owed_on_hosts.union(one for one in self.owes if one.host).difference(self.restarts),
            has_tried_a_worker=situation.has_tried_a_worker or self.hosts[0] not in situation.servers,
        )


@dataclass(frozen=True)
class MoveObject:
    move: Move

    @property
    def owes(self) -> frozenset[Reader]:
        return frozenset(self.move.holder.readers)

    def __str__(self) -> str:
        return f"Point the {self.move.holder} at {self.move.to}."

    def after(self, situation: Situation) -> Situation:
        is_unsigned = situation.is_unsigned or self.move.holder.kind is Kind.CLUSTER_INFO
        return replace(_moved(situation, (self.move,)), is_unsigned=is_unsigned)


@dataclass(frozen=True)
class ReplacePods:
    workload: Reader

    def __str__(self) -> str:
        return f"Replace the pods of the {self.workload.name}."

    def after(self, situation: Situation) -> Situation:
        return replace(situation, restarted=situation.restarted | {self.workload})


@dataclass(frozen=True)
class AwaitSignatures:
    def __str__(self) -> str:
        return "Wait until cluster-info is signed again for each bootstrap token."

    def after(self, situation: Situation) -> Situation:
        return replace(situation, is_unsigned=False)


@dataclass(frozen=True)
class Finish:
    retired: frozenset[Endpoint]

    def __str__(self) -> str:
        return "Read every host and object again, and look for what still names an old endpoint."

    def after(self, situation: Situation) -> Situation:
        return replace(situation, journal=None, retired=self.retired, is_backed_up=False)


Step = Union[Prove, Record, BackUp, ExtendNames, MoveHosts, MoveObject, ReplacePods, AwaitSignatures, Finish]
