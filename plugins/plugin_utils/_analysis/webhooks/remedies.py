"""The edits that take a request past a webhook, and how to advise them."""

from __future__ import annotations

import hashlib
import json
import shlex
from collections import Counter
from collections.abc import Collection, Iterable

from ..._kube.admission.model import Actor, AdmissionPolicy, Call, Webhook
from ..._kube.documents import Json

WINDOW = "belay.k8s.open_webhook_window"
_GATEKEEPER = {"validation.gatekeeper.sh": "validatingWebhook", "mutation.gatekeeper.sh": "mutatingWebhook"}
MAX_CONDITIONS = 64
# A request made in more namespaces, such as an eviction, is exempted in all: an expression has a greatest length.
MAX_NAMESPACES = 100
# Call.key, in CEL. The API leaves out the fields that are empty.
_KEY = (
    'request.operation + " " + request.resource.resource'
    ' + (request.resource.group == "" ? "" : "." + request.resource.group)'
    ' + (has(request.subResource) ? "/" + request.subResource : "")'
    ' + (has(request.namespace) ? " in " + request.namespace : "")'
)


def _kubectl_patch(kind: str, name: str, patch: Json) -> str:
    return "  " + shlex.join(["kubectl", "patch", f"{kind}/{name}", "--type=strategic", "-p", json.dumps(patch)])


def _chart_values(webhook: Webhook, fields: Json) -> tuple[str, Json]:
    if prefix := _GATEKEEPER.get(webhook.name):
        return "Gatekeeper", {prefix + key[0].upper() + key[1:]: value for key, value in fields.items()}
    if webhook.name == "check-ignore-label.gatekeeper.sh":
        return "Gatekeeper", {"validatingWebhookCheckIgnoreFailurePolicy": "Ignore"}
    values: Json = {}
    if webhook.configuration.startswith("kyverno-resource-"):
        if "matchConditions" in fields:
            values["config"] = {"matchConditions": fields["matchConditions"]}
        if "failurePolicy" in fields:
            values["features"] = {"forceFailurePolicyIgnore": {"enabled": True}}
        if "timeoutSeconds" in fields:
            values["admissionController"] = {"container": {"extraArgs": {"webhookTimeout": fields["timeoutSeconds"]}}}
    return "Kyverno", values


def patch(webhook: Webhook, fields: Json) -> str:
    change = {"webhooks": [{"name": webhook.name, **fields}]}
    lines = [_kubectl_patch(f"{webhook.kind}webhookconfiguration", webhook.configuration, change)]
    chart, values = _chart_values(webhook, fields)
    if values:
        undoes = "Kyverno itself" if chart == "Kyverno" else "The next helm upgrade"
        lines.append(f"{undoes} may undo that patch, so add this to {chart}'s Helm values:")
        lines += [f"  {key}: {json.dumps(value)}" for key, value in values.items()]
    return "\n".join(lines)


def exempt(webhook: Webhook, calls: Collection[Call], has_conditions: bool) -> str:
    if takes_condition(webhook, has_conditions):
        fields = {"matchConditions": [condition("exempt", calls)]}
        return f"To exempt these requests for good:\n{patch(webhook, fields)}"
    if fields := failing_open(webhook, calls):
        return f"It can take no match condition, so make it fail open, and soon:\n{patch(webhook, fields)}"
    return "Take these requests out of its rules."


def exempt_from_policy(policy: AdmissionPolicy, calls: Collection[Call]) -> str:
    change = {"spec": {"matchConditions": [condition("exempt", calls)]}}
    return f"To exempt these requests:\n{_kubectl_patch('validatingadmissionpolicy', policy.name, change)}"


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is(actor: Actor) -> str:
    return f"user.startsWith({_text(actor.prefix)})" if actor.prefix else f"user == {_text(actor.user)}"


def _is_among(keys: Collection[str]) -> str:
    spread = Counter("".join(key.partition(" in ")[:2]) for key in keys)
    everywhere = tuple(sorted(start for start, namespaces in spread.items() if namespaces > MAX_NAMESPACES))
    listed = f"call in {_text(sorted(key for key in keys if not key.startswith(everywhere)))}"
    return f"({listed} || {_text(everywhere)}.exists(start, call.startsWith(start)))" if everywhere else listed


def clause_for(users: Collection[str]) -> str:
    return f"user in {_text(sorted(users))}"


def fingerprint(expression: str) -> str:
    return hashlib.sha256(expression.encode()).hexdigest()[:10]


def condition(purpose: str, calls: Iterable[Call], users: Collection[str] = ()) -> Json:
    """Return a match condition that is false for these requests, each only from its own maker, and for `users`."""
    keys: dict[str, set[str]] = {}
    for call in calls:
        keys.setdefault(_is(call.actor), set()).add(call.key)
    clauses = [f"{who} && {_is_among(made)}" for who, made in sorted(keys.items())]
    clauses += [clause_for(users)] if users else []
    # CEL has no `let`; a macro over a list of one gives a name to a value.
    expression = f"![request.userInfo.username].exists(user, [{_KEY}].exists(call, {' || '.join(clauses)}))"
    return {"name": f"belay.k8s/{purpose}-{fingerprint(expression)}", "expression": expression}


def takes_condition(webhook: Webhook, has_conditions: bool) -> bool:
    return has_conditions and len(webhook.spec.get("matchConditions") or ()) < MAX_CONDITIONS


def failing_open(webhook: Webhook, calls: Iterable[Call]) -> Json:
    """Return the fields to set where there are no match conditions."""
    fields: Json = {"failurePolicy": "Ignore"} if webhook.fails_closed else {}
    if webhook.timeout > 1 and (not fields or any(webhook.timeout >= call.deadline for call in calls)):
        fields["timeoutSeconds"] = 1
    return fields
