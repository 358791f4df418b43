"""The lines of kubeadm's configuration file that say nothing of what is in effect.

No program reads that file while it runs. So after a migration or a move of the endpoint, which edit the static pods and
the certificates themselves, the file may lack what the cluster has.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._kube.addresses import normal_name
from ..._kube.config.documents import document_of
from ..._kube.documents import dig
from ..._kube.kubeadm_config import PROGRAMS
from ..._kube.static_pod import APISERVER
from ..._model.cluster import Cluster
from ..._model.plan import PlannedChange
from ..._model.rehearsal import Rehearsal
from ..configuration.api_names import api_certificate
from ..configuration.host_files import present_file
from ..configuration.static_pods import planned_pods
from ..trust.trust import present_graph

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")


def _changed_lines(diff: str) -> Iterator[tuple[str, int]]:
    """Yield each line that is added or removed, with its number on its own side, from 0."""
    numbers = {"-": 0, "+": 0}
    for line in diff.splitlines()[2:]:
        if hunk := _HUNK.match(line):
            numbers = {"-": int(hunk[1]) - 1, "+": int(hunk[2]) - 1}
        elif line.startswith(" "):
            numbers = {side: number + 1 for side, number in numbers.items()}
        elif line[:1] in numbers:
            yield line, numbers[line[0]]
            numbers[line[0]] += 1


def _settled_lines(text: str, names: set[str], mounts: set[tuple[str, str]]) -> set[int]:
    """Return the lines of these names and mounts, and of all flags, which are compared with the static pods."""
    document = document_of(text, "ClusterConfiguration")
    if document is None:
        return set()
    server = document.data.get("apiServer")
    settled: list[tuple[str | int, ...]] = [(section, "extraArgs") for section in PROGRAMS.values()]
    for index, name in enumerate(dig(server, "certSANs") or ()):
        if normal_name(str(name)) in names:
            settled.append(("apiServer", "certSANs", index))
    if all((dig(one, "hostPath"), dig(one, "mountPath")) in mounts for one in dig(server, "extraVolumes") or ()):
        settled.append(("apiServer", "extraVolumes"))
    return {number for path, lines in document.keys if path in settled for number in lines}


def unsettled_lines(cluster: Cluster, rehearsal: Rehearsal, host: str, change: PlannedChange) -> list[str]:
    """Return the added and removed lines of any file's change, but for those of kubeadm's that make no difference."""
    planned, settled = planned_pods(rehearsal, host).get(APISERVER), {}
    if planned and planned.path == change.target and host in cluster.api_servers:
        _path, leaf = api_certificate(present_graph(cluster).hosts.get(host))
        names = set(map(normal_name, leaf.sans or ())) if leaf else set()
        mounts = {(mount.host_path, mount.path) for mount in cluster.api_servers[host].mounts}
        settled["+"] = _settled_lines(planned.file.text, names, mounts)
        if isinstance(present := present_file(cluster, host, planned.path), str):
            # No run takes a name out of the certificate, but a mount that is to go has yet to go.
            settled["-"] = _settled_lines(present, names, set())
    return [line for line, number in _changed_lines(change.diff) if number not in settled.get(line[0], ())]
