"""What the hardening checks share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..._base.errors import Unknown
from ..._base.text import pasted, unique
from ..._kube.kubelet import KubeletSettings
from ..._model.check import PREFLIGHT, Judge, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run

SHOWN = 8


def setting(advice: str, variables: Mapping[str, Any]) -> str:
    return f"{advice}:\n{pasted(variables)}"


def hardening_check(
    check_id: str, summary: str, *, uses: Sequence[Part] = (), stages: Sequence[str] = PREFLIGHT
) -> Callable[[Judge], Judge]:
    """Declare a check that neither holds up a recovery nor judges the removal of a node."""

    def register(judge: Judge) -> Judge:
        def unless_removing(cluster: Cluster, run: Run) -> Iterable[Finding | Unknown]:
            if run.operation.name == "remove_node":
                raise NotApplicable("the run only removes a node")
            return judge(cluster, run)

        reason = "it is for Kubespray and kubeadm"
        declare = check(check_id, summary, uses=uses, stages=stages, softened_for=["recover"], not_on_openshift=reason)
        return declare(unless_removing)

    return register


def error_if(breaks: bool) -> Severity:
    return Severity.ERROR if breaks else Severity.WARNING


def some(words: Iterable[str]) -> str:
    distinct = unique(words)
    more = f" and {len(distinct) - SHOWN} more" if len(distinct) > SHOWN else ""
    return ", ".join(distinct[:SHOWN]) + more


def live_kubelets(cluster: Cluster, run: Run) -> tuple[dict[str, KubeletSettings], list[Unknown]]:
    """Return the kubelets that are installed on the run's nodes, and what could not be read."""
    nodes, kubelets, gaps = set(run.operation.nodes), {}, list(cluster.unread)
    for name in (name for name in cluster.hosts_of_run if name in nodes):
        host = cluster.existing_hosts[name]
        if isinstance(host, Unknown):
            gaps.append(Unknown(f"its kubelet's settings cannot be read: {host.reason}", name))
        elif isinstance(host.kubelet.configs, Unknown):
            gaps.append(host.kubelet.configs)
        elif host.kubelet.has_unit:
            kubelets[name] = host.kubelet
    return kubelets, gaps
