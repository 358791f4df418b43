"""Control-plane hosts with an encryption file, as folders, for the in-process preflight."""

from __future__ import annotations

import struct
from pathlib import Path

from tests.fake.cluster import MANIFESTS, FakeCluster
from tests.fake.result import Result
from tests.lab.encryption import KEY_A, config, provider

CERT_DIR = "/etc/kubernetes/ssl"
FILE = f"{CERT_DIR}/secrets_encryption.yaml"
MANIFEST = f"{MANIFESTS}/kube-apiserver.yaml"
KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"
ONE_KEY = config(provider("secretbox", key=KEY_A))
ENCRYPTING = {"kube_encrypt_secret_data": True, "kube_encrypt_token": KEY_A.decode()}


def control_plane(folder: Path, members: int = 2, **options) -> FakeCluster:
    cluster = FakeCluster(folder, {f"cp{n}": {"ip": f"192.0.2.{n}"} for n in range(1, members + 1)}, **options)
    for host in cluster.hosts:
        install(cluster, host)
    return cluster


def install(cluster: FakeCluster, host: str, path: str = FILE, **container) -> None:
    container = {
        "name": "kube-apiserver",
        "image": "kube-apiserver:v1.34.3",
        "command": ["kube-apiserver", f"--encryption-provider-config={path}"],
        "volumeMounts": [{"name": "k8s-certs", "mountPath": CERT_DIR}],
        **container,
    }
    volumes = [{"name": "k8s-certs", "hostPath": {"path": CERT_DIR}}]
    cluster.write(host, MANIFEST, {"kind": "Pod", "spec": {"containers": [container], "volumes": volumes}})
    cluster.write(host, FILE, ONE_KEY)
    for empty in (f"{CERT_DIR}/apiserver.crt", "/etc/kubernetes/admin.conf", KUBELET_CONFIG):
        cluster.write(host, empty, "")


def write_database(cluster: FakeCluster, host: str, content: bytes = b"") -> None:
    """Write the start of a bbolt file, and then the content."""
    path = cluster.path(host, "/var/lib/etcd/member/snap/db")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(16) + struct.pack("=I", 0xED0CDAED) + content)


def found(result: Result) -> set[tuple[str, str, str]]:
    return {(it.id, it.finding.severity.value, it.finding.subject) for it in result.report.findings}


def status(result: Result, check_id: str) -> str:
    return next(outcome.status for outcome in result.report.outcomes if outcome.id == check_id)
