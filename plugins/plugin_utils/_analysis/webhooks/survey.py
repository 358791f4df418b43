"""Puts a cluster's webhooks beside a run's requests: first to choose the probes, and then with their answers."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..._base.crypto import NameOID, x509
from ..._base.errors import Unknown, known
from ..._base.text import unique
from ..._base.versions import parse_version
from ..._kube.admission.matching import covers, match_policy
from ..._kube.admission.model import (
    Actor,
    AdmissionPolicy,
    Backend,
    BackendHealth,
    Call,
    DryRun,
    DryRunAnswer,
    NodeChanges,
    Probe,
    Webhook,
)
from ..._kube.documents import Json, dig
from ..._kube.flags import ADMISSION_FLAG, gates_in
from ..._kube.releases import has_feature
from ..._kube.x509.certificates import common_names
from ..._model.check import require_cluster
from ..._model.cluster import LACKING, Cluster
from ..._model.objects import Webhooks, dry_run_key, handshake_key
from ..._model.run import Run
from .admission import Admission
from .backends import Services
from .calls import ADMIN, calls_of, network_pods, node_changes, pod_creation
from .record import Configurations


@dataclass(frozen=True)
class Trial:
    """What to probe. The keys are those under which `Webhooks` has the answers."""

    targets: dict[str, Json] = field(default_factory=dict)
    dry_runs: dict[str, Json] = field(default_factory=dict)
    # The namespaces whose pods serve a webhook.
    namespaces: Sequence[str] = ()


def by_kind_and_name(configurations: Mapping[str, Sequence[Json]]) -> Configurations:
    return {(kind, item["metadata"]["name"]): item for kind, items in configurations.items() for item in items}


def active_webhooks(read: Webhooks) -> list[Webhook]:
    return [
        Webhook(kind, name, entry)
        for (kind, name), configuration in by_kind_and_name(read.configurations).items()
        for entry in configuration.get("webhooks") or ()
        if entry.get("rules")
    ]


def denying_bindings(read: Webhooks) -> list[Json]:
    return [binding for binding in read.bindings if "Deny" in binding["spec"].get("validationActions", ())]


def service_names(webhooks: Iterable[Webhook]) -> set[str]:
    return {name for webhook in webhooks if (name := dig(webhook.spec, "clientConfig", "service", "name"))}


def _policies(policies: Sequence[Json], bindings: Sequence[Json]) -> list[AdmissionPolicy]:
    specs = {policy["metadata"]["name"]: policy["spec"] for policy in policies}
    return [
        AdmissionPolicy(name, specs[name], binding["metadata"]["name"], binding["spec"])
        for binding in bindings
        if (name := binding["spec"]["policyName"]) in specs
    ]


def _as_probed(webhook: Webhook, probes: Sequence[Probe]) -> Backend:
    """Correct a backend's health by the dry runs that the webhook certainly saw. They outrank the host's handshake."""
    backend = webhook.backend
    failed = (probe for probe in probes if probe.answer is DryRunAnswer.CALL_FAILED and probe.webhook == webhook.name)
    failure = next(failed, None)
    if failure and not backend.is_dead:
        return replace(backend, health=BackendHealth.DOWN, problem=f"a dry run gave {failure.message}")
    # The object of a dry run may have other labels than were assumed.
    proves = webhook.fails_dry_runs and not failure and not webhook.spec.get("objectSelector")
    if proves and any(probe.answer is DryRunAnswer.ADMITTED for probe in probes):
        return replace(backend, health=BackendHealth.UP, problem="")
    return backend


class _Survey:
    """What the objects alone tell."""

    def __init__(self, cluster: Cluster, run: Run) -> None:
        self._read = read = known(cluster.webhooks)
        reported = (parse_version(member.server.version) for member in cluster.installed)
        self._version = min(filter(None, [*reported, cluster.oldest_version]), default=None)
        self._flags = next((pod.flags for pod in cluster.api_servers.values()), {})
        webhooks, bindings = active_webhooks(read), denying_bindings(read)
        self._targets: dict[Webhook, Json | None] = {}
        self._own: Actor | None = None
        stored = by_kind_and_name(read.configurations)
        self.admission = Admission(NodeChanges(run.operation.name), unlisted=self._unlisted, configurations=stored)
        if not webhooks and not bindings:
            return
        changes = node_changes(cluster, run, self._version)
        self._own = actor_of(known(read.client_certificate))
        services, slices = (known(read.services), known(read.endpoint_slices)) if service_names(webhooks) else ([], [])
        self._services = Services(services, slices, changes.lost, self._flags)
        for webhook in webhooks:
            backend, target = self._services.locate(webhook.spec["clientConfig"])
            self._targets[replace(webhook, backend=backend)] = target
        namespaces = {name: namespace.labels for name, namespace in known(cluster.namespaces).items()}
        network = network_pods(cluster.workloads_of("DaemonSet", detail="network"))
        calls = calls_of(changes, self._own or ADMIN, list(known(cluster.nodes).values()), list(namespaces), network)
        if self._has_gate("ExcludeAdmissionWebhookVirtualResources"):
            calls = [call for call in calls if not call.is_review]
        self.admission = replace(
            self.admission,
            run=changes,
            webhooks=list(self._targets),
            policies=_policies(known(read.policies) if bindings else [], bindings),
            calls=calls if run.options.sends_dry_runs else [replace(call, dry_run=None) for call in calls],
            network_pods=network,
            namespaces=namespaces,
            has_conditions=has_feature(self._version, "webhook_match_conditions"),
        )

    def _has_gate(self, name: str) -> bool:
        return gates_in(self._flags.get("feature-gates")).get(name, has_feature(self._version, name))

    @property
    def _unlisted(self) -> Unknown | None:
        """Say why the API's lists may not have all webhooks and policies."""
        path = self._flags.get(ADMISSION_FLAG)
        if path and self._has_gate("ManifestBasedAdmissionControlConfig"):
            return Unknown(f"{path} may load webhooks and policies from files, and those are not read", "API")
        return None

    @functools.cached_property
    def _involved(self) -> set[Webhook]:
        return {webhook for seeing in self.admission.hits.values() for webhook in seeing}

    @functools.cached_property
    def _hosted(self) -> dict[Webhook, str]:
        """Return the webhooks whose pods matter, each with their namespace."""
        any_pod = pod_creation("", "", "default", {})
        return {
            webhook: webhook.backend.name.partition("/")[0]
            for webhook in self.admission.webhooks
            if webhook.backend.behind_network
            and (webhook in self._involved or (webhook.fails_closed and covers(webhook.spec, any_pod)))
        }

    @functools.cached_property
    def _handshakes(self) -> dict[Webhook, Json]:
        mattering = [webhook for webhook in self._targets if webhook.fails_closed or webhook in self._involved]
        return {webhook: target for webhook in mattering if (target := self._targets[webhook])}

    def _is_intercepted(self, call: Call) -> bool:
        policies, namespaces = self.admission.policies, self.admission.namespaces
        return bool(self.admission.hits[call]) or any(match_policy(policy, call, namespaces) for policy in policies)

    @functools.cached_property
    def _dry_runs(self) -> dict[Call, Json]:
        calls = [call for call in self.admission.calls if call.dry_run and self._is_intercepted(call)]
        return {call: request_for(call, call.dry_run, self._own) for call in calls if call.dry_run}

    def trial(self) -> Trial:
        return Trial(
            {handshake_key(target): target for target in self._handshakes.values()},
            {dry_run_key(request): request for request in self._dry_runs.values()},
            unique(self._hosted.values()),
        )

    def with_answers(self) -> Admission:
        read, admission, lacking = self._read, self.admission, Unknown(LACKING, "API")
        probes = {
            call: understand(call, known(read.dry_runs.get(dry_run_key(request), lacking)))
            for call, request in self._dry_runs.items()
        }
        webhooks = []
        for webhook in admission.webhooks:
            backend = webhook.backend
            if webhook in self._hosted:
                backend = self._services.with_pods(backend, known(read.pods.get(self._hosted[webhook], lacking)))
            if webhook in self._handshakes:
                health, problem = known(read.handshakes.get(handshake_key(self._handshakes[webhook]), lacking))
                backend = replace(backend, health=BackendHealth(health), problem=problem)
            certain = [
                probe
                for call, probe in probes.items()
                if (hit := admission.hits[call].get(webhook)) and (not hit.undecided or probe.webhook == webhook.name)
            ]
            webhooks.append(replace(webhook, backend=_as_probed(replace(webhook, backend=backend), certain)))
        return replace(admission, webhooks=webhooks, probes=probes)


