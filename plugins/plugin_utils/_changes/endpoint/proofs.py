"""Calls each endpoint from each host that is about to use it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ....module_utils._reads.no_proxy import bypasses
from ..._kube.endpoint import Endpoint
from ..._kube.x509.certificates import read_certificate
from ..._kube.x509.chains import covers
from ..._transport.fleet import Fleet, HostFailure, Request
from .files import HostView
from .model import Pin, Proof, Route

# So many calls for each API server, since a balancer may send only some to the one that is wrong.
CALLS_PER_SERVER = 2


def proxied(view: HostView, endpoint: Endpoint, before: Collection[Endpoint]) -> str:
    """Name a program that calls the API directly now, and would go through its proxy, which our own call does not."""
    for program, no_proxy in view.found["no_proxy"].items():
        was_direct = any(bypasses(no_proxy, old.host, str(old.port)) for old in before)
        if was_direct and not bypasses(no_proxy, endpoint.host, str(endpoint.port)):
            return (
                f"{program} would call it through its HTTPS_PROXY. Add {endpoint.host} to its NO_PROXY, and restart it"
            )
    return ""


def through_service(calls: Sequence[Mapping[str, Any]], endpoint: Endpoint, services: Mapping[Endpoint, str]) -> str:
    """Name a Service that is the endpoint. It answers today, and would not after all hosts have been restarted."""
    reached = [endpoint, *(Endpoint(call["address"], endpoint.port) for call in calls if "address" in call)]
    name = next((services[one] for one in reached if one in services), "")
    return name and (
        f"that is the {name}, which works only once kubelets and kube-proxy have reached the API. After a restart of "
        f"all hosts, none would. If a balancer outside the cluster serves it directly, add '{name}' to "
        "belay_endpoint_ignore"
    )


def judge_calls(calls: Sequence[Mapping[str, Any]], name: str, ours: Collection[str]) -> Proof:
    """Judge the replies to try_endpoint. `ours` has the fingerprints of the API servers' certificates."""
    if failed := [call["problem"] for call in calls if "problem" in call]:
        return Proof(failed[0] if len(failed) == len(calls) else f"some calls fail, with: {failed[0]}")
    certificates = [read_certificate(call["certificate"]) for call in calls]
    if any(certificate.fingerprint not in ours for certificate in certificates):
        return Proof(
            "a server answers there that is none of the inventory's control plane. A load balancer must pass TLS "
            "through, and must not list a host that is lost"
        )
    # Without the kubelet's certificate, a refusal is all that an API server may give.
    if wrong := [call["status"] for call in calls if call["status"] not in (200, 401, 403, 429)]:
        return Proof(f"it answers with the status {wrong[0]}")
    return Proof(is_covered=all(covers(certificate, name) for certificate in certificates))


def prove(
    fleet: Fleet,
    routes: Sequence[Route],
    views: Mapping[str, HostView],
    pins: Mapping[str, Pin],
    old: Collection[Endpoint],
    services: Mapping[Endpoint, str],
    seconds: float,
) -> dict[Route, Proof]:
    """`pins` has the lines that /etc/hosts is yet to get."""
    members = [view for view in views.values() if view.trust.is_master]
    ours = {certificate.fingerprint for view in members for certificate in view.serving_certificates}
    requests: dict[str, dict[Route, Request]] = {}
    for route in routes:
        view, pin, (name, port) = views[route.host], pins.get(route.host), route.endpoint
        requests.setdefault(route.host, {})[route] = Request(
            "try_endpoint",
            name=name,
            port=port,
            address=pin.address if pin and pin.name == name else None,
            authorities=view.authorities,
            pair=view.client_pair,
            times=CALLS_PER_SERVER * len(members),
        )

    def proof(route: Route, reply: Any) -> Proof:
        if isinstance(reply, HostFailure):
            return Proof(f"it could not be tried: {reply.reason.rstrip('.')}")
        detour = proxied(views[route.host], route.endpoint, old) or through_service(reply, route.endpoint, services)
        return Proof(detour) if detour else judge_calls(reply, route.endpoint.host, ours)

    replies = fleet.ask_by_name(requests, seconds)
    return {route: proof(route, reply) for own in replies.values() for route, reply in own.items()}
