"""Compares the files that a run writes for a host's programs with those that are there, setting by setting."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..._base.bundled import bundled
from ..._base.errors import Unknown, known
from ..._base.text import HOLE, unique
from ..._kube.config import systemd, units
from ..._kube.config.containerd import toml_settings
from ..._kube.config.defects import Defect, spelled
from ..._kube.config.documents import ConfigDocument, document_of, documents_in
from ..._kube.config.values import RULES, entries_in, is_known
from ..._kube.flags import same_value
from ..._kube.kubeadm_config import PROGRAMS
from ..._kube.releases import kubernetes_fact
from ..._model.answers import FACTS, Question, present_text, question
from ..._model.cluster import LACKING, Cluster
from ..._model.host import Host
from ..._model.rehearsal import Action, Rehearsal, WrittenText
from .in_effect import Difference, builds_pods, shown
from .static_pods import planned_pods
from .written import PlacedDefect, is_patch, unit_flags

KUBEADM = "kubeadm"
# The file of a runtime may be empty, and then stands for its defaults.
_NEED_SETTINGS = (KUBEADM, "kubelet", "etcd")
# Of the ClusterConfiguration: what is compared as a flag or a version, and what the installer applies by itself.
_JUDGED_ELSEWHERE = re.compile(
    r"(apiServer|controllerManager|scheduler)\.extraArgs|apiServer\.certSANs|etcd\.external\.endpoints|dns\b"
    r"|networking|apiVersion|certificatesDir|clusterName|kubernetesVersion"
)


class Value(NamedTuple):
    value: Any
    lines: range


def _read_by_units(files: Mapping[str, WrittenText]) -> dict[str, str]:
    found = {}
    for path in files:
        named = (unit for unit, pattern in bundled(RULES)["read_by_units"].items() if re.search(pattern, path))
        unit = systemd.unit_of(path) or next((f"{unit}.service" for unit in named), "")
        if unit.endswith(".service"):
            found[path] = unit
    for path in [path for path in found if path.endswith(".service")]:
        found.update({one: found[path] for one in units.environment_files(files[path].text) if one in files})
    # Such a unit starts anew each time that it has work.
    passing = {unit for path, unit in found.items() if "Type=oneshot" in files[path].text}
    return {path: unit.removesuffix(".service") for path, unit in found.items() if unit not in passing}


@functools.lru_cache(maxsize=64)
def read_at_start(rehearsal: Rehearsal, host: str) -> dict[str, str]:
    """Return, by path, the unit or static pod that reads one of the run's files only when it starts."""
    files = rehearsal.files(host)
    found = _read_by_units(files)
    for program, planned in planned_pods(rehearsal, host).items():
        flags = planned.pod.flags
        pending = [flags[flag] for flag in ("config", *kubernetes_fact("read_at_start")) if flag in flags]
        for named in pending:
            if (path := planned.pod.on_host(named) or "") in files and path not in found:
                found[path] = program
                # The admission configuration names a file for each plugin.
                pending += re.findall(r"(?m)^ *path: *\W?(/[^\s'\"]+)", files[path].text)
    return {**found, **dict.fromkeys(filter(is_patch, files), KUBEADM)}


def hollow_file(action: Action, rehearsal: Rehearsal) -> Iterator[PlacedDefect]:
    """Yield the defect of a static pod's YAML file that has only comments. One of no bytes may stand for defaults."""
    text = action.content.text if action.content and action.target.endswith(".yaml") else ""
    if text and not re.search(r"(?m)^\s*(?!---)[^#\s]", text):
        program = read_at_start(rehearsal, action.hosts[0]).get(action.target)
        if program in PROGRAMS:
            defect = Defect((), "has no document, only comments or empty lines")
            yield PlacedDefect(program, "the file", None, defect, (range(len(text.splitlines())),), True)


def _kubeadm_file(rehearsal: Rehearsal, host: str) -> list[str]:
    return [planned.path for planned in planned_pods(rehearsal, host).values()][:1]


def file_questions(rehearsal: Rehearsal, host: str) -> list[Question]:
    return [question("file", path) for path in (*read_at_start(rehearsal, host), *_kubeadm_file(rehearsal, host))]


def answer_of(cluster: Cluster, host: str, asked: Question) -> Mapping[str, Any] | Unknown:
    answers = known(cluster.answers).get(host, {})
    answer = answers if isinstance(answers, Unknown) else answers.get(asked, Unknown(LACKING, host))
    return Unknown(answer["unknown"], host) if not isinstance(answer, Unknown) and "unknown" in answer else answer


def is_image(cluster: Cluster, host: str) -> bool:
    facts = answer_of(cluster, host, FACTS)
    return not isinstance(facts, Unknown) and bool(facts.get("is_image"))


