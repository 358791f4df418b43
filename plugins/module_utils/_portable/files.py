"""Reading a host's files."""

from __future__ import absolute_import, division, print_function

import base64
import fnmatch
import hashlib
import os
import re
import stat
import threading

from .compat import ABSENT, ignoring_os_errors
from .errors import HostError
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

MAX_FILE_BYTES = 1024 * 1024
_CONTENTS_LOCK = threading.Lock()


def read_bytes(host, path):
    # type: (Host, str) -> Optional[bytes]
    """Return the content of a regular file, or None if there is no such file."""
    if host.contents is None:
        return _read(host, path)
    with _CONTENTS_LOCK:  # Some operations read in threads.
        if path not in host.contents:
            host.contents[path] = _read(host, path)
        return host.contents[path]


def _read(host, path):
    # type: (Host, str) -> Optional[bytes]
    try:
        # Without O_NONBLOCK, opening a pipe would hang.
        descriptor = os.open(host.path(path), os.O_RDONLY | os.O_NONBLOCK)
    except EnvironmentError as error:
        if error.errno in ABSENT:
            return None
        raise
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise HostError("%s is not a regular file" % path, "not_a_file")
    with os.fdopen(descriptor, "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise HostError("%s is larger than the limit of 1 MiB" % path, "too_large")
    return content


def digest(content):
    # type: (Optional[bytes]) -> Optional[str]
    return None if content is None else hashlib.sha256(content).hexdigest()


def read_file(host, path):
    # type: (Host, str) -> Optional[Dict[str, Any]]
    content = read_bytes(host, path)
    if content is None:
        return None
    return {"content": base64.b64encode(content).decode(), "modified": os.stat(host.path(path)).st_mtime}


def find_files(host, folder, pattern, containing=None):
    # type: (Host, str, str, Optional[str]) -> List[str]
    """Return paths in a folder whose names match, and whose content matches an expression if one is given."""
    names = []  # type: List[str]
    with ignoring_os_errors(*ABSENT):
        names = os.listdir(host.path(folder))
    # Most patterns are plain names, and compiling each would slow every worker's read.
    names = fnmatch.filter(names, pattern) if set(pattern) & set("*?[") else [one for one in names if one == pattern]
    paths = sorted(os.path.join(folder, name) for name in names if pattern.startswith(".") or not name.startswith("."))
    if containing is None:
        return paths
    files = (path for path in paths if not os.path.isdir(host.path(path)))
    return [path for path in files if re.search(containing.encode(), read_bytes(host, path) or b"")]


def is_null(host, path):
    # type: (Host, str) -> bool
    return os.path.realpath(host.path(path)) == os.devnull


def text_of(host, path):
    # type: (Host, str) -> str
    """Return a file of settings. One that is missing is empty, and so is one that /dev/null stands in for."""
    try:
        content = read_bytes(host, path)
    except HostError:
        if not is_null(host, path):
            raise
        content = None
    return (content or b"").decode("utf-8", "replace").replace("\r\n", "\n")


def whole_text_of(host, path):
    # type: (Host, str) -> str
    """Read one of the system's own tables, which may be of any size and is of no use to another request."""
    with ignoring_os_errors(*ABSENT), open(host.path(path), "rb") as file:
        return file.read().decode("utf-8", "replace")
    return ""
