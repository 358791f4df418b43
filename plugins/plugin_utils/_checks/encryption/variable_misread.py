from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ...snapshot.snapshot import Snapshot
from .common import changes_control_plane, require_kubespray


@check(
    "encryption.variable_misread",
    "Kubespray will read the encryption variables as they were meant.",
    stages=["preflight"],
)
def variable_misread(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    require_kubespray(snapshot)
    for host, intent in snapshot.outlook.intents.items():
        if isinstance(intent, Unknown):
            yield Unknown(intent.reason, host)
            continue
        for misreading in intent.misreadings:
            severity = Severity.ERROR if misreading.fatal and changes_control_plane(snapshot) else Severity.WARNING
            yield Finding(severity, host, misreading.message, [], misreading.fix)
