"""Compares the configuration that a run writes for kubeadm with what is in effect."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._base.errors import Unknown
from ..._base.secrecy import HIDDEN, safe_value
from ..._kube.config.defects import spelled
from ..._kube.config.documents import document_of
from ..._kube.config.values import entries_in, is_known, values_at
from ..._kube.durations import seconds
from ..._model.cluster import Cluster
from ..._model.host import ControlPlanePod
from ..._model.rehearsal import Rehearsal, Setting, Verb, WrittenText
from ..._model.run import Run
from .static_pods import flag_changes, planned_pods

KUBE_PROXY = "kube-proxy"
MAX_SHOWN = 400
_BUILDS_PODS = re.compile(r"kubeadm\b.* (init phase control-plane|upgrade (apply|node)\b.*--config)", re.DOTALL)
_BUILDS_PROXY = re.compile(r"kubeadm\b.* (init phase addon (kube-proxy|all)|upgrade apply\b.*--config)", re.DOTALL)
# Each host has its own, and the installer mends the last after kubeadm.
_PROXY_KEYS_LEFT_OUT = ("apiVersion", "kind", "hostnameOverride", "clientConnection")


@dataclass(frozen=True)
class Difference:
    host: str
    program: str
    # A flag such as --v, or a key of a configuration file.
    name: str
    # As they may be printed. None where there is no such setting.
    before: str | None
    after: str | None
    file: WrittenText
    lines: range
    # Whether this run brings it into effect.
    is_applied: bool

    @property
    def settings(self) -> list[Setting]:
        return self.file.settings(self.lines) if self.lines else []

    @property
    def unapplied(self) -> str:
        if len(f"{self.before}{self.after}") > MAX_SHOWN:
            return f"{self.name} stays as it is"
        return f"{self.name} stays {self.before or 'unset'}, and does not become {self.after or 'unset'}"


class Keeper(NamedTuple):
    """Something that still has the old value of a setting after the run."""

    sentence: str
    # Whether the cluster may well get over it.
    is_risk: bool = False


def shown(name: str, value: Any, is_secret: bool = False) -> str | None:
    if value is None:
        return None
    safe = HIDDEN if is_secret else safe_value(name.lstrip("-"), value)
    return safe if isinstance(safe, str) else json.dumps(safe)


def _runs(rehearsal: Rehearsal, host: str, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(action.target) for action in rehearsal.actions_on(host, Verb.RUNS))


def builds_pods(rehearsal: Rehearsal, host: str) -> bool:
    """Tell whether kubeadm builds a host's static pods anew, from the configuration that the run writes."""
    # `upgrade node` takes what the first host has put into the ConfigMap.
    return _runs(rehearsal, host, _BUILDS_PODS) or (
        _runs(rehearsal, host, re.compile(r"kubeadm\b.* upgrade node", re.DOTALL))
        and any(_runs(rehearsal, other, _BUILDS_PODS) for other in rehearsal.groups)
    )


def _of_flags(rehearsal: Rehearsal, live: ControlPlanePod) -> Iterator[Difference]:
    planned = planned_pods(rehearsal, live.host).get(live.program)
    if planned is None:
        return
    is_applied = builds_pods(rehearsal, live.host)
    for flag, before, after in flag_changes(live.program, live.pod.flags, planned.flags):
        if flag in planned.flags or planned.is_complete:
            lines, name = planned.lines.get(flag, range(0)), f"--{flag}"
            is_secret = any(map(planned.file.is_secret, lines))
            values = (shown(name, before, is_secret), shown(name, after, is_secret))
            yield Difference(live.host, live.program, name, *values, planned.file, lines, is_applied)


def _is_same(wanted: Any, live: Any) -> bool:
    """kubeadm writes a duration in its own way, and gives an empty value its default or leaves it out."""
    if seconds(wanted) is not None and seconds(live) is not None:
        return seconds(wanted) == seconds(live)
    return bool(wanted == live or wanted in (None, "") or (not wanted and not live))


def builds_proxy(rehearsal: Rehearsal) -> bool:
    return any(action.verb is Verb.RUNS and _BUILDS_PROXY.search(action.target) for action in rehearsal.actions)


def _of_proxy(cluster: Cluster, rehearsal: Rehearsal, host: str) -> Iterator[Difference]:
    stored = cluster.kube_proxy_config
    live = stored.settings if not isinstance(stored, Unknown) else stored
    planned = next(iter(planned_pods(rehearsal, host).values()), None)
    document = document_of(planned.file.text, "KubeProxyConfiguration") if planned else None
    if not (planned and document and isinstance(live, dict) and live):
        return
    for path, wanted in entries_in(document.data):
        if isinstance(wanted, dict):
            continue
        before = next((value for _path, value in values_at(live, path)), None)
        if path[0] not in _PROXY_KEYS_LEFT_OUT and is_known(wanted) and not _is_same(wanted, before):
            name, is_applied = spelled(path), builds_proxy(rehearsal)
            values = (shown(name, before), shown(name, wanted))
            yield Difference(host, KUBE_PROXY, name, *values, planned.file, document.lines_of(path), is_applied)


def differences(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[Difference]:
    """Yield each setting of the control plane and of kube-proxy that the run writes otherwise than it is in effect."""
    for live in cluster.control_plane_pods():
        if isinstance(live, ControlPlanePod) and live.host not in run.operation.removed:
            yield from _of_flags(rehearsal, live)
    first = next((host for host in cluster.api_servers if planned_pods(rehearsal, host)), None)
    if first:
        yield from _of_proxy(cluster, rehearsal, first)
