"""The forms of the values in a systemd unit, by the names of types that systemd itself lists.

https://github.com/systemd/systemd/blob/v252/src/core/load-fragment.c
"""

from __future__ import annotations

import ipaddress
import re
import shlex
from collections.abc import Callable

from ..._base.bundled import bundled
from .formats import integer, problem_with
from .values import RULES

GENERATED = "_kube/data/config_units.yml"
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_TIME_UNITS = "usec|us|µs|μs|msec|ms|seconds?|sec|s|minutes?|min|months?|M|m|hours?|hr|h|days?|d|weeks?|w|years?|y"
_SPAN = rf"infinity|(?:\+?{_NUMBER}(?:\s*(?:{_TIME_UNITS})\s*|\s+|$))+"
_SIZE = r"(?:\+?\d+(?:\.\d*)?\s*(?:[KMGTPEB]\s*|$))+"
_LIMITS = {
    "time": (_SPAN, "a time"),
    "size": (_SIZE, "a size such as 64M"),
    "signed": (r"[-+]?\d+", "a number"),
    "number": (r"\+?\d+", "a number"),
}
_KINDS = "service|socket|target|device|mount|automount|swap|timer|path|slice|scope"
_SPECIFIERS = "aAbBcCdDEfgGhHiIjJlLmMnNopPqrRsStTuUvVwWyY%"
_SHORTHANDS = "minutely|hourly|daily|weekly|monthly|quarterly|yearly|ann?ually|(?:bi|semi)-?annually"
_DAY = "(?:mon(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)"
_PART = r"(\*|[\d.,/]+)"
_EVENT = re.compile(
    rf"(?:{_DAY}(?:(?:,|\.\.|-){_DAY})*,?(?: +|$))?(?:(?:{_PART}-)?{_PART}[-~]{_PART}(?: +|$))?"
    rf"(?:{_PART}:{_PART}(?::{_PART})?)?",
    re.IGNORECASE,
)
# Of the year, the month, the day, the hour, the minute and the second.
_BOUNDS = ((0, 2199), (1, 12), (1, 31), (0, 23), (0, 59), (0, 59))
_ZONE = re.compile(r" +(?:(?i:UTC)|[A-Z][A-Za-z_]+(?:[/+-][\w+-]+|\d\w*)*)$")


def _is_within(part: str | None, low: int, high: int) -> bool:
    entries = [] if part in (None, "*") else str(part).split(",")
    matches = [re.fullmatch(r"(\d+)(?:\.\d+)?(?:\.\.(\d+)(?:\.\d+)?)?(?:/0*[1-9.][\d.]*)?", one) for one in entries]
    return all(match and low <= int(match[1]) <= int(match[2] or match[1]) <= high for match in matches)


def _is_calendar_event(text: str) -> bool:
    # https://github.com/systemd/systemd/blob/v252/src/shared/calendarspec.c
    text = _ZONE.sub("", text)
    if re.fullmatch(rf"(?i:{_SHORTHANDS})|@\d+", text):
        return True
    match = _EVENT.fullmatch(text)
    return match is not None and all(_is_within(part, *bounds) for part, bounds in zip(match.groups(), _BOUNDS))


def _words(value: str) -> list[str] | None:
    try:
        return shlex.split(value)
    except ValueError:
        return None


def _specifier_problem(value: str) -> str | None:
    if all(letter in _SPECIFIERS for letter in re.findall("%([A-Za-z0-9%])", value)):
        return None
    return "has a % that systemd takes for a specifier, and does not know. Write it as %%"


def _command(key: str, value: str) -> str | None:
    words = _words(value)
    if not words:
        return "has a quote that is not closed"
    program = words[0].lstrip("-@:+!|")
    if not program or program.endswith("/") or ("/" in program and program[0] not in "/%"):
        return "must start with the absolute path of a program"
    return _specifier_problem(value)


def _environment(key: str, value: str) -> str | None:
    words = _words(value)
    if words is None:
        return "has a quote that is not closed"
    if not all(re.match(r"[A-Za-z_]\w*=", word) for word in words):
        return "must be a list of NAME=value, each in quotes if it has a space"
    return _specifier_problem(value)


def _limit(key: str, value: str) -> str | None:
    if not key.startswith("Limit"):
        is_valid = re.fullmatch(rf"infinity|{_NUMBER}%|{_SIZE}", value)
        return None if is_valid else "must be a size such as 512M or 2G, a percentage, or infinity"
    form, description = _LIMITS[bundled(GENERATED)["limits"][key]]
    parts = value.split(":")
    if len(parts) > 2 or not all(re.fullmatch(f"infinity|{form}", part) for part in parts):
        return f"must be {description}, or infinity"
    soft, hard = (float("inf") if part == "infinity" else integer(part) for part in (parts[0], parts[-1]))
    return "must not have a soft limit above its hard one" if soft and hard is not None and soft > hard else None


def _addresses(key: str, value: str) -> str | None:
    try:
        for word in value.split():
            if not re.fullmatch(r"any|link-local|multicast|(?i:(.*\.)?localhost(\.localdomain)?\.?)", word):
                ipaddress.ip_network(word, strict=False)
    except ValueError:
        return "must be a list of addresses or ranges, with spaces between them"
    return None


def _matching(pattern: str, problem: str) -> Callable[[str, str], str | None]:
    return lambda _key, value: None if re.fullmatch(pattern, value) else problem


_TIME = _matching(_SPAN, "must be a time, such as 90, 10s or 5min")
# By type, or by key where systemd names no type.
_JUDGES: dict[str, Callable[[str, str], str | None]] = {
    "BOOLEAN": _matching(r"(?i)[01ynft]|yes|no|true|false|on|off", "must be yes or no"),
    "ENVIRON": _environment,
    "FILE": _matching(r"-?[/%].*", "must be an absolute path"),
    "LIMIT": _limit,
    "PATH [ARGUMENT [...]]": _command,
    "SECONDS": _TIME,
    "SLICE": _matching(r"[\w:.\\%-]+\.slice", "must be the name of a slice, such as kube.slice"),
    "TIMER": _TIME,
    "UNIT [...]": _matching(
        rf"(?:[\w:.\\%-][\w:.\\%@-]*\.(?:{_KINDS})(?:\s+|$)|\S*%[nN]\s*)+",
        "must be a list of units, each with its ending, such as .service",
    ),
    "UNSIGNED": _matching(r"\+?\d+|0x[\da-fA-F]+", "must be a whole number of 0 or more"),
    "IPAddressAllow": _addresses,
    "IPAddressDeny": _addresses,
    "OOMScoreAdjust": lambda _key, value: (
        "must be a whole number" if integer(value) is None else problem_with("-1000..1000", value)
    ),
    "OnCalendar": lambda _key, value: (
        None if _is_calendar_event(value) else "must be a calendar event, such as Mon *-*-01..07 03:00:00"
    ),
    "TasksMax": _matching(rf"infinity|0*[1-9]\d*|{_NUMBER}%", "must be a number above 0, a percentage, or infinity"),
    "WorkingDirectory": _matching(r"-?(?:~|[/%].*)", "must be an absolute path"),
}


def value_problem(key: str, kind: str, value: str) -> str | None:
    """An empty value resets a setting."""
    if value and (choices := bundled(GENERATED)["choices"].get(kind)):
        return problem_with(f"{choices}|{bundled(RULES)['later_unit_choices'].get(kind, '')}", value)
    judge = _JUDGES.get(key) or _JUDGES.get(kind)
    return judge(key, value) if judge and value else None
