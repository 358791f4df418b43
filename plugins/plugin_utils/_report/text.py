"""The report as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.text import printable, wrapped
from .report import CheckResult, Report, Reported

# A block of text, and its tone: error, warning, ok or plain.
Block = tuple[str, str]
INSTALLERS = {"kubespray": "Kubespray", "openshift3": "openshift-ansible"}
# In the order in which they are listed.
STANDINGS = {
    "failed": "failed",
    "warning": "with warnings",
    "unknown": "unknown",
    "waived": "waived",
    "passed": "passed",
    "not_applicable": "not applicable",
}


def installer_of(report: Report) -> str:
    it = report.operation
    return f"{INSTALLERS[it.installer]} {it.release} ({it.release_source})" if it.release else it.installer


def _opening(report: Report) -> Block:
    operation, installer = report.operation, installer_of(report)
    lines = [f"belay.k8s {report.stage}"]
    if report.stage == "preflight":
        name = operation.name + (", a first install" if report.first_install else "")
        lines += wrapped(f"{name} ({operation.name_source})", "Operation: ")
    lines += wrapped(installer, "Installer: ")
    for note in report.notes:
        lines += wrapped(note, "Note:      ")
    return "\n".join(lines), "plain"


def finding_text(reported: Reported) -> str:
    finding, waiver = reported.finding, reported.waiver
    severity = finding.severity.value
    lines = [printable(f"{'WAIVED ' if waiver else ''}{severity.upper()} {reported.id} on {finding.subject}")]
    lines += wrapped(finding.message.replace("\n", "\\n"))
    for item in finding.evidence:
        lines += wrapped(item.replace("\n", "\\n"), "- ", indent=4)
    lines += wrapped(waiver.reason, "Waived: ") if waiver else wrapped(finding.fix, "Fix: ")
    return "\n".join(lines)


def _finding(reported: Reported) -> Block:
    severity = reported.finding.severity.value
    return finding_text(reported), "plain" if reported.waiver or severity == "info" else severity


def _unknowns(outcomes: tuple[CheckResult, ...]) -> Iterator[Block]:
    by_reason: dict[str, list[CheckResult]] = {}
    for outcome in outcomes:
        for reason in outcome.doubts:
            by_reason.setdefault(reason, []).append(outcome)
    for reason, affected in by_reason.items():
        blocks, waived = any(outcome.blocks for outcome in affected), all(outcome.waived for outcome in affected)
        lines = [
            "WAIVED UNKNOWN" if waived else "UNKNOWN, which stops the run" if blocks else "UNKNOWN",
            *wrapped(reason),
        ]
        lines += wrapped(", ".join(outcome.id for outcome in affected), "Not decided: ")
        yield "\n".join(lines), "error" if blocks else "plain" if waived else "warning"


def summary(report: Report) -> str:
    counts = Counter(map(report.standing, report.outcomes))
    checks = ", ".join(f"{counts[standing]} {words}" for standing, words in STANDINGS.items() if counts[standing])
    if report.status == "failed":
        verdict = "FAILED" if report.stops_the_run else "FAILED, but belay_fail_on is never"
    elif report.status == "unknown":
        verdict = "NO ERROR FOUND, but not everything could be checked"
    else:
        verdict = "PASSED, with the findings above" if counts["warning"] or counts["waived"] else "PASSED"
    return f"{report.stage.capitalize()} {verdict}. Checks: {checks or 'none selected'}."


def _blocks(what: str, render_part: Callable[[], list[Block]]) -> list[Block]:
    blocks = isolated(f"showing {what}", render_part)
    return [(printable(str(blocks)), "warning")] if isinstance(blocks, Unknown) else blocks


def render(report: Report) -> list[Block]:
    tone = {"failed": "error", "unknown": "warning", "passed": "ok"}[report.status]
    blocks = _blocks("the report's opening", lambda: [_opening(report)])
    for reported in report.findings:
        block = isolated(f"showing a finding of {reported.id}", _finding, reported)
        blocks.append((printable(str(block)), "warning") if isinstance(block, Unknown) else block)
    blocks += _blocks("what is unknown", lambda: list(_unknowns(report.outcomes)))
    return [*blocks, (summary(report), tone)]
