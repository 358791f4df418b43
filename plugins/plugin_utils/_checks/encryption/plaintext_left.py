from __future__ import annotations

from collections.abc import Iterator

from ..._kube.encryption.config import IDENTITY
from ..._kube.encryption.resources import WITHOUT_API
from ..._model.check import Finding, NotApplicable, Severity
from ..._observe.etcd import EtcdScan
from ...snapshot.snapshot import Data, Snapshot
from .common import MIGRATE, encryption_check, planned_members, require_cluster, resources_of, stored_evidence


@encryption_check(
    "encryption.plaintext_left",
    "No resource that should be encrypted is still stored as plaintext.",
    needs=[Data.OUTLOOK, Data.ETCD],
)
def plaintext_left(snapshot: Snapshot) -> Iterator[Finding]:
    require_cluster(snapshot)
    configs = [planned.config for _host, planned in planned_members(snapshot) if planned.config is not None]
    if configs and not any(config.entries for config in configs) and not list(snapshot.gaps(Data.OUTLOOK)):
        raise NotApplicable("encryption is off")
    left = [
        holding
        for holding in (snapshot.census.holdings if isinstance(snapshot.census, EtcdScan) else ())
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
            [stored_evidence(snapshot, IDENTITY, left), f"for example {left[0].examples[0]}"],
            f"Run {MIGRATE}: it rewrites them, and proves it in etcd.",
        )
