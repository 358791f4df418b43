"""What the rehearsal tells of a run in place of the bundled data: flags, files, and the order of steps."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..._base.errors import Unknown, attempted
from ..._kube import go_yaml
from ..._kube.documents import Json, dig
from ..._kube.flags import Argument
from ..._kube.kubeadm_config import PROGRAMS, kubeadm_config_in
from ..._kube.static_pod import extra_arguments
from ..._model.rehearsal import HOLE, Rehearsal
from .role_order import CONTROL_PLANE, order_facts


@dataclass(frozen=True)
class WrittenFlags:
    """The extraArgs of one program, in the configuration that the run gives kubeadm."""

    arguments: list[Argument]
    # With the value that wins.
    flags: dict[str, str]


def _document(text: str | None, kind: str) -> Json | None:
    """Return the document of this kind in a file, if all of it is known."""
    parts = re.split(r"(?m)^---\s*$", text or "")
    stated = next((part for part in parts if re.search(rf"(?m)^kind: {kind}\s*$", part)), None)
    if stated is None or HOLE in stated:
        return None
    try:
        document = go_yaml.load(stated.encode()).data
    except go_yaml.YamlError:
        return None
    return document if isinstance(document, dict) else None


class Rehearsed:
    """Each answer is None where the rehearsal does not know, or where there has been none."""

    def __init__(self, rehearsal: Rehearsal | None, operation: str) -> None:
        self._rehearsal, self._operation = rehearsal, operation
        self._flags: dict[str, dict[str, WrittenFlags] | None] = {}

    @cached_property
    def facts(self) -> dict[str, Any]:
        """Return those of the bundled facts that the playbook's own plays and tasks settle."""
        if self._rehearsal is None or self._operation not in ("cluster", "scale", "upgrade"):
            return {}
        plays = self._rehearsal.plays
        # Two installers' playbooks on one command line, or one that is not Kubespray's own, give no one order.
        uses = sum(role.name == CONTROL_PLANE for play in plays for role in play.roles)
        order = attempted(order_facts, self._operation, plays)
        if isinstance(order, Unknown) or uses != (self._operation != "scale") or not all(order.values()):
            return {}
        return {**order, **self._upgrade_facts()}

    def _upgrade_facts(self) -> dict[str, bool]:
        commands = [command for own in self._rehearsal.commands.values() for command in own] if self._rehearsal else []
        if not any(re.search(r"kubeadm\b.* upgrade apply\b", command, re.DOTALL) for command in commands):
            return {}
        gives_file = re.compile(r"kubeadm\b.* (upgrade apply|upload-config)\b.*--config\b", re.DOTALL)
        return {"upgrade_applies_inventory": any(map(gives_file.search, commands))}

    def values(self, host: str) -> Any:
        return {} if self._rehearsal is None else self._rehearsal.values.get(host, {})

    def flags(self, host: str) -> dict[str, WrittenFlags] | None:
        """Return, by program, the flags that Kubespray's template gives."""
        if host not in self._flags:
            self._flags[host] = None
            document = _document(self._content(host, "controllerManager:"), "ClusterConfiguration")
            flags = kubeadm_config_in(document).flags if document else None
            if isinstance(flags, dict):
                arguments = {
                    program: extra_arguments(dig(document, key, "extraArgs")) for program, key in PROGRAMS.items()
                }
                self._flags[host] = {program: WrittenFlags(arguments[program], flags[program]) for program in PROGRAMS}
        return self._flags[host]

    def pod_security(self, host: str) -> Json | None:
        return _document(self._content(host, "kind: PodSecurityConfiguration"), "PodSecurityConfiguration")

    def allowed_addresses(self, host: str) -> str | None:
        """Return all that follows IPAddressAllow= in the kubelet's unit, up to the next setting."""
        unit = self._content(host, "IPAddressAllow=") if self._rehearsal and host in self._rehearsal.files else None
        found = re.search(r"(?ms)^IPAddressAllow=(.*?)\s*^(?:\w+=|\[|#)", f"{unit}\n#") if unit else None
        return found[1] if found and HOLE not in found[1] else None

    def _content(self, host: str, has: str) -> str | None:
        return self._rehearsal.content(host, has) if self._rehearsal else None
