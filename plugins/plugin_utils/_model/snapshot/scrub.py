"""Applies the rule for what is secret to a snapshot. Keys and Secrets' values never get this far."""

from __future__ import annotations

from typing import Any

from ..._base.secrecy import HIDDEN, safe_arguments, safe_text, safe_value
from ..._kube.approver.chart import SETTINGS
from ..answers import WHOLE
from .shapes import is_unknown

_ENVIRONMENTS = ("env", "extraEnvs")
# The approver's rules are in its environment, and its checks need them.
_APPROVER_SETTINGS = {variable for variable, _since in SETTINGS.values()}
# Where the operator chooses the names. Elsewhere a key such as `secret` is Kubernetes' or ours, and holds a name.
_SETTINGS = ("flags", "extraArgs", "httpHeaders")
# CEL, which the checks evaluate: with a part hidden it would give another answer.
_CODE = "expression"


def _environment_variable(entry: Any) -> Any:
    if not isinstance(entry, dict) or "value" not in entry or entry.get("name") in _APPROVER_SETTINGS:
        return scrubbed(entry)
    return {**entry, "value": HIDDEN}


def _field(name: str, value: Any) -> Any:
    if name in _ENVIRONMENTS and isinstance(value, list):
        return [_environment_variable(entry) for entry in value]
    if name in _SETTINGS and not is_unknown(value):
        return safe_value("", value)
    if name == "annotations" and isinstance(value, dict):  # One of them is a whole copy of the object.
        return safe_value("", {key: value[key] for key in value if not key.endswith("last-applied-configuration")})
    return value if name == _CODE and isinstance(value, str) and "://" not in value else scrubbed(value)


def scrubbed(value: Any) -> Any:
    """Return a copy of JSON data with its secrets hidden. It is idempotent."""
    if isinstance(value, dict):
        return {name: _field(name, item) for name, item in value.items() if name != WHOLE}
    if isinstance(value, (list, tuple)):
        return safe_arguments(list(value), scrubbed)
    return safe_text(value) if isinstance(value, str) else value
