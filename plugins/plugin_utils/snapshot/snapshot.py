"""All that a check may look at."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, Union

from ..encryption.census import Census
from ..encryption.outlook import Outlook
from ..errors import Undecided, Unknown
from ..fleet import Request
from ..installers.operation import Operation
from .evidence import Evidence
from .model import KubeadmConfig, Member

if TYPE_CHECKING:
    from ..installers.base import Installer
    from .collector import Collector
    from .setup import Setup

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
    with_census: Callable[[Setup], Iterable[Request]] = lambda setup: ()


Need = Union[Data, Section[Any]]


@dataclass(frozen=True)
class Snapshot:
    operation: Operation
    # The control-plane hosts, but for the lost ones.
    members: dict[str, Member | Unknown]
    outlook: Outlook
    # None where there is no cluster yet.
    census: Census | Unknown | None = None
    kubeadm_config: KubeadmConfig | Unknown | None = None
    lost: tuple[str, ...] = ()
    # Looked for only where no API server is installed.
    hosts_with_etcd_data: tuple[str, ...] = ()
    sections: dict[str, Any] = field(default_factory=dict)
    # By name, the sections whose collection broke off. Only a check that looks at one of them is unknown.
    broken: dict[str, Unknown] = field(default_factory=dict)
    # Empty unless it was saved by an earlier release.
    lacks: frozenset[Evidence] = frozenset()

    def __getitem__(self, section: Section[_T]) -> _T | Unknown:
        if section.name in self.broken:
            raise Undecided(self.broken[section.name].reason, self.broken[section.name].subject)
        return self.sections[section.name]

    @property
    def installed(self) -> list[Member]:
        return [member for member in self.members.values() if isinstance(member, Member) and member.setup is not None]

    @property
    def is_first_install(self) -> bool:
        if self.lost or self.operation.name in ("upgrade", "recover"):  # Then etcd may have outlived the API servers.
            return False
        return bool(self.members) and all(isinstance(m, Member) and m.setup is None for m in self.members.values())

    def gaps(self, data: Need) -> Iterator[Unknown]:
        """What is missing of this data."""
        if isinstance(data, Section):
            found: list[tuple[str, object]] = [(data.name, self[data])]
        elif data is Data.ETCD:
            found = [("etcd", self.census)]
        elif data is Data.OUTLOOK:
            found = [item for world in self.outlook.worlds for item in world.items()]
        else:
            found = [(host, m.active_file if isinstance(m, Member) else m) for host, m in self.members.items()]
        for subject, value in found:
            if isinstance(value, Unknown):
                yield Unknown(value.reason, value.subject or subject)
