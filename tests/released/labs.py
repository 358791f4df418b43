"""What the recorder and the tests both do with a lab: start it, and carry its files and etcd's values to another."""

from __future__ import annotations

import base64
import contextlib
import io
import json
import tarfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from tests.lab import binaries, origin_node, pki
from tests.lab.cluster import Lab
from tests.lab.encryption import KEY_A, provider
from tests.lab.openshift import OpenShiftLab

ETCD_VALUES = "etcd-values.json"


def packed(paths: dict[str, Path]) -> bytes:
    """Return a tar archive that has each file or folder under its name here."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, path in paths.items():
            archive.add(path, name)
    return content.getvalue()


def unpack(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as opened:
        opened.extractall(folder, filter="tar")


def etcd_values(lab: Lab, *folders: str) -> str:
    values = {key: base64.b64encode(value).decode() for folder in folders for key, value in lab.stored(folder).items()}
    return json.dumps(values, indent=2) + "\n"


def put_etcd_values(lab: Lab, sample: Path) -> None:
    """Store the sample's values byte for byte, so that objects keep their encryption and their uid."""
    for key, value in json.loads((sample / ETCD_VALUES).read_bytes()).items():
        lab.etcdctl("put", key, stdin=base64.b64decode(value))


def openshift_encryption(key_name: str) -> dict:
    providers = [provider("aescbc", **{key_name: KEY_A}), {"identity": {}}]
    resources = [{"resources": ["secrets"], "providers": providers}]
    return {"kind": "EncryptionConfig", "apiVersion": "v1", "resources": resources}


@contextlib.contextmanager
def openshift(ca: pki.Pair | None = None) -> Iterator[OpenShiftLab]:
    with Lab(version=binaries.OLDEST_KUBERNETES, etcd=binaries.old_etcd(), flags={"insecure-port": "0"}) as lab:
        cluster = OpenShiftLab(lab, yaml.safe_dump(openshift_encryption("key1")), ca)
        for host in cluster.files.hosts.values():
            origin_node.start(host.folder, host.name)
        yield cluster
