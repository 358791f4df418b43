"""The result of a guard's checks, and whether the run may go on."""

from __future__ import annotations

from dataclasses import dataclass

from .._model.finding import Finding, Severity
from .._model.operation import Operation
from .about import About
from .waivers import Waiver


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
