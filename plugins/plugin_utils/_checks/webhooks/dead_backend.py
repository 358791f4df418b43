from __future__ import annotations

from ..._analysis.webhooks.remedies import patch
from ..._analysis.webhooks.survey import admission_of
from ..._base.errors import Unknown
from ..._kube.admission.model import BackendHealth
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import LISTED, webhook_check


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
