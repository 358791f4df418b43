"""The result of a guard's checks, and whether the run may go on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._analysis.advisories.database import RESERVED, bundled_advisories
from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import safe_text
from .._model.cluster import Cluster
from .._model.finding import Finding, Severity
from .._model.operation import INSTALLING, Operation
from .._model.run import Run
from .waivers import Waiver

# The project has no public address, so reports point into the manual that is installed with this code.
COLLECTION = Path(__file__).absolute().parents[3]


def docs_link(check_id: str) -> str:
    """Return the page and heading that explain a check, relative to the collection's folder."""
    family, _dot, name = check_id.partition(".")
    if family == "advisory" and name not in RESERVED:
        is_bundled = any(check_id == advisory.id for advisory in bundled_advisories())
        return f"docs/advisories-by-release.md#{family}{name}" if is_bundled else "docs/advisories.md#your-own"
    return "docs/site-rules.md" if family == "site" else f"docs/checks/{family}.md#{family}{name}"


@dataclass(frozen=True)
class About:
    # What is not known is None or empty.
    name: str | None = None
    inventory: tuple[str, ...] = ()
    # The API servers' versions, of which there are several during an upgrade.
    present_versions: tuple[str, ...] = ()
    target_version: str | None = None


@dataclass(frozen=True)
class Reported:
    """A finding for all the subjects that share it."""

    id: str
    finding: Finding
    waiver: Waiver | None = None
    # Those that the finding's subject lists.
    subjects: tuple[str, ...] = ()

    def rank(self) -> tuple[bool, int]:
        """Return its place in a report: errors first, and what is waived last."""
        return self.waiver is not None, list(Severity).index(self.finding.severity)

    def as_result(self) -> dict[str, object]:
        """Return the finding as modules return it."""
        return {
            "id": self.id,
            "severity": self.finding.severity.value,
            "subject": self.finding.subject,
            "message": self.finding.message,
            "evidence": list(self.finding.evidence),
            "fix": self.finding.fix,
        }


@dataclass(frozen=True)
class CheckResult:
    id: str
    # passed, failed, unknown or not_applicable
    status: str
    reason: str | None = None
    # Whether waivers cover all that is unknown, and whether what is unknown stops the run.
    waived: bool = False
    blocks: bool = False
    # What `reason` is made of, if the check left something undecided.
    gaps: tuple[Unknown, ...] = ()

    @property
    def doubts(self) -> list[str]:
        """Return what the check could not decide. A check that failed on one host may not have seen another."""
        return self.reason.split("\n") if self.reason and self.status != "not_applicable" else []


@dataclass(frozen=True)
class Report:
    stage: str
    operation: Operation
    first_install: bool
    outcomes: tuple[CheckResult, ...]
    findings: tuple[Reported, ...]
    notes: tuple[str, ...]
    fail_on: str
    about: About = About()
    # For a plan, which gives the preflight's verdict without acting on it.
    only_shows: bool = False

    @property
    def blocking_findings(self) -> list[Reported]:
        severities = (Severity.ERROR, Severity.WARNING) if self.fail_on == "warning" else (Severity.ERROR,)
        return [found for found in self.findings if found.waiver is None and found.finding.severity in severities]

    @property
    def blocking_ids(self) -> list[str]:
        undecided = {outcome.id for outcome in self.outcomes if outcome.blocks}
        return sorted({reported.id for reported in self.blocking_findings} | undecided)

    def shown_status(self, outcome: CheckResult) -> str:
        """Return a check's status for people, to whom only a finding that stops the run is a failure."""
        if outcome.status != "failed" or any(reported.id == outcome.id for reported in self.blocking_findings):
            return outcome.status
        own = [reported for reported in self.findings if reported.id == outcome.id and reported.waiver is None]
        return "warning" if any(reported.finding.severity is Severity.WARNING for reported in own) else "waived"

    @property
    def status(self) -> str:
        if self.blocking_ids:
            return "failed"
        return "unknown" if any(outcome.doubts and not outcome.waived for outcome in self.outcomes) else "passed"

    @property
    def stops_the_run(self) -> bool:
        return self.status == "failed" and self.fail_on != "never" and not self.only_shows


def _about(cluster: Cluster, run: Run, inventory: tuple[str, ...]) -> About:
    name = run.cluster_name()
    staying = (pod for host, pod in cluster.api_servers.items() if host not in run.operation.removed)
    versions = sorted({pod.version for pod in staying if pod.version})
    target = run.describe_target() if run.purpose in INSTALLING else None
    return About(name and safe_text(name), inventory, tuple(map(str, versions)), target)


def about_cluster(cluster: Cluster, run: Run, inventory_sources: Sequence[object]) -> About:
    inventory = tuple(safe_text(str(source)) for source in inventory_sources)
    about = isolated("naming the cluster", _about, cluster, run, inventory)
    return About(inventory=inventory) if isinstance(about, Unknown) else about
