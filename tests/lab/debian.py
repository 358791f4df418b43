"""Unpacks packages of Debian, without root, and without touching this machine's apt."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
RELEASES = ("bookworm", "trixie", "forky", "oldstable", "stable", "testing", "sid")


def _run(*argv: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{argv[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def mirror() -> str | None:
    """Return the Debian mirror that this machine's apt uses, or None on another system."""
    if not shutil.which("apt-get"):
        return None
    sources = _run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)")
    for uri, release, component in (line.split(maxsplit=2) for line in sources.splitlines()):
        if release in RELEASES and component == "main":
            return uri
    return None


def unpack(packages: Sequence[str], target: Path, release: str = "trixie") -> None:
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder)
        for part in ("lists/partial", "cache/archives/partial", "empty"):
            (state / part).mkdir(parents=True)
        (state / "status").touch()
        (state / "sources.list").write_text(f"deb [signed-by={KEYRING}] {mirror()} {release} main\n")
        places = {
            "Etc::SourceList": "sources.list",
            "Etc::SourceParts": "empty",
            "State::Lists": "lists",
            "State::Status": "status",
            "Cache": "cache",
        }
        apt = ["apt-get", *(f"-oDir::{option}={state / place}" for option, place in places.items())]
        _run(*apt, "update")
        _run(*apt, "download", *packages, cwd=state)
        for package in state.glob("*.deb"):
            _run("dpkg", "--extract", package, target)
