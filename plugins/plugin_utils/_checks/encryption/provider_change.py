from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.encryption.losses import Cause, losses
from ..._base.text import listed
from ..._installers.kubespray.encryption_role import KEY_NAME
from ..._kube.encryption.config import IDENTITY, KEY_SIZES, Key
from ..._model.check import Finding, Severity
from ..._model.encryption import Abort, EncryptionVariables
from ..._observe.etcd import EtcdScan
from ...snapshot.snapshot import Data, Snapshot
from .common import (
    MIGRATE,
    data_at_risk,
    encryption_check,
    intent_of,
    require_cluster,
    require_kubespray,
    resources_of,
    stored_evidence,
)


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


def _aborted(snapshot: Snapshot, abort: Abort, intent: EncryptionVariables) -> Finding:
    entry = next(entry for entry in abort.file.config.entries if entry.keys)
    key = entry.keys[0]
    evidence = [intent.evidence["kube_encryption_algorithm"], f"{abort.path} writes with {key}"]
    if isinstance(snapshot.census, EtcdScan):
        held = [h for h in snapshot.census.holdings if h.key == key and abort.file.config.pattern_for(h.resource)]
        evidence += [stored_evidence(snapshot, key, held)] if held else []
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
    needs=[Data.OUTLOOK],
    uses=[Data.ETCD],
    stages=["preflight"],
    blocks_when_unknown=data_at_risk,
)
def provider_change(snapshot: Snapshot) -> Iterator[Finding]:
    require_kubespray(snapshot)
    if not snapshot.outlook.aborts:
        require_cluster(snapshot)
    for abort in snapshot.outlook.aborts:
        if not abort.unparsable and abort.file.config.keys and (intent := intent_of(snapshot, abort.host)):
            yield _aborted(snapshot, abort, intent)
    for loss in losses(snapshot, Cause.PROVIDER):
        if intent := intent_of(snapshot, loss.host):
            yield Finding(
                Severity.ERROR,
                loss.host,
                f"This run would write a file with {intent.algorithm} alone, without an error, and the "
                f"{resources_of(loss.holdings)} stored with {loss.key.provider} would be "
                "unreadable after the next restart.",
                [intent.evidence["kube_encryption_algorithm"], stored_evidence(snapshot, loss.key, loss.holdings)],
                _fix(loss.key, intent, loss.key.name == KEY_NAME),
            )
