"""Sorts findings by their cause, so that a report shows each cause once."""

from __future__ import annotations

from collections.abc import Sequence

from .._base.errors import Unknown
from .report import CheckResult, Reported

# Findings of one check that differ only in their subjects and their evidence.
Alike = list[Reported]


def causes(findings: Sequence[Reported]) -> list[list[Alike]]:
    """Group the findings that one fix clears. The groups keep the order of their first findings."""
    by_fix: dict[object, dict[object, Alike]] = {}
    for reported in findings:
        finding = reported.finding
        # A chain's evidence is its story, and cannot be shared.
        story = tuple(finding.evidence) if finding.is_chain else None
        kind = (reported.id, finding.severity, finding.message, story)
        by_fix.setdefault(finding.fix or kind, {}).setdefault(kind, []).append(reported)
    return [list(kinds.values()) for kinds in by_fix.values()]


def subjects_of(findings: Sequence[Reported]) -> list[str]:
    return list(dict.fromkeys(name for one in findings for name in one.subjects or [one.finding.subject]))


def doubts(outcomes: Sequence[CheckResult]) -> dict[str, tuple[list[str], list[CheckResult]]]:
    """Return, for each reason why something is unknown, its subjects and the checks that it leaves undecided."""
    found: dict[str, tuple[dict[str, None], dict[str, CheckResult]]] = {}
    for outcome in outcomes:
        for gap in outcome.gaps or map(Unknown, outcome.doubts):
            subjects, checks = found.setdefault(gap.reason, ({}, {}))
            subjects[gap.subject], checks[outcome.id] = None, outcome
    return {
        reason: (list(filter(None, subjects)), list(checks.values())) for reason, (subjects, checks) in found.items()
    }
