"""Kubespray's variables, each with where its value comes from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._base.errors import Unknown
from .._base.secrecy import safe_value
from .._installers.kubespray.installer import Kubespray
from . import facts


@dataclass(frozen=True)
class Setting:
    name: str
    # None for a variable that is not set and that the release does not define.
    value: Any
    # Where it is not set: whose default it is.
    default_of: str = ""
    # Why it may not be that release's default: it is only the last one that we know.
    doubt: Unknown | None = None

    def __str__(self) -> str:
        value = str(self.value).lower() if isinstance(self.value, bool) else safe_value(self.name, self.value)
        if self.default_of:
            return f"{self.name} is not set; {self.default_of} defaults to {value}"
        return f"{self.name} is {value}"


def is_on(value: Any) -> bool:
    """As Ansible's `bool` filter has it. Kubespray tests most switches without that, and then "false" is true."""
    return str(value).lower() in ("true", "yes", "on", "1")


class Inventory:
    def __init__(self, installer: Kubespray) -> None:
        self.installer, self.release = installer, installer.source.release
        self.first = installer.control_plane[0]
        self.given = installer.resolver.given

    def get(self, name: str, host: str | None = None) -> Setting | Unknown:
        host = host or self.first
        source, is_set = self.installer.source, name in self.given(host)
        if is_set or name in source.defaults or name in source.constants:
            variable = self.installer.resolver.get(host, name)
            if isinstance(variable, Unknown):
                return Unknown(variable.reason, "inventory")
            return Setting(name, variable.value, "" if is_set else source.name)
        value = facts.default(name, self.release)
        if value is None and self.release is None and name in (*facts.data("releases")["defaults"], "kube_version"):
            advice = "Set belay_kubespray_dir or belay_kubespray_version."
            return Unknown(f"{name} is not set, and its default depends on the release. {advice}", "inventory")
        doubt = facts.unknown_default(name, self.release)
        if doubt is not None and name.endswith("_version"):  # These move with every release.
            return doubt
        if facts.release_doubt(self.release) is not None:
            return Setting(name, value, "the nearest known release of Kubespray", doubt)
        return Setting(name, value, source.name)

    def value(self, name: str, otherwise: Any = None, host: str | None = None) -> Any:
        setting = self.get(name, host)
        return otherwise if isinstance(setting, Unknown) or setting.value is None else setting.value

    def stated(self, name: str, host: str | None = None) -> Setting | Unknown | None:
        """None unless the operator set it."""
        return self.get(name, host) if name in self.given(host or self.first) else None
