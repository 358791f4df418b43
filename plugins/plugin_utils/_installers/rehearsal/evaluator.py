"""Evaluates templates and variables. Each result is kept for as long as what it read is the same, on any host."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from ..._ansible.ansible_private import plain, trusted
from ..._ansible.private_playbooks import HAS_LAZY_TEMPLATES, is_omitted, is_template, is_vaulted
from ..._ansible.private_stage import Stage
from .lines import without_signatures
from .values import (
    INCOMPLETE,
    LOOKED_UP,
    OMITTED,
    UNDEFINED,
    Fault,
    Gap,
    Interruption,
    Name,
    PartialDict,
    Reading,
    flaw_in,
    list_of,
    mapping_of,
)
from .watcher import Rendering, Watcher

Read = Callable[[Name], Reading]
_PATH = re.compile(r"\{\{\s*([A-Za-z_]\w*)((?:\.[A-Za-z_]\w*)*)\s*\}\}")
_ENDS_IN_TEXT = re.compile(r"\|\s*(string|to_(nice_)?(json|yaml))\b[^|]*\}\}\s*$")
_UNDEFINED = re.compile(r"is undefined|has no attribute|has no element|No variable (found|named)|Mandatory variable")
_NO_FILE = re.compile(r"(?i)could not locate file|file not found|unable to access the file|no such file")
_NOT_INSTALLED = re.compile(
    r"(?:No (?:filter|test) named|Could not load|unable to locate collection) ['\"]?([\w.]+)"
    r"|required Python library \((\w+)\)|need to install \"(\w+)\"|lookup plugin \(?'?([\w.]+)'?\)? (?:was )?not found"
)


@dataclass(frozen=True)
class _Result:
    value: Any
    key: str
    used: frozenset[Name]


@dataclass(frozen=True)
class _Choice:
    """The next variable that an evaluation read, and how it went on for each value."""

    name: Name
    branches: dict[str, _Choice | _Result]


def _message(error: BaseException) -> str:
    """Return the innermost of Ansible's nested messages, without the templates that they quote."""
    text = str(getattr(error, "message", "") or error).strip()
    text = re.split(r"original message: |templating type error occurred on \((?s:.*)\): ", text)[-1]
    text = text.rpartition("does not contain invalid characters like '-': ")[2]
    text = re.split(r"\. String: |\n\n", text)[0].strip()
    text = re.sub(r"'[\w.]+\.watcher\.\w+ object'|object of type '_?(Partial)?View'", "hostvars", text)
    return re.sub(r"^(.*?)\.+ \1\.?$", r"\1", text)  # Before 2.19, it is said twice.


