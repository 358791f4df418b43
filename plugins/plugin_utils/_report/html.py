"""The report as one HTML page that loads nothing else. Every value passes through the template's escaping."""

from __future__ import annotations

import base64
import datetime
import hashlib
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from .._base.text import printable
from .._model.plan import Plan
from . import plan as plan_formats
from . import text
from .report import COLLECTION, Report, docs_link

CERTIFICATES_SHOWN = 24
HORIZON_DAYS = 400
# From the worst to the mildest.
_MARKS = ("error", "unknown", "warning", "info", "waived")
SCRIPT = (
    "for (const button of document.querySelectorAll('button')) button.onclick = async () => {"
    "const block = button.previousElementSibling; getSelection().selectAllChildren(block);"
    "await navigator.clipboard.writeText(block.textContent); button.textContent = 'Copied'; };"
)


def _fix(fix: str) -> list[tuple[bool, list[str]]]:
    """Split a fix into prose and blocks to paste, and remove the indentation that marks those."""
    parts = []
    for is_pasted, group in itertools.groupby(fix.split("\n"), lambda line: line.startswith(" ")):
        lines = list(group)
        margin = min(len(line) - len(line.lstrip(" ")) for line in lines)
        parts.append((is_pasted, [line[margin:] for line in lines]))
    return parts


def _grid(report: Report, hosts: Sequence[str]) -> tuple[list[str], list[tuple[list[str], list[str]]]]:
    """Return the checks that name a host, and a row of marks for each group of hosts with the same results."""
    marks: dict[str, dict[str, str]] = {host: {} for host in hosts}
    results = [
        (found.id, "waived" if found.waiver else found.finding.severity.value, found.finding.subject)
        for found in report.findings
    ]
    for outcome in report.outcomes:
        results += [(outcome.id, "unknown", line.partition(": ")[0]) for line in outcome.doubts]
    for check_id, mark, subjects in sorted(results, key=lambda result: -_MARKS.index(result[1])):  # The worst wins.
        for host in marks.keys() & subjects.split(", "):
            marks[host][check_id] = mark
    checks = sorted({check_id for found in marks.values() for check_id in found})
    rows: dict[tuple[str, ...], list[str]] = {}
    for host, found in marks.items():
        rows.setdefault(tuple(found.get(check_id, "") for check_id in checks), []).append(host)
    return checks, [(names, list(row)) for row, names in rows.items()]


def _expiry(certificates: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return the bars, the soonest first. Hosts on which the same file expires on the same day share one."""
    bars: dict[tuple[int, str], list[str]] = {}
    for row in certificates:
        bars.setdefault((row["days_left"], row["path"].partition(" (client")[0]), []).append(row["host"])
    return [
        {
            "days": days,
            "path": path,
            "hosts": list(dict.fromkeys(hosts)),
            "share": 100 * min(max(days, 2), HORIZON_DAYS) / HORIZON_DAYS,
        }
        for (days, path), hosts in sorted(bars.items())
    ]


def render(
    report: Report, hosts: Sequence[str] = (), certificates: Sequence[Mapping[str, Any]] = (), plan: Plan | None = None
) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if isinstance(value, str) and not hasattr(value, "__html__") else value,
    )
    template = environment.from_string(Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8"))
    checks, rows = _grid(report, hosts)
    return template.render(
        report=report,
        plan=plan,
        planned=plan_formats,
        summary=text.summary(report),
        statuses=text.STATUS_LABELS,
        collection=COLLECTION.as_uri(),
        docs_link=docs_link,
        installer=text.installer_of(report),
        written=f"{datetime.datetime.now(datetime.timezone.utc):%Y-%m-%d %H:%M} UTC",
        fix=_fix,
        checks=checks,
        rows=rows,
        expiry=_expiry(certificates),
        shown=CERTIFICATES_SHOWN,
        horizon=HORIZON_DAYS,
        script=SCRIPT,
        script_hash=base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode(),
    )
