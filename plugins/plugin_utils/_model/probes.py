"""What the probes of paths and sources have found."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field

from .._base.errors import Unknown
from .traffic import FetchKind


class PathOutcome(str, enum.Enum):
    OPEN = "open"
    # A reset, or ICMP's "port unreachable".
    REFUSED = "refused"
    # Any other ICMP error.
    REJECTED = "rejected"
    DROPPED = "dropped"
    # The client's own firewall has kept the packet from leaving.
    FORBIDDEN = "forbidden"
    NO_ROUTE = "no_route"
    NO_HOST = "no_host"
    UNRESOLVED = "unresolved"
    # The connection was taken, but not by the host's listener.
    STRANGER = "stranger"


@dataclass(frozen=True)
class Obstacle:
    """A chain of a host's firewall that stops a packet."""

    host: str
    # firewalld, ufw, nftables or iptables.
    manager: str
    # The family, the table and the chain; or else the program and the chain.
    place: tuple[str, ...]
    is_certain: bool = True
    # firewalld's. Empty for its default zone.
    zone: str = ""


@dataclass(frozen=True)
class ClosedPath:
    client: str
    server: str
    address: str
    # Such as 2380/tcp.
    port: str
    outcome: PathOutcome
    # Whether the component is installed on the server.
    is_installed: bool = False
    # Whether the server has several addresses, and nothing says which the run will use.
    is_guess: bool = False
    obstacles: tuple[Obstacle, ...] = ()
    # The client's address.
    source: str = ""


class FetchOutcome(str, enum.Enum):
    MISSING = "missing"
    DENIED = "denied"
    UNTRUSTED = "untrusted"
    UNRESOLVED = "unresolved"
    UNREACHABLE = "unreachable"
    PROXY_REFUSES = "proxy_refuses"
    # Such as a server that refuses HEAD.
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class FailedFetch:
    kind: FetchKind
    # As the Fetch has it.
    name: str
    outcome: FetchOutcome
    # The host and port of the last server that was tried.
    server: str = ""
    # A sentence for each place that was tried, without secrets.
    attempts: tuple[str, ...] = ()
    # Why the run may fare better. Empty if nothing on the host says so.
    doubt: str = ""
    # The proxy's host and port, if there is one.
    proxy: str = ""


@dataclass(frozen=True)
class Probes:
    # By host that was to be probed: its closed paths as a client, and the fetches that have failed on it.
    paths: dict[str, tuple[ClosedPath, ...] | Unknown] = field(default_factory=dict)
    fetches: dict[str, tuple[FailedFetch, ...] | Unknown] = field(default_factory=dict)
    # Why some paths were not tried, beside those of a host that is unknown above.
    untried: tuple[Unknown, ...] = ()
    # The hosts that have no Python yet, and so cannot be probed.
    without_python: tuple[str, ...] = ()
    # Whether every host is an image, so that nothing was sent.
    is_of_images: bool = False
    # By host: the names of all the fetches that the run had for it.
    asked: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # By each end of the paths that the run had: the sockets at which it was to be called.
    sockets: dict[str, tuple[str, ...]] = field(default_factory=dict)
