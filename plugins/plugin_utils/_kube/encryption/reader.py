"""Reads an encryption configuration file, and finds what an API server would reject in it.

https://github.com/kubernetes/kubernetes/blob/536732e76d940f4a6a4894c09a3532f1aac80b84/staging/src/k8s.io/apiserver/pkg/apis/apiserver/validation/validation_encryption.go
"""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from .. import go_yaml
from ..durations import positive_seconds
from ..releases import first_version_with
from .config import IDENTITY, KEY_SIZES, NO_KNOWN_KEY, Config, Entry, Key
from .keyring import Keyring
from .kms import KmsSettings
from .resources import normalised
from .validation import Problem, ServerTraits, masked, resource_problems

HEADERS = (("apiserver.config.k8s.io/v1", "EncryptionConfiguration"), ("v1", "EncryptionConfig"))
PROVIDERS = ("aesgcm", "aescbc", "secretbox", "identity", "kms")
MIGRATION_MARKER = "belay_migration_unfinished"

_STRICT_SINCE = first_version_with("strict_encryption_config")
_NEEDS_HEADER = "it must have apiVersion: {} and kind: {}"
_NOT_IN_A_URL = re.compile(r"[\x00-\x1f\x7f]|%(?![0-9a-fA-F]{2})")
_TYPE_NAMES: dict[type, str] = {dict: "a mapping", list: "a list", str: "text"}


@dataclass(frozen=True)
class ConfigFile:
    """An encryption configuration file. `config` holds as much as could be understood, even with problems."""

    digest: str
    config: Config = Config()
    problems: tuple[Problem, ...] = ()
    header: str = ""
    parses: bool = True
    followed_by_more: bool = False
    mid_migration: bool = False
    # Why Kubespray could not parse a file that the API server can.
    ansible_fault: str = ""

    def rejections(self, server: ServerTraits) -> list[str]:
        found = [problem.text for problem in self.problems if problem.stops(server)]
        since = first_version_with("encryption_configuration_v1")
        if self.header == HEADERS[0][1] and server.version and server.version < since:
            found.append(f"before Kubernetes {since.series} {_NEEDS_HEADER.format(*HEADERS[1])}")
        return found


def _header(top: dict[str, Any]) -> tuple[Any, Any]:
    """Return apiVersion and kind, which Go finds in any case. Strict servers then reject the spelling as unknown."""
    folded = {name.lower(): value for name, value in top.items()}
    return top.get("apiVersion", folded.get("apiversion")), top.get("kind", folded.get("kind"))


