"""Whether a webhook or a policy sees a request, as the API server decides it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..documents import Json
from .cel import Partial, decide, evaluate
from .model import AdmissionPolicy, Call, Labels

Namespaces = Mapping[str, Labels]
NAME_LABEL = "kubernetes.io/metadata.name"


@dataclass(frozen=True)
class Match:
    # The match conditions that could not be decided. With any, it only may match.
    undecided: tuple[str, ...] = ()


def selects(selector: Json | None, labels: Labels) -> bool:
    if not selector:
        return True
    if any(labels.get(key) != value for key, value in (selector.get("matchLabels") or {}).items()):
        return False
    for term in selector.get("matchExpressions") or ():
        key, operator = term["key"], term["operator"]
        holds = labels.get(key) in term["values"] if operator in ("In", "NotIn") else key in labels
        if holds != (operator in ("In", "Exists")):
            return False
    return True


def _among(value: str, listed: list[str]) -> bool:
    return value in listed or "*" in listed


def _rule_covers(rule: Json, call: Call, equivalent: bool) -> bool:
    # https://github.com/kubernetes/kubernetes/blob/008b3652959ca58af8be3fb5b6ecfe9ae7638282/staging/src/k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules/rules.go
    group, version, resource, subresource = call.parts
    if not _among(call.operation, rule["operations"]):
        return False
    # `*` is every resource but no subresource, and `pods/*` includes pods themselves.
    forms = {f"{name}/{sub}" for name in (resource, "*") for sub in (subresource, "*")}
    if not any((entry if "/" in entry else f"{entry}/") in forms for entry in rule["resources"]):
        return False
    if rule.get("scope", "*") not in ("*", "Namespaced" if call.namespace and resource != "namespaces" else "Cluster"):
        return False
    if rule.get("resourceNames") and call.name and call.name not in rule["resourceNames"]:
        return False
    served = ((group, version), *(call.equivalents if equivalent else ()))
    return any(_among(name, rule["apiGroups"]) and _among(number, rule["apiVersions"]) for name, number in served)


def covers(spec: Json, call: Call, rules: str = "rules") -> bool:
    """Tell whether one of the rules matches the request. Selectors and match conditions are not looked at."""
    equivalent = spec.get("matchPolicy") != "Exact"
    return any(_rule_covers(rule, call, equivalent) for rule in spec.get(rules) or ())


def _selected(spec: Json, call: Call, namespaces: Namespaces) -> bool:
    # No namespace selector shields a cluster-scoped object. A Namespace is judged by the labels that it is to have.
    if call.parts[2] == "namespaces" and not call.parts[3] and call.operation != "DELETE":
        if not selects(spec.get("namespaceSelector"), call.labels[0]):
            return False
    elif call.namespace:
        labels = namespaces.get(call.namespace) or {NAME_LABEL: call.namespace}
        if not selects(spec.get("namespaceSelector"), labels):
            return False
    selector = spec.get("objectSelector")
    return not selector or any(selects(selector, labels) for labels in call.labels)


def _by_conditions(conditions: Iterable[Json] | None, call: Call) -> Match | None:
    undecided = []
    for condition in conditions or ():
        holds = decide(condition["expression"], call.variables)
        if holds is False:
            return None
        if holds is None:
            undecided.append(condition["name"])
    return Match(tuple(undecided))


def match_covered(webhook: Json, call: Call, namespaces: Namespaces) -> Match | None:
    """Apply a webhook's selectors and match conditions to a request that its rules are known to cover."""
    return _by_conditions(webhook.get("matchConditions"), call) if _selected(webhook, call, namespaces) else None


def match_policy(policy: AdmissionPolicy, call: Call, namespaces: Namespaces) -> Match | None:
    if call.is_review:
        return None
    by_name = False
    for spec in (policy.spec.get("matchConstraints") or {}, policy.binding_spec.get("matchResources") or {}):
        if spec.get("resourceRules") and not covers(spec, call, "resourceRules"):
            return None
        exclusions = spec.get("excludeResourceRules") or ()
        excluding = [rule for rule in exclusions if call.name or not rule.get("resourceNames")]
        if covers({**spec, "rules": excluding}, call) or not _selected(spec, call, namespaces):
            return None
        naming = [rule for rule in (*(spec.get("resourceRules") or ()), *exclusions) if rule.get("resourceNames")]
        by_name |= not call.name and covers({**spec, "rules": naming}, call)
    found = _by_conditions(policy.spec.get("matchConditions"), call)
    return Match((*found.undecided, "resourceNames")) if found and by_name else found


def validations(policy: AdmissionPolicy, call: Call) -> dict[str, bool | None]:
    """Return, for each expression of the policy, whether the request satisfies it."""
    variables = Partial()
    scope = {**call.variables, "variables": variables}
    for variable in policy.spec.get("variables") or ():
        variables[variable["name"]] = evaluate(variable["expression"], scope)
    return {rule["expression"]: decide(rule["expression"], scope) for rule in policy.spec.get("validations") or ()}
