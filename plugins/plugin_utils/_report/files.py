"""The files in belay_report_dir. Each is written under two names, so that one command line keeps both stages'."""

from __future__ import annotations

from pathlib import Path

from .._analysis.trust.trust import describe_certificates, present_graph
from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import safe_texts
from .._base.text import unique
from .._model.cluster import Cluster
from . import as_json, html, junit
from .report import Report


def paths(folder: Path, stage: str) -> list[Path]:
    return [folder / f"{name}{suffix}" for name in ("report", stage) for suffix in (".json", ".xml", ".html")]


def _page(report: Report, cluster: Cluster) -> str:
    described = isolated("listing the certificates", lambda: describe_certificates(present_graph(cluster)))
    certificates = [] if isinstance(described, Unknown) else safe_texts(described)
    hosts = unique([*cluster.control_plane, *report.operation.nodes, *(row["host"] for row in certificates)])
    return html.render(report, hosts, certificates)


def render(folder: Path, report: Report, cluster: Cluster) -> dict[Path, str]:
    """Return the content of each file. If one format cannot be written, the others still are."""
    texts = {
        ".json": isolated("writing the report as JSON", as_json.render, report),
        ".xml": isolated("writing the report as JUnit XML", junit.render, report),
        ".html": isolated("writing the report as HTML", _page, report, cluster),
    }
    return {path: text for path in paths(folder, report.stage) if isinstance(text := texts[path.suffix], str)}
