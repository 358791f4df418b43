"""A plan as text, as Markdown for a merge request, and as JSON."""

from __future__ import annotations

import html
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from .._base.text import listed, printable, unique, wrapped
from .._model.plan import NotApplied, NotPredicted, Plan, PlannedChange
from .text import Block, counted

FORMAT = 1
# A new file is shown whole only in plan.json, the Markdown and the page.
MAX_DIFF_LINES = 40
_NOUNS = {"remove": "removal"}


def heading(change: PlannedChange) -> str:
    is_new = change.diff.startswith("--- /dev/null")
    what = f"{'new ' if is_new else ''}{change.kind} {change.target}"
    return f"{what} on {listed(change.hosts)}" + ("" if change.certain else " (not certain)")


def diff_lines(change: PlannedChange) -> list[str]:
    """Return the lines of a diff, without the two that name the file."""
    lines = change.diff.rstrip("\n").split("\n") if change.diff else []
    return [printable(line.expandtabs()) for line in (lines[2:] if change.kind == "file" else lines)]


def notable(plan: Plan) -> list[NotPredicted]:
    return [entry for entry in plan.not_predicted if not entry.is_routine]


def routine_note(plan: Plan) -> str:
    count = len({entry.target for entry in plan.not_predicted if entry.is_routine})
    return f"Modules and commands may also change {count} other paths, which plan.json lists." if count else ""


def advisory_lines(plan: Plan) -> list[str]:
    """Return a line for each advisory that the upgrade meets, and one for all that it leaves behind."""
    lines = [f"It meets {one.id} ({one.severity}): {one.message}" for one in plan.advisories if one.outcome == "met"]
    left = [one for one in plan.advisories if one.outcome != "met"]
    if left:
        notes = unique(one.note for one in left if one.note)
        lines.append(" ".join([f"It leaves behind {', '.join(one.id for one in left)}.", *notes]))
    return lines


def summary(plan: Plan) -> str:
    if not plan.exists:
        return plan.limit
    counts = [counted(count, _NOUNS.get(kind, kind)) for kind, count in plan.totals.items() if count]
    hosts = len({host for change in plan.changes for host in change.hosts})
    text = f"{', '.join(counts)} on {counted(hosts, 'host')}" if counts else "no changes"
    return f"Plan: {text}. Not applied: {len(plan.not_applied)}. Not predicted: {len(notable(plan))}."


def verdict(plan: Plan) -> Block:
    return summary(plan), "warning" if plan.changes or plan.not_applied else "ok"


def _entry(entry: NotApplied | NotPredicted) -> str:
    return f"{entry.target} on {listed(entry.hosts)}: {entry.reason}"


def _change_text(change: PlannedChange) -> str:
    lines = [printable(heading(change))]
    if change.reason:
        lines += wrapped(change.reason, "Why: ")
    if change.consequence:
        lines += wrapped(change.consequence)
    diff = [] if change.diff.startswith("--- /dev/null") else diff_lines(change)
    lines += [f"    {line}" for line in diff[:MAX_DIFF_LINES]]
    if len(diff) > MAX_DIFF_LINES:
        lines.append(f"    and {len(diff) - MAX_DIFF_LINES} more lines")
    return "\n".join(lines)


def as_text(plan: Plan) -> Iterator[Block]:
    """Yield the plan's entries. A long list ends with the summary, which the report also has at its top."""
    if plan.exists and plan.limit:
        yield "\n".join(["belay.k8s plan", *wrapped(plan.limit, "Note: ")]), "plain"
    for change in plan.changes:
        yield _change_text(change), "warning" if change.consequence else "plain"
    for fix, entries in itertools.groupby(plan.not_applied, lambda entry: entry.fix):
        lines = [line for one in entries for line in wrapped(_entry(one), "- ")]
        yield "\n".join(["NOT APPLIED", *lines, *wrapped(fix, "To apply: ")]), "warning"
    if plan.not_predicted:
        lines = [line for one in notable(plan) for line in wrapped(_entry(one), "- ")]
        yield "\n".join(["NOT PREDICTED", *lines, *wrapped(routine_note(plan))]), "plain"
    if advisories := advisory_lines(plan):
        yield "\n".join(["ADVISORIES", *(line for one in advisories for line in wrapped(one, "- "))]), "plain"
    if plan.changes:
        yield verdict(plan)


def _inert(text: str) -> str:
    """Keep a text from a cluster or an inventory from being read as Markdown, HTML or a mention."""
    return re.sub(r"[\\`*_\[\]|~$@!#]", lambda found: f"&#{ord(found[0])};", html.escape(printable(text), quote=False))


def _fenced(lines: Sequence[str], language: str) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
    return [f"{fence}{language}", *lines, fence, ""] if lines else []


def as_markdown(plan: Plan, preflight: str, findings: Sequence[Block] = ()) -> str:
    lines = ["# Plan", "", f"**{_inert(summary(plan))}**", "", _inert(preflight), ""]
    lines += [_inert(plan.limit), ""] if plan.exists and plan.limit else []
    if findings:
        lines += ["## Findings", "", *_fenced("\n\n".join(text for text, _tone in findings).split("\n"), "text")]
    lines += ["## Changes", ""] if plan.changes else []
    for change in plan.changes:
        lines += [f"### {_inert(heading(change))}", ""]
        lines += [line for text in (change.reason, change.consequence) if text for line in (_inert(text), "")]
        diff = _fenced(diff_lines(change), "diff")
        is_long = len(diff) > MAX_DIFF_LINES
        lines += ["<details><summary>The diff</summary>", "", *diff, "</details>", ""] if is_long else diff
    lines += ["## Not applied", ""] if plan.not_applied else []
    for stranded in plan.not_applied:
        lines += [f"### {_inert(f'{stranded.target} on {listed(stranded.hosts)}')}", "", _inert(stranded.reason), ""]
        lines += _fenced(list(map(printable, stranded.fix.split("\n"))), "text")
    if plan.not_predicted:
        entries = (f"- {_inert(_entry(one))}" for one in notable(plan))
        lines += ["## Not predicted", "", *entries, "", routine_note(plan), ""]
    if advisories := advisory_lines(plan):
        lines += ["## Advisories", "", *(f"- {_inert(one)}" for one in advisories), ""]
    return "\n".join(lines)


def as_json(plan: Plan) -> str:
    changes = [
        {key: value for key, value in asdict(change).items() if key not in ("wave", "bare_diff")}
        for change in plan.changes
    ]
    document = {
        "format": FORMAT,
        "exists": plan.exists,
        "note": plan.limit,
        "changes": changes,
        "not_applied": list(map(asdict, plan.not_applied)),
        "not_predicted": [
            {"target": one.target, "hosts": one.hosts, "reason": one.reason, "routine": one.is_routine}
            for one in plan.not_predicted
        ],
        "advisories": list(map(asdict, plan.advisories)),
        "totals": plan.totals,
    }
    return json.dumps(document, indent=2) + "\n"
