"""What a variable is made of. Hosts on which that is the same need only one evaluation between them."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Mapping
from typing import Any

import jinja2

# A template that names one of these can read any variable of its host.
_INDIRECT = frozenset(("lookup", "query", "q", "vars"))
_SAME_FOR_ALL = frozenset(("groups", "hostvars"))


@functools.cache
def _names_in(text: str) -> frozenset[str]:
    if "{{" not in text and "{%" not in text:
        return frozenset()
    try:
        return frozenset(node.name for node in jinja2.Environment().parse(text).find_all(jinja2.nodes.Name))
    except jinja2.TemplateSyntaxError:
        return _INDIRECT


def _shape(value: Any, names: set[str]) -> Hashable:
    """Adds the variables that the value names."""
    if isinstance(value, Mapping):
        return ("map", *((str(key), _shape(item, names)) for key, item in value.items()))
    if isinstance(value, (list, tuple)):
        return ("list", *(_shape(item, names) for item in value))
    if isinstance(value, str):
        names.update(_names_in(value))
        return value
    if value is None or isinstance(value, (int, float)):
        return ("scalar", repr(value))
    names.update(_INDIRECT)
    return ("closed", id(value))


def structural_key(value: Any) -> Hashable:
    """Equal for equal unevaluated values. Nothing vaulted is opened."""
    return _shape(value, set())


def names_in(value: Any) -> set[str]:
    """Return the variables that the templates in a value name."""
    names: set[str] = set()
    _shape(value, names)
    return names


def inputs_of(name: str, host: str, unevaluated: Mapping[str, Any]) -> dict[str, Hashable]:
    """Return the variable and all that it is made of, each with its structural key."""
    found: dict[str, Hashable] = {}
    pending = {name}
    while pending:
        each = pending.pop()
        if each in _INDIRECT:
            found[each] = host
        elif each not in found and each not in _SAME_FOR_ALL:
            found[each] = _shape(unevaluated[each], pending) if each in unevaluated else None
    return found