class _Reader:
    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring
        self._kms_names: set[str] = set()
        self.problems: list[Problem] = []

    def reject(self, text: str, **conditions: Any) -> None:
        self.problems.append(Problem(text, **conditions))

    def typed(self, value: Any, kind: type, where: str) -> Any:
        """Return the value if it has this type, or else the empty one. Go allows null, and converts nothing."""
        if value is not None and (isinstance(value, bool) or not isinstance(value, kind)):
            self.reject(f"{where} must be {_TYPE_NAMES[kind]}" + (": put it in quotes" if kind is str else ""))
            return kind()
        return kind() if value is None else value

    def fields(self, value: Any, where: str, *names: str) -> dict[str, Any]:
        mapping = self.typed(value, dict, where)
        for name in mapping:
            if name not in names:
                self.reject(f"{where} has the unknown field '{masked(name)}'", since=_STRICT_SINCE)
        return mapping

    def items(self, value: Any, where: str) -> list[tuple[str, Any]]:
        if value is None or value == []:
            self.reject(f"{where} is missing or empty")
        return [(f"{where}[{index}]", item) for index, item in enumerate(self.typed(value, list, where))]

    def entry(self, value: Any, where: str) -> Entry:
        entry = self.fields(value, where, "resources", "providers")
        names = [self.typed(name, str, at) for at, name in self.items(entry.get("resources"), f"{where}.resources")]
        providers = self.items(entry.get("providers"), f"{where}.providers")
        keys = [key for at, provider in providers for key in self.provider(provider, at)]
        return Entry(tuple(map(normalised, names)), tuple(keys))

    def provider(self, value: Any, where: str) -> list[Key]:
        provider = self.fields(value, where, *PROVIDERS)
        present = [name for name in PROVIDERS if provider.get(name) is not None]
        if len(present) != 1:
            hint = " (write `identity: {}`)" if "identity" in provider and not present else ""
            self.reject(f"{where} must hold exactly one of {', '.join(PROVIDERS)}{hint}")
        keys = []
        for name in present:
            at = f"{where}.{name}"
            if name == "identity":
                self.fields(provider[name], at)
                keys.append(IDENTITY)
            elif name == "kms":
                keys.append(self.kms(provider[name], at))
            else:
                listed = self.items(self.fields(provider[name], at, "keys").get("keys"), f"{at}.keys")
                keys += [self.key(name, key, place) for place, key in listed]
        return keys

    def key(self, provider: str, value: Any, where: str) -> Key:
        key = self.fields(value, where, "name", "secret")
        name = self.typed(key.get("name"), str, f"{where}.name")
        text = self.typed(key.get("secret"), str, f"{where}.secret")
        if key.get("name") in (None, ""):
            self.reject(f"{where} has no name")
        if not text or (secret := go_yaml.decode_base64(text)) is None:
            self.reject(f"{where}.secret is " + ("not base64" if text else "missing"))
        elif len(secret) not in KEY_SIZES[provider]:
            sizes = " or ".join(map(str, KEY_SIZES[provider]))
            self.reject(f"{where}.secret holds {len(secret)} bytes, but {provider} takes {sizes}")
        else:
            return Key(provider, name, self._keyring.add(secret))
        return Key(provider, masked(name), NO_KNOWN_KEY)

    def kms(self, value: Any, where: str) -> Key:
        kms = self.fields(value, where, "apiVersion", "name", "cachesize", "endpoint", "timeout")
        name, endpoint, version, timeout = (
            self.typed(kms.get(field), str, f"{where}.{field}")
            for field in ("name", "endpoint", "apiVersion", "timeout")
        )
        version = version or "v1"
        if not name:
            self.reject(f"{where} has no name")
        if not endpoint.lower().startswith("unix:") or _NOT_IN_A_URL.search(endpoint):
            self.reject(f"{where}.endpoint must be a unix:// address")
        if kms.get("timeout") is not None and not positive_seconds(timeout):
            self.reject(f"{where}.timeout must be a positive duration, such as 3s")
        if (size := kms.get("cachesize")) is not None:
            if isinstance(size, bool) or not isinstance(size, int) or size == 0 or not -(2**31) <= size < 2**31:
                self.reject(f"{where}.cachesize must be a 32-bit whole number other than 0, without quotes")
            if version != "v1":
                text = f"{where}.cachesize is not allowed with KMS v2"
                self.reject(text, since=first_version_with("kms_v2_without_cachesize"))
        if name in self._kms_names:
            text = f"{where}.name is used by an earlier KMS provider"
            self.reject(text, since=first_version_with("unique_kms_names"), only_with_reload=version == "v1")
        self._kms_names.add(name)
        if version in ("v1", "v2"):
            gate = f"KMS{version}"
            self.reject(f"{where} is KMS {version}, which needs --feature-gates={gate}=true", needs_gate=gate)
        else:
            self.reject(f"{where}.apiVersion must be v1 or v2")
        if version == "v2" and ":" in name:
            self.reject(f"{where}.name must not hold a colon with KMS v2")
        # Left out of a file that we write, a value that the server would refuse gives way to the default.
        is_number = isinstance(size, int) and not isinstance(size, bool)
        size = size if version == "v1" and is_number and size else None
        settings = KmsSettings(endpoint, timeout if positive_seconds(timeout) else "", size)
        return Key("kms", name, version=version, settings=settings)


def read_config(content: bytes, keyring: Keyring) -> ConfigFile:
    """Read a file, and list its faults as problems. Raises go_yaml.TooLarge for one that is past our limits."""
    digest = hashlib.sha256(content).hexdigest()
    try:
        document = go_yaml.load(content)
    except go_yaml.TooLarge:
        raise
    except go_yaml.YamlError as error:
        return ConfigFile(digest, problems=(Problem(f"it cannot be parsed: {error}"),), parses=False)
    if document.data is None:
        return ConfigFile(digest, problems=(Problem("it is empty"),), followed_by_more=document.followed_by_more)
    reader = _Reader(keyring)
    top = reader.fields(document.data, "the file", "apiVersion", "kind", "resources")
    header = _header(top)
    if header not in HEADERS:
        reader.reject(_NEEDS_HEADER.format(*HEADERS[0]))
    for name in document.repeated_keys:
        reader.reject(f"the field '{masked(name)}' is given twice", since=_STRICT_SINCE)
    config = Config(tuple(reader.entry(entry, at) for at, entry in reader.items(top.get("resources"), "resources")))
    return ConfigFile(
        digest=digest,
        config=config,
        problems=(*reader.problems, *resource_problems(config)),
        header=str(header[1]) if header in HEADERS else "",
        followed_by_more=document.followed_by_more,
        mid_migration=document.followed_by_more and f"\n{MIGRATION_MARKER}:".encode() in content,
        ansible_fault=go_yaml.ansible_fault(content, document),
    )
