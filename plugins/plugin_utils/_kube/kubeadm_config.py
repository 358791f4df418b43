"""The ConfigMaps from which kubeadm builds a host on an upgrade or a join."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._base.errors import NOT_READ, Unknown, known
from .._base.versions import Version, parse_version
from . import go_yaml
from .documents import Json, dig, section_of, split_list
from .flags import Argument, competing_values, flags_from, is_encryption_flag, same_value, spell_flag
from .kubelet import gate_entries, kept_settings
from .static_pod import APISERVER, StaticPod, extra_arguments, kubeadm_api_server

KUBEADM, KUBELET, KUBE_PROXY = "kubeadm-config", "kubelet-config", "kube-proxy"
# The key under which each holds its document.
DOCUMENTS = {KUBEADM: "ClusterConfiguration", KUBELET: "kubelet", KUBE_PROXY: "config.conf"}
# With their sections in the ClusterConfiguration.
PROGRAMS = {APISERVER: "apiServer", "kube-controller-manager": "controllerManager", "kube-scheduler": "scheduler"}

USUAL_REPOSITORY = "registry.k8s.io"


class RepeatedFlag(NamedTuple):
    program: str
    name: str
    # Each as it may be printed, such as --v=2.
    arguments: tuple[str, ...]


class StoredEtcd(NamedTuple):
    # The folder on the host, of a member in a static pod. Empty where etcd is external.
    data_dir: str
    endpoints: tuple[str, ...] = ()
    # The names of its extraArgs.
    flags: tuple[str, ...] = ()


class StoredImages(NamedTuple):
    repository: str
    # Those of etcd and CoreDNS, where their tags are stated. kubeadm has the usual tags compiled in.
    pinned: tuple[str, ...] = ()
    has_proxy: bool = True


@dataclass(frozen=True)
class KubeadmConfig:
    """The ClusterConfiguration in the ConfigMap kube-system/kubeadm-config."""

    # As kubeadm would build it from this.
    api_server: StaticPod
    api_version: str = ""
    cluster_name: str = ""
    # By program: the flags that its extraArgs come to.
    flags: dict[str, dict[str, str]] | Unknown = field(default_factory=dict)
    networking: dict[str, str] | Unknown = field(default_factory=dict)
    # The tag of etcd's image, where it is pinned.
    etcd_version: Version | None = None
    repeated: tuple[RepeatedFlag, ...] = ()
    # kubeadm's own, as Name=value.
    feature_gates: tuple[str, ...] | Unknown = ()
    # controlPlaneEndpoint and kubernetesVersion. Each is empty where it is not set.
    endpoint: str | Unknown = NOT_READ
    kubernetes_version: str | Unknown = NOT_READ
    etcd: StoredEtcd | Unknown = NOT_READ
    images: StoredImages | Unknown = NOT_READ

    @property
    def pod_ranges(self) -> tuple[str, ...]:
        return split_list(known(self.networking).get("podSubnet"))


@dataclass(frozen=True)
class ComponentConfig:
    """What the checks need of the kubelet's or kube-proxy's configuration, as kubeadm stores it."""

    feature_gates: tuple[str, ...] | Unknown = ()
    server_tls_bootstrap: bool | Unknown = False
    # All of kube-proxy's, and of the kubelet's the KEPT_SETTINGS.
    settings: Json | Unknown = field(default_factory=dict)


def path_of(name: str) -> str:
    return f"/api/v1/namespaces/kube-system/configmaps/{name}"


def document_in(config_map: Json | Unknown, name: str) -> dict[str, Any] | Unknown:
    problem = f"the ConfigMap kube-system/{name} cannot be read"
    if isinstance(config_map, Unknown):
        return Unknown(f"{problem}: {config_map.reason}", "API")
    try:
        document = go_yaml.load(str(dig(config_map, "data", DOCUMENTS[name]) or "").encode()).data
    except go_yaml.YamlError as error:
        return Unknown(f"{problem}: {error}", "API")
    if name == KUBEADM and not (isinstance(document, dict) and isinstance(document.get("apiServer") or {}, dict)):
        return Unknown(f"{problem}: it is not a ClusterConfiguration", "API")
    return document if isinstance(document, dict) else {}


def _repeated(program: str, arguments: list[Argument]) -> Iterator[RepeatedFlag]:
    for flag, values in competing_values(arguments).items():
        if not is_encryption_flag(flag) and not all(same_value(values[0], value) for value in values):
            yield RepeatedFlag(program, flag, tuple(spell_flag(flag, {flag: value}) for value in values))


def _stored_etcd(configuration: Json) -> StoredEtcd:
    external = dig(configuration, "etcd", "external")
    if isinstance(external, dict):
        endpoints = external.get("endpoints")
        return StoredEtcd("", tuple(map(str, endpoints)) if isinstance(endpoints, list) else ())
    given = dict(extra_arguments(dig(configuration, "etcd", "local", "extraArgs")))
    data_dir = given.get("data-dir") or str(dig(configuration, "etcd", "local", "dataDir") or "/var/lib/etcd")
    return StoredEtcd(data_dir, flags=tuple(given))


def _stored_images(configuration: Json) -> StoredImages:
    # https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/images/images.go
    repository, pinned = str(configuration.get("imageRepository") or USUAL_REPOSITORY), []
    for name, keys in (("etcd", ("etcd", "local")), ("coredns", ("dns",))):
        own = section_of(configuration, *keys)
        place = str(own.get("imageRepository") or repository)
        place += "/coredns" if name == "coredns" and place == USUAL_REPOSITORY else ""
        if own.get("imageTag") and not own.get("disabled"):
            pinned.append(f"{place}/{name}:{own['imageTag']}")
    return StoredImages(repository, tuple(pinned), not dig(configuration, "proxy", "disabled"))


def kubeadm_config_in(configuration: Json) -> KubeadmConfig:
    server, version = section_of(configuration, "apiServer"), parse_version(configuration.get("kubernetesVersion"))
    cert_dir = str(configuration.get("certificatesDir") or "/etc/kubernetes/pki")
    api_server = kubeadm_api_server(
        server.get("extraArgs"), server.get("extraVolumes"), cert_dir, version, server.get("extraEnvs")
    )
    arguments = {program: extra_arguments(dig(configuration, key, "extraArgs")) for program, key in PROGRAMS.items()}
    flags = {program: flags_from(given, version) for program, given in arguments.items()}
    return KubeadmConfig(
        api_server,
        api_version=str(configuration.get("apiVersion", "")).rpartition("/")[2],
        cluster_name=str(configuration.get("clusterName") or ""),
        flags={**flags, APISERVER: api_server.flags},
        networking={str(key): str(value) for key, value in section_of(configuration, "networking").items()},
        etcd_version=parse_version(dig(configuration, "etcd", "local", "imageTag")),
        repeated=tuple(flag for program, given in arguments.items() for flag in _repeated(program, given)),
        feature_gates=gate_entries(configuration),
        endpoint=str(configuration.get("controlPlaneEndpoint") or ""),
        kubernetes_version=str(configuration.get("kubernetesVersion") or ""),
        etcd=_stored_etcd(configuration),
        images=_stored_images(configuration),
    )


def kubeadm_config_from(config_map: Json | Unknown | None) -> KubeadmConfig | Unknown | None:
    configuration = None if config_map is None else document_in(config_map, KUBEADM)
    return kubeadm_config_in(configuration) if isinstance(configuration, dict) else configuration


def component_config_from(config_map: Json | Unknown | None, name: str) -> ComponentConfig | Unknown:
    config = {} if config_map is None else document_in(config_map, name)
    if isinstance(config, Unknown):
        return config
    settings = config if name == KUBE_PROXY else kept_settings(config)
    return ComponentConfig(gate_entries(config), config.get("serverTLSBootstrap") is True, settings)
