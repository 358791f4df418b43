"""Judges containerd's TOML. Python reads that from 3.11."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..._base.bundled import bundled
from ..._base.text import HOLE
from ..documents import Json, section_of
from .defects import UNREADABLE, Defect, KeyPath
from .formats import GENERATED
from .values import entries_in, is_known, rule_problem, rules_of

CAN_BE_READ = sys.version_info >= (3, 11)
_TYPES = {
    "int": (int, "a whole number"),
    "string": (str, "a text, with quotes"),
    "bool": (bool, "true or false, without quotes"),
}
# From version 3 of the format, these belong to io.containerd.cri.v1.runtime and io.containerd.cri.v1.images.
_CRI, _MOVED = "io.containerd.grpc.v1.cri", ("containerd", "registry", "cni", "sandbox_image")
_SNAPSHOTTERS = "overlayfs|native|btrfs|zfs|devmapper|blockfile|erofs|aufs"


@functools.cache
def _rules() -> dict[str, str]:
    """A plugin's key stands without its table, which has another name in containerd 2."""
    return {re.sub(r"^plugins\..*\.", "", name): rule for name, rule in rules_of("containerd").items()}


def _problems(path: KeyPath, value: Any, config: Json) -> Iterator[str | None]:
    key = str(path[-1])
    kind, description = _TYPES.get(bundled(GENERATED)["containerd"]["types"].get(key), (type(value), ""))
    # A table's name may be the operator's, and so may the keys of these tables.
    is_free = isinstance(value, dict) or not {"header", "headers", "labels", "exports"}.isdisjoint(path[:-1])
    if type(value) is not kind and not is_free:  # pylint: disable=unidiomatic-typecheck
        yield f"must be {description}"
    if not is_free and (rule := _rules().get(f"debug.{key}" if path[0] == "debug" else key)):
        yield from (rule_problem(rule, str(entry)) for entry in (value if isinstance(value, list) else [value]))
    if isinstance(value, dict) and (name := value.get("default_runtime_name", "runc")) != "runc" and is_known(value):
        yield (
            None if name in section_of(value, "runtimes") else "has a default_runtime_name that is none of its runtimes"
        )
    if key == "snapshotter" and "runtimes" not in path and not config.get("imports"):
        yield rule_problem("|".join([_SNAPSHOTTERS, *section_of(config, "proxy_plugins")]), value)
    if key == "registry" and isinstance(value, dict) and value.get("config_path") and value.get("mirrors"):
        yield "cannot have mirrors together with config_path"


def _ignored_tables(config: Json) -> Iterator[Defect]:
    """Yield the CRI settings that stand where an earlier format has them. containerd starts without them."""
    version, plugins = config.get("version", 1), section_of(config, "plugins")
    if isinstance(version, int) and version >= 3:
        for key in (key for key in _MOVED if key in section_of(plugins, _CRI)):
            problem = f"stands under {_CRI}, where a file of version {version} no longer has it"
            # The runtimes' table has the cgroup driver, without which pods keep restarting.
            yield Defect(("plugins", _CRI, key), problem, is_ignored=True, is_needed=key == "containerd")


def _line_of(text: str, path: KeyPath, value: Any) -> int:
    key = "default_runtime_name" if isinstance(value, dict) and "default_runtime_name" in value else str(path[-1])
    # Several tables may have this key, so the search starts at its own.
    header = re.search(r"(?m)^\s*\[\W*" + r"\W+".join(re.escape(str(name)) for name in path[:-1]) + r"\W*\]", text)
    pattern = re.compile(rf"(?m)^\s*?{re.escape(key)} *=|\.{re.escape(key)}(\.mirrors|\])")
    found = pattern.search(text, header.end() if header and path[:-1] else 0) or pattern.search(text)
    return text.count("\n", 0, found.end()) if found else 0


def _with_quoted_holes(text: str) -> str:
    """Make a text of each value that is not known, so that the others can be judged."""
    return re.sub(rf"(?m)(?<==)[ \t]*{HOLE}[ \t]*$", f' "{HOLE}"', text)


def _parsed(text: str) -> Json:
    """Raise ValueError if it is not valid. A Python that cannot read TOML finds nothing in it."""
    if sys.version_info < (3, 11):
        return {}
    import tomllib

    return tomllib.loads(_with_quoted_holes(text))


def toml_settings(text: str) -> Iterator[tuple[KeyPath, Any, int]]:
    """Yield each value with its path and its line, or nothing if the text is not valid."""
    with contextlib.suppress(ValueError):
        for path, value in entries_in(_parsed(text)):
            if not isinstance(value, dict):
                yield path, value, _line_of(text, path, value)


def toml_defects(text: str) -> list[Defect]:
    try:
        config = _parsed(text)
    except ValueError as error:
        if not is_known(text):
            return [UNREADABLE]
        place = re.search(r"at line (\d+)", str(error))
        # The parser's own words may quote a table's name.
        problem = "is not valid TOML: " + re.sub(r" \(.*| '.*", "", str(error)).lower()
        return [Defect((), problem, line=int(place[1]) - 1 if place else len(text.splitlines()) - 1)]
    ignored = [replace(one, line=_line_of(text, one.path, None)) for one in _ignored_tables(config)]
    return ignored + [
        Defect(path, problem, line=_line_of(text, path, value))
        for path, value in entries_in(config)
        if isinstance(value, dict) or is_known(value)
        for problem in _problems(path, value, config)
        if problem
    ]
