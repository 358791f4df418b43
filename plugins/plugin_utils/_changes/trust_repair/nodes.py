"""Repairs one node, and proves that it has recovered."""

from __future__ import annotations

import base64
import contextlib
import secrets
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

import yaml

from ....module_utils._portable.host import COMMAND_SECONDS
from ....module_utils._portable.paths import UNFINISHED_NODE
from ..._analysis.serving.progress import Awaited
from ..._analysis.serving.state import ServingState, query
from ..._analysis.trust.graph import Graph
from ..._base.errors import Refusal
from ..._kube.addresses import normal_name
from ..._kube.approver.rules import NODE_PREFIX
from ..._kube.documents import condition_of, dig, is_ready
from ..._kube.openshift import MASTER
from ..._kube.x509.certificates import rfc3339, seconds_of
from ..._transport.fleet import Change, HostFailure, Request
from ..engine.narration import Progress
from ..engine.programs import NODE_LEASES
from ..engine.waiting import GRACE, Waiter
from ..serving_certs.approval import approve
from ..serving_certs.hosts import ClusterHosts
from ..serving_certs.identity import HostRegister
from ..serving_certs.policy import ApprovalPolicy, Rejoining, subject_node
from .planner import NodePlanner, NodeRepair, graphs_for

TOKEN_MARGIN = 600
SECRETS = "/api/v1/namespaces/kube-system/secrets"
# kubeadm lets this group ask for a node's certificate.
GROUP = "system:bootstrappers:kubeadm:default-node-token"


@dataclass(frozen=True)
class BootstrapCredentials:
    token: str
    # Set where nobody else has the token, so that a request under this name can only be the node's.
    user: str = ""

    def kubeconfig(self, server: str, authorities: str) -> str:
        cluster = {"server": server, "certificate-authority-data": base64.b64encode(authorities.encode()).decode()}
        return yaml.safe_dump(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "clusters": [{"name": "cluster", "cluster": cluster}],
                "users": [{"name": "bootstrap", "user": {"token": self.token}}],
                "contexts": [{"name": "bootstrap", "context": {"cluster": "cluster", "user": "bootstrap"}}],
                "current-context": "bootstrap",
            }
        )


@contextlib.contextmanager
def bootstrap_token(call: Callable[..., Any], node: str, expires: float) -> Iterator[BootstrapCredentials]:
    """Create a token for one node. It is deleted afterwards, and runs out by itself if this run dies."""
    characters = "".join(secrets.choice(string.ascii_lowercase + string.digits) for _each in range(22))
    public, private = characters[:6], characters[6:]
    name = f"bootstrap-token-{public}"
    data = {
        "description": f"belay.k8s.repair_trust, for {node}",
        "token-id": public,
        "token-secret": private,
        "expiration": rfc3339(expires),
        "usage-bootstrap-authentication": "true",
        "auth-extra-groups": GROUP,
    }
    secret = {"metadata": {"name": name}, "type": "bootstrap.kubernetes.io/token", "stringData": data}
    call(Change, "api_send", method="POST", path=SECRETS, body=secret, tolerated=[409])
    try:
        yield BootstrapCredentials(f"{public}.{private}", f"system:bootstrap:{public}")
    finally:
        with contextlib.suppress(HostFailure):
            call(Change, "api_send", method="DELETE", path=f"{SECRETS}/{name}", tolerated=[404])


