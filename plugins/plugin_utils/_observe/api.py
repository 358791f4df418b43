"""Asks the API through the first control-plane host whose own server answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._kube.kubeadm_config import path_of
from .._model.control_plane import ControlPlaneHost
from .._model.layout import Layout
from .._transport.fleet import Fleet, HostFailure, Request

API_SECONDS = 60
_T = TypeVar("_T")
# An operation that takes a `server`, with its other arguments.
ApiRequest = tuple[str, dict[str, Any]]


def listing(path: str, fields: str) -> ApiRequest:
    """Ask for a list. Only `fields`, dotted paths that pass through lists, leave the host."""
    return "api_list", {"path": path, "fields": fields.split()}


def config_map(name: str) -> ApiRequest:
    return "api_get", {"path": path_of(name)}


class Api:
    def __init__(self, fleet: Fleet, servers: Mapping[str, Mapping[str, Any]], timeout: float) -> None:
        # `servers` has, by host and the likeliest first, how each reaches the API.
        self._fleet, self._servers, self._timeout = fleet, servers, timeout
        self._stalled: dict[str, HostFailure] = {}

    @classmethod
    def through(cls, fleet: Fleet, layout: Layout, members: Sequence[ControlPlaneHost], timeout: float) -> Api:
        ordered = sorted(members, key=lambda member: not member.server.ready)
        answering = {member.name: member.pod for member in ordered if member.pod and member.server.answers}
        return cls(fleet, {host: layout.own_server(host, pod) for host, pod in answering.items()}, timeout)

    def ask(self, requests: Mapping[str, ApiRequest]) -> dict[str, Any]:
        """Return each reply, or an Unknown, under the name of its request. It usually takes one module run."""
        found: dict[str, Any] = {}
        for host in [host for host in self._servers if host not in self._stalled]:  # None is waited for twice.
            server, left = self._servers[host], [name for name in requests if name not in found]
            batch = {name: Request(requests[name][0], server=server, **requests[name][1]) for name in left}
            for name, reply in self._fleet.ask_by_name({host: batch}, self._timeout)[host].items():
                if not isinstance(reply, HostFailure):
                    found[name] = reply
                elif reply.kind in ("unreachable", "no_contact", "died"):
                    self._stalled.setdefault(host, reply)
                else:
                    found[name] = Unknown(reply.reason, "API")
        silence = Unknown("; ".join(map(str, self._stalled.values())) or "no API server answers", "API")
        return {name: found.get(name, silence) for name in requests}


def parsed(reply: Any, parse: Callable[[Any], _T], what: str) -> _T | Unknown:
    """Turn a reply into a part of the cluster. A failure, or a crash, costs only that part."""
    return reply if isinstance(reply, Unknown) else isolated(f"reading {what}", parse, reply)
