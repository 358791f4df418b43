from __future__ import annotations

from ..._base.errors import Unknown
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import MIGRATE, encryption_check


def _evidence(member: ControlPlaneHost, wanted: bool) -> str:
    if not wanted or member.server.encrypts is False:
        return "the static pod and the running process differ in the encryption flag"
    if member.active_file is None:
        return "the file no longer exists"
    if member.server.loaded_digest:
        return "the hash that the server reports is not that of the file"
    return "the file was written after the server last read it; before Kubernetes 1.34, no hash tells if it differs"


@encryption_check(
    "encryption.not_loaded",
    "Each running API server has loaded the file that is on its disk.",
    needs=[Part.CONTROL_PLANE],
)
def not_loaded(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    yield from (gap for gap in cluster.missing_api_servers if gap.subject in cluster.control_plane)
    for member in cluster.installed:
        loaded, wanted = member.has_loaded_its_file(), bool(member.pod and member.pod.config_path)
        if loaded is None and wanted and not isinstance(member.active_file, Unknown):
            yield Unknown(member.server.problem or "its API server does not tell when it started", member.name)
        elif loaded is False:
            yield Finding(
                Severity.WARNING,
                member.name,
                "The encryption configuration changed after the API server loaded it, so its next restart runs a file "
                "that has never been tried.",
                [_evidence(member, wanted)],
                "If encryption.unreadable passed, restart these API servers one at a time. "
                f"If it did not, restart none, and follow its fix. {MIGRATE} does both.",
            )
