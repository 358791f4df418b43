"""What etcd holds, and how its members are."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._base.versions import Version
from .._kube.encryption.config import Key


@dataclass(frozen=True)
class StoredGroup:
    """A resource's values under one key, which has the name in etcd and the fingerprint of what opened them."""

    resource: str
    key: Key
    count: int
    size: int = 0
    newest_revision: int = 0
    examples: tuple[str, ...] = ()
    # Of a sample that several keys opened, or of a resource that was only partly read.
    estimated: bool = False

    def __str__(self) -> str:
        return f"{'about ' if self.estimated else ''}{self.count:,} {self.resource}"


@dataclass(frozen=True)
class EtcdScan:
    groups: tuple[StoredGroup, ...]
    # One for each etcd cluster: the main one, then those of --etcd-servers-overrides.
    revisions: tuple[int, ...] = ()


@dataclass(frozen=True)
class EtcdMember:
    id: str
    # Empty for one that was added and has never started.
    name: str
    addresses: tuple[str, ...] = ()
    version: Version | None = None
    problem: str = ""
    learner: bool = False
    alarms: tuple[str, ...] = ()
    size: int = 0
    quota: int | None = None

    @property
    def label(self) -> str:
        return self.name or self.id


@dataclass(frozen=True)
class FoundKeys:
    """The result of looking for the keys that etcd's values need and that no member has."""

    # etcd, counted again with every key that was found.
    groups: tuple[StoredGroup, ...] = ()
    # By fingerprint.
    places: dict[str, list[str]] = field(default_factory=dict)
    not_searched: tuple[str, ...] = ()
