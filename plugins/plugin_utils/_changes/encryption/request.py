"""What the operator asks for, from the installer's variables or from ours."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass, replace

from ..._ansible.settings import Settings
from ..._base.errors import Refusal, Unknown, nearest
from ..._installers.base import Installer
from ..._kube.durations import positive_seconds
from ..._kube.encryption.config import Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.kms import KmsSettings
from ..._kube.encryption.resources import normalised
from ..._kube.static_pod import StaticPod
from ..._model.encryption import KEY_NAME, NEW_KEY, EncryptionVariables, Token
from .texts import FilePlace

KEY_BYTES = 32
KMS_FIELDS = ("name", "endpoint", "timeout")
# Of the address of a Unix socket.
ADDRESS_BYTES = 107


@dataclass(frozen=True)
class MigrationRequest:
    """What the operator asks for. A field that is None leaves that part as it is."""

    provider: str | None = None
    resources: tuple[str, ...] | None = None
    # Fingerprints: of the key that must be used, and of one to use where the hosts have none.
    key: str | None = None
    spare_key: str | None = None
    label: str | None = None
    # The provider to use if the target is KMS.
    kms: Key | None = None
    # What the installer would impose at its next run.
    key_name: str | None = None
    place: FilePlace | None = None
    installer_variables: EncryptionVariables | None = None
    # Where `key` was given.
    key_variable: str = "belay_encryption_key"
    # The id of a migration whose retired key may be used again.
    allowed_retirement: str | None = None


def fits_credentials_file(secret: bytes) -> bool:
    return bool(re.fullmatch(rb"[!-~]+", secret))


def _supplied_key(settings: Settings, keyring: Keyring) -> str | None:
    if not settings.is_set("belay_encryption_key"):
        return None
    text = (settings["belay_encryption_key"] or "").strip()
    secret = base64.b64decode(text) if re.fullmatch(r"[A-Za-z0-9+/]{43}=", text) else text.encode()
    if len(secret) != KEY_BYTES:
        raise Refusal(
            f"belay_encryption_key holds {len(secret)} bytes, but must be 32 characters, or the base64 of 32 bytes."
        )
    return keyring.add(secret)


def _kms_provider(settings: Settings) -> Key | None:
    given = settings["belay_encryption_kms"]
    if given is None:
        return None
    if unknown := [str(field) for field in given if field not in KMS_FIELDS]:
        raise Refusal(
            f"belay_encryption_kms has the field '{unknown[0]}', but takes only {', '.join(KMS_FIELDS)}. "
            + nearest(unknown[0], KMS_FIELDS)
        )
    name, endpoint, timeout = (given.get(field) for field in KMS_FIELDS)
    if not (isinstance(name, str) and name and name.isprintable() and ":" not in name):
        raise Refusal("belay_encryption_kms needs a name: a text without a colon, which every stored value will have.")
    is_url = isinstance(endpoint, str) and re.fullmatch(r"unix:///(?:[^\s%?#]|%[0-9a-fA-F]{2})*[^\s%?#/@]", endpoint)
    if not (is_url and endpoint.isprintable() and len(KmsSettings(endpoint).socket.encode()) <= ADDRESS_BYTES):
        raise Refusal(
            f"The endpoint in belay_encryption_kms is {endpoint!r}, but must be a socket of at most {ADDRESS_BYTES} "
            "bytes, as the API server's pod sees it: unix:///run/kms/plugin.sock, or unix:///@name for an abstract one."
        )
    if timeout is not None and not (isinstance(timeout, str) and positive_seconds(timeout)):
        raise Refusal(f"The timeout in belay_encryption_kms is {timeout!r}, but must be a duration, such as 3s.")
    return Key("kms", str(name), version="v2", settings=KmsSettings(str(endpoint), str(timeout or "")))


def _common_variables(installer: Installer, hosts: list[str], keyring: Keyring) -> EncryptionVariables | None:
    by_host = []
    for host in hosts:
        variables = installer.encryption_variables(host, keyring)
        if variables is None:
            return None
        if isinstance(variables, Unknown):
            raise Refusal(f"{host}: {variables.reason}")
        if isinstance(variables.upgraded, Unknown):
            raise Refusal(f"{host}: {variables.upgraded.reason}")
        if variables.misreadings:
            raise Refusal(f"{variables.misreadings[0].message} {variables.misreadings[0].fix}")
        by_host.append(variables)
    if len({(own.enabled, own.algorithm, frozenset(own.resources), own.path) for own in by_host}) > 1:
        raise Refusal(
            "The control-plane hosts differ in their kube_encrypt* variables or kube_cert_dir. Give all the same."
        )
    return by_host[0]


def _with_installer_variables(
    own: MigrationRequest, variables: EncryptionVariables, keyring: Keyring
) -> MigrationRequest:
    passed = variables.upgraded if isinstance(variables.upgraded, StaticPod) else None
    if own.provider == "kms":  # Kubespray cannot write that. `require_kubespray_to_keep` says what it needs instead.
        if passed and passed.config_path and not variables.enabled:
            return replace(own, place=FilePlace(passed.config_path, passed.host_path or passed.config_path))
        return own
    if passed and passed.config_path and not (variables.enabled and passed.host_path == variables.path):
        # The operator passes the flag, and Kubespray leaves that file alone.
        if own.provider == "identity" or passed.host_path is None:
            raise Refusal(
                "kube_kubeadm_apiserver_extra_args passes encryption-provider-config, so Kubespray's next upgrade "
                "would name a file that the API server cannot find. Remove it to decrypt, or "
                "mount it with apiserver_extra_volumes."
            )
        return replace(own, place=FilePlace(passed.config_path, passed.host_path))
    provider = variables.algorithm if variables.enabled else "identity"
    resources = tuple(map(normalised, variables.resources))
    if own.provider not in (None, provider) or set(own.resources or resources) != set(resources):
        raise Refusal(
            "Kubespray's next run would undo belay_encryption_provider and belay_encryption_resources: "
            f"{'; '.join(variables.evidence[name] for name in variables.evidence if 'encrypt' in name)}. "
            "Set kube_encrypt_secret_data, kube_encryption_algorithm and "
            "kube_encryption_resources in the inventory instead."
        )
    key, token = own.key, variables.token
    if variables.enabled and variables.token_overrides:
        if not isinstance(token, Token) or token.size != KEY_BYTES or key not in (None, token.fingerprint):
            raise Refusal(
                "kube_encrypt_token is an extra var, so Kubespray's next run would write it over the migration's key. "
                "Leave it out, or make it the key that you want, of 32 characters."
            )
        key = token.fingerprint
    if own.key and not fits_credentials_file(keyring.secret(own.key)):
        raise Refusal("belay_encryption_key must fit Kubespray's credentials file: use 32 letters and digits.")
    usable = isinstance(token, Token) and token.size == KEY_BYTES and token.fingerprint != NEW_KEY
    spare = token.fingerprint if isinstance(token, Token) and usable else None
    key = None if key == NEW_KEY else key
    return replace(
        own,
        provider=provider,
        resources=resources,
        key=key,
        spare_key=spare,
        key_name=KEY_NAME,
        place=FilePlace(variables.path, variables.path),
        installer_variables=variables,
        key_variable=own.key_variable if own.key else "kube_encrypt_token",
    )


def read_request(installer: Installer, settings: Settings, hosts: list[str], keyring: Keyring) -> MigrationRequest:
    resources = settings["belay_encryption_resources"]
    own = MigrationRequest(
        provider=settings["belay_encryption_provider"],
        resources=None if resources is None else tuple(normalised(str(name).strip()) for name in resources),
        key=_supplied_key(settings, keyring),
        label=settings["belay_encryption_rotate"],
        kms=_kms_provider(settings),
        allowed_retirement=settings["belay_encryption_allow_retired_key"],
    )
    if own.resources == () and own.provider != "identity":
        raise Refusal(
            "belay_encryption_resources is empty. To decrypt everything, set belay_encryption_provider: identity."
        )
    if variables := _common_variables(installer, hosts, keyring):
        return _with_installer_variables(own, variables, keyring)
    return own
