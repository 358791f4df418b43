"""The ConfigMaps from which kubeadm builds a host on an upgrade or a join."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._base.errors import Unknown
from .._base.versions import parse_version
from .._model.control_plane import KubeadmConfig
from . import go_yaml
from .flags import Argument, flags_from
from .static_pod import extra_arguments, kubeadm_api_server

KUBEADM = "kubeadm-config"
# The key under which each holds its document.
DOCUMENTS = {KUBEADM: "ClusterConfiguration", "kubelet-config": "kubelet", "kube-proxy": "config.conf"}
# With their sections in the ClusterConfiguration.
PROGRAMS = {
    "kube-apiserver": "apiServer",
    "kube-controller-manager": "controllerManager",
    "kube-scheduler": "scheduler",
}


def path_of(name: str) -> str:
    return f"/api/v1/namespaces/kube-system/configmaps/{name}"


def request_for(name: str) -> tuple[str, dict[str, Any]]:
    return "api_get", {"path": path_of(name)}


def section_of(document: Mapping[str, Any], name: str) -> dict[str, Any]:
    return found if isinstance(found := document.get(name), dict) else {}


def document_in(config_map: Mapping[str, Any] | Unknown, name: str) -> dict[str, Any] | Unknown:
    problem = f"the ConfigMap kube-system/{name} cannot be read"
    if isinstance(config_map, Unknown):
        return Unknown(f"{problem}: {config_map.reason}", "API")
    try:
        document = go_yaml.load(str(section_of(config_map, "data").get(DOCUMENTS[name]) or "").encode()).data
    except go_yaml.YamlError as error:
        return Unknown(f"{problem}: {error}", "API")
    if name == KUBEADM and not (isinstance(document, dict) and isinstance(document.get("apiServer") or {}, dict)):
        return Unknown(f"{problem}: it is not a ClusterConfiguration", "API")
    return document if isinstance(document, dict) else {}


def stored_arguments(configuration: Mapping[str, Any]) -> dict[str, list[Argument]]:
    """Return the extraArgs of each program."""
    sections = {program: section_of(configuration, key) for program, key in PROGRAMS.items()}
    return {program: extra_arguments(section.get("extraArgs")) for program, section in sections.items()}


def stored_flags(configuration: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """Return the flags that each program got from the kubeadm that stored this."""
    version = parse_version(configuration.get("kubernetesVersion"))
    flags = {program: flags_from(given, version) for program, given in stored_arguments(configuration).items()}
    return {**flags, "kube-apiserver": kubeadm_config_in(configuration).setup.flags}


def kubeadm_config_in(configuration: Mapping[str, Any]) -> KubeadmConfig:
    server = section_of(configuration, "apiServer")
    cert_dir = str(configuration.get("certificatesDir") or "/etc/kubernetes/pki")
    version = parse_version(configuration.get("kubernetesVersion"))
    setup = kubeadm_api_server(
        server.get("extraArgs"), server.get("extraVolumes"), cert_dir, version, server.get("extraEnvs")
    )
    api_version = str(configuration.get("apiVersion", "")).rpartition("/")[2]
    return KubeadmConfig(setup, api_version, str(configuration.get("clusterName") or ""))


def kubeadm_config_from(config_map: Mapping[str, Any] | Unknown | None) -> KubeadmConfig | Unknown | None:
    if config_map is None:
        return None
    configuration = document_in(config_map, KUBEADM)
    return configuration if isinstance(configuration, Unknown) else kubeadm_config_in(configuration)
