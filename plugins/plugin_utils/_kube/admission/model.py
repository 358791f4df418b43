"""Webhooks and admission policies, and the requests that they may hold up."""

from __future__ import annotations

import enum
import functools
from collections.abc import Mapping
from dataclasses import dataclass

from ..documents import Json
from .cel import Partial

Labels = Mapping[str, str]


@dataclass(frozen=True)
class Actor:
    title: str
    user: str
    groups: tuple[str, ...] = ()
    # What all such users' names start with, where `user` is only one of them.
    prefix: str = ""


@dataclass(frozen=True)
class DryRun:
    """How to try a request: a POST of `body`, or of a pod of the workload at `pod_of`. Else an update that is none."""

    body: Json | None = None
    pod_of: str = ""
    # The object to update or to create again, where the request is made for several.
    name: str = ""
    # False where the object only resembles the real one, so that its denial proves nothing.
    faithful: bool = True


@dataclass(frozen=True, eq=False)
class Call:
    """A request that a run depends on."""

    title: str
    actor: Actor
    operation: str
    # Such as coordination.k8s.io/v1/leases or /v1/nodes/status.
    target: str
    deadline: int
    namespace: str = ""
    name: str = ""
    # An object selector needs to match only one of these.
    labels: tuple[Labels, ...] = ({},)
    # Other groups and versions under which the server offers the same objects.
    equivalents: tuple[tuple[str, str], ...] = ()
    dry_run: DryRun | None = None
    # A new host gets no pod network until its kubelet has made this request.
    precedes_network: bool = False
    # A new host's kubelet makes this one while its pod network is still coming up, and kubeadm waits for the result.
    races_network: bool = False
    # It is repeated until it passes, and the run can wait for a backend that is only moving to another node.
    can_wait: bool = False

    @functools.cached_property
    def parts(self) -> list[str]:
        """Return the group, version, resource and subresource."""
        return f"{self.target}/".split("/")[:4]

    @property
    def is_review(self) -> bool:
        """Tell whether it only asks who someone is, or what they may do. No admission policy sees those."""
        # https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubeapiserver/admission/exclusion/resources.go
        return self.parts[0] in ("authentication.k8s.io", "authorization.k8s.io")

    @property
    def key(self) -> str:
        """Return what identifies the request, such as `UPDATE leases.coordination.k8s.io in kube-node-lease`."""
        group, _version, resource, subresource = self.parts
        suffixes = ((".", group), ("/", subresource), (" in ", self.namespace))
        return f"{self.operation} {resource}" + "".join(joint + part for joint, part in suffixes if part)

    def __str__(self) -> str:
        return f"{self.title} ({self.key}, by {self.actor.title}, within {self.deadline} s)"

    @functools.cached_property
    def variables(self) -> Json:
        """Return what a CEL expression can know of the request. As in the API, an empty field is absent."""
        group, version, resource, subresource = self.parts
        served = {"group": group, "version": version, "resource": resource}
        request = Partial(
            operation=self.operation,
            requestResource=served,
            # A webhook may be shown another version than was asked for.
            resource=Partial(resource=resource) if self.equivalents else served,
            userInfo=Partial(username=self.actor.user, groups=[*self.actor.groups, "system:authenticated"]),
            dryRun=False,
        )
        optional = {"namespace": self.namespace, "subResource": subresource, "requestSubResource": subresource}
        request.update({name: value for name, value in optional.items() if value})
        request.absent = {name for name, value in optional.items() if not value}
        metadata = Partial({key: text for key, text in (("name", self.name), ("namespace", self.namespace)) if text})
        if self.name:
            request["name"] = self.name
        if self.operation == "CREATE" and len(self.labels) == 1 and self.labels[0]:
            # The real object may have more labels than its stand-in.
            stands_in = self.dry_run is not None and not self.dry_run.faithful
            metadata["labels"] = (Partial if stands_in else dict)(self.labels[0])
        known = Partial(metadata=metadata)
        return {
            "request": request,
            "object": None if self.operation == "DELETE" else known,
            "oldObject": None if self.operation == "CREATE" else known,
        }


class BackendHealth(str, enum.Enum):
    UP = "up"
    UNTESTED = "untested"
    # A call fails at once.
    DOWN = "down"
    UNTRUSTED = "untrusted"
    # A call lasts until its timeout.
    SILENT = "silent"


@dataclass(frozen=True)
class Backend:
    # A URL, or a Service as namespace/name.
    name: str
    health: BackendHealth = BackendHealth.UNTESTED
    problem: str = ""
    # The nodes of its ready pods. Empty for a backend outside the cluster.
    nodes: frozenset[str] = frozenset()
    # Whether a host needs kube-proxy or the pod network to reach it.
    behind_network: bool = False
    on_pod_network: bool = False
    evictable: bool = True
    # The request that would replace one of its pods.
    own_pods: Call | None = None

    @property
    def is_dead(self) -> bool:
        return self.health not in (BackendHealth.UP, BackendHealth.UNTESTED)


@dataclass(frozen=True, eq=False)
class Webhook:
    # mutating or validating
    kind: str
    configuration: str
    # Its entry in the configuration, with the server's defaults.
    spec: Json
    backend: Backend = Backend("")

    @property
    def name(self) -> str:
        return self.spec["name"]

    @property
    def subject(self) -> str:
        return f"{self.configuration}/{self.name}"

    @property
    def fails_closed(self) -> bool:
        return self.spec.get("failurePolicy") != "Ignore"

    @property
    def fails_dry_runs(self) -> bool:
        """Tell whether a dead backend fails a dry run wherever it would fail the real request."""
        conditions = self.spec.get("matchConditions") or ()
        return self.fails_closed and not any("dryRun" in condition["expression"] for condition in conditions)

    @property
    def timeout(self) -> int:
        return self.spec.get("timeoutSeconds", 10)


@dataclass(frozen=True, eq=False)
class AdmissionPolicy:
    """A ValidatingAdmissionPolicy, with one binding that denies."""

    name: str
    spec: Json
    binding: str
    binding_spec: Json


class DryRunAnswer(str, enum.Enum):
    ADMITTED = "admitted"
    CALL_FAILED = "call_failed"
    DENIED = "denied"
    LATE = "late"
    # There was nothing to try it on, or the cluster does not let this user make the request at all.
    SKIPPED = "skipped"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Probe:
    """What came of a dry run."""

    answer: DryRunAnswer
    message: str = ""
    webhook: str = ""
    policy: str = ""


@dataclass(frozen=True)
class NodeChanges:
    """What the coming run does to nodes."""

    # A value of belay_operation, or verify.
    operation: str
    joining: tuple[str, ...] = ()
    # Those of them that bring an API server.
    new_servers: tuple[str, ...] = ()
    drained: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    lost: frozenset[str] = frozenset()
    # Whether another node is left for the pods of one that is drained.
    has_room: bool = True
    # Whether the kubelet of a new control-plane host registers through that host's own API server.
    registers_locally: bool = False
    # Why nothing may stop this run, if so.
    nonblocking_reason: str = ""
