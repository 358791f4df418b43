"""Tells which files cannot be replaced by renaming another file over them."""

import os
import re
from typing import Dict, List

from .._portable.compat import ABSENT, ignoring_os_errors
from .._portable.host import Host


def is_mount_point(real_path: str) -> bool:
    """Tell whether something is mounted here. os.path.ismount misses a bind mount within one file system."""
    escaped = re.sub(rb"[ \t\n\\]", lambda match: b"\\%03o" % match.group()[0], os.fsencode(real_path))
    with ignoring_os_errors(*ABSENT), open("/proc/self/mountinfo", "rb") as mounts:
        return any(line.split(b" ")[4] == escaped for line in mounts)
    return False


def irreplaceable_files(host: Host, paths: List[str]) -> Dict[str, str]:
    """Return the reason for each of these files that could not be replaced or created."""
    reasons = {}
    for path in paths:
        real_path = os.path.realpath(host.path(path))
        folder = os.path.dirname(real_path)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        if is_mount_point(real_path):
            reasons[path] = "it is a bind mount"
        elif not os.access(folder, os.W_OK):
            reasons[path] = "its folder is read-only"
    return reasons
