"""Finds copies of the encryption configuration, in which a key that the API server lacks may lie."""

from __future__ import absolute_import, division, print_function

import base64
import os

from .compat import ABSENT, ignoring_os_errors
from .errors import HostError
from .files import read_bytes
from .host import Host
from .paths import BACKUP_MARK

MYPY = False
if MYPY:
    from typing import Dict, List


def encryption_files_in(host, folder):
    # type: (Host, str) -> Dict[str, str]
    """Return the encryption configurations in a folder and in the migrations' backups within it, as base64 by path."""
    names = []  # type: List[str]
    with ignoring_os_errors(*ABSENT):
        names = sorted(os.listdir(host.path(folder)))
    found = {}
    for path in (os.path.join(folder, name) for name in names):
        if BACKUP_MARK not in names and os.path.isfile(host.path(os.path.join(path, BACKUP_MARK))):
            found.update(encryption_files_in(host, path))
        elif os.path.isfile(host.path(path)):
            try:
                content = read_bytes(host, path) or b""
            except HostError:  # It is too large to be one, as etcd's snapshot is.
                continue
            if b"EncryptionConfig" in content and b"\0" not in content:
                found[path] = base64.b64encode(content).decode()
    return found
