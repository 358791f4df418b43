"""The way of a change to the API: through whichever control-plane host can reach it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._base.errors import Refusal
from ..._installers.context import RunContext
from ..._transport.fleet import Fleet, HostFailure, Request


class ApiHosts:
    def __init__(self, context: RunContext, fleet: Fleet, timeout: float) -> None:
        self._installer, self._fleet, self._timeout = context.installer, fleet, timeout
        self._hosts = [host for host in context.installer.control_plane if host not in context.lost]
        self._servers: Mapping[str, Mapping[str, Any]] = {}
        if not self._hosts:
            raise Refusal("The inventory has no control-plane host that is not lost, so the API cannot be asked.")

    def use_own_servers(self, servers: Mapping[str, Mapping[str, Any]]) -> None:
        """Ask each of these hosts' own API server from now on. The endpoint in its kubeconfig may be dead."""
        self._hosts, self._servers = list(servers), servers

    def call(self, kind: type[Request], operation: str, **arguments: Any) -> Any:
        """Send a request through the first control-plane host that can, which is then tried first."""
        failures = []
        for host in list(self._hosts):
            server = self._servers.get(host) or {"kubeconfig": self._installer.kubeconfig_path(host)}
            request = kind(operation, server=server, **arguments)
            try:
                return self._fleet.call(host, request, self._timeout)
            except HostFailure as failure:
                if failure.kind == "locked":
                    raise
                failures.append(failure)
                self._hosts = [*(other for other in self._hosts if other != host), host]
        raise min(failures, key=lambda failure: failure.kind not in ("refused", "unreachable"))
