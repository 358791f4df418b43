from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.obstacles import Level, failing_closed
from ..._base.errors import Unknown
from ..._model.check import Finding, check
from ...admission.section import ADMISSION
from ...snapshot.snapshot import Snapshot
from .common import admission_of, findings

TEXTS = {
    Level.FAILS: (
        "This webhook fails closed on requests that the run or the cluster needs, and its backend will not answer.",
        "Keep a trusted backend running on a node that stays up.",
    ),
    Level.FRAGILE: (
        "This webhook fails closed on requests that the run or the cluster needs, and the loss of one node would "
        "take its backend down.",
        "Run its backend on two nodes or more.",
    ),
    Level.SOUND: ("This webhook fails closed on requests that the run or the cluster needs.", ""),
}


@check(
    "webhooks.blocks_request",
    "No fail-closed webhook on a request of the run has a backend that is down, or that the run takes down.",
    needs=[ADMISSION],
)
def blocks_request(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    admission = admission_of(snapshot)
    yield from findings(admission, failing_closed(admission), TEXTS)
    if admission.unlisted is not None:
        yield admission.unlisted
