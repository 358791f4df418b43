"""PodSecurity: its standards, and the configuration that chooses among them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .._base.bundled import bundled
from .._base.errors import Unknown, known
from .._base.versions import Version
from .documents import Json, dig, section_of, split_list
from .flags import ADMISSION_FLAG, gates_in
from .releases import has_feature

TABLE = "_kube/data/pod_standards.yml"
ENFORCE = "pod-security.kubernetes.io/enforce"
_CONTROLLERS = {
    "DaemonSet": "daemon-set",
    "Job": "job",
    "ReplicaSet": "replicaset",
    "ReplicationController": "replication",
    "StatefulSet": "statefulset",
}
LEVELS = ("privileged", "baseline", "restricted")
_CONTAINERS = ("initContainers", "containers")
_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop")
_HANDLER_HOSTS = tuple(f"{handler}.{action}.host" for handler in _HANDLERS for action in ("httpGet", "tcpSocket"))
_OF_CONTAINER = ("name", "securityContext", "ports.hostPort", "ports.containerPort", *_HANDLER_HOSTS)
# All of a pod's spec that the standards look at, but for its volumes, of which only the keys matter.
SPEC_FIELDS = (
    *"hostNetwork hostPID hostIPC hostUsers os securityContext runtimeClassName".split(),
    *(f"{kind}.{field}" for kind in _CONTAINERS for field in _OF_CONTAINER),
)
_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP_ANNOTATION = "seccomp.security.alpha.kubernetes.io/"
ANNOTATIONS = (_APPARMOR_ANNOTATION, _SECCOMP_ANNOTATION, f"container.{_SECCOMP_ANNOTATION}")

_CAPABILITIES = frozenset(
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID "
    "SYS_CHROOT".split()
)
_VOLUMES = frozenset(
    "configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret".split()
)
_PROFILES = ("RuntimeDefault", "Localhost")


def creator(owner_kind: str) -> str | None:
    """Return the user who creates the pods of one of Kubernetes' own kinds."""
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

    # The minor version of the API server, which knows no later standards than its own.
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
        pinned = re.fullmatch(r"v1\.(0|[1-9]\d*)", version)
        minor = int(pinned[1]) if pinned else self.minor
        # A label that the server does not understand counts as the strictest.
        return Standard(level if level in LEVELS else "restricted", min(minor, self.minor), ENFORCE in labels)

    def refuses(self, pod: Json, namespace: str, labels: Mapping[str, str], user: str | None = None) -> tuple[str, ...]:
        """Return the controls for which a pod, or a pod from this template, is refused."""
        if user in self.usernames or (pod.get("spec") or {}).get("runtimeClassName") in self.runtime_classes:
            return ()
        standard = self.standard(namespace, labels)
        return violations(pod, standard.level, standard.minor)


def is_enabled(flags: Mapping[str, str], minor: int) -> bool:
    """Tell whether an API server of Kubernetes 1.`minor` with these flags runs the plugin."""
    gate_off = gates_in(flags.get("feature-gates")).get("PodSecurity") is False
    is_disabled = "PodSecurity" in split_list(flags.get("disable-admission-plugins"))
    return has_feature(Version(1, minor), "pod_security_by_default") and not gate_off and not is_disabled


def pod_security_of(flags: Mapping[str, str], minor: int, configuration: Json | Unknown) -> PodSecurityConfig:
    """Return what an API server enforces. `configuration` is the PodSecurityConfiguration that its flags lead to."""
    if not is_enabled(flags, minor) or not flags.get(ADMISSION_FLAG):
        return PodSecurityConfig(minor, is_enabled(flags, minor))
    defaults, exempt = (section_of(known(configuration), name) for name in ("defaults", "exemptions"))
    lists = (exempt.get(name) for name in ("namespaces", "usernames", "runtimeClasses"))
    namespaces, usernames, classes = (tuple(map(str, names)) if isinstance(names, list) else () for names in lists)
    level, version = str(defaults.get("enforce") or "privileged"), str(defaults.get("enforce-version") or "latest")
    return PodSecurityConfig(minor, True, level, version, namespaces, usernames, classes)


def _at(value: Any, path: str) -> Any:
    return dig(value, *path.split("."))


def _allowed(table: str, minor: int) -> set[str]:
    return {word for since, words in bundled(TABLE)[table].items() if since <= minor for word in words.split()}


def _has(minor: int, rule: str) -> bool:
    """Tell whether the standards of this minor version have a control, or an exception."""
    return minor >= bundled(TABLE)["since"][rule]


