"""The files in belay_report_dir. Each is written under two names, so that one command line keeps both stages'."""

from __future__ import annotations

from pathlib import Path

from .._analysis.trust.trust import describe_certificates, present_graph
from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import safe_texts
from .._base.text import unique
from .._model.cluster import Cluster
from .._model.plan import Plan
from . import as_json, html, junit
from . import plan as plan_formats
from .report import Report
from .text import details, summary


def paths(folder: Path, stage: str) -> list[Path]:
    return [folder / f"{name}{suffix}" for name in ("report", stage) for suffix in (".json", ".xml", ".html")]


def plan_paths(folder: Path) -> list[Path]:
    return [folder / "plan.json", folder / "plan.md"]


def _page(report: Report, cluster: Cluster, plan: Plan | None) -> str:
    described = isolated("listing the certificates", lambda: describe_certificates(present_graph(cluster)))
    certificates = [] if isinstance(described, Unknown) else safe_texts(described)
    hosts = unique([*cluster.control_plane, *report.operation.nodes, *(row["host"] for row in certificates)])
    return html.render(report, hosts, certificates, plan)


def render(folder: Path, report: Report, cluster: Cluster, plan: Plan | None = None) -> dict[Path, str]:
    """Return the content of each file. If one format cannot be written, the others still are."""
    texts = {
        ".json": isolated("writing the report as JSON", as_json.render, report),
        ".xml": isolated("writing the report as JUnit XML", junit.render, report),
        ".html": isolated("writing the report as HTML", _page, report, cluster, plan),
    }
    rendered = {path: texts[path.suffix] for path in paths(folder, report.stage)}
    if plan:
        as_data, for_review = plan_paths(folder)
        rendered[as_data] = isolated("writing the plan as JSON", plan_formats.as_json, plan)
        rendered[for_review] = isolated(
            "writing the plan as Markdown", plan_formats.as_markdown, plan, summary(report), details(report)
        )
    return {path: text for path, text in rendered.items() if isinstance(text, str)}