def trial_for(cluster: Cluster, run: Run) -> Trial:
    return _Survey(cluster, run).trial()


@functools.lru_cache(maxsize=1)
def admission_of(cluster: Cluster, run: Run) -> Admission:
    """Return the admission control beside the run's requests. All the webhook checks share it."""
    require_cluster(cluster)
    return _Survey(cluster, run).with_answers()


MAX_SECONDS = 10
_VERDICTS = (
    (DryRunAnswer.CALL_FAILED, re.compile(r'failed calling webhook "(?P<webhook>[^"]+)"')),
    (DryRunAnswer.DENIED, re.compile(r'admission webhook "(?P<webhook>[^"]+)" denied the request')),
    (DryRunAnswer.DENIED, re.compile(r"ValidatingAdmissionPolicy '(?P<policy>[^']+)' (with binding '[^']+' )?denied")),
)


def seconds_for(call: Call) -> int:
    return min(call.deadline, MAX_SECONDS)


def request_for(call: Call, dry_run: DryRun, own: Actor | None) -> Json:
    """Return the dry run of a request. `own` is the kubeconfig's user, if known. Anybody else is impersonated."""
    group, version, resource, subresource = call.parts
    creates = call.operation == "CREATE"
    path = [f"/apis/{group}" if group else "/api", version, *(["namespaces", call.namespace] if call.namespace else [])]
    path += [resource, "" if creates else dry_run.name or call.name, subresource]
    return {
        # The scheduler and the controller manager may update their leases, but not patch them.
        "method": "POST" if creates else "PUT" if resource == "leases" else "PATCH",
        "path": "/".join(filter(None, path)),
        "body": dry_run.body or {},
        "pod_of": dry_run.pod_of,
        "copy_of": dry_run.name if creates else "",
        "user": "" if call.actor == own else call.actor.user,
        # The server adds a service account's groups by itself.
        "groups": [] if call.actor.user.startswith("system:serviceaccount:") else list(call.actor.groups),
        "seconds": seconds_for(call),
    }


def understand(call: Call, reply: Json) -> Probe:
    status, message = reply["status"], reply["message"]
    # A name that is taken is noticed only after admission.
    if 200 <= status < 300 or (status == 409 and "already exists" in message and "denied" not in message):
        return Probe(DryRunAnswer.ADMITTED)
    if reply["late"]:
        return Probe(DryRunAnswer.LATE, f"no answer within {seconds_for(call)} s")
    for answer, pattern in _VERDICTS:
        if found := pattern.search(message):
            return Probe(answer, message, **found.groupdict())
    unauthorized = status == 403 and f'User "{call.actor.user}" cannot' in message and "impersonate" not in message
    return Probe(DryRunAnswer.SKIPPED if status in (404, 409) or unauthorized else DryRunAnswer.INCONCLUSIVE, message)


def actor_of(certificate: str | None) -> Actor | None:
    """Return the installer, as its kubeconfig's certificate names it."""
    try:
        subject = x509.load_pem_x509_certificate((certificate or "").encode()).subject
    except ValueError:
        return None
    names, groups = common_names(subject), subject.get_attributes_for_oid(NameOID.ORGANIZATION_NAME)
    return Actor("the installer", names[-1], tuple(str(group.value) for group in groups)) if names else None
