"""Reads a cluster's admission control, and no more than its webhooks and policies make necessary."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from ...module_utils._changes.webhooks import ADMISSION
from .._analysis.webhooks import dry_runs as probes
from .._analysis.webhooks.admission import Admission
from .._analysis.webhooks.backends import SERVICE_LABEL, Services
from .._analysis.webhooks.calls import ADMIN, calls_of, network_pods, pod_creation
from .._analysis.webhooks.identity import actor_of
from .._analysis.webhooks.node_changes import JOINS, Intention, plan_run
from .._analysis.webhooks.record import Configurations
from .._base.errors import Unknown
from .._base.versions import Version
from .._kube.admission.matching import covers, match_policy
from .._kube.admission.model import (
    Actor,
    AdmissionPolicy,
    Answer,
    Backend,
    BackendHealth,
    Json,
    Node,
    NodeChanges,
    Probe,
    Webhook,
)
from .._kube.kubeadm_config import KUBEADM, document_in, request_for, section_of

HANDSHAKE_SECONDS = 3
# Operations that take a `server`, with their other arguments, to their replies. A failure is an Unknown.
Ask = Callable[..., list[Any]]
_Request = tuple[str, Json]
_KINDS = ("mutating", "validating")


@dataclass(frozen=True)
class Server:
    """The API servers: the version of the oldest, and the flags of one."""

    version: Version | None
    flags: Mapping[str, str]

    def _has_gate_of_1_37(self, name: str) -> bool:
        given = re.findall(rf"\b{name}=(\w+)", self.flags.get("feature-gates", ""))
        return given[-1].lower() in ("1", "t", "true") if given else bool(self.version and self.version >= (1, 37))

    @property
    def hides_reviews(self) -> bool:
        """Tell whether webhooks are spared the reviews of tokens and of access."""
        return self._has_gate_of_1_37("ExcludeAdmissionWebhookVirtualResources")

    @property
    def unlisted(self) -> Unknown | None:
        """Say why the API's lists may not have all webhooks and policies."""
        path = self.flags.get("admission-control-config-file")
        if path and self._has_gate_of_1_37("ManifestBasedAdmissionControlConfig"):
            return Unknown(f"{path} may load webhooks and policies from files, and those are not read", "API")
        return None


class _Unread(Exception):
    pass


def _listing(path: str, fields: str) -> _Request:
    return "api_list", {"path": path, "fields": fields.split()}


_CONFIGURATIONS = [
    _listing(
        f"{ADMISSION}/{kind}webhookconfigurations",
        "metadata.name metadata.uid metadata.resourceVersion metadata.annotations webhooks",
    )
    for kind in _KINDS
]
FIRST_REQUESTS = {
    **dict(zip(_KINDS, _CONFIGURATIONS)),
    "bindings": _listing(f"{ADMISSION}/validatingadmissionpolicybindings", "metadata.name spec"),
}


def _all(ask: Ask, **requests: _Request | None) -> dict[str, Any]:
    """A request that is None is not made, and gives an empty list."""
    made = {name: request for name, request in requests.items() if request}
    replies = dict(zip(made, ask(*made.values()))) if made else {}
    for reply in replies.values():
        if isinstance(reply, Unknown):
            raise _Unread(reply)
    return {name: replies.get(name, []) for name in requests}


def _by_name(lists: Mapping[str, Any]) -> Configurations:
    return {(kind, item["metadata"]["name"]): item for kind in _KINDS for item in lists[kind]}


def read_configurations(ask: Ask) -> Configurations | Unknown:
    try:
        return _by_name(_all(ask, **dict(zip(_KINDS, _CONFIGURATIONS))))
    except _Unread as unread:
        return unread.args[0]


def _node(item: Json) -> Node:
    status = item.get("status") or {}
    return Node(
        item["metadata"]["name"],
        item["metadata"].get("labels") or {},
        any(it == {"type": "Ready", "status": "True"} for it in status.get("conditions") or ()),
        tuple(it["address"] for it in status.get("addresses") or ()),
    )


