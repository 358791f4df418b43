"""Text for a person at a terminal."""

from __future__ import annotations

import json
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import yaml

WIDTH = 100
LISTED_AT_MOST = 6
# Stands in a text for a part that is only known afterwards. On a line of its own, it stands for any number of lines.
HOLE = "\N{LEFT DOUBLE ANGLE BRACKET}not known yet\N{RIGHT DOUBLE ANGLE BRACKET}"
# The stdout callbacks whose output is known to be prose, by collection. A program may parse that of any other.
CALLBACKS_FOR_PEOPLE = {
    "ansible.builtin": "default minimal".split(),
    "ansible.posix": "debug skippy".split(),
    "community.general": (
        "actionable counter_enabled default_without_diff dense full_skip selective stderr tasks_only timestamp "
        "unixy yaml"
    ).split(),
}

_T = TypeVar("_T")


def is_for_people(callback: str) -> bool:
    """Tell whether a stdout callback, by its short or its full name, leaves room for text of ours."""
    collection, _dot, name = callback.rpartition(".")
    if collection in ("", "ansible.builtin", "ansible.legacy"):  # Ansible redirects these to the collections.
        return any(name in names for names in CALLBACKS_FOR_PEOPLE.values())
    return name in CALLBACKS_FOR_PEOPLE.get(collection, ())


def listed(items: Sequence[object]) -> str:
    words = [str(item) for item in items[:LISTED_AT_MOST]]
    if len(items) > LISTED_AT_MOST:
        words.append(f"{len(items) - LISTED_AT_MOST} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def duration(seconds: float) -> str:
    """Return a time in the largest unit of which it has at least two, rounded down."""
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    name, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"{max(seconds, 0) // length:.0f} {name}"


def printable(text: str) -> str:
    """Escape control characters, so that a name from the cluster cannot move the cursor or turn the text around."""
    return "".join(ascii(char)[1:-1] if unicodedata.category(char)[0] == "C" else char for char in text)


def wrapped(text: str, label: str = "", indent: int = 2) -> list[str]:
    """Wrap a text into lines. Lines that start with a space are for pasting, and stay whole."""
    margin = " " * (indent + len(label))
    wrapper = textwrap.TextWrapper(WIDTH, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False)
    lines: list[str] = []
    for line in map(printable, text.strip().split("\n")):
        wrapper.initial_indent = margin if lines else " " * indent + label
        lines += [wrapper.initial_indent + line] if line.startswith(" ") else wrapper.wrap(line)
    return lines


def pasted(variables: Mapping[str, Any]) -> str:
    """Write variables as YAML, indented so that the report never wraps it."""

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(
        str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
    )
    # Through JSON, so that no value is written as an alias of another.
    text = yaml.dump(json.loads(json.dumps(variables)), Dumper=Dumper, sort_keys=False, width=10**6)
    return "\n".join(f"  {line}" for line in text.splitlines())


def unique(items: Iterable[_T]) -> list[_T]:
    return list(dict.fromkeys(items))
