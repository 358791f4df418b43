"""The manual's page of advisories by release."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from plugins.plugin_utils._analysis.advisories.advisory import Advisory
from plugins.plugin_utils._analysis.advisories.database import bundled_advisories
from plugins.plugin_utils._base.text import unique
from plugins.plugin_utils._base.versions import Version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._model.finding import Severity
from plugins.plugin_utils._model.operation import PRODUCTS

from .kubespray import FIRST

OPENING = """# Advisories by release

Each [advisory](advisories.md) holds only under its conditions, so a run meets few of those of its release, or none.
The conditions are in `_analysis/advisories/data`, and the severities are model-labelled.
`make docs` writes this page from the data.
"""


def _links(advisories: Iterable[Advisory]) -> str:
    return ", ".join(f"[{one.name}](#advisory{one.name})" for one in advisories)


def _in_series(advisory: Advisory, tags: Sequence[Version]) -> str:
    """Link to an advisory, with the patches that have it unless all do."""
    own = [str(tag) for tag in tags if advisory.is_in_release(tag)]
    return _links([advisory]) + (f" (only {', '.join(own)})" if len(own) < len(tags) else "")


def _by_release(every: list[Advisory]) -> list[str]:
    ranged = [one for one in every if one.releases and one.installers == ("kubespray",)]
    mined, lines = [tag for tag in releases.tags() if tag >= FIRST], []
    for series in reversed(unique(tag.series for tag in mined)):
        tags = [tag for tag in mined if tag.series == series]
        own = [one for one in ranged if any(map(one.is_in_release, tags))]
        lines += [f"## Kubespray {series}", ""]
        for severity in Severity:
            if alike := [_in_series(one, tags) for one in own if one.severity is severity]:
                lines.append(f"- **{severity.value.capitalize()}:** {', '.join(alike)}")
        lines.append("")
    of_openshift = [one for one in every if one.installers == ("openshift3",)]
    others = [one for one in every if one not in ranged and one not in of_openshift]
    return [*lines, "## openshift-ansible", "", _links(of_openshift), "", "## Any release", "", _links(others), ""]


def _entry(advisory: Advisory) -> list[str]:
    products = " and ".join(PRODUCTS[name] for name in advisory.installers)
    ranges = "".join(f" `{bounds}`" for bounds in advisory.releases)
    heading = f"{advisory.severity.value.capitalize()} for {', '.join(advisory.operations)} with {products}{ranges}."
    heading += " On request." if advisory.is_on_request else ""
    message = advisory.message.replace("<", "&lt;")
    return [f"### {advisory.id}", "", f"{heading} {message} [Source]({advisory.source})", ""]


def render() -> str:
    every = sorted(bundled_advisories(), key=lambda advisory: advisory.name)
    entries = (line for advisory in every for line in _entry(advisory))
    return "\n".join([OPENING, *_by_release(every), "## All advisories", "", *entries])
