"""Whether kube-scheduler may put a pod on a node, going by taints, cordons, selectors and required node affinity."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .documents import Invalid, mapping, one_of, sequence
from .node import CONDITION, CONTROL_PLANE_ROLE, EFFECTS, MASTER_ROLE, NOT_READY, Node, Taint

OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
# Set by the kubelet or the cloud, so not known of a node that has yet to join.
_FOUND_ON_JOINING = re.compile(r"(beta\.)?kubernetes\.io/arch|(topology|node|failure-domain\.beta)\.kubernetes\.io/.*")
_DAEMON_CONDITIONS = ("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")


@dataclass(frozen=True)
class Toleration:
    key: str = ""
    operator: str = "Exists"
    value: str = ""
    effect: str = ""

    @classmethod
    def read(cls, given: Any) -> Toleration:
        fields = mapping(given, "A toleration")
        key, operator, value, effect = (str(fields.get(name) or "") for name in ("key", "operator", "value", "effect"))
        what = f"the toleration of {key or 'every key'}"
        operator = one_of(operator or "Equal", ("Equal", "Exists"), f"The operator of {what}")
        if (operator == "Equal" and not key) or (operator == "Exists" and value):
            raise Invalid(f"In {what}, the operator Equal needs a key, and Exists takes no value.")
        return cls(key, operator, value, effect and one_of(effect, EFFECTS, f"The effect of {what}"))

    def covers(self, taint: Taint) -> bool:
        matches = self.key in ("", taint.key) and self.effect in ("", taint.effect)
        return matches and (self.operator == "Exists" or self.value == taint.value)


def toleration_of(taint: Taint) -> dict[str, str]:
    return {"key": taint.key, "operator": "Exists", "effect": taint.effect}


@dataclass(frozen=True)
class Requirement:
    key: str
    operator: str
    values: tuple[str, ...]
    on_name: bool = False

    @classmethod
    def read(cls, given: Any, on_name: bool) -> Requirement:
        fields = mapping(given, "A node affinity's expression")
        operator = one_of(fields.get("operator"), OPERATORS, f"The operator of the affinity to {fields.get('key')}")
        return cls(str(fields.get("key")), operator, tuple(map(str, sequence(fields.get("values"), "values"))), on_name)

    def holds(self, node: Node) -> bool:
        value = node.name if self.on_name else node.labels.get(self.key)
        if value is None and node.predicted and _FOUND_ON_JOINING.fullmatch(self.key):
            return True
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        if len(self.values) != 1 or not all(re.fullmatch(r"[-+]?[0-9]+", text or "") for text in (value, *self.values)):
            return False
        difference = int(value or 0) - int(self.values[0])
        return difference > 0 if self.operator == "Gt" else difference < 0


def _required_terms(affinity: Any) -> tuple[tuple[Requirement, ...], ...] | None:
    of_nodes = mapping(mapping(affinity, "affinity").get("nodeAffinity"), "nodeAffinity")
    required = mapping(of_nodes.get("requiredDuringSchedulingIgnoredDuringExecution"), "The required node affinity")
    if not required:
        return None
    return tuple(
        tuple(
            Requirement.read(expression, on_name=kind == "matchFields")
            for kind in ("matchExpressions", "matchFields")
            for expression in sequence(mapping(term, "A node selector term").get(kind), kind)
        )
        for term in sequence(required.get("nodeSelectorTerms"), "nodeSelectorTerms")
    )


@dataclass(frozen=True)
class PodPlacement:
    tolerations: tuple[Toleration, ...] = ()
    selector: tuple[Requirement, ...] = ()
    # One of them must hold in full.
    terms: tuple[tuple[Requirement, ...], ...] | None = None
    host_network: bool = False
    daemon: bool = False

    @classmethod
    def read(cls, spec: Mapping[str, Any], daemon: bool = False) -> PodPlacement:
        """Read a pod's spec, or Helm values with the same keys."""
        selector = mapping(spec.get("nodeSelector"), "nodeSelector")
        return cls(
            tuple(map(Toleration.read, sequence(spec.get("tolerations"), "tolerations"))),
            tuple(Requirement(str(key), "In", (str(value),)) for key, value in sorted(selector.items())),
            _required_terms(spec.get("affinity")),
            bool(spec.get("hostNetwork")),
            daemon,
        )

    def _implied(self) -> Iterator[Toleration]:
        """Yield the tolerations that admission and the DaemonSet controller add."""
        for key in (NOT_READY.key, f"{CONDITION}unreachable"):
            if self.daemon or not any(t.key in ("", key) and t.effect in ("", "NoExecute") for t in self.tolerations):
                yield Toleration(key, effect="NoExecute")
        if self.daemon:
            for name in (*_DAEMON_CONDITIONS, *(["network-unavailable"] if self.host_network else [])):
                yield Toleration(CONDITION + name, effect="NoSchedule")

    def untolerated(self, node: Node) -> list[Taint]:
        tolerations = (*self.tolerations, *self._implied())
        repelling = (taint for taint in node.all_taints if taint.effect != "PreferNoSchedule")
        return [taint for taint in repelling if not any(toleration.covers(taint) for toleration in tolerations)]

    def selects(self, node: Node) -> bool:
        by_terms = self.terms is None or any(term and all(part.holds(node) for part in term) for term in self.terms)
        return by_terms and all(requirement.holds(node) for requirement in self.selector)

    def fits(self, node: Node) -> bool:
        return self.selects(node) and not self.untolerated(node)


OLD_TAINT, NEW_TAINT = Taint(MASTER_ROLE, "NoSchedule"), Taint(CONTROL_PLANE_ROLE, "NoSchedule")


def knows_only_the_old(pod: PodPlacement) -> bool:
    tolerated = {taint for taint in (OLD_TAINT, NEW_TAINT) for own in pod.tolerations if own.covers(taint)}
    return tolerated == {OLD_TAINT}


def tolerate_the_new(kind: str, namespace: str, name: str) -> str:
    patch = [{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": toleration_of(NEW_TAINT)}]
    command = ["kubectl", "-n", namespace, "patch", kind.lower(), name, "--type=json", "-p", json.dumps(patch)]
    return f"Add the toleration, here and in the add-on's own settings:\n  {shlex.join(command)}"
