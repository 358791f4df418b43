from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.record import NAME, AlterationState, notes_on, read_record
from ..._analysis.webhooks.survey import admission_of
from ..._base.errors import Refusal
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import webhook_check


@webhook_check("webhooks.window_open", "No webhook window is open.")
def window_open(cluster: Cluster, run: Run) -> Iterator[Finding]:
    configurations = admission_of(cluster, run).configurations
    severity = Severity.ERROR if run.operation.name == "verify" else Severity.WARNING
    try:
        record = read_record(configurations)
    except Refusal as refusal:
        yield Finding(severity, NAME, "A webhook window is open, and its record cannot be read.", [], str(refusal))
        return
    if record:
        yield Finding(
            severity,
            NAME,
            "A webhook window is open, so some policy is not enforced.",
            [
                f"it was opened at {record.opened}, for the operation {record.operation}",
                *(str(it) for it in record.alterations if it.state(configurations) is AlterationState.APPLIED),
                *notes_on(record.alterations, configurations),
            ],
            "When the run that needs it is over, run belay.k8s.close_webhook_window.",
        )
