"""Who still depends on a credential that is about to be dropped."""

from __future__ import annotations

import base64
import binascii
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..._kube.x509.certificates import Pem, seconds_of
from ..._kube.x509.tokens import token_key_id
from ..._model.trust import file_of
from ..._transport.fleet import Change, Request
from ..credentials.keys import may_have
from ..credentials.mounts import container_starts, controller_of, mountable, mounted, running_pods, values_at
from ..credentials.published import certificates_in
from ..credentials.site import Site
from ..engine.programs import node_name
from .model import CLUSTER_CA, ETCD_CA, SERVICE_ACCOUNT, Journal, Replacement

Json = Mapping[str, Any]
CANNOT_BE_SEEN = (
    "users' kubeconfigs and those of pipelines; tokens and CA files that were copied out of the cluster; certificates "
    "that were signed by hand or through the API, also those in Secrets; outside verifiers of tokens"
)
# A network plugin's pod writes its token into this folder, for the plugin.
_CNI_FOLDER = "/etc/cni/net.d"
_ROOT_CA = "kube-root-ca.crt"
_ADMISSION = "/apis/admissionregistration.k8s.io/v1"
# Each kind of object that has CAs, with its list and the field.
_BUNDLES = {
    "validatingwebhookconfiguration": (
        f"{_ADMISSION}/validatingwebhookconfigurations",
        "webhooks.clientConfig.caBundle",
    ),
    "mutatingwebhookconfiguration": (f"{_ADMISSION}/mutatingwebhookconfigurations", "webhooks.clientConfig.caBundle"),
    "apiservice": ("/apis/apiregistration.k8s.io/v1/apiservices", "spec.caBundle"),
    "customresourcedefinition": (
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
        "spec.conversion.webhook.clientConfig.caBundle",
    ),
}


@dataclass(frozen=True)
class Holder:
    # As kind/name or kind/namespace/name, which belay_rotate_ignore matches.
    name: str
    reason: str
    fix: str
    pod: Json | None = None


def _pod_fix(pod: Json) -> str:
    kind = controller_of(pod).get("kind")
    if kind == "Job":
        return "Wait until its Job has ended, or delete that."
    if kind is None:
        return "Delete it and create it again: no controller would."
    return "Restart it, as with `kubectl rollout restart`, or set belay_rotate_restart_pods: true."


