"""Reads advisories from their files: the bundled ones, and those in the operator's folders."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from ..._base.errors import Refusal, nearest
from ..._base.version_ranges import VersionRange
from ..._base.yaml_errors import refusing_bad_yaml
from ..._model.finding import Severity
from ..._model.operation import NEEDING_A_CLUSTER, PRODUCTS
from ..expressions import HAS_JMESPATH
from .advisory import FAMILY, Advisory, FileTest

FORMAT = 1
BUNDLED = Path(__file__).parent / "data"
OPERATIONS = ("cluster", *NEEDING_A_CLUSTER, "reset")
REQUIRED = ("id", "operations", "severity", "message", "source")
OPTIONAL = (
    "installer",
    "releases",
    "defect",
    "tags",
    "each_host",
    "when",
    "error_when",
    "defaults",
    "fix",
    "set",
    "fixed",
    "on_request",
)
# The checks of this family that are no advisories.
RESERVED = ("matched", "pinned_component")


class _Fields:
    """One mapping of a file. Whatever is wrong with it is refused with the line."""

    def __init__(self, path: Path, node: yaml.Node, given: Any, allowed: Collection[str]) -> None:
        self.path, self._node = path, node
        if not isinstance(given, dict):
            raise self.refusal("", f"this must be a mapping, with fields such as {next(iter(allowed))}.")
        self.given: Mapping[str, Any] = given
        names = [key.value for key, _value in node.value]
        for name in given:
            if name not in allowed:
                raise self.refusal(name, f"'{name}' is an unknown field. {nearest(str(name), allowed)}")
            if names.count(name) > 1:
                raise self.refusal(name, f"{name} is given twice.")

    def _entry(self, name: str) -> tuple[yaml.Node, yaml.Node]:
        entries = self._node.value if isinstance(self._node, yaml.MappingNode) else ()
        return next((entry for entry in reversed(entries) if entry[0].value == name), (self._node, self._node))

    def place(self, name: str = "") -> str:
        return f"{self.path}:{self._entry(name)[0].start_mark.line + 1}"

    def refusal(self, name: str, problem: str) -> Refusal:
        return Refusal(f"{self.place(name)}: {problem}".rstrip())

    def text(self, name: str) -> str:
        value = self.given.get(name, "")
        if not isinstance(value, str):
            raise self.refusal(name, f"{name} must be a text.")
        return value

    def texts(self, name: str, choices: Collection[str] = ()) -> tuple[str, ...]:
        """Return a list of texts. A single one counts as a list."""
        value = self.given.get(name, [])
        values = value if isinstance(value, list) else [value]
        for one in values:
            if not (isinstance(one, str) and one.strip()):
                raise self.refusal(name, f"{name} must be a text, or a list of texts.")
            if choices and one not in choices:
                raise self.refusal(name, f"{name} has '{one}', but takes only {', '.join(choices)}.")
        return tuple(one.strip() for one in values)

    def switch(self, name: str, default: bool) -> bool:
        value = self.given.get(name, default)
        if not isinstance(value, bool):
            raise self.refusal(name, f"{name} must be true or false.")
        return value

    def mapping(self, name: str) -> Mapping[str, Any]:
        value = self.given.get(name, {})
        if not isinstance(value, dict):
            raise self.refusal(name, f"{name} must be a mapping of variables.")
        return value

    def each(self, name: str, allowed: Collection[str]) -> Iterator[_Fields]:
        node, items = self._entry(name)[1], self.given.get(name, [])
        if not isinstance(items, list):
            raise self.refusal(name, f"{name} must be a list.")
        for own, item in zip(node.value, items):
            yield _Fields(self.path, own, item, allowed)


def _file_test(fields: _Fields, is_tried: bool) -> FileTest:
    files, absent = fields.texts("file"), fields.switch("absent", False)
    if not files or any(path.startswith("/") or "**" in path or ".." in PurePosixPath(path).parts for path in files):
        raise fields.refusal("file", "file must be a path within the checkout, in which * stays within one folder.")
    test = FileTest(files, fields.text("has"), fields.text("lacks"), absent)
    if absent and (test.has or test.lacks):
        raise fields.refusal("absent", "absent goes with neither has nor lacks.")
    for name in ("has", "lacks") if is_tried else ():
        try:
            re.compile(fields.text(name))
        except re.error as error:
            raise fields.refusal(name, f"{name} is no regular expression: {error}.") from None
    return test


def _advisory(fields: _Fields, is_tried: bool) -> Advisory:
    if missing := [name for name in REQUIRED if not fields.given.get(name)]:
        raise fields.refusal("", f"an advisory needs the field {missing[0]}.")
    name = fields.text("id").removeprefix(f"{FAMILY}.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in RESERVED:
        raise fields.refusal("id", f"the id is '{name}', but must be a new name like calico_lacks_a_permission.")
    severities = [severity.value for severity in Severity]
    if fields.text("severity") not in severities:
        raise fields.refusal("severity", f"severity must be one of {', '.join(severities)}.")
    try:
        releases = tuple(map(VersionRange.read, fields.texts("releases")))
    except ValueError as error:
        raise fields.refusal("releases", f"{error}.") from None
    advisory = Advisory(
        name,
        fields.place(),
        installers=fields.texts("installer", PRODUCTS) or ("kubespray",),
        operations=fields.texts("operations", OPERATIONS),
        severity=Severity(fields.text("severity")),
        message=fields.text("message").strip(),
        source=fields.text("source").strip(),
        releases=releases,
        defect=tuple(_file_test(test, is_tried) for test in fields.each("defect", ("file", "has", "lacks", "absent"))),
        tags=fields.texts("tags"),
        each_host=fields.text("each_host"),
        when=fields.texts("when"),
        error_when=fields.texts("error_when"),
        defaults=fields.mapping("defaults"),
        fix=fields.text("fix").strip(),
        settings=fields.mapping("set"),
        is_fixed_by_release=fields.switch("fixed", True),
        is_on_request=fields.switch("on_request", False),
    )
    if not (releases or advisory.defect or advisory.when):
        raise fields.refusal("", "an advisory needs releases, defect or when. This one would meet every run.")
    if releases and advisory.installers not in (("kubespray",), ("openshift3",)):
        raise fields.refusal("releases", "releases are those of one installer, kubespray or openshift3.")
    if not (advisory.fix or advisory.settings or advisory.defect or (releases and all(one.end for one in releases))):
        raise fields.refusal("", "an advisory needs a way out: fix, set, or releases that end.")
    if advisory.error_when and advisory.severity is not Severity.ERROR:
        raise fields.refusal("error_when", "error_when goes only with the severity error.")
    if advisory.is_on_request and advisory.severity is not Severity.INFO:
        raise fields.refusal("on_request", "on_request goes only with the severity info.")
    if is_tried and HAS_JMESPATH:
        _compiled = advisory.conditions, advisory.error_conditions
        if relative := [path for path in advisory.host_files if not path.startswith("/")]:
            raise fields.refusal("when", f'files takes a whole path in quotes, as in files."/etc/{relative[0]}".')
    return advisory


def read_file(path: Path, is_tried: bool = True) -> list[Advisory]:
    """Return a file's advisories. `is_tried` also compiles their expressions and patterns."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    with refusing_bad_yaml(path):
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(content)
        node = loader.get_single_node()
        document = node and loader.construct_document(node)
    if node is None:
        raise Refusal(f"{path}:1: the file is empty, but must have a list under advisories.")
    whole = _Fields(path, node, document, ["advisories", "format"])
    if (number := whole.given.get("format", FORMAT)) != FORMAT:
        raise whole.refusal("format", f"the format is {number!r}, but this release of belay.k8s reads {FORMAT}.")
    return [_advisory(fields, is_tried) for fields in whole.each("advisories", (*REQUIRED, *OPTIONAL))]


def _files_in(folder: Path) -> list[Path]:
    """Leave out hidden files, as Ansible does: editors and macOS put theirs beside the real ones."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise Refusal(f"{folder} cannot be read: {error.strerror}.") from None
    return [path for path in paths if path.suffix.lower() in (".yml", ".yaml") and not path.name.startswith(".")]


@functools.cache
def bundled_advisories() -> tuple[Advisory, ...]:
    return tuple(advisory for path in _files_in(BUNDLED) for advisory in read_file(path, is_tried=False))


@functools.cache
def advisories(folders: tuple[str, ...] = ()) -> tuple[Advisory, ...]:
    """Return the bundled advisories, and those in the operator's folders."""
    found = {advisory.name: advisory for advisory in bundled_advisories()}
    for folder in dict.fromkeys(Path(folder).expanduser().resolve() for folder in folders):
        if not folder.is_dir():
            raise Refusal(f"belay_advisory_dirs names {folder}, which is not a folder.")
        for advisory in (one for path in _files_in(folder) for one in read_file(path)):
            if (other := found.setdefault(advisory.name, advisory)) is not advisory:
                raise Refusal(f"{advisory.place}: the id {advisory.name} is taken, by {other.place}.")
    return tuple(found.values())
