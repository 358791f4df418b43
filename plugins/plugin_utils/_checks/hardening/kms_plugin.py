from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ...hardening.kms import KMS_PLUGINS
from ...snapshot.snapshot import Snapshot
from .common import collected


@check(
    "hardening.kms_plugin",
    "No KMS plugin needs the API server that needs it.",
    needs=[KMS_PLUGINS],
    stages=["preflight"],
)
def kms_plugin(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    for it in collected(snapshot, KMS_PLUGINS) or ():
        if isinstance(it, Unknown):
            yield it
            continue
        yield Finding(
            Severity.WARNING,
            it.name,
            "The KMS plugin seems to run as a pod of the cluster that it unlocks. Once every control-plane host has "
            "rebooted, it may wait for an API server that waits for it.",
            [f"the API server calls its plugin at {it.socket}", f"this {it.kind} mounts that socket or its folder"],
            "Before any reboot, run the plugin as a static pod or a service on each control-plane host.",
        )
