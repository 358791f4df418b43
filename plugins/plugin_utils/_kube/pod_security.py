"""PodSecurity: its standards, and the configuration that chooses among them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .._base.bundled import bundled
from .._base.errors import Unknown, known
from .._base.versions import Version
from .documents import Json, section_of, split_list
from .flags import ADMISSION_FLAG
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


LEVELS = ("privileged", "baseline", "restricted")
_CONTAINERS = ("initContainers", "containers")
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_HANDLERS = (*_PROBES, "lifecycle.postStart", "lifecycle.preStop")
_OF_CONTAINER = (
    "name",
    "securityContext",
    "ports.hostPort",
    "ports.containerPort",
    *(f"{handler}.{action}.host" for handler in _HANDLERS for action in ("httpGet", "tcpSocket")),
)
# All of a pod's spec that the standards look at, but for its volumes, of which only the keys matter.
SPEC_FIELDS = (
    *"hostNetwork hostPID hostIPC hostUsers os securityContext runtimeClassName".split(),
    *(f"{kind}.{field}" for kind in _CONTAINERS for field in _OF_CONTAINER),
)
APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP_ANNOTATION = "seccomp.security.alpha.kubernetes.io/"
ANNOTATIONS = (APPARMOR_ANNOTATION, _SECCOMP_ANNOTATION, f"container.{_SECCOMP_ANNOTATION}")

_CAPABILITIES = frozenset(
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID "
    "SYS_CHROOT".split()
)
_VOLUMES = frozenset(
    "configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret".split()
)
_PROFILES = ("RuntimeDefault", "Localhost")


def _at(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, Mapping) else None
    return value


def _allowed(table: str, minor: int) -> set[str]:
    return {
        word
        for since, words in bundled("_kube/data/pod_standards.yml")[table].items()
        if since <= minor
        for word in words.split()
    }


class _Pod:
    def __init__(self, pod: Json, minor: int) -> None:
        self.spec: Json = pod.get("spec") or {}
        self.annotations: Json = _at(pod, "metadata.annotations") or {}
        self.containers = [it for kind in _CONTAINERS for it in self.spec.get(kind) or ()]
        self.volumes = [set(it) - {"name"} for it in self.spec.get("volumes") or ()]
        self.windows = minor >= 25 and _at(self.spec, "os.name") == "windows"
        self.own_users = minor >= 35 and self.spec.get("hostUsers") is False

    def of_containers(self, path: str) -> list[Any]:
        return [_at(it, f"securityContext.{path}") for it in self.containers]

    def set_anywhere(self, path: str) -> list[Any]:
        return [it for it in (_at(self.spec, f"securityContext.{path}"), *self.of_containers(path)) if it is not None]

    def holds_everywhere(self, path: str, good: tuple[Any, ...]) -> bool:
        """A container inherits from the pod, and a bad value counts even where it is overridden."""
        covered = _at(self.spec, f"securityContext.{path}") is not None or None not in self.of_containers(path)
        return covered and all(it in good for it in self.set_anywhere(path))

    def added_capabilities(self) -> set[str]:
        return {name for names in self.of_containers("capabilities.add") for name in names or ()}

    def unmasks_proc(self) -> bool:
        return any(it not in (None, "Default") for it in self.of_containers("procMount"))


def _bad_seccomp(pod: _Pod, minor: int) -> bool:
    if minor >= 19:
        return any(it not in _PROFILES for it in pod.set_anywhere("seccompProfile.type"))
    keys = [f"{_SECCOMP_ANNOTATION}pod", *(f"container.{_SECCOMP_ANNOTATION}{it.get('name')}" for it in pod.containers)]
    values = [str(pod.annotations[key]) for key in keys if key in pod.annotations]
    return any(it not in ("runtime/default", "docker/default") and not it.startswith("localhost/") for it in values)


def _baseline(pod: _Pod, minor: int) -> Iterator[tuple[str, Any]]:
    profiles = [str(value) for key, value in pod.annotations.items() if key.startswith(APPARMOR_ANNOTATION)]
    yield (
        "forbidden AppArmor profile",
        any(it not in ("", "runtime/default") and not it.startswith("localhost/") for it in profiles)
        or any(it not in _PROFILES for it in pod.set_anywhere("appArmorProfile.type")),
    )
    yield "non-default capabilities", pod.added_capabilities() - _CAPABILITIES
    yield "host namespaces", any(pod.spec.get(name) for name in ("hostNetwork", "hostPID", "hostIPC"))
    yield "hostPath volumes", any("hostPath" in volume for volume in pod.volumes)
    ports = [port for it in pod.containers for port in it.get("ports") or ()]
    # On the host's network, the API server makes every port a host port.
    yield "hostPort", any(port.get("hostPort") or pod.spec.get("hostNetwork") for port in ports)
    hosts = (f"{handler}.{action}.host" for handler in _HANDLERS for action in ("httpGet", "tcpSocket"))
    yield "probe or lifecycle host", minor >= 34 and any(_at(it, path) for path in hosts for it in pod.containers)
    yield "privileged", any(pod.of_containers("privileged"))
    yield "procMount", pod.unmasks_proc() and not pod.own_users
    types = {"", *_allowed("selinux_types", minor)}
    labels = pod.set_anywhere("seLinuxOptions")
    yield "seLinuxOptions", any(it.get("user") or it.get("role") or it.get("type", "") not in types for it in labels)
    yield "seccompProfile", _bad_seccomp(pod, minor)
    sysctls = {it.get("name") for it in _at(pod.spec, "securityContext.sysctls") or ()}
    yield "forbidden sysctls", sysctls - _allowed("sysctls", minor)
    yield "hostProcess", any(pod.set_anywhere("windowsOptions.hostProcess"))


def _restricted(pod: _Pod, minor: int) -> Iterator[tuple[str, Any]]:
    """With the stricter form of a baseline control, the baseline's own is switched off."""
    escalates = any(it is not False for it in pod.of_containers("allowPrivilegeEscalation"))
    yield "allowPrivilegeEscalation != false", minor >= 8 and escalates and not pod.windows
    if minor >= 22:
        keeps = any("ALL" not in (names or ()) for names in pod.of_containers("capabilities.drop"))
        adds = pod.added_capabilities() - {"NET_BIND_SERVICE"}
        yield "non-default capabilities", False
        yield "unrestricted capabilities", (keeps or adds) and not pod.windows
    yield "hostPath volumes", False
    yield "restricted volume types", any(volume and not volume & _VOLUMES for volume in pod.volumes)
    yield "procMount", pod.unmasks_proc()
    yield "runAsNonRoot != true", not pod.own_users and not pod.holds_everywhere("runAsNonRoot", (True,))
    yield "runAsUser=0", minor >= 23 and not pod.own_users and 0 in pod.set_anywhere("runAsUser")
    if minor >= 19:
        yield "seccompProfile", not pod.windows and not pod.holds_everywhere("seccompProfile.type", _PROFILES)


def violations(pod: Json, level: str, minor: int) -> tuple[str, ...]:
    """For a pod or a pod template, under the standards of Kubernetes 1.`minor`. Debug containers are left out."""
    if level == "privileged":
        return ()
    view = _Pod(pod, minor)
    controls = dict(_baseline(view, minor))
    controls.update(_restricted(view, minor) if level == "restricted" else ())
    return tuple(name for name, broken in controls.items() if broken)
