"""Reading objects and configuration files, whose parts may be missing or of another type than expected."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._base.errors import Undecided, nearest

Json = dict[str, Any]


class Invalid(Undecided):
    """Kubernetes would not accept this."""


def one_of(value: Any, choices: tuple[str, ...], what: str) -> str:
    if value not in choices:
        raise Invalid(f"{what} is '{value}', but must be one of {', '.join(choices)}. {nearest(str(value), choices)}")
    return value


def _kind(value: Any) -> str:
    """Name a value's type, for a message that must not quote a value which may hold a password."""
    kinds = ((Mapping, "a mapping"), ((list, tuple), "a list"), (str, "a text"))
    return next((name for types, name in kinds if isinstance(value, types)), repr(value))


def mapping(value: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value or {}, Mapping):
        raise Invalid(f"{what} must be a mapping, not {_kind(value)}.")
    return value or {}


def sequence(value: Any, what: str) -> list[Any]:
    if not isinstance(value or [], (list, tuple)):
        raise Invalid(f"{what} must be a list, not {_kind(value)}.")
    return list(value or [])


def mappings(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def dig(data: Any, *keys: str) -> Any:
    """Return what lies under these keys, one inside the other, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def section_of(document: Any, *keys: str) -> dict[str, Any]:
    """Return the mapping under these keys, or an empty one."""
    found = dig(document, *keys)
    return found if isinstance(found, dict) else {}


def condition_of(item: Json, kind: str) -> Json:
    """Return a condition of an object's status, or an empty one."""
    conditions = dig(item, "status", "conditions") or []
    return next((condition for condition in conditions if condition.get("type") == kind), {})


def is_ready(item: Json) -> bool:
    return condition_of(item, "Ready").get("status") == "True"


def split_list(text: object) -> tuple[str, ...]:
    """Return the entries of a list that is written with commas."""
    return tuple(entry.strip() for entry in str(text or "").split(",") if entry.strip())
