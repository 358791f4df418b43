from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.obstacles import Level, delaying
from ..._analysis.webhooks.survey import admission_of
from ..._model.cluster import Cluster
from ..._model.finding import Finding
from ..._model.run import Run
from .common import findings, webhook_check

TEXTS = {
    Level.FAILS: (
        "Requests wait for this webhook until their makers give up. failurePolicy: Ignore does not help.",
        "Repair its backend, or lower timeoutSeconds.",
    ),
    Level.FRAGILE: (
        "This webhook fails open, but if its backend falls silent, requests will wait until their makers give up.",
        "Lower timeoutSeconds, or run a healthy backend on two nodes or more.",
    ),
    Level.SOUND: ("This webhook fails open, but its timeout is longer than some requests can wait.", ""),
}


@webhook_check("webhooks.too_slow", "The webhooks' timeouts leave each request of the run in time.")
def too_slow(cluster: Cluster, run: Run) -> Iterator[Finding]:
    admission = admission_of(cluster, run)
    return findings(admission, delaying(admission), TEXTS)
