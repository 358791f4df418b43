from __future__ import annotations

from ..._analysis.webhooks.obstacles import Level, denying
from ..._analysis.webhooks.survey import admission_of
from ..._base.errors import Unknown
from ..._kube.admission.model import Answer
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.run import Run
from .common import findings, webhook_check

TEXTS = {
    Level.FAILS: ("This webhook denies a request that the cluster or the run depends on.", "Change its policy."),
    Level.SOUND: ("This webhook denied a stand-in for a request of the run. The real one may fare better.", ""),
}


@webhook_check("webhooks.denied", "Dry runs of the run's requests end, and no webhook denies one.")
def denied(cluster: Cluster, run: Run) -> Results:
    admission = admission_of(cluster, run)
    yield from findings(admission, denying(admission), TEXTS)
    for call, probe in admission.probes.items():
        faithful = call.dry_run and call.dry_run.faithful
        explained = any(webhook.backend.is_dead for webhook in admission.hits[call])
        if (probe.answer is Answer.INCONCLUSIVE and faithful) or (probe.answer is Answer.LATE and not explained):
            yield Unknown(f"a dry run gave {probe.message}", call.key)
