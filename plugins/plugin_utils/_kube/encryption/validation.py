"""Which API servers a fault in the encryption configuration stops, and the rules for resource names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._base.versions import Version
from .config import WILDCARDS_SINCE, Config
from .resources import group_of, is_wildcard

STRICT_SINCE = Version(1, 31)
_NEWEST = Version(99, 0)
_NOT_SERVED = ("apiserveripinfo", "serviceipallocations", "servicenodeportallocations")
_KEY_LIKE = re.compile(r"[A-Za-z0-9+/_-]{16,}=*")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2}[a-z]*(?![a-z])[_-]?)+")


@dataclass(frozen=True)
class ServerTraits:
    """What decides whether an API server accepts a file. Without a version, the newest rules apply."""

    version: Version | None = None
    feature_gates: dict[str, bool] = field(default_factory=dict)
    reloads: bool = False

    def has_gate(self, gate: str) -> bool:
        version = self.version or _NEWEST
        default = version < Version(1, 29) if gate == "KMSv1" else version >= Version(1, 27)
        return self.feature_gates.get(gate, default)


@dataclass(frozen=True)
class Problem:
    text: str
    since: Version = Version(0, 0)
    needs_gate: str = ""
    only_with_reload: bool = False

    def stops(self, server: ServerTraits) -> bool:
        if self.needs_gate:
            return not server.has_gate(self.needs_gate)
        return (server.version or _NEWEST) >= self.since and (server.reloads or not self.only_with_reload)


def masked(name: str) -> str:
    """In a broken file, a key can stand where a name belongs. A long name that reads as words is kept."""
    return _KEY_LIKE.sub(lambda run: run[0] if _WORDS.fullmatch(run[0]) else "[hidden]", name[:200])[:80]


def _name_fault(name: str) -> str | None:
    if name != name.lower():
        return "must be in lower case"
    if name == "*":
        return "is no wildcard: write '*.' for the core group, or '*.*' for everything"
    if name in _NOT_SERVED:
        return "has no API, so it cannot be named"
    if group_of(name) == "events.k8s.io":
        return "is stored as 'events': write that"
    if group_of(name) == "extensions":
        return "is in a group that no longer exists"
    if group_of(name) == "*" and name != "*.*":
        return "names one resource across groups, which is not possible"
    return None


def resource_problems(config: Config) -> Iterator[Problem]:
    earlier_wildcards: set[str] = set()
    for index, entry in enumerate(config.entries):
        wildcards = set(filter(is_wildcard, entry.resources))
        seen: set[str] = set()
        for name in entry.resources:
            covering = {f"*.{group_of(name)}", "*.*"}
            faults = [_name_fault(name)]
            if name in seen:
                faults.append("is listed twice")
            faults += [
                f"overlaps '{masked(other)}' in the same list" for other in sorted(covering & wildcards - {name})
            ]
            faults += [f"is masked by the earlier '{masked(other)}'" for other in sorted(covering & earlier_wildcards)]
            seen.add(name)
            for fault in filter(None, faults):
                yield Problem(f"resources[{index}]: '{masked(name)}' {fault}", since=WILDCARDS_SINCE)
        earlier_wildcards |= wildcards
