from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._portable.paths import JOURNAL
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost, HostFile
from ..._model.finding import Finding
from ..._model.run import Run
from .common import MIGRATE, data_at_risk, encryption_check, unless_removing_a_node


@encryption_check(
    "encryption.migration_unfinished",
    "No encryption migration is running or interrupted.",
    needs=[Part.CONTROL_PLANE],
    blocks_when_unknown=data_at_risk,
)
def migration_unfinished(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for member in cluster.control_plane.values():
        if not isinstance(member, ControlPlaneHost):
            continue
        evidence = [f"{JOURNAL} exists"] * member.has_migration_journal
        evidence += [
            f"{path} is an intermediate file"
            for path, file in member.files.items()
            if isinstance(file, HostFile) and file.config.mid_migration
        ]
        if evidence:
            yield Finding(
                unless_removing_a_node(cluster, run),
                member.name,
                "An encryption migration is unfinished, and an installer could drop a key that the data still needs.",
                evidence,
                f"Wait for it or, if it was interrupted, run {MIGRATE} again: it goes on from where it stopped.",
            )
