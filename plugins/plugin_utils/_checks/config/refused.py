"""Configurations that the run writes, and that their programs would refuse or pass over."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from ..._analysis.configuration.given_files import absent_documents
from ..._analysis.configuration.host_files import hollow_file
from ..._analysis.configuration.manifests import Manifest, edited_manifests, makes_namespace
from ..._analysis.configuration.written import (
    PlacedDefect,
    defects_in,
    is_containerds,
    is_not_predicted,
    last_writes,
    readers_of,
    unrendered,
)
from ..._base.bundled import KUBERNETES, spans
from ..._base.errors import Unknown, attempted
from ..._base.secrecy import safe_value
from ..._base.text import listed, unique
from ..._kube.config.containerd import CAN_BE_READ
from ..._kube.config.defects import UNREADABLE
from ..._kube.config.files import THE_API
from ..._kube.config.formats import GENERATED
from ..._kube.config.values import RULES, is_known
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.rehearsal import Action, Rehearsal, Setting, Verb, WrittenText
from ..._model.run import Run
from .common import DEFERRED, because_of, config_check, correction, stated

OK, CREATED, NOT_FOUND, INVALID = 200, 201, 404, 422
_IMMUTABLE = re.compile("immutable|may not change|Forbidden: updates")
_DENIED = re.compile("denied (the )?request|exceeded quota|is being terminated")
_NEXT_COMPLAINT = re.compile(r", (?=[\w.\[\]/-]+: (?:Invalid|Required|Unsupported|Duplicate|Forbidden|Not found|Too ))")


def _sentence(placed: PlacedDefect, file: WrittenText) -> str:
    is_secret = any(file.is_secret(line) for lines in placed.lines[:1] for line in lines)
    if is_secret or placed.defect.is_ignored or not isinstance(placed.value, (str, int, float)):
        return f"{placed.name} {placed.defect.problem}"
    value = json.dumps(safe_value(placed.name.lstrip("-"), placed.value), ensure_ascii=False)
    return f"{placed.name} is {value}, but {placed.defect.problem}"


def _causes(placed: PlacedDefect, file: WrittenText) -> list[Setting]:
    found = {one.name: one for lines in placed.lines for one in file.settings(lines)}
    # Where a file's lines cannot be told apart, all its variables are suspects. The value shows which one it is.
    holding = [one for one in found.values() if isinstance(placed.value, str) and json.dumps(placed.value) in one.value]
    return (holding if not placed.defect.related else []) or list(found.values()) or file.switches()


def _named_by(problem: str, manifest: Manifest) -> list[Setting]:
    """Return the variables behind the first field that the API's message names."""
    field = re.search(r"is invalid: \[?([\w.\[\]]+)", problem)
    path = tuple(int(key) if key.isdigit() else key for key in re.findall(r"\w+", field[1] if field else ""))
    return manifest.action.content.settings(manifest.document.lines_of(path)) if manifest.action.content else []


def _place(action: Action) -> str:
    return f"what {action.place} applies" if action.verb is Verb.RUNS else action.target


def _results(run: Run, action: Action, file: WrittenText, placed: PlacedDefect, minor: int) -> Results:
    defect, causes = placed.defect, _causes(placed, file)
    # What the installer itself repeats, or has kept for older versions, is nothing that an operator can mend.
    is_operators = action.verb is Verb.WRITES and any(map(file.settings, placed.lines))
    if (defect.is_ignored and not (is_operators or defect.is_needed)) or (action.doubt and not causes):
        return
    if defect.is_doubt:
        yield Unknown(defect.problem, _place(action))
        return
    line = f", line {placed.lines[0].start + 1}" if placed.lines and action.verb is Verb.WRITES else ""
    evidence = [*stated(causes), f"in {_place(action)}{line}: {_sentence(placed, file)}"]
    doubts = [f"whether the run writes it depends on {action.doubt}"] if action.doubt else []
    if placed.goes_through_kubeadm and attempted(lambda: run.applies_configuration) is False:
        doubts.append(DEFERRED)
    if placed.program != "systemd" and minor > spans(RULES, KUBERNETES)[0].last.minor:
        doubts.append(f"Kubernetes 1.{minor} is newer than belay.k8s knows, and may accept it")
    who = "The API" if placed.program == THE_API else placed.program
    what = (
        "pass over a setting"
        if defect.is_ignored
        else "refuse a manifest"
        if placed.program == THE_API
        else "refuse its configuration"
    )
    severity = Severity.WARNING if defect.is_ignored or doubts else Severity.ERROR
    for host in action.hosts:
        yield Finding(
            severity,
            host,
            f"{who} will {what}{because_of(causes)}.",
            [*evidence, *doubts],
            correction(causes, placed.name),
        )


@functools.lru_cache(maxsize=1)
def _judged_writes(rehearsal: Rehearsal, run: Run) -> list[tuple[Action, int, list[PlacedDefect]]]:
    """Return each write with its target's minor and its defects. All these checks share one pass over the files."""
    judged, writes = [], last_writes(rehearsal)
    absent = {host: list(absent_documents(rehearsal, host)) for host in unique(one.hosts[0] for one in writes)}
    for action in writes:
        minor = (run.target_of(action.hosts[0]) or spans(GENERATED, KUBERNETES)[0].last).minor
        lacks = [placed for file, placed in absent[action.hosts[0]] if file is action.content]
        lacks = list(hollow_file(action, rehearsal)) or lacks
        judged.append((action, minor, [*defects_in(action, rehearsal, minor), *lacks]))
    return judged


