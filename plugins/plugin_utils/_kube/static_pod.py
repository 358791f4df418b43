"""How a program of the control plane is started, from its static pod or from kubeadm's configuration."""

from __future__ import annotations

import functools
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...module_utils._portable.flags import parse_flags
from ...module_utils._reads.no_proxy import no_proxy_in
from .._base.versions import Version, parse_version
from . import go_yaml
from .documents import Json, dig, mappings
from .encryption.validation import ServerTraits
from .endpoint import host_and_port
from .flags import CONFIG_FLAG, GO_TRUE, Argument, competing_values, expand_flags, flags_from, gates_in
from .images import tag_of

APISERVER = "kube-apiserver"
RELOAD_FLAG = "encryption-provider-config-automatic-reload"
# Volumes that kubeadm or Kubespray add by themselves, depending on the host and on other settings.
_KUBEADM_VOLUMES = tuple("ca-certs etc-ca-cert etc-pki etc-ssl usr-".split())
_INSTALLER_VOLUMES = (*_KUBEADM_VOLUMES, "audit-", "admission-control", "token-auth")
_API_FIELDS = ("serviceAccountName", "serviceAccount", "imagePullSecrets", "resourceClaims")
_API_VARIABLES = ("secretRef", "configMapRef", "secretKeyRef", "configMapKeyRef")
_API_VOLUMES = (
    *("configMap", "secret", "csi", "glusterfs", "persistentVolumeClaim", "ephemeral", "azureFile"),
    *("serviceAccountToken", "clusterTrustBundle", "podCertificate"),
)


@dataclass(frozen=True)
class Mount:
    name: str
    host_path: str
    path: str


