"""One round of approve_serving_certs: judge what is pending, approve what passes, see what is still awaited."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..._analysis.serving.progress import Awaited, awaited_nodes, unsigned
from ..._analysis.serving.state import CertificateStatus, ServingState, query
from ..._kube.approver.rules import SigningRequest
from ..._transport.fleet import Change, Request
from .identity import HostRegister, InventoryHost
from .policy import ApprovalPolicy, subject_node

MESSAGE = "belay.k8s found every name and address to be this node's own."
FIX = "If a name or address is rightly the node's, add it to the host's belay_node_sans."


def node_of(request: SigningRequest) -> str | None:
    return request.node or subject_node(request)


def described(request: SigningRequest) -> dict[str, Any]:
    csr = request.expected_csr
    return {
        "name": request.name,
        "requester": request.requester,
        "node": node_of(request),
        "sans": [*csr.names, *csr.addresses] if csr else [],
    }


def approve(call: Callable[..., Any], requests: Sequence[SigningRequest]) -> dict[str, str | None]:
    """Approve the requests. Return for each name None, or why it was not approved."""
    judged = [
        {"name": request.name, "uid": request.item["metadata"]["uid"], "spec": request.spec} for request in requests
    ]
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
        for request in state.requests:
            if request.name in self._sent and (request.condition("Approved") or {}).get("message") == MESSAGE:
                self.approved[request.name] = request
        register = HostRegister(self._hosts, state)
        policy = ApprovalPolicy(register, state, self._joining_clients)
        judged = [(request, policy.objections(request)) for request in state.requests if request.is_pending]
        self.refused = {request.name: (request, reasons) for request, reasons in judged if reasons}
        approvable = [request for request, reasons in judged if not reasons]
        asking = [node_of(request) or "" for request in (*approvable, *self.approved.values())]
        owners = {node: register.host_of(node) for node in (*state.nodes, *asking)}
        self.nodes = [node for node, host in owners.items() if isinstance(host, InventoryHost) and host.in_run]
        self.issued = [node for node in self.nodes if state.certificate_of(node).status is CertificateStatus.ISSUED]
        return state, approvable

    def look(self) -> list[Awaited]:
        state, approvable = self.plan()
        if not approvable:
            return list(self._awaited(state))
        self._sent.update(request.name for request in approvable)
        problems = approve(self._call, approvable)
        self.approved.update({request.name: request for request in approvable if problems[request.name] is None})
        return [
            Awaited(str(node_of(request)), f"{request.name}: {problems[request.name] or 'approved'}")
            for request in approvable
        ]

    def _awaited(self, state: ServingState) -> Iterator[Awaited]:
        if not self.nodes:
            text = "no Node of the cluster is a host of this run"
            yield Awaited("nodes", text, "no_nodes", "Where a Node is not named like its host, set belay_node_name.")
        own = {node for node in self.nodes if state.certificate_of(node).status is CertificateStatus.OWN}
        needing = [node for node in self.nodes if node not in own or state.requests_of(node)]
        awaited = {item.subject: item for item in awaited_nodes(state, needing)}
        for request in state.requests:
            # A renewal counts too, although the node has a certificate.
            if request.name in self.approved and not request.certificate and not request.condition("Failed"):
                node = str(node_of(request))
                awaited[node] = unsigned(node, request)
        for node, item in awaited.items():
            requests = state.requests_of(node)
            on_its_way = any(request.name in self.approved for request in requests)
            if requests and requests[-1].name in self.refused and not on_its_way:
                reasons = ", and ".join(self.refused[requests[-1].name][1])
                yield Awaited(node, f"its request {requests[-1].name} stays pending: {reasons}", "refused", FIX)
            else:
                yield item
