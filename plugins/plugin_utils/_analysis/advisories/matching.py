"""Decides which advisories a run meets."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._base.errors import Undecided, Unknown, attempted
from ..._base.text import pasted, unique
from ..._model.answers import Question
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import PRODUCTS, Tags
from ..._model.run import NAME_THE_RELEASE, Run
from ..expressions import HAS_JMESPATH, NEEDS_JMESPATH, OnDemand
from .advisory import Advisory
from .database import advisories
from .facts import Facts, file_question


def obstacle(cluster: Cluster, run: Run) -> str:
    """Say why no advisory can be matched against this run, if that is so."""
    if not HAS_JMESPATH:
        return f"it needs {NEEDS_JMESPATH}"
    if run.tasks_are_known and run.release is None and run.checkout is None:
        return f"it depends on the release. {NAME_THE_RELEASE}"
    if cluster.is_openshift and run.release is None:
        return "it depends on the release. Set belay_openshift_ansible_version."
    if cluster.is_saved and isinstance(cluster.machines, Unknown):
        return "the snapshot is from before there were advisories. Save a new one"
    return ""


def _is_certain(advisory: Advisory, facts: OnDemand) -> bool:
    try:
        return all(condition.search(facts) for condition in advisory.error_conditions)
    except (Undecided, NotApplicable):
        return False


@dataclass
class Match:
    findings: list[Finding] = field(default_factory=list)
    # What keeps it from being decided, although the release has the defect and no condition is false.
    gaps: list[Unknown] = field(default_factory=list)


class Matcher:
    def __init__(self, run: Run, keeps_versions: bool = False) -> None:
        """With `keeps_versions`, the conditions see the versions that run now in place of the planned ones."""
        self._run, self._facts = run, Facts(run, keeps_versions)
        self._matches: dict[Advisory, Match] = {}

    def match(self, advisory: Advisory) -> Match:
        if advisory not in self._matches:
            self._matches[advisory] = self._in_this_installer(advisory) if self._concerns_the_run(advisory) else Match()
        return self._matches[advisory]

    def _in_this_installer(self, advisory: Advisory) -> Match:
        try:
            if not self.has_defect(advisory):
                return Match()
        except Undecided as undecided:
            return Match() if self.conditions_met(advisory) == Match() else Match(gaps=[undecided.unknown])
        return self.conditions_met(advisory)

    def _concerns_the_run(self, advisory: Advisory) -> bool:
        operation = self._run.operation
        is_selected = not advisory.tags or operation.tags.select(*advisory.tags)
        return operation.installer in advisory.installers and operation.name in advisory.operations and is_selected

    def has_defect(self, advisory: Advisory) -> bool:
        """Tell whether the installer has the defect. Its files outrank its release, which a fork keeps.

        Raises Undecided.
        """
        run = self._run
        if advisory.defect and run.checkout:
            return advisory.is_in_files(run.checkout)
        if advisory.releases and run.release is not None:
            return advisory.is_in_release(run.release)
        if advisory.releases:
            raise Undecided("it names releases, and that of the checkout is not known", advisory.id)
        if advisory.defect:
            raise Undecided("it names no releases, and there is no checkout to try its defect on", advisory.id)
        return True

    def may_hold(self, advisory: Advisory) -> bool:
        """Tell whether some run with these files and settings could meet it, if not this one."""
        return self._in_this_installer(advisory) != Match()

    def _hosts(self, advisory: Advisory) -> list[str]:
        if not advisory.each_host:
            return [""]
        run = self._run
        visited = run.operation.removed if run.operation.name == "remove_node" else run.hosts
        members = set(self._facts.groups.get(advisory.each_host, ()))
        return [host for host in visited if host in members]

    def questions(self, advisory: Advisory) -> Iterator[tuple[str, Question]]:
        """Yield each file that it will ask for, with the host."""
        if self._concerns_the_run(advisory) and advisory.host_files and attempted(self.has_defect, advisory) is True:
            for host in map(self._facts.owner_of_files, self._hosts(advisory)):
                yield from ((host, file_question(path)) for path in advisory.host_files)

    def conditions_met(self, advisory: Advisory) -> Match:
        """Judge the conditions alone, whatever the release and the operation are."""
        match = Match()
        for host in self._hosts(advisory):
            evidence: list[str] = []
            facts, gaps = self._facts.seen_from(host, advisory.defaults, evidence), []
            for condition in advisory.conditions:
                try:
                    found = condition.search(facts)
                except Undecided as undecided:
                    gaps.append(undecided.unknown)
                    continue
                except NotApplicable:
                    break
                if not found:
                    break
            else:
                match.gaps += gaps
                if not gaps:
                    match.findings.append(self._finding(advisory, host, evidence, _is_certain(advisory, facts)))
        return match

    def _doubts(self, advisory: Advisory) -> Iterator[str]:
        run = self._run
        if advisory.releases and not (advisory.defect and run.checkout) and run.doubt is not None:
            yield run.doubt.reason
        tags = run.operation.tags
        if not advisory.tags and (tags.only != Tags().only or tags.skipped or tags.absent):
            yield "the run leaves some tasks out"
        # Kubespray applies what concerns the whole cluster from that host. What a scale meets is on every node.
        is_central = not advisory.each_host and set(advisory.operations) <= {"cluster", "upgrade"}
        if is_central and run.tasks_are_known and set(run.control_plane[:1]) & set(run.operation.outside_limit):
            yield "--limit leaves out the first control-plane host, which runs the tasks for the whole cluster"

    def _finding(self, advisory: Advisory, host: str, evidence: list[str], is_certain: bool) -> Finding:
        run, severity, message = self._run, advisory.severity, advisory.message
        operation, product = run.operation, PRODUCTS[run.operation.installer]
        doubts = list(self._doubts(advisory))
        if doubts:
            message += f" This is not certain: {', and '.join(doubts)}."
        # Nothing may keep a dead host from being removed or replaced.
        is_repair = operation.name == "recover" or bool(set(operation.removed) & set(run.lost))
        if severity is Severity.ERROR and (doubts or is_repair or not is_certain):
            severity = Severity.WARNING
        basis = []
        if advisory.defect and run.checkout:
            basis = ["the checkout's files have this defect"]
        elif advisory.releases:
            basis = [f"{product} {run.release} has this defect"]
        evidence = unique([*basis, *evidence, f"source: {advisory.source}"])
        return Finding(severity, host or "cluster", message, evidence, self._way_out(advisory, product))

    def _way_out(self, advisory: Advisory, product: str) -> str:
        own = advisory.fix
        if advisory.settings:
            own = f"{own or 'Set:'}\n{pasted(advisory.settings)}"
        release = self._run.release
        fixed = advisory.fixed_in(release) if advisory.is_fixed_by_release else None
        # Each branch of openshift-ansible serves one version of OpenShift, so another branch is no way out.
        if fixed and release and (fixed.series == release.series or not self._run.cluster.is_openshift):
            ending = f"{product} {fixed}, the next release without this defect."
            return f"{own}\nOr use {ending}" if own else f"Use {ending}"
        return own or f"Bring the fix into your checkout. See {advisory.source}"


def questions_of_advisories(run: Run, for_any_run: bool) -> Iterator[tuple[str, Question]]:
    """Yield each file to read, with its host. A snapshot, and the plan of an upgrade, need those on request too."""
    needs_all = for_any_run or (run.operation.is_planned and run.operation.name == "upgrade")
    # The hosts of OpenShift 3 may have only Python 2, which does not answer them.
    if not obstacle(run.cluster, run) and not run.cluster.is_openshift:
        matcher = Matcher(run)
        for advisory in advisories(run.options.advisory_folders):
            if needs_all or advisory.is_reported(run.options.patterns):
                yield from matcher.questions(advisory)


@functools.lru_cache(maxsize=1)
def matcher_of(run: Run) -> Matcher:
    """Return the one matcher of a run, so that its checks and its plan share the work."""
    return Matcher(run)
