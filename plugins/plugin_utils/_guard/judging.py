"""Runs the checks, each by itself so that a crash costs no other, and applies the waivers."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import HIDDEN, safe_text
from .._base.text import listed, unique
from .._model.check import Check, gaps_in
from .._model.cluster import Cluster
from .._model.finding import Finding, NotApplicable, Severity
from .._model.run import Run
from .._report.report import CheckResult, Report, Reported
from .._report.waivers import Waiver

WaiverFor = Callable[[str, str, "Finding | None"], "Waiver | None"]


def _former_waiver(finding: Finding, waiver_for: WaiverFor) -> Waiver | None:
    check_id, subjects = finding.formerly or ("", ())
    waivers = [waiver_for(check_id, subject, None) for subject in subjects]
    return waivers[0] if waivers and all(waivers) else None


def _merged(check_id: str, findings: Sequence[Finding], waiver_for: WaiverFor) -> list[Reported]:
    subjects: dict[tuple[Finding, Waiver | None], dict[str, None]] = {}
    for finding in findings:
        shared = replace(finding, subject="", evidence=tuple(finding.evidence), fix=finding.fix.rstrip())
        waiver = waiver_for(check_id, finding.subject, finding) or _former_waiver(finding, waiver_for)
        subjects.setdefault((shared, waiver), {})[finding.subject] = None
    return [
        Reported(check_id, replace(finding, subject=safe_text(", ".join(names))), waiver, tuple(map(safe_text, names)))
        for (finding, waiver), names in subjects.items()
    ]


def _reasons(gaps: Sequence[Unknown]) -> str | None:
    subjects: dict[str, dict[str, None]] = {}
    for gap in gaps:
        subjects.setdefault(gap.reason, {})[gap.subject] = None
    merged = (Unknown(safe_text(reason), safe_text(", ".join(names))) for reason, names in subjects.items())
    return "\n".join(map(str, merged)) or None


def _gather(
    check: Check, cluster: Cluster, run: Run, findings: list[Finding], gaps: list[Unknown]
) -> NotApplicable | None:
    """Add the check's results to the lists one by one, so that a crash keeps what was found before it."""
    if run.operation.name == "reset" and not check.judges_reset:
        return NotApplicable("the run removes the cluster")
    if cluster.is_openshift and check.not_on_openshift:
        return NotApplicable(check.not_on_openshift)
    is_softened = run.operation.name in check.softened_for
    try:
        for result in check.judge(cluster, run):
            if isinstance(result, Unknown):
                gaps.append(result)
            elif is_softened and result.severity is Severity.ERROR:
                findings.append(_for_the_report(replace(result, severity=Severity.WARNING)))
            else:
                findings.append(_for_the_report(result))
    except NotApplicable as reason:
        # What a check has already found stands, although the rest of it does not apply.
        if not findings:
            return reason
    gaps[:0] = [gap for data in check.needs for gap in gaps_in(data, cluster, run)]
    return None


def _for_the_report(finding: Finding) -> Finding:
    """Hide a finding's secrets, once for all formats. The subject stays until waivers have been matched."""
    evidence = tuple(safe_text(str(item)) for item in finding.evidence)
    fix = safe_text(finding.fix)
    if HIDDEN in fix:
        fix = f"{fix.rstrip()}\nWrite the real value wherever this has {HIDDEN}."
    severity, subject = Severity(finding.severity), str(finding.subject)
    return Finding(severity, subject, safe_text(finding.message), evidence, fix, finding.chained, finding.formerly)


def _doubt_blocks(check: Check, cluster: Cluster, run: Run) -> bool:
    """Tell whether the check stops the run when it is unknown. A rule that crashes guards data, so then it does."""
    blocks = isolated(f"deciding whether {check.id} stops the run", check.blocks_when_unknown, cluster, run)
    return isinstance(blocks, Unknown) or bool(blocks)


def _run(
    check: Check, cluster: Cluster, run: Run, waiver_for: WaiverFor, fail_on: str
) -> tuple[CheckResult, list[Reported]]:
    findings: list[Finding] = []
    gaps: list[Unknown] = []
    ending = isolated(f"judging {check.id}", _gather, check, cluster, run, findings, gaps)
    if isinstance(ending, NotApplicable):
        return CheckResult(check.id, "not_applicable", safe_text(str(ending))), []
    if ending is not None:
        gaps.append(ending)
    open_gaps = [gap for gap in gaps if waiver_for(check.id, gap.subject, None) is None]
    failed = any(finding.severity is not Severity.INFO for finding in findings)
    outcome = CheckResult(
        check.id,
        "failed" if failed else "unknown" if gaps else "passed",
        _reasons(gaps),
        waived=bool(gaps) and not open_gaps,
        blocks=bool(open_gaps) and (fail_on == "warning" or _doubt_blocks(check, cluster, run)),
        gaps=tuple(Unknown(safe_text(gap.reason), safe_text(gap.subject)) for gap in gaps),
    )
    return outcome, _merged(check.id, findings, waiver_for)


def _expiry_notes(expired: Sequence[Waiver]) -> Iterator[str]:
    ids: dict[tuple[datetime.date | None, str], list[str]] = {}
    for waiver in expired:
        ids.setdefault((waiver.expires, waiver.reason), []).append(waiver.id)
    for (day, reason), names in ids.items():
        yield f"The waiver of {listed(unique(names))} expired on {day}, and no longer counts: {reason}"


def judge(
    cluster: Cluster,
    run: Run,
    checks: Sequence[Check],
    *,
    stage: str = "preflight",
    waivers: Sequence[Waiver] = (),
    fail_on: str = "error",
    notes: Sequence[str] = (),
    today: datetime.date | None = None,
) -> Report:
    today = today or datetime.date.today()
    valid = [waiver for waiver in waivers if not waiver.has_expired(today)]

    def waiver_for(check_id: str, subject: str, finding: Finding | None) -> Waiver | None:
        return next((waiver for waiver in valid if waiver.covers(check_id, subject, finding)), None)

    results = [_run(check, cluster, run, waiver_for, fail_on) for check in checks]
    findings = [reported for _outcome, found in results for reported in found]
    findings.sort(key=Reported.rank)
    ended = _expiry_notes([waiver for waiver in waivers if waiver.has_expired(today)])
    lost = (f"{host} counts as lost, and is left out." for host in cluster.lost)
    all_notes = tuple(map(safe_text, [*notes, *ended, *lost]))
    outcomes = tuple(
        outcome
        for check, (outcome, found) in zip(checks, results)
        if not check.part_of or found or outcome.status == "unknown"
    )
    return Report(stage, run.operation, cluster.is_first_install, outcomes, tuple(findings), all_notes, fail_on)
