"""A guard's run: read the cluster or a snapshot of it, plan the installer's run, and judge the two."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._analysis.facts import FACTS, fact, parts_for
from .._analysis.plan.files import answers_to_save
from .._analysis.plan.plan import PARTS, plan_of
from .._base.crashes import isolated
from .._base.errors import Unknown
from .._checks.advisory.known_defects import register_advisories
from .._checks.site.rules import register_site_rules
from .._checks.upgrade.canary import CANARY
from .._installers.context import RunContext
from .._kube.encryption.keyring import Keyring
from .._model.check import Check, all_checks, select
from .._model.cluster import Evidence, Part
from .._model.plan import Plan
from .._model.run import Run
from .._model.snapshot.file import load_snapshot, render_snapshot
from .._observe.observer import Observer, Scope
from .._observe.settling import settled
from .._report.report import Report, about_cluster
from .._report.waivers import read_waivers
from .canary import CANARY_SECONDS, start_canaries
from .judging import judge
from .limits import limits_of
from .progress import Progress
from .waiving import recorded_waivers


def parts_of(checks: Iterable[Check], is_openshift: bool = False) -> set[Part]:
    applicable = (check for check in checks if not (is_openshift and check.not_on_openshift))
    return {part for check in applicable for part in (*check.needs, *check.uses)}


def observe(
    context: RunContext,
    keyring: Keyring,
    parts: Collection[Part],
    for_any_run: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Read these parts of the cluster, and return what the installer will do to it."""
    installer, settings = context.installer, context.settings
    plan = functools.partial(installer.plan, keyring=keyring)
    credentials = functools.partial(installer.credentials_file, installer.variables.first)
    scope = Scope(parts, for_any_run, settings.timeout, credentials, settings["belay_encryption_backup_dir"])
    progress = progress or Progress()
    rehearses = " and rehearsing the run" if Part.ANSWERS in parts and installer.basedir else ""
    progress.step = f"reading the cluster{rehearses}"
    run = plan(Observer(context.fleet, installer, plan, keyring, scope).observe())
    progress.step = "giving the cluster time to settle"
    return settled(context.fleet, installer, run, plan, settings.timeout)


def _with_canaries(context: RunContext, keyring: Keyring, run: Run) -> Run:
    health, settings = run.cluster.health, context.settings
    if isinstance(health, Unknown) or run.cluster.is_saved or run.operation.check_mode or context.run.check_mode:
        return run
    image, seconds = settings["belay_verify_canary_image"], settings.timeout(CANARY_SECONDS)
    canary = isolated("running the canary", start_canaries, context.fleet, context.installer, run, image, seconds)
    return context.installer.plan(replace(run.cluster, health=replace(health, canary=canary)), keyring)


def _replay(context: RunContext, keyring: Keyring, path: Path) -> Run:
    snapshot, installer = load_snapshot(path), context.installer
    context.notes.append(f"No host was contacted: this judges a snapshot from {snapshot.taken}.")
    if lacking := "; ".join(evidence.value for evidence in Evidence if evidence in snapshot.cluster.lacks):
        context.notes.append(
            f"The snapshot is from an earlier release, which did not collect: {lacking}. "
            "The checks are judged without that. Save a new snapshot for a full verdict."
        )
    return installer.plan(snapshot.found_by(installer.operation, installer.control_plane, installer.etcd), keyring)


@dataclass(frozen=True)
class GuardResult:
    report: Report
    run: Run
    plan: Plan | None = None

    def snapshot(self) -> str:
        """Return the text of a snapshot of what was read."""
        cluster, run = self.run.cluster, self.run
        facts = {name: isolated(f"reading the fact {name}", fact, cluster, run, name) for name in FACTS}
        cluster = replace(cluster, answers=answers_to_save(cluster, run.rehearsal_if_any))
        return render_snapshot(cluster, run.operation.installer, facts)


def guard(
    context: RunContext, stage: str, keyring: Keyring, inventory: Sequence[str] = (), progress: Progress | None = None
) -> GuardResult:
    progress = progress or Progress()
    settings, is_openshift = context.settings, context.installer.is_openshift
    register_site_rules(settings["belay_site_rules"])
    register_advisories(tuple(settings["belay_advisory_dirs"]))
    checks, waivers = select(settings["belay_checks"], stage), read_waivers(settings["belay_waivers"])
    recorded = recorded_waivers(context)
    is_planned = context.installer.operation.is_planned
    for_plan = PARTS if is_planned and not is_openshift else ()
    if settings["belay_from_snapshot"]:
        run = _replay(context, keyring, Path(settings["belay_from_snapshot"]))
    elif settings["belay_save_snapshot"]:
        for_later = (check for check in all_checks() if {stage, "preflight"} & set(check.stages))
        parts = {*parts_of(for_later, is_openshift), *parts_for(FACTS), *for_plan}
        run = observe(context, keyring, parts, for_any_run=True, progress=progress)
    else:
        run = observe(context, keyring, {*parts_of(checks, is_openshift), *for_plan}, progress=progress)
    if run.options.starts_canaries and any(check.id == CANARY for check in checks):
        progress.step = "running the canary pods"
        run = _with_canaries(context, keyring, run)
    progress.step = "judging"
    notes = [*context.notes, *context.notes_on_hosts()]
    if recorded is None and settings["belay_waivers_file"] and not settings["belay_waive_reason"]:
        notes.append(f"belay_waivers_file is {settings['belay_waivers_file']}, but there is no such file.")
    if Part.ANSWERS in parts_of(checks) and (rehearsal := run.rehearsal_if_any):
        notes.append(rehearsal.reach())
    limits = isolated("telling what was not looked at", limits_of, run, checks)
    notes += [str(limits)] if isinstance(limits, Unknown) else limits
    only_shows = is_planned and not settings["belay_plan_fail_on_findings"]
    fail_on = "never" if run.operation.name == "reset" else settings["belay_fail_on"]
    report = judge(
        run.cluster, run, checks, stage=stage, waivers=[*waivers, *(recorded or ())], fail_on=fail_on, notes=notes
    )
    plan = plan_of(run.cluster, run) if is_planned else None
    about = about_cluster(run.cluster, run, inventory)
    return GuardResult(replace(report, about=about, only_shows=only_shows), run, plan)
