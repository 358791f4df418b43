"""What kubeadm reads from the API before an upgrade or a join, beside the settings in its ConfigMaps."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .._base.errors import NOT_READ, Unknown
from .._kube.documents import Json

CLUSTER_INFO = "cluster-info"
INSTANCE_CONFIG, FLAGS_FILE = "instance-config.yaml", "kubeadm-flags.env"
# By the program of a static pod: the annotation in which kubeadm notes where it listens.
ADDRESS_ANNOTATIONS = {
    "kube-apiserver": "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint",
    "etcd": "kubeadm.kubernetes.io/etcd.advertise-client-urls",
}
ANONYMOUS, TOKEN_GROUP = "system:anonymous", "system:bootstrappers:kubeadm:default-node-token"
_REQUESTS = "certificatesigningrequests"


class Right(NamedTuple):
    """What a joining host must be allowed to do, with the role that kubeadm grants it by."""

    role: str
    verb: str
    resource: str
    namespace: str = ""
    name: str = ""
    is_anonymous: bool = False
    # Of a role that is Kubernetes' own. The other bindings have the names of their roles.
    binding: str = ""

    def review(self) -> Json:
        """Return the spec of a SubjectAccessReview."""
        resource, _slash, subresource = self.resource.partition("/")
        attributes = {
            "verb": self.verb,
            "group": "certificates.k8s.io" if resource == _REQUESTS else "",
            "resource": resource,
            "subresource": subresource,
            "namespace": self.namespace,
            "name": self.name,
        }
        if self.is_anonymous:
            return {"resourceAttributes": attributes, "user": ANONYMOUS, "groups": ["system:unauthenticated"]}
        groups = [TOKEN_GROUP, "system:bootstrappers", "system:authenticated"]
        return {"resourceAttributes": attributes, "user": "system:bootstrap:abcdef", "groups": groups}


# Snapshots store the keys, so they never change.
JOIN_RIGHTS = {
    "discovery": Right("kubeadm:bootstrap-signer-clusterinfo", "get", "configmaps", "kube-public", CLUSTER_INFO, True),
    "kubeadm-config": Right("kubeadm:nodes-kubeadm-config", "get", "configmaps", "kube-system", "kubeadm-config"),
    "kubelet-config": Right("kubeadm:kubelet-config", "get", "configmaps", "kube-system", "kubelet-config"),
    "nodes": Right("kubeadm:get-nodes", "get", "nodes"),
    "request": Right("system:node-bootstrapper", "create", _REQUESTS, binding="kubeadm:kubelet-bootstrap"),
    "approval": Right(
        f"system:certificates.k8s.io:{_REQUESTS}:nodeclient",
        "create",
        f"{_REQUESTS}/nodeclient",
        binding="kubeadm:node-autoapprove-bootstrap",
    ),
}


@dataclass(frozen=True)
class StoredDocument:
    """The document in one of kubeadm's ConfigMaps. No text here quotes a value, since one may be a secret."""

    # Why it is no YAML document at all.
    unparsable: str = ""
    # What keeps kubeadm from decoding it.
    undecodable: tuple[str, ...] = ()
    # What the program that is given it refuses.
    invalid: tuple[str, ...] = ()

    @property
    def obstacles(self) -> tuple[str, ...]:
        """Return why kubeadm cannot load it."""
        return (self.unparsable,) if self.unparsable else self.undecodable


class MirrorPod(NamedTuple):
    # Its label `component`.
    program: str
    node: str
    # Empty without the annotation.
    address: str


@dataclass(frozen=True)
class KubeadmState:
    # By the name of the ConfigMap. None where there is no such ConfigMap.
    documents: dict[str, StoredDocument | Unknown | None] = field(default_factory=dict)
    # Those with the label tier=control-plane.
    mirror_pods: tuple[MirrorPod, ...] | Unknown = NOT_READ
    # Keys of JOIN_RIGHTS. They are asked only where a host may join.
    denied: tuple[str, ...] | Unknown = NOT_READ
