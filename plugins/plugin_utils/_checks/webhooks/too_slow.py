from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.obstacles import Level, delaying
from ..._model.check import Finding, check
from ...admission.section import ADMISSION
from ...snapshot.snapshot import Snapshot
from .common import admission_of, findings

TEXTS = {
    Level.FAILS: (
        "Requests wait for this webhook until their makers give up. failurePolicy: Ignore does not help.",
        "Repair its backend, or lower timeoutSeconds.",
    ),
    Level.FRAGILE: (
        "This webhook fails open, but if its backend falls silent, requests will wait until their makers give up.",
        "Lower timeoutSeconds, or run a healthy backend on two nodes or more.",
    ),
    Level.SOUND: ("This webhook fails open, but its timeout is longer than some requests can wait.", ""),
}


@check("webhooks.too_slow", "The webhooks' timeouts leave each request of the run in time.", needs=[ADMISSION])
def too_slow(snapshot: Snapshot) -> Iterator[Finding]:
    admission = admission_of(snapshot)
    return findings(admission, delaying(admission), TEXTS)
