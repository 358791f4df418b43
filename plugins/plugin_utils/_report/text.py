"""The report as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.text import printable, wrapped
from .report import COLLECTION, CheckResult, Report, Reported, docs_link

# A block of text, and its tone: error, warning, ok or plain.
Block = tuple[str, str]
INSTALLER_NAMES = {"kubespray": "Kubespray", "openshift3": "openshift-ansible"}
# In the order in which they are listed.
STATUS_LABELS = {
    "failed": "failed",
    "warning": "with warnings",
    "unknown": "unknown",
    "waived": "waived",
    "passed": "passed",
    "not_applicable": "not applicable",
}


def installer_of(report: Report) -> str:
    operation = report.operation
    if not operation.release:
        return operation.installer
    name = INSTALLER_NAMES.get(operation.installer, operation.installer)
    return f"{name} {operation.release} ({operation.release_source})"


def _opening(report: Report) -> Block:
    operation = report.operation
    lines = [f"belay.k8s {report.stage}"]
    if report.stage == "preflight":
        name = operation.name + (", a first install" if report.first_install else "")
        lines += wrapped(f"{name} ({operation.name_source})", "Operation: ")
    lines += wrapped(installer_of(report), "Installer: ")
    if report.findings:
        lines.append(printable(f"  Docs:      in {COLLECTION}"))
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
    lines.append(printable(f"  See {docs_link(reported.id)}"))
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
        if any(outcome.blocks for outcome in affected):
            heading, tone = "UNKNOWN, which stops the run", "error"
        elif all(outcome.waived for outcome in affected):
            heading, tone = "WAIVED UNKNOWN", "plain"
        else:
            heading, tone = "UNKNOWN", "warning"
        ids = ", ".join(outcome.id for outcome in affected)
        yield "\n".join([heading, *wrapped(reason), *wrapped(ids, "Not decided: ")]), tone


def summary(report: Report) -> str:
    counts = Counter(map(report.shown_status, report.outcomes))
    checks = ", ".join(f"{counts[status]} {label}" for status, label in STATUS_LABELS.items() if counts[status])
    if report.status == "failed":
        verdict = "FAILED" if report.stops_the_run else "FAILED, but belay_fail_on is never"
        verdict = "WOULD FAIL" if report.operation.is_planned else verdict
    elif report.status == "unknown":
        verdict = "NO ERROR FOUND, but not everything could be checked"
    else:
        verdict = "PASSED, with the findings above" if counts["warning"] or counts["waived"] else "PASSED"
    return f"{report.stage.capitalize()} {verdict}. Checks: {checks or 'none selected'}."


def _blocks(what: str, render_part: Callable[[], list[Block]]) -> list[Block]:
    blocks = isolated(f"showing {what}", render_part)
    return [(printable(str(blocks)), "warning")] if isinstance(blocks, Unknown) else blocks


def details(report: Report) -> list[Block]:
    """Return the findings and what is unknown, without the verdict."""
    blocks: list[Block] = []
    for reported in report.findings:
        block = isolated(f"showing a finding of {reported.id}", _finding, reported)
        blocks.append((printable(str(block)), "warning") if isinstance(block, Unknown) else block)
    return blocks + _blocks("what is unknown", lambda: list(_unknowns(report.outcomes)))


def render(report: Report) -> list[Block]:
    tone = {"failed": "error", "unknown": "warning", "passed": "ok"}[report.status]
    return [*_blocks("the report's opening", lambda: [_opening(report)]), *details(report), (summary(report), tone)]
