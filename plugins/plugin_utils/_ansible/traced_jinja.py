"""Makes the templates that Ansible compiles report to a watcher, which gives them their variables.

Ansible still parses, filters and types every template. The watcher sees each variable and each key that a template
really uses, so it can tell what a value depends on, and stop where one is not known.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable, Iterator
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame

from .private_playbooks import HAS_LAZY_TEMPLATES

# How much of a value an expression needs: all of it, only its own keys, or only whether it is defined.
WHOLE, SHALLOW, PRESENCE = "whole", "shallow", "presence"
# By test of a task's result: the one key that it looks at.
RESULT_TESTS = {
    test: key
    for key, tests in (
        ("failed", "failed failure succeeded success successful"),
        ("changed", "changed change"),
        ("skipped", "skipped skip"),
        ("unreachable", "unreachable reachable"),
    )
    for test in tests.split()
}
# Unless they are given a seed, these differ from run to run.
RANDOM_FILTERS = frozenset("random shuffle password_hash random_mac strftime vault".split())
MUTATING_METHODS = frozenset("append clear extend insert pop remove reverse setdefault sort update".split())
# Python allows 20 nested blocks, and each `for` takes one too.
MAX_GUARDED_DEPTH = 8
WATCHER = "environment.belay_watcher"
_CAPTURING = (nodes.AssignBlock, nodes.CallBlock, nodes.FilterBlock, nodes.Macro)


def _short(name: str) -> str:
    return name.rpartition(".")[2]


def _mutates(node: nodes.Node) -> bool:
    called = (call.node for call in node.find_all(nodes.Call))
    return any(isinstance(method, nodes.Getattr) and method.attr in MUTATING_METHODS for method in called)


def _can_be_left_out(statement: nodes.Node) -> bool:
    """Tell whether the rest of a template means the same without this statement."""
    if isinstance(statement, nodes.For):  # It has a scope of its own.
        return statement.find(nodes.NSRef) is None
    assigning = (nodes.Assign, nodes.AssignBlock, nodes.Macro, nodes.Import, nodes.FromImport)
    return isinstance(statement, (nodes.If, nodes.Output)) and not any(True for _node in statement.find_all(assigning))


def _targets(assignment: nodes.Assign) -> list[str]:
    return [name.name for name in assignment.find_all(nodes.Name) if name.ctx == "store"]


def _gives_whole_lines(statement: nodes.Node) -> bool:
    texts = [] if isinstance(statement, nodes.Output) else list(statement.find_all(nodes.TemplateData))
    return bool(texts) and texts[-1].data.rstrip(" ").endswith("\n")


def _assigns_only_names(statement: nodes.Node) -> bool:
    """Tell whether all that a statement passes on to later ones goes through `{% set name = ... %}`."""
    others = (nodes.NSRef, nodes.AssignBlock, nodes.Macro, nodes.Import, nodes.FromImport)
    return isinstance(statement, (nodes.If, nodes.Assign)) and not any(True for _node in statement.find_all(others))


def _put_out_as_it_is(node: nodes.Node, name: str) -> int:
    """Count the places where a name's text goes straight into the template's output."""
    if isinstance(node, nodes.Output):
        return sum(isinstance(part, nodes.Name) and part.name == name for part in node.nodes)
    children = () if isinstance(node, _CAPTURING) else node.iter_child_nodes()
    return sum(_put_out_as_it_is(child, name) for child in children)


def _may_have_holes(block: nodes.AssignBlock, template: nodes.Template) -> bool:
    """Tell whether nothing looks into the text of a `{% set name %}` block, which a hole would mislead."""
    if block.filter is not None or not isinstance(block.target, nodes.Name) or any(map(block.find, _CAPTURING)):
        return False
    name = block.target.name
    uses = sum(one.name == name and one.ctx == "load" for one in template.find_all(nodes.Name))
    return uses == _put_out_as_it_is(template, name) > 0 and not (
        template.find(nodes.Include) or template.find(nodes.Import)
    )


class _Tracing(CodeGenerator):
    """Is mixed into the code generator of Ansible's environment."""

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        self.optimizer = None
        self._needs: dict[int, str] = {}
        self._result_keys: dict[int, str] = {}
        self._tests: set[int] = set()
        self._mutates, self._depth = _mutates(node), 0
        self._has_mutating_macro = any(map(_mutates, node.find_all(nodes.Macro)))
        blocks = [block for block in node.find_all(nodes.AssignBlock) if _may_have_holes(block, node)]
        self._with_holes = {id(output) for block in blocks for output in block.find_all(nodes.Output)}
        self._assigned = {name for statement in node.find_all(nodes.Assign) for name in _targets(statement)}
        for statement in node.body:  # This is how Jinja compiles a bare expression, such as a condition.
            if isinstance(statement, nodes.Assign) and len(node.body) == 1:
                self._tests.add(id(statement.node))
        super().visit_Template(node, frame)

    def get_resolve_func(self) -> str:
        return f"{WATCHER}.resolver({super().get_resolve_func()})"

    def visit(self, node: nodes.Node, *arguments: Any, **options: Any) -> Any:
        key = self._result_keys.pop(id(node), None) if isinstance(node, nodes.Expr) else None
        if key is None:
            return super().visit(node, *arguments, **options)
        self.write(f"{WATCHER}.result(")
        super().visit(node, *arguments, **options)
        self.write(f", {key!r})")
        return None

    def visit_Name(self, node: nodes.Name, frame: Frame) -> None:
        if node.ctx != "load":
            super().visit_Name(node, frame)
            return
        local, need = frame.symbols.ref(node.name), self._needs.get(id(node), WHOLE)
        read = f"{WATCHER}.read(environment, {node.name!r}, {need!r}, {self._mutates})"
        own = f"{WATCHER}.local({node.name!r}, {local})" if node.name in self._assigned else local
        self.write(f"({read} if {local} is missing else {own})")

    def _step(self, node: nodes.Getattr | nodes.Getitem, method: str, key: nodes.Expr, frame: Frame) -> None:
        self._needs[id(node.node)] = SHALLOW
        self.write(f"{WATCHER}.step(environment, {method!r}, ")
        self.visit(node.node, frame)
        self.write(", ")
        self.visit(key, frame)
        self.write(f", {self._needs.get(id(node), WHOLE)!r})")

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        self._step(node, "getattr", nodes.Const(node.attr), frame)

    def visit_Getitem(self, node: nodes.Getitem, frame: Frame) -> None:
        if isinstance(node.arg, nodes.Slice):
            super().visit_Getitem(node, frame)
        else:
            self._step(node, "getitem", node.arg, frame)

    def visit_Include(self, node: nodes.Include, frame: Frame) -> None:
        if frame.buffer is not None:
            self.writeline(f"{WATCHER}.capture()")
        super().visit_Include(node, frame)

    def visit_Test(self, node: nodes.Test, frame: Frame) -> None:
        if _short(node.name) in ("defined", "undefined"):
            self._needs[id(node.node)] = PRESENCE
        elif _short(node.name) in RESULT_TESTS:
            self._needs[id(node.node)], self._result_keys[id(node.node)] = SHALLOW, RESULT_TESTS[_short(node.name)]
        super().visit_Test(node, frame)

    def visit_Filter(self, node: nodes.Filter, frame: Frame) -> None:
        if _short(node.name) in RANDOM_FILTERS and not any(keyword.key == "seed" for keyword in node.kwargs):
            self.write(f"{WATCHER}.differs({node.name!r})")
        else:
            super().visit_Filter(node, frame)

    # Where only the truth of an expression counts, one known side can decide `and` and `or`.

    def visit_If(self, node: nodes.If, frame: Frame) -> None:
        self._tests.update(id(branch.test) for branch in (node, *node.elif_))
        super().visit_If(node, frame)

    def visit_CondExpr(self, node: nodes.CondExpr, frame: Frame) -> None:
        self._tests.add(id(node.test))
        super().visit_CondExpr(node, frame)

    def visit_Not(self, node: nodes.UnaryExpr, frame: Frame) -> None:
        self._tests.add(id(node.node))
        super().visit_Not(node, frame)

    def _logic(self, node: nodes.BinExpr, frame: Frame, deciding: bool) -> None:
        self._tests.update((id(node.left), id(node.right)))
        self.write(f"{WATCHER}.logic({deciding}, lambda: ")
        self.visit(node.left, frame)
        self.write(", lambda: ")
        self.visit(node.right, frame)
        self.write(")")

    def visit_And(self, node: nodes.BinExpr, frame: Frame) -> None:
        if id(node) in self._tests:
            self._logic(node, frame, deciding=False)
        else:
            super().visit_And(node, frame)

    def visit_Or(self, node: nodes.BinExpr, frame: Frame) -> None:
        if id(node) in self._tests:
            self._logic(node, frame, deciding=True)
        else:
            super().visit_Or(node, frame)

    # A statement that is not known leaves a hole, so that a fault further down a template is still met.

    def _may_mutate(self, statement: nodes.Node) -> bool:
        return self._mutates and (self._has_mutating_macro or _mutates(statement))

    def blockvisit(self, body: Iterable[nodes.Node], frame: Frame) -> None:
        if frame.buffer is not None or self._depth >= MAX_GUARDED_DEPTH:
            super().blockvisit(body, frame)
            return
        self.writeline("pass")
        for node in body:
            if isinstance(node, nodes.Output):
                for part in node.nodes:
                    self._statement(
                        nodes.Output([part], lineno=part.lineno), frame, isinstance(part, nodes.TemplateData)
                    )
            else:
                self._statement(node, frame, is_text=False)

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        if id(node) not in self._with_holes or self._may_mutate(node):
            super().visit_Output(node, frame)
            return
        for part in node.nodes:
            self.writeline("try:")
            self.indent()
            super().visit_Output(nodes.Output([part], lineno=part.lineno), frame)
            self.outdent()
            self.writeline(f"except {WATCHER}.interruption as interruption:")
            self.indent()
            self.writeline(f"{frame.buffer}.append({WATCHER}.hole(interruption, False))")
            self.outdent()

    def _statement(self, statement: nodes.Node, frame: Frame, is_text: bool) -> None:
        can_be_left_out = _can_be_left_out(statement)
        if self._mutates:  # What goes into a list is not traced, so no line gets a signature.
            if can_be_left_out and not is_text and not self._may_mutate(statement):
                self._or_hole(statement, frame)
            else:
                super().blockvisit([statement], frame)
            return
        is_bare_expression = isinstance(statement, nodes.Assign) and id(statement.node) in self._tests
        if is_text or is_bare_expression or not (can_be_left_out or _assigns_only_names(statement)):
            super().blockvisit([statement], frame)
            self.writeline(f"yield from {WATCHER}.signature()")
            return
        mark = self.temporary_identifier()
        self.writeline(f"{mark} = {WATCHER}.enter()")
        if can_be_left_out:
            self._or_hole(statement, frame)
        else:
            super().blockvisit([statement], frame)
        if isinstance(statement, nodes.Assign):
            self.writeline(f"{WATCHER}.assign({_targets(statement)!r})")
        else:
            self.writeline(f"yield from {WATCHER}.signature()")
        self.writeline(f"{WATCHER}.leave({mark})")

    def _or_hole(self, statement: nodes.Node, frame: Frame) -> None:
        self.writeline("try:")
        self.indent()
        self._depth += 1
        super().blockvisit([statement], frame)
        self._depth -= 1
        self.outdent()
        self.writeline(f"except {WATCHER}.interruption as interruption:")
        self.indent()
        self.writeline(f"yield {WATCHER}.hole(interruption, {_gives_whole_lines(statement)})")
        self.outdent()

    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> Any:
        if not isinstance(node, nodes.TemplateData):  # Jinja would call a random filter once, as it compiles.
            raise nodes.Impossible()
        return super()._output_child_to_const(node, frame, finalize)

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        super()._output_child_pre(node, frame, finalize)
        self.write(f"{WATCHER}.output(")

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        self.write(")")
        super()._output_child_post(node, frame, finalize)


