"""The hosts whose requests may be approved, and the way to the API."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..._analysis.serving.progress import Awaited, awaited_in, restarts
from ..._analysis.serving.state import ServingState, query
from ..._ansible.ansible_private import AnsibleRun
from ..._installers.context import RunContext
from ..._kube.addresses import address_in, is_local
from ..._kube.workload import Workload, workload_query
from ..._transport.fleet import HostFailure, Request
from ..engine.api import ApiHosts
from ..engine.waiting import Waiter
from .identity import InventoryHost

# Where a bootstrapping kubelet keeps its key until the certificate comes.
OPENSHIFT_KEYS = "/etc/origin/node/certificates/kubelet-client.key*"
SECONDS = 60


class ClusterHosts:
    def __init__(self, run: AnsibleRun, task_variables: Mapping[str, Any]) -> None:
        self._run = run
        self.context = context = RunContext(run, task_variables, after_the_run=True)
        self.fleet, self.settings, self._installer = context.fleet, context.settings, context.installer
        # For one module run. A short belay_timeout is meant for waits, and must not cut a change off.
        self.seconds = max(context.settings.timeout(SECONDS), SECONDS)
        self.openshift = context.installer.is_openshift
        self.call = ApiHosts(context, self.fleet, self.seconds).call

    def _value(self, host: str, name: str) -> Any:
        """Return None for what cannot be resolved: less evidence approves less."""
        return self._installer.variables.value_or(name, host=host) or None

    def _inventory_host(self, host: str, in_run: bool) -> InventoryHost:
        settings = self.context.settings_of(host)
        given = [self._value(host, name) for name in self._installer.address_variables]
        reached_at = self._value(host, "ansible_host")
        # On loopback, it is the near end of a tunnel.
        if not (address_in(reached_at) and is_local(str(reached_at).strip())):
            given.append(reached_at)
        given += settings["belay_node_sans"]
        node = settings["belay_node_name"] or self._installer.node_name(host)
        name = str(node).strip().lower() if node else None
        values = tuple(str(value) for value in given if value)
        return InventoryHost(host, name, values, host in self._installer.control_plane, in_run)

    def from_inventory(self) -> dict[str, InventoryHost]:
        in_run = self._run.hosts_within_limit() - set(self.context.lost)
        members = [*self._installer.control_plane, *self.context.all_nodes()]
        return {host: self._inventory_host(host, host in in_run) for host in members}

    def with_identities(self, hosts: Sequence[InventoryHost]) -> list[InventoryHost]:
        """Add what each host says it is. One that is lost or outside --limit keeps only what the inventory gives it."""
        request = Request("host_identity", key_files=OPENSHIFT_KEYS if self.openshift else None)
        replies = self.fleet.ask({host.host: [request] for host in hosts if host.in_run}, self.seconds)
        found = {host: reply.reason if isinstance(reply, HostFailure) else reply for host, (reply,) in replies.items()}
        return [replace(host, reported_identity=found.get(host.host, host.reported_identity)) for host in hosts]

    def identify(self) -> list[InventoryHost]:
        return self.with_identities(list(self.from_inventory().values()))


class Watch:
    def __init__(
        self,
        call: Callable[[Request], Any],
        waiter: Waiter,
        nodes: Sequence[str] | None,
        approver: str | None,
        namespace: str | None,
    ) -> None:
        self._call, self._waiter, self._nodes, self._approver = call, waiter, nodes, approver
        self._query = query(nodes, approver, namespace)
        self._excused: dict[str, int] = {}
        self.state: ServingState | None = None

    def look(self) -> list[Awaited]:
        self.state = state = ServingState.of(self._call(Request("serving_state", server={}, **self._query)))
        if self._waiter.is_recovering:
            self._excused = restarts(state)
        return awaited_in(state, self._nodes, self._workloads, self._excused if self._approver else None)

    def _workloads(self) -> list[Workload]:
        return [
            Workload(kind, item)
            for kind in ("DaemonSet", "Deployment")
            for item in self._call(Request("list_workloads", server={}, **workload_query(kind)))
        ]
