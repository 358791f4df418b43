"""Lists the keys of systemd's units with their types and choices, from this machine's systemd."""

from __future__ import annotations

import re
import struct
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .program_limits import run_isolated

SYSTEMD = "/lib/systemd/systemd"
SECTIONS = ("Unit", "Install", "Service", "Socket", "Timer", "Slice", "Path")
# A type that takes one of these has more than a list of words.
OTHER_FORMS = ("no-such-word", "1", "/a", "/dev/null", "file:/a", "a.service", "SIGTERM", "CAP_CHOWN")
# In ELF, the address of what a pointer points to follows this kind of relocation.
_RELATIVE = struct.pack("<Q", 8)


def _printed(option: str) -> str:
    return run_isolated(SYSTEMD, option).stdout


def _words_in(library: Path) -> set[str]:
    """Return a library's texts of one word. One that is the end of another is found by the pointer to it."""
    content = library.read_bytes()
    places = (at for at in range(0, len(content) - 16, 8) if content[at : at + 8] == _RELATIVE)
    targets = (struct.unpack_from("<Q", content, at + 8)[0] for at in places)
    words = (re.match(rb"[a-z][a-z-]{0,30}(?=\0)", content[target : target + 32]) for target in targets)
    whole = re.findall(rb"(?<=\0)[a-z][a-z-]{2,30}(?=\0)", content)
    return {word.decode() for word in (*whole, *(word[0] for word in words if word))}


def _taken(section: str, key: str, values: Sequence[str]) -> list[str]:
    """Return the values for which systemd-analyze has no complaint about their line."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "asked.service")
        lines = [f"[{section}]", *(f"{key}={value}" for value in values), "[Service]", "ExecStart=/bin/true", ""]
        path.write_text("\n".join(lines))
        output = run_isolated("systemd-analyze", "verify", "--man=no", path).stderr
    refused = {int(line) for line in re.findall(r"asked\.service:(\d+): (?!Unit uses)", output)}
    return [value for line, value in enumerate(values, 2) if line not in refused]


def _choices(sections: dict[str, dict[str, str]]) -> dict[str, str]:
    """Return the choices of each type that has nothing else."""
    libraries = Path("/usr/lib").glob("*/systemd/libsystemd-*.so")
    words = sorted({word for library in libraries for word in _words_in(library)})
    keys = {kind: (name, key) for name in ("Unit", "Service") for key, kind in sections[name].items()}
    found = {}
    for kind, place in keys.items():
        # The keys of the first type have nothing in common, and a fault in a command ends the reading.
        if kind != "OTHER" and "PATH" not in kind and not _taken(*place, OTHER_FORMS):
            taken = _taken(*place, words)
            if len(taken) > 1 and not _taken(*place, [f"{taken[0]} {taken[1]}", taken[0].upper()]):
                found[kind] = "|".join(taken)
    return found


def _limits(keys: Sequence[str]) -> dict[str, str]:
    """Return what each limit of a resource counts."""
    forms = {"1min": "time", "1G": "size", "-1": "signed", "1": "number"}
    return {key: forms[_taken("Service", key, list(forms))[0]] for key in keys if key.startswith("Limit")}


def units() -> dict[str, Any]:
    sections: dict[str, dict[str, str]] = {}
    for block in _printed("--dump-configuration-items").strip().split("\n\n"):
        header, *lines = block.splitlines()
        if header.strip("[]") in SECTIONS:
            sections[header.strip("[]")] = dict(line.split("=", 1) for line in lines)
    version = f"{_printed('--version').split()[1]}.0"
    return {
        "covers": {"systemd": [version, version]},
        "sections": sections,
        "choices": _choices(sections),
        "limits": _limits(list(sections["Service"])),
    }
