"""Runs a piece of a test with mounts of its own, which no other process sees."""

from __future__ import annotations

import ctypes
import multiprocessing
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

NEW_MOUNT_AND_USER_NAMESPACES = 0x00020000 | 0x10000000
NOT_ALLOWED = 77


def mount(*arguments: str | Path) -> None:
    subprocess.run(["mount", *arguments], check=True)


def mount_read_only(path: Path) -> None:
    mount("--bind", path, path)
    mount("-o", "remount,bind,ro", path)


def fill_disk(folder: Path) -> None:
    """Put a folder's files on a small file system that has no room left."""
    contents = {path: path.read_bytes() for path in folder.iterdir()}
    mount("-t", "tmpfs", "-o", "size=64k", "tmpfs", folder)
    for path, content in contents.items():
        path.write_bytes(content)
    with pytest.raises(OSError, match="No space left"):
        (folder / "filler").write_bytes(bytes(1 << 20))


def with_own_mounts(work: Callable[[], None]) -> None:
    def child(user: int, group: int) -> None:
        if ctypes.CDLL(None).unshare(NEW_MOUNT_AND_USER_NAMESPACES):
            os._exit(NOT_ALLOWED)
        for name, content in (("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1")):
            Path("/proc/self", name).write_text(content)
        work()

    process = multiprocessing.get_context("fork").Process(target=child, args=(os.getuid(), os.getgid()))
    process.start()
    process.join()
    if process.exitcode == NOT_ALLOWED:
        pytest.skip("user namespaces are not allowed here")
    assert process.exitcode == 0, "see the captured standard error"
