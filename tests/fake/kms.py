"""Members whose file has a KMS provider, with real plugins, and an etcd that is a dictionary."""

from __future__ import annotations

import os
from pathlib import Path
from unittest import mock

from cryptography.hazmat.primitives import hashes, padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from plugins.module_utils._portable import etcd_scan
from plugins.module_utils._portable.etcd_pages import Page, Value
from tests.fake.cluster import KUBEADM, FakeCluster
from tests.fake.encrypted import CERT_DIR, FILE, MANIFEST, install
from tests.lab.encryption import config
from tests.lab.kms import Kms
from tests.lab.kms_plugin import ANNOTATION, Keys, message

OBJECT = b"k8s\0\n\x0c\n\x02v1\x12\x06Secret" + bytes(1000)
FOLDER = "/run/kms"
VOLUME = {"name": "kms", "hostPath": FOLDER, "mountPath": FOLDER}


def _gcm(key: bytes, name: bytes) -> bytes:
    nonce = os.urandom(12)
    return nonce + AESGCM(key).encrypt(nonce, OBJECT, name)


def _cbc(key: bytes, _name: bytes) -> bytes:
    vector, padder = os.urandom(16), padding.PKCS7(128).padder()
    padded = padder.update(OBJECT) + padder.finalize()
    return vector + Cipher(algorithms.AES(key), modes.CBC(vector)).encryptor().update(padded)


class KmsCluster(FakeCluster):
    operation, checks = "upgrade", "encryption.kms_*"

    def __init__(self, folder: Path, kms: Kms, version: str = "v2") -> None:
        super().__init__(folder, {"cp1": {}, "cp2": {}, "cp3": {}}, KUBEADM)
        self.kms, self.values, self.seeds = kms, dict[bytes, bytes](), list[bytes]()
        self.operations["etcd_census"] = self._census
        self.operations["deprecated_requests"] = lambda host, server: []
        for host in self.hosts:
            self.install(host, config(kms.provider(version)))
        self.set_kubeadm_volumes([VOLUME])

    def install(self, host: str, text: str, source: dict | None = None, version: str = "1.34.3") -> None:
        install(self, host)
        mounts = [{"name": "k8s-certs", "mountPath": CERT_DIR}, {"name": "kms", "mountPath": FOLDER}]
        volumes = [{"name": "k8s-certs", "hostPath": {"path": CERT_DIR}}]
        volumes.append({"name": "kms", **(source or {"hostPath": {"path": FOLDER}})})
        command = ["kube-apiserver", f"--encryption-provider-config={FILE}", "--feature-gates=KMSv1=true"]
        container = {"name": "kube-apiserver", "image": f"a:v{version}", "command": command, "volumeMounts": mounts}
        self.write(host, MANIFEST, {"kind": "Pod", "spec": {"containers": [container], "volumes": volumes}})
        self.write(host, FILE, text)

    def make_new(self, host: str) -> None:
        for path in self.path(host, "/etc").rglob("*"):
            if path.is_file():
                path.unlink()

    def set_kubeadm_volumes(self, volumes: list[dict]) -> None:
        server = {"extraArgs": [{"name": "encryption-provider-config", "value": FILE}], "extraVolumes": volumes}
        stored = {"apiVersion": "kubeadm.k8s.io/v1beta4", "certificatesDir": CERT_DIR, "apiServer": server}
        self.config_map("kubeadm-config", "ClusterConfiguration", stored)

    def _names(self, count: int) -> list[bytes]:
        return [b"/secrets/default/s%05d" % number for number in range(len(self.values), len(self.values) + count)]

    def store(self, count: int, derived: bool = True) -> None:
        """Add what one API server writes in its lifetime. Kubernetes 1.27 derived no keys."""
        self.seeds.append(seed := os.urandom(32))
        key_id, wrapped = Keys(self.kms.settings).wrap(seed)
        annotation = message((1, ANNOTATION), (2, b"a" * self.kms.settings.get("annotation", 1)))
        envelope = message((2, key_id.encode()), (3, wrapped), (4, annotation)) + (b"\x28\x01" if derived else b"")
        for name in self._names(count):
            info = os.urandom(32) if derived else b""
            key = HKDFExpand(hashes.SHA256(), 32, info).derive(seed) if derived else seed
            self.values[name] = b"k8s:enc:kms:v2:lab:" + message((1, info + _gcm(key, name))) + envelope

    def store_v1(self, count: int) -> None:
        for number, name in enumerate(self._names(count)):
            key = os.urandom(32)
            wrapped, sealed = Keys(self.kms.settings).wrap(key)[1], (_gcm, _cbc)[number % 2](key, name)
            self.values[name] = b"k8s:enc:kms:v1:lab:" + len(wrapped).to_bytes(2, "big") + wrapped + sealed

    def _census(self, host, etcd, witness, **asked):
        stored = [
            Value(b"/registry" + name, value, len(value), int(name[-5:]) + 1) for name, value in self.values.items()
        ]

        def page(start, end, limit, revision=0):
            found = [value for value in stored if start <= value.key < end]
            return Page(found[:limit], len(stored), len(found) > limit, len(found))

        with mock.patch.object(etcd_scan.etcd_client, "connect", lambda *_: mock.Mock(page=page, page_size=500)):
            return etcd_scan.etcd_census(host, etcd, **asked)
