"""Version numbers, as people and programs write them."""

from __future__ import annotations

import re
from typing import NamedTuple


class Version(NamedTuple):
    major: int
    minor: int
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


def parse_version(text: object) -> Version | None:
    """Takes 1.34, v1.34.3 and v1.34.3+k3s1, and the number 1.3 that YAML makes of an unquoted 1.30."""
    text = f"{text:.2f}" if isinstance(text, float) else str(text)
    match = re.fullmatch(r"[vV]?(\d+)\.(\d+)(?:\.(\d+))?(?:[-+_].*)?", text.strip())
    return Version(*(int(part or 0) for part in match.groups())) if match else None
