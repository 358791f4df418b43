from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, check
from ...checks.knowledge import kubespray, rests_on
from ...hardening.prerequisites import PREREQUISITES
from ...snapshot.snapshot import Snapshot
from .common import collected, setting, severity


@check(
    "hardening.prerequisite",
    "No setting is switched on without what it needs.",
    needs=[PREREQUISITES],
    stages=["preflight"],
)
@rests_on(kubespray("hardening/prerequisites.yml"))
def prerequisite(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    fixes: dict[str, str] = {}
    for it in collected(snapshot, PREREQUISITES) or ():
        if isinstance(it, Unknown):
            yield it
            continue
        key = f"{it.advice}{it.values}"  # Writing YAML for each of many hosts would be slow.
        fixes[key] = fixes.get(key) or setting(it.advice, it.values)
        yield Finding(severity(snapshot, it.breaks), it.subject, it.message, it.evidence, fixes[key])
