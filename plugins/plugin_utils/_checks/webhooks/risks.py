"""Webhooks that are a risk whatever the run does."""

from __future__ import annotations

from ..._analysis.webhooks.obstacles import deadlocks
from ..._analysis.webhooks.record import NAME, AlterationState, notes_on, read_record
from ..._analysis.webhooks.remedies import exempt, patch
from ..._analysis.webhooks.survey import admission_of
from ..._base.errors import Refusal, Unknown
from ..._kube.admission.model import BackendHealth
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import LISTED, finding, request_evidence, webhook_check

DEADLOCK_MESSAGES = {
    "own": "This webhook fails closed on its own pods: once they are all gone, none can be created.",
    "cycle": "This webhook fails closed on the pods of another that, directly or not, does the same to it: once all "
    "are gone, none can be created.",
    "network": "This webhook fails closed on the pods of the network that it needs: once both are down, neither can "
    "come back.",
}


@webhook_check("webhooks.dead_backend", "The backend of every fail-closed webhook answers.")
def dead_backend(cluster: Cluster, run: Run) -> Results:
    for webhook in admission_of(cluster, run).webhooks:
        backend = webhook.backend
        if webhook.fails_closed and backend.health is BackendHealth.UNTESTED:
            yield Unknown(f"its backend was not tested: {backend.problem}", webhook.subject)
        elif webhook.fails_closed and backend.is_dead:
            covered = [
                f"it covers {', '.join(rule['operations'])} of {', '.join(rule['resources'])} "
                f"in the groups {', '.join(group or 'core' for group in rule['apiGroups'])}"
                for rule in webhook.spec["rules"][:LISTED]
            ]
            yield Finding(
                Severity.WARNING,
                webhook.subject,
                "This webhook fails closed and its backend cannot answer, so every request that it matches is refused.",
                [f"it is a {webhook.kind} webhook", f"{backend.name}: {backend.problem}", *covered],
                "Repair the backend or its certificate, or remove the configuration if its application is gone. "
                f"To admit those requests unchecked:\n{patch(webhook, {'failurePolicy': 'Ignore'})}",
            )


@webhook_check("webhooks.deadlock", "No webhook blocks the pods that its own backend needs in order to start.")
def deadlock(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    for found in deadlocks(admission):
        webhook = found.webhook
        is_triggered = found.kind == "own" and admission.taken_down(webhook.backend)
        yield finding(
            admission,
            Severity.ERROR if is_triggered else Severity.WARNING,
            webhook.subject,
            DEADLOCK_MESSAGES[found.kind],
            [*filter(None, [admission.outage(webhook.backend)]), *request_evidence(admission, found.calls)],
            exempt(webhook, found.calls, admission.has_conditions),
        )


@webhook_check("webhooks.window_open", "No webhook window is open.")
def window_open(cluster: Cluster, run: Run) -> Results:
    configurations = admission_of(cluster, run).configurations
    severity = Severity.ERROR if run.operation.name == "verify" else Severity.WARNING
    try:
        record = read_record(configurations)
    except Refusal as refusal:
        yield Finding(severity, NAME, "A webhook window is open, and its record cannot be read.", [], str(refusal))
        return
    if not record:
        return
    applied = [change for change in record.alterations if change.state(configurations) is AlterationState.APPLIED]
    evidence = [f"it was opened at {record.opened}, for the operation {record.operation}", *map(str, applied)]
    evidence += notes_on(record.alterations, configurations)
    fix = "When the run that needs it is over, run belay.k8s.close_webhook_window."
    yield Finding(severity, NAME, "A webhook window is open, so some policy is not enforced.", evidence, fix)
