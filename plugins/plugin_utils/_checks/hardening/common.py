"""What the hardening checks share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._model.check import NotApplicable, Severity
from ...checks.knowledge import kubespray
from ...snapshot.snapshot import Section, Snapshot

_T = TypeVar("_T")
SHOWN = 8
KUBESPRAY_TEMPLATES = kubespray("hardening/kubespray.yml")


def collected(snapshot: Snapshot, section: Section[_T | str]) -> _T | None:
    """None for a gap, which the section reports by itself."""
    found = snapshot[section]
    if isinstance(found, str):
        raise NotApplicable(found)
    return None if isinstance(found, Unknown) else found


def severity(snapshot: Snapshot, breaks: bool) -> Severity:
    """A recovery is never held up."""
    return Severity.ERROR if breaks and snapshot.operation.name != "recover" else Severity.WARNING


def setting(advice: str, variables: Mapping[str, Any]) -> str:
    return f"{advice}:\n{pasted(variables)}"


def some(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(distinct[:SHOWN]) + f" and {len(distinct) - SHOWN} more" * (len(distinct) > SHOWN)
