"""The words of the encryption planner: a target, what was observed, and steps. No key material, and no I/O."""

from __future__ import annotations

import enum
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Union

from ..._kube.encryption.config import IDENTITY, Config, Entry, Key
from ..._model.etcd import StoredGroup


@dataclass(frozen=True)
class Target:
    """One key for all resources. With IDENTITY and no resources, encryption is turned off."""

    key: Key
    resources: tuple[str, ...] = ()
    reads_plaintext: bool = True

    @cached_property
    def config(self) -> Config:
        keys = (self.key, IDENTITY) if self.reads_plaintext else (self.key,)
        return Config((Entry(self.resources, keys),) if self.resources else ())

    @property
    def detour(self) -> Target:
        """Return the same key under a name of its own, for as long as another aescbc key has the wanted name."""
        return replace(self, key=replace(self.key, name=own_name(self.key.fingerprint)))

    def is_met_by(self, config: Config | None) -> bool:
        def shape(config: Config) -> list[tuple[set[str], tuple[Key, ...]]]:
            return [(set(entry.resources), entry.keys) for entry in config.entries]

        return config is not None and shape(config) == shape(self.config)


def own_name(fingerprint: str) -> str:
    return f"key-{fingerprint[-8:]}"


@dataclass(frozen=True)
class MemberState:
    name: str
    # What its disk holds: None if the server would not start with that, and no entries without the flag.
    config: Config | None
    # Whether that is one of our intermediate files.
    marked: bool = False
    # Whether the file is in the installer's place, with nothing in it that an installer or a later version refuses.
    tidy: bool = True
    # Whether its own process is proven to run with what its disk holds.
    loaded: bool = True
    ready: bool = True
    # False where its pod lacks the mount for a KMS plugin, or it is down with another timeout than the target's.
    reaches_plugins: bool = True


@dataclass(frozen=True)
class MigrationState:
    members: tuple[MemberState, ...]
    groups: tuple[StoredGroup, ...]
    # The key that every member was proven to write with when `groups` were counted, if there was one.
    counted_under: Key | None = None
    # Whether objects were rewritten since the writers last changed, which makes `groups` out of date.
    rewritten: bool = False
    compacted: bool = False
    # Whether kubeadm's stored configuration agrees with the target.
    recorded: bool = True
    # For a target in a KMS: the ID of the key that its plugins wrap with now, and whether all servers write with it.
    key_id: str = ""
    key_id_adopted: bool = False
    # Whether older revisions in etcd may be under an earlier key ID.
    owes_compaction: bool = False


class Purpose(enum.Enum):
    READ = enum.auto()
    WRITE = enum.auto()
    RETIRE = enum.auto()


@dataclass(frozen=True)
class Write:
    host: str
    purpose: Purpose
    config: Config
    marked: bool = True


@dataclass(frozen=True)
class Load:
    host: str


@dataclass(frozen=True)
class RecordInKubeadm:
    """Make kubeadm's stored configuration agree with the target."""


@dataclass(frozen=True)
class Rescue:
    """Rewrite values whose key the KMS has lost, through a server that still has their seeds, and count again."""

    lost: tuple[StoredGroup, ...]


@dataclass(frozen=True)
class AwaitKeyId:
    """Wait until every API server writes with the key that the KMS has now."""

    key_id: str


@dataclass(frozen=True)
class Count:
    """Read all of etcd at one revision, and try every value."""

    under: Key


@dataclass(frozen=True)
class Rewrite:
    needs_rewrite: tuple[StoredGroup, ...]


@dataclass(frozen=True)
class Compact:
    """Up to the revision of the last count."""


Step = Union[Rescue, Write, Load, RecordInKubeadm, AwaitKeyId, Count, Rewrite, Compact]
