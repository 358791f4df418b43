"""A Node and its taints."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._base.versions import Version, parse_version
from .documents import Invalid, Json, condition_of, dig, is_ready, mappings, one_of, section_of

EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")

CONDITION = "node.kubernetes.io/"
CONTROL_PLANE_ROLE, MASTER_ROLE = "node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"
CRI_SOCKET = "kubeadm.alpha.kubernetes.io/cri-socket"
# The fields of a Node that are sent to the controller.
NODE_FIELDS = (
    "metadata.name",
    "metadata.labels",
    f"metadata.annotations.{CRI_SOCKET}",
    *(f"spec.{name}" for name in ("podCIDRs", "taints", "unschedulable")),
    *(f"status.{name}" for name in ("addresses", "capacity.pods", "conditions", "daemonEndpoints", "nodeInfo")),
)
_NO_NETWORK = re.compile(r"NetworkReady=false|NetworkPluginNotReady|cni (plugin|config)", re.IGNORECASE)


@dataclass(frozen=True)
class Taint:
    key: str
    effect: str
    value: str = ""

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"

    @classmethod
    def read(cls, given: Any) -> Taint:
        """Read `key=value:Effect`, or a mapping as in a Node."""
        if isinstance(given, Mapping):
            key, value, effect = (str(given.get(name) or "") for name in ("key", "value", "effect"))
        else:
            pair, _colon, effect = str(given).partition(":")
            key, _equals, value = pair.partition("=")
        if not re.fullmatch(r"([a-z0-9.-]+/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", key):
            raise Invalid(f"The taint {given!r} has no valid key. Write it as key=value:Effect.")
        return cls(key, one_of(effect, EFFECTS, f"The effect of the taint {key}"), value)


NOT_READY = Taint(f"{CONDITION}not-ready", "NoSchedule")
CORDON = Taint(f"{CONDITION}unschedulable", "NoSchedule")
UNINITIALIZED = Taint("node.cloudprovider.kubernetes.io/uninitialized", "NoSchedule", "true")


@dataclass(frozen=True)
class Node:
    name: str
    taints: tuple[Taint, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    cordoned: bool = False
    # Whether a network plugin has started on it.
    network: bool = True
    # From an inventory, so some of its labels are not known.
    predicted: bool = False
    ready: bool = True
    # As the API gave it. Empty for a node that is predicted.
    source: Json = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def read(cls, item: Json) -> Node:
        condition, spec = condition_of(item, "Ready"), section_of(item, "spec")
        lacks_network = condition.get("status") == "False" and bool(_NO_NETWORK.search(condition.get("message") or ""))
        cordoned = bool(spec.get("unschedulable"))
        taints = tuple(map(Taint.read, spec.get("taints") or []))
        labels = section_of(item, "metadata", "labels")
        node = cls(item["metadata"]["name"], taints, labels, cordoned, not lacks_network, False, is_ready(item), item)
        # These two follow from the node's state, and must go when that changes.
        if cordoned:
            node = node.without(CORDON.key)
        return node.without(NOT_READY.key) if lacks_network else node

    @property
    def all_taints(self) -> tuple[Taint, ...]:
        """Return its taints, with those that Kubernetes derives from its state."""
        return (*self.taints, *([] if self.network else [NOT_READY]), *([CORDON] if self.cordoned else []))

    @property
    def ready_message(self) -> str:
        return condition_of(self.source, "Ready").get("message", "")

    @property
    def is_control_plane(self) -> bool:
        return CONTROL_PLANE_ROLE in self.labels or MASTER_ROLE in self.labels

    @property
    def kubelet_version(self) -> Version | None:
        return parse_version(dig(self.source, "status", "nodeInfo", "kubeletVersion"))

    @property
    def runtime(self) -> str:
        """Return the container runtime with its version, such as containerd://2.1.5."""
        return dig(self.source, "status", "nodeInfo", "containerRuntimeVersion") or ""

    @property
    def runtime_name(self) -> str:
        return self.runtime.partition("://")[0]

    @property
    def runtime_version(self) -> Version | None:
        # Debian's builds have versions such as 1.6.20~ds1.
        return parse_version(self.runtime.partition("://")[2].partition("~")[0])

    @property
    def cri_socket(self) -> str | None:
        """Return the socket of the runtime, as kubeadm has noted it."""
        return dig(self.source, "metadata", "annotations", CRI_SOCKET)

    @property
    def pod_ranges(self) -> list[str]:
        return dig(self.source, "spec", "podCIDRs") or []

    @property
    def max_pods(self) -> str:
        return dig(self.source, "status", "capacity", "pods") or ""

    def addresses(self, kind: str | None = None) -> list[str]:
        """Return its addresses and names, or those of one kind such as InternalIP."""
        given = mappings(dig(self.source, "status", "addresses"))
        return [entry["address"] for entry in given if entry.get("address") and kind in (None, entry.get("type"))]

    def without(self, *keys: str) -> Node:
        return replace(self, taints=tuple(taint for taint in self.taints if taint.key not in keys))


def nodes_by_name(items: Iterable[Json]) -> dict[str, Node]:
    return {node.name: node for node in map(Node.read, items)}


def inventory_taints(given: Sequence[str]) -> tuple[tuple[Taint, ...], tuple[str, ...]]:
    """Read node_taints: return the taints to add, and the keys of those that a trailing `-` takes off."""
    words = [word for entry in given for word in entry.replace(",", " ").split()]
    removed = tuple(word[:-1].partition(":")[0].partition("=")[0] for word in words if word.endswith("-"))
    return tuple(Taint.read(word) for word in words if not word.endswith("-")), removed
