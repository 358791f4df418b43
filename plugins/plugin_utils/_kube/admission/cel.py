"""Evaluates CEL on a request that is only partly known: to true, to false, or to "cannot be decided"."""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

# Also stands for an evaluation error, which CEL's && and || absorb in the same way.
UNDECIDED: Any = object()
_ABSENT: Any = object()
# Patterns that mean the same to RE2 and to Python, and on which Python cannot backtrack for long.
_PLAIN_PATTERN = re.compile(r"(?:[\w:/^$|.@-]|\\\.|\([\w:/|.@-]*\)|\[\w[\w.-]*\])*", re.ASCII)
_TOKEN = re.compile(
    r"""\s*(?://[^\n]*(?:\n\s*|\Z))*(
        '(?:[^'\\\n]|\\[\\'"])*' | "(?:[^"\\\n]|\\[\\'"])*"
        | \w+ | && | \|\| | [=!<>]= | \.\? | \[\? | [-+!<>?:.,()\[\]] | \Z
    )""",
    re.VERBOSE | re.ASCII,
)
_LEVELS = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">=", "in"), ("+", "-"))
_CONSTANTS = {"true": True, "false": False, "null": None}

# (kind, *operands), such as ("call", "startsWith", target, argument) or ("name", "request").
Expression = tuple[Any, ...]


class Partial(dict[str, Any]):
    """An object of which only these fields are known."""

    # Fields that it is known not to have.
    absent: Collection[str] = ()


@dataclass(frozen=True)
class _Optional:
    value: Any


def _matches(text: str, pattern: str) -> Any:
    pieces = re.split(r"(?<=[\w.\]])[*+]", pattern)
    if len(pieces) > 4 or not _PLAIN_PATTERN.fullmatch("".join(pieces)):
        return UNDECIDED
    try:
        return re.search(pattern, text) is not None
    except re.error:
        return UNDECIDED


def _equal(left: Any, right: Any) -> Any:
    if left is None or right is None:
        return left is right
    return left == right if type(left) is type(right) and isinstance(left, (str, int)) else UNDECIDED


def _within(item: Any, container: Any) -> Any:
    if isinstance(container, list):
        return _fold((UNDECIDED if element is UNDECIDED else _equal(item, element) for element in container), True)
    if not isinstance(container, dict) or not isinstance(item, str):
        return UNDECIDED
    if item in container:
        return True
    return UNDECIDED if isinstance(container, Partial) and item not in container.absent else False


_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# By name and the exact types of the arguments.
_FUNCTIONS: dict[tuple[Any, ...], Callable[..., Any]] = {
    ("!", bool): operator.not_,
    ("-", int, int): operator.sub,
    ("startsWith", str, str): str.startswith,
    ("endsWith", str, str): str.endswith,
    ("contains", str, str): operator.contains,
    ("matches", str, str): _matches,
    ("hasValue", _Optional): lambda optional: optional.value is not _ABSENT,
    **{("+", kind, kind): operator.add for kind in (int, str, list)},
    **{("size", kind): len for kind in (str, list, dict)},
    **{(name, int, int): compare for name, compare in _ORDERINGS.items()},
}


def _fold(values: Iterable[Any], decisive: bool) -> Any:
    """Join values with `||` if True is decisive, or with `&&` if False is."""
    result: Any = not decisive
    for value in values:
        if value is decisive:
            return decisive
        if not isinstance(value, bool):
            result = UNDECIDED
    return result


def _select(target: Any, key: Any, optional: bool) -> Any:
    if isinstance(target, _Optional):
        return target if target.value is _ABSENT else _select(target.value, key, True)
    if isinstance(target, list) and isinstance(key, int) and not isinstance(key, bool) and not optional:
        return target[key] if 0 <= key < len(target) else UNDECIDED
    present = _within(key, target) if isinstance(target, dict) else UNDECIDED
    if present is UNDECIDED:
        return UNDECIDED
    if optional:
        return _Optional(target[key] if present else _ABSENT)
    return target[key] if present else UNDECIDED


