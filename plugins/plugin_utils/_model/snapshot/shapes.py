"""The parts of a stored format. Each writes a value as JSON, reads it back, and describes it in JSON Schema."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..._base.errors import NOT_READ, Undecided, Unknown
from ..._base.versions import known_version

UNKNOWN_KEY = "$unknown"


class Damaged(ValueError):
    """A part of a document is not as its format has it."""

    def __init__(self, expected: str, path: tuple[str, ...] = ()) -> None:
        super().__init__(f"{'.'.join(path) or 'it'} is not {expected}")
        self.expected, self.path = expected, path


@dataclass(frozen=True)
class Shape:
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]
    schema: dict[str, Any]
    # Whether its key may be left out of a record. The value is then unknown.
    may_be_absent: bool = False
    # Whether it then has the model's default instead.
    has_default: bool = False


def unknown(reason: str, subject: str = "") -> dict[str, str]:
    return {UNKNOWN_KEY: reason, "subject": subject}


def is_unknown(value: Any) -> bool:
    return isinstance(value, dict) and UNKNOWN_KEY in value


def _checked(value: Any, kinds: type | tuple[type, ...], expected: str) -> Any:
    if not isinstance(value, kinds):
        raise Damaged(expected)
    return value


def _read_at(key: object, shape: Shape, value: Any) -> Any:
    try:
        return shape.read(value)
    except Damaged as damage:
        raise Damaged(damage.expected, (str(key), *damage.path)) from None


def _plain(kinds: type | tuple[type, ...], name: str, expected: str) -> Shape:
    return Shape(lambda value: value, lambda value: _checked(value, kinds, expected), {"type": name})


TEXT = _plain(str, "string", "a text")
NUMBER = _plain((int, float), "number", "a number")
SWITCH = _plain(bool, "boolean", "true or false")
# Kept as Kubernetes, or a host, gave it.
OBJECT = _plain(dict, "object", "an object")


def converted(shape: Shape, to_stored: Callable[[Any], Any], from_stored: Callable[[Any], Any], expected: str) -> Shape:
    """Return the shape of a value that is stored as another."""

    def read(value: Any) -> Any:
        stored = shape.read(value)
        try:
            return from_stored(stored)
        except (AttributeError, LookupError, TypeError, ValueError, Undecided):
            raise Damaged(expected) from None

    return Shape(lambda value: shape.write(to_stored(value)), read, shape.schema)


VERSION = converted(TEXT, str, known_version, "a version")


def choice(kind: type[enum.Enum]) -> Shape:
    shape = converted(TEXT, lambda member: member.name.lower(), lambda name: kind[name.upper()], "a known name")
    return replace(shape, schema={"enum": [member.name.lower() for member in kind]})


def or_null(shape: Shape) -> Shape:
    return Shape(
        lambda value: None if value is None else shape.write(value),
        lambda value: None if value is None else shape.read(value),
        {"anyOf": [shape.schema, {"type": "null"}]},
    )


def or_unknown(shape: Shape) -> Shape:
    def write(value: Any) -> Any:
        return unknown(value.reason, value.subject) if isinstance(value, Unknown) else shape.write(value)

    def read(value: Any) -> Any:
        if is_unknown(value):
            return Unknown(str(value[UNKNOWN_KEY]), str(value.get("subject", "")))
        return shape.read(value)

    return Shape(write, read, {"anyOf": [{"$ref": "#/$defs/Unknown"}, shape.schema]}, may_be_absent=True)


def added_later(shape: Shape) -> Shape:
    """Return the shape of a detail that earlier files lack, and whose default in the model claims nothing."""
    return replace(shape, may_be_absent=True, has_default=True)


def many(shape: Shape, container: Callable[[Iterable[Any]], Any] = tuple) -> Shape:
    def read(values: Any) -> Any:
        return container(_read_at(index, shape, value) for index, value in enumerate(_checked(values, list, "a list")))

    return Shape(lambda values: list(map(shape.write, values)), read, {"type": "array", "items": shape.schema})


def by_name(shape: Shape, keys: Shape = TEXT) -> Shape:
    def read(values: Any) -> dict[Any, Any]:
        _checked(values, dict, "an object")
        return {keys.read(key): _read_at(key, shape, value) for key, value in values.items()}

    names = {} if keys is TEXT else {"propertyNames": keys.schema}
    return Shape(
        lambda values: {keys.write(key): shape.write(value) for key, value in values.items()},
        read,
        {"type": "object", **names, "additionalProperties": shape.schema},
    )


class Records:
    """The records of one format, by the names under which its schema defines them."""

    def __init__(self, absent: Unknown) -> None:
        self._absent = absent  # It stands for a key that was left out.
        properties = {UNKNOWN_KEY: TEXT.schema, "subject": TEXT.schema}
        self.definitions = {"Unknown": {"type": "object", "properties": properties, "required": [UNKNOWN_KEY]}}

    def add(self, title: str, model: Callable[..., Any], /, **keys: Shape | tuple[str, Shape]) -> Shape:
        """Define a record. A key holds the field of the same name, or the one that is given with its shape."""
        if title in self.definitions:
            raise ValueError(f"the schema has two records named {title}")
        fields = {key: given if isinstance(given, tuple) else (key, given) for key, given in keys.items()}

        def write(record: Any) -> dict[str, Any]:
            values = {key: getattr(record, name) for key, (name, _shape) in fields.items()}
            return {key: fields[key][1].write(value) for key, value in values.items() if value is not NOT_READ}

        def read(stored: Any) -> Any:
            _checked(stored, dict, "an object")
            values = {}
            for key, (name, shape) in fields.items():
                if key not in stored and not shape.may_be_absent:
                    raise Damaged("there", (key,))
                if key in stored or not shape.has_default:
                    values[name] = _read_at(key, shape, stored[key]) if key in stored else self._absent
            return model(**values)

        self.definitions[title] = {
            "type": "object",
            "properties": {key: shape.schema for key, (_name, shape) in fields.items()},
            "required": [key for key, (_name, shape) in fields.items() if not shape.may_be_absent],
        }
        return Shape(write, read, {"$ref": f"#/$defs/{title}"})