def present_file(cluster: Cluster, host: str, path: str) -> str | Unknown | None:
    """Return the text of a host's file, or None if it has no such file."""
    answers = cluster.answers if isinstance(cluster.answers, Unknown) else cluster.answers.get(host, {})
    if isinstance(answers, Unknown):
        return answers
    answer = answers.get(question("file", path), {"unknown": "it was not read"})
    text = None if "unknown" in answer else present_text(answer)
    if text is None and answer.get("kind", "unknown"):
        return Unknown(f"its {path} is not known: {answer.get('unknown', 'a snapshot cannot hold it')}", host)
    return text


def _in_document(document: ConfigDocument | None) -> dict[str, Value]:
    if document is None or not isinstance(document.data, dict):
        return {}
    values = ((path, value) for path, value in entries_in(document.data) if not isinstance(value, dict))
    return {spelled(path): Value(value, document.lines_of(path)) for path, value in values}


def _settings_in(files: Mapping[str, WrittenText], path: str, program: str) -> dict[str, Value]:
    """Return nothing for a file that is not read by its settings, or is not what its program expects."""
    text = files[path].text
    if program == KUBEADM:
        return _in_document(document_of(text, "ClusterConfiguration"))
    if program == "kubelet" and path.endswith((".yaml", ".yml")):
        return _in_document(document_of(text, "KubeletConfiguration"))
    if path.endswith("/daemon.json"):
        return _in_document(next(iter(documents_in(text)), None))
    if path.endswith(".toml") or "/crio/" in path:
        return {spelled(keys): Value(value, range(line, line + 1)) for keys, value, line in toml_settings(text)}
    given = next((given for given in unit_flags(files) if given.path == path), None)
    if given is None:
        return {}
    return {f"--{flag}": Value(value, given.lines.get(flag, range(0))) for flag, value in given.flags.items()}


def _program_files(rehearsal: Rehearsal, host: str) -> dict[str, str]:
    """Return, by path, the program that reads a file: kubeadm, or that of a unit."""
    readers = read_at_start(rehearsal, host).items()
    of_units = {path: unit.removesuffix("-events") for path, unit in readers if unit not in (KUBEADM, *PROGRAMS)}
    return {**of_units, **dict.fromkeys(_kubeadm_file(rehearsal, host), KUBEADM)}


def unit_settings(rehearsal: Rehearsal, host: str) -> Iterator[tuple[str, str, Any]]:
    """Yield each program that a unit starts on a host, with the name and the value of each setting after the run."""
    files = rehearsal.files(host)
    for path, program in _program_files(rehearsal, host).items():
        if program != KUBEADM:
            yield from ((program, name, one.value) for name, one in _settings_in(files, path, program).items())


def _compared(cluster: Cluster, rehearsal: Rehearsal, host: str) -> Iterator[Difference | Unknown]:
    files = rehearsal.files(host)
    for path, program in _program_files(rehearsal, host).items():
        present, file = present_file(cluster, host, path), files[path]
        if present is None or present == file.text or not (new := _settings_in(files, path, program)):
            continue
        if isinstance(present, Unknown):
            yield present
            continue
        old = _settings_in({**files, path: WrittenText(present)}, path, program)
        if not old and (program in _NEED_SETTINGS or re.search(r"(?m)^\s*[^#\s{}]", present)):
            yield Unknown(f"its {path} is no configuration that {program} could read, so it cannot be compared", host)
            continue
        is_applied = program != KUBEADM or builds_pods(rehearsal, host)
        for name in {**new, **old}:
            # A setting that one side lacks may be among its lines that are not known.
            before = old[name].value if name in old else None if is_known(present) else HOLE
            after, lines = new.get(name) or Value(None if is_known(file.text) else HOLE, range(0))
            is_judged_here = not (program == KUBEADM and _JUDGED_ELSEWHERE.match(name))
            if is_judged_here and is_known([before, after]) and not _is_same(before, after):
                was, will_be = (shown(name, value, any(map(file.is_secret, lines))) for value in (before, after))
                yield Difference(host, program, name, was, will_be, file, lines, is_applied)


def _is_same(before: Any, after: Any) -> bool:
    return bool(before == after or same_value(str(before), str(after)))


def hosts_in_cluster(cluster: Cluster) -> list[str]:
    # Also one whose static pods are not where the inventory now says.
    read = {name: host for name, host in cluster.hosts.items() if isinstance(host, Host)}
    return unique([*cluster.api_servers, *(name for name, host in read.items() if host.kubelet.joined or host.etcd)])


@functools.lru_cache(maxsize=1)
def file_differences(cluster: Cluster, rehearsal: Rehearsal) -> dict[str, list[Difference | Unknown]]:
    """Return, for each host of the cluster, the settings that the run writes otherwise than its files have them."""
    return {host: list(_compared(cluster, rehearsal, host)) for host in hosts_in_cluster(cluster)}
