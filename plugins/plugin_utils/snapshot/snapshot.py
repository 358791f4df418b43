"""All that a check may look at."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, Union

from .._base.errors import Undecided, Unknown
from .._base.text import listed
from .._model.control_plane import ControlPlaneHost, KubeadmConfig
from .._model.encryption import PredictedEncryption
from .._model.operation import Operation
from .._model.snapshot.evidence import Evidence
from .._model.traces import Traces
from .._observe.etcd import EtcdScan
from .._transport.fleet import Request

if TYPE_CHECKING:
    from .._installers.base import Installer
    from .._kube.static_pod import StaticPod
    from .collector import Collector

_T = TypeVar("_T")
# An operation that takes a `server`, with its other arguments.
ApiRequest = tuple[str, dict[str, Any]]


class Data(enum.Enum):
    """What a check can declare that it needs. What no selected check needs is not collected."""

    MEMBERS = "the files of every control-plane host"
    OUTLOOK = "what the run will write"
    ETCD = "what etcd holds"


@dataclass(frozen=True)
class Section(Generic[_T]):
    """Data that a family of checks brings along, with the function that collects it. Read it as `snapshot[section]`."""

    name: str
    collect: Callable[[Collector], _T | Unknown]
    # What it will ask of hosts. Those of all sections go out together, so that each host runs one module.
    first_round: Callable[[Collector], Mapping[str, Sequence[Request]]] = lambda collector: {}
    # The same for the API.
    first_api: Callable[[Collector], Iterable[ApiRequest]] = lambda collector: ()
    # What it asks of the API only for some inventories. A saved snapshot holds that too.
    for_later: Sequence[ApiRequest] = field(default=(), compare=False)
    # For a section that needs two rounds: what it will ask of a control-plane host before anything is known of it.
    with_members: Callable[[Installer, str], Iterable[Request]] = lambda installer, host: ()
    # What it will ask of etcd, through the first member that can.
    with_census: Callable[[StaticPod], Iterable[Request]] = lambda setup: ()


Need = Union[Data, Section[Any]]


@dataclass(frozen=True)
class Snapshot:
    operation: Operation
    # The control-plane hosts, but for the lost ones.
    members: dict[str, ControlPlaneHost | Unknown]
    outlook: PredictedEncryption
    # None where there is no cluster yet.
    census: EtcdScan | Unknown | None = None
    kubeadm_config: KubeadmConfig | Unknown | None = None
    lost: tuple[str, ...] = ()
    # Looked for only where no API server is installed.
    hosts_with_etcd_data: tuple[str, ...] = ()
    sections: dict[str, Any] = field(default_factory=dict)
    # By name, the sections whose collection broke off. Only a check that looks at one of them is unknown.
    broken: dict[str, Unknown] = field(default_factory=dict)
    # Empty unless it was saved by an earlier release.
    lacks: frozenset[Evidence] = frozenset()
    # Of the etcd hosts outside the control plane. Looked for only where no API server is installed.
    etcd_traces: dict[str, Traces | Unknown] = field(default_factory=dict)

    def __getitem__(self, section: Section[_T]) -> _T | Unknown:
        if section.name in self.broken:
            raise Undecided(self.broken[section.name].reason, self.broken[section.name].subject)
        return self.sections[section.name]

    @property
    def installed(self) -> list[ControlPlaneHost]:
        return [
            member
            for member in self.members.values()
            if isinstance(member, ControlPlaneHost) and member.setup is not None
        ]

    @property
    def has_no_api_server(self) -> bool:
        """Tell whether every control-plane host was read, and none has the static pod."""
        return bool(self.members) and all(
            isinstance(m, ControlPlaneHost) and m.setup is None for m in self.members.values()
        )

    @property
    def traces(self) -> dict[str, Traces]:
        """Return the traces of each control-plane and etcd host that was read."""
        found = {host: traces for host, traces in self.etcd_traces.items() if isinstance(traces, Traces)}
        return {**found, **{host: m.traces for host, m in self.members.items() if isinstance(m, ControlPlaneHost)}}

    @functools.cached_property
    def hosts_showing_a_cluster(self) -> list[str]:
        """Return the hosts whose traces show that an API server has stored data, although none is installed."""
        databases = {host: traces.etcd_holds_kubernetes for host, traces in self.traces.items()}
        if any(databases.values()):
            return [host for host, holds in databases.items() if holds]
        members = [member for member in self.members.values() if isinstance(member, ControlPlaneHost)]
        if False in databases.values() and not any(it.has_unsearched_database for it in self.traces.values()):
            # An install that failed before its first API server reached etcd leaves all the other traces too.
            return [member.name for member in members if member.traces.api_server_runs or member.has_rotated_keys]
        return [member.name for member in members if member.lost_its_manifest or member.has_rotated_keys]

    @property
    def is_first_install(self) -> bool:
        if self.lost or self.operation.needs_a_cluster:  # Then etcd may have outlived the API servers.
            return False
        return self.has_no_api_server and not self.hosts_showing_a_cluster

    @property
    def unread(self) -> list[Unknown]:
        """Return the control-plane hosts whose API server is not known, each with the reason."""
        found = [member for member in self.members.values() if isinstance(member, Unknown)]
        return found + self.missing_api_servers

    @property
    def missing_api_servers(self) -> list[Unknown]:
        """Return the hosts that should have an API server's static pod, and have none. A new member is not one."""
        if self.is_first_install:
            return []
        gaps = []
        for member in self.members.values():
            if isinstance(member, ControlPlaneHost) and member.lost_its_manifest:
                found = listed(member.traces.describe())
                reason = f"its API server's static pod is missing, but it has {found}. Put it back, or reset the host."
                gaps.append(Unknown(reason, member.name))
        if self.has_no_api_server and not gaps and self.operation.name not in ("cluster", "recover"):
            return [Unknown("no control-plane host has an API server", "control plane")]
        return gaps

    def gaps(self, data: Need) -> Iterator[Unknown]:
        """What is missing of this data."""
        if isinstance(data, Section):
            found: list[tuple[str, object]] = [(data.name, self[data])]
        elif data is Data.ETCD:
            found = [("etcd", self.census)]
        elif data is Data.OUTLOOK:
            found = [item for world in self.outlook.worlds for item in world.items()]
        else:
            found = [
                (host, m.active_file if isinstance(m, ControlPlaneHost) else m) for host, m in self.members.items()
            ]
        if data is Data.OUTLOOK:  # Where the run writes a host's file, that can be judged without its static pod.
            predicted = {host for host, _planned in found}
            if not (predicted and self.has_no_api_server):
                judged = predicted.union(self.operation.removed)
                found += [(gap.subject, gap) for gap in self.missing_api_servers if gap.subject not in judged]
        for subject, value in found:
            if isinstance(value, Unknown):
                yield Unknown(value.reason, value.subject or subject)
