"""Writes docs/checks.md from the checks themselves. A test fails when that page is out of date."""

from __future__ import annotations

import itertools

from plugins.plugin_utils._model.check import all_checks
from tests.lab.collection import CHECKOUT

PAGE = CHECKOUT / "docs/checks.md"
OPENING = """# Catalogue of checks

Each line says what holds when the check passes. `make docs` writes this page from the code. Your own checks are the
[`site.*` rules](site-rules.md).
"""


def _guide(check_id: str) -> str:
    """The page that explains it."""
    pages = (page for page in sorted(PAGE.parent.glob("*.md")) if page.name not in (PAGE.name, "errors.md"))
    mentions = {page.name: page.read_text() for page in pages}
    found = [name for name, text in mentions.items() if f"| `{check_id}`" in text]
    found = found or [name for name, text in mentions.items() if f"`{check_id}`" in text]
    assert found, f"no guide explains {check_id}"
    return max(found, key=lambda name: mentions[name].count(f"`{check_id.partition('.')[0]}."))


def render() -> str:
    lines = [OPENING]
    checks = (check for check in all_checks() if not check.id.startswith("site."))
    for family, members in itertools.groupby(checks, lambda check: check.id.partition(".")[0]):
        lines += [f"## {family}", "", "| Check | Holds | Runs in |", "|---|---|---|"]
        lines += [f"| [`{it.id}`]({_guide(it.id)}) | {it.summary} | {', '.join(it.stages)} |" for it in members]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
