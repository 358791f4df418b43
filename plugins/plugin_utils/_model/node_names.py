"""Which Node is which host."""

from __future__ import annotations

from collections.abc import Iterable

from .._base.errors import Unknown, attempted
from .cluster import Cluster
from .run import Run


def node_names(hosts: Iterable[str], cluster: Cluster, run: Run) -> dict[str, str]:
    """Return, for each of these hosts that has one, the name of its Node.

    A host is tried under the name that its kubelet has, the one that it would be given, and its own: first whole, then
    with a domain on one side only, and last as an address.
    """
    nodes = cluster.nodes if isinstance(cluster.nodes, dict) else {}
    by_short_name = {_short(name): name for name in nodes}
    by_address = {address: name for name, node in nodes.items() for address in node.addresses()}
    found = {}
    for host in hosts:
        read = cluster.read_hosts.get(host)
        names = [(read.kubelet.flag("hostname-override") or read.hostname).lower()] if read else []
        names.append(host.lower())
        if not any(name in nodes for name in names) and (host in run.all_nodes or host in run.operation.removed):
            planned = attempted(run.node_name, host)
            names += [] if isinstance(planned, Unknown) else [planned]
        candidates = [
            *(name for name in names if name in nodes),
            *(by_short_name[name] for name in names if name in by_short_name),
            *(_short(name) for name in names if _short(name) in nodes),
            *(by_address[name] for name in names if name in by_address),
        ]
        if candidates:
            found[host] = candidates[0]
    return found


def _short(name: str) -> str:
    return name if name.replace(".", "").isdigit() else name.partition(".")[0]
