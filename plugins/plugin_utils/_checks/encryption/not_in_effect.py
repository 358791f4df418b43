from __future__ import annotations

from collections.abc import Iterator

from ..._model.check import require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import MIGRATE, encryption_check, intent_of, member_of, planned_members, require_kubespray


@encryption_check(
    "encryption.not_in_effect",
    "Turning encryption on for a live cluster takes effect, and safely.",
    needs=[Part.PREDICTED_ENCRYPTION],
)
def not_in_effect(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_kubespray(cluster, run)
    require_cluster(cluster)
    for host, planned in planned_members(cluster, run):
        intent, now = intent_of(cluster, run, host), member_of(cluster, run, host).pod
        if not (intent and intent.enabled and now and now.config_path is None):
            continue
        evidence = [intent.evidence["kube_encrypt_secret_data"], "the API server runs without the encryption flag"]
        fix = f"Run {MIGRATE}: it turns encryption on without an outage, and encrypts what is stored."
        if planned.pod.config_path is None:
            message = (
                "The inventory asks for encryption, but the API server goes on writing "
                "plaintext: this run adds no flag."
            )
            yield Finding(Severity.WARNING, host, message, evidence, fix)
        elif len(cluster.control_plane) > 1:
            message = (
                "This run turns encryption on one member at a time. Until it ends, the others "
                "cannot read what the first one writes."
            )
            yield Finding(Severity.WARNING, host, message, evidence, fix)
