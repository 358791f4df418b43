"""Files on the controller."""

from __future__ import annotations

import contextlib
import glob
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ...module_utils._reads.installation import is_mount_point
from .errors import Refusal


@contextlib.contextmanager
def _refusing(path: Path, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"{path} cannot be {action}: {error.strerror}.") from None


def resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))


def read(path: Path) -> bytes | None:
    """Return the content, or None if there is no such file."""
    with _refusing(path, "read"):
        return path.read_bytes() if path.is_file() else None


def is_replaceable(path: Path) -> bool:
    """Tell whether another file can be renamed over this one, which a bind mount or a closed folder prevents."""
    path = resolved(path)
    if not path.exists():
        return True
    return path.is_file() and os.access(path.parent, os.W_OK) and not is_mount_point(str(path))


def write_in_place(path: Path, content: bytes) -> None:
    """Overwrite an existing file. It is cut to size last, so that a full disk does not leave it empty."""
    with _refusing(path, "written"), os.fdopen(os.open(path, os.O_WRONLY), "wb") as file:
        file.write(content)
        file.flush()
        if path.is_file():
            file.truncate()
            os.fsync(file.fileno())


def _scratch_prefix(path: Path) -> str:
    return f".{path.name}.belay-"


def scratch_files(path: Path) -> list[Path]:
    """Return the copies that killed writes of this file have left."""
    path = resolved(path)
    return sorted(path.parent.glob(glob.escape(_scratch_prefix(path)) + "*"))


def write_atomically(path: Path, content: bytes, mode: int) -> None:
    """Replace a file, or overwrite one that cannot be replaced. A link is followed, and owner and mode are kept."""
    path = resolved(path)
    with _refusing(path, "written"):
        if not is_replaceable(path):
            write_in_place(path, content)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=_scratch_prefix(path))
        try:
            with os.fdopen(descriptor, "wb") as file:
                if path.exists():
                    before = path.stat()
                    mode = before.st_mode & 0o7777
                    with contextlib.suppress(OSError):  # Only root may give a file away.
                        os.fchown(descriptor, before.st_uid, before.st_gid)
                os.fchmod(descriptor, mode)
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            os.replace(scratch, path)
        finally:
            Path(scratch).unlink(missing_ok=True)


def write_problem(path: Path) -> str | None:
    """Return why this file could not be written, or a new one created beside it. Nothing is left behind."""
    path = resolved(path)
    folder = next(parent for parent in path.parents if os.path.exists(parent))
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"\n")
            probe.flush()
            os.fsync(probe.fileno())
    except OSError as error:
        return f"{folder} cannot be written: {error.strerror}"
    if not is_replaceable(path) and not os.access(path, os.W_OK):
        return "it is mounted read-only"
    return None


def remove(path: Path) -> None:
    """Remove a file, or empty one that cannot be removed."""
    with _refusing(path, "removed"):
        if not path.is_symlink() and not is_replaceable(path):
            write_in_place(path, b"")
        elif os.path.lexists(path):
            path.unlink()
