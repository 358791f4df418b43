"""The connections that a run, and the cluster that it makes, will need."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.errors import Unknown
from .finding import NotApplicable

TCP, UDP = "tcp", "udp"
# In place of a host's name, for a server that is not in the inventory.
BALANCER = "the API's load balancer"
# A flow with no more clients, or no more servers, than this is probed between every pair of its hosts.
FEW = 7


@dataclass(frozen=True)
class Port:
    """A port on which a component listens."""

    component: str
    number: int
    protocol: str = TCP
    # The variable that moves it, if there is one.
    variable: str = ""
    # Whether the component listens only on the loopback interface.
    is_local: bool = False
    # The names of the processes that hold it, as in /proc/PID/comm. The kernel holds a tunnel's port, with no process.
    programs: tuple[str, ...] = ()
    # What it is installed with: etcd, etcd_events, api or node.
    part: str = ""
    # Patterns of paths. If one exists, the component is installed, and the port is its own even while it is down.
    traces: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.number}/{self.protocol}"


@dataclass(frozen=True, eq=False)
class Flow:
    """Each client must reach each server but itself."""

    # Such as "etcd's peers".
    purpose: str
    port: Port
    clients: tuple[str, ...]
    # By host: the address at which it is called. If that is empty, only the host can tell.
    servers: Mapping[str, str]
    # What happens without it, as a clause.
    consequence: str
    # Whether even a cluster that has lived without it will not get through the run.
    is_vital: bool = False
    # Whether a client gets by with one of the servers.
    has_spares: bool = False
    # Why it is not certain that it is needed, or that a failure will last. Empty if it is.
    doubt: str = ""

    @property
    def hubs(self) -> tuple[str, ...]:
        """Return the hosts of which one is in each probed pair. There are few, so probes grow linearly."""
        if BALANCER in self.servers:
            return ()
        smaller = min(tuple(self.servers), self.clients, key=len)
        # The control plane comes first and the workers last, so these stand for both kinds.
        return smaller if len(smaller) <= FEW else (*smaller[:1], *smaller[-1:])

    def pairs(self) -> list[tuple[str, str]]:
        """Return each client with each server that it probes."""
        hubs = (*self.hubs, BALANCER)
        found = [(client, server) for server in self.servers if server in hubs for client in self.clients]
        found += [(client, server) for client in self.clients if client in hubs for server in self.servers]
        return [(client, server) for client, server in dict.fromkeys(found) if client != server]

    def socket_of(self, server: str) -> str:
        """Name where a server is called. Snapshots store this text."""
        return f"{self.port} at {self.servers[server]}" if self.servers[server] else str(self.port)


def sockets_by_host(paths: Iterable[tuple[Flow, str, str]]) -> dict[str, tuple[str, ...]]:
    """Return each end of these paths, with the sockets at which it is called."""
    found: dict[str, dict[str, None]] = {}
    for flow, client, server in paths:
        found.setdefault(client, {})
        found.setdefault(server, {})[flow.socket_of(server)] = None
    return {host: tuple(sockets) for host, sockets in found.items()}


@dataclass(frozen=True)
class Binding:
    """A component that listens on one address alone, and an address at which it is called."""

    component: str
    listens_on: str
    called_at: str
    # The variable that decides `called_at`.
    variable: str
    # Whether the run fails if that call does.
    is_vital: bool = True


class FetchKind(str, enum.Enum):
    FILE = "file"
    IMAGE = "image"
    PACKAGES = "packages"


@dataclass(frozen=True, eq=False)
class Fetch:
    """Something that a host will fetch."""

    kind: FetchKind
    # Safe to print: a URL, an image, or "packages".
    name: str
    # What the host's probe of this kind is given. It may hold secrets.
    arguments: Mapping[str, Any] = field(repr=False)
    # By path: the text that the run has given a file by then, or None for one that it has removed.
    files: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    # Whether its URL is made of a secret, so that only the server may be shown.
    is_secret: bool = False
    # Why it cannot be probed. Empty if it can.
    unknown: str = ""
    # The task that fetches it.
    place: str = ""
    # Why it is not certain that a failure now is one in the run. Empty if it is.
    doubt: str = ""
    # The same, for failures of one kind, by the name of the outcome.
    doubts: Mapping[str, str] = field(default_factory=dict)
    # Gives a sentence on each of the operator's variables that decide it.
    causes: Callable[[], Sequence[str]] = field(default=tuple, repr=False)


class Traffic:
    """This base class stands for a playbook whose tasks are not known. Each answer may raise Undecided."""

    def ports(self, host: str) -> tuple[Port, ...]:
        """Return the ports on which a host's components listen after the run, whether or not they do so now."""
        return ()

    def bindings(self, host: str) -> Sequence[Binding]:
        """Return those that the run sets up on a host."""
        return ()

    @property
    def visited(self) -> frozenset[str]:
        """Return the hosts on which the run installs or restarts something that has a port."""
        return frozenset()

    @property
    def neighbours(self) -> Mapping[str, str]:
        """Return a few of the workers outside --limit, with their addresses, if a host joins that must reach them."""
        return {}

    @property
    def takes_plugin_as_found(self) -> bool:
        """Tell whether only the cluster can say which ports its network plugin has."""
        return False

    @property
    def flows(self) -> Sequence[Flow | Unknown]:
        """Return those in which the run has a part."""
        return ()

    def paths(self, flows: Iterable[Flow]) -> list[tuple[Flow, str, str]]:
        """Return the paths to probe, each as its flow, its client and its server."""
        visited = self.visited
        return [(flow, *pair) for flow in flows for pair in flow.pairs() if not visited.isdisjoint(pair)]

    def is_installed(self, host: str, port: Port) -> bool:
        """Tell whether the port's component was found on the host, wherever the inventory has put its files."""
        return False

    def likely_address(self, host: str) -> str:
        """Return the address that a host is called at if it has it, where a flow gives none."""
        return ""

    def changes_firewall(self, host: str) -> str:
        """Say how the run itself changes a host's firewall, if it does."""
        return ""

    def opens_own_ports(self, host: str) -> bool:
        """Tell whether the run is sure to open the host's ports in the host's own firewall."""
        return False

    @property
    def fetches(self) -> Mapping[str, Sequence[Fetch]]:
        """Return, by host, what it fetches unless it has it."""
        raise NotApplicable("what the run fetches is not known")

    def unknown_sources(self) -> str:
        """Name what the run may fetch beside `fetches`, and so is not probed. Empty if there is nothing."""
        return ""
