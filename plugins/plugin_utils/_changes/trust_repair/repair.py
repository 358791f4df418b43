"""One run of repair_trust: the nodes one at a time, then OpenShift's serving Secrets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..._analysis.trust.graph import Graph, graph_of
from ..._base.errors import Refusal, Unknown
from ..._base.text import listed, unique
from ..._model.trust import HostTrust
from ..._observe.certificate_layouts import certificate_rounds
from ..._observe.certificates import finish_rounds, secret_path
from ..engine.narration import Narrator
from ..engine.waiting import SHOWN_AT_MOST, TIMEOUT
from ..serving_certs.hosts import ClusterHosts
from .nodes import NodeExecutor
from .planner import NodePlanner, NodeRepair, graphs_for
from .secrets import SecretRenewal


class Repair:
    def __init__(self, hosts: ClusterHosts, narrator: Narrator) -> None:
        self._hosts, self._context, self._narrator = hosts, hosts.context, narrator
        self._timeout = hosts.settings.timeout(TIMEOUT)
        installer, lost = self._context.installer, self._context.lost
        self._nodes = [host for host in installer.operation.nodes if host not in lost]
        masters = [host for host in installer.control_plane if host not in lost]
        found = self._read(unique([*masters, *self._nodes]))
        if unread := [found[host] for host in masters if isinstance(found[host], Unknown)]:
            raise Refusal(f"{unread[0]}. Nothing was changed. If it is gone for good, add it to belay_lost_hosts.")
        self._graph = graph_of(found, hosts.openshift)
        if not self._graph.masters:
            raise Refusal("No control-plane host has an API server's configuration that can be read.")
        self.result: dict[str, Any] = {"changed": False, "nodes": [], "secrets": []}

    def _read(self, hosts: Sequence[str]) -> Mapping[str, HostTrust | Unknown]:
        rounds = certificate_rounds(self._context.installer, hosts, self._context.installer.control_plane)
        return finish_rounds(self._context.fleet, rounds, self._hosts.seconds)

    def _read_again(self, host: str) -> Graph:
        found = self._read([host])[host]
        if isinstance(found, Unknown):
            raise Refusal(f"{found}. No other node was touched.")
        return self._graph.with_hosts(found)

    def _say(self, text: str) -> None:
        self._narrator.say(text, indent=4)

    def _plan(self, executor: NodeExecutor) -> tuple[list[NodeRepair], list[str]]:
        """Return the repairs, and what cannot be repaired, which does not hold up the rest."""
        graphs, repairs, obstacles = graphs_for(self._graph), [], [f"{gap}." for gap in self._graph.gaps]
        for host in (host for host in self._nodes if host in self._graph.hosts):
            try:
                if repair := NodePlanner(graphs, host).plan(member=host in self._context.installer.control_plane):
                    executor.require_token(repair)
                    repairs.append(repair)
            except Refusal as refusal:
                obstacles.append(str(refusal))
        return repairs, obstacles

    def run(self, check_mode: bool) -> str:
        executor = NodeExecutor(self._hosts, self._graph, self._read_again, self._timeout, self._say)
        repairs, obstacles = self._plan(executor)
        for repair in repairs:
            if repair.restarts:  # Refuse before the first change if a kubelet cannot be restarted.
                executor.restart_request(repair.host.name)
        for repair in repairs:
            self._narrator.say(f"{repair.host.name}: {'; '.join(repair.causes)}")
            for step in repair.steps:
                self._say(f"- {step}")
            self.result["changed"] = True
            backup = None if check_mode else executor.run(repair)
            self.result["nodes"].append({"host": repair.host.name, "causes": repair.causes, "backup": backup})
        if self._hosts.openshift:
            obstacles += self._renew_secrets(check_mode)
        counts = {kind: len(self.result[kind]) for kind in ("nodes", "secrets")}
        done = f"{'Would repair' if check_mode else 'Repaired'} {counts['nodes']} of {len(self._nodes)} nodes"
        done += f", and {counts['secrets']} serving Secrets." if self._hosts.openshift else "."
        if obstacles:
            for obstacle in obstacles[SHOWN_AT_MOST:]:
                self._narrator.say(obstacle)
            more = " The rest are listed above." if len(obstacles) > SHOWN_AT_MOST else ""
            raise Refusal(f"{done} Not all is well: {' '.join(obstacles[:SHOWN_AT_MOST])}{more}")
        return done

    def _renew_secrets(self, check_mode: bool) -> list[str]:
        renewal = SecretRenewal(self._hosts, self._graph, self._timeout, self._say)
        for secret in renewal.plan():
            self._narrator.say(f"{secret_path(secret)}: have it issued again, and restart its pods one at a time")
            self.result["changed"] = True
            if not check_mode:
                renewal.renew(secret)
            self.result["secrets"].append(f"{secret['namespace']}/{secret['name']}")
        return [f"Restart {listed(renewal.left)} yourself: nothing would create them again."] if renewal.left else []
