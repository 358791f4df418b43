"""The flags, feature gates and admission plugins that a run gives to Kubernetes' programs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from ...module_utils._portable.flags import CUMULATIVE
from .._base.errors import Unknown
from .._base.versions import Version
from .._kube.documents import split_list
from .._kube.flags import spell_flag, value_parts
from .._kube.names import GATES, PLUGINS
from .._kube.static_pod import APISERVER

PLUGIN_FLAGS = ("enable-admission-plugins", "disable-admission-plugins")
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
            return actual is not None and value_parts(self.value) <= value_parts(actual)
        return actual is not None and value_parts(self.value) - _APPENDED == value_parts(actual) - _APPENDED

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            return f"{self.variable} asks for {'' if self.value else 'no '}--{self.flag}"
        return f"{self.variable} asks for {spell_flag(self.flag, {self.flag: self.value})}"


@dataclass(frozen=True)
class NameSource:
    # variable, ConfigMap or file
    kind: str
    name: str
    subject: str
    # Why this run may get past it.
    deferred_reason: str = ""
    # Of a variable, where it may be printed.
    value: Any = None


@dataclass(frozen=True)
class ConfiguredNames:
    place: NameSource
    program: str
    # One of names.yml.
    table: str
    # Gates are Name=value.
    entries: tuple[str, ...]
    emulates: bool = False


@dataclass(frozen=True)
class PlannedNames:
    given: tuple[ConfiguredNames, ...]
    target: Version | Unknown
    how_known: str
    gaps: tuple[Unknown, ...] = ()


def names_in_flags(place: NameSource, program: str, flags: Mapping[str, str]) -> Iterator[ConfiguredNames]:
    yield ConfiguredNames(place, program, program, tuple(flags))
    gates = split_list(flags.get("feature-gates"))
    yield ConfiguredNames(place, program, GATES, gates, emulates="emulated-version" in flags)
    if program == APISERVER:
        plugins = split_list(",".join(flags.get(name, "") for name in PLUGIN_FLAGS))
        yield ConfiguredNames(place, program, PLUGINS, plugins)