@functools.cache
def _traced_generator(original: type[CodeGenerator]) -> type[CodeGenerator]:
    return type("TracedCodeGenerator", (_Tracing, original), {})


_compiled: dict[Any, Any] = {}


@contextlib.contextmanager
def traced(watcher: Any) -> Iterator[None]:
    """Have every template report to the watcher. Ansible compiles a template at each use, so the code is kept."""
    environment_class: Any = jinja2.Environment
    real = environment_class.compile

    def compile_traced(environment: Any, source: Any, *arguments: Any, **options: Any) -> Any:
        text = str(source)
        syntax = (environment.trim_blocks, environment.lstrip_blocks, environment.variable_start_string)
        key = (text, type(environment), syntax, environment.block_start_string, environment.comment_start_string)
        if key in _compiled:
            return _compiled[key]
        original = environment.code_generator_class
        environment.code_generator_class = _traced_generator(original)
        try:
            code = real(environment, source, *arguments, **options)
        finally:
            environment.code_generator_class = original
        # From 2.19, a backslash is read in one way in a file, and in another in a task.
        if not (HAS_LAZY_TEMPLATES and "\\" in text):
            _compiled[key] = code
        return code

    environment_class.compile, environment_class.belay_watcher = compile_traced, watcher
    try:
        yield
    finally:
        environment_class.compile = real
        del environment_class.belay_watcher
