from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.record import NAME, AlterationState, read_record
from ..._base.errors import Refusal
from ..._changes.webhook_window.window import notes_on
from ..._model.check import Finding, Severity, check
from ...admission.section import ADMISSION
from ...snapshot.snapshot import Snapshot
from .common import admission_of


@check("webhooks.window_open", "No webhook window is open.", needs=[ADMISSION])
def window_open(snapshot: Snapshot) -> Iterator[Finding]:
    configurations = admission_of(snapshot).configurations
    severity = Severity.ERROR if snapshot.operation.name == "verify" else Severity.WARNING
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
