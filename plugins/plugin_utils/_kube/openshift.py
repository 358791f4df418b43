"""OpenShift 3's master-config.yaml, as the flags that a kube-apiserver would have."""

from __future__ import annotations

import posixpath
from typing import Any

from . import go_yaml
from .documents import dig, mappings
from .flags import CONFIG_FLAG
from .static_pod import Mount, StaticPod

MASTER, NODE = "/etc/origin/master", "/etc/origin/node"
MASTER_CONFIG = f"{MASTER}/master-config.yaml"
ENCRYPTION_ARGUMENT = "experimental-encryption-provider-config"
# Of the static pod master-api.
MOUNTS = tuple(Mount(path, path, path) for path in (MASTER, "/etc/origin/cloudprovider", "/var/lib/origin", "/etc/pki"))

_FILES = {
    "tls-cert-file": "servingInfo.certFile",
    "tls-private-key-file": "servingInfo.keyFile",
    "client-ca-file": "servingInfo.clientCA",
    "kubelet-certificate-authority": "kubeletClientInfo.ca",
    "kubelet-client-certificate": "kubeletClientInfo.certFile",
    "kubelet-client-key": "kubeletClientInfo.keyFile",
    "etcd-cafile": "etcdClientInfo.ca",
    "etcd-certfile": "etcdClientInfo.certFile",
    "etcd-keyfile": "etcdClientInfo.keyFile",
    "proxy-client-cert-file": "aggregatorConfig.proxyClientInfo.certFile",
    "proxy-client-key-file": "aggregatorConfig.proxyClientInfo.keyFile",
    "requestheader-client-ca-file": "authConfig.requestHeader.clientCA",
    "service-account-key-file": "serviceAccountConfig.publicKeyFiles",
    "service-account-signing-key-file": "serviceAccountConfig.privateKeyFile",
}
_VALUES = {
    CONFIG_FLAG: f"kubernetesMasterConfig.apiServerArguments.{ENCRYPTION_ARGUMENT}",
    "advertise-address": "kubernetesMasterConfig.masterIP",
    "service-cluster-ip-range": "kubernetesMasterConfig.servicesSubnet",
    "etcd-servers": "etcdClientInfo.urls",
    "etcd-prefix": "etcdStorageConfig.kubernetesStoragePrefix",
    "requestheader-allowed-names": "authConfig.requestHeader.clientCommonNames",
    "bind": "servingInfo.bindAddress",
}


def words(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item not in (None, "")]


def _file(name: object) -> str:
    return posixpath.normpath(posixpath.join(MASTER, str(name)))


def read_master_config(content: bytes) -> StaticPod:
    config = go_yaml.load(content).data
    if not isinstance(dig(config, "servingInfo"), dict):
        raise go_yaml.YamlError("it is not a MasterConfig with servingInfo")
    flags = {flag: ",".join(map(_file, words(dig(config, *path.split("."))))) for flag, path in _FILES.items()}
    flags.update({flag: ",".join(words(dig(config, *path.split(".")))) for flag, path in _VALUES.items()})
    address, _colon, port = (flags.pop("bind") or "0.0.0.0:8443").rpartition(":")
    flags.update({"bind-address": address.strip("[]"), "secure-port": port})
    flags = {"etcd-prefix": "kubernetes.io", **{flag: value for flag, value in flags.items() if value}}
    named = tuple(
        (_file(entry.get("certFile")), _file(entry.get("keyFile")), tuple(words(entry.get("names"))))
        for entry in mappings(dig(config, "servingInfo", "namedCertificates"))
    )
    return StaticPod(flags, MOUNTS, named_certificates=named)
