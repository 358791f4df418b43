from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ...checks.knowledge import rests_on
from ...hardening.anonymous import ANONYMOUS, EXTRA, FLAG, HEALTH_PATHS, IN_FILE, VARIABLE, Anonymous
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_TEMPLATES, collected, setting, severity

PROBES = "The API server will answer its own probes with 401, so the kubelet restarts it again and again."
HEALTH_ONLY = (
    "From Kubernetes 1.32, an AuthenticationConfiguration can allow anonymous requests to /livez, /readyz and "
    "/healthz alone."
)


def _of_kubespray(snapshot: Snapshot, found: Anonymous) -> Finding:
    evidence = [
        f"{found.variable} turns anonymous requests off",
        "the probes of the static pod, and Kubespray's wait for /healthz, carry no credentials",
    ]
    evidence += [] if found.applied else ["this run leaves the static pods as they are; the next upgrade does not"]
    if found.variable == IN_FILE:
        health = {"enabled": True, "conditions": [{"path": path} for path in HEALTH_PATHS]}
        fix = setting("Leave the health paths open, beside any others that you need", {IN_FILE: health})
        return Finding(severity(snapshot, found.applied), IN_FILE, PROBES, evidence, fix)
    values = {VARIABLE: True, **({"remove_anonymous_access": True} if found.can_remove_access else {})}
    advice = f"Remove {FLAG} from {EXTRA}, and set" if found.variable == EXTRA else "Set"
    advice += " these, which leave only the health and version paths open" if found.can_remove_access else ""
    return Finding(severity(snapshot, found.applied), found.variable, PROBES, evidence, setting(advice, values))


@check(
    "hardening.anonymous_auth",
    "Neither a probe nor a join depends on anonymous requests that are turned off.",
    needs=[ANONYMOUS],
    stages=["preflight"],
)
@rests_on(KUBESPRAY_TEMPLATES)
def anonymous_auth(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    found = collected(snapshot, ANONYMOUS)
    if found is None:
        return
    yield from found.gaps
    if found.variable:
        yield _of_kubespray(snapshot, found)
    if found.stored:
        # A patch may replace the probes, and where the operator keeps patches is not known.
        mended = any(not pod.anonymous_probes for pod in found.servers)
        evidence = [f"kubeadm-config has {FLAG}: false", "the upgrade writes HTTP probes, unless a patch replaces them"]
        fix = f"Remove {FLAG}. {HEALTH_ONLY}\n  kubectl -n kube-system edit configmap kubeadm-config"
        yield Finding(severity(snapshot, not mended), "kube-system/kubeadm-config", PROBES, evidence, fix)
    for pod in found.servers:
        flag = f"{pod.path} has --{FLAG}=false"
        if pod.anonymous_probes and not found.stored:
            evidence = [flag, f"these are HTTP requests without credentials: {', '.join(pod.anonymous_probes)}"]
            fix = f"Remove the flag. {HEALTH_ONLY}\n  sed -i '/--{FLAG}=/d' {pod.path}"
            yield Finding(Severity.WARNING, pod.host, PROBES, evidence, fix)
        elif snapshot.operation.name in ("scale", "cluster", "recover"):
            yield Finding(
                Severity.INFO if snapshot.operation.name == "cluster" else Severity.WARNING,
                pod.host,
                "A node that joins with token discovery is refused, because it reads cluster-info without credentials.",
                [flag, "how your playbook joins its nodes cannot be seen"],
                "Join with a kubeconfig that holds the cluster's CA and a token, and then waive this finding:\n"
                "  kubeadm join --discovery-file /etc/kubernetes/discovery.conf",
            )
