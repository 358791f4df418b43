from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..._base.text import listed
from ..._model.check import Finding, check
from ...snapshot.snapshot import Data, Snapshot
from .common import data_at_risk, member_of, planned_members, unless_removing_a_node


@check(
    "encryption.not_mounted",
    "The file that the flag names lies within a mount of the API server's pod.",
    needs=[Data.OUTLOOK],
    blocks_when_unknown=data_at_risk,
)
def not_mounted(snapshot: Snapshot) -> Iterator[Finding]:
    for host, planned in planned_members(snapshot):
        path, now = planned.setup.config_path, member_of(snapshot, host).setup
        if path is None or planned.setup.host_path or (now and now.host_path):  # The last is encryption.flag_dropped.
            continue
        folder = posixpath.dirname(path)
        volume = f"- {{name: encryption, hostPath: {folder}, mountPath: {folder}, readOnly: true}}"
        if snapshot.operation.installer == "kubespray":
            fix = (
                "Mount its folder, and have an upgrade rewrite the static pod:\n  "
                f"apiserver_extra_volumes:\n    {volume}"
            )
        else:
            fix = (
                "Mount its folder in the static pod, and in kubeadm's ClusterConfiguration:\n  "
                f"apiServer:\n    extraVolumes:\n    {volume}"
            )
        yield Finding(
            unless_removing_a_node(snapshot),
            host,
            f"The API server will not start, because {path} is outside its pod's mounts.",
            [f"the pod mounts {listed(sorted({mount.path for mount in planned.setup.mounts})) or 'nothing'}"],
            fix,
        )