class Holders:
    """Looks for them in the cluster as it is now."""

    def __init__(self, site: Site, journal: Journal) -> None:
        self._site, self._journal, self._api = site, journal, site.change.api
        self._changes = {change.kind: change for change in journal.underway}
        self._switched = journal.switched or site.clock
        # In a rollback, what is older than the rotation holds the credential that stays.
        self._since = journal.began if journal.is_rollback else 0

    def find(self) -> list[Holder]:
        secrets = self._api.call(Change, "token_secrets") if SERVICE_ACCOUNT in self._changes else []
        found = [*self._hosts(), *self._files(), *self._secrets(secrets), *self._bundles(), *self._pods(secrets)]
        return list({holder.name: holder for holder in reversed(found)}.values())[::-1]

    def _concerns_workers(self) -> bool:
        workers = [host for host in self._site.hosts.values() if host.is_worker]
        keys = {own.key for host in workers for pem in host.bundles.values() for own in pem.certificates}
        # With no worker to go by, those that are away may be clients of etcd.
        may_call_etcd = ETCD_CA in self._changes and bool(self._site.away) and not workers
        return CLUSTER_CA in self._changes or may_call_etcd or any(own.new in keys for own in self._changes.values())

    def _hosts(self) -> Iterator[Holder]:
        site, journal = self._site, self._journal
        if not self._concerns_workers():
            return
        for host, reason in site.away.items():
            if not (journal.is_rollback and host in journal.untouched):
                fix = "Bring it back and run this again or, if it is gone for good, add it to belay_lost_hosts."
                yield Holder(f"host/{host}", f"it was left out, since {reason}", fix)
        others = [*site.away, *site.change.context.lost]
        named = {*(node_name(host) for host in site.hosts.values()), *(name.lower() for name in [*site.hosts, *others])}
        named |= {site.change.context.installer.node_name(host) or "" for host in others}
        for node in self._api.call(
            Request, "api_list", path="/api/v1/nodes", fields=["metadata.name", "metadata.creationTimestamp"]
        ):
            name = node["metadata"]["name"]
            if name not in named and seconds_of(node["metadata"]["creationTimestamp"]) >= self._since:
                fix = "Add its host to the inventory and run this again, or delete the Node if it is gone."
                yield Holder(
                    f"node/{name}", "no host of the inventory is this Node, so its files were not changed", fix
                )

    def _files(self) -> Iterator[Holder]:
        for host in self._site.hosts.values():
            for path, pem in host.files.items() if host.is_worker else ():
                for change in (change for change in self._changes.values() if change.old in pem.keys):
                    reason = f"it is the key of {change.kind}, which a worker does not need and does not get anew"
                    yield Holder(f"file/{host.name}{file_of(path)}", reason, "Remove it.")
            for pair in host.leaves:
                leaf = host.trust.pem(pair.certificate).certificates[0]
                for change in self._changes.values():
                    if change.is_from_old(leaf) and not may_have(host, pair, change.kind == ETCD_CA):
                        reason = (
                            f"it is a certificate for '{leaf.common_name}', and a worker gets only its kubelet's anew"
                        )
                        yield Holder(
                            f"file/{host.name}{file_of(pair.certificate)}", reason, "Replace it, or remove it."
                        )

    def _secrets(self, secrets: list[Json]) -> Iterator[Holder]:
        for secret in secrets:
            old = token_key_id(self._site.keys[self._changes[SERVICE_ACCOUNT].old])
            # A token that names no key is from before Kubernetes 1.16.
            if secret["key"] == old or (secret["key"] is None and not self._journal.is_rollback):
                namespace, name = (shlex.quote(secret[key]) for key in ("namespace", "name"))
                fix = (
                    "Give its users the token of a new Secret, and delete this one. Or have it signed anew, which "
                    "revokes its token at once:\n"
                    f' kubectl -n {namespace} patch secret {name} -p \'{{"data":{{"token":null}}}}\''
                )
                yield Holder(
                    f"secret/{secret['namespace']}/{secret['name']}",
                    "its token is signed with the key that is to go",
                    fix,
                )

    def _bundles(self) -> Iterator[Holder]:
        changes = [change for change in self._changes.values() if change.old_ca]
        for kind, (path, field) in _BUNDLES.items() if changes else ():
            for item in self._api.call(Request, "api_list", path=path, fields=["metadata.name", field]):
                for change in changes:
                    if any(change.old in _keys_in(bundle) for bundle in values_at(item, field)):
                        fix = "Give its server a certificate from another CA, and put only that CA into the caBundle."
                        yield Holder(
                            f"{kind}/{item['metadata']['name']}",
                            f"its caBundle has the {change.kind} that is to go",
                            fix,
                        )

    def _changed_paths(self, change: Replacement) -> set[str]:
        """Return the files of this credential on any host, and their folders."""

        def is_changed(pem: Pem) -> bool:
            return change.new in pem.keys or any(
                own.key == change.new or change.is_from_new(own) for own in pem.certificates
            )

        hosts = self._site.hosts.values()
        return {
            path
            for host in hosts
            for path in mountable(host, (path for path, pem in host.files.items() if is_changed(pem)))
        }

    def _held(self, pod: Json, secrets: set[tuple[str, str]], paths: set[str]) -> str:
        """Say what a pod may still hold. A program may read its files only as it starts."""
        if (files := mounted(pod, paths)) and any(
            self._since <= start <= self._switched for start in container_starts(pod)
        ):
            return f"it has run since before its host's {min(files)} changed"
        if seconds_of(pod["metadata"]["creationTimestamp"]) > self._switched:
            return ""
        namespace = pod["metadata"]["namespace"]
        has_secret = any((namespace, name) in secrets for name in values_at(pod, "spec.volumes.secret.secretName"))
        has_token = SERVICE_ACCOUNT in self._changes and (
            has_secret or values_at(pod, "spec.volumes.projected.sources.serviceAccountToken")
        )
        if self._journal.is_rollback:  # Other pods are given new tokens by their kubelets.
            is_plugin = has_token and mounted(pod, {_CNI_FOLDER})
            return "it may have given its network plugin a token of the key that is to go" if is_plugin else ""
        config_maps = [
            *values_at(pod, "spec.volumes.configMap.name"),
            *values_at(pod, "spec.volumes.projected.sources.configMap.name"),
        ]
        if CLUSTER_CA in self._changes and _ROOT_CA in config_maps:
            return "it was started before, and may know only the old CA"
        return "it was started before, and may hold a token of the old key" if has_token else ""

    def _pods(self, secrets: list[Json]) -> Iterator[Holder]:
        names = {(secret["namespace"], secret["name"]) for secret in secrets}
        paths = {path for change in self._changes.values() for path in self._changed_paths(change)}
        for pod in running_pods(self._api):
            if reason := self._held(pod, names, paths):
                yield Holder(
                    f"pod/{pod['metadata']['namespace']}/{pod['metadata']['name']}", reason, _pod_fix(pod), pod
                )


def _keys_in(bundle: str) -> set[str]:
    try:
        return {certificate.key for certificate in certificates_in(base64.b64decode(bundle))}
    except binascii.Error:
        return set()
