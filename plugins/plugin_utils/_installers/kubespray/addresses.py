"""The addresses that Kubespray takes for a host: those that the inventory gives, or else its default routes'."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..._base.versions import Version
from ..._transport.fleet import HostFailure, Request

IDENTITY = Request("host_identity")
# Until then a kubelet gets an IPv6 address only from ip6.
# https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/network_facts/tasks/main.yaml
IPV6_FROM_ROUTE = Version(2, 28)


@dataclass(frozen=True)
class Family:
    own: str
    # The address at which other hosts reach it.
    access: str
    # Ansible's fact, and the same in the reply to IDENTITY.
    fact: str
    reply: str


IPV4 = Family("ip", "access_ip", "default_ipv4", "default_address")
IPV6 = Family("ip6", "access_ip6", "default_ipv6", "default_address6")


def route_facts(identity: Mapping[str, Any] | HostFailure) -> dict[str, Any]:
    """Return Ansible's facts on the default routes, as far as a host's reply to IDENTITY tells them."""
    if isinstance(identity, HostFailure):
        return {}
    return {it.fact: {"address": identity[it.reply]} for it in (IPV4, IPV6) if identity.get(it.reply)}


@dataclass(frozen=True)
class Addresses:
    # Reads one of the host's variables.
    value: Callable[[str], Any]
    ipv6_from_route: bool

    @property
    def families(self) -> list[Family]:
        """Return the families in which the kubelet gets an address, the main one first."""
        ipv6 = self.value("ipv6_stack") or self.value("enable_dual_stack_networks")
        found = [IPV4] if self.value("ipv4_stack") is not False else []
        return found + ([IPV6] if ipv6 and (self.ipv6_from_route or self.value(IPV6.own)) else [])

    @property
    def need_the_host(self) -> bool:
        return not all(self.value(family.own) for family in self.families)

    def own(self, identity: Mapping[str, Any] | HostFailure | None) -> list[str | None]:
        """Return the address in each family, or None where it is not known."""
        routes = identity if isinstance(identity, Mapping) else {}
        found = (self.value(family.own) or routes.get(family.reply) for family in self.families)
        return [str(address) if address else None for address in found]

    def access(self, identity: Mapping[str, Any] | HostFailure | None) -> str | None:
        """Return the address at which other hosts call this one."""
        for family, own in zip(self.families, self.own(identity)):
            return str(self.value(family.access) or own or "") or None
        return None
