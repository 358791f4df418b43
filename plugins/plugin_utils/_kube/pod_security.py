"""PodSecurity admission: which standard holds in a namespace, and whether a new pod would be refused."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .._base.errors import Unknown, known
from .._base.versions import Version
from .documents import Json, section_of, split_list
from .flags import ADMISSION_FLAG
from .pod_standards import LEVELS, violations
from .releases import has_feature

ENFORCE = "pod-security.kubernetes.io/enforce"
_CONTROLLERS = {
    "DaemonSet": "daemon-set",
    "Job": "job",
    "ReplicaSet": "replicaset",
    "ReplicationController": "replication",
    "StatefulSet": "statefulset",
}


def is_version(text: str) -> bool:
    return bool(re.fullmatch(r"latest|v1\.(0|[1-9]\d*)", text))


def creator(owner_kind: str) -> str | None:
    """The user who creates the pods of one of Kubernetes' own kinds."""
    name = _CONTROLLERS.get("ReplicaSet" if owner_kind == "Deployment" else owner_kind)
    return name and f"system:serviceaccount:kube-system:{name}-controller"


@dataclass(frozen=True)
class Standard:
    level: str = "privileged"
    minor: int = 0
    # Whether the namespace's own label chose the level.
    labelled: bool = False


@dataclass(frozen=True)
class PodSecurityConfig:
    """The admission plugin's configuration. Without one, only the labels of namespaces count."""

    # Of the API server, which knows no later standards than its own.
    minor: int
    enabled: bool = True
    level: str = "privileged"
    version: str = "latest"
    namespaces: tuple[str, ...] = ()
    usernames: tuple[str, ...] = ()
    runtime_classes: tuple[str, ...] = ()

    def standard(self, namespace: str, labels: Mapping[str, str]) -> Standard:
        if not self.enabled or namespace in self.namespaces:
            return Standard()
        level, version = labels.get(ENFORCE, self.level), labels.get(f"{ENFORCE}-version", self.version)
        minor = int(version[3:]) if is_version(version) and version != "latest" else self.minor
        # A label that the server does not understand counts as the strictest.
        return Standard(level if level in LEVELS else "restricted", min(minor, self.minor), ENFORCE in labels)

    def refuses(self, pod: Json, namespace: str, labels: Mapping[str, str], user: str | None = None) -> tuple[str, ...]:
        """The controls for which a pod, or a pod from this template, is refused. Empty if it is admitted."""
        if user in self.usernames or (pod.get("spec") or {}).get("runtimeClassName") in self.runtime_classes:
            return ()
        standard = self.standard(namespace, labels)
        return violations(pod, standard.level, standard.minor)


def is_enabled(flags: Mapping[str, str], minor: int) -> bool:
    """Tell whether an API server of Kubernetes 1.`minor` with these flags runs the plugin."""
    gate_off = "podsecurity=false" in split_list(flags.get("feature-gates", "").lower())
    is_disabled = "PodSecurity" in split_list(flags.get("disable-admission-plugins"))
    return has_feature(Version(1, minor), "pod_security_by_default") and not gate_off and not is_disabled


def pod_security_of(flags: Mapping[str, str], minor: int, configuration: Json | Unknown) -> PodSecurityConfig:
    """Return what an API server enforces. `configuration` is the PodSecurityConfiguration that its flags lead to."""
    if not is_enabled(flags, minor) or not flags.get(ADMISSION_FLAG):
        return PodSecurityConfig(minor, is_enabled(flags, minor))
    defaults, exempt = (section_of(known(configuration), name) for name in ("defaults", "exemptions"))
    namespaces, usernames, classes = (
        tuple(map(str, names)) if isinstance(names := exempt.get(name), list) else ()
        for name in ("namespaces", "usernames", "runtimeClasses")
    )
    level, version = str(defaults.get("enforce") or "privileged"), str(defaults.get("enforce-version") or "latest")
    return PodSecurityConfig(minor, True, level, version, namespaces, usernames, classes)
