"""Turns the operator's request and what the members have into the migration's target."""

from __future__ import annotations

import posixpath
import secrets
import string
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.encryption.config import IDENTITY, KEY_SIZES, NO_KNOWN_KEY, Config, Key, without_overlap
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.resource_names import mistaken_names
from ..._kube.encryption.validation import resource_problems
from ..._kube.releases import first_version_with, may_have_feature
from ..._kube.static_pod import StaticPod
from ..._model.etcd import StoredGroup
from ..._model.history import FinishedMigration, retired_keys
from ..._model.kms import settings_of
from .kms_plugins import is_same_plugin
from .model import MigrationState, Target, own_name
from .records import Journal
from .request import KEY_BYTES, MigrationRequest
from .situation import Situation
from .texts import FilePlace


def generated_key(keyring: Keyring) -> str:
    """Return the fingerprint of a new key: 190 bits in letters and digits, as the credentials file needs."""
    characters = [secrets.choice(string.ascii_letters + string.digits) for _n in range(KEY_BYTES)]
    return keyring.add("".join(characters).encode())


def _key(
    request: MigrationRequest, provider: str, writers: Sequence[Key], rotates: bool, retired: set[str], keyring: Keyring
) -> Key:
    live = {key.fingerprint for key in writers}
    if rotates and request.key in live:
        raise Refusal(
            f"belay_encryption_rotate is '{request.label}', but the given key is the one in use. Give a new one in "
            "belay_encryption_key, or none, and leave kube_encrypt_token out of the extra vars."
        )
    if request.key:
        fingerprint = request.key
    elif not (rotates or live & retired) and len(live) == 1 and {key.provider for key in writers} == {provider}:
        fingerprint = writers[0].fingerprint
    else:
        spare = request.spare_key if not (live or rotates or request.spare_key in retired) else None
        fingerprint = spare or generated_key(keyring)
    kept_name = next((key.name for key in writers if (key.provider, key.fingerprint) == (provider, fingerprint)), None)
    return Key(provider, request.key_name or kept_name or own_name(fingerprint), fingerprint)


def _kms_key(request: MigrationRequest, writers: Sequence[Key], configs: Sequence[Config]) -> Key:
    if request.key:
        raise Refusal("belay_encryption_key is set, but with KMS the key never leaves the KMS. Leave the variable out.")
    in_use = [key for key in writers if key.is_kms and key.version == "v2" and key.settings]
    wanted = request.kms or (in_use[0] if len(in_use) == 1 else None)
    if wanted is None:
        raise Refusal(
            "The target is KMS, and the members do not write with one provider of KMS v2. Name it and its plugin:\n"
            "  belay_encryption_kms: {name: NAME, endpoint: unix:///run/kms/plugin.sock}\n"
        )
    settings = settings_of(wanted)
    for own in (key for config in configs for key in config.kms_keys if key.name == wanted.name):
        present = settings_of(own)
        if own != wanted or present.socket != settings.socket:
            raise Refusal(
                f"A member has the {own} with the endpoint {present.endpoint}. A stored value shows only its "
                f"provider's name, so KMS v2 at {settings.endpoint} needs a name of its own in belay_encryption_kms."
            )
        settings = replace(settings, timeout=settings.timeout or present.timeout)
    return replace(wanted, settings=settings)


def choose_target(
    request: MigrationRequest,
    configs: Sequence[Config],
    groups: Sequence[StoredGroup],
    history: Sequence[FinishedMigration],
    keyring: Keyring,
) -> Target:
    """Return the key and the resources to end with. `configs` are those of the members whose files are valid."""
    written = [(pattern, config.writer(pattern)) for config in configs for pattern in config.patterns]
    written = [(pattern, key) for pattern, key in written if key != IDENTITY]
    # Where no file is left, etcd still shows what was meant.
    written = written or [
        (group.resource, group.key)
        for group in groups
        if group.key != IDENTITY and group.key.fingerprint != NO_KNOWN_KEY
    ]
    writers = unique(key for _pattern, key in written)
    providers = unique(key.provider for key in writers)
    if request.provider is None and len(providers) != 1:
        raise Refusal(
            f"The members write with {' and '.join(providers) or 'no provider'}, so there is none to keep. "
            f"Set belay_encryption_provider to one of {', '.join(KEY_SIZES)}, kms."
        )
    provider = request.provider or providers[0]
    if provider == "identity":
        return Target(IDENTITY)
    rotates = request.label is not None and request.label not in {entry.label for entry in history}
    encrypted = tuple(without_overlap(unique(pattern for pattern, _key in written)))
    resources = request.resources or encrypted or ("secrets",)
    excluded = [pattern for config in configs for pattern in config.patterns if config.writer(pattern) == IDENTITY]
    covering = Target(IDENTITY, resources).config
    for pattern in excluded:
        if request.resources is None and pattern not in resources and covering.pattern_for(pattern):
            raise Refusal(
                f"The file leaves {pattern} out of a wildcard, which a migration cannot keep: it ends in one entry. "
                "Set belay_encryption_resources to what must be encrypted."
            )
    encrypting = [config for config in configs if config.entries]
    # Kubespray always keeps identity. Elsewhere, an operator who took it out meant to.
    keeps_identity = not encrypting or any(IDENTITY in config.keys for config in encrypting)
    if provider == "kms":
        key = _kms_key(request, writers, configs)
    else:
        key = _key(request, provider, writers, rotates, set(retired_keys(history)), keyring)
    return Target(key, resources, reads_plaintext=request.installer_variables is not None or keeps_identity)


