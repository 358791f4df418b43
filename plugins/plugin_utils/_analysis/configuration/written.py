"""Finds what the programs have against the configuration that a run writes."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..._base.bundled import bundled
from ..._base.text import HOLE
from ..._kube.config import systemd, units
from ..._kube.config.containerd import toml_defects
from ..._kube.config.defects import Defect, spelled
from ..._kube.config.documents import ConfigDocument, documents_in
from ..._kube.config.files import THE_API, document_defects, reader_of
from ..._kube.config.flags import flag_defects
from ..._kube.config.schema import struct_of, type_defects
from ..._kube.config.values import RULES, values_at
from ..._kube.documents import dig
from ..._kube.static_pod import extra_arguments
from ..._model.rehearsal import Action, ModuleCall, Rehearsal, Verb, WrittenText
from ..._model.variables import is_on
from .static_pods import planned_pods

_PATCH = re.compile(r"(etcd|kube-[a-z-]+|kubeletconfiguration)\w*\+(strategic|merge)\.yaml")


@dataclass(frozen=True)
class PlacedDefect:
    """A defect, with where it stands."""

    program: str
    # Its name, such as --v or kubeReserved.memory.
    name: str
    value: Any
    defect: Defect
    # Those of the value, and then those of the values that it conflicts with.
    lines: tuple[range, ...]
    # Whether it reaches the program only when kubeadm builds the cluster's pods anew.
    goes_through_kubeadm: bool = False


@dataclass(frozen=True)
class ProgramFlags:
    program: str
    path: str
    flags: Mapping[str, str]
    lines: Mapping[str, range]


def last_writes(rehearsal: Rehearsal) -> list[Action]:
    """Return the last write of each file on each host, and what commands are given to read."""
    found: dict[tuple[tuple[str, ...], Any], Action] = {}
    for action in rehearsal.actions:
        if action.content:
            key = (action.hosts, action.target if action.verb is Verb.WRITES else action)
            if not action.doubt or key not in found or found[key].doubt:
                found[key] = action
    return list(found.values())


def _of_flags(given: ProgramFlags, is_complete: bool = True) -> Iterator[PlacedDefect]:
    for defect in flag_defects(given.program, given.flags, is_complete):
        flag, *others = (str(path[0]) for path in (defect.path, *defect.related))
        lines = tuple(given.lines[name] for name in (flag, *others) if name in given.lines)
        yield PlacedDefect(given.program, f"--{flag}", given.flags.get(flag), defect, lines)


def _stacked_etcd(document: ConfigDocument) -> ProgramFlags:
    given = dig(document.data, "etcd", "local", "extraArgs")
    arguments = extra_arguments(given)
    keys = {name: name if isinstance(given, dict) else index for index, (name, _value) in enumerate(arguments)}
    lines = {name: document.lines_of(("etcd", "local", "extraArgs", key)) for name, key in keys.items()}
    return ProgramFlags("etcd", "", dict(arguments), lines)


@functools.lru_cache(maxsize=256)
def _in_documents(text: str, minor: int) -> list[PlacedDefect]:
    documents, placed = documents_in(text), []
    is_for_kubeadm = any(document.kind == "ClusterConfiguration" for document in documents)
    for document in documents:
        if (reader := reader_of(document)) is None:
            continue
        for defect in document_defects(document, reader, minor):
            lines = (
                [range(defect.line, defect.line + 1)] if defect.line is not None else [document.lines_of(defect.path)]
            )
            if document.error:  # A parser may notice only in the next line.
                lines.append(range(max(lines[0].start - 1, 0), lines[0].start))
            lines += map(document.lines_of, defect.related)
            value = next((value for _path, value in values_at(document.data, defect.path) if defect.path), None)
            name = spelled(defect.path) or "the file"
            placed.append(
                PlacedDefect(
                    reader.program, name, value, defect, tuple(lines), is_for_kubeadm and reader.program != "kubeadm"
                )
            )
        if document.kind == "ClusterConfiguration":
            placed += (replace(one, goes_through_kubeadm=True) for one in _of_flags(_stacked_etcd(document)))
    return placed


def _in_patch(text: str, target: str, minor: int) -> Iterator[PlacedDefect]:
    """A strategic or a merge patch has the types of what it patches, beside directives such as $patch."""
    kind = {"apiVersion": "v1", "kind": "Pod"}
    if target == "kubeletconfiguration":
        kind = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}
    for document in documents_in(text):
        for defect in type_defects(struct_of(kind) or "any", document.data, minor):
            if not any(str(key).startswith("$") for key in defect.path):
                value = next((value for _path, value in values_at(document.data, defect.path)), None)
                lines = (document.lines_of(defect.path),)
                yield PlacedDefect("kubeadm", spelled(defect.path) or "the patch", value, defect, lines, True)


def _last_lines(flags: Iterable[str], text: str) -> dict[str, range]:
    """Return the last line that gives each flag. The name must end there: --v is not in --volume-plugin-dir."""
    rows = list(enumerate(text.replace("_", "-").splitlines()))
    patterns = {flag: re.compile(rf"--{re.escape(flag)}(?![\w-])") for flag in flags}
    return {flag: range(n, n + 1) for flag, pattern in patterns.items() for n, row in rows if pattern.search(row)}


def unit_flags(files: Mapping[str, WrittenText]) -> Iterator[ProgramFlags]:
    """Yield the flags that the units among a host's new files give the kubelet and etcd."""
    for unit in (file.text for path, file in files.items() if path.endswith(".service")):
        command = units.command_of(unit)
        program = posixpath.basename(command[0]) if command else ""
        for path in filter(files.__contains__, units.environment_files(unit)):
            text = files[path].text
            environment = units.environment_in(text)
            if program == "kubelet":
                flags = units.flags_from_environment(command, environment)
                yield ProgramFlags(program, path, flags, _last_lines(flags, text))
            elif program.startswith("etcd"):
                own = units.etcd_flags(environment)
                flags, lines = {flag: own[flag].value for flag in own}, {flag: own[flag].lines for flag in own}
                yield ProgramFlags("etcd", path, flags, lines)


