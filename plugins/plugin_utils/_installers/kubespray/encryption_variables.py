"""What the inventory asks of Kubespray's encryption tasks, for one host."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._ansible.ansible_private import AnsibleRun
from ..._ansible.credentials_file import CredentialsFile
from ..._base.errors import Undecided, Unknown, known, nearest
from ..._base.versions import parse_version
from ..._kube.encryption.config import KEY_SIZES
from ..._kube.encryption.keyring import Keyring
from ..._kube.flags import CONFIG_FLAG
from ..._kube.static_pod import StaticPod, kubeadm_api_server
from ..._model.encryption import NEW_KEY, EncryptionVariables, Misreading, Token
from ..._model.variables import Variable, Variables
from ..variables import NOT_YET_GENERATED

FILE_NAME = "secrets_encryption.yaml"
_MEANT_AS_FALSE = ("false", "no", "n", "off", "0", "none", "null")


def _evidence(variable: Variable) -> str:
    shown = variable.value if isinstance(variable.value, str) else json.dumps(variable.value)
    if not variable.is_set:
        return f"{variable.name} is not set; {variable.default_of} defaults to {shown}"
    return f"{variable.name} is {shown}, from the {variable.origin.value}"


def _read_token(variables: Variables, host: str, keyring: Keyring) -> Token | Unknown:
    variable = variables.variable("kube_encrypt_token", host)
    if isinstance(variable, Unknown):
        return Unknown(variable.reason)
    path = variable.password_file
    source = str(path) if path else f"kube_encrypt_token in the {variable.origin.value}"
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


def _upgraded_api_server(variables: Variables, host: str, cert_dir: str, enabled: bool) -> StaticPod | Unknown:
    try:
        arguments = variables.mapping("kube_kubeadm_apiserver_extra_args", host)
        volumes = variables.value("apiserver_extra_volumes", host)
    except Undecided as undecided:
        return Unknown(undecided.unknown.reason)
    flags = [(CONFIG_FLAG, f"{cert_dir}/{FILE_NAME}")] if enabled else []
    flags += arguments.items()
    value = functools.partial(variables.value_or, host=host)
    gates = value("kube_apiserver_feature_gates") or value("kube_feature_gates")
    if gates and isinstance(gates, list):
        flags.append(("feature-gates", ",".join(map(str, gates))))
    extra_args = [{"name": name, "value": given} for name, given in flags]
    return kubeadm_api_server(extra_args, volumes, cert_dir, parse_version(value("kube_version")))


def read_encryption_variables(variables: Variables, host: str, keyring: Keyring) -> EncryptionVariables | Unknown:
    names = ["kube_encrypt_secret_data", "kube_cert_dir"]
    if variables.value_or("kube_encrypt_secret_data", host=host):
        names += ["kube_encryption_algorithm", "kube_encryption_resources"]
    try:
        read = {name: known(variables.variable(name, host)) for name in names}
    except Undecided as undecided:
        return Unknown(undecided.unknown.reason)
    values = {name: variable.value for name, variable in read.items()}
    enabled, cert_dir = bool(values["kube_encrypt_secret_data"]), str(values["kube_cert_dir"]).rstrip("/")
    algorithm, resources = values.get("kube_encryption_algorithm"), values.get("kube_encryption_resources")
    return EncryptionVariables(
        enabled=enabled,
        algorithm=str(algorithm or ""),
        resources=tuple(map(str, resources)) if isinstance(resources, list) else (),
        path=f"{cert_dir}/{FILE_NAME}",
        token=_read_token(variables, host, keyring) if enabled else None,
        token_overrides=variables.is_extra_var("kube_encrypt_token"),
        upgraded=_upgraded_api_server(variables, host, cert_dir, enabled),
        evidence={name: _evidence(variable) for name, variable in read.items()},
        misreadings=tuple(_misreadings(read["kube_encrypt_secret_data"], algorithm, resources)),
    )


def credentials_file_of(run: AnsibleRun, variables: Variables, host: str) -> CredentialsFile | None:
    """Return the file that holds a host's key, or would hold it. None if the host's variables are not known."""
    asked = read_encryption_variables(variables, host, Keyring())
    if isinstance(asked, Unknown):
        return None
    if isinstance(asked.token, Token) and asked.token.in_file:
        return CredentialsFile(run, Path(asked.token.source), is_used=True)
    folder = variables.value_or("credentials_dir", "credentials", host)
    return CredentialsFile(run, Path(str(folder), "kube_encrypt_token.creds"), is_used=False)
