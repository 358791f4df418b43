"""What an encryption configuration means. Keys appear here only as fingerprints."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..._base.text import unique
from ..._base.versions import Version
from ..releases import may_have_feature
from .kms import KmsSettings
from .resources import group_of, is_custom, is_wildcard

KEY_SIZES = {"aescbc": (16, 24, 32), "aesgcm": (16, 24, 32), "secretbox": (32,)}
NO_KNOWN_KEY = "unknown"


@dataclass(frozen=True, order=True)
class Key:
    """One way to store a value. Identity and KMS have no fingerprint."""

    provider: str
    name: str = ""
    fingerprint: str = ""
    version: str = "v1"
    # Of a KMS provider that comes from a file. Stored values do not show these, so they are no part of what a key is.
    settings: KmsSettings | None = field(default=None, compare=False)

    @property
    def is_kms(self) -> bool:
        return self.provider == "kms"

    @property
    def prefix(self) -> str:
        return "" if self.provider == "identity" else f"k8s:enc:{self.provider}:{self.version}:{self.name}:"

    def clashes_with(self, other: Key) -> bool:
        """Tell whether two AES-CBC keys share a name. One time in 255 the wrong one "opens" a value, and is kept."""
        return self.provider == other.provider == "aescbc" and self.name == other.name and self != other

    def __str__(self) -> str:
        if self.provider == "identity":
            return "plaintext"
        if self.is_kms:
            return f"KMS {self.version} provider '{self.name}'"
        known = self.fingerprint != NO_KNOWN_KEY
        return f"{self.provider} key '{self.name}'" + (f" ({self.fingerprint})" if known else "")


IDENTITY = Key("identity")


@dataclass(frozen=True)
class Entry:
    resources: tuple[str, ...]
    keys: tuple[Key, ...]


@dataclass(frozen=True)
class Config:
    """An encryption configuration. Without entries, it is what a server does without the flag."""

    entries: tuple[Entry, ...] = ()

    @cached_property
    def patterns(self) -> list[str]:
        return unique(pattern for entry in self.entries for pattern in entry.resources)

    @cached_property
    def keys(self) -> list[Key]:
        return unique(key for entry in self.entries for key in entry.keys)

    @property
    def kms_keys(self) -> list[Key]:
        return [key for key in self.keys if key.is_kms]

    def pattern_for(self, resource: str) -> str | None:
        """Return the pattern that decides for a resource, or for all that a wildcard stands for."""
        candidates = (resource, f"*.{group_of(resource)}", "*.*")
        return next((pattern for pattern in candidates if pattern in self._keys_by_pattern), None)

    @cached_property
    def _keys_by_pattern(self) -> dict[str | None, list[Key]]:
        """Return each pattern's keys. One that stands in several entries has the keys of all, in order."""
        return {p: [key for entry in self.entries if p in entry.resources for key in entry.keys] for p in self.patterns}

    def readers(self, resource: str) -> list[Key]:
        return self._keys_by_pattern.get(self.pattern_for(resource)) or [IDENTITY]

    def writer(self, resource: str) -> Key:
        return self.readers(resource)[0]

    @cached_property
    def _usable_by_pattern(self) -> dict[str | None, set[Key]]:
        return {pattern: set(without_clashes(keys)) for pattern, keys in self._keys_by_pattern.items()}

    def opens(self, resource: str, key: Key) -> bool:
        return key in (self._usable_by_pattern.get(self.pattern_for(resource)) or {IDENTITY})

    def as_applied_by(self, version: Version | None) -> Config:
        """Return the configuration without the patterns that this version accepts but ignores."""

        def applies(pattern: str) -> bool:
            if is_wildcard(pattern):
                return may_have_feature(version, "encryption_wildcards")
            return may_have_feature(version, "encrypts_custom_resources") or not is_custom(pattern)

        return Config(tuple(Entry(tuple(filter(applies, entry.resources)), entry.keys) for entry in self.entries))


def without_clashes(keys: Iterable[Key]) -> list[Key]:
    """Return the keys that clash with no earlier one, each once."""
    first_of_name: dict[str, Key] = {}
    return [key for key in unique(keys) if key.provider != "aescbc" or first_of_name.setdefault(key.name, key) == key]


def without_overlap(patterns: list[str]) -> list[str]:
    """Drop the names that a wildcard among them covers, since one list may not hold both."""
    return [name for name in patterns if not {f"*.{group_of(name)}", "*.*"}.intersection(patterns) - {name}]
