from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..._base.text import listed
from ..._model.check import check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding
from ..._model.run import Run
from .common import data_at_risk, member_of, planned_members, unless_removing_a_node


@check(
    "encryption.not_mounted",
    "The file that the flag names lies within a mount of the API server's pod.",
    needs=[Part.PREDICTED_ENCRYPTION],
    blocks_when_unknown=data_at_risk,
)
def not_mounted(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for host, planned in planned_members(cluster, run):
        path, now = planned.pod.config_path, member_of(cluster, run, host).pod
        if path is None or planned.pod.host_path or (now and now.host_path):  # The last is encryption.flag_dropped.
            continue
        folder = posixpath.dirname(path)
        volume = f"- {{name: encryption, hostPath: {folder}, mountPath: {folder}, readOnly: true}}"
        fix = run.advice.mount_in_api_server(volume)
        yield Finding(
            unless_removing_a_node(cluster, run),
            host,
            f"The API server will not start, because {path} is outside its pod's mounts.",
            [f"the pod mounts {listed(sorted({mount.path for mount in planned.pod.mounts})) or 'nothing'}"],
            fix,
        )
