"""Version numbers, as people and programs write them."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple


class Version(NamedTuple):
    major: int = 0
    minor: int = 0
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @property
    def series(self) -> str:
        """Return the version without its patch, such as 1.34."""
        return f"{self.major}.{self.minor}"

    @property
    def next_minor(self) -> Version:
        return Version(self.major, self.minor + 1)


def parse_version(text: object) -> Version | None:
    """Read 1.34, v1.34.3, v1.34.3+k3s1, or the number 1.3 that YAML makes of an unquoted 1.30."""
    text = f"{text:.2f}" if isinstance(text, float) else str(text)
    match = re.fullmatch(r"[vV]?(\d+)\.(\d+)(?:\.(\d+))?(?:[-+_].*)?", text.strip())
    return Version(*(int(part or 0) for part in match.groups())) if match else None


@functools.cache
def known_version(text: str) -> Version:
    """Parse a version of the collection's own data."""
    version = parse_version(text)
    if version is None:
        raise ValueError(f"{text} is not a version")
    return version


def within(version: Version, bounds: Sequence[str]) -> bool:
    """Tell whether a version lies between a first and a last minor, either of which may be empty."""
    first, last = (parse_version(bound) or version for bound in bounds)
    return first[:2] <= version[:2] <= last[:2]
