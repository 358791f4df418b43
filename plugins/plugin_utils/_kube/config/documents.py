"""The YAML documents of a file that a run will write, of which some parts may not be known yet."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from ..._base.text import HOLE
from .. import go_yaml
from .defects import KeyPath


@dataclass(frozen=True, eq=False)
class ConfigDocument:
    text: str
    # Of the file, from 0.
    first_line: int
    # None where it has an error.
    data: Any = None
    error: str = ""

    @property
    def kind(self) -> str:
        return str(self.data.get("kind", "")) if isinstance(self.data, dict) else ""

    @property
    def has_holes(self) -> bool:
        return HOLE in self.text

    @functools.cached_property
    def keys(self) -> list[tuple[KeyPath, range]]:
        """Return each key and item with its lines, in the file's order. A key that is repeated stands twice."""
        return list(self._under((), yaml.compose(_without_unknown_lines(self.text), yaml.BaseLoader)))

    def _under(self, path: KeyPath, node: yaml.Node | None) -> Iterator[tuple[KeyPath, range]]:
        entries: list[tuple[str | int, yaml.Node, yaml.Node]] = []
        if isinstance(node, yaml.MappingNode):
            entries = [(str(key.value), key, value) for key, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            entries = [(index, item, item) for index, item in enumerate(node.value)]
        for name, start, value in entries:
            first = start.start_mark.line
            last = value.end_mark.line + isinstance(value, yaml.ScalarNode)
            yield (*path, name), range(self.first_line + first, self.first_line + max(last, first + 1))
            yield from self._under((*path, name), value)

    def lines_of(self, path: KeyPath) -> range:
        """Return the lines of a value, or of the nearest that holds its place."""
        for length in range(len(path), 0, -1):
            if found := [lines for key, lines in self.keys if key == path[:length]]:
                return found[-1]
        return range(self.first_line, self.first_line + len(self.text.splitlines()))

    def is_complete(self, path: KeyPath) -> bool:
        """Tell whether no line that is not known may belong to a section."""
        for number, line in enumerate(self.text.splitlines(), self.first_line):
            if line.strip() == HOLE:
                before = next((key for key, lines in reversed(self.keys) if lines.start < number), ())
                if all(one == other for one, other in zip(before[:2], path)):
                    return False
        return True


def _without_unknown_lines(text: str) -> str:
    return re.sub(rf"(?m)^ *{HOLE}$", "", text)


@functools.lru_cache(maxsize=256)
def documents_in(text: str) -> tuple[ConfigDocument, ...]:
    documents, first_line = [], 0
    for part in re.split(r"(?m)^---[ \t]*(?:#.*)?\r?$", text):
        try:
            data = go_yaml.load(_without_unknown_lines(part).encode("utf-8", "replace")).data
            documents.append(ConfigDocument(part, first_line, data))
        except go_yaml.TooLarge:
            pass
        except go_yaml.YamlError as error:
            documents.append(ConfigDocument(part, first_line, error=str(error)))
        first_line += part.count("\n")
    return tuple(document for document in documents if document.data is not None or document.error)


def document_of(text: str, kind: str) -> ConfigDocument | None:
    return next((document for document in documents_in(text) if document.kind == kind), None)
