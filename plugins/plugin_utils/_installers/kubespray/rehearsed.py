"""What the rehearsal tells of a run in place of the bundled data: flags, files, and the order of steps."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from ..._analysis.configuration.static_pods import PlannedPod, planned_pods
from ..._base.errors import Unknown, attempted
from ..._base.text import HOLE
from ..._kube.config.documents import document_of
from ..._kube.config.values import is_known
from ..._kube.documents import Json
from ..._model.rehearsal import Rehearsal, Verb
from .role_order import CONTROL_PLANE, order_facts


class Rehearsed:
    """Each answer is None where the rehearsal does not know, or where there has been none."""

    def __init__(self, rehearsal: Rehearsal | None, operation: str) -> None:
        self._rehearsal, self._operation = rehearsal, operation
        self._flags: dict[str, dict[str, PlannedPod] | None] = {}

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
        commands = [one.target for one in self._rehearsal.actions if one.verb is Verb.RUNS] if self._rehearsal else []
        if not any(re.search(r"kubeadm\b.* upgrade apply\b", command, re.DOTALL) for command in commands):
            return {}
        gives_file = re.compile(r"kubeadm\b.* (upgrade apply|upload-config)\b.*--config\b", re.DOTALL)
        return {"upgrade_applies_inventory": any(map(gives_file.search, commands))}

    def values(self, host: str) -> Any:
        return {} if self._rehearsal is None else self._rehearsal.values.get(host, {})

    def flags(self, host: str) -> dict[str, PlannedPod] | None:
        """Return, by program, the flags that Kubespray's template gives."""
        if host not in self._flags:
            pods = planned_pods(self._rehearsal, host) if self._rehearsal and not self._rehearsal.is_corrected else {}
            is_certain = bool(pods) and all(pod.is_complete and is_known(pod.pod.flags) for pod in pods.values())
            self._flags[host] = pods if is_certain else None
        return self._flags[host]

    def pod_security(self, host: str) -> Json | None:
        document = document_of(self._content(host, "kind: PodSecurityConfiguration") or "", "PodSecurityConfiguration")
        return document.data if document and not document.has_holes else None

    def allowed_addresses(self, host: str) -> str | None:
        """Return all that follows IPAddressAllow= in the kubelet's unit, up to the next setting."""
        unit = (
            self._content(host, "IPAddressAllow=")
            if self._rehearsal and host not in self._rehearsal.followers
            else None
        )
        found = re.search(r"(?ms)^IPAddressAllow=(.*?)\s*^(?:\w+=|\[|#)", f"{unit}\n#") if unit else None
        return found[1] if found and HOLE not in found[1] else None

    def _content(self, host: str, has: str) -> str | None:
        return self._rehearsal.content(host, has) if self._rehearsal and not self._rehearsal.is_corrected else None
