"""Takes a host's files for a backup, with their owners, modes and links, and puts them back."""

import base64
import contextlib
import fnmatch
import grp
import os
import pwd
import stat
from typing import Any, Dict, List, Optional, Set, Union

from .._portable.compat import ABSENT, ignoring_os_errors
from .._portable.errors import HostError
from .._portable.files import MAX_FILE_BYTES, read_bytes
from .._portable.host import Host
from .._portable.paths import RECORDS_DIR
from .._portable.pem import public_view
from .._portable.writes import make_private_folder, pending_record, put, replacing, unlink

TOTAL_BYTES = 16 << 20

# `kind` is file, folder or link. A file has `content`, a link has `target`, and the others `mode`, `user` and `group`.
Entry = Dict[str, Any]


def _own_path(host: Host, path: str) -> str:
    """Return where a path is, without following a link at its end."""
    return os.path.join(host.path(os.path.dirname(path)), os.path.basename(path))


def _ownership(status: os.stat_result) -> Entry:
    entry: Entry = {"mode": stat.S_IMODE(status.st_mode), "user": status.st_uid, "group": status.st_gid}
    # By name where there is one, since a new host may number its users differently.
    with contextlib.suppress(KeyError):
        entry["user"] = pwd.getpwuid(status.st_uid).pw_name
    with contextlib.suppress(KeyError):
        entry["group"] = grp.getgrgid(status.st_gid).gr_name
    return entry


class _Collector:
    def __init__(self, host: Host, left_out: List[str]) -> None:
        self._host, self._left_out, self._size = host, left_out, 0
        self._walked: Set[str] = set()
        self.entries: Dict[str, Entry] = {}
        self.too_large: List[str] = []

    def take(self, path: str, links: int = 0) -> Optional[str]:
        """Take a path, the folders above it, and what a link leads to. Return its path without links, if it exists."""
        if path == "/":
            return path
        parent = self.take(os.path.dirname(path), links)
        if parent is None or links > 20:
            return None
        path = os.path.join(parent, os.path.basename(path))
        with ignoring_os_errors(*ABSENT):
            status = os.lstat(_own_path(self._host, path))
            if stat.S_ISLNK(status.st_mode):
                target, root = os.readlink(_own_path(self._host, path)), self._host.root.rstrip("/")
                self.entries[path] = {"kind": "link", "target": target}
                inside = target[len(root) :] if target.startswith(f"{root}/") else target
                return self.take(os.path.normpath(os.path.join(parent, inside)), links + 1)
            if stat.S_ISDIR(status.st_mode):
                self.entries[path] = {"kind": "folder", **_ownership(status)}
            elif stat.S_ISREG(status.st_mode) and path not in self.entries:
                self._take_file(path, status)
            return path
        return None

    def _take_file(self, path: str, status: os.stat_result) -> None:
        if status.st_size > MAX_FILE_BYTES:
            self.too_large.append(path)
            return
        self._size += status.st_size
        if self._size > TOTAL_BYTES:
            raise HostError(f"its files pass {TOTAL_BYTES >> 20} MiB at {path}. Move what Kubernetes does not need")
        content = base64.b64encode(read_bytes(self._host, path) or b"").decode()
        self.entries[path] = {"kind": "file", "content": content, **_ownership(status)}

    def walk(self, path: str) -> None:
        real = None if any(fnmatch.fnmatch(path, pattern) for pattern in self._left_out) else self.take(path)
        if real and real not in self._walked and os.path.isdir(self._host.path(real)):
            self._walked.add(real)
            for name in sorted(os.listdir(self._host.path(real))):
                self.walk(os.path.join(real, name))


def collect_files(host: Host, folders: List[str], files: List[str], left_out: List[str]) -> Dict[str, Any]:
    """Return all that is in these folders, and these files, by path. What does not exist is passed over."""
    collector = _Collector(host, left_out)
    for folder in folders:
        collector.walk(folder)
    for path in files:
        collector.take(path)
    return {"entries": collector.entries, "too_large": sorted(set(collector.too_large))}


def public_views(host: Host, paths: List[str]) -> Dict[str, Optional[Dict[str, Any]]]:
    """Return what is public of each file, or None for one that does not exist."""

    def view(path: str) -> Optional[Dict[str, Any]]:
        real = host.path(path)
        is_small = os.path.isfile(real) and os.path.getsize(real) <= MAX_FILE_BYTES
        return public_view((read_bytes(host, path) or b"") if is_small else b"") if os.path.exists(real) else None

    return {path: view(path) for path in paths}


def _set_ownership(target: Union[str, int], entry: Entry) -> None:
    if "mode" not in entry:
        return
    user, group = entry["user"], entry["group"]
    with contextlib.suppress(KeyError):  # A user that this host lacks leaves the file to root.
        uid = user if isinstance(user, int) else pwd.getpwnam(user).pw_uid
        os.chown(target, uid, group if isinstance(group, int) else grp.getgrnam(group).gr_gid)
    os.chmod(target, entry["mode"])


def _keep(host: Host, path: str, kept_in: str) -> None:
    """Keep a copy of what is about to be replaced. A second attempt does not overwrite it."""
    copy = f"{kept_in}/{path.strip('/').replace('/', '-')}"
    if os.path.isfile(host.path(path)) and not os.path.exists(host.path(copy)):
        put(host, copy, read_bytes(host, path))


def put_files(host: Host, entries: Dict[str, Entry], kept_in: Optional[str]) -> None:
    """Write these. With `kept_in`, what is there is replaced, and kept in that folder. Without, it stays."""
    for path, entry in sorted(entries.items(), key=lambda item: (item[1]["kind"] == "file", item[0])):
        real = _own_path(host, path)
        # Our own records know of more changes than the backup's do.
        if os.path.isdir(real) or (os.path.lexists(real) and (not kept_in or path.startswith(f"{RECORDS_DIR}/"))):
            continue
        if kept_in:
            _keep(host, path, kept_in)
        if entry["kind"] == "link":
            make_private_folder(os.path.dirname(real))
            unlink(host, path)
            os.symlink(entry["target"], real)
        elif entry["kind"] == "folder":
            make_private_folder(host.path(path))
            _set_ownership(host.path(path), entry)
        else:
            with replacing(host.path(path)) as file:
                file.write(base64.b64decode(entry["content"]))
                _set_ownership(file.fileno(), entry)


def put_staged_files(host: Host, record: str, kept_in: str) -> None:
    """Write the files that a restore has laid ready, so that it can be resumed without the backup."""
    staged = pending_record(host, record)
    if not staged:
        raise HostError(f"{record} is missing")
    put_files(host, staged["entries"], kept_in)
