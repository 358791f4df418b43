"""Which of Kubespray's playbooks are rehearsed, and when."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..._analysis.configuration.kept_paths import path_questions
from ..._analysis.configuration.on_host import questions_for
from ..._analysis.task_needs import need_questions
from ..._ansible.ansible_private import AnsibleRun
from ..._ansible.settings import Settings
from ..._base.crashes import isolated
from ..._base.errors import Unknown, known
from ..._base.text import unique
from ..._model.answers import FACTS, Answers, Question, question
from ..._model.cluster import LACKING, Cluster
from ..._model.finding import NotApplicable
from ..._model.operation import Operation
from ..._model.rehearsal import IdleVariables, Rehearsal
from ..command_line import InstallerPlaybook, playbook_path
from ..rehearsal.idle import find_idle
from ..rehearsal.rehearser import Rehearser, Script
from .releases import kubespray_fact
from .source import KubespraySource
from .variables import RUN_TIME_GROUPS

PLAYBOOKS = {
    "cluster": "cluster.yml",
    "upgrade": "upgrade-cluster.yml",
    "scale": "scale.yml",
    "remove_node": "remove-node.yml",
    "recover": "recover-control-plane.yml",
    "reset": "reset.yml",
}
# Kubespray moves bin_dir if /usr is read-only. With that known, the first walk finds nearly all other questions.
FIRST_QUESTIONS = (FACTS, question("stat", "/usr", False))
NEEDS_A_CHECKOUT = "it needs Kubespray's own files. Set belay_kubespray_dir"


def _script(
    run: AnsibleRun,
    settings: Settings,
    checkout: Path,
    operation: str,
    playbook: InstallerPlaybook | None,
    basedir: str,
) -> Script | None:
    if settings["belay_playbook"]:
        stated = playbook_path(run, settings["belay_playbook"], checkout)
        is_this_run = stated in [playbook_path(run, name) for name in run.playbooks]
        return Script(checkout, (stated,), is_this_run, basedir)
    if playbook and playbook.checkout and playbook.operation == operation:
        paths = [playbook_path(run, name) for name in run.playbooks]
        return Script(checkout, tuple(path for path in paths if path.is_file()), True, basedir)
    name = PLAYBOOKS.get(operation, "")
    # As a collection, it has its playbooks only in a folder, and with underscores.
    candidates = [checkout / name, checkout / "playbooks" / name.replace("-", "_")]
    found = next((path for path in candidates if path.is_file()), None)
    return Script(checkout, (found,), False, basedir) if found else None


def _script_after_the_run(
    run: AnsibleRun, settings: Settings, checkout: Path, after: str, playbook: InstallerPlaybook | None, basedir: str
) -> Script | None:
    """Return what tells verify the settings that should be in effect. Only these two playbooks write all of them."""
    if after not in ("", "cluster", "upgrade"):
        return None
    script = _script(run, settings, checkout, after or "cluster", playbook, basedir)
    # Its plays are over, and the facts that they have set are not those that a run starts with.
    return script and replace(script, is_this_run=False)


def _lack_facts(answers: Mapping[str, Answers | Unknown]) -> bool:
    """Tell whether the hosts were only asked what advisories need, and nothing for the tasks."""
    return bool(answers) and all(not isinstance(own, Unknown) and FACTS not in own for own in answers.values())


class KubesprayRehearsal:
    """Walks the playbooks again only when the hosts have given new answers."""

    def __init__(
        self,
        run: AnsibleRun,
        settings: Settings,
        source: KubespraySource,
        operation: Operation,
        playbook: InstallerPlaybook | None,
        basedir: str | None,
    ) -> None:
        self._run, self._settings, self._operation, self._script = run, settings, operation, None
        if source.checkout and basedir and operation.name == "verify":
            self._script = _script_after_the_run(run, settings, source.checkout, operation.after, playbook, basedir)
        elif source.checkout and basedir:
            self._script = _script(run, settings, source.checkout, operation.name, playbook, basedir)
        self._last: tuple[object, Rehearsal | Unknown | NotApplicable] | None = None

    @cached_property
    def _rehearser(self) -> Rehearser:
        if self._script is None:
            raise NotApplicable(NEEDS_A_CHECKOUT)
        settings = self._settings
        is_saved = settings["belay_save_snapshot"] and not settings["belay_from_snapshot"]
        compares_files = self._operation.is_planned or self._operation.name == "verify" or is_saved
        return Rehearser(self._run, self._script, settings["belay_allowed_lookups"], bool(compares_files))

    @cached_property
    def _askable(self) -> list[str]:
        """Return the hosts that a task may ask. A lost host, and a bastion, are not asked."""
        hosts = unique([*self._run.group("k8s_cluster"), *self._run.group("etcd")])
        return [host for host in hosts if host not in self._operation.lost]

    def questions(self, cluster: Cluster) -> Mapping[str, Sequence[Question]]:
        if self._script is None:
            return {}
        answers = {} if isinstance(cluster.answers, Unknown) else cluster.answers
        within_limit = self._run.hosts_within_limit()
        visited = self._operation.removed if self._operation.name == "remove_node" else ()
        first = [host for host in self._askable if host in within_limit or host in visited]
        if without_facts := [host for host in first if host not in answers]:
            return dict.fromkeys(without_facts, FIRST_QUESTIONS)
        result = self._result(cluster)
        if not isinstance(result, Rehearsal):
            return {}
        open_questions = {}
        for host in self._askable:
            if not isinstance(answered := answers.get(host, {}), Unknown):
                asked = [*result.questions.get(host, ()), *questions_for(result, host)]
                asked += path_questions(cluster, result, host)
                asked += need_questions(result, host) if self._operation.name != "verify" else []
                open_questions[host] = [one for one in unique([FACTS, *asked] if asked else []) if one not in answered]
        return {host: own for host, own in open_questions.items() if own}

    def _result(self, cluster: Cluster) -> Rehearsal | Unknown | NotApplicable:
        if self._last is None or self._last[0] is not cluster.answers:
            self._last = (cluster.answers, isolated("rehearsing the run", self._rehearse, cluster))
        return self._last[1]

    def _rehearse(self, cluster: Cluster) -> Rehearsal | NotApplicable:
        try:
            rehearser = self._rehearser
            if isinstance(cluster.answers, Unknown) or (cluster.is_saved and _lack_facts(cluster.answers)):
                return NotApplicable("the snapshot has no answers for its tasks. Save one with belay_kubespray_dir set")
            read = {host: own for host, own in cluster.answers.items() if not isinstance(own, Unknown)}
            unread = {host: Unknown(LACKING, host) for host in self._askable if host not in cluster.answers}
            unread.update({host: own for host, own in cluster.answers.items() if isinstance(own, Unknown)})
            gone = {*cluster.lost, *self._operation.expendable}
            unread = {host: gap for host, gap in unread.items() if host not in gone}
            return rehearser.rehearse(read, unread, has_cluster=not cluster.is_first_install)
        except NotApplicable as reason:
            return reason

    def so_far(self, cluster: Cluster) -> Rehearsal | None:
        """Return the rehearsal if the cluster has the answers for one. While it is being read, it has not."""
        is_walked = self._last is not None and self._last[0] is cluster.answers
        result = self._result(cluster) if self._script and (is_walked or cluster.is_saved) else None
        return result if isinstance(result, Rehearsal) else None

    def of(self, cluster: Cluster) -> Rehearsal:
        result = self._result(cluster)
        if isinstance(result, NotApplicable):
            raise result
        return known(result)

    @cached_property
    def idle_variables(self) -> IdleVariables:
        removed = {name for names in kubespray_fact("removed").values() for name in names.split()}
        groups = {group: self._run.group(group) for group in RUN_TIME_GROUPS}
        return find_idle(self._rehearser, self._askable, groups, removed)
