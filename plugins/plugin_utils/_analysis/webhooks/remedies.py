"""Fixes to paste: a patch, and the same for the charts that would undo it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Collection

from ..._kube.admission.model import AdmissionPolicy, Call, Webhook
from ..._kube.documents import Json
from .exemption import condition, failing_open, takes_condition

WINDOW = "belay.k8s.open_webhook_window"
_GATEKEEPER = {"validation.gatekeeper.sh": "validatingWebhook", "mutation.gatekeeper.sh": "mutatingWebhook"}


def _kubectl_patch(kind: str, name: str, patch: Json) -> str:
    return "  " + shlex.join(["kubectl", "patch", f"{kind}/{name}", "--type=strategic", "-p", json.dumps(patch)])


def _chart_values(webhook: Webhook, fields: Json) -> tuple[str, Json]:
    if webhook.name in _GATEKEEPER:
        return "Gatekeeper", {_GATEKEEPER[webhook.name] + key[0].upper() + key[1:]: it for key, it in fields.items()}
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
