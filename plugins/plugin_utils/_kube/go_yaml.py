"""Reads YAML and JSON as Kubernetes does, within limits, and never quotes the text in an error.

PyYAML's own loaders differ from Go's in what they make of `y`, `1e3`, dates and repeated keys.
"""

from __future__ import annotations

import base64
import itertools
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

MAX_VALUES = 100_000
MAX_CHARACTERS = 4_000_000
MAX_DEPTH = 100

_LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
_TOO_LARGE = "with its aliases expanded it holds more than the limit of"
_YAML_VERSION = (1, 1)
_TAG = "tag:yaml.org,2002:"

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(["y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"], True),
    **dict.fromkeys(["n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"], False),
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
}
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[oO][0-7]{1,21}|[1-9][0-9]{0,18}|0)")
_OCTAL = re.compile(r"[-+]?0[0-7]{1,21}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_TAGGED_TYPES = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}
_SURROGATE = re.compile("[\ud800-\udfff]")
# What pasting leaves in a file. It cannot be seen there, or the parser's own words do not lead to it.
_PASTED = {
    "starts with ``` (remove the Markdown fence)": re.compile("^\ufeff?```"),
    "is indented with a tab (use spaces)": re.compile(r"^ *\t\s*[^#\s]"),
    "holds a no-break space (use a plain one)": re.compile("^[^#]*[\u00a0\u202f]"),
}


class YamlError(Exception):
    """The text is not a document that Kubernetes would read."""


class TooLarge(YamlError):
    """The document is past our limits, which says nothing about what Kubernetes would make of it."""


@dataclass
class Document:
    data: Any = None
    repeated_keys: list[str] = field(default_factory=list)
    followed_by_more: bool = False


def decode_base64(text: str) -> bytes | None:
    """Decode as Go does: line breaks are skipped, and nothing else is forgiven."""
    text = re.sub("[\r\n]", "", text)
    return base64.b64decode(text) if len(text) % 4 == 0 and re.fullmatch("[A-Za-z0-9+/]*={0,2}", text) else None


def stays_text(text: str) -> bool:
    """Tell whether Kubernetes reads it as text without quotes, and not as a number, a truth value or null."""
    return not _NOT_FINITE.fullmatch(text) and isinstance(_resolved(text), str)


def _plain(event: yaml.ScalarEvent) -> Any:
    if _NOT_FINITE.fullmatch(event.value):
        raise YamlError(f"line {_line(event)}: .inf and .nan are numbers that JSON cannot hold (put quotes around it)")
    return _resolved(event.value)


def _resolved(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    digits = text.replace("_", "") if text[0] in "+-.0123456789" else ""
    if _INTEGER.fullmatch(digits):
        return int(digits, 0)
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        # Kubernetes turns YAML into JSON, which writes 1e3 as 1000.
        return int(number) if number.is_integer() and abs(number) < 1e21 else number
    return text


def _scalar(event: yaml.ScalarEvent) -> Any:
    if not event.tag:
        return event.value if event.style else _plain(event)
    tag = event.tag[len(_TAG) :] if event.tag.startswith(_TAG) else ""
    if tag == "binary":
        if (decoded := decode_base64(event.value)) is not None:
            return decoded.decode("utf-8", "replace")
    elif tag not in _TAGGED_TYPES:
        return event.value
    elif type(value := _plain(event)) in _TAGGED_TYPES[tag]:
        return value
    raise YamlError(f"line {_line(event)}: the value does not fit its tag !!{tag}")


def _is_merge(event: yaml.Event) -> bool:
    if not isinstance(event, yaml.ScalarEvent):
        return False
    return event.value == "<<" and (event.implicit[0] or event.tag == f"{_TAG}merge")


class _Size:
    """A document's size so far. An alias counts as all that it stands for."""

    def __init__(self) -> None:
        self.values = self.characters = 0

    def add(self, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        if depth > MAX_DEPTH:
            raise TooLarge(_TOO_DEEP)
        if self.values > MAX_VALUES:
            raise TooLarge(f"{_TOO_LARGE} {MAX_VALUES:,} values")
        if self.characters > MAX_CHARACTERS:
            raise TooLarge(f"{_TOO_LARGE} {MAX_CHARACTERS:,} characters")


class _Builder:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._size = _Size()
        self.repeated_keys: list[str] = []

    def build(self, event: Any, depth: int = 0) -> Any:
        size = self._size
        values, characters = size.values, size.characters
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise YamlError(f"line {_line(event)}: an alias has no anchor (put quotes around a leading *)")
            value, values, characters = self._anchors[event.anchor]
            size.add(values, characters, depth)
            return value
        size.add(1, len(getattr(event, "value", "")), depth)
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.build(item, depth + 1) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = self._mapping(depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, size.values - values, size.characters - characters)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._until(yaml.MappingEndEvent):
            key, value = self.build(event, depth + 1), self.build(next(self._events), depth + 1)
            if key is None or isinstance(key, (list, dict)):
                raise YamlError(f"line {_line(event)}: a key must be text")
            if not _is_merge(event):
                value = {key if isinstance(key, str) else json.dumps(key): value}
            sources = value[::-1] if isinstance(value, list) else [value]
            for source in sources:
                if not isinstance(source, dict):
                    raise YamlError(f"line {_line(event)}: only mappings can be merged")
                self.repeated_keys += [name for name in source if name in mapping]
                mapping.update(source)
        return mapping

    def _until(self, end: type[yaml.Event]) -> Iterator[yaml.Event]:
        return itertools.takewhile(lambda event: not isinstance(event, end), self._events)


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _hint(content: bytes, failed_line: int) -> str:
    """Name a fault that pasting leaves. The parser fails on the line of the fault, or on the next."""
    lines = content.splitlines()
    for number in range(max(failed_line - 1, 1), min(failed_line, len(lines)) + 1):
        for fault, pattern in _PASTED.items():
            if pattern.match(lines[number - 1].decode("utf-8", "replace")):
                return f"; line {number} {fault}"
    return ""


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with its repeated keys."""


def _refuse_constant(name: str) -> None:
    raise YamlError(f"it starts with {{, so it must be JSON, which has no {name}")


def _load_json(content: bytes) -> Document:
    document, size = Document(), _Size()

    def build(value: Any, depth: int) -> Any:
        size.add(1, len(value) if isinstance(value, str) else 0, depth)
        if isinstance(value, _Pairs):
            mapping: dict[str, Any] = {}
            for key, item in value:
                if (name := build(key, depth + 1)) in mapping:
                    document.repeated_keys.append(name)
                mapping[name] = build(item, depth + 1)
            return mapping
        if isinstance(value, list):
            return [build(item, depth + 1) for item in value]
        # Half a surrogate pair could not be printed later. Go replaces it too.
        return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value

    try:
        text = content.decode("utf-8", "replace")
        document.data = build(json.loads(text, object_pairs_hook=_Pairs, parse_constant=_refuse_constant), 0)
    except RecursionError:
        raise TooLarge(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise YamlError(f"it starts with {{, so it must be JSON: line {error.lineno}: {error.msg}") from None
    except ValueError:
        raise YamlError("it starts with {, so it must be JSON: a number is too long") from None
    return document


def load(content: bytes) -> Document:
    """Read the first document. Like Kubernetes, this does not read the ones after it."""
    if content.lstrip().startswith(b"{"):
        return _load_json(content)
    events = yaml.parse(content, Loader=_LOADER)
    builder, document = _Builder(events), Document()
    try:
        next(events)
        start = next(events)
        if isinstance(start, yaml.StreamEndEvent):
            return document
        if getattr(start, "version", None) not in (None, _YAML_VERSION):
            raise YamlError("Kubernetes reads only YAML 1.1: remove the %YAML line")
        document.data, document.repeated_keys = builder.build(next(events)), builder.repeated_keys
        next(events)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and some builds have a limit of their own.
            raise TooLarge(_TOO_DEEP) from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlError(f"line {line}: {error.problem}{_hint(content, line)}") from None
    except (yaml.YAMLError, ValueError, OverflowError):  # PyYAML lets the last two out of a bad escape.
        raise YamlError("it is not UTF-8 text, or holds control characters") from None
    try:
        document.followed_by_more = not isinstance(next(events), yaml.StreamEndEvent)
    except (yaml.YAMLError, ValueError, OverflowError):
        document.followed_by_more = True
    return document


def ansible_fault(content: bytes, document: Document) -> str:
    """Return why Ansible's from_yaml would refuse the content that `load` read as this document, if it would."""
    if document.followed_by_more:
        return "it holds a second YAML document"
    try:
        yaml.load(content.decode(), Loader=_LOADER)
    except UnicodeDecodeError:
        return "it is not saved as UTF-8"
    except Exception as error:  # PyYAML's constructors raise errors of any type.
        mark = getattr(error, "problem_mark", None)
        return f"{f'line {mark.line + 1}' if mark else 'a value'} is not YAML that Ansible can read"
    return ""
