"""Explains a module that did not start: the host's Python may be missing, or too old for this ansible-core."""

from __future__ import annotations

import re
from collections.abc import Callable

from ansible.release import __version__ as core_version

from .._base.bundled import bundled
from .ansible_private import oldest_host_python

# What a POSIX shell ends with when it does not find a program.
NOT_FOUND = 127
PYTHONS = bundled("_ansible/host_pythons.yml")

PythonVersion = tuple[int, int]


def _versions(shell: Callable[[str], str], interpreters: list[str]) -> dict[str, PythonVersion]:
    """Return the version of each interpreter that exists. Like Ansible, it takes them for shell words."""
    output = shell("; ".join(f'echo "{number} $({name} -V 2>&1)"' for number, name in enumerate(interpreters)))
    found = re.findall(r"(?m)^(\d+) Python (\d+)\.(\d+)", output)
    return {interpreters[int(number)]: (int(major), int(minor)) for number, major, minor in found}


def _too_old(interpreter: str, version: PythonVersion) -> str:
    own, needed = (".".join(map(str, parts)) for parts in (version, oldest_host_python()))
    way_out = f"an ansible-core that supports Python {own}"
    if core := PYTHONS["last_core"].get(own):
        way_out = f"ansible-core {core}: pip install 'ansible-core~={core}.0'"
    return (
        f"its Python {own} ({interpreter}) is too old for ansible-core {core_version}, which needs {needed} or later. "
        f"Name a newer Python in ansible_python_interpreter, or run belay.k8s from a virtualenv with {way_out}"
    )


def python_fault(shell: Callable[[str], str], interpreter: str, status: int | None) -> tuple[str, str] | None:
    """Return the reason and kind of a failure that the interpreter caused, or None. `status` is the module's."""
    versions = _versions(shell, list(dict.fromkeys([interpreter, *PYTHONS["usual"]])))
    if interpreter in versions and versions[interpreter] < oldest_host_python():
        return _too_old(interpreter, versions[interpreter]), "old_python"
    if interpreter in versions or status != NOT_FOUND:
        return None
    missing = f"it has no Python at {interpreter}"
    if not versions:
        return f"{missing}. Install one, or name its own in ansible_python_interpreter", "no_python"
    newest = max(versions, key=versions.__getitem__)
    if versions[newest] < oldest_host_python():
        return f"{missing}, and {_too_old(newest, versions[newest])}", "no_python"
    return f"{missing}. Set ansible_python_interpreter to one that it has, such as {newest}", "no_python"
