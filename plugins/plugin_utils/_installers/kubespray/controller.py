"""Compares what the rehearsed tasks do on the controller with what its user may do there."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from ..._base.text import HOLE
from ..._model.controller import ControllerFault, Hindrance
from ..._model.rehearsal import ModuleCall, Rehearsal
from ..._model.variables import is_on
from ..rehearsal.stepper import LOCALHOST

_WRITERS = ("copy", "template", "get_url")
# A cache of images and files has some hundred.
MAX_FILES = 5000
PATH_ARGUMENTS = ("path", "dest", "name")


def _may_write(folder: Path) -> bool:
    return os.access(folder, os.W_OK | os.X_OK, effective_ids=True)


def _blocking_folder(path: Path) -> Path | None:
    """Return the folder that keeps a missing path from being made."""
    if os.path.lexists(path):
        return None
    nearest = next(parent for parent in path.parents if os.path.exists(parent))
    return None if _may_write(nearest) else nearest


def _foreign_file(call: ModuleCall, path: Path) -> Path | None:
    """Return a file whose mode the task would change, although only its owner may."""
    mode = call.argument("mode")
    if isinstance(mode, str) and re.fullmatch("[0-7]+", mode):
        mode = int(mode, 8)
    if not isinstance(mode, int) or os.geteuid() == 0 or not os.path.exists(path):
        return None
    recurse = call.argument("recurse")
    inside = path.rglob("*") if isinstance(recurse, (bool, str)) and is_on(recurse) else iter(())
    for one in itertools.islice(itertools.chain([path], inside), MAX_FILES):
        if (
            os.path.exists(one)
            and (status := one.stat()).st_uid != os.geteuid()
            and stat.S_IMODE(status.st_mode) != mode
        ):
            return one
    return None


def _faults_of(call: ModuleCall) -> Iterator[ControllerFault]:
    path, state = call.argument(*PATH_ARGUMENTS), call.argument("state")
    makes_folder = call.module == "file" and isinstance(state, str) and state == "directory"
    if not (makes_folder or call.module in _WRITERS) or not isinstance(path, str):
        return
    if HOLE in path or not path.startswith("/"):
        return
    if folder := _blocking_folder(Path(path)):
        yield ControllerFault(Hindrance.UNWRITABLE, str(folder), call)
    elif makes_folder and (file := _foreign_file(call, Path(path))):
        yield ControllerFault(Hindrance.FOREIGN_FILE, str(file), call)


def controller_faults(rehearsal: Rehearsal, root_is_inherited: bool) -> list[ControllerFault]:
    """With `root_is_inherited`, the variable ansible_become overrules each task's own `become: false`."""
    found: dict[str, ControllerFault] = {}
    has_rsync = shutil.which("rsync") is not None
    for call in sorted(rehearsal.calls, key=lambda one: bool(one.doubt)):
        if call.may_fail:
            continue
        if call.module == "synchronize" and not has_rsync:
            found.setdefault("rsync", ControllerFault(Hindrance.NO_RSYNC, "rsync", call))
        elif call.is_unprivileged and call.hosts[0] in LOCALHOST and not root_is_inherited:
            for fault in _faults_of(call):
                found.setdefault(fault.path, fault)
    return list(found.values())
