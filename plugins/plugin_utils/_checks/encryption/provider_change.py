from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.encryption.losses import Cause, losses
from ..._base.text import listed
from ..._kube.encryption.config import IDENTITY, KEY_SIZES, Key
from ..._model.check import PREFLIGHT, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.encryption import KEY_NAME, Abort, EncryptionVariables
from ..._model.etcd import EtcdScan
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import MIGRATE, data_at_risk, encryption_check, intent_of, require_kubespray, resources_of, stored_evidence


def _fix(key: Key, intent: EncryptionVariables, pinning_is_enough: bool) -> str:
    if key.provider == "kms":
        return (
            "Kubespray's template cannot express KMS. Keep it away from the file, and pass the flag yourself:\n"
            "  kube_encrypt_secret_data: false\n"
            "  kube_kubeadm_apiserver_extra_args:\n"
            f"    encryption-provider-config: {intent.path}"
        )
    if key.provider in KEY_SIZES and pinning_is_enough:
        return (
            f"Run {MIGRATE} to move the data to {intent.algorithm}, or keep {key.provider} by setting:\n"
            f"  kube_encryption_algorithm: {key.provider}"
        )
    return f"Run {MIGRATE}: it moves the data to {intent.algorithm}, and leaves the file that Kubespray expects."


def _aborted(cluster: Cluster, run: Run, abort: Abort, intent: EncryptionVariables) -> Finding:
    entry = next(entry for entry in abort.file.config.entries if entry.keys)
    key = entry.keys[0]
    evidence = [intent.evidence["kube_encryption_algorithm"], f"{abort.path} writes with {key}"]
    if isinstance(cluster.etcd_scan, EtcdScan):
        held = [h for h in cluster.etcd_scan.groups if h.key == key and abort.file.config.pattern_for(h.resource)]
        evidence += [stored_evidence(cluster, run, key, held)] if held else []
    evidence.append(
        'Kubespray would fail with "No first item, sequence was empty", in an upgrade with the node drained'
    )
    names = listed(entry.resources)
    stored_as = "as plaintext" if key == IDENTITY else f"with {key.provider}"
    return Finding(
        Severity.ERROR,
        abort.host,
        f"{names[:1].upper()}{names[1:]} are stored {stored_as}, but this run would configure {intent.algorithm}.",
        evidence,
        _fix(key, intent, set(abort.file.config.keys) - {IDENTITY} == {key} and key.name == KEY_NAME),
    )


@encryption_check(
    "encryption.provider_change",
    "The run keeps the provider that the data is written with.",
    needs=[Part.PREDICTED_ENCRYPTION],
    uses=[Part.ETCD_SCAN],
    stages=PREFLIGHT,
    blocks_when_unknown=data_at_risk,
)
def provider_change(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_kubespray(cluster, run)
    if not run.encryption.aborts:
        require_cluster(cluster)
    for abort in run.encryption.aborts:
        if not abort.unparsable and abort.file.config.keys and (intent := intent_of(cluster, run, abort.host)):
            yield _aborted(cluster, run, abort, intent)
    for loss in losses(cluster, run, Cause.PROVIDER):
        if intent := intent_of(cluster, run, loss.host):
            yield Finding(
                Severity.ERROR,
                loss.host,
                f"This run would write a file with {intent.algorithm} alone, without an error, and the "
                f"{resources_of(loss.groups)} stored with {loss.key.provider} would be "
                "unreadable after the next restart.",
                [intent.evidence["kube_encryption_algorithm"], stored_evidence(cluster, run, loss.key, loss.groups)],
                _fix(loss.key, intent, loss.key.name == KEY_NAME),
            )