class Evaluator:
    def __init__(self, stage: Stage, allowed_lookups: Collection[str], has_strict_conditions: bool) -> None:
        self._stage, self._is_strict = stage, has_strict_conditions
        self.watcher = Watcher(stage.has_host, allowed_lookups)
        self._known: dict[Hashable, _Choice | _Result] = {}
        # Lists and mappings are known by their id, so they must not be freed.
        self._kept: list[Any] = []
        # Whether values get the types that Ansible gave them before 2.19.
        self.has_old_types = not HAS_LAZY_TEMPLATES
        # The filters, tests and libraries that a template needed, and that this Ansible lacks.
        self.not_installed: dict[str, None] = {}

    @property
    def imitates_old_types(self) -> bool:
        return self.has_old_types and HAS_LAZY_TEMPLATES

    def use_old_types(self) -> None:
        """Imitate an Ansible before 2.19, for an installer that will run under one."""
        if not self.has_old_types:
            self.has_old_types = True
            self._known.clear()

    def value(self, unevaluated: Any, read: Read) -> Reading:
        if isinstance(unevaluated, (dict, list, tuple)):
            if id(unevaluated) not in self._known:
                self._kept.append(unevaluated)
            return self._remembered(id(unevaluated), read, lambda rendering: self._container(unevaluated, rendering))
        if is_template(unevaluated):
            return self._remembered(str(unevaluated), read, lambda rendering: self._text(unevaluated, rendering))
        value = _opened(unevaluated) if is_vaulted(unevaluated) else unevaluated
        return Reading(value, repr(value))

    def condition(self, condition: Any, read: Read) -> Reading:
        """Return true, false, a Gap or a Fault."""
        if not isinstance(condition, str):
            return Reading(condition is None or bool(condition), "")
        if not condition.strip():
            return Reading(True, "")
        if is_template(condition):
            return self._templated_condition(condition, read)
        text = str(condition)
        return self._remembered(("if", text), read, lambda _rendering: self._stage.is_true(text, self._is_strict))

    def _templated_condition(self, condition: str, read: Read) -> Reading:
        first = self.value(condition, read)
        if not isinstance(first.value, str):
            flaw = flaw_in(first.value)
            first.value = bool(first.value) if flaw is None else flaw
            return first
        if not first.value or is_template(first.value) or any(source.is_fact for source in first.sources()):
            # What a host has said stays text.
            first.value = Gap("a condition that is made of a task's result") if first.value else False
            return first
        second = self.condition(plain(first.value), read)
        second.inputs, second.depends_on = second.inputs + first.inputs, second.depends_on | first.depends_on
        return second

    def file(self, path: str, search_path: list[str], syntax: Mapping[str, Any], read: Read) -> Reading:
        def render(rendering: Rendering) -> str:
            rendering.pieces = []
            return without_signatures(self._stage.render_file(path, search_path, syntax), rendering.pieces)

        return self._remembered(("file", path, *search_path, repr(syntax)), read, render)

    def lookup(self, name: str, read: Read) -> Reading:
        """Return what a lookup gives for the terms in the variable `belay_terms`."""
        return self.value(trusted(f"{{{{ query({plain(name)!r}, *belay_terms) }}}}"), read)

    def _text(self, template: str, rendering: Rendering) -> Any:
        if path := _PATH.fullmatch(template):
            if path[1] in ("hostvars", "vars", "omit"):
                return self._stage.render(template)
            value = rendering.read(path[1])
            # Before 2.19, only a variable that is itself a number or nothing keeps its type.
            if not path[2] and isinstance(rendering.readings[path[1]].unevaluated, (int, float, type(None))):
                return value if value is not UNDEFINED else self._stage.render(template)
            for key in path[2].split(".")[1:]:
                value = value.get(key) if isinstance(value, PartialDict) else None
            if isinstance(value, INCOMPLETE) and isinstance(value, (dict, list)):  # Pass on the parts that are known.
                return value
        if self.imitates_old_types:
            return self._as_before(template)
        return self._stage.render(template)

    def _as_before(self, template: str) -> Any:
        try:
            rendered = self._stage.render(template)
        except Exception as error:
            if "Type 'Undefined' is unsupported" not in str(error):
                raise
            return ""  # That was the value of an `if` without an `else`.
        return rendered if _ENDS_IN_TEXT.search(template) else _with_old_type(rendered)

    def _container(self, container: Any, rendering: Rendering) -> Any:
        faulty: list[list[Name]] = []

        def evaluated(part: Any) -> Any:
            if isinstance(part, dict):
                entries = ((key, evaluated(item)) for key, item in part.items())
                return mapping_of({key: item for key, item in entries if item is not OMITTED})
            if isinstance(part, (list, tuple)):
                return list_of(item for item in map(evaluated, part) if item is not OMITTED)
            reading = self.value(part, rendering.reading)
            names: list[Name] = [(one.host, one.name) if one.host else one.name for one in reading.inputs]
            rendering.used.update(dict.fromkeys(names))
            if isinstance(flaw_in(reading.value), Fault):
                faulty.append(names)
            return reading.value

        value = evaluated(container)
        if faulty:
            rendering.active = faulty[0]
            if self.has_old_types:
                return flaw_in(value)
        return value

    def _remembered(self, key: Hashable, read: Read, work: Callable[[Rendering], Any]) -> Reading:
        readings: dict[Name, Reading] = {}
        node = self._known.get(key)
        while isinstance(node, _Choice):
            readings[node.name] = reading = read(node.name)
            node = node.branches.get(reading.key)
        if node is None:
            rendering = Rendering(read)
            node, readings = self._work_out(work, rendering), rendering.readings
            self._remember(key, readings, node)
        inputs = tuple(reading for name, reading in readings.items() if name in node.used)
        depends_on = frozenset().union(*(reading.depends_on for reading in readings.values()))
        return Reading(node.value, node.key, inputs=inputs, depends_on=depends_on)

    def _remember(self, key: Any, readings: Mapping[Name, Reading], result: _Result) -> None:
        table: dict[Any, _Choice | _Result] = self._known
        for name, reading in readings.items():
            choice = table.setdefault(key, _Choice(name, {}))
            if not isinstance(choice, _Choice) or choice.name != name:  # A lookup gave another answer this time.
                return
            table, key = choice.branches, reading.key
        table[key] = result

    def _work_out(self, work: Callable[[Rendering], Any], rendering: Rendering) -> _Result:
        self.watcher.renderings.append(rendering)
        try:
            value = work(rendering)
            if rendering.first_hole is not None:
                value = Gap(rendering.first_hole.reason, text=value if isinstance(value, str) else "")
        except Interruption as interruption:
            value = interruption.cause
            value = Gap(value.reason) if isinstance(value, Gap) else value
        except Exception as error:
            value = OMITTED if is_omitted(error) else self._fault(error, rendering)
        finally:
            self.watcher.renderings.pop()
        if not isinstance(value, Fault):
            return _Result(value, repr(value), frozenset(rendering.used))
        return _Result(value, repr(value), frozenset(rendering.active or rendering.active_at_undefined or ()))

    def _fault(self, error: Exception, rendering: Rendering) -> Fault | Gap:
        if lacking := _NOT_INSTALLED.search(str(error)):
            name = next(filter(None, lacking.groups())).rstrip(".")
            self.not_installed[name] = None
            return Gap(f"{name}, which is not installed")
        looked_up = rendering.readings.get(LOOKED_UP)
        if looked_up and looked_up.value and _NO_FILE.search(str(error)):
            return Gap("a file on the controller that the run may write")
        message = _message(error)
        is_undefined = "Undefined" in type(error).__name__ or bool(_UNDEFINED.search(message))
        if is_undefined and rendering.active_at_undefined:
            rendering.active = rendering.active_at_undefined
        return Fault(message, is_undefined)


def _opened(vaulted: Any) -> str | Gap:
    try:
        return plain(vaulted)
    except Exception:
        return Gap("a vaulted variable that no vault password opens")


def _with_old_type(rendered: Any) -> Any:
    """Before 2.19 a template gave a text, which became a list, a mapping or a boolean if it looked like one."""
    if rendered is None or (isinstance(rendered, (int, float)) and not isinstance(rendered, bool)):
        return "" if rendered is None else str(rendered)
    if isinstance(rendered, str) and (rendered.startswith(("[", "{")) or rendered in ("True", "False")):
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            return ast.literal_eval(rendered)
    return rendered
