"""The snapshot's typed values as JSON, and back. Only the collection's own data classes can be named."""

from __future__ import annotations

import dataclasses
import enum
import functools
import sys
from typing import Any

from .._base.versions import Version
from .._transport.fleet import HostFailure

_PACKAGE = __name__.rsplit(".", 2)[0] + "."


_FORMAT_1_NAMES = {
    "encryption": "EtcdScan=Census Config ConfigFile Entry StoredGroup=Holding Key Problem FoundKeys",
    "errors": "Unknown",
    "hardening": "AddressFilter PodSecurityConfig=Policy OldStaticPod=StaticPod",
    "ordering": "Node Pod Taint Toleration Requirement",
    "snapshot": "HostFile KubeadmConfig ControlPlaneHost=Member Mount ServerStatus StaticPod=Setup Traces",
    "trust": "Certificate Graph HostTrust BundlePurpose=Judges Kubeconfig KubeletCredentials=Kubelet Pair Pem "
    "CertificateRole=Role Purpose",
}
_STORED_AS = {
    entry.partition("=")[0]: f"{folder}.{entry.rpartition('=')[2]}"
    for folder, entries in _FORMAT_1_NAMES.items()
    for entry in entries.split()
}


def _name(kind: type) -> str:
    folder = kind.__module__.removeprefix(_PACKAGE).partition(".")[0]
    is_moved = folder.startswith("_") and ".admission." not in kind.__module__
    stored_as = _STORED_AS.get(kind.__name__) if is_moved or kind.__name__ == "OldStaticPod" else None
    return stored_as or f"{folder}.{kind.__name__}"


@functools.cache
def _kinds() -> dict[str, Any]:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(_PACKAGE)]
    own = (it for module in modules for it in vars(module).values() if getattr(it, "__module__", "") == module.__name__)
    return {
        _name(it): it
        for it in own
        if isinstance(it, type) and (dataclasses.is_dataclass(it) or issubclass(it, enum.Enum))
    }


def encoded(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return {"$": _name(type(value)), "member": value.name}
    if dataclasses.is_dataclass(value):
        return {
            "$": _name(type(value)),
            **{it.name: encoded(getattr(value, it.name)) for it in dataclasses.fields(value)},
        }
    if isinstance(value, HostFailure):
        return {"$": "failure", "items": [value.host, value.reason, value.kind]}
    if isinstance(value, (tuple, frozenset)):
        kind = "version" if isinstance(value, Version) else "tuple" if isinstance(value, tuple) else "set"
        return {"$": kind, "items": [encoded(item) for item in value]}
    if isinstance(value, dict):
        if "$" in value or not all(isinstance(key, str) for key in value):
            return {"$": "mapping", "items": [[encoded(key), encoded(item)] for key, item in value.items()]}
        return {key: encoded(item) for key, item in value.items()}
    return [encoded(item) for item in value] if isinstance(value, list) else value


_BUILT_IN: dict[str, Any] = {
    "failure": lambda items: HostFailure(*items),
    "version": lambda items: Version(*items),
    "tuple": tuple,
    "set": frozenset,
    "mapping": dict,
}


def decoded(value: Any) -> Any:
    """Raises KeyError, TypeError or ValueError at what `encoded` cannot have written."""
    if isinstance(value, list):
        return [decoded(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {key: decoded(item) for key, item in value.items() if key != "$"}
    if "$" not in value:
        return fields
    if value["$"] in _BUILT_IN:
        return _BUILT_IN[value["$"]](fields["items"])
    kind = _kinds()[value["$"]]
    return kind[fields["member"]] if issubclass(kind, enum.Enum) else kind(**fields)
