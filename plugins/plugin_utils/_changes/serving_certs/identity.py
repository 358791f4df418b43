"""Which names and addresses are whose. The inventory is trusted; a host's word counts unless it is another's."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..._analysis.serving.state import ServingState
from ..._kube.addresses import address_in, is_local, normal_name

# A certificate for one of these would pass for the API server or a Service.
_RESERVED = re.compile(r"localhost(\..*)?|kubernetes(\.default(\..*)?)?|openshift(\.default(\..*)?)?|.*\.svc(\..*)?")
_NAME = re.compile(r"[a-z0-9]([a-z0-9._-]*[a-z0-9])?")


@dataclass(frozen=True)
class InventoryHost:
    """One host of the inventory."""

    host: str
    # Its Node's name, where the inventory settles it. Otherwise it is the host's name there, or its own.
    node: str | None = None
    # Names and addresses, from the inventory.
    given: tuple[str, ...] = ()
    control_plane: bool = False
    in_run: bool = True
    # The reply to host_identity, or why there is none.
    reported_identity: Mapping[str, Any] | str = "it was not asked"

    @property
    def inventory_values(self) -> set[str]:
        return {normal_name(value) for value in (self.host, self.node or self.host, *self.given)}

    @property
    def hostname(self) -> str:
        return "" if isinstance(self.reported_identity, str) else normal_name(self.reported_identity["hostname"])

    @property
    def own_values(self) -> set[str]:
        if isinstance(self.reported_identity, str):
            return set()
        values = (self.hostname, *self.reported_identity["aliases"], *self.reported_identity["addresses"])
        return {normal_name(value) for value in values if value}


class HostRegister:
    def __init__(self, hosts: Sequence[InventoryHost], state: ServingState) -> None:
        self.hosts, self._api_server = hosts, state.api_server_names
        self._by_inventory: dict[str, list[InventoryHost]] = {}
        self._by_hosts: dict[str, list[InventoryHost]] = {}
        self._by_nodes: dict[str, list[str]] = {}
        self._by_node_name: dict[str, list[InventoryHost]] = {}
        for host in hosts:
            self._by_node_name.setdefault(normal_name(host.node or host.host), []).append(host)
            for value in host.inventory_values:
                self._by_inventory.setdefault(value, []).append(host)
            for value in host.own_values:
                self._by_hosts.setdefault(value, []).append(host)
        for node in state.nodes:
            csr = state.expected_csr(node)
            for value in (node, *csr.names, *csr.addresses):
                self._by_nodes.setdefault(normal_name(value), []).append(node)

    def host_of(self, node: str) -> InventoryHost | str:
        """Return the host that is this node, or a text that says why there is none."""
        by_own_name = [host for host in self._by_hosts.get(node, []) if host.node is None and host.hostname == node]
        found = self._by_node_name.get(node) or by_own_name
        if len(found) > 1:
            return f"{found[0].host} and {found[1].host} both have the name {node}"
        return found[0] if found else f"no host of the inventory is the node {node}"

    def objection(self, host: InventoryHost, node: str, given: str) -> str | None:
        """Return why this name or address may not be in the node's certificate, or None if it may."""
        value = normal_name(given)
        if not address_in(value) and (_RESERVED.fullmatch(value) or not _NAME.fullmatch(given.lower())):
            return f"{given} is never a node's name"
        others = [other.host for other in self._by_inventory.get(value, []) if other is not host]
        if others and value != normal_name(host.node or host.host):
            return f"the inventory gives {given} for {others[0]}"
        if value in host.inventory_values:
            return None
        if value not in host.own_values:
            reported = host.reported_identity
            silent = f" ({host.host} said nothing: {reported})" if isinstance(reported, str) else ""
            return f"neither the inventory nor the host gives {given} for {host.host}{silent}"
        return self._doubt(host, node, value)

    def _doubt(self, host: InventoryHost, node: str, value: str) -> str | None:
        """Return why the host's own word is not enough. Whoever has its kubelet's key may well be its root."""
        if address_in(value) and is_local(value):
            return f"{value} is every host's address"
        others = [other.host for other in self._by_hosts[value] if other is not host]
        # A Node's status never speaks for a request, but may speak against one.
        others += [name for name in self._by_nodes.get(value, []) if name != node]
        if others:
            return f"{others[0]} claims {value} too, and the inventory does not say whose it is"
        if not host.control_plane and self._api_server is None:
            return f"only the host gives {value}, and the API server's own names could not be read"
        if not host.control_plane and value in map(normal_name, self._api_server or ()):
            return f"{value} is in the API server's certificate"
        return None
