"""Changes of encryption that the installer makes without rewriting the data."""

from __future__ import annotations

import json
from dataclasses import replace

from ..._analysis.encryption.losses import Cause, losses, present_configs, resources_in_etcd
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, KEY_SIZES, Config, Key, without_overlap
from ..._kube.encryption.resource_names import mistaken_names
from ..._model.check import PREFLIGHT, Results, require_cluster
from ..._model.cluster import Cluster
from ..._model.encryption import KEY_NAME, Abort, EncryptionVariables
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import MIGRATE, loss_check, requested_for, require_kubespray, resources_of, stored_evidence, stored_groups


def _provider_fix(key: Key, requested: EncryptionVariables, pinning_is_enough: bool) -> str:
    if key.provider == "kms":
        return (
            "Kubespray's template cannot express KMS. Keep it away from the file, and pass the flag yourself:\n"
            "  kube_encrypt_secret_data: false\n"
            "  kube_kubeadm_apiserver_extra_args:\n"
            f"    encryption-provider-config: {requested.path}\n"
            f"If you mean to leave KMS, run {MIGRATE} instead: it moves the data to {requested.algorithm}."
        )
    if key.provider in KEY_SIZES and pinning_is_enough:
        return (
            f"Run {MIGRATE} to move the data to {requested.algorithm}, or keep {key.provider} by setting:\n"
            f"  kube_encryption_algorithm: {key.provider}"
        )
    return f"Run {MIGRATE}: it moves the data to {requested.algorithm}, and leaves the file that Kubespray expects."


def _aborted(cluster: Cluster, abort: Abort, requested: EncryptionVariables) -> Finding:
    config = abort.file.config
    entry = next(entry for entry in config.entries if entry.keys)
    key = entry.keys[0]
    evidence = [requested.evidence["kube_encryption_algorithm"], f"{abort.path} writes with {key}"]
    if groups := [group for group in stored_groups(cluster) if group.key == key and config.pattern_for(group.resource)]:
        evidence.append(stored_evidence(cluster, key, groups))
    evidence.append(
        'Kubespray would fail with "No first item, sequence was empty", in an upgrade with the node drained'
    )
    names = listed(entry.resources)
    stored_as = "as plaintext" if key == IDENTITY else f"with {key.provider}"
    return Finding(
        Severity.ERROR,
        abort.host,
        f"{names[:1].upper()}{names[1:]} are stored {stored_as}, but this run would configure {requested.algorithm}.",
        evidence,
        _provider_fix(key, requested, set(config.keys) - {IDENTITY} == {key} and key.name == KEY_NAME),
    )


@loss_check("encryption.provider_change", "The run keeps the provider that encrypts the data.", stages=PREFLIGHT)
def provider_change(cluster: Cluster, run: Run) -> Results:
    require_kubespray(run)
    if not run.encryption.aborts:
        require_cluster(cluster)
    for abort in run.encryption.aborts:
        if not abort.unparsable and abort.file.config.keys and (requested := requested_for(run, abort.host)):
            yield _aborted(cluster, abort, requested)
    for loss in losses(cluster, run, Cause.PROVIDER):
        if requested := requested_for(run, loss.host):
            yield Finding(
                Severity.ERROR,
                loss.host,
                f"This run would write a file with {requested.algorithm} alone, without an error, and the "
                f"{resources_of(loss.groups)} stored with {loss.key.provider} would be "
                "unreadable after the next restart.",
                [requested.evidence["kube_encryption_algorithm"], stored_evidence(cluster, loss.key, loss.groups)],
                _provider_fix(loss.key, requested, loss.key.name == KEY_NAME),
            )


@loss_check("encryption.resource_dropped", "Every resource that is stored encrypted stays listed.", stages=PREFLIGHT)
def resource_dropped(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    listed_now = [pattern for config in present_configs(cluster, run).values() for pattern in config.patterns]
    # Nothing is stored under a mistaken name, so the run may correct it.
    mistakes = mistaken_names(listed_now, resources_in_etcd(cluster))
    listed_now = [pattern for pattern in listed_now if pattern not in mistakes]
    for loss in losses(cluster, run, Cause.RESOURCE):
        loss = replace(loss, groups=tuple(group for group in loss.groups if group.resource not in mistakes))
        if not loss.groups:
            continue
        requested, after = requested_for(run, loss.host), loss.planned.config or Config()
        evidence, fix = [stored_evidence(cluster, loss.key, loss.groups)], f"Run {MIGRATE} first."
        if requested and requested.enabled:
            evidence.append(requested.evidence["kube_encryption_resources"])
            needed = unique([*requested.resources, *listed_now, *(group.resource for group in loss.groups)])
            if loss.key in after.keys:
                fix = f"Run {MIGRATE} to decrypt them, or keep them encrypted by setting:"
            else:
                fix = f"They use a key of their own, which Kubespray cannot keep. Set this, then run {MIGRATE}:"
            fix += f"\n  kube_encryption_resources: {json.dumps(without_overlap(needed))}"
        names = resources_of(loss.groups)
        message = f"This run would stop listing {names}, which would be unreadable after the next restart."
        yield Finding(Severity.ERROR, loss.host, message, evidence, fix)
