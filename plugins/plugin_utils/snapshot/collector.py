"""What a section of the snapshot is collected with."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._ansible.settings import Settings
from .._base.errors import Unknown
from .._base.versions import parse_version
from .._installers.base import Installer
from .._installers.kubespray.addresses import IDENTITY, IPV6_FROM_ROUTE, Addresses, route_facts
from .._kube.static_pod import StaticPod
from .._model.snapshot.evidence import Evidence
from .._observe.control_plane import own_server
from .._transport.fleet import Fleet, HostFailure, Request
from .cluster import through_any
from .snapshot import ApiRequest, Snapshot

API_SECONDS = 60
HOST_SECONDS = 30

_T = TypeVar("_T")


@dataclass(frozen=True)
class Listing:
    """A list of the API, such as /api/v1/nodes. Only `fields`, dotted paths that pass through lists, leave the host."""

    path: str
    fields: tuple[str, ...]

    @property
    def request(self) -> ApiRequest:
        return "api_list", {"path": self.path, "fields": self.fields}


def api_question(request: ApiRequest) -> str:
    return Request(request[0], **request[1]).key("")


@dataclass
class Collector:
    fleet: Fleet
    installer: Installer
    settings: Settings
    # The control plane, without any section yet.
    snapshot: Snapshot
    # What sections observed in a form of their own, by name.
    observations: dict[str, Any] = field(default_factory=dict)
    # The other replies that sections were given, by question. A saved snapshot holds these two.
    answers: dict[str, Any] = field(default_factory=dict)
    _replies: dict[str, Any] = field(default_factory=dict)
    _ahead: dict[str, Any] = field(default_factory=dict)
    _silent: dict[str, HostFailure] = field(default_factory=dict)
    _stalled: dict[str, HostFailure] = field(default_factory=dict)
    _lists: dict[Listing, list[dict[str, Any]] | Unknown] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.installer.gather_facts_with(self._route_facts)

    def _route_facts(self) -> dict[str, dict[str, Any]]:
        """Return by host the facts that an installer's first play would gather. A new host has them too."""
        hosts = dict.fromkeys([*self.snapshot.members, *self.installer.etcd, *self.snapshot.operation.nodes])
        replies = self.ask_hosts({host: [IDENTITY] for host in hosts if host not in self._left_out})
        return {host: route_facts(reply) for host, (reply,) in replies.items()}

    def addresses(self, value: Callable[[str], Any]) -> Addresses:
        """Return the addresses of the host whose variables `value` reads."""
        release = parse_version(self.snapshot.operation.release) or IPV6_FROM_ROUTE
        return Addresses(value, release >= IPV6_FROM_ROUTE and Evidence.IPV6_ROUTES not in self.snapshot.lacks)

    @functools.cached_property
    def _left_out(self) -> set[str]:
        snapshot, operation = self.snapshot, self.snapshot.operation
        lost = (str(host).strip() for host in self.settings["belay_lost_hosts"])
        return {*snapshot.lost, *lost, *operation.removed, *(it.subject for it in self.unread)}

    @functools.cached_property
    def unread(self) -> list[Unknown]:
        return self.snapshot.unread

    @functools.cached_property
    def hosts(self) -> list[str]:
        """The control plane, etcd and the run's nodes, but for those that are gone, going or known to be silent."""
        snapshot, operation = self.snapshot, self.snapshot.operation
        left_out = {*self._left_out, *operation.wiped}
        nodes = operation.nodes if operation.name != "remove_node" else ()
        hosts = dict.fromkeys([*snapshot.members, *self.installer.etcd, *nodes])
        return [] if snapshot.is_first_install else [host for host in hosts if host not in left_out]

    def prefetch(self, requests: Mapping[str, Sequence[Request]]) -> dict[str, list[Any]]:
        """One module run on each host, for what it has not been asked before. A silent host is not waited for twice.

        A saved snapshot holds none of these replies until `ask_hosts` asks for them, and a replay gives none.
        """
        new = {
            host: {key: it for it in batch if (key := it.key(host)) not in self._replies}
            for host, batch in requests.items()
        }
        batches = {host: list(batch.values()) for host, batch in new.items() if batch and host not in self._silent}
        replies = self.fleet.ask(batches, self.settings.timeout(HOST_SECONDS))
        for host, batch in new.items():
            self._replies.update(zip(batch, replies.get(host) or [self._silent.get(host)] * len(batch)))
            first = next(iter(replies.get(host, ())), None)
            if isinstance(first, HostFailure) and first.kind == "no_contact":
                self._silent[host] = first
        return {host: [self._replies[it.key(host)] for it in batch] for host, batch in requests.items()}

    def ask_hosts(self, requests: Mapping[str, Sequence[Request]]) -> dict[str, list[Any]]:
        """A request that failed has a HostFailure in place of its reply."""
        replies = self.prefetch(requests)
        for host, batch in requests.items():
            self.answers.update(zip((it.key(host) for it in batch), replies[host]))
        return replies

    def observed(self, name: str, observe: Callable[[], _T]) -> _T | Unknown:
        """For what is read from files that may hold secrets: only what `observe` returns is kept."""
        if name not in self.observations:
            kept, self.answers = self.answers, {}
            try:
                self.observations[name] = observe()
            finally:
                self.answers = kept
        return self.observations[name]

    def prefetch_api(self, requests: Iterable[ApiRequest]) -> None:
        """Each reply serves once, so that whoever asks again sees the cluster as it is then."""
        new = {api_question(it): it for it in requests}
        self._ahead.update(zip(new, self._from_api(list(new.values()))))

    def ask_api(self, *requests: ApiRequest) -> list[Any]:
        """In one module run at most. A failure is an Unknown."""
        keys = [api_question(it) for it in requests]
        self.prefetch_api(it for key, it in zip(keys, requests) if key not in self._ahead)
        replies = {key: self._ahead.pop(key) for key in set(keys)}
        self.answers.update({key: replies[key] for key in keys})
        return [replies[key] for key in keys]

    def _from_api(self, requests: Sequence[ApiRequest]) -> list[Any]:
        def ask(host: str, setup: StaticPod) -> list[Any]:
            server = own_server(self.installer, host, setup)
            batch = [Request(operation, server=server, **arguments) for operation, arguments in requests]
            replies = self.fleet.ask({host: batch}, self.settings.timeout(API_SECONDS))[host]
            for reply in replies:
                if isinstance(reply, HostFailure) and reply.kind in ("unreachable", "no_contact", "died"):
                    self._stalled[host] = reply  # No later section waits for it again.
                    raise reply
            return [Unknown(reply.reason, "API") if isinstance(reply, HostFailure) else reply for reply in replies]

        if not requests:
            return []
        answering = [it for it in self.snapshot.installed if it.server.answers and it.name not in self._stalled]
        silence = Unknown("; ".join(map(str, self._stalled.values())) or "no API server answers", "API")
        replies = through_any(answering, ask) if answering else silence
        return [replies] * len(requests) if isinstance(replies, Unknown) else replies

    def lists(self, *listings: Listing) -> list[list[dict[str, Any]] | Unknown]:
        """Each list whole, or an Unknown. A kind that the server does not have is empty."""
        if missing := [listing for listing in dict.fromkeys(listings) if listing not in self._lists]:
            replies = self.ask_api(*(it.request for it in missing))
            self._lists.update(zip(missing, replies))
        return [self._lists[listing] for listing in listings]
