"""What the inventory asks of Kubespray's encryption tasks, for one host."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from ..._base.errors import Unknown, nearest
from ..._base.versions import parse_version
from ..._kube.encryption.config import KEY_SIZES
from ..._kube.encryption.keyring import Keyring
from ..._kube.static_pod import CONFIG_FLAG, StaticPod, kubeadm_api_server
from ..._model.encryption import NEW_KEY, EncryptionVariables, Misreading, Token
from .source import Source
from .variables import NOT_YET_GENERATED, Resolver, Variable

FILE_NAME = "secrets_encryption.yaml"
_MEANT_AS_FALSE = ("false", "no", "n", "off", "0", "none", "null")


def _evidence(variable: Variable, source: Source) -> str:
    shown = variable.value if isinstance(variable.value, str) else json.dumps(variable.value)
    if variable.origin == "default":
        return f"{variable.name} is not set; {source.name} defaults to {shown}"
    return f"{variable.name} is {shown}, from the {variable.origin}"


def read_token(resolver: Resolver, host: str, keyring: Keyring) -> Token | Unknown:
    variable = resolver.get(host, "kube_encrypt_token")
    if isinstance(variable, Unknown):
        return variable
    path = variable.password_file
    source = str(path) if path else f"kube_encrypt_token in the {variable.origin}"
    if variable.value == NOT_YET_GENERATED:
        return Token(NEW_KEY, 32, source, in_file=True)
    secret = str(variable.value).encode("utf-8", "surrogateescape")
    return Token(keyring.add(secret), len(secret), source, bool(path), secret.startswith(b"$ANSIBLE_VAULT"))


def _misreadings(enabled: Variable, algorithm: Any, resources: Any) -> Iterator[Misreading]:
    if isinstance(enabled.value, str) and enabled.value.strip().lower() in _MEANT_AS_FALSE:
        yield Misreading(
            f'kube_encrypt_secret_data is the text "{enabled.value}", which Kubespray takes as true.',
            "Write true or false without quotes in YAML, True or False in an INI inventory, and on the command line:\n"
            """  -e '{"kube_encrypt_secret_data": false}'""",
            fatal=False,
        )
    if enabled.value and not (isinstance(algorithm, str) and algorithm in KEY_SIZES):
        yield Misreading(
            f"kube_encryption_algorithm is {algorithm!r}, which Kubespray's template cannot turn into a valid file.",
            f"Set it to one of {', '.join(KEY_SIZES)}. {nearest(str(algorithm).lower(), KEY_SIZES)}",
        )
    if enabled.value and not (isinstance(resources, list) and resources and all(isinstance(r, str) for r in resources)):
        yield Misreading(
            f"kube_encryption_resources is {resources!r}, which is not a list of names, so the file would be invalid.",
            "Write it as a YAML list:\n  kube_encryption_resources: [secrets]",
        )


def _upgraded_setup(resolver: Resolver, host: str, cert_dir: str, enabled: bool) -> StaticPod | Unknown:
    arguments = resolver.get(host, "kube_kubeadm_apiserver_extra_args")
    volumes = resolver.get(host, "apiserver_extra_volumes")
    if isinstance(arguments, Unknown):
        return arguments
    if isinstance(volumes, Unknown):
        return volumes
    flags = [(CONFIG_FLAG, f"{cert_dir}/{FILE_NAME}")] if enabled else []
    flags += arguments.value.items() if isinstance(arguments.value, dict) else []
    gates = resolver.value(host, "kube_apiserver_feature_gates", []) or resolver.value(host, "kube_feature_gates", [])
    if gates and isinstance(gates, list):
        flags.append(("feature-gates", ",".join(map(str, gates))))
    version = parse_version(resolver.value(host, "kube_version", ""))
    return kubeadm_api_server(
        [{"name": name, "value": value} for name, value in flags], volumes.value, cert_dir, version
    )


def read_intent(resolver: Resolver, source: Source, host: str, keyring: Keyring) -> EncryptionVariables | Unknown:
    names = ["kube_encrypt_secret_data", "kube_cert_dir"]
    if resolver.value(host, names[0], False):
        names += ["kube_encryption_algorithm", "kube_encryption_resources"]
    variables = {}
    for name in names:
        variable = resolver.get(host, name)
        if isinstance(variable, Unknown):
            return variable
        variables[name] = variable
    values = {name: variable.value for name, variable in variables.items()}
    enabled, cert_dir = bool(values["kube_encrypt_secret_data"]), str(values["kube_cert_dir"]).rstrip("/")
    algorithm, resources = values.get("kube_encryption_algorithm"), values.get("kube_encryption_resources")
    return EncryptionVariables(
        enabled=enabled,
        algorithm=str(algorithm or ""),
        resources=tuple(map(str, resources)) if isinstance(resources, list) else (),
        path=f"{cert_dir}/{FILE_NAME}",
        token=read_token(resolver, host, keyring) if enabled else None,
        token_overrides=resolver.is_extra("kube_encrypt_token"),
        upgraded=_upgraded_setup(resolver, host, cert_dir, enabled),
        evidence={name: _evidence(variable, source) for name, variable in variables.items()},
        misreadings=tuple(_misreadings(variables["kube_encrypt_secret_data"], algorithm, resources)),
    )
