"""Turns the findings of a report into waivers, so that only new ones stop a run."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._ansible.settings import Settings
from .._base.errors import Refusal
from .._base.secrecy import safe_text
from .._installers.context import RunContext
from .._model.finding import Severity
from .._report import waiver_file
from .._report.data_loss import means_data_loss
from .._report.report import Report, Reported
from .._report.text import counted
from .._report.waiver_file import RecordedWaiver

LONGEST_DAYS = 366


def waivers_path(context: RunContext) -> Path | None:
    """Return the file of recorded waivers. An inventory that is no file, such as a list of hosts, has no default."""
    if named := context.settings["belay_waivers_file"]:
        return Path(named)
    inventory = str(context.run.variables(context.installer.control_plane[0]).get("inventory_file") or "")
    return waiver_file.default_path(inventory) if Path(inventory).is_file() else None


def recorded_waivers(context: RunContext) -> list[RecordedWaiver] | None:
    path = waivers_path(context)
    return waiver_file.read_file(path) if path else None


@dataclass(frozen=True)
class Terms:
    reason: str
    expires: datetime.date

    @classmethod
    def of(cls, settings: Settings, today: datetime.date) -> Terms:
        reason, days = safe_text(settings["belay_waive_reason"] or "").strip(), settings["belay_waive_days"]
        if not reason:
            raise Refusal("Say why today's findings are accepted, as in -e 'belay_waive_reason=\"See CHG-1234\"'.")
        if not 0 <= days <= LONGEST_DAYS:
            raise Refusal(f"belay_waive_days is {days}, but must be from 0, for today only, to {LONGEST_DAYS}.")
        return cls(reason, today + datetime.timedelta(days))


@dataclass(frozen=True)
class Waived:
    # As a guard will give it from now on.
    report: Report
    # What the file is to hold.
    waivers: tuple[RecordedWaiver, ...]
    added: int
    dropped: int
    refused: tuple[Reported, ...]

    def summary(self, path: Path, terms: Terms, is_written: bool) -> str:
        verb = "Waived" if is_written else "Would waive"
        sentences = [f"{verb} {counted(self.added, 'finding')} until {terms.expires}, in {path}."]
        if not self.added:
            sentences = ["There is no finding to add to the waivers."]
        if self.dropped:
            sentences.append(f"{'Removed' if is_written else 'Would remove'} {self.dropped} that had expired.")
        if self.refused:
            ids = ", ".join(sorted({reported.id for reported in self.refused}))
            sentences.append(f"Not waived, since data could be lost: {ids}.")
        if any(outcome.blocks for outcome in self.report.outcomes):
            sentences.append("What is unknown is not waived.")
        return " ".join(sentences)


def waive(report: Report, recorded: Sequence[RecordedWaiver], terms: Terms, today: datetime.date) -> Waived:
    """Add a waiver for each open finding. One that is there keeps its reason and its date, until it has expired."""
    kept = [waiver for waiver in recorded if not waiver.has_expired(today)]
    added, refused, findings = [], [], []
    for reported in report.findings:
        finding = reported.finding
        if reported.waiver or finding.severity is Severity.INFO:
            findings.append(reported)
        elif means_data_loss(reported.id, finding):
            refused.append(reported)
            findings.append(reported)
        else:
            what = (finding.severity, finding.message, tuple(finding.evidence))
            added.append(RecordedWaiver(reported.id, terms.reason, reported.subjects, terms.expires, *what))
            findings.append(replace(reported, waiver=added[-1]))
    findings.sort(key=Reported.rank)
    after = replace(report, findings=tuple(findings))
    return Waived(after, (*kept, *added), len(added), len(recorded) - len(kept), tuple(refused))
