from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace

from ..._analysis.encryption.losses import Cause, losses, present_configs
from ..._analysis.encryption.resources import resources_in_etcd
from ..._base.text import unique
from ..._kube.encryption.config import Config, without_overlap
from ..._kube.encryption.resource_names import mistaken_names
from ..._model.check import PREFLIGHT, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import MIGRATE, data_at_risk, encryption_check, intent_of, resources_of, stored_evidence


@encryption_check(
    "encryption.resource_dropped",
    "Every resource that is stored encrypted stays listed.",
    needs=[Part.PREDICTED_ENCRYPTION],
    uses=[Part.ETCD_SCAN],
    stages=PREFLIGHT,
    blocks_when_unknown=data_at_risk,
)
def resource_dropped(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_cluster(cluster)
    listed_now = [pattern for config in present_configs(cluster, run).values() for pattern in config.patterns]
    # Nothing is stored under a mistaken name, so the run may correct it.
    mistakes = mistaken_names(listed_now, resources_in_etcd(cluster, run))
    listed_now = [pattern for pattern in listed_now if pattern not in mistakes]
    for loss in losses(cluster, run, Cause.RESOURCE):
        loss = replace(loss, groups=tuple(holding for holding in loss.groups if holding.resource not in mistakes))
        if not loss.groups:
            continue
        intent, after = intent_of(cluster, run, loss.host), loss.planned.config or Config()
        evidence, fix = [stored_evidence(cluster, run, loss.key, loss.groups)], f"Run {MIGRATE} first."
        if intent and intent.enabled:
            evidence.append(intent.evidence["kube_encryption_resources"])
            needed = unique([*intent.resources, *listed_now, *(holding.resource for holding in loss.groups)])
            same_key = loss.key in after.keys
            fix = (
                f"Run {MIGRATE} to decrypt them, or keep them encrypted by setting:\n"
                if same_key
                else f"They use a key of their own, which Kubespray cannot keep. Set this, then run {MIGRATE}:\n"
            ) + f"  kube_encryption_resources: {json.dumps(without_overlap(needed))}"
        yield Finding(
            Severity.ERROR,
            loss.host,
            f"This run would stop listing {resources_of(loss.groups)}, which would be "
            "unreadable after the next restart.",
            evidence,
            fix,
        )
