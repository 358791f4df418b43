"""Configurations that the run writes, and that their programs would refuse or pass over."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Collection

from ..._analysis.configuration.manifests import Manifest, edited_manifests
from ..._analysis.configuration.written import PlacedDefect, defects_in, is_containerds, last_writes
from ..._base.bundled import KUBERNETES, spans
from ..._base.errors import Unknown, attempted, known
from ..._base.secrecy import safe_value
from ..._kube.config.containerd import CAN_BE_READ
from ..._kube.config.files import THE_API
from ..._kube.config.formats import GENERATED
from ..._kube.config.values import RULES
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.rehearsal import Action, Setting, Verb, WrittenText
from ..._model.run import Run
from .common import DEFERRED, because_of, config_check, correction, stated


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
    if (defect.is_ignored and not is_operators) or (action.doubt and not causes):
        return
    newest = spans(GENERATED, KUBERNETES)[0].last
    if defect.is_doubt:
        yield Unknown(
            f"whether 1.{minor} knows it is not known: belay.k8s lists keys up to {newest.series}", placed.name
        )
        return
    line = f", line {placed.lines[0].start + 1}" if placed.lines and action.verb is Verb.WRITES else ""
    evidence = [*stated(causes), f"in {_place(action)}{line}: {_sentence(placed, file)}"]
    doubts = [f"whether the run writes it depends on {action.doubt}"] if action.doubt else []
    if placed.goes_through_kubeadm and attempted(lambda: run.applies_configuration) is False:
        doubts.append(DEFERRED)
    if minor > spans(RULES, KUBERNETES)[0].last.minor:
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


def _refused(programs: Collection[str], cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    for action in last_writes(rehearsal):
        if "containerd" in programs and is_containerds(action.target) and not CAN_BE_READ:
            raise NotApplicable("the controller's Python reads TOML only from 3.11")
        target = run.target_of(action.hosts[0]) or spans(GENERATED, KUBERNETES)[0].last
        for placed in defects_in(action, rehearsal, target.minor):
            if placed.program in programs and action.content:
                yield from _results(run, action, action.content, placed, target.minor)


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
):
    config_check(f"config.{_name}", _summary)(functools.partial(_refused, _programs))


@config_check("config.manifests", "The API accepts the add-ons' manifests.", uses=[Part.ANSWERS, Part.DRY_RUNS])
def manifests(cluster: Cluster, run: Run) -> Results:
    by_their_types = list(_refused([THE_API], cluster, run))
    yield from by_their_types
    if by_their_types or cluster.is_first_install or cluster.is_saved:
        return
    for manifest in edited_manifests(run.rehearsal):
        problem = known(cluster.invalid_manifests).get(manifest.path, "")
        # Kubespray applies with --force, which makes such an object anew.
        if problem and not re.search("immutable|may not change|Forbidden: updates", problem):
            causes = _named_by(problem, manifest) or manifest.settings
            evidence = [*stated(causes), f"a dry run of {_place(manifest.action)} gives: {problem}"]
            message, fix = f"The API will refuse a manifest{because_of(causes)}.", correction(causes, manifest.path)
            yield Finding(Severity.ERROR, manifest.action.hosts[0], message, evidence, fix)
