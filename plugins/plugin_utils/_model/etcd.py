"""What etcd holds, and how its members are."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._base.text import printable
from .._base.versions import Version
from .._kube.encryption.config import NO_KNOWN_KEY, Key
from .kms import Witness


def described(key: Key, key_id: str) -> str:
    return f"{key} with the key ID '{printable(key_id)}'" if key_id else str(key)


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
    # The ID of the key in the KMS, which only v2 stores.
    key_id: str = ""
    # The hosts whose KMS plugin opened them, and those whose plugin works and did not, each with its answer.
    opened_on: tuple[str, ...] = ()
    closed_on: tuple[tuple[str, str], ...] = ()

    @property
    def is_opened(self) -> bool:
        """Tell whether a known key, or the KMS plugin of any host, was seen to open them."""
        return bool(self.opened_on) if self.key.is_kms else self.key.fingerprint != NO_KNOWN_KEY

    @property
    def has_lost_its_key(self) -> bool:
        """Tell whether a KMS plugin that works has refused them, and none has opened them."""
        return bool(self.closed_on) and not self.opened_on

    @property
    def under(self) -> str:
        return described(self.key, self.key_id)

    def __str__(self) -> str:
        return f"{'about ' if self.estimated else ''}{self.count:,} {self.resource}"


@dataclass(frozen=True)
class EtcdScan:
    groups: tuple[StoredGroup, ...]
    # One for each etcd cluster: the main one, then those of --etcd-servers-overrides.
    revisions: tuple[int, ...] = ()
    # These two are not saved. Why some KMS plugins gave no verdict, and one envelope of each key that they opened.
    plugin_problems: tuple[str, ...] = field(default=(), compare=False)
    witnesses: tuple[Witness, ...] = field(default=(), compare=False)

    @property
    def unopened(self) -> list[StoredGroup]:
        return [group for group in self.groups if not group.is_opened]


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