class _Pod:
    def __init__(self, pod: Json, minor: int) -> None:
        self.spec: Json = pod.get("spec") or {}
        self.annotations: Json = _at(pod, "metadata.annotations") or {}
        self.containers = [container for kind in _CONTAINERS for container in self.spec.get(kind) or ()]
        self.volumes = [set(volume) - {"name"} for volume in self.spec.get("volumes") or ()]
        self.windows = _has(minor, "windows_exception") and _at(self.spec, "os.name") == "windows"
        self.own_users = _has(minor, "user_namespace_exception") and self.spec.get("hostUsers") is False

    def of_containers(self, path: str) -> list[Any]:
        return [_at(container, f"securityContext.{path}") for container in self.containers]

    def set_anywhere(self, path: str) -> list[Any]:
        values = [_at(self.spec, f"securityContext.{path}"), *self.of_containers(path)]
        return [value for value in values if value is not None]

    def holds_everywhere(self, path: str, good: tuple[Any, ...]) -> bool:
        """Tell whether each container has a good value, or inherits one. A bad one counts even if overridden."""
        covered = _at(self.spec, f"securityContext.{path}") is not None or None not in self.of_containers(path)
        return covered and all(value in good for value in self.set_anywhere(path))

    def added_capabilities(self) -> set[str]:
        return {name for names in self.of_containers("capabilities.add") for name in names or ()}

    def unmasks_proc(self) -> bool:
        return any(mount not in (None, "Default") for mount in self.of_containers("procMount"))


def _bad_seccomp(pod: _Pod, minor: int) -> bool:
    if _has(minor, "seccomp_fields"):
        return any(kind not in _PROFILES for kind in pod.set_anywhere("seccompProfile.type"))
    names = [container.get("name") for container in pod.containers]
    keys = [f"{_SECCOMP_ANNOTATION}pod", *(f"container.{_SECCOMP_ANNOTATION}{name}" for name in names)]
    profiles = {str(pod.annotations[key]) for key in keys if key in pod.annotations}
    return any(not name.startswith("localhost/") for name in profiles - {"runtime/default", "docker/default"})


def _baseline(pod: _Pod, minor: int) -> Iterator[tuple[str, Any]]:
    profiles = {str(value) for key, value in pod.annotations.items() if key.startswith(_APPARMOR_ANNOTATION)}
    by_annotation = any(not name.startswith("localhost/") for name in profiles - {"", "runtime/default"})
    by_field = any(kind not in _PROFILES for kind in pod.set_anywhere("appArmorProfile.type"))
    yield "forbidden AppArmor profile", by_annotation or by_field
    yield "non-default capabilities", pod.added_capabilities() - _CAPABILITIES
    yield "host namespaces", any(pod.spec.get(name) for name in ("hostNetwork", "hostPID", "hostIPC"))
    yield "hostPath volumes", any("hostPath" in volume for volume in pod.volumes)
    ports = [port for container in pod.containers for port in container.get("ports") or ()]
    # On the host's network, the API server makes every port a host port.
    yield "hostPort", any(port.get("hostPort") or pod.spec.get("hostNetwork") for port in ports)
    names_a_host = any(_at(container, path) for path in _HANDLER_HOSTS for container in pod.containers)
    yield "probe or lifecycle host", _has(minor, "probe_hosts") and names_a_host
    yield "privileged", any(pod.of_containers("privileged"))
    yield "procMount", pod.unmasks_proc() and not pod.own_users
    types = {"", *_allowed("selinux_types", minor)}
    labels = pod.set_anywhere("seLinuxOptions")
    yield "seLinuxOptions", any(se.get("user") or se.get("role") or se.get("type", "") not in types for se in labels)
    yield "seccompProfile", _bad_seccomp(pod, minor)
    sysctls = {sysctl.get("name") for sysctl in _at(pod.spec, "securityContext.sysctls") or ()}
    yield "forbidden sysctls", sysctls - _allowed("sysctls", minor)
    yield "hostProcess", any(pod.set_anywhere("windowsOptions.hostProcess"))


def _restricted(pod: _Pod, minor: int) -> Iterator[tuple[str, Any]]:
    """Yield each control and whether it is broken. A stricter form of a baseline control switches that one off."""
    escalates = any(value is not False for value in pod.of_containers("allowPrivilegeEscalation"))
    yield "allowPrivilegeEscalation != false", _has(minor, "privilege_escalation") and escalates and not pod.windows
    if _has(minor, "restricted_capabilities"):
        keeps = any("ALL" not in (names or ()) for names in pod.of_containers("capabilities.drop"))
        adds = pod.added_capabilities() - {"NET_BIND_SERVICE"}
        yield "non-default capabilities", False
        yield "unrestricted capabilities", (keeps or adds) and not pod.windows
    yield "hostPath volumes", False
    yield "restricted volume types", any(volume and not volume & _VOLUMES for volume in pod.volumes)
    yield "procMount", pod.unmasks_proc()
    yield "runAsNonRoot != true", not pod.own_users and not pod.holds_everywhere("runAsNonRoot", (True,))
    yield "runAsUser=0", _has(minor, "run_as_user") and not pod.own_users and 0 in pod.set_anywhere("runAsUser")
    if _has(minor, "seccomp_fields"):
        yield "seccompProfile", not pod.windows and not pod.holds_everywhere("seccompProfile.type", _PROFILES)


def violations(pod: Json, level: str, minor: int) -> tuple[str, ...]:
    """Return the controls of Kubernetes 1.`minor` that a pod or a template breaks. Debug containers are left out."""
    if level == "privileged":
        return ()
    view = _Pod(pod, minor)
    controls = dict(_baseline(view, minor))
    controls.update(_restricted(view, minor) if level == "restricted" else ())
    return tuple(name for name, broken in controls.items() if broken)
