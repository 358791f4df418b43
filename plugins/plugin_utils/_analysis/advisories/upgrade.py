"""Which known defects an upgrade leaves behind, and which it meets."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.cluster import Cluster
from ..._model.operation import INSTALLING, PRODUCTS
from ..._model.plan import PlannedAdvisory
from ..._model.run import Run
from .advisory import Advisory
from .database import advisories
from .matching import Matcher, matcher_of, obstacle


def _step(advisory: Advisory, outcome: str, severity: str, note: str = "") -> PlannedAdvisory:
    return PlannedAdvisory(advisory.id, outcome, severity, advisory.message, advisory.source, note)


def advisory_steps(cluster: Cluster, run: Run) -> Iterator[PlannedAdvisory]:
    """Yield the advisories that an upgrade meets, and then those that held of the cluster and no longer will."""
    if run.operation.name != "upgrade" or obstacle(cluster, run):
        return
    after, before, previous = matcher_of(run), Matcher(run, keeps_versions=True), run.previous_release()
    left = []
    for advisory in advisories(run.options.advisory_folders):
        if findings := after.match(advisory).findings:
            yield _step(advisory, "met", findings[0].severity.value)
        elif run.operation.installer in advisory.installers and set(INSTALLING) & set(advisory.operations):
            is_of_release = bool(advisory.releases or advisory.defect)
            had_it = not is_of_release or bool(advisory.releases and previous and advisory.is_in_release(previous))
            if had_it and before.conditions_met(advisory).findings and not after.may_hold(advisory):
                product = PRODUCTS[run.operation.installer]
                note = f"Going by its version, {product} {previous} installed the cluster." if is_of_release else ""
                left.append(_step(advisory, "left behind", advisory.severity.value, note))
    yield from left
