"""Runs the checks, applies the waivers, and decides whether the run may go on."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import HIDDEN, safe_text
from .._model.check import Check, Finding, NotApplicable, Severity
from .._model.operation import Operation
from ..snapshot.snapshot import Snapshot
from .about import About
from .waivers import Waiver

WaiverFor = Callable[[str, str], "Waiver | None"]


@dataclass(frozen=True)
class Reported:
    """A finding for all the subjects that share it."""

    id: str
    finding: Finding
    waiver: Waiver | None = None

    def as_result(self) -> dict[str, object]:
        """As modules return it."""
        it = self.finding
        texts = {"subject": it.subject, "message": it.message, "evidence": list(it.evidence), "fix": it.fix}
        return {"id": self.id, "severity": it.severity.value, **texts}


@dataclass(frozen=True)
class CheckResult:
    id: str
    # passed, failed, unknown or not_applicable
    status: str
    reason: str | None = None
    # Of what is unknown: whether a waiver covers all of it, and whether it stops the run.
    waived: bool = False
    blocks: bool = False

    @property
    def doubts(self) -> list[str]:
        """What it could not decide. A check that failed on one host may not have seen another."""
        return self.reason.split("\n") if self.reason and self.status != "not_applicable" else []


@dataclass(frozen=True)
class Report:
    stage: str
    operation: Operation
    first_install: bool
    outcomes: tuple[CheckResult, ...]
    findings: tuple[Reported, ...]
    notes: tuple[str, ...]
    fail_on: str
    about: About = About()

    @property
    def blocking_findings(self) -> list[Reported]:
        severities = {Severity.ERROR, *([Severity.WARNING] if self.fail_on == "warning" else [])}
        return [r for r in self.findings if r.waiver is None and r.finding.severity in severities]

    @property
    def blocking_ids(self) -> list[str]:
        return sorted({r.id for r in self.blocking_findings} | {o.id for o in self.outcomes if o.blocks})

    def standing(self, outcome: CheckResult) -> str:
        """Return a check's status for people, to whom only a finding that stops the run is a failure."""
        if outcome.status != "failed" or any(reported.id == outcome.id for reported in self.blocking_findings):
            return outcome.status
        own = [reported for reported in self.findings if reported.id == outcome.id and reported.waiver is None]
        return "warning" if any(reported.finding.severity is Severity.WARNING for reported in own) else "waived"

    @property
    def status(self) -> str:
        if self.blocking_ids:
            return "failed"
        return "unknown" if any(o.doubts and not o.waived for o in self.outcomes) else "passed"

    @property
    def stops_the_run(self) -> bool:
        return self.status == "failed" and self.fail_on != "never"


def _merged(check_id: str, findings: Sequence[Finding], waiver_for: WaiverFor) -> list[Reported]:
    subjects: dict[tuple[Finding, Waiver | None], dict[str, None]] = {}
    for finding in findings:
        shared = replace(finding, subject="", evidence=tuple(finding.evidence), fix=finding.fix.rstrip())
        subjects.setdefault((shared, waiver_for(check_id, finding.subject)), {})[finding.subject] = None
    return [
        Reported(check_id, replace(f, subject=safe_text(", ".join(names))), waiver)
        for (f, waiver), names in subjects.items()
    ]


def _reasons(gaps: Sequence[Unknown]) -> str | None:
    subjects: dict[str, dict[str, None]] = {}
    for gap in gaps:
        subjects.setdefault(gap.reason, {})[gap.subject] = None
    return (
        "\n".join(str(Unknown(safe_text(reason), safe_text(", ".join(names)))) for reason, names in subjects.items())
        or None
    )


def _gather(check: Check, snapshot: Snapshot, findings: list[Finding], gaps: list[Unknown]) -> NotApplicable | None:
    """Add the check's results to the lists one by one, so that a crash keeps what was found before it."""
    if snapshot.operation.name == "reset":
        return NotApplicable("the run removes the cluster")
    try:
        for result in check.judge(snapshot):
            if isinstance(result, Unknown):
                gaps.append(result)
            else:
                findings.append(_for_the_report(result))
    except NotApplicable as reason:
        return reason
    gaps[:0] = [gap for data in check.needs for gap in snapshot.gaps(data)]
    return None


def _for_the_report(finding: Finding) -> Finding:
    """Hide its secrets, once for all formats. The subject stays as it is until waivers have been matched with it."""
    evidence = tuple(safe_text(str(item)) for item in finding.evidence)
    fix = safe_text(finding.fix)
    if HIDDEN in fix:
        fix = f"{fix.rstrip()}\nWrite the real value wherever this has {HIDDEN}."
    severity, subject = Severity(finding.severity), str(finding.subject)
    return Finding(severity, subject, safe_text(finding.message), evidence, fix, finding.chained)


def _doubt_blocks(check: Check, snapshot: Snapshot) -> bool:
    """Only checks that guard data have a rule for this, so doubt blocks where the rule itself fails."""
    blocks = isolated(f"deciding whether {check.id} stops the run", check.blocks_when_unknown, snapshot)
    return isinstance(blocks, Unknown) or bool(blocks)


def _run(check: Check, snapshot: Snapshot, waiver_for: WaiverFor, fail_on: str) -> tuple[CheckResult, list[Reported]]:
    findings: list[Finding] = []
    gaps: list[Unknown] = []
    ending = isolated(f"judging {check.id}", _gather, check, snapshot, findings, gaps)
    if isinstance(ending, NotApplicable):
        return CheckResult(check.id, "not_applicable", safe_text(str(ending))), []
    if ending is not None:
        gaps.append(ending)
    open_gaps = [gap for gap in gaps if waiver_for(check.id, gap.subject) is None]
    failed = any(finding.severity is not Severity.INFO for finding in findings)
    outcome = CheckResult(
        check.id,
        "failed" if failed else "unknown" if gaps else "passed",
        _reasons(gaps),
        waived=bool(gaps) and not open_gaps,
        blocks=bool(open_gaps) and (fail_on == "warning" or _doubt_blocks(check, snapshot)),
    )
    return outcome, _merged(check.id, findings, waiver_for)


def judge(
    snapshot: Snapshot,
    checks: Sequence[Check],
    *,
    stage: str = "preflight",
    waivers: Sequence[Waiver] = (),
    fail_on: str = "error",
    notes: Sequence[str] = (),
    today: datetime.date | None = None,
) -> Report:
    today = today or datetime.date.today()
    expired = [waiver for waiver in waivers if waiver.has_expired(today)]

    def waiver_for(check_id: str, subject: str) -> Waiver | None:
        return next((w for w in waivers if w not in expired and w.covers(check_id, subject)), None)

    results = [_run(check, snapshot, waiver_for, fail_on) for check in checks]
    findings = [reported for _outcome, found in results for reported in found]
    findings.sort(key=lambda r: (r.waiver is not None, list(Severity).index(r.finding.severity)))
    notes = [
        *notes,
        *(f"The waiver of {w.id} expired on {w.expires}, and no longer counts: {w.reason}" for w in expired),
    ]
    notes += [f"{host} counts as lost, and is left out." for host in snapshot.lost]
    outcomes = tuple(outcome for outcome, _found in results)
    return Report(
        stage,
        snapshot.operation,
        snapshot.is_first_install,
        outcomes,
        tuple(findings),
        tuple(map(safe_text, notes)),
        fail_on,
    )
