from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.obstacles import Level, denying
from ..._base.errors import Unknown
from ..._kube.admission.model import Answer
from ..._model.check import Finding, check
from ...admission.section import ADMISSION
from ...snapshot.snapshot import Snapshot
from .common import admission_of, findings

TEXTS = {
    Level.FAILS: ("This webhook denies a request that the cluster or the run depends on.", "Change its policy."),
    Level.SOUND: ("This webhook denied a stand-in for a request of the run. The real one may fare better.", ""),
}


@check("webhooks.denied", "Dry runs of the run's requests end, and no webhook denies one.", needs=[ADMISSION])
def denied(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    admission = admission_of(snapshot)
    yield from findings(admission, denying(admission), TEXTS)
    for call, probe in admission.probes.items():
        faithful = call.dry_run and call.dry_run.faithful
        explained = any(webhook.backend.is_dead for webhook in admission.hits[call])
        if (probe.answer is Answer.INCONCLUSIVE and faithful) or (probe.answer is Answer.LATE and not explained):
            yield Unknown(f"a dry run gave {probe.message}", call.key)
