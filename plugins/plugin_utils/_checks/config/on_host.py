"""New configurations that are valid in themselves, but not with what the host or the cluster has."""

from __future__ import annotations

import posixpath

from ..._analysis.configuration.fixed import kept_values
from ..._analysis.configuration.host_files import answer_of
from ..._analysis.configuration.on_host import NamedFile, may_be_mounted_by_a_patch, named_files, policies
from ..._base.errors import Unknown, attempted, unknowns
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.rehearsal import Rehearsal
from ..._model.run import Run
from .common import DEFERRED, because_of, config_check, stated


def _not_mounted(named: NamedFile) -> tuple[str, str]:
    folder = posixpath.dirname(named.path)
    # The flag's own file may have a volume of the flag's name.
    name = f"{named.flag}-files" if named.key else named.flag
    volume = f"{{name: {name}, hostPath: {folder}, mountPath: {folder}}}"
    variable = {"kube-apiserver": "apiserver"}.get(named.program, named.program.removeprefix("kube-").replace("-", "_"))
    return (
        "no volume of its static pod has that path",
        f"Mount its folder:\n  {variable}_extra_volumes:\n    - {volume}",
    )


@config_check("config.file_missing", "Each file that a new flag or file names is on the host, and in the pod.")
def file_missing(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    for host in run.hosts:
        for named in named_files(rehearsal, host):
            answer = answer_of(cluster, host, named.question) if named.host_path else {"kind": None}
            if isinstance(answer, Unknown):
                yield Unknown(f"whether it has {named.host_path} is not known: {answer.reason}", host)
            elif not named.host_path and may_be_mounted_by_a_patch(rehearsal, host, named.program):
                yield Unknown(f"whether a patch gives {named.program} a volume with {named.path} is not known", host)
            elif answer["kind"] is None:
                problem = f"the host has no {named.host_path}, and the run does not write it"
                fix = f"Put the file there before the run, or correct {named.settings[0].name}."
                problem, fix = (problem, fix) if named.host_path else _not_mounted(named)
                is_deferred = named.program != "kubelet" and attempted(lambda: run.applies_configuration) is False
                name = f"{named.key} in the file of --{named.flag}" if named.key else f"--{named.flag}"
                evidence = [*stated(named.settings), f"{name} is {named.path}, but {problem}"]
                yield Finding(
                    Severity.WARNING if is_deferred else Severity.ERROR,
                    host,
                    f"{named.program} will not find a file that it needs to start{because_of(named.settings)}.",
                    [*evidence, DEFERRED] if is_deferred else evidence,
                    fix,
                )


@config_check("config.checkpoint", "No checkpoint of the kubelet contradicts its new policy.")
def checkpoint(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    for host in run.hosts:
        for policy in policies(rehearsal, host):
            answer = answer_of(cluster, host, policy.question)
            if isinstance(answer, Unknown):
                # A host that has no Python yet has been shown to have no kubelet.
                yield from () if "no Python" in answer.reason else [answer]
            elif answer["policy"] and answer["policy"] != policy.name:
                causes = policy.file.settings(policy.lines) if policy.lines else []
                yield Finding(
                    Severity.ERROR,
                    host,
                    f"The kubelet will exit over its checkpoint{because_of(causes)}.",
                    [
                        *stated(causes),
                        f"{policy.key} will be {policy.name}, but {policy.checkpoint} has {answer['policy']}",
                    ],
                    f"Keep {answer['policy']}. Or, on one node after the other, drain it and run this just before the "
                    f"installer, with --limit:\n  systemctl stop kubelet && rm {policy.checkpoint}",
                )


def _fixed_settings(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Results:
    for kept in kept_values(cluster, run, rehearsal):
        if isinstance(kept, Unknown):
            yield kept
            continue
        found, causes = kept.change, kept.change.settings
        names = [cause.name for cause in causes] or (found.file.defaults(found.lines) if found.lines else [])
        if names and names[0] in run.fact("fixed"):  # upgrade.fixed_setting reports it.
            continue
        before, keepers = found.before or "its default", [keeper.sentence for keeper in kept.keepers]
        what = "may not take" if kept.is_risk else "cannot take"
        yield Finding(
            Severity.WARNING if kept.is_risk else Severity.ERROR,
            found.host,
            f"A live cluster {what} the new {found.name} of {found.program}{because_of(causes)}.",
            [*stated(causes), f"it has {before}, and the run writes {found.after or 'none'}", *keepers],
            f"Set {' or '.join(names) or 'the inventory'} so that it stays {before}.",
        )


@config_check(
    "config.fixed_setting",
    "The run changes no setting of which the cluster keeps the old value elsewhere.",
    uses=[Part.ANSWERS, Part.HOSTS, Part.CERTIFICATES, Part.NODES],
)
def fixed_setting(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    require_cluster(cluster)
    yield from cluster.unread
    results = list(_fixed_settings(cluster, run, rehearsal))
    if cluster.is_saved and (gaps := unknowns(*results)):  # No snapshot holds every file, so that must not block.
        results = [result for result in results if isinstance(result, Finding)]
        if not (results or cluster.unread):
            raise NotApplicable(f"nothing speaks against what the snapshot holds, but on {gaps[0]}")
    yield from results
