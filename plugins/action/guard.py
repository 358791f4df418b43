"""Collects, judges and reports: the one task of the preflight and verify roles."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..plugin_utils._analysis.facts import FACTS, fact
from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._ansible.settings import Settings, without_mistyped
from ..plugin_utils._base.crashes import isolated
from ..plugin_utils._base.errors import Refusal, Unknown
from ..plugin_utils._base.local_files import remove, write_atomically
from ..plugin_utils._checks.site.rules import register_site_rules
from ..plugin_utils._installers.context import RunContext
from ..plugin_utils._model.check import all_checks, select
from ..plugin_utils._model.snapshot.evidence import note_on
from ..plugin_utils._report import as_json, files, text
from ..plugin_utils._report.about import about_cluster
from ..plugin_utils._report.report import Report, judge
from ..plugin_utils._report.waivers import read_waivers
from ..plugin_utils.snapshot import saved
from ..plugin_utils.snapshot.collect import read_control_plane, read_for_later, replay_control_plane, with_sections
from ..plugin_utils.snapshot.collector import Collector
from ..plugin_utils.snapshot.snapshot import Need


def _remove_reports(stage: str, settings: Settings) -> None:
    """If this run is refused, an earlier verdict must not be taken for its own."""
    folder = settings["belay_report_dir"]
    for path in files.paths(Path(folder), stage) if folder else ():
        remove(path)


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        _result, arguments = self.validate_argument_spec(
            {"stage": {"choices": ["preflight", "verify"], "required": True}}
        )
        stage, run = str(arguments["stage"]), AnsibleRun(self)
        if stage == "verify" and variables["ansible_play_hosts"][-1] not in variables["ansible_play_batch"]:
            return {"changed": False, "msg": "The cluster is verified after the last batch."}
        inventory = variables.get("ansible_inventory_sources") or ()
        return self.once(run, lambda: self._guard(stage, self._site(stage, run, variables), inventory))

    def _site(self, stage: str, run: AnsibleRun, variables: dict[str, Any]) -> RunContext:
        try:
            site = RunContext(run, variables, after_the_run=stage == "verify")
        except Refusal:
            with contextlib.suppress(Refusal):  # The first is the one to report.
                _remove_reports(stage, Settings(without_mistyped(variables), run.template))
            raise
        _remove_reports(stage, site.settings)
        return site

    def _collector(self, site: RunContext, wanted: set[Need]) -> Collector:
        arguments = (site.fleet, site.installer, site.settings, site.lost)
        if not site.settings["belay_from_snapshot"]:
            return read_control_plane(*arguments, wanted, self.keyring)
        earlier = saved.load(Path(site.settings["belay_from_snapshot"]))
        site.notes.append(f"No host was contacted: this judges a snapshot from {earlier.taken}.")
        if earlier.lacks:
            site.notes.append(note_on(earlier.lacks))
        return replay_control_plane(earlier, *arguments, self.keyring)

    def _write(self, path: Path, content: str) -> None:
        write_atomically(path, self.keyring.redact(content).encode("utf-8", "replace"), 0o644)

    def _guard(self, stage: str, site: RunContext, inventory: Sequence[str] = ()) -> Result:
        settings = site.settings
        folder = settings["belay_report_dir"]
        register_site_rules(settings["belay_site_rules"])
        checks, waivers = select(settings["belay_checks"], stage), read_waivers(settings["belay_waivers"])
        save_to = None if settings["belay_from_snapshot"] else settings["belay_save_snapshot"]
        needing = [it for it in all_checks() if {stage, "preflight"} & set(it.stages)] if save_to else checks
        wanted = {data for check in needing for data in check.needs + check.uses}
        collector = self._collector(site, wanted)
        snapshot = with_sections(collector, wanted)
        fail_on = settings["belay_fail_on"]
        site.notes += site.notes_on_hosts()
        report = judge(snapshot, checks, stage=stage, waivers=waivers, fail_on=fail_on, notes=site.notes)
        report = replace(report, about=about_cluster(collector, inventory))
        for block, tone in text.render(report):
            self.show(f"{block}\n ", tone)
        for path, content in files.render(Path(folder), report, snapshot).items() if folder else ():
            self._write(path, content)
        if save_to:
            read_for_later(collector, wanted)
            self._write(Path(save_to), saved.render(snapshot, collector, {it: fact(collector, it) for it in FACTS}))
        return self._result(report)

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
