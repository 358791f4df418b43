"""Parses the part of CEL that match conditions and admission policies commonly use."""

from __future__ import annotations

import functools
import re
from typing import Any

# (kind, *operands), such as ("call", "startsWith", target, argument) or ("name", "request").
Expression = tuple[Any, ...]

_TOKEN = re.compile(
    r"""\s*(?://[^\n]*(?:\n\s*|\Z))*(
        '(?:[^'\\\n]|\\[\\'"])*' | "(?:[^"\\\n]|\\[\\'"])*"
        | \w+ | && | \|\| | [=!<>]= | \.\? | \[\? | [-+!<>?:.,()\[\]] | \Z
    )""",
    re.VERBOSE | re.ASCII,
)
_LEVELS = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">=", "in"), ("+", "-"))
_CONSTANTS = {"true": True, "false": False, "null": None}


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
    """None for what lies outside this part of the language."""
    try:
        parser = _Parser(text)
        node = parser.expression()
        parser.expect("")
    except (_Unsupported, RecursionError, ValueError):
        return None
    return node
