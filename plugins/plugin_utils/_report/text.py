"""The report as text."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.text import listed, printable, unique, wrapped
from .._model.finding import Severity
from .._model.operation import PRODUCTS
from .causes import Alike, causes, doubts, subjects_of
from .report import COLLECTION, CheckResult, Report, Reported, docs_link
from .waivers import Waiver

# A block of text, and its tone: error, warning, ok or plain.
Block = tuple[str, str]
# Unless all is asked for: the names in a list, the items under a heading, and the findings that need no action.
MOST_NAMES, MOST_ITEMS, MOST_ASIDES = 12, 5, 3
SAME_FIX = "The same as for the finding above."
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
    name = PRODUCTS.get(operation.installer, operation.installer)
    return f"{name} {operation.release} ({operation.release_source})"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _named(subjects: Sequence[str], in_full: bool) -> str:
    if in_full or len(subjects) <= MOST_NAMES:
        return ", ".join(subjects)
    return f"{', '.join(subjects[:MOST_NAMES])} and {len(subjects) - MOST_NAMES} more"


def _one_line(text: str) -> str:
    return text.replace("\n", "\\n")


def _title(alike: Alike, in_full: bool) -> str:
    severity = f"{'WAIVED ' if alike[0].waiver else ''}{alike[0].finding.severity.value.upper()}"
    return printable(f"{severity} {alike[0].id} on {_named(subjects_of(alike), in_full)}")


def _evidence(alike: Alike, in_full: bool) -> list[str]:
    """Return what all the subjects share, and then what each has of its own."""
    shared = [item for item in alike[0].finding.evidence if all(item in one.finding.evidence for one in alike)]
    shown = alike if in_full else alike[:MOST_ITEMS]
    own = [
        f"{_named(subjects_of([one]), in_full)}: {item}"
        for one in shown
        for item in one.finding.evidence
        if item not in shared
    ]
    more = [f"and likewise {len(subjects_of(alike[len(shown) :]))} more, which -v shows"] if shown != alike else []
    return [*shared, *own, *more]


def _alike_text(alike: Alike, in_full: bool, fix: str) -> str:
    first = alike[0]
    lines = [_title(alike, in_full), *wrapped(_one_line(first.finding.message))]
    for item in _evidence(alike, in_full):
        lines += wrapped(_one_line(item), "- ", indent=4)
    lines += wrapped(_terms(first.waiver), "Waived: ") if first.waiver else wrapped(fix, "Fix: ")
    lines.append(printable(f"  See {docs_link(first.id)}"))
    return "\n".join(lines)


def finding_text(reported: Reported) -> str:
    return _alike_text([reported], True, reported.finding.fix)


def _cause(cause: Sequence[Alike], in_full: bool) -> list[Block]:
    blocks = []
    for alike in cause:
        first = alike[0]
        is_repeated = alike is not cause[0] and len(first.finding.fix) > len(SAME_FIX)
        tone = "plain" if first.waiver or first.finding.severity is Severity.INFO else first.finding.severity.value
        blocks.append((_alike_text(alike, in_full, SAME_FIX if is_repeated else first.finding.fix), tone))
    return blocks


def _terms(waiver: Waiver) -> str:
    return waiver.reason + (f" (until {waiver.expires})" if waiver.expires else "")


def _information(findings: Sequence[Reported]) -> list[Block]:
    kinds = [alike for cause in causes(findings) for alike in cause]
    lines = []
    for alike in kinds[:MOST_ASIDES]:
        title = _title(alike, in_full=False)
        first, *others = wrapped(_one_line(f"{title}: {alike[0].finding.message}"))
        lines += [first.lstrip(), *others]
    lines += [f"INFO and {len(kinds) - MOST_ASIDES} more"] if len(kinds) > MOST_ASIDES else []
    return [("\n".join(lines), "plain")] if lines else []


def _waived(findings: Sequence[Reported]) -> list[Block]:
    by_terms: dict[str, list[Reported]] = {}
    for reported in findings:
        by_terms.setdefault(_terms(reported.waiver) if reported.waiver else "", []).append(reported)
    lines = []
    for terms, own in by_terms.items():
        titles = unique(_title([one], in_full=False) for one in own)
        if len(findings) > MOST_ASIDES and len(own) > 1:
            checks = listed(unique(one.id.partition(".")[0] for one in own))
            titles = [f"WAIVED {counted(len(own), 'finding')} of the {checks} checks"]
        lines += [*titles, *wrapped(terms, "Waived: ")]
    return [("\n".join(lines), "plain")] if lines else []


def _check_names(outcomes: Sequence[CheckResult], in_full: bool) -> str:
    """Name the checks. Of many, only those that stop the run are named, and the others are counted by family."""
    if in_full or len(outcomes) <= MOST_NAMES:
        return ", ".join(outcome.id for outcome in outcomes)
    families = Counter(outcome.id.partition(".")[0] for outcome in outcomes if not outcome.blocks)
    blocking = [outcome.id for outcome in outcomes if outcome.blocks]
    return ", ".join([*blocking, *(f"{count} of {family}.*" for family, count in families.items())])


def _unknowns(outcomes: Sequence[CheckResult], in_full: bool) -> Iterator[Block]:
    found = sorted(doubts(outcomes).items(), key=lambda entry: not any(one.blocks for one in entry[1][1]))
    for reason, (subjects, affected) in found:
        if any(outcome.blocks for outcome in affected):
            heading, tone = "UNKNOWN, which stops the run", "error"
        elif all(outcome.waived for outcome in affected):
            heading, tone = "WAIVED UNKNOWN", "plain"
        else:
            heading, tone = "UNKNOWN", "warning"
        why = wrapped(_one_line(str(Unknown(reason, _named(subjects, in_full)))))
        yield "\n".join([heading, *why, *wrapped(_check_names(affected, in_full), "Not decided: ")]), tone


def _first_step(fix: str) -> str:
    """Return the start of a fix. What is there to paste is left to the finding, where it stands whole."""
    sentence = re.split(r"(?<=\w\.) (?=[A-Z])", fix.strip().partition("\n")[0])[0]
    return f"{sentence.removesuffix(':')} (see below)." if sentence.endswith(":") else sentence


def things_to_do(report: Report) -> list[str]:
    """Return one line for each cause that stops the run."""
    things = []
    for cause in causes(report.blocking_findings):
        findings = [reported for alike in cause for reported in alike]
        about = f"{listed(unique(one.id for one in findings))} on {listed(subjects_of(findings))}"
        things.append(f"{about}: {_first_step(findings[0].finding.fix) or findings[0].finding.message}")
    for reason, (subjects, _checks) in doubts([one for one in report.outcomes if one.blocks]).items():
        things.append(f"Clear up what is unknown: {Unknown(reason, listed(subjects))}")
    return list(map(_one_line, things))


def _opening(report: Report) -> list[Block]:
    operation, things, lines = report.operation, things_to_do(report), []
    # A single cause follows at once, with its whole fix.
    if len(things) > 1:
        for number, thing in enumerate(things[:MOST_ITEMS], 1):
            lines += wrapped(thing, f"{'To do:' if number == 1 else '':11}{number}. ")
        lines += [f"{'':13}and {len(things) - MOST_ITEMS} more, below"] if len(things) > MOST_ITEMS else []
    if report.stage == "preflight":
        name = operation.name + (", a first install" if report.first_install else "")
        lines += wrapped(f"{name} ({operation.name_source})", "Operation: ")
    lines += wrapped(installer_of(report), "Installer: ")
    if report.findings:
        lines.append(printable(f"  Docs:      in {COLLECTION}"))
    for note in report.notes:
        lines += wrapped(note, "Note:      ")
    return [("\n".join(lines), "plain")]


def summary(report: Report) -> str:
    counts = Counter(map(report.shown_status, report.outcomes))
    checks = ", ".join(f"{counts[status]} {label}" for status, label in STATUS_LABELS.items() if counts[status])
    if report.status == "failed":
        why_not = "a reset is never stopped" if report.operation.name == "reset" else "belay_fail_on is never"
        verdict = "FAILED" if report.stops_the_run else f"FAILED, but {why_not}"
        verdict = "WOULD FAIL" if report.operation.is_planned else verdict
    elif report.status == "unknown":
        verdict = "NO ERROR FOUND, but not everything could be checked"
    else:
        verdict = "PASSED, with findings" if counts["warning"] or counts["waived"] else "PASSED"
    return f"{report.stage.capitalize()} {verdict}. Checks: {checks or 'none selected'}."


def _blocks(what: str, render_part: Callable[[], list[Block]]) -> list[Block]:
    blocks = isolated(f"showing {what}", render_part)
    return [(printable(str(blocks)), "warning")] if isinstance(blocks, Unknown) else blocks


def details(report: Report, in_full: bool = False) -> list[Block]:
    """Return the findings and what is unknown. Unless `in_full`, what needs no action takes a line or two."""
    waived = [one for one in report.findings if one.waiver]
    asides = [one for one in report.findings if not one.waiver and one.finding.severity is Severity.INFO]
    pressing = [one for one in report.findings if not one.waiver and one.finding.severity is not Severity.INFO]
    groups = [*causes([*pressing, *asides]), *([[one]] for one in waived)] if in_full else causes(pressing)
    blocks = []
    for cause in groups:
        blocks += _blocks(f"a finding of {cause[0][0].id}", functools.partial(_cause, cause, in_full))
    blocks += _blocks("what is unknown", lambda: list(_unknowns(report.outcomes, in_full)))
    if not in_full and (waived or asides):
        short = _blocks("the other findings", lambda: [*_information(asides), *_waived(waived)])
        blocks.append(("\n".join([*(text for text, _tone in short), "Run with -v to see these in full."]), "plain"))
    return blocks


def render(report: Report, in_full: bool = False) -> list[Block]:
    """Return the verdict, what to do and what was judged, and then the details."""
    tone = {"failed": "error", "unknown": "warning", "passed": "ok"}[report.status]
    opening = _blocks("the report's opening", lambda: _opening(report))
    return [(summary(report), tone), *opening, *details(report, in_full)]
