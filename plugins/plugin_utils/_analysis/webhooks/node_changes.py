"""Which nodes a run adds, drains and removes."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..._kube.admission.model import Node, NodeChanges
from ..._model.operation import Operation, Tags

JOINS = ("cluster", "scale", "recover")
CONTROL_PLANE_LABEL = "node-role.kubernetes.io/control-plane"
# For a join whose host is not known, or has a name that no Node can have.
UNNAMED = "belay-probe"
_NODE_NAME = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")


@dataclass(frozen=True)
class Intention:
    """The run in the inventory's terms."""

    operation: Operation
    # Control-plane hosts without an API server.
    new_members: Sequence[str] = ()
    # Those with one.
    installed: Sequence[str] = ()
    lost: Sequence[str] = ()
    drains: bool = True
    # Whether an upgrade covers the nodes that the operation does not name, too.
    every_node: bool = False
    node_name: Callable[[str], str] = str


def _short(name: str) -> str:
    return name if name.replace(".", "").isdigit() else name.partition(".")[0]


def _spared(intention: Intention, run_joins: bool, removes_the_living: bool) -> str:
    operation = intention.operation
    if operation.name == "recover":
        return "the run recovers the control plane"
    if operation.name == "remove_node" and operation.removed and not removes_the_living:
        return "the run removes only dead hosts"
    if operation.name == "cluster" and intention.lost and not run_joins:
        return "the run adds no host, and may be removing the lost ones"
    if operation.name != "verify" and operation.tags.only != Tags().only:
        return "with --tags, the run may not make this request"
    return ""


def _half_joined(installed: Mapping[str, str], nodes: Sequence[Node]) -> list[str]:
    """Hosts whose join failed: an API server, but no Node. That shows only where the others' names are understood."""
    registered = {node.name for node in nodes if node.ready and CONTROL_PLANE_LABEL in node.labels}
    if not registered or not registered <= set(installed.values()):
        return []
    names = {node.name for node in nodes}
    return [host for host, name in installed.items() if name not in names]


def plan_run(intention: Intention, nodes: Sequence[Node], registers_locally: bool) -> NodeChanges:
    operation = intention.operation
    members = frozenset(node.name for node in nodes)
    known = {alias: node.name for node in nodes for alias in (*node.addresses, _short(node.name))}
    known.update({node.name: node.name for node in nodes})

    def named(host: str) -> str:
        if host in known:
            return known[host]
        name = intention.node_name(host).lower()
        if name not in known and _short(name) in members:
            return _short(name)
        return known.get(name) or (name if _NODE_NAME.fullmatch(name) else UNNAMED)

    lost, removed = frozenset(map(named, intention.lost)), frozenset(map(named, operation.removed))
    living = frozenset(node.name for node in nodes if node.ready) - lost - set(map(named, operation.wiped))
    hosts = [named(host) for host in operation.nodes if host not in intention.lost]
    new_servers: tuple[str, ...] = ()
    joining: tuple[str, ...] = ()
    if operation.name in JOINS:
        if (operation.installer, operation.name) != ("kubespray", "scale"):
            installed = {host: named(host) for host in intention.installed}
            waiting = [*intention.new_members, *_half_joined(installed, nodes)]
            new_servers = tuple(named(host) for host in waiting if host not in operation.outside_limit)
        # A host whose Node is not ready may have been reinstalled.
        joining = tuple(dict.fromkeys([*new_servers, *(name for name in hosts if name not in living)]))
    upgraded = members if intention.every_node else members.intersection(hosts)
    return NodeChanges(
        operation.name,
        joining=joining or ((UNNAMED,) if operation.name == "scale" else ()),
        new_servers=new_servers,
        drained=upgraded if operation.name == "upgrade" and intention.drains else removed,
        removed=removed,
        lost=lost,
        has_room=len(living - removed) > (0 if removed else 1),
        registers_locally=registers_locally,
        spared=_spared(intention, bool(joining), bool(removed & living)),
    )
