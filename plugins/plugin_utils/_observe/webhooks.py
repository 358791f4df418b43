"""Reads admission control, and no more of its surroundings than its webhooks and policies make necessary."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from .._analysis.webhooks.backends import SERVICE_LABEL
from .._analysis.webhooks.record import Configurations
from .._analysis.webhooks.survey import active_webhooks, by_kind_and_name, denying_bindings, service_names, trial_for
from .._base.crashes import isolated
from .._base.errors import Unknown, unknowns
from .._model.cluster import Cluster
from .._model.objects import Webhooks
from .._model.run import Run
from .api import Api, ApiRequest, listing

HANDSHAKE_SECONDS = 3
ADMISSION = "/apis/admissionregistration.k8s.io/v1"
_CONFIGURATION_FIELDS = "metadata.name metadata.uid metadata.resourceVersion metadata.annotations webhooks"
_CONFIGURATIONS = {
    kind: listing(f"{ADMISSION}/{kind}webhookconfigurations", _CONFIGURATION_FIELDS)
    for kind in ("mutating", "validating")
}
WEBHOOK_REQUESTS = {
    **_CONFIGURATIONS,
    "bindings": listing(f"{ADMISSION}/validatingadmissionpolicybindings", "metadata.name spec"),
}
_BACKEND_POD_FIELDS = "metadata.labels metadata.ownerReferences.kind spec.hostNetwork"
# A longer list of names would not fit a URL.
_SERVICES_IN_A_SELECTOR = 50


def read_configurations(api: Api) -> Configurations | Unknown:
    replies = api.ask(_CONFIGURATIONS)
    failures = unknowns(*replies.values())
    return failures[0] if failures else by_kind_and_name(replies)


def backend_requests(cluster: Cluster) -> dict[str, ApiRequest]:
    if isinstance(cluster.webhooks, Unknown):
        return {}
    webhooks, bindings = active_webhooks(cluster.webhooks), denying_bindings(cluster.webhooks)
    requests: dict[str, ApiRequest] = {"client_certificate": ("api_certificate", {})} if webhooks or bindings else {}
    if bindings:
        requests["policies"] = listing(f"{ADMISSION}/validatingadmissionpolicies", "metadata.name spec")
    if services := sorted(service_names(webhooks)):
        selector = (
            f"{SERVICE_LABEL} in ({','.join(services)})" if len(services) <= _SERVICES_IN_A_SELECTOR else SERVICE_LABEL
        )
        requests["services"] = listing("/api/v1/services", "metadata.name metadata.namespace spec")
        requests["endpoint_slices"] = listing(
            f"/apis/discovery.k8s.io/v1/endpointslices?labelSelector={quote(selector)}",
            "metadata.namespace metadata.labels ports endpoints",
        )
    return requests


def with_webhook_replies(cluster: Cluster, replies: Mapping[str, Any]) -> Cluster:
    if "bindings" in replies:
        failures = unknowns(*(replies[name] for name in WEBHOOK_REQUESTS))
        read = Webhooks({kind: replies[kind] for kind in _CONFIGURATIONS}, replies["bindings"])
        return replace(cluster, webhooks=failures[0] if failures else read)
    if isinstance(cluster.webhooks, Unknown):
        return cluster
    names = ("client_certificate", "policies", "services", "endpoint_slices")
    named = {name: replies[name] for name in names if name in replies}
    return replace(cluster, webhooks=replace(cluster.webhooks, **named))


def probe_webhooks(api: Api, run: Run) -> Cluster:
    """Add the backends' pods, a handshake with each backend that matters, and the answers to the run's dry runs."""
    cluster = run.cluster
    trial = isolated("choosing the dry runs", trial_for, cluster, run)
    if isinstance(trial, Unknown) or isinstance(cluster.webhooks, Unknown):
        return cluster
    requests = {
        f"pods of {namespace}": listing(f"/api/v1/namespaces/{quote(namespace, safe='')}/pods", _BACKEND_POD_FIELDS)
        for namespace in trial.namespaces
    }
    if trial.targets or trial.dry_runs:
        arguments = {"targets": list(trial.targets.values()), "runs": list(trial.dry_runs.values())}
        requests["trial"] = ("try_webhooks", {**arguments, "seconds": HANDSHAKE_SECONDS})
    replies = api.ask(requests)
    answer = replies.get("trial", ([], []))
    if isinstance(answer, Unknown):
        return replace(cluster, webhooks=answer)
    earlier = cluster.webhooks  # A snapshot holds the probes of two runs.
    pods = {**earlier.pods, **{namespace: replies[f"pods of {namespace}"] for namespace in trial.namespaces}}
    handshakes = {**earlier.handshakes, **dict(zip(trial.targets, map(tuple, answer[0])))}
    dry_runs = {**dict(zip(trial.dry_runs, answer[1])), **earlier.dry_runs}
    return replace(cluster, webhooks=replace(earlier, pods=pods, handshakes=handshakes, dry_runs=dry_runs))
