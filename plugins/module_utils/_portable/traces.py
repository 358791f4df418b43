"""Looks for what a cluster has left on a host. Only paths leave the host."""

from __future__ import absolute_import, division, print_function

import os
import struct

from .compat import ABSENT, ignoring_os_errors
from .files import find_files
from .host import Host
from .processes import command_lines

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

# Every API server stores this namespace when it first starts, under whichever --etcd-prefix.
KUBERNETES_KEY = b"/namespaces/kube-system"
CIPHERTEXT_PREFIX = b"k8s:enc:"
# etcd's database is a bbolt file, whose first page has this number after a header of 16 bytes.
BBOLT_MAGIC = struct.pack("=I", 0xED0CDAED)
CHUNK_BYTES = 1024 * 1024
SEARCHED_BYTES = 512 * CHUNK_BYTES


def _exists(host, path):
    # type: (Host, str) -> bool
    """Unlike os.path.exists, raise where a folder may not be entered."""
    with ignoring_os_errors(*ABSENT):
        os.stat(host.path(path))
        return True
    return False


def matching_paths(host, pattern):
    # type: (Host, str) -> List[str]
    """Return the paths that match. A pattern with a wildcard is a guess, so a closed folder is passed over."""
    if "*" not in pattern:
        return [pattern] if _exists(host, pattern) else []
    folder, name = os.path.split(pattern)
    paths = []  # type: List[str]
    for parent in matching_paths(host, folder) if "*" in folder else [folder]:
        with ignoring_os_errors():
            paths += find_files(host, parent, name)
    return paths


def starts_a_database(content):
    # type: (bytes) -> bool
    return content[16:20] == BBOLT_MAGIC


def _holds(host, database, marker):
    # type: (Host, str, bytes) -> Optional[bool]
    """Tell whether etcd's database has these bytes. Return None if it is none, or too large to rule them out."""
    if not _exists(host, database):
        return None
    with open(host.path(database), "rb") as file:
        chunk = file.read(CHUNK_BYTES)
        is_database = starts_a_database(chunk)
        while marker not in chunk:
            following = file.read(CHUNK_BYTES)
            if not following:
                return False if is_database else None
            if file.tell() > SEARCHED_BYTES:
                return None
            chunk = chunk[-len(marker) :] + following
    return True


def cluster_traces(host, patterns, etcd_data, manifest=None):
    # type: (Host, Dict[str, List[str]], str, Optional[str]) -> Dict[str, Any]
    """Find the paths of each kind. Where `manifest` exists the cluster is not in doubt, and etcd is left alone."""
    found = {
        kind: [path for pattern in wanted for path in matching_paths(host, pattern)]
        for kind, wanted in patterns.items()
    }  # type: Dict[str, Any]
    if manifest and _exists(host, manifest):
        return found
    # The processes of this machine say nothing about an image under belay_root.
    found["api_server_runs"] = host.root == "/" and bool(command_lines("kube-apiserver"))
    if _exists(host, etcd_data + "/member"):
        found["etcd_data"] = etcd_data
        database = etcd_data + "/member/snap/db"
        found["etcd_holds_kubernetes"] = _holds(host, database, KUBERNETES_KEY)
        found["etcd_holds_ciphertext"] = _holds(host, database, CIPHERTEXT_PREFIX)
    return found