class NodeExecutor:
    def __init__(
        self, hosts: ClusterHosts, graph: Graph, read_again: Callable[[str], Graph], timeout: float, say: Progress
    ) -> None:
        self._hosts, self._graph, self._read_again, self._timeout, self._say = hosts, graph, read_again, timeout, say
        self._fleet, self._known = hosts.fleet, hosts.from_inventory()

    def _state(self) -> ServingState:
        return ServingState.of(self._hosts.call(Request, "serving_state", **query([], None)))

    def node_of(self, repair: NodeRepair, state: ServingState) -> str:
        host = repair.host
        names = [self._known[host.name].node, normal_name(host.name), host.hostname]
        leaves = (host.pem(pair.certificate).leaf for pair in host.all_pairs)
        names += [leaf.common_name[len(NODE_PREFIX) :] for leaf in leaves if leaf and NODE_PREFIX in leaf.common_name]
        return next((name for name in names if name and name in state.nodes), names[0] or host.hostname or host.name)

    def restart_request(self, host: str) -> Change:
        """Return the request that restarts the kubelet. Refuse if there is no way to do that."""
        settings = self._hosts.context.settings_of(host)
        command = settings["belay_kubelet_restart_command"]
        if not command and settings["belay_root"] != "/":
            raise Refusal(
                f"{host} has a belay_root, so systemctl would miss its kubelet. Set belay_kubelet_restart_command."
            )
        service = "" if command else self._hosts.context.installer.kubelet_service(host)
        return Change("restart_kubelet", service=service, command=command)

    @contextlib.contextmanager
    def _credentials(self, repair: NodeRepair, node: str) -> Iterator[BootstrapCredentials | None]:
        if not repair.bootstrap_from:
            yield None
        elif self._graph.openshift:
            yield self._shared_token(repair)
        else:
            master = self._graph.masters[0].name  # For its clock: the earlier nodes may have taken hours.
            expires = self._read_again(master).hosts[master].clock + self._timeout + TOKEN_MARGIN
            with bootstrap_token(self._hosts.call, node, expires) as credentials:
                yield credentials

    def require_token(self, repair: NodeRepair) -> None:
        if self._graph.openshift and repair.bootstrap_from and repair.host.pem(repair.kubelet.bootstrap).problem:
            self._shared_token(repair)

    def _shared_token(self, repair: NodeRepair) -> BootstrapCredentials | None:
        """Return the masters' bootstrap token, or None where only the node itself has one."""
        path = f"{MASTER}/bootstrap.kubeconfig"
        for master in (master for master in self._graph.masters if master.kubeconfig(path)):
            with contextlib.suppress(HostFailure):
                if token := self._fleet.call(master.name, Change("kubeconfig_token", path=path), self._hosts.seconds):
                    return BootstrapCredentials(token)
        if repair.host.pem(repair.kubelet.bootstrap).problem:
            raise Refusal(
                f"{repair.host.name} must bootstrap again, but neither it nor a master has a token in {path}."
            )
        return None

    def _edit(self, repair: NodeRepair, credentials: BootstrapCredentials | None) -> str:
        host, bootstrap = repair.host, repair.kubelet.bootstrap
        write, embed = dict(repair.write), dict.fromkeys(repair.embed, repair.authorities)
        if credentials:
            write[bootstrap] = credentials.kubeconfig(repair.bootstrap_from, repair.authorities)
        elif repair.bootstrap_from:
            embed[bootstrap] = repair.authorities
        touched = [*write, *embed, *repair.copy.values(), *repair.remove]
        expected = {path: host.files[path].digest for path in touched if path in host.files}
        edit = Change("edit_node", expected=expected, write=write, copy=repair.copy, embed=embed, remove=repair.remove)
        return self._fleet.call(host.name, edit, self._hosts.seconds)

    def run(self, repair: NodeRepair) -> str:
        """Repair the node, and return the backup's path."""
        host, state = repair.host.name, self._state()
        node = self.node_of(repair, state)
        with self._credentials(repair, node) as credentials:
            backup = self._edit(repair, credentials)
            self._say(f"Backup: {host}:{backup}")
            if repair.restarts:
                self._restart(repair, node, state, credentials.user if credentials else "", backup)
        spent = [repair.kubelet.bootstrap] if repair.kubelet.bootstrap and not self._graph.openshift else []
        bootstrapped = repair.kubelet.kubeconfig in repair.awaited
        self._fleet.call(host, Change("finish_node", remove=spent if bootstrapped else []), self._hosts.seconds)
        return backup

    def _restart(self, repair: NodeRepair, node: str, before: ServingState, user: str, backup: str) -> None:
        host, rejoining = repair.host.name, Rejoining(frozenset(request.name for request in before.requests), user)
        started = self._fleet.call(host, self.restart_request(host), self._hosts.seconds + COMMAND_SECONDS)
        since = started if before.is_ready(node) else 0
        waiter = Waiter(self._timeout, GRACE, self._say)
        ending = waiter.wait(lambda: [*self._approve(host, node, rejoining), *self._awaited(repair, node, since)])
        if ending.cause:
            first = repair.host.unfinished.get(UNFINISHED_NODE, {}).get("backup")
            older = f", do the same with each older one back to {first}" if first else ""
            raise Refusal(
                f"{host} has not recovered, so no other node was touched. {ending.message} Its kubelet's log "
                f"has the cause. Run this again. Or, to put its files back, run `tar -C / -xf {backup}`"
                f"{older}, restart the kubelet, and remove {UNFINISHED_NODE}."
            )

    def _approve(self, host: str, node: str, rejoining: Rejoining) -> Iterator[Awaited]:
        state = self._state()
        pending = [csr for csr in state.requests if csr.is_pending and node in (csr.node, subject_node(csr))]
        if not pending:
            return
        known = [replace(other, in_run=False) for other in self._known.values() if other.host != host]
        known += self._hosts.with_identities([replace(self._known[host], node=node)])
        policy = ApprovalPolicy(HostRegister(known, state), state, joining_clients=True, rejoining=rejoining)
        judged = [(request, policy.objections(request)) for request in pending]
        for name, problem in approve(self._hosts.call, [request for request, reasons in judged if not reasons]).items():
            yield Awaited(node, f"{name}: {problem or 'approved'}")
        for request, reasons in judged:
            if reasons and request.name not in rejoining.earlier:
                self._say(f"Left pending: {request.name}: {'; '.join(reasons)}")

    def _awaited(self, repair: NodeRepair, node: str, since: float) -> Iterator[Awaited]:
        """Yield what the node still lacks. Ready needs a heartbeat since the restart: it outlasts a dead kubelet."""
        name = quote(node, safe="")
        found = self._hosts.call(Request, "api_get", path=f"/api/v1/nodes/{name}") or {}
        ready, beat = is_ready(found), seconds_of(condition_of(found, "Ready").get("lastHeartbeatTime"))
        if ready and beat < since:
            lease = self._hosts.call(Request, "api_get", path=f"{NODE_LEASES}/{name}")
            beat = seconds_of(dig(lease, "spec", "renewTime"))
        if not ready or beat < since:
            yield Awaited(node, "its kubelet has not reported Ready since its restart")
            return
        graph = self._read_again(repair.host.name)
        left = NodePlanner(graphs_for(graph), repair.host.name).plan(resuming=False)
        if left:
            yield from (Awaited(node, cause) for cause in left.causes)
        host = graph.hosts[repair.host.name]
        yield from (Awaited(node, f"{path} has not come back") for path in repair.awaited if host.pem(path).absent)
