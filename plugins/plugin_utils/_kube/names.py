"""Whether a version of Kubernetes accepts a feature gate, an admission plugin or a flag."""

from __future__ import annotations

import difflib
import functools
from dataclasses import dataclass

from .._base.bundled import KUBERNETES, bundled, not_covered, spans
from .._base.errors import Unknown
from .._base.versions import Version
from .flags import GO_FALSE, GO_TRUE, gate_name

TABLE = "_kube/data/names.yml"
GATES, PLUGINS = "feature gates", "admission plugins"
# What is not deprecated in the newest listed minor is taken to last for this many more.
GRACE = 2
# In place of a minor, for what is never removed or locked.
_NEVER = 999


@dataclass(frozen=True)
class Objection:
    reason: str
    certain: bool = True


@dataclass(frozen=True)
class NameTable:
    newest: int
    added: dict[str, int]
    # The first minor that may lack the name, and the first that does.
    removed: dict[str, tuple[int, int]]
    locked: dict[str, tuple[int, bool]]
    deprecated: frozenset[str]


@functools.cache
def table(name: str) -> NameTable:
    entry = bundled(TABLE)[name]

    def history(key: str) -> dict[str, list[int]]:
        return {
            word: [int(minor) for minor in str(minors).split("-")]
            for minors, words in entry.get(key, {}).items()
            for word in words.split()
        }

    return NameTable(
        entry["newest"],
        {word: minors[0] for word, minors in history("added").items()},
        {word: (minors[0], minors[-1]) for word, minors in history("removed").items()},
        {word: (at[0], key == "locked_on") for key in ("locked_on", "locked_off") for word, at in history(key).items()},
        frozenset(entry.get("deprecated", "").split()),
    )


def _unlisted(table_name: str, name: str, minor: int) -> Objection:
    names = table(table_name)
    present = [
        other for other, since in names.added.items() if since <= minor < names.removed.get(other, (0, _NEVER))[1]
    ]
    hint = "".join(f"; did you mean {other}?" for other in difflib.get_close_matches(name, present, n=1, cutoff=0.8))
    # A program may have flags that its help does not show.
    return Objection(f"{name} is not known to Kubernetes 1.{minor}{hint}", table_name in (GATES, PLUGINS, "kubeadm"))


@functools.cache
def objection(table_name: str, name: str, minor: int) -> Objection | Unknown | None:
    """Return why this minor does not accept a name, if it does not.

    `table_name` is GATES, PLUGINS, kubeadm for its own gates, or the program whose flag it is.
    """
    names, oldest = table(table_name), spans(TABLE, KUBERNETES)[0].first.minor
    first, last = names.removed.get(name, (_NEVER, _NEVER))
    uncovered = not_covered(TABLE, KUBERNETES, Version(1, minor))
    if minor < oldest:
        return uncovered
    if minor >= last:
        when = f"in 1.{last}" if first == last else f"between 1.{first} and 1.{last}"
        return Objection(f"{name} was removed {when if last else f'in 1.{oldest} or earlier'}")
    if minor >= first:
        return Objection(f"{name} was removed between 1.{first} and 1.{last}", certain=False)
    if names.added.get(name, 0) > minor:
        return Objection(f"{name} does not exist before 1.{names.added[name]}")
    if minor <= names.newest:
        return None if name in names.added or name in names.removed else _unlisted(table_name, name, minor)
    grace = 0 if table_name == GATES else GRACE
    if name in names.added and name not in names.deprecated and minor <= names.newest + grace and uncovered is None:
        return None
    return Unknown(f"whether 1.{minor} accepts it is not known: belay.k8s lists names up to 1.{names.newest}", name)


def gate_objection(table_name: str, entry: str, minor: int, emulates: bool = False) -> Objection | Unknown | None:
    """Return why this minor does not accept Name=value. A program that emulates an older one has its locks."""
    name, value = gate_name(entry), entry.partition("=")[2].strip()
    found = objection(table_name, name, minor)
    if isinstance(found, Objection):
        return found
    if value not in GO_TRUE + GO_FALSE:
        return Objection(f"{name} is given neither =true nor =false")
    since, locked_to = table(table_name).locked.get(name, (_NEVER, True))
    if minor >= since and (value in GO_TRUE) != locked_to and not emulates:
        return Objection(f"{name} is locked to {str(locked_to).lower()}" + (f" from 1.{since}" if since else ""))
    return found