def require_same_request(request: MigrationRequest, journal: Journal, used_labels: Collection[str | None]) -> None:
    target = journal.target
    differs = (
        request.provider not in (None, target.key.provider)
        or (bool(target.resources) and set(request.resources or target.resources) != set(target.resources))
        or (bool(target.resources) and request.key not in (None, target.key.fingerprint))
        or request.label not in (None, journal.label, *used_labels)
        or (bool(target.resources) and request.key_name not in (None, target.key.name))
        or request.place not in (None, journal.place)
        or (target.key.is_kms and request.kms is not None and not is_same_plugin(request.kms, target.key))
    )
    if differs:
        label = f", rotation '{journal.label}'" if journal.label else ""
        raise Refusal(
            f"An unfinished migration is on its way to {target.key} for {', '.join(target.resources) or 'everything'}"
            f"{label}, in {journal.place.host_path}, and this run asks for something else. Finish it with its own "
            "variables first; then migrate again."
        )


def require_unretired_key(
    target: Target, request: MigrationRequest, history: Sequence[FinishedMigration], resumes: bool
) -> None:
    """Refuse a key that a migration retired. Consent names that migration, so it does not cover a later one."""
    retired_by = retired_keys(history).get(target.key.fingerprint)
    if retired_by is None or request.allowed_retirement == retired_by:
        return
    key = f"the key {target.key.fingerprint}, which the migration {retired_by} retired and which may have leaked"
    consent = f"-e belay_encryption_allow_retired_key={retired_by}"
    if resumes:
        raise Refusal(
            f"An unfinished migration is on its way to {key}. To finish it, run again with {consent}. Unless you "
            "meant to go back to that key, then rotate with belay_encryption_rotate, and give it nowhere."
        )
    raise Refusal(
        f"{request.key_variable} is {key}. Remove the variable from the inventory and the extra vars, or give it a key "
        f"that was never retired. If you do mean to go back to that key, run again with {consent}."
    )


def require_usable_resources(target: Target, pods: Sequence[StaticPod]) -> None:
    if problem := next(iter(resource_problems(target.config)), None):
        raise Refusal(f"The API server would refuse the resources to encrypt: {problem.text.partition(': ')[2]}.")
    for pod in pods:
        if target.key.is_kms and not may_have_feature(pod.version, "kms_v2_by_default"):
            raise Refusal(
                f"Kubernetes {pod.version} has at most an alpha of KMS v2, whose values later versions cannot read. "
                f"Upgrade to {first_version_with('kms_v2_by_default').series} first."
            )
        applied = target.config.as_applied_by(pod.version).patterns
        if ignored := [name for name in target.resources if name not in applied]:
            raise Refusal(
                f"Kubernetes {pod.version} would not encrypt {', '.join(ignored)}: "
                f"custom resources need {first_version_with('encrypts_custom_resources').series}, "
                f"and wildcards {first_version_with('encryption_wildcards').series}."
            )


def to_be_decrypted(observed: MigrationState, target: Target) -> list[str]:
    situation = Situation(observed, target)
    # A mistaken name encrypts nothing, so correcting it needs no consent.
    mistakes = mistaken_names(situation.patterns, [group.resource for group in observed.groups])
    return [
        pattern
        for pattern in situation.patterns
        if target.config.writer(pattern) == IDENTITY and set(situation.in_use(pattern)) - {IDENTITY}
        if pattern not in mistakes
    ]


def choose_place(request: MigrationRequest, pods: Sequence[StaticPod], otherwise: str) -> FilePlace:
    """Return one place for all members, as kubeadm's stored configuration has only one."""
    if request.place:
        return request.place
    for pod in sorted(pods, key=lambda pod: pod.host_path is None):
        if pod.config_path:
            return FilePlace(pod.config_path, pod.host_path or pod.config_path)
    path = posixpath.normpath("/" + otherwise.lstrip("/"))
    is_file = posixpath.isabs(otherwise) and not otherwise.endswith("/")
    if not is_file or posixpath.dirname(path) in ("/", "/etc", "/etc/kubernetes/manifests"):
        raise Refusal(
            f"belay_encryption_path is {otherwise}, but must be the absolute path of a file, in a folder that the pod "
            "can mount."
        )
    return FilePlace(path, pods[0].on_host(path) or path)
