"""Which API servers a fault in the encryption configuration stops, and the rules for resource names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._base.versions import Version
from ..releases import first_version_with, may_have_feature
from .config import Config
from .resources import group_of, is_wildcard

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
        if gate == "KMSv1":
            return self.feature_gates.get(gate, not may_have_feature(self.version, "kms_v1_off_by_default"))
        return self.feature_gates.get(gate, may_have_feature(self.version, "kms_v2_by_default"))


@dataclass(frozen=True)
class Problem:
    text: str
    since: Version = Version()
    needs_gate: str = ""
    only_with_reload: bool = False

    def stops(self, server: ServerTraits) -> bool:
        if self.needs_gate:
            return not server.has_gate(self.needs_gate)
        is_checked = server.version is None or server.version >= self.since
        return is_checked and (server.reloads or not self.only_with_reload)


def masked(name: str) -> str:
    """Hide what looks like a key, which a broken file can have where a name belongs. Long words are kept."""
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
    since = first_version_with("encryption_wildcards")
    earlier: set[str] = set()
    for index, entry in enumerate(config.entries):
        wildcards = set(filter(is_wildcard, entry.resources))
        names: set[str] = set()
        for name in entry.resources:
            covering = {f"*.{group_of(name)}", "*.*"}
            overlapping = sorted(covering & wildcards - {name})
            faults = [_name_fault(name), "is listed twice" if name in names else None]
            faults += [f"overlaps '{masked(other)}' in the same list" for other in overlapping]
            faults += [f"is masked by the earlier '{masked(other)}'" for other in sorted(covering & earlier)]
            names.add(name)
            for fault in filter(None, faults):
                yield Problem(f"resources[{index}]: '{masked(name)}' {fault}", since)
        earlier |= wildcards