def _registers_locally(kubeadm_config: Any, version: Version | None) -> bool:
    configuration = document_in(kubeadm_config or {}, KUBEADM)
    gates = {} if isinstance(configuration, Unknown) else section_of(configuration, "featureGates")
    by_default = version is None or version >= (1, 33)
    return bool(gates.get("ControlPlaneKubeletLocalMode", by_default))


def _read_surroundings(ask: Ask, webhooks: Sequence[Webhook], bound: bool, intention: Intention) -> dict[str, Any]:
    services = sorted({it["name"] for webhook in webhooks if (it := webhook.spec["clientConfig"].get("service"))})
    theirs = f"{SERVICE_LABEL} in ({','.join(services)})" if len(services) <= 50 else SERVICE_LABEL
    template = "spec.template"
    return _all(
        ask,
        certificate=("api_certificate", {}),
        namespaces=_listing("/api/v1/namespaces", "metadata.name metadata.labels"),
        nodes=_listing(
            "/api/v1/nodes",
            "metadata.name metadata.labels status.addresses status.conditions.type status.conditions.status",
        ),
        daemon_sets=_listing(
            "/apis/apps/v1/daemonsets",
            f"metadata.name metadata.namespace {template}.metadata.labels {template}.spec.hostNetwork "
            f"{template}.spec.volumes.hostPath",
        ),
        services=_listing("/api/v1/services", "metadata.name metadata.namespace spec") if services else None,
        slices=_listing(
            f"/apis/discovery.k8s.io/v1/endpointslices?labelSelector={quote(theirs)}",
            "metadata.namespace metadata.labels ports endpoints",
        )
        if services
        else None,
        policies=_listing(f"{ADMISSION}/validatingadmissionpolicies", "metadata.name spec") if bound else None,
        kubeadm=request_for(KUBEADM) if intention.operation.name in JOINS else None,
    )


def _policies(policies: Sequence[Json], bindings: Sequence[Json]) -> list[AdmissionPolicy]:
    specs = {policy["metadata"]["name"]: policy["spec"] for policy in policies}
    return [
        AdmissionPolicy(name, specs[name], binding["metadata"]["name"], binding["spec"])
        for binding in bindings
        if (name := binding["spec"]["policyName"]) in specs
    ]


def _as_probed(webhook: Webhook, heard: Sequence[Probe]) -> Backend:
    """The API server's own experience outranks the host's. `heard` are the dry runs that it certainly saw."""
    backend = webhook.backend
    failure = next((it for it in heard if it.answer is Answer.CALL_FAILED and it.webhook == webhook.name), None)
    if failure and not backend.is_dead:
        return replace(backend, health=BackendHealth.DOWN, problem=f"a dry run gave {failure.message}")
    # The object of a dry run may have other labels than were assumed.
    proves = webhook.fails_dry_runs and not failure and not webhook.spec.get("objectSelector")
    if proves and any(it.answer is Answer.ADMITTED for it in heard):
        return replace(backend, health=BackendHealth.UP, problem="")
    return backend