def _judged(programs: Collection[str], run: Run, awaited: list[Action]) -> Results:
    """Add to `awaited` the writes that cannot be judged without something that only the real run will have."""
    rehearsal = run.rehearsal
    for action, minor, defects in _judged_writes(rehearsal, run):
        if "containerd" in programs and is_containerds(action.target) and not CAN_BE_READ:
            raise NotApplicable("the controller's Python reads TOML only from 3.11")
        for placed in (placed for placed in defects if placed.program in programs):
            if placed.defect == UNREADABLE and is_not_predicted(action, rehearsal):
                awaited.append(action)
            elif action.content:
                yield from _results(run, action, action.content, placed, minor)
    for gap in rehearsal.unread:  # What its files lack would be passed over, as if only the real run had it.
        writes = rehearsal.actions_on(gap.subject, Verb.WRITES)
        partial = (one.target for one in writes if one.content and not is_known(one.content.text))
        if any(reader in programs for path in partial for reader in readers_of(path)):
            yield Unknown(f"its files were rendered only in part: {gap.reason}", gap.subject)
    for call, path, write in unrendered(rehearsal):
        if not any(reader in programs for reader in readers_of(path)):
            continue
        if write and is_not_predicted(write, rehearsal):
            awaited.append(write)
        else:
            yield Unknown(f"what {call.place} writes there could not be rendered", path)


def _deny_a_pass(awaited: list[Action]) -> None:
    """A check that has found nothing has not passed while one of its files is not predicted."""
    if awaited:
        files = listed(unique(f"{_place(write)} depends on {write.awaits}" for write in awaited))
        raise NotApplicable(f"not predicted, and so not judged: {files}. Nothing speaks against the other files")


def _refused(programs: Collection[str], cluster: Cluster, run: Run) -> Results:
    awaited: list[Action] = []
    found = list(_judged(programs, run, awaited))
    yield from found
    if not found:
        _deny_a_pass(awaited)


for _name, _programs, _summary in (
    ("kubeadm", ["kubeadm"], "kubeadm accepts the configuration that the run writes for it."),
    (
        "control_plane",
        ["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
        "The API server, the controller manager and the scheduler accept their new flags and files.",
    ),
    ("etcd", ["etcd"], "etcd accepts its new settings."),
    ("kubelet", ["kubelet"], "The kubelet accepts its new configuration, flags and static pods."),
    ("kube_proxy", ["kube-proxy"], "kube-proxy accepts its new configuration."),
    ("containerd", ["containerd"], "containerd accepts its new configuration."),
    ("systemd", ["systemd"], "systemd accepts the units and drop-ins that the run writes."),
):
    config_check(f"config.{_name}", _summary)(functools.partial(_refused, _programs))


def dry_run_results(manifest: Manifest, answer: Mapping[str, Any] | None, rehearsal: Rehearsal) -> Results:
    status, problem = (answer["status"], answer["problem"]) if answer else (None, "no answer")
    if answer and status == NOT_FOUND and makes_namespace(rehearsal, manifest):
        elsewhere = answer.get("in_default", answer)
        status, problem = elsewhere["status"], elsewhere["problem"]
        if _DENIED.search(problem):  # A policy for `default` says nothing about the new namespace.
            return
    if status in (OK, CREATED):
        return
    if status == INVALID and _IMMUTABLE.search(problem):
        # Kubespray applies with --force, which makes such an object anew. The other complaints may or may not go then.
        if not all(map(_IMMUTABLE.search, _NEXT_COMPLAINT.split(problem))):
            yield Unknown(f"the run makes it anew, and a dry run of an update gives {problem}", _place(manifest.action))
        return
    is_denied = _DENIED.search(problem)
    if status == INVALID or is_denied:
        causes = _named_by(problem, manifest) or manifest.settings
        evidence = [*stated(causes), f"a dry run of {_place(manifest.action)} gives: {problem}"]
        message, fix = f"The API will refuse a manifest{because_of(causes)}.", correction(causes, manifest.path)
        # A policy may have changed by the time that the run gets there.
        if is_denied:
            message, fix = message.replace("will", "may", 1), f"{fix} Or change what denies it."
        yield Finding(
            Severity.WARNING if is_denied else Severity.ERROR, manifest.action.hosts[0], message, evidence, fix
        )
    else:
        yield Unknown(f"its dry run gives {problem}", _place(manifest.action))


def _dry_runs(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    judged = _judged_writes(rehearsal, run)
    reported = {action for action, _minor, defects in judged if not all(one.defect.is_ignored for one in defects)}
    for manifest in (one for one in edited_manifests(rehearsal) if one.action not in reported):
        answers = cluster.invalid_manifests
        if isinstance(answers, Unknown):
            yield answers
            return
        yield from dry_run_results(manifest, answers.get(manifest.path), rehearsal)


@config_check("config.manifests", "The API accepts the add-ons' manifests.", uses=[Part.ANSWERS, Part.DRY_RUNS])
def manifests(cluster: Cluster, run: Run) -> Results:
    awaited: list[Action] = []
    found = list(_judged([THE_API], run, awaited))
    if not (cluster.is_first_install or cluster.is_saved):
        found += _dry_runs(cluster, run)
    yield from found
    if not found:
        _deny_a_pass(awaited)
