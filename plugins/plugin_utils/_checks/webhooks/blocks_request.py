from __future__ import annotations

from ..._analysis.webhooks.obstacles import Level, failing_closed
from ..._analysis.webhooks.survey import admission_of
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.run import Run
from .common import findings, webhook_check

TEXTS = {
    Level.FAILS: (
        "This webhook fails closed on requests that the run or the cluster needs, and its backend will not answer.",
        "Keep a trusted backend running on a node that stays up.",
    ),
    Level.FRAGILE: (
        "This webhook fails closed on requests that the run or the cluster needs, and the loss of one node would "
        "take its backend down.",
        "Run its backend on two nodes or more.",
    ),
    Level.SOUND: ("This webhook fails closed on requests that the run or the cluster needs.", ""),
}


@webhook_check(
    "webhooks.blocks_request",
    "No fail-closed webhook on a request of the run has a backend that is down, or that the run takes down.",
)
def blocks_request(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    yield from findings(admission, failing_closed(admission), TEXTS)
    if admission.unlisted is not None:
        yield admission.unlisted