def _tried(
    ask: Ask, admission: Admission, services: Services, targets: Mapping[Webhook, Json | None], own: Actor | None
) -> Admission:
    """With the backends' pods, a handshake with each backend that matters, and the dry runs."""
    involved = {webhook for seeing in admission.hits.values() for webhook in seeing}
    any_pod = pod_creation("", "", "default", {})
    hosted = [
        webhook
        for webhook in admission.webhooks
        if webhook.backend.behind_network
        and (webhook in involved or (webhook.fails_closed and covers(webhook.spec, any_pod)))
    ]
    wanted = {
        webhook: json.dumps(target)
        for webhook, target in targets.items()
        if target and (webhook.fails_closed or webhook in involved)
    }
    runs = {
        call: probes.request_for(call, call.dry_run, own)
        for call in admission.calls
        if call.dry_run
        and (admission.hits[call] or any(match_policy(it, call, admission.namespaces) for it in admission.policies))
    }
    distinct = list(dict.fromkeys(wanted.values()))
    trial = {"targets": [*map(json.loads, distinct)], "runs": list(runs.values()), "seconds": HANDSHAKE_SECONDS}
    fields = "metadata.labels metadata.ownerReferences.kind spec.hostNetwork"
    homes = {webhook.backend.name.partition("/")[0] for webhook in hosted}
    found = _all(
        ask,
        Trial=("try_webhooks", trial) if distinct or runs else None,
        **{home: _listing(f"/api/v1/namespaces/{quote(home, safe='')}/pods", fields) for home in homes},
    )
    handshakes, answers = found["Trial"] or ([], [])
    health = dict(zip(distinct, handshakes))
    results = {call: probes.understand(call, reply) for call, reply in zip(runs, answers)}
    located = {
        webhook: services.with_pods(webhook.backend, found[webhook.backend.name.partition("/")[0]])
        for webhook in hosted
    }
    webhooks = []
    for webhook in admission.webhooks:
        backend = located.get(webhook, webhook.backend)
        if webhook in wanted:
            state, problem = health[wanted[webhook]]
            backend = replace(backend, health=BackendHealth(state), problem=problem)
        heard = [
            probe
            for call, probe in results.items()
            if (seen := admission.hits[call].get(webhook)) and (not seen.undecided or probe.webhook == webhook.name)
        ]
        webhooks.append(replace(webhook, backend=_as_probed(replace(webhook, backend=backend), heard)))
    return replace(admission, webhooks=webhooks, probes=results)


def _observe(ask: Ask, intention: Intention, server: Server, dry_runs: bool) -> Admission:
    first = _all(ask, **FIRST_REQUESTS)
    configurations = _by_name(first)
    bindings = [it for it in first["bindings"] if "Deny" in it["spec"].get("validationActions", ())]
    webhooks = [
        Webhook(kind, name, entry)
        for (kind, name), configuration in configurations.items()
        for entry in configuration.get("webhooks") or ()
        if entry.get("rules")
    ]
    if not webhooks and not bindings:
        return Admission(NodeChanges(intention.operation.name), unlisted=server.unlisted, configurations=configurations)

    found = _read_surroundings(ask, webhooks, bool(bindings), intention)
    nodes = [*map(_node, found["nodes"])]
    run = plan_run(intention, nodes, _registers_locally(found["kubeadm"], server.version))
    services = Services(found["services"], found["slices"], run.lost, server.flags)
    targets = {}
    for webhook in webhooks:
        backend, target = services.locate(webhook.spec["clientConfig"])
        targets[replace(webhook, backend=backend)] = target
    namespaces = {it["metadata"]["name"]: it["metadata"].get("labels") or {} for it in found["namespaces"]}
    own, network = actor_of(found["certificate"]), network_pods(found["daemon_sets"])
    calls = calls_of(run, own or ADMIN, nodes, list(namespaces), network)
    calls = [call for call in calls if not (call.is_review and server.hides_reviews)]
    admission = Admission(
        run,
        webhooks=list(targets),
        policies=_policies(found["policies"], bindings),
        calls=calls if dry_runs else [replace(call, dry_run=None) for call in calls],
        network_pods=network,
        namespaces=namespaces,
        unlisted=server.unlisted,
        has_conditions=server.version is not None and server.version >= (1, 28),
        configurations=configurations,
    )
    return _tried(ask, admission, services, targets, own)


def observe(ask: Ask, intention: Intention, server: Server, dry_runs: bool = True) -> Admission | Unknown:
    try:
        return _observe(ask, intention, server, dry_runs)
    except _Unread as unread:
        return unread.args[0]
