"""Collects, judges and reports: the one task of the preflight, verify, plan and waive roles."""

from __future__ import annotations

import contextlib
import copy
import datetime
import functools
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible.utils.display import Display

from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._ansible.settings import Settings, without_mistyped
from ..plugin_utils._base.crashes import isolated
from ..plugin_utils._base.errors import Refusal, Unknown
from ..plugin_utils._base.local_files import remove, write_atomically, write_problem
from ..plugin_utils._base.text import wrapped
from ..plugin_utils._guard.guard import GuardResult, guard
from ..plugin_utils._guard.progress import Progress
from ..plugin_utils._guard.waiving import Terms, recorded_waivers, waive, waivers_path
from ..plugin_utils._installers.context import RunContext
from ..plugin_utils._model.plan import Plan
from ..plugin_utils._report import as_json, files, plan, published, text, waiver_file
from ..plugin_utils._report.report import Report


def _remove_reports(stage: str, settings: Settings) -> None:
    """Remove earlier reports, which must not be taken for this run's if it is refused."""
    if folder := settings["belay_report_dir"]:
        own = [*files.paths(Path(folder), "preflight"), *files.plan_paths(Path(folder))]
        for path in own if stage == "plan" else files.paths(Path(folder), stage):
            remove(path)


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        _result, arguments = self.validate_argument_spec(
            {"stage": {"choices": ["preflight", "verify", "plan", "waive"], "required": True}}
        )
        stage, run = str(arguments["stage"]), AnsibleRun(self)
        if stage == "verify" and variables["ansible_play_hosts"][-1] not in variables["ansible_play_batch"]:
            return {"changed": False, "msg": "The cluster is verified after the last batch."}
        inventory = variables.get("ansible_inventory_sources") or ()
        if stage == "waive":
            return self.once(run, lambda: self._waive(run, variables, inventory))
        return self.once(run, lambda: self._guard(stage, self._context(stage, run, variables), inventory))

    def _context(self, stage: str, run: AnsibleRun, variables: dict[str, Any]) -> RunContext:
        for name in ("plan", "preflight") if stage == "plan" else (stage,):
            remove(published.path_of(run.scratch_folder, name))
        try:
            context = RunContext(run, variables, after_the_run=stage == "verify", is_planned=stage == "plan")
        except Refusal:
            with contextlib.suppress(Refusal):  # The first is the one to report.
                _remove_reports(stage, Settings(without_mistyped(variables), run.template))
            raise
        _remove_reports(stage, context.settings)
        return context

    def _write(self, path: Path, content: str) -> None:
        write_atomically(path, self.keyring.redact(content).encode("utf-8", "replace"), 0o644)

    def _judged(self, stage: str, context: RunContext, inventory: Sequence[str]) -> GuardResult:
        progress = Progress()
        context.watch_hosts(progress.waiting_for)
        # A copy, since the rehearsal silences Ansible's own display while it walks.
        display = copy.copy(Display())
        with progress.shown(functools.partial(display.display, stderr=self.read_by_program)):
            return guard(context, stage, self.keyring, inventory, progress)

    def _guard(self, stage: str, context: RunContext, inventory: Sequence[str] = ()) -> Result:
        # A plan has the findings of a preflight.
        result = self._judged("preflight" if stage == "plan" else stage, context, inventory)
        self._hand_over(result, context)
        outcome = self._result(result.report)
        return self._planned(result.plan, context.settings, outcome) if result.plan else outcome

    def _waive(self, run: AnsibleRun, variables: dict[str, Any], inventory: Sequence[str]) -> Result:
        today = datetime.date.today()
        # The stage decides how the inventory is read, so it cannot come from the context.
        stage = Settings(variables, run.template)["belay_waive_stage"]
        context = self._context(stage, run, variables)
        terms, path = Terms.of(context.settings, today), waivers_path(context)
        if path is None:
            raise Refusal("The inventory is no file, so the waivers have no place beside it. Set belay_waivers_file.")
        recorded = recorded_waivers(context) or ()
        if problem := write_problem(path):
            raise Refusal(f"The waivers cannot be kept in {path}: {problem}.")
        result = self._judged(stage, context, inventory)
        waived = waive(result.report, recorded, terms, today)
        changed = bool(waived.added or waived.dropped)
        if changed and not run.check_mode:
            self._write(path, waiver_file.render(waived.waivers))
        summary = waived.summary(path, terms, is_written=not run.check_mode)
        self.show("\n".join([*wrapped(summary, indent=0), " "]), "warning" if waived.refused else "ok")
        self._hand_over(replace(result, report=waived.report), context, in_full=run.check_mode)
        outcome = self._result(waived.report)
        return {**outcome, "changed": changed, "msg": f"{summary} {outcome['msg']}"}

    def _hand_over(self, result: GuardResult, context: RunContext, in_full: bool = False) -> None:
        """Show the result, and write its files."""
        settings, report = context.settings, result.report
        verdict, *blocks = text.render(report, in_full or Display().verbosity > 0)
        for line, tone in [verdict, plan.verdict(result.plan)] if result.plan else [verdict]:
            self.show(line, tone)
        for block, tone in [*blocks, *plan.as_text(result.plan)] if result.plan else blocks:
            self.show(f"{block}\n ", tone)
        documents = {report.stage: isolated("writing the report as JSON", as_json.render, report)}
        if result.plan:
            documents["plan"] = isolated("writing the plan as JSON", plan.as_json, result.plan)
        for name, document in documents.items():
            if isinstance(document, str):
                self._write(published.path_of(context.run.scratch_folder, name), document)
        if folder := settings["belay_report_dir"]:
            for path, content in files.render(Path(folder), report, result.run.cluster, result.plan).items():
                self._write(path, content)
        if settings["belay_save_snapshot"] and not settings["belay_from_snapshot"]:
            self._write(Path(settings["belay_save_snapshot"]), result.snapshot())

    def _planned(self, made: Plan, settings: Settings, of_findings: Result) -> Result:
        result, sentences = dict(of_findings), [plan.summary(made)]
        sentences += [of_findings["msg"]] if of_findings.get("failed") else []
        if settings["belay_plan_fail_on_changes"] and (made.changes or made.not_applied or made.has_blind_spots):
            blind = ", since not everything could be compared" if made.has_blind_spots else ""
            result["failed"] = True
            sentences.append(f"Stopped by belay_plan_fail_on_changes{blind}.")
        if self.read_by_program or self._task.register:
            result["plan"] = json.loads(plan.as_json(made))
        return {**result, "msg": " ".join(sentences)}

    def _result(self, report: Report) -> Result:
        result: Result = {"changed": False, "msg": text.summary(report)}
        if report.stops_the_run:
            place = "in the result's `report`" if self.read_by_program else "above"
            result = {"failed": True, "msg": f"Stopped by {', '.join(report.blocking_ids)}. The report is {place}."}
        # A callback for people would print it whole, under the text that says the same.
        if self.read_by_program or self._task.register:
            rendered = isolated("writing the report as JSON", as_json.render, report)
            result["report"] = {"status": report.status} if isinstance(rendered, Unknown) else json.loads(rendered)
        return result
