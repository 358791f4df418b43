"""What becomes of a program's arguments on their way through kubeadm and the kubelet."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...module_utils._portable.flags import CUMULATIVE, parse_flags
from .._base.bundled import at, bundled
from .._base.secrecy import safe_flags
from .._base.versions import Version
from .documents import split_list
from .durations import seconds

# A flag's name and its value.
Argument = tuple[str, str]

TABLE = "_kube/data/flags.yml"
GO_TRUE = ("1", "t", "T", "true", "TRUE", "True")
GO_FALSE = ("0", "f", "F", "false", "FALSE", "False")
CONFIG_FLAG = "encryption-provider-config"
ADMISSION_FLAG = "admission-control-config-file"
_REFERENCE = re.compile(r"\$\$|\$\(([^)]*)\)")
# The flags whose value is a file, an address or a gate. A variable in any other may hold a secret, and stays a name.
_EXPANDED = re.compile(
    r".*(file|config|-address|-port|-range|-gates|-reload|-certificate|-authority)"
    r"|etcd-(prefix|servers.*)|kubelet-client-key|tls-sni-cert-key|service-account-issuer"
)


def in_kubeadms_order(arguments: Iterable[Argument], version: Version | None) -> list[Argument]:
    """Order extraArgs as this version of kubeadm writes them, as far as that decides between two values."""
    # https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/util/arguments.go
    sorts = version is not None and at(bundled(TABLE)["kubeadm_sorts_values"], version) is True
    return sorted(arguments) if sorts else list(arguments)


def flags_from(arguments: Iterable[Argument], version: Version | None) -> dict[str, str]:
    """Return the flags that a program runs with, when this version of kubeadm is given these extraArgs."""
    return parse_flags([f"--{name}={value}" for name, value in in_kubeadms_order(arguments, version)])


def is_repeatable(flag: str) -> bool:
    # These two add up as well. A fix must not print them as one list, which the API server would take for one value.
    return flag in CUMULATIVE or flag in ("oidc-required-claim", "service-account-issuer")


def competing_values(arguments: Iterable[Argument]) -> dict[str, tuple[str, ...]]:
    """Return the values of each flag that is given several different ones, of which only one counts."""
    values: dict[str, list[str]] = {}
    for name, value in arguments:
        values.setdefault(name.replace("_", "-"), []).append(value)
    return {name: tuple(given) for name, given in values.items() if len(set(given)) > 1 and not is_repeatable(name)}


def _expand(text: str, variables: Mapping[str, str | None]) -> str | None:
    """Replace $(NAME) as the kubelet does. Return None if that needs a value which only the kubelet has."""
    # https://github.com/kubernetes/kubernetes/blob/v1.34.3/third_party/forked/golang/expansion/expand.go
    if any(variables.get(reference[1], "") is None for reference in _REFERENCE.finditer(text)):
        return None
    return _REFERENCE.sub(lambda match: "$" if match[1] is None else str(variables.get(match[1], match[0])), text)


def expand_flags(
    flags: Mapping[str, str], environment: Sequence[Mapping[str, Any]]
) -> tuple[dict[str, str], tuple[str, ...]]:
    """Expand a container's `env` in its flags. Also return the flags whose value cannot be known, left as they are."""
    variables: dict[str, str | None] = {}
    for entry in environment:
        value = None if entry.get("valueFrom") else _expand(str(entry.get("value") or ""), variables)
        variables[str(entry.get("name"))] = value
    expanded = {name: _expand(value, variables) for name, value in flags.items() if _EXPANDED.fullmatch(name)}
    known = {name: value for name, value in expanded.items() if value is not None}
    return {**flags, **known}, tuple(name for name in expanded if name not in known)


def gate_name(entry: str) -> str:
    """Return the name in Name=value. From 1.31, a gate may be given with its component."""
    return entry.partition("=")[0].strip().removeprefix("kube:")


def gates_in(*lists: str | None) -> dict[str, bool]:
    """Read lists of feature gates, each as Name=value,Name=value. Of two values for a gate, the last counts."""
    values = {gate_name(entry): entry.partition("=")[2].strip() for text in lists for entry in split_list(text)}
    return {name: value in GO_TRUE for name, value in values.items() if value in (*GO_TRUE, *GO_FALSE)}


def is_encryption_flag(flag: str) -> bool:
    """Tell whether the encryption checks judge this flag, so that the others leave it alone."""
    return flag.startswith(CONFIG_FLAG)


def spell_flag(flag: str, flags: Mapping[str, str]) -> str:
    """Write a flag as it may be printed."""
    return f"--{flag}={safe_flags({flag: flags[flag]})[flag]}" if flag in flags else f"no --{flag}"


def _comparable(text: str) -> str | float:
    if (duration := seconds(text)) is not None:
        return duration
    return re.sub(r"\b(True|False)$", lambda match: match.group().lower(), text)


def value_parts(value: str) -> set[str | float]:
    """Split a flag's value into entries that compare as the program reads them: 1h equals 60m."""
    return {_comparable(part.strip()) for part in value.split(",")}


def same_value(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and value_parts(one) == value_parts(other)
