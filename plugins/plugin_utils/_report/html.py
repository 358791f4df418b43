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
from . import text
from .report import Report

CERTIFICATES_SHOWN = 24
HORIZON_DAYS = 400
_GRAVITY = ("error", "unknown", "warning", "info", "waived")
SCRIPT = (
    "for (const button of document.querySelectorAll('button')) button.onclick = async () => {"
    "const block = button.previousElementSibling; getSelection().selectAllChildren(block);"
    "await navigator.clipboard.writeText(block.textContent); button.textContent = 'Copied'; };"
)


def _fix(fix: str) -> list[tuple[bool, list[str]]]:
    """Prose, and blocks to paste, without the indentation that marks them."""
    parts = [
        (pasted, list(lines)) for pasted, lines in itertools.groupby(fix.split("\n"), lambda it: it.startswith(" "))
    ]
    margins = [min(len(line) - len(line.lstrip(" ")) for line in lines) for _pasted, lines in parts]
    return [(pasted, [line[margin:] for line in lines]) for (pasted, lines), margin in zip(parts, margins)]


def _grid(report: Report, hosts: Sequence[str]) -> tuple[list[str], list[tuple[list[str], list[str]]]]:
    """The checks that say something of a host, and the hosts, with those that fare alike in one row."""
    marks: dict[str, dict[str, str]] = {host: {} for host in hosts}
    said = [(it.id, "waived" if it.waiver else it.finding.severity.value, it.finding.subject) for it in report.findings]
    said += [(it.id, "unknown", line.partition(": ")[0]) for it in report.outcomes for line in it.doubts]
    for check_id, mark, subjects in sorted(said, key=lambda item: -_GRAVITY.index(item[1])):
        for host in filter(marks.__contains__, subjects.split(", ")):
            marks[host][check_id] = mark
    checks = sorted({check_id for found in marks.values() for check_id in found})
    rows: dict[tuple[str, ...], list[str]] = {}
    for host, found in marks.items():
        rows.setdefault(tuple(found.get(check_id, "") for check_id in checks), []).append(host)
    return checks, [(names, list(row)) for row, names in rows.items()]


def _expiry(certificates: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The soonest first. The same file with the same day on several hosts is one bar."""
    bars: dict[tuple[int, str], list[str]] = {}
    for it in certificates:
        bars.setdefault((it["days_left"], it["path"].partition(" (client")[0]), []).append(it["host"])
    return [
        {
            "days": days,
            "path": path,
            "hosts": list(dict.fromkeys(hosts)),
            "share": 100 * min(max(days, 2), HORIZON_DAYS) / HORIZON_DAYS,
        }
        for (days, path), hosts in sorted(bars.items())
    ]


def render(report: Report, hosts: Sequence[str] = (), certificates: Sequence[Mapping[str, Any]] = ()) -> str:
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
        summary=text.summary(report),
        standings=text.STANDINGS,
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