def _call(name: str, arguments: list[Expression], scope: Mapping[str, Any]) -> Any:
    if name in ("&&", "||"):
        return _fold((_value(argument, scope) for argument in arguments), name == "||")
    if name == "has" and len(arguments) == 1 and arguments[0][0] == "select":
        return _within(_value(arguments[0][2], scope), _value(arguments[0][1], scope))
    if name in ("exists", "all") and len(arguments) == 3 and arguments[1][0] == "name":
        items = _value(arguments[0], scope)
        if type(items) not in (list, dict):
            return UNDECIDED
        return _fold((_value(arguments[2], {**scope, arguments[1][1]: item}) for item in items), name == "exists")
    values = [_value(argument, scope) for argument in arguments]
    if any(value is UNDECIDED for value in values):
        return UNDECIDED
    if name in ("==", "!="):
        same = _equal(*values)
        return same if same is UNDECIDED else same == (name == "==")
    if name == "in" and len(values) == 2:
        return _within(*values)
    if name == "orValue" and len(values) == 2 and isinstance(values[0], _Optional):
        return values[1] if values[0].value is _ABSENT else values[0].value
    function = _FUNCTIONS.get((name, *map(type, values)))
    return function(*values) if function else UNDECIDED


def _value(node: Expression, scope: Mapping[str, Any]) -> Any:
    kind = node[0]
    if kind == "value":
        return node[1]
    if kind == "name":
        return scope.get(node[1], UNDECIDED)
    if kind == "list":
        return [_value(item, scope) for item in node[1:]]
    if kind == "call":
        return _call(node[1], list(node[2:]), scope)
    if kind == "if":
        condition = _value(node[1], scope)
        return _value(node[2 if condition else 3], scope) if isinstance(condition, bool) else UNDECIDED
    return _select(_value(node[1], scope), _value(node[2], scope), kind == "optional")


def evaluate(expression: str, scope: Mapping[str, Any]) -> Any:
    node = parse(expression)
    try:
        return UNDECIDED if node is None else _value(node, scope)
    except RecursionError:
        return UNDECIDED


def decide(expression: str, scope: Mapping[str, Any]) -> bool | None:
    value = evaluate(expression, scope)
    return value if isinstance(value, bool) else None


class _Unsupported(Exception):
    pass


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens: list[str] = []
        position = 0
        while not self._tokens or self._tokens[-1]:
            token = _TOKEN.match(text, position)
            if token is None:
                raise _Unsupported
            self._tokens.append(token[1])
            position = token.end()
        self._tokens.reverse()

    def take(self, *wanted: str) -> bool:
        if self._tokens[-1] not in wanted:
            return False
        self._tokens.pop()
        return True

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise _Unsupported

    def expression(self) -> Expression:
        condition = self._binary(0)
        if not self.take("?"):
            return condition
        then = self._binary(0)
        self.expect(":")
        return ("if", condition, then, self.expression())

    def _binary(self, level: int) -> Expression:
        if level == len(_LEVELS):
            return self._unary()
        node = self._binary(level + 1)
        while self._tokens[-1] in _LEVELS[level]:
            node = ("call", self._tokens.pop(), node, self._binary(level + 1))
        return node

    def _unary(self) -> Expression:
        if self.take("!"):
            return ("call", "!", self._unary())
        node = self._primary()
        while self._tokens[-1] in (".", ".?", "[", "[?"):
            opening = self._tokens.pop()
            kind = "optional" if opening.endswith("?") else "select"
            if opening.startswith("["):
                node = (kind, node, self.expression())
                self.expect("]")
                continue
            name = self._name()
            node = ("call", name, node, *self._items(")")) if self.take("(") else (kind, node, ("value", name))
        return node

    def _primary(self) -> Expression:
        if self.take("("):
            node = self.expression()
            self.expect(")")
            return node
        if self.take("["):
            return ("list", *self._items("]"))
        if self._tokens[-1][:1] in ("'", '"'):
            return ("value", re.sub(r"\\(.)", r"\1", self._tokens.pop()[1:-1]))
        if self._tokens[-1].isdigit():
            return ("value", int(self._tokens.pop()))
        name = self._name()
        if name in _CONSTANTS:
            return ("value", _CONSTANTS[name])
        return ("call", name, *self._items(")")) if self.take("(") else ("name", name)

    def _name(self) -> str:
        if not self._tokens[-1].isidentifier():
            raise _Unsupported
        return self._tokens.pop()

    def _items(self, closing: str) -> list[Expression]:
        items = []
        while not self.take(closing):
            items.append(self.expression())
            if self._tokens[-1] != closing:
                self.expect(",")
        return items


@functools.cache
def parse(text: str) -> Expression | None:
    """Return the syntax tree, or None for what lies outside this part of the language."""
    try:
        parser = _Parser(text)
        node = parser.expression()
        parser.expect("")
    except (_Unsupported, RecursionError, ValueError):
        return None
    return node
