"""Which cluster a report is about, as a change ticket needs it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.secrecy import safe_text
from .._model.cluster import Cluster
from .._model.operation import INSTALLING
from .._model.run import Run


@dataclass(frozen=True)
class About:
    # What is not known is None or empty.
    name: str | None = None
    inventory: tuple[str, ...] = ()
    # The API servers' versions, of which there are several during an upgrade.
    present_versions: tuple[str, ...] = ()
    target_version: str | None = None


def _about(cluster: Cluster, run: Run, inventory: tuple[str, ...]) -> About:
    name = run.cluster_name()
    staying = (pod for host, pod in cluster.api_servers.items() if host not in run.operation.removed)
    versions = sorted({pod.version for pod in staying if pod.version})
    target = run.describe_target() if run.purpose in INSTALLING else None
    return About(name and safe_text(name), inventory, tuple(map(str, versions)), target)


def about_cluster(cluster: Cluster, run: Run, inventory_sources: Sequence[object]) -> About:
    inventory = tuple(safe_text(str(source)) for source in inventory_sources)
    about = isolated("naming the cluster", _about, cluster, run, inventory)
    return About(inventory=inventory) if isinstance(about, Unknown) else about
