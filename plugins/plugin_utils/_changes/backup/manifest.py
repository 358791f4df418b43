"""What a backup set says about itself. `backup.json` marks the folder, and has the checksum of `manifest.json`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ..._base.errors import Refusal
from ..engine.journal import FORMAT, require_known_format
from .machines import Authorities

MANIFEST = "manifest.json"
ENCRYPTION_CONFIG = "encryption-config.yaml"
KUBEADM_CONFIG = "kubeadm-config.yaml"
# In the mark. The backup that a migration makes has no kind.
SET = "set"


class Damaged(Refusal):
    pass


def file_name(host: str, path: str) -> str:
    """Return where in a set a host's file is."""
    return f"hosts/{host}{path}"


@dataclass(frozen=True)
class SavedHost:
    # By path: each file, folder and link, as `put_files` takes it, but without the content.
    entries: dict[str, dict[str, Any]]
    programs: list[str]
    # By program: the `name`, `peer_urls`, `listens`, `data_dir` and `unit` of its members of etcd.
    members: dict[str, dict[str, Any]]
    encryption_path: str | None


@dataclass(frozen=True)
class Manifest:
    id: str
    # Unix time.
    taken: float
    installer: str
    kubernetes: str | None
    # That of the namespace kube-system.
    uid: str | None
    authorities: Authorities
    # The `file` and `revision` of each etcd cluster, the main one first.
    snapshots: list[dict[str, Any]]
    # The version of the etcd that they were restored into. None if the set is not proved.
    proved_with: str | None
    # The `resource`, `key`, `key_id` and `count` of each group of values.
    stored: list[dict[str, Any]]
    hosts: dict[str, SavedHost]
    # The `size` and `sha256` of every other file of the set.
    files: dict[str, dict[str, Any]] = field(default_factory=dict)

    def texts(self) -> tuple[bytes, bytes]:
        """Return the manifest and the mark."""
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=1).encode()
        about = {"id": self.id, "kind": SET, "taken": self.taken, "proved": self.proved_with is not None}
        cluster = {"uid": self.uid, "authorities": self.authorities}
        mark = {"format": FORMAT, **about, **cluster, "manifest_sha256": hashlib.sha256(text).hexdigest()}
        return text, json.dumps(mark, indent=1).encode()


def _is_plain(path: str) -> bool:
    return not {"", ".", ".."}.intersection(path.split("/"))


def read_manifest(text: bytes, mark: Mapping[str, Any]) -> Manifest:
    if hashlib.sha256(text).hexdigest() != mark.get("manifest_sha256"):
        raise Damaged(f"{MANIFEST} does not have the checksum that it was written with")
    try:
        record = json.loads(text)
        require_known_format(record, MANIFEST)
        hosts = {name: SavedHost(**saved) for name, saved in record["hosts"].items()}
        manifest = Manifest(**{name: record[name] for name in record if name not in ("format", "hosts")}, hosts=hosts)
        needed = [manifest.snapshots[0]["file"], *(snapshot["file"] for snapshot in manifest.snapshots)]
        for host, saved in hosts.items():
            needed += [file_name(host, path) for path, entry in saved.entries.items() if entry["kind"] == "file"]
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        raise Damaged(f"{MANIFEST} is not what belay.k8s writes") from None
    if wrong := [name for name in [*needed, *manifest.files] if name not in manifest.files or not _is_plain(name)]:
        raise Damaged(f"{MANIFEST} has no valid entry for {wrong[0]}")
    return manifest


def first_difference(expected: Mapping[str, Mapping[str, Any]], found: Mapping[str, Any]) -> str | None:
    """Compare the sizes and checksums of files with those in the reply to `measure_files`."""
    for name, wanted in expected.items():
        if found[name] is None:
            return f"{name} is missing"
        if found[name]["size"] != wanted["size"]:
            return f"{name} has {found[name]['size']:,} bytes, and not {wanted['size']:,}"
        if found[name]["sha256"] != wanted["sha256"]:
            return f"{name} does not have the checksum that it was written with"
    return None
