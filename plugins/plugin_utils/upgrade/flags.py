"""The control plane's flags that the inventory asks for, against those that it has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from ...module_utils._portable.flags import CUMULATIVE
from .._base.errors import Unknown
from .._installers.kubespray.arguments import own_flag
from .._kube.static_pod import CONFIG_FLAG
from .._model.snapshot.scrub import scrubbed
from . import facts
from .inventory import Inventory

_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
# kubeadm may keep plugins and authorizers of its own.
_MERGED = ("authorization-mode", "enable-admission-plugins")
# Older releases of Kubespray add this to kube_feature_gates as they run.
_APPENDED = {"IPv6DualStack=true"}


@dataclass(frozen=True)
class WantedFlag:
    # In place of a variable, for a value that none sets.
    TEMPLATE: ClassVar[str] = "Kubespray's template"

    host: str
    component: str
    flag: str
    variable: str
    # True or False where only the flag's presence is known.
    value: str | bool
    # What Kubernetes does without the flag.
    unset: str | None = None
    # Where kubeadm is given the flag twice: the variable and the value that lose.
    overridden: tuple[str, str] | None = None

    def is_met(self, flags: Mapping[str, str]) -> bool:
        if isinstance(self.value, bool):
            return (self.flag in flags) == self.value
        actual = flags.get(self.flag, self.unset)
        # An extra argument may repeat a flag that Kubespray gives too.
        if self.flag in _MERGED or (self.flag in CUMULATIVE and self.variable.endswith("_extra_args")):
            return actual is not None and _parts(self.value) <= _parts(actual)
        return actual is not None and _parts(self.value) - _APPENDED == _parts(actual) - _APPENDED

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            return f"{self.variable} asks for {'' if self.value else 'no '}--{self.flag}"
        return f"{self.variable} asks for {shown(self.flag, {self.flag: self.value})}"


def is_judged_elsewhere(flag: str) -> bool:
    return flag.startswith(CONFIG_FLAG)


def printable(flags: Mapping[str, str]) -> dict[str, str]:
    """Without what may be a secret."""
    return dict(scrubbed({"flags": dict(flags)})["flags"])


def shown(flag: str, flags: Mapping[str, str]) -> str:
    return f"--{flag}={printable({flag: flags[flag]})[flag]}" if flag in flags else f"no --{flag}"


def _part(text: str) -> str | float:
    if re.fullmatch(r"([\d]+(\.\d+)?(ms|h|m|s))+", text):
        return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(r"([\d.]+)(ms|h|m|s)", text))
    return re.sub(r"\b(True|False)$", lambda match: match.group().lower(), text)


def _parts(value: str) -> set[str | float]:
    return {_part(part.strip()) for part in value.split(",")}


def same(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and _parts(one) == _parts(other)


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _extra_flag(inventory: Inventory, extra: WantedFlag) -> WantedFlag:
    """Return an extra argument, or Kubespray's own value of that flag if kubeadm lets that one win."""
    resolver, value = inventory.installer.resolver, str(extra.value)
    own = own_flag(resolver, inventory.release, extra.host, extra.component, extra.flag, value)
    if own is None or same(own.value, value):
        return extra
    variable = own.variable or WantedFlag.TEMPLATE
    if own.wins:
        return replace(extra, variable=variable, value=own.value, overridden=(extra.variable, value))
    return replace(extra, overridden=(variable, own.value))


def wanted_flags(inventory: Inventory, host: str) -> Iterator[WantedFlag | Unknown]:
    """Only what the operator set: a default may have moved since the manifests were written, and harm nobody."""
    data = facts.data("settings")
    for component, variables in data["flags"].items():
        name, extra = data["extra_arguments"][component], {}
        setting = inventory.stated(name, host)
        if isinstance(setting, Unknown):
            yield setting
        elif setting and isinstance(setting.value, dict):
            extra = {str(flag).replace("_", "-"): value for flag, value in setting.value.items()}
        for flag, value in extra.items():
            if not is_judged_elsewhere(flag):
                yield _extra_flag(inventory, WantedFlag(host, component, flag, name, _text(value)))
        for name, rule in variables.items():
            if rule["flag"] in extra or (rule.get("unless") and inventory.value(rule["unless"], host=host)):
                continue
            setting = inventory.stated(name, host)
            if isinstance(setting, Unknown):
                yield setting
            elif setting and rule.get("switch"):
                yield WantedFlag(host, component, rule["flag"], name, bool(setting.value))
            elif setting and setting.value not in (None, "", []):
                yield WantedFlag(host, component, rule["flag"], name, _text(setting.value), rule.get("unset"))
