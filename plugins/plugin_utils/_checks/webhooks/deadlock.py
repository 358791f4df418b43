from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.deadlocks import deadlocks
from ..._analysis.webhooks.remedies import exempt
from ..._analysis.webhooks.survey import admission_of
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import finding, requests, webhook_check

MESSAGES = {
    "own": "This webhook fails closed on its own pods: once they are all gone, none can be created.",
    "cycle": "This webhook fails closed on the pods of another that, directly or not, does the same to it: once all "
    "are gone, none can be created.",
    "network": "This webhook fails closed on the pods of the network that it needs: once both are down, neither can "
    "come back.",
}


@webhook_check("webhooks.deadlock", "No webhook keeps its own backend from coming back.")
def deadlock(cluster: Cluster, run: Run) -> Iterator[Finding]:
    admission = admission_of(cluster, run)
    for found in deadlocks(admission):
        webhook = found.webhook
        sprung = found.kind == "own" and admission.taken_down(webhook.backend)
        yield finding(
            admission,
            Severity.ERROR if sprung else Severity.WARNING,
            webhook.subject,
            MESSAGES[found.kind],
            [*filter(None, [admission.outage(webhook.backend)]), *requests(admission, found.calls)],
            exempt(webhook, found.calls, admission.has_conditions),
        )
