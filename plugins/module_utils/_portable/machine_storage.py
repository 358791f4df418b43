"""The file systems that hold a host's folders."""

from __future__ import absolute_import, division, print_function

import fcntl
import os
import re
import struct

from .compat import ignoring_os_errors
from .containerd import containerd_root
from .files import text_of, whole_text_of
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

# Other options may name a server's user or password.
KEPT_OPTIONS = ("ro", "noexec")
# Touching one of these hangs for as long as its server is away.
NETWORK_TYPES = ("nfs", "cifs", "ceph", "fuse.")
_FS_IOC_GETFLAGS, _FS_IMMUTABLE_FL = 0x80006601 | struct.calcsize("l") << 16, 0x10
# The call for XFS's geometry, the size of its reply, where the flags lie in that, and the flag of ftype=1.
_XFS_IOC_FSGEOMETRY_V1, _GEOMETRY_BYTES, _GEOMETRY_FLAGS, _XFS_FTYPE = 0x80705864, 112, 92, 0x10000


def _mounts(host):
    # type: (Host) -> Dict[str, List[str]]
    """Return the type and options by mount point. A later mount hides an earlier one."""
    # An image may only say what it will mount.
    table = whole_text_of(host, "/proc/mounts") or text_of(host, "/etc/fstab")
    rows = (line.split() for line in table.splitlines() if not line.lstrip().startswith("#"))
    return {
        os.path.normpath(re.sub(r"\\([0-7]{3})", lambda code: chr(int(code.group(1), 8)), row[1])): row[2:4]
        for row in rows
        if len(row) > 3
    }


def _mount_point(path, mounts):
    # type: (str, Dict[str, List[str]]) -> Optional[str]
    while path not in mounts and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path if path in mounts else None


def _room(path):
    # type: (str) -> Dict[str, int]
    while not os.path.exists(path):
        path = os.path.dirname(path)
    status = os.statvfs(path)
    return {
        "device": os.stat(path).st_dev,
        "size": status.f_blocks * status.f_frsize,
        "free": status.f_bavail * status.f_frsize,
        "inodes": status.f_files,
        "free_inodes": status.f_ffree,
    }


def _lacks_file_types(point):
    # type: (str) -> bool
    """Tell whether an XFS was made without the types of files in its folders, as RHEL's was until 7.3."""
    with ignoring_os_errors():
        folder = os.open(point, os.O_RDONLY)
        try:
            geometry = fcntl.ioctl(folder, _XFS_IOC_FSGEOMETRY_V1, b"\0" * _GEOMETRY_BYTES)
        finally:
            os.close(folder)
        return not struct.unpack_from("I", geometry, _GEOMETRY_FLAGS)[0] & _XFS_FTYPE
    return False


def _file_system(host, folder, mounts):
    # type: (Host, str, Dict[str, List[str]]) -> Optional[Dict[str, Any]]

    def can_be_touched(point):
        # type: (Optional[str]) -> bool
        return host.root == "/" and not (point and mounts[point][0].startswith(NETWORK_TYPES))

    real = os.path.normpath(folder)
    if can_be_touched(_mount_point(real, mounts)):
        real = os.path.realpath(real)
    point = _mount_point(real, mounts)
    if point is None:
        return None
    kind, options = mounts[point]
    kept = [option for option in options.split(",") if option in KEPT_OPTIONS]
    if kind == "xfs" and can_be_touched(point) and _lacks_file_types(point):
        kept.append("ftype=0")
    return {
        "mount_point": point,
        "type": kind,
        "options": kept,
        "room": _room(real) if can_be_touched(point) else None,
    }


def _is_immutable(host, path):
    # type: (Host, str) -> bool
    # Not every file system has attributes.
    with ignoring_os_errors(), open(host.path(path), "rb") as file:
        flags = struct.unpack_from("i", fcntl.ioctl(file.fileno(), _FS_IOC_GETFLAGS, b"\0" * 8))[0]
        return bool(flags & _FS_IMMUTABLE_FL)
    return False


def machine_storage(host, folders, files):
    # type: (Host, List[str], List[str]) -> Dict[str, Any]
    """Return the file system that each folder is on or would be on, and which of the files are immutable.

    The folder that containerd's own settings name comes on top.
    """
    mounts, images = _mounts(host), containerd_root(host)
    found = {folder: _file_system(host, folder, mounts) for folder in folders + ([images] if images else [])}
    return {
        "folders": {folder: system for folder, system in found.items() if system},
        "immutable": [path for path in files if os.path.isfile(host.path(path)) and _is_immutable(host, path)],
    }