def is_patch(path: str) -> bool:
    return posixpath.basename(posixpath.dirname(path)) == "patches" or bool(_PATCH.fullmatch(posixpath.basename(path)))


def is_containerds(path: str) -> bool:
    return path.endswith(".toml") and "containerd" in path


def _in_unit(path: str, text: str, files: Mapping[str, WrittenText]) -> Iterator[PlacedDefect]:
    unit = str(systemd.unit_of(path))
    own = sorted(one for one in {*files, path} if systemd.unit_of(one) == unit)
    # The rules for a whole unit wait for its last file, and need the unit's own.
    others = [files[one].text for one in own[:-1]] if own[0].endswith(unit) and own[-1] == path else None
    settings = {line.lines.start: line for line in systemd.unit_lines(text)}
    for defect in systemd.unit_defects(unit, text, others):
        line = settings.get(defect.line or 0)
        # An environment may hold the password of a proxy.
        value = line.value if line and defect.path and line.key != "Environment" else None
        lines = line.lines if line else range(len(text.splitlines()))
        yield PlacedDefect("systemd", spelled(defect.path) or "the unit", value, defect, (lines,))


def readers_of(path: str) -> list[str]:
    """Return the programs that read a file, going by its path."""
    return next((own for pattern, own in bundled(RULES)["readers_by_path"].items() if re.search(pattern, path)), [])


def is_not_predicted(write: Action, rehearsal: Rehearsal) -> bool:
    """Tell whether the unknown parts of a file are the real run's to fill in, and not a failure of the guard."""
    return bool(write.awaits) and not any(gap.subject in write.hosts for gap in rehearsal.unread)


@functools.lru_cache(maxsize=1)
def unrendered(rehearsal: Rehearsal) -> list[tuple[ModuleCall, str, Action | None]]:
    """Return each task that writes a file of which nothing can be judged, with its path and that write."""
    writes = {(one.place, one.target, one.hosts): one for one in rehearsal.actions if one.verb is Verb.WRITES}
    found: list[tuple[ModuleCall, str, Action | None]] = []
    for call in rehearsal.calls:
        path = call.argument("dest")
        if isinstance(path, str) and (call.module == "template" or "content" in call.arguments):
            write = writes.get((call.place, posixpath.normpath(path), call.hosts))
            text = write.content.text if write and write.content else HOLE
            mark = "apiVersion" if re.search(r"\.ya?ml$", path) and "/patches/" not in path else r"(?m)^\s*\w+ *[:=]"
            if HOLE in text and not re.search(mark, text) and is_on(call.argument("force", otherwise=True)):
                found.append((call, path, write))
    return found


def defects_in(action: Action, rehearsal: Rehearsal, minor: int) -> Iterator[PlacedDefect]:
    """Yield what its reader has against the content of a write."""
    if action.content is None:
        return
    text, host = action.content.text, action.hosts[0]
    if action.verb is Verb.WRITES and is_containerds(action.target):
        for defect in toml_defects(text):
            line = defect.line or 0
            yield PlacedDefect(
                "containerd", spelled(defect.path[-1:]) or "the file", None, defect, (range(line, line + 1),)
            )
    elif action.verb is Verb.WRITES and systemd.unit_of(action.target):
        yield from _in_unit(action.target, text, rehearsal.files(host))
    elif action.verb is Verb.WRITES and (patched := _PATCH.fullmatch(posixpath.basename(action.target))):
        yield from _in_patch(text, patched[1], minor)
    elif "apiVersion" in text:
        placed = _in_documents(str(text), minor)
        # A manifest in the kubelet's folder never gets to the API.
        is_static = posixpath.basename(posixpath.dirname(action.target)) == "manifests" and "kind: Pod" in text
        yield from (replace(one, program="kubelet") if is_static and one.program == THE_API else one for one in placed)
        for planned in planned_pods(rehearsal, host).values() if "controllerManager:" in text else ():
            if planned.file is action.content:
                given = ProgramFlags(planned.program, planned.path, planned.pod.flags, planned.lines)
                yield from (replace(one, goes_through_kubeadm=True) for one in _of_flags(given, planned.is_complete))
    elif "KUBE" in text or "ETCD_" in text:
        for given in unit_flags(rehearsal.files(host)):
            if given.path == action.target:
                yield from _of_flags(given)
