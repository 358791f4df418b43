"""The flags that Kubespray gives kubeadm by itself, where the operator's extra arguments give them too."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..._ansible.ansible_private import trusted
from ..._base.bundled import bundled
from ..._base.errors import Unknown
from ..._base.versions import Version, parse_version
from ..._kube.flags import in_kubeadms_order
from . import releases
from .variables import Resolver

_VALUE, _CONDITION = "belay_own_flag_value", "belay_own_flag_condition"


@dataclass(frozen=True)
class OwnFlag:
    # Empty where no variable changes it.
    variable: str
    value: str
    # Whether it takes effect, and not the extra argument.
    wins: bool


def _defaults(release: Version | None) -> dict[str, Any]:
    listed = bundled("installers/kubespray/arguments.yml")["defaults"]
    found = {name: releases.at(value, release) if isinstance(value, dict) else value for name, value in listed.items()}
    return {name: value for name, value in found.items() if value is not None}


def own_flag(
    resolver: Resolver, release: Version | None, host: str, program: str, flag: str, extra_value: object
) -> OwnFlag | None:
    """Return Kubespray's own value of a flag among the extra arguments. None if it gives none that is known."""
    rule = bundled("installers/kubespray/arguments.yml")["flags"][program].get(flag)
    if rule is None or (release and release < (parse_version(rule.get("since")) or release)):
        return None
    templates = {
        # The brackets keep Ansible from making a number or a list of the text.
        _VALUE: f"<{rule.get('value') or '{{ ' + rule['variable'] + ' }}'}>",
        _CONDITION: "{{ 'given' if " + rule.get("when", "true") + " else 'left out' }}",
    }
    own = resolver.with_defaults(trusted({**_defaults(release), **templates}))
    variable = own.get(host, _VALUE) if own.value(host, _CONDITION, "") == "given" else None
    if variable is None or isinstance(variable, Unknown):
        return None
    value = str(variable.value)[1:-1]
    values = [str(extra_value), value] if rule.get("late") else [value, str(extra_value)]
    version = parse_version(resolver.value(host, "kube_version", ""))
    _flag, winner = in_kubeadms_order([(flag, given) for given in values], version)[-1]
    return OwnFlag(rule.get("variable", ""), value, winner != str(extra_value))
