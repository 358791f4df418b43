"""Reads what kubeadm will read from the API, and decodes its ConfigMaps as it would."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from .._base.errors import Unknown
from .._base.versions import Version
from .._kube import go_yaml
from .._kube.config.defects import Defect, spelled
from .._kube.config.documents import ConfigDocument
from .._kube.config.files import READERS, document_defects
from .._kube.config.schema import struct_of, type_defects
from .._kube.documents import Json, dig, mappings
from .._kube.kubeadm_config import DOCUMENTS, KUBE_PROXY, KUBEADM, KUBELET
from .._model.kubeadm import ADDRESS_ANNOTATIONS, CLUSTER_INFO, JOIN_RIGHTS, KubeadmState, MirrorPod, StoredDocument
from .api import ApiRequest, listing, parsed

_POD_FIELDS = ["metadata.labels.component", "spec.nodeName"]
_POD_FIELDS += [f"metadata.annotations.{name}" for name in ADDRESS_ANNOTATIONS.values()]
MIRROR_PODS = listing("/api/v1/namespaces/kube-system/pods?labelSelector=tier%3Dcontrol-plane", " ".join(_POD_FIELDS))
ACCESS_REVIEWS: ApiRequest = ("denied_access", {"reviews": {key: right.review() for key, right in JOIN_RIGHTS.items()}})
# By ConfigMap: the name of its reply, and the kind of its document.
_STORED = {
    KUBEADM: ("kubeadm_config", "ClusterConfiguration"),
    KUBELET: ("kubelet_config", "KubeletConfiguration"),
    KUBE_PROXY: ("kube_proxy_config", "KubeProxyConfiguration"),
}


def _fatal(defects: Iterable[Defect]) -> tuple[str, ...]:
    return tuple(f"{spelled(defect.path)} {defect.problem}" for defect in defects if not defect.is_ignored)


def _judged(text: str, data: Any, kind: str, minor: int) -> StoredDocument:
    if data is None and kind != "ClusterConfiguration":  # kubeadm takes the defaults.
        return StoredDocument()
    if not isinstance(data, dict):
        return StoredDocument(f"it is not a {kind}")
    # kubeadm knows the kind of its own document.
    needed = ("apiVersion",) if kind == "ClusterConfiguration" else ("apiVersion", "kind")
    if missing := [key for key in needed if not data.get(key)]:
        return StoredDocument(undecodable=tuple(f"it has no {key}" for key in missing))
    if undecodable := _fatal(type_defects(struct_of({**data, "kind": kind}) or "any", data, minor)):
        return StoredDocument(undecodable=undecodable)
    if kind != "KubeletConfiguration":
        return StoredDocument()
    return StoredDocument(invalid=_fatal(document_defects(ConfigDocument(text, 0, data), READERS[kind], minor)))


def _cluster_info(data: Any) -> StoredDocument:
    clusters = [entry.get("cluster") for entry in mappings(dig(data, "clusters"))]
    if len(clusters) != 1:
        return StoredDocument(undecodable=(f"its kubeconfig has {len(clusters)} clusters, and must have one",))
    missing = [key for key in ("server", "certificate-authority-data") if not dig(clusters[0], key)]
    return StoredDocument(undecodable=tuple(f"its kubeconfig has no {key}" for key in missing))


def _document(config_map: Json | None, name: str, version: Version | None) -> StoredDocument | Unknown | None:
    if config_map is None:
        return None
    key = DOCUMENTS.get(name, "kubeconfig")
    text = dig(config_map, "data", key)
    if text is None:
        return StoredDocument(f"it has no key {key}")
    try:
        data = go_yaml.load(text.encode()).data
    except go_yaml.TooLarge as error:
        return Unknown(f"the ConfigMap {name} cannot be read: {error}", "API")
    except go_yaml.YamlError as error:
        return StoredDocument(f"{key} is not valid YAML: {error}")
    if name == CLUSTER_INFO:
        return _cluster_info(data)
    if version is None:
        return Unknown("no API server tells its version", "API")
    return _judged(text, data, _STORED[name][1], version.minor)


def _mirror_pods(pods: Iterable[Json]) -> tuple[MirrorPod, ...]:
    found = []
    for pod in pods:
        program = dig(pod, "metadata", "labels", "component") or ""
        address = dig(pod, "metadata", "annotations", ADDRESS_ANNOTATIONS.get(program, "")) or ""
        found.append(MirrorPod(program, dig(pod, "spec", "nodeName") or "", address))
    return tuple(found)


def kubeadm_state_from(replies: Mapping[str, Any], version: Version | None) -> KubeadmState:
    def document(name: str, reply: Any) -> StoredDocument | Unknown | None:
        return parsed(reply, lambda config_map: _document(config_map, name, version), f"the ConfigMap {name}")

    documents = {name: document(name, replies[reply]) for name, (reply, _kind) in _STORED.items()}
    documents[CLUSTER_INFO] = document(CLUSTER_INFO, replies["cluster_info"])
    return KubeadmState(documents, parsed(replies["mirror_pods"], _mirror_pods, "the mirror pods"))


def with_access(state: KubeadmState, reply: Any) -> KubeadmState:
    return replace(state, denied=parsed(reply, tuple, "the access reviews"))
