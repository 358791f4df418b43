"""Collects, judges and reports: the one task of the preflight, verify and plan roles."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._ansible.settings import Settings, without_mistyped
from ..plugin_utils._base.crashes import isolated
from ..plugin_utils._base.errors import Refusal, Unknown
from ..plugin_utils._base.local_files import remove, write_atomically
from ..plugin_utils._guard.guard import guard
from ..plugin_utils._installers.context import RunContext
from ..plugin_utils._model.plan import Plan
from ..plugin_utils._report import as_json, files, plan, text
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
            {"stage": {"choices": ["preflight", "verify", "plan"], "required": True}}
        )
        stage, run = str(arguments["stage"]), AnsibleRun(self)
        if stage == "verify" and variables["ansible_play_hosts"][-1] not in variables["ansible_play_batch"]:
            return {"changed": False, "msg": "The cluster is verified after the last batch."}
        inventory = variables.get("ansible_inventory_sources") or ()
        return self.once(run, lambda: self._guard(stage, self._context(stage, run, variables), inventory))

    def _context(self, stage: str, run: AnsibleRun, variables: dict[str, Any]) -> RunContext:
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

    def _guard(self, stage: str, context: RunContext, inventory: Sequence[str] = ()) -> Result:
        # A plan has the findings of a preflight.
        result = guard(context, "preflight" if stage == "plan" else stage, self.keyring, inventory)
        settings, blocks = context.settings, text.render(result.report)
        for block, tone in [*blocks, *plan.as_text(result.plan)] if result.plan else blocks:
            self.show(f"{block}\n ", tone)
        if folder := settings["belay_report_dir"]:
            for path, content in files.render(Path(folder), result.report, result.run.cluster, result.plan).items():
                self._write(path, content)
        if settings["belay_save_snapshot"] and not settings["belay_from_snapshot"]:
            self._write(Path(settings["belay_save_snapshot"]), result.snapshot())
        if result.plan:
            return {**self._result(result.report), **self._planned(result.plan, settings)}
        return self._result(result.report)

    def _planned(self, made: Plan, settings: Settings) -> Result:
        result: Result = {"msg": plan.summary(made)}
        if settings["belay_plan_fail_on_changes"] and (made.changes or made.not_applied or made.has_blind_spots):
            blind = ", since not everything could be compared" if made.has_blind_spots else ""
            result = {"failed": True, "msg": f"{result['msg']} Stopped by belay_plan_fail_on_changes{blind}."}
        if self.read_by_program or self._task.register:
            result["plan"] = json.loads(plan.as_json(made))
        return result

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
