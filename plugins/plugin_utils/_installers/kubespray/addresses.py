"""The addresses that Kubespray takes for a host: those that the inventory gives, or else its default routes'.

https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/network_facts/tasks/main.yaml
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..._base.errors import Unknown
from ..._model.host import Routes
from ..._model.run import Run
from ..._model.snapshot.evidence import Evidence


@dataclass(frozen=True)
class HostAddresses:
    # Reads one of the host's variables.
    value: Callable[[str], Any]
    routes: Routes | Unknown | None
    ipv6_from_route: bool

    @property
    def _suffixes(self) -> list[str]:
        """Return what follows `ip` in the variable of each address family that the kubelet gets, the main first."""
        suffixes = [] if self.value("ipv4_stack") is False else [""]
        has_ipv6 = self.value("ipv6_stack") or self.value("enable_dual_stack_networks")
        return [*suffixes, "6"] if has_ipv6 and (self.ipv6_from_route or self.value("ip6")) else suffixes

    @property
    def need_routes(self) -> bool:
        return not all(self.value(f"ip{suffix}") for suffix in self._suffixes)

    @property
    def own(self) -> list[str | None]:
        """Return the address in each family, or None where it is not known."""
        routes = self.routes if isinstance(self.routes, Routes) else Routes()
        found = (self.value(f"ip{suffix}") or (routes.ipv6 if suffix else routes.ipv4) for suffix in self._suffixes)
        return [str(address) if address else None for address in found]

    @property
    def access(self) -> str | None:
        """Return the address at which other hosts call this one."""
        if not self._suffixes:
            return None
        return str(self.value(f"access_ip{self._suffixes[0]}") or self.own[0] or "") or None


def host_addresses(run: Run, host: str, value: Callable[[str], Any]) -> HostAddresses:
    from_route = run.fact("ipv6_from_route") and Evidence.IPV6_ROUTES not in run.cluster.lacks
    return HostAddresses(value, run.cluster.routes.get(host), from_route)
