"""Release numbers belong in the data files, so that a new release needs no change to the code."""

import ast
from pathlib import Path

import pytest

PLUGINS = Path(__file__).parents[2] / "plugins"


def is_number(node):
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def builds_a_release(call):
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    if last_name(call.func) == "Version":  # Version(1, minor) names no release.
        return any(map(is_number, arguments[1:] or arguments))
    is_parser = last_name(call.func) in ("parse_version", "known_version")
    return is_parser and any(isinstance(argument, ast.Constant) for argument in arguments)


def compares_with_a_release(comparison):
    sides = [comparison.left, *comparison.comparators]
    if any(last_name(node) == "version_info" for side in sides for node in ast.walk(side)):
        return False
    if any(last_name(side) == "minor" for side in sides) and any(map(is_number, sides)):
        return True
    # `status in (404, 409)` offers a choice of numbers, and compares with no tuple.
    if all(isinstance(operator, (ast.In, ast.NotIn)) for operator in comparison.ops):
        sides = [item for side in sides for item in getattr(side, "elts", ())]
    return any(isinstance(side, ast.Tuple) and side.elts and all(map(is_number, side.elts)) for side in sides)


def release_literals(source):
    return [
        node
        for node in ast.walk(ast.parse(source))
        if (isinstance(node, ast.Call) and builds_a_release(node))
        or (isinstance(node, ast.Compare) and compares_with_a_release(node))
    ]


def test_no_release_number_is_a_literal_in_the_plugins():
    files = sorted(PLUGINS.rglob("*.py"))
    found = [
        f"{path.relative_to(PLUGINS)}:{node.lineno}: {ast.unparse(node)}"
        for path in files
        for node in release_literals(path.read_bytes())
    ]
    assert files and found == []


@pytest.mark.parametrize(
    "code",
    [
        "Version(1, 31)",
        "versions.Version(major=1, minor=31)",
        "version >= (1, 28)",
        "(2, 22) <= release[:2] < newest",
        "version[:2] in [(1, 30), (1, 31)]",
        "version.minor >= 25",
        "parse_version('1.30')",
        "known_version('2.28.0')",
    ],
)
def test_a_literal_is_found(code):
    assert release_literals(code)


@pytest.mark.parametrize(
    "code",
    [
        "Version(1, minor)",
        "Version(self.major, self.minor + 1)",
        "sys.version_info >= (3,)",
        "sys.version_info[:2] < (3, 7)",
        "status in (404, 409)",
        "parse_version(tag)",
    ],
)
def test_other_numbers_are_left_alone(code):
    assert not release_literals(code)
