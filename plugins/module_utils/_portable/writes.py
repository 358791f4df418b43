"""Writing a host's files so that a crash leaves the old content or the new."""

from __future__ import absolute_import, division, print_function

import base64
import contextlib
import errno
import json
import os
import shutil

from .apiserver import find_processes
from .compat import ABSENT, ignoring_os_errors
from .errors import HostError
from .files import digest, read_bytes, whole_text_of
from .host import Host
from .paths import BACKUP_MARK, LAST_WRITE

MYPY = False
if MYPY:
    from typing import IO, Any, Dict, Iterator, List, Optional


def sync_folder(folder):
    # type: (str) -> None
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_private_folder(folder):
    # type: (str) -> None
    if not os.path.isdir(folder):
        make_private_folder(os.path.dirname(folder))
        os.mkdir(folder, 0o700)
        sync_folder(os.path.dirname(folder))


def copy_ownership(source, descriptor):
    # type: (str, int) -> None
    before = os.stat(source)
    os.fchown(descriptor, before.st_uid, before.st_gid)
    os.fchmod(descriptor, before.st_mode & 0o7777)
    with ignoring_os_errors():  # The SELinux label and ACLs, where the file system has them.
        for name in os.listxattr(source) if hasattr(os, "listxattr") else []:
            os.setxattr(descriptor, name, os.getxattr(source, name))


def _scratch_for(real_path):
    # type: (str) -> str
    folder, name = os.path.split(real_path)
    # The kubelet ignores names with a leading dot.
    return os.path.join(folder, ".%s.belay-new" % name)


@contextlib.contextmanager
def replacing(real_path):
    # type: (str) -> Iterator[IO[bytes]]
    """Yield a file that takes this one's place, owner and mode once it is whole. A new file is for root only."""
    real_path = os.path.realpath(real_path)
    folder, scratch = os.path.dirname(real_path), _scratch_for(real_path)
    make_private_folder(folder)
    with ignoring_os_errors(*ABSENT):
        os.unlink(scratch)
    try:
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            if os.path.exists(real_path):
                copy_ownership(real_path, file.fileno())
            file.flush()
            os.fsync(file.fileno())
        os.rename(scratch, real_path)
    except EnvironmentError as error:
        # A failed write names no file, and a failed rename names the scratch file.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO) or error.filename == scratch:
            error.filename = real_path
        raise
    finally:
        with ignoring_os_errors(*ABSENT):
            os.unlink(scratch)
    sync_folder(folder)


def put(host, path, content):
    # type: (Host, str, Optional[bytes]) -> None
    """Write a file, or remove it if the content is None."""
    if content is not None:
        with replacing(host.path(path)) as file:
            file.write(content)
    else:
        unlink(host, path)


def unlink(host, path):
    # type: (Host, str) -> None
    """Remove a file, or a link and not what it leads to, along with the copy that a killed write may have left."""
    folder = host.path(os.path.dirname(path))
    with ignoring_os_errors(*ABSENT):
        os.unlink(_scratch_for(os.path.realpath(host.path(path))))
    with ignoring_os_errors(*ABSENT):
        os.unlink(os.path.join(folder, os.path.basename(path)))
        sync_folder(folder)


def put_record(host, path, record):
    # type: (Host, str, Optional[Dict[str, Any]]) -> None
    put(host, path, None if record is None else json.dumps(record, indent=1).encode())


def pending_record(host, path):
    # type: (Host, str) -> Dict[str, Any]
    """Return a record of files that are about to be written, which is empty if there is none."""
    text = whole_text_of(host, path)
    record = dict(json.loads(text or "{}"))
    if text and record.get("format") != 1:
        raise HostError(
            "%s has format %s, which this belay.k8s does not know. Use the release that wrote it, or a later one"
            % (path, record.get("format"))
        )
    return record


def _encoded(content):
    # type: (Optional[bytes]) -> Optional[str]
    return None if content is None else base64.b64encode(content).decode()


def write_files(host, files, server=None, good=False):
    # type: (Host, List[Dict[str, Any]], Optional[Dict[str, Any]], bool) -> Optional[Dict[str, Any]]
    """Write each `content` to its `path`, if every file still has the `expected` digest.

    With `server`, record the processes that cannot have read the new files and, if those were `good`, the old ones.
    """
    before = {file["path"]: read_bytes(host, file["path"]) for file in files}
    for file in files:
        if digest(before[file["path"]]) != file["expected"]:
            raise HostError(
                "%s was changed by someone else since it was read; nothing was written" % file["path"], "changed"
            )
    record = json.loads((read_bytes(host, LAST_WRITE) or b"{}").decode())
    if server and good:
        record = {"format": 1, "good": {path: _encoded(content) for path, content in before.items()}}
        put_record(host, LAST_WRITE, record)
    for file in files:
        put(host, file["path"], None if file["content"] is None else base64.b64decode(file["content"]))
    if not server:
        return None
    record.update(format=1, stale_processes=[process["id"] for process in find_processes(server)])
    put_record(host, LAST_WRITE, record)
    return record


def back_up(host, folder, copies, texts):
    # type: (Host, str, Dict[str, str], Dict[str, str]) -> None
    """Keep files and texts in a folder under these names. What is there already stays as it is."""
    contents = {name: read_bytes(host, path) for name, path in copies.items()}
    contents.update({name: text.encode() for name, text in texts.items()})
    for name in sorted(contents, key=lambda name: name != BACKUP_MARK):
        if contents[name] is not None and not os.path.exists(host.path("%s/%s" % (folder, name))):
            put(host, "%s/%s" % (folder, name), contents[name])


def remove_backup(host, folder):
    # type: (Host, str) -> None
    real = host.path(folder)
    if not os.path.isfile(os.path.join(real, BACKUP_MARK)):
        return
    for path in (os.path.join(real, name) for name in os.listdir(real) if name != BACKUP_MARK):
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            os.unlink(path)
    sync_folder(real)
    shutil.rmtree(real)
