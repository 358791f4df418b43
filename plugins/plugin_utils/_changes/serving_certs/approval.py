"""One round of approve_serving_certs: judge what is pending, approve what passes, see what is still awaited."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..._analysis.serving.progress import Awaited, awaited_nodes, unsigned
from ..._analysis.serving.state import CertificateStatus, ServingState, query
from ..._kube.approver.request import SigningRequest
from ..._transport.fleet import Change, Request
from .identity import HostRegister, InventoryHost
from .policy import ApprovalPolicy, subject_node

MESSAGE = "belay.k8s found every name and address to be this node's own."
FIX = "If a name or address is rightly the node's, add it to the host's belay_node_sans."


def described(request: SigningRequest) -> dict[str, Any]:
    csr = request.expected_csr
    return {
        "name": request.name,
        "requester": request.requester,
        "node": request.node or subject_node(request),
        "sans": [*csr.names, *csr.addresses] if csr else [],
    }


def approve(call: Callable[..., Any], requests: Sequence[SigningRequest]) -> dict[str, str | None]:
    """By name: None, or why it was not approved."""
    judged = [{"name": it.name, "uid": it.item["metadata"]["uid"], "spec": it.spec} for it in requests]
    return call(Change, "approve_requests", requests=judged, message=MESSAGE) if judged else {}


class Approval:
    def __init__(self, call: Callable[..., Any], hosts: Sequence[InventoryHost], joining_clients: bool) -> None:
        self._call, self._hosts, self._joining_clients = call, hosts, joining_clients
        self.approved: dict[str, SigningRequest] = {}
        self._sent: set[str] = set()
        # As of the last round: each request that stays pending with the reasons, and the nodes with a certificate.
        self.refused: dict[str, tuple[SigningRequest, list[str]]] = {}
        self.issued: list[str] = []
        self.nodes: list[str] = []

    def plan(self) -> tuple[ServingState, list[SigningRequest]]:
        state = ServingState.of(self._call(Request, "serving_state", **query(None, None)))
        # The reply to an approval may have been lost.
        ours = (it for it in state.requests if (it.condition("Approved") or {}).get("message") == MESSAGE)
        self.approved.update({it.name: it for it in ours if it.name in self._sent})
        register = HostRegister(self._hosts, state)
        policy = ApprovalPolicy(register, state, self._joining_clients)
        judged = [(request, policy.objections(request)) for request in state.requests if request.is_pending]
        self.refused = {request.name: (request, reasons) for request, reasons in judged if reasons}
        transient = [request for request, reasons in judged if not reasons]
        asking = [it.node or subject_node(it) or "" for it in (*transient, *self.approved.values())]
        owners = {node: register.host_of(node) for node in (*state.nodes, *asking)}
        self.nodes = [node for node, host in owners.items() if isinstance(host, InventoryHost) and host.in_run]
        self.issued = [node for node in self.nodes if state.certificate_of(node).status is CertificateStatus.ISSUED]
        return state, transient

    def look(self) -> list[Awaited]:
        state, transient = self.plan()
        if not transient:
            return list(self._awaited(state))
        self._sent.update(request.name for request in transient)
        problems = approve(self._call, transient)
        self.approved.update({it.name: it for it in transient if problems[it.name] is None})
        return [
            Awaited(str(described(it)["node"]), f"{it.name}: {problems[it.name] or 'approved'}") for it in transient
        ]

    def _awaited(self, state: ServingState) -> Iterator[Awaited]:
        if not self.nodes:
            text = "no Node of the cluster is a host of this run"
            yield Awaited("nodes", text, "no_nodes", "Where a Node is not named like its host, set belay_node_name.")
        needing = [
            it
            for it in self.nodes
            if state.certificate_of(it).status is not CertificateStatus.OWN or state.requests_of(it)
        ]
        awaited = {it.subject: it for it in awaited_nodes(state, needing)}
        for request in state.requests:
            # A renewal counts too, although the node has a certificate.
            if request.name in self.approved and not request.certificate and not request.condition("Failed"):
                node = str(described(request)["node"])
                awaited[node] = unsigned(node, request)
        for node, item in awaited.items():
            requests = state.requests_of(node)
            on_its_way = any(it.name in self.approved for it in requests)
            if requests and requests[-1].name in self.refused and not on_its_way:
                reasons = ", and ".join(self.refused[requests[-1].name][1])
                yield Awaited(node, f"its request {requests[-1].name} stays pending: {reasons}", "refused", FIX)
            else:
                yield item
