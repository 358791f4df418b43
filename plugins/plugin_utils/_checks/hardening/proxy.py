from __future__ import annotations

import re
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ...checks.knowledge import rests_on
from ...hardening.inventory import LOCAL_NAME
from ...hardening.proxies import APISERVER_PROXIES, HELM, PLAY_ENVIRONMENT, bypasses
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_TEMPLATES, collected, setting, severity, some


def _extended(no_proxy: str, entries: list[str]) -> str:
    return ",".join(dict.fromkeys(filter(None, [*map(str.strip, no_proxy.split(",")), *entries])))


@check(
    "hardening.apiserver_proxy",
    "No API server sends calls within the cluster to an HTTP proxy.",
    needs=[APISERVER_PROXIES],
)
def apiserver_proxy(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    for it in collected(snapshot, APISERVER_PROXIES) or ():
        if isinstance(it, Unknown):
            yield it
            continue
        missed = [(what, entry) for what, target, entry in it.calls if not bypasses(it.no_proxy, target)]
        if not missed:
            continue
        evidence = [
            f"{it.path} sets HTTPS_PROXY" if it.path else "kubeadm copies the host's HTTPS_PROXY into the static pod"
        ]
        for what in dict(missed):
            evidence.append(f"NO_PROXY lacks {some(entry for own, entry in missed if own == what)}, for {what}")
        evidence += ["this run writes the static pod anew, without a proxy"] * it.cured
        where = f"the env of {it.path}" if it.path else "the environment that kubeadm runs in, such as /etc/environment"
        value = _extended(it.no_proxy, [entry for _what, entry in missed])
        yield Finding(
            Severity.INFO if it.cured else Severity.WARNING,
            it.host,
            f"The API server {'sends' if it.path else 'will send'} calls within the cluster to the HTTP proxy.",
            evidence,
            f"Set this in {where}, and add the range of the other nodes:\n  NO_PROXY={value}",
        )


@check("hardening.helm_proxy", "Helm reaches the API without the HTTP proxy.", needs=[HELM], stages=["preflight"])
@rests_on(KUBESPRAY_TEMPLATES)
def helm_proxy(snapshot: Snapshot) -> Iterator[Finding]:
    helm = collected(snapshot, HELM)
    if helm is None:
        return
    no_proxy = str(helm.environment.get("NO_PROXY") or helm.environment.get("no_proxy") or "")
    if bypasses(no_proxy, helm.endpoint, helm.port):
        return
    evidence = [
        f"Kubespray gives Helm https_proxy, but takes no_proxy from {PLAY_ENVIRONMENT} and not from the variable",
        f"the API endpoint is {helm.endpoint}" + ", a name that only the nodes know" * (helm.endpoint == LOCAL_NAME),
    ]
    # A proxy's URL may hold a password.
    kept = {name: re.sub(r"[^/]*@", "", str(value)) for name, value in helm.environment.items()}
    values = {**kept, **dict.fromkeys(("NO_PROXY", "no_proxy"), _extended(no_proxy, [helm.endpoint]))}
    yield Finding(
        severity(snapshot, helm.endpoint == LOCAL_NAME),
        "https_proxy",
        f"Helm will send its API requests to the proxy when it installs {' and '.join(helm.charts)}. "
        "Unless the proxy can reach the API, the run fails there.",
        evidence,
        setting("Set the environment of Kubespray's plays", {PLAY_ENVIRONMENT: values}),
    )
