"""Evaluating an operator's variables without side effects, and without quoting them."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from .ansible_private import Lookup, lookups_replaced

# These give only names, or what is made of variables.
_ARRANGING_LOOKUPS = frozenset(
    "dict fileglob first_found flattened indexed_items inventory_hostnames items list nested sequence subelements "
    "template together varnames vars".split()
)
HARMLESS_LOOKUPS = _ARRANGING_LOOKUPS | {"config", "csvfile", "env", "file", "ini", "unvault"}


class LookupRefused(Exception):
    pass


def cause_of(error: Exception, advice: str = "") -> str:
    """Say why a template failed. Ansible's own message is not used: it quotes the template, which may hold a key."""
    if undefined := re.findall(r"'[\w.]+' is undefined|has no attribute '\w+'", str(error)):
        return f"{undefined[-1]}.{advice}"
    if re.search("vault secret|decrypt", str(error), re.IGNORECASE):
        return "it is vaulted, and no vault password opens it."
    return f"Ansible raised {type(error).__name__}."


def _short(lookup: str) -> str:
    return re.sub(r"^ansible\.(builtin|legacy)\.", "", lookup)


def may_run(lookup: str, allowed: Collection[str]) -> bool:
    """Tell whether a guard runs this lookup. `password` writes a file, so naming it does not allow it."""
    name = _short(lookup)
    return name != "password" and (name in HARMLESS_LOOKUPS or name in map(_short, allowed))


def fetches_content(lookup: str) -> bool:
    """Tell whether a lookup brings in something that no variable holds, such as a file's content."""
    return _short(lookup) not in _ARRANGING_LOOKUPS


@contextlib.contextmanager
def harmless(allowed: Sequence[str], stand_ins: Mapping[str, Lookup] | None = None) -> Iterator[None]:
    """Let only lookups that read run. The use of any other ends in LookupRefused, whatever else went wrong."""
    refused: list[str] = []

    def stand_in_for(lookup: str) -> Lookup | None:
        def refuse(terms: list[Any]) -> list[Any]:
            refused.append(lookup)
            return [""]

        return (stand_ins or {}).get(_short(lookup)) or (None if may_run(lookup, allowed) else refuse)

    try:
        with lookups_replaced(stand_in_for):
            yield
    finally:
        if refused:
            raise LookupRefused(
                f"uses the lookup '{refused[0]}', which a guard does not run unasked. "
                "If it changes nothing, add it to belay_allowed_lookups."
            )
