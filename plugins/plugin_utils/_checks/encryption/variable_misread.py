from __future__ import annotations

from ..._base.errors import Unknown
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import changes_control_plane, require_kubespray


@check(
    "encryption.variable_misread",
    "Kubespray will read the encryption variables as they were meant.",
    stages=PREFLIGHT,
)
def variable_misread(cluster: Cluster, run: Run) -> Results:
    require_kubespray(cluster, run)
    for host, intent in run.encryption.intents.items():
        if isinstance(intent, Unknown):
            yield Unknown(intent.reason, host)
            continue
        for misreading in intent.misreadings:
            severity = Severity.ERROR if misreading.fatal and changes_control_plane(cluster, run) else Severity.WARNING
            yield Finding(severity, host, misreading.message, [], misreading.fix)
