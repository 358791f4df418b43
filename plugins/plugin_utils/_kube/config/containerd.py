"""Judges containerd's TOML. Python reads that from 3.11."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any

from ..._base.text import HOLE
from ..documents import Json, section_of
from .defects import UNREADABLE, Defect, KeyPath
from .values import entries_in, is_known, rule_problem

CAN_BE_READ = sys.version_info >= (3, 11)
# By key, wherever it stands: the type that containerd decodes it into.
_TYPES: dict[str, tuple[type, str]] = {
    **dict.fromkeys(
        "oom_score max_recv_message_size max_send_message_size max_container_log_line_size uid gid version "
        "max_concurrent_downloads".split(),
        (int, "a whole number"),
    ),
    **dict.fromkeys(("default_runtime_name", "runtime_type", "snapshotter"), (str, "a text, with quotes")),
    **dict.fromkeys(
        "enable_unprivileged_ports enable_unprivileged_icmp enable_selinux disable_apparmor discard_unpacked_layers "
        "tolerate_missing_hugetlb_controller disable_hugetlb_controller grpc_histogram skip_verify override_path "
        "enable_cdi SystemdCgroup".split(),
        (bool, "true or false, without quotes"),
    ),
}
_SNAPSHOTTERS = "overlayfs|native|btrfs|zfs|devmapper|blockfile|erofs|aufs"
_RULES = {
    "level": "trace|debug|info|warn|warning|error|fatal|panic",
    "format": "text|json",
    "image_pull_progress_timeout": "duration",
    "capabilities": "pull|resolve|push|referrers",
}


def _problems(path: KeyPath, value: Any, config: Json) -> Iterator[str | None]:
    key = str(path[-1])
    kind, description = _TYPES.get(key, (type(value), ""))
    if type(value) is not kind:  # pylint: disable=unidiomatic-typecheck
        yield f"must be {description}"
    if key in _RULES and (path[0] == "debug" or key not in ("level", "format")):
        entries = value if isinstance(value, list) else [value]
        yield from (
            rule_problem(_RULES[key], str(entry) if _RULES[key] == "duration" else str(entry).lower())
            for entry in entries
        )
    if isinstance(value, dict) and (name := value.get("default_runtime_name", "runc")) != "runc" and is_known(value):
        yield (
            None if name in section_of(value, "runtimes") else "has a default_runtime_name that is none of its runtimes"
        )
    if key == "snapshotter" and "runtimes" not in path and not config.get("imports"):
        yield rule_problem("|".join([_SNAPSHOTTERS, *section_of(config, "proxy_plugins")]), value)
    if key == "registry" and isinstance(value, dict) and value.get("config_path") and value.get("mirrors"):
        yield "cannot have mirrors together with config_path"


def _line_of(text: str, path: KeyPath, value: Any) -> int:
    key = "default_runtime_name" if isinstance(value, dict) and "default_runtime_name" in value else str(path[-1])
    found = re.search(rf"(?m)^\s*?{re.escape(key)} *=|\.{re.escape(key)}\.mirrors", text)
    return text.count("\n", 0, found.end()) if found else 0


def _with_quoted_holes(text: str) -> str:
    """Make a text of each value that is not known, so that the others can be judged."""
    return re.sub(rf"(?m)(?<==)[ \t]*{HOLE}[ \t]*$", f' "{HOLE}"', text)


def toml_defects(text: str) -> list[Defect]:
    if sys.version_info < (3, 11):
        return []
    import tomllib

    try:
        config = tomllib.loads(_with_quoted_holes(text))
    except tomllib.TOMLDecodeError as error:
        if not is_known(text):
            return [UNREADABLE]
        place = re.search(r"at line (\d+)", str(error))
        # The parser's own words may quote a table's name.
        problem = "is not valid TOML: " + re.sub(r" \(.*| '.*", "", str(error)).lower()
        return [Defect((), problem, line=int(place[1]) - 1 if place else len(text.splitlines()) - 1)]
    return [
        Defect(path, problem, line=_line_of(text, path, value))
        for path, value in entries_in(config)
        if isinstance(value, dict) or is_known(value)
        for problem in _problems(path, value, config)
        if problem
    ]
