"""The hosts whose requests may be approved, and the way to the API."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..._ansible.ansible_private import AnsibleRun
from ..._base.errors import Refusal
from ..._installers.context import RunContext
from ..._kube.addresses import address_in, is_local
from ..._transport.fleet import HostFailure, Request
from .identity import InventoryHost

# Where a bootstrapping kubelet keeps its key until the certificate comes.
OPENSHIFT_KEYS = "/etc/origin/node/certificates/kubelet-client.key*"
SECONDS = 60


class ClusterHosts:
    def __init__(self, run: AnsibleRun, task_variables: Mapping[str, Any]) -> None:
        self._run = run
        self.site = site = RunContext(run, task_variables, after_the_run=True)
        self.fleet, self.settings, self._installer = site.fleet, site.settings, site.installer
        # For one module run. A short belay_timeout is meant for waits, and must not cut a change off.
        self.seconds = max(site.settings.timeout(SECONDS), SECONDS)
        self.openshift = site.installer.is_openshift
        self._gateways = [host for host in site.installer.control_plane if host not in site.lost]
        if not self._gateways:
            raise Refusal("The inventory has no control-plane host that is not lost, so the API cannot be asked.")

    def call(self, kind: type[Request], operation: str, **arguments: Any) -> Any:
        """Through the first control-plane host that can, which is then tried first."""
        failures = []
        for host in list(self._gateways):
            kubeconfig = self._installer.kubeconfig_path(host)
            request = kind(operation, server={"kubeconfig": kubeconfig}, **arguments)
            try:
                return self.fleet.call(host, request, self.seconds)
            except HostFailure as failure:
                failures.append(failure)
                self._gateways = [*(other for other in self._gateways if other != host), host]
        raise min(failures, key=lambda failure: failure.kind not in ("refused", "unreachable"))

    def _value(self, host: str, name: str) -> Any:
        """Return None for what cannot be resolved: less evidence approves less."""
        return self._installer.variables.value_or(name, host=host) or None

    def _known(self, host: str, in_run: bool) -> InventoryHost:
        settings = self.site.settings_of(host)
        given = [self._value(host, name) for name in self._installer.address_variables]
        reached_at = self._value(host, "ansible_host")
        # On loopback, it is the near end of a tunnel.
        given += [] if address_in(reached_at) and is_local(str(reached_at).strip()) else [reached_at]
        given += settings["belay_node_sans"]
        node = settings["belay_node_name"] or self._installer.node_name(host)
        name = str(node).strip().lower() if node else None
        return InventoryHost(
            host, name, tuple(map(str, filter(None, given))), host in self._installer.control_plane, in_run
        )

    def from_inventory(self) -> dict[str, InventoryHost]:
        in_run = self._run.hosts_within_limit() - set(self.site.lost)
        members = [*self._installer.control_plane, *self.site.all_nodes()]
        return {host: self._known(host, host in in_run) for host in members}

    def asked(self, hosts: Sequence[InventoryHost]) -> list[InventoryHost]:
        """Hosts that are lost or outside --limit are not asked, but what the inventory gives them stays theirs."""
        request = Request("host_identity", key_files=OPENSHIFT_KEYS if self.openshift else None)
        replies = self.fleet.ask({it.host: [request] for it in hosts if it.in_run}, self.seconds)
        said = {host: reply.reason if isinstance(reply, HostFailure) else reply for host, (reply,) in replies.items()}
        return [replace(host, said=said.get(host.host, host.said)) for host in hosts]

    def identify(self) -> list[InventoryHost]:
        return self.asked(list(self.from_inventory().values()))
