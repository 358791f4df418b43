"""Where a wait stands: what is still awaited, and which of it more waiting cannot bring."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..._kube.approver.request import SigningRequest
from ..._kube.approver.rules import DNS_RULES, ApproverRules, Denial, decide_without_dns, deployed_rules, rule_in
from ..._kube.documents import Invalid
from .state import CertificateStatus, ServingState


@dataclass(frozen=True)
class Awaited:
    subject: str
    text: str
    # Set if this is the end of the matter, should it stay so: no_approver, taint, denied and so on.
    cause: str | None = None
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def _rules(state: ServingState) -> ApproverRules | None:
    try:
        rules = deployed_rules(state.known_approver) if state.known_approver else None
    except Invalid:
        return None
    return rules if isinstance(rules, ApproverRules) else None


def _certain_denial(state: ServingState, request: SigningRequest) -> Denial | None:
    rules = _rules(state)
    verdict = decide_without_dns(rules, request.ask) if rules and request.ask else None
    return verdict if isinstance(verdict, Denial) else None


def _denied(state: ServingState, node: str, request: SigningRequest, dns_is_starting: bool) -> Awaited:
    condition = request.condition("Denied") or {}
    message = str(condition.get("message") or condition.get("reason") or "no reason given")
    rule, ask = rule_in(message), request.ask
    asked = f" for {', '.join(ask.names + ask.addresses)}" if ask else ""
    text = f"its request {request.name}{asked} was denied: {message.rpartition('Reason: ')[2].rstrip('.')}"
    decided = condition.get("lastUpdateTime") or request.created
    pods = [pod["metadata"]["creationTimestamp"] for pod in state.reply.get("pods") or []]
    if pods and decided < max(pods) and not _certain_denial(state, request):
        return Awaited(node, f"{text}. The approver has been replaced since, and the kubelet will ask again")
    if rule and rule.name in DNS_RULES and dns_is_starting:
        return Awaited(node, f"{text}. Cluster DNS is starting, and the kubelet will ask again")
    return Awaited(node, text, "denied", rule.advice if rule else "")


def _by_request(state: ServingState, node: str, request: SigningRequest, dns_is_starting: bool) -> Awaited:
    if request.condition("Denied"):
        return _denied(state, node, request, dns_is_starting)
    if failure := request.condition("Failed"):
        return Awaited(node, f"the signer refused {request.name}: {failure.get('message')}", "signer_refused")
    if request.certificate:
        return Awaited(node, f"{request.name} was issued, but {state.holding(node).detail}")
    if request.condition("Approved"):
        return unsigned(node, request)
    if isinstance(request.parsed, str):
        return Awaited(node, f"its request {request.name} cannot be decided: {request.parsed}", "malformed")
    if denial := _certain_denial(state, request):  # With skipDenyStep, it would stay pending for ever.
        text = f"the approver's rules do not allow {request.name}: {denial.detail}"
        return Awaited(node, text, "denied", denial.rule.advice)
    return Awaited(node, f"its request {request.name} is pending")


def unsigned(node: str, request: SigningRequest) -> Awaited:
    fix = "See that kube-controller-manager runs, with --cluster-signing-cert-file and --cluster-signing-key-file."
    return Awaited(node, f"{request.name} is approved, but nothing signs it", "no_signer", fix)


def awaited_nodes(state: ServingState, named: Sequence[str] | None, dns_is_starting: bool = False) -> Iterator[Awaited]:
    """`named` is None for every node that needs a certificate."""
    if named is None and not state.nodes:
        yield Awaited("nodes", "none has registered")
    for node in state.nodes if named is None else named:
        holding, requests = state.holding(node), state.requests_of(node)
        if holding.holds is CertificateStatus.ISSUED or (
            holding.holds is CertificateStatus.OWN and named is None and not requests
        ):
            continue
        if requests:
            yield _by_request(state, node, requests[-1], dns_is_starting)
        elif node not in state.nodes:
            yield Awaited(node, "no Node has this name")
        elif holding.holds is CertificateStatus.OWN:
            fix = "Set serverTLSBootstrap: true and restart the kubelet, or leave the node out."
            yield Awaited(node, holding.detail, "not_requested", fix)
        else:
            hint = "" if state.status_ask(node).addresses else ", which it makes only once its Node has an address"
            yield Awaited(node, f"{holding.detail}, and it has no request{hint}")
