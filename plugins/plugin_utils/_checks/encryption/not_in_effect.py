from __future__ import annotations

from collections.abc import Iterator

from ..._model.check import Finding, Severity
from ...snapshot.snapshot import Data, Snapshot
from .common import MIGRATE, encryption_check, intent_of, member_of, planned_members, require_cluster, require_kubespray


@encryption_check(
    "encryption.not_in_effect",
    "Turning encryption on for a live cluster takes effect, and safely.",
    needs=[Data.OUTLOOK],
)
def not_in_effect(snapshot: Snapshot) -> Iterator[Finding]:
    require_kubespray(snapshot)
    require_cluster(snapshot)
    for host, planned in planned_members(snapshot):
        intent, now = intent_of(snapshot, host), member_of(snapshot, host).setup
        if not (intent and intent.enabled and now and now.config_path is None):
            continue
        evidence = [intent.evidence["kube_encrypt_secret_data"], "the API server runs without the encryption flag"]
        fix = f"Run {MIGRATE}: it turns encryption on without an outage, and encrypts what is stored."
        if planned.setup.config_path is None:
            message = (
                "The inventory asks for encryption, but the API server goes on writing "
                "plaintext: this run adds no flag."
            )
            yield Finding(Severity.WARNING, host, message, evidence, fix)
        elif len(snapshot.members) > 1:
            message = (
                "This run turns encryption on one member at a time. Until it ends, the others "
                "cannot read what the first one writes."
            )
            yield Finding(Severity.WARNING, host, message, evidence, fix)
