"""Objects of the API, as far as the checks need them. Nodes and workloads have models of their own."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from .._base.errors import NOT_READ, Unknown
from .._base.versions import Version
from .._kube.documents import Json, section_of
from .snapshot.scrub import scrubbed

DISCOVERY_FAILURE = "NamespaceDeletionDiscoveryFailure"


@dataclass(frozen=True)
class ApiService:
    name: str
    namespace: str
    service: str
    reason: str = ""
    message: str = ""
    # Of its Service; None where there is no such Service.
    selector: dict[str, str] | None = None


@dataclass(frozen=True)
class Namespace:
    name: str
    labels: dict[str, str] = field(default_factory=dict)
    phase: str = "Active"
    # Of one that is Terminating: for how long, and the messages of its conditions that are true.
    terminating_seconds: int = 0
    conditions: dict[str, str] = field(default_factory=dict)

    @property
    def waits_for_discovery(self) -> bool:
        """Tell whether any APIService that is down holds it. Deleting a namespace needs every API group."""
        return self.phase == "Terminating" and (DISCOVERY_FAILURE in self.conditions or not self.conditions)


@dataclass(frozen=True)
class NetworkPlugin:
    # Each under the name of the Kubespray variable that it comes from.
    settings: dict[str, str] = field(default_factory=dict)
    versions: dict[str, Version] = field(default_factory=dict)
    # Calico's, by name.
    pools: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class DisruptionBudget:
    namespace: str
    name: str
    # Those that cannot be evicted, with their nodes.
    pods: dict[str, str]
    # Whether another budget selects them too.
    overlaps: bool = False
    healthy: int = 0
    needed: int = 0
    expected: int = 0
    # Whether an operator owns it or its pods.
    operated: bool = False


@dataclass(frozen=True)
class Webhooks:
    """Admission control. Without a webhook or a policy that denies, only the first two are read."""

    # By kind: mutating or validating.
    configurations: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    bindings: list[dict[str, Any]] = field(default_factory=list)
    policies: list[dict[str, Any]] | Unknown = NOT_READ
    services: list[dict[str, Any]] | Unknown = NOT_READ
    endpoint_slices: list[dict[str, Any]] | Unknown = NOT_READ
    # Of the kubeconfig with which the installer makes its requests.
    client_certificate: str | Unknown | None = NOT_READ
    # The rest depends on the run. By namespace: the pods among which a backend's are.
    pods: dict[str, list[dict[str, Any]] | Unknown] = field(default_factory=dict)
    # By backend: its health, and what is wrong.
    handshakes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # By `dry_run_key`: the API server's answer.
    dry_runs: dict[str, dict[str, Any]] = field(default_factory=dict)


def handshake_key(target: Json) -> str:
    """Name a webhook's backend by all that a handshake with it depends on."""
    return _digest(target)


def dry_run_key(request: Json) -> str:
    """Name a dry run by who asks for what. A signing request's key is new each time, and does not count."""
    body = {**request["body"], "spec": {**section_of(request, "body", "spec"), "request": None}}
    details = [body, request["pod_of"], request["copy_of"]]
    return f"{request['method']} {request['path']} as {request['user'] or 'the installer'} {_digest(details)}"


def _digest(value: Any) -> str:
    # Of what a snapshot may hold, so that an earlier format gives the same.
    return hashlib.sha256(json.dumps(scrubbed(value), sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class DnsAnswers:
    """What DNS servers told a control-plane host."""

    servers: tuple[str, ...] = ()
    search: tuple[str, ...] = ()
    # By name. None where no server answered.
    addresses: dict[str, tuple[str, ...] | None] = field(default_factory=dict)
    # The servers and search domains that the lookup was given, beside the host's own.
    given_servers: tuple[str, ...] = ()
    given_search: tuple[str, ...] = ()