@dataclass(frozen=True)
class StaticPod:
    flags: dict[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()
    version: Version | None = None
    # Further serving certificates: the file, its key, and the names that choose it.
    named_certificates: tuple[tuple[str, str, tuple[str, ...]], ...] = ()
    # The flags with a $(VARIABLE) whose value only the kubelet has.
    unresolved: tuple[str, ...] = ()
    # Where kubeadm is given several encryption configurations: all of them, in the order given.
    config_paths: tuple[str, ...] = ()
    # As namespace/name. Empty where there is no manifest, or the kubelet would pass over it.
    name: str = ""
    # The probes that are HTTP requests without credentials.
    anonymous_probes: tuple[str, ...] = ()
    # Its NO_PROXY. None where it has no proxy for HTTPS.
    no_proxy: str | None = None
    # The fields by which it refers to objects of the API.
    api_references: tuple[str, ...] = ()

    @property
    def config_path(self) -> str | None:
        """Return the path of the encryption configuration, as the pod sees it."""
        return self.flags.get(CONFIG_FLAG) or None

    @property
    def host_path(self) -> str | None:
        """Return the path of the encryption configuration on the host, or None if no flag or no mount has it."""
        return self.on_host(self.config_path) if self.config_path else None

    @property
    def doubt(self) -> str:
        """Say why it is not known which encryption configuration the server reads. Empty if it is known."""
        if CONFIG_FLAG not in self.unresolved:
            return ""
        return f"--{CONFIG_FLAG} is {self.config_path}, and only the running container has that variable's value"

    @property
    def server(self) -> ServerTraits:
        gates = gates_in(self.flags.get("feature-gates"))
        return ServerTraits(self.version, gates, self.flags.get(RELOAD_FLAG, "") in GO_TRUE)

    def mount_of(self, path: str) -> Mount | None:
        path = posixpath.normpath(posixpath.join("/", path))
        above = [mount for mount in self.mounts if f"{path}/".startswith(mount.path.rstrip("/") + "/")]
        return max(above, key=lambda mount: len(mount.path), default=None)

    def on_host(self, path: str) -> str | None:
        mount = self.mount_of(path)
        if mount is None or not mount.host_path:
            return None
        relative = posixpath.relpath(posixpath.join("/", path), mount.path)
        return posixpath.normpath(posixpath.join(mount.host_path, relative))

    def at_version(self, version: Version | None) -> StaticPod:
        winner = flags_from([(CONFIG_FLAG, path) for path in self.config_paths], version)
        return replace(self, version=version, flags={**self.flags, **winner})

    def keeping_installer_mounts(self, before: StaticPod) -> StaticPod:
        kept = tuple(mount for mount in before.mounts if mount.name.startswith(_INSTALLER_VOLUMES))
        return replace(self, mounts=self.mounts + kept)

    def keeping_kubeadm_mounts(self, before: StaticPod) -> StaticPod:
        """Add those that kubeadm gives by itself: for the host's trust stores, and for an external etcd's files."""
        kept = tuple(mount for mount in before.mounts if mount.name.startswith((*_KUBEADM_VOLUMES, "etcd-certs")))
        return replace(self, mounts=self.mounts + kept)

    def own_server(self) -> dict[str, Any]:
        """Return where this server listens, for the host code that asks it directly."""
        address, port = self.flags.get("bind-address", "0.0.0.0"), self.flags.get("secure-port", "6443")
        address = "127.0.0.1" if address in ("0.0.0.0", "::", "") else address
        listens = {name: self.flags.get(name) for name in ("bind-address", "secure-port")}
        return {"url": f"https://{host_and_port(address, port)}", "listens": listens}

    def etcd_stores(self) -> list[dict[str, Any]]:
        """Return the main etcd cluster, and then those that hold single resources."""
        files = {"ca": "etcd-cafile", "certificate": "etcd-certfile", "key": "etcd-keyfile"}
        paths = {role: self.flags[flag] for role, flag in files.items() if self.flags.get(flag)}
        shared: dict[str, Any] = {role: self.on_host(path) or path for role, path in paths.items()}
        # The server reads it with Go's path.Join("/", prefix). Python's normpath alone would keep two leading slashes.
        # https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/storage/etcd3/store.go#L148
        shared["prefix"] = posixpath.normpath("/" + self.flags.get("etcd-prefix", "/registry").lstrip("/"))
        clusters = [self.flags.get("etcd-servers", "").split(",")]
        for override in self.flags.get("etcd-servers-overrides", "").split(","):
            endpoints = override.partition("#")[2].split(";")
            if "#" in override and not any(set(endpoints) & set(cluster) for cluster in clusters):
                clusters.append(endpoints)
        return [{**shared, "endpoints": [url for url in cluster if url]} for cluster in clusters]


def main_container(pod: Any) -> dict[str, Any]:
    containers = mappings(dig(pod, "spec", "containers"))
    if not containers:
        raise go_yaml.YamlError("it is not a Pod with a container")
    return next((container for container in containers if container.get("name") == APISERVER), containers[0])


def _given_words(container: dict[str, Any]) -> list[str]:
    parts = (container.get(part) for part in ("command", "args"))
    return [str(word) for part in parts if isinstance(part, list) for word in part]


def _script(container: dict[str, Any]) -> str | None:
    """Return what the container gives a shell to run, after options such as -c, -ec or -x -c."""
    words = _given_words(container)
    if "-c" in words[:2]:
        return " ".join(words[words.index("-c") + 1 :])
    if not words or posixpath.basename(words[0]) not in ("sh", "ash", "bash", "dash"):
        return None
    for at, word in enumerate(words[1:], 1):
        if re.fullmatch(r"-[a-z]*c[a-z]*", word):
            return " ".join(words[at + 1 :])
        if not word.startswith("-") and not words[at - 1].endswith("o"):  # A script's file. -o takes a name.
            break
    return None


def command_words(container: dict[str, Any]) -> list[str]:
    script = _script(container)
    if script is None:
        return _given_words(container)
    try:
        return shlex.split(script.replace("\\\n", " "))
    except ValueError:
        raise go_yaml.YamlError("its shell command cannot be understood") from None


def _anonymous_probes(container: Json) -> Iterator[str]:
    for name in ("startupProbe", "livenessProbe", "readinessProbe"):
        request = dig(container, name, "httpGet")
        headers = [str(header.get("name")).lower() for header in mappings(dig(request, "httpHeaders"))]
        if isinstance(request, dict) and "authorization" not in headers:
            yield name


def _no_proxy(container: Json) -> str | None:
    entries = mappings(container.get("env"))
    return no_proxy_in({str(entry.get("name")): str(entry.get("value") or "") for entry in entries})


def _api_references(spec: Json) -> Iterator[str]:
    """Yield the fields that HasAPIObjectReference, in Kubernetes' pkg/api/pod/util.go, objects to."""
    yield from (name for name in _API_FIELDS if spec.get(name))
    for container in (*mappings(spec.get("initContainers")), *mappings(spec.get("containers"))):
        values = (entry.get("valueFrom") for entry in mappings(container.get("env")))
        for source in (*values, *mappings(container.get("envFrom"))):
            yield from (name for name in _API_VARIABLES if dig(source, name))
    for volume in mappings(spec.get("volumes")):
        for source in (volume, *mappings(dig(volume, "projected", "sources"))):
            yield from (f"a volume's {name}" for name in _API_VOLUMES if source.get(name) is not None)
        if any(dig(source, "secretRef", "name") for source in volume.values()):
            yield "a volume's secretRef"


def _full_name(pod: Json) -> str:
    name, namespace = dig(pod, "metadata", "name"), dig(pod, "metadata", "namespace") or "default"
    return f"{namespace}/{name}" if name and pod.get("kind", "Pod") == "Pod" else ""


def _mounts(pod: Json, container: Json) -> Iterator[Mount]:
    sources = {volume.get("name"): volume.get("hostPath") for volume in mappings(pod["spec"].get("volumes"))}
    for mount in mappings(container.get("volumeMounts")):
        source, host_path = sources.get(mount.get("name")), ""
        if isinstance(source, dict):
            host_path = posixpath.join(str(source.get("path")), str(mount.get("subPath") or ""))
        yield Mount(str(mount.get("name")), host_path and posixpath.normpath(host_path), str(mount.get("mountPath")))


@functools.lru_cache(maxsize=256)
def read_static_pod(content: bytes) -> StaticPod:
    """Parse a manifest. Raises YamlError."""
    pod = go_yaml.load(content).data
    container = main_container(pod)
    tag = tag_of(str(container.get("image")))
    flags, unresolved = expand_flags(parse_flags(command_words(container)), mappings(container.get("env")))
    if container.get("envFrom") or _script(container) is not None:
        unresolved += tuple(name for name, value in flags.items() if "$" in value)
    named = re.findall(r"([^,:]+),([^,:]+)(?::([^/]*))?(?:,|$)", flags.get("tls-sni-cert-key", ""))
    certificates = tuple((file, key, tuple(filter(None, names.split(",")))) for file, key, names in named)
    return StaticPod(
        flags,
        tuple(_mounts(pod, container)),
        parse_version(tag),
        certificates,
        unresolved,
        name=_full_name(pod),
        anonymous_probes=tuple(_anonymous_probes(container)),
        no_proxy=_no_proxy(container),
        api_references=tuple(sorted(set(_api_references(pod["spec"])))),
    )


def extra_arguments(arguments: Any) -> list[Argument]:
    """Read kubeadm's extraArgs: a mapping up to v1beta3, and a list of names and values from v1beta4."""
    if isinstance(arguments, Mapping):
        return [(str(name), str(value)) for name, value in arguments.items()]
    return [(str(entry.get("name")), str(entry.get("value"))) for entry in mappings(arguments)]


def kubeadm_api_server(
    arguments: Any, volumes: Any, cert_dir: str, version: Version | None, environment: Any = None
) -> StaticPod:
    mounts = [Mount("k8s-certs", cert_dir, cert_dir), Mount("ca-certs", "/etc/ssl/certs", "/etc/ssl/certs")]
    for volume in mappings(volumes):
        mounts.append(Mount(*(str(volume.get(key)) for key in ("name", "hostPath", "mountPath"))))
    given = extra_arguments(arguments)
    flags, unresolved = expand_flags(flags_from(given, version), mappings(environment))
    paths = competing_values(given).get(CONFIG_FLAG, ())
    return StaticPod(flags, tuple(mounts), version, unresolved=unresolved, config_paths=paths)
