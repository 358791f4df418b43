from __future__ import annotations

from collections.abc import Iterator

from ..._kube.encryption.config import IDENTITY
from ..._kube.encryption.resources import WITHOUT_API
from ..._model.check import gaps_in, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.etcd import EtcdScan
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import MIGRATE, encryption_check, planned_members, resources_of, stored_evidence


@encryption_check(
    "encryption.plaintext_left",
    "No resource that should be encrypted is still stored as plaintext.",
    needs=[Part.PREDICTED_ENCRYPTION, Part.ETCD_SCAN],
)
def plaintext_left(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_cluster(cluster)
    configs = [planned.config for _host, planned in planned_members(cluster, run) if planned.config is not None]
    if (
        configs
        and not any(config.entries for config in configs)
        and not list(gaps_in(Part.PREDICTED_ENCRYPTION, cluster, run))
    ):
        raise NotApplicable("encryption is off")
    left = [
        holding
        for holding in (cluster.etcd_scan.groups if isinstance(cluster.etcd_scan, EtcdScan) else ())
        if holding.key == IDENTITY
        and holding.resource not in WITHOUT_API
        and any(config.writer(holding.resource) != IDENTITY for config in configs)
    ]
    if left:
        yield Finding(
            Severity.WARNING,
            "etcd",
            f"Some {resources_of(left)} stay in etcd as plaintext: turning encryption "
            "on does not rewrite what is stored.",
            [stored_evidence(cluster, run, IDENTITY, left), f"for example {left[0].examples[0]}"],
            f"Run {MIGRATE}: it rewrites them, and proves it in etcd.",
        )
