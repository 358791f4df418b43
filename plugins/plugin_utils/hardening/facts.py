"""The data files beside this one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._base.bundled import bundled
from .._base.versions import Version, parse_version


def data(name: str) -> Any:
    return bundled("_kube/data/names.yml" if name == "names" else f"hardening/{name}.yml")


def within(version: Version, bounds: Sequence[str]) -> bool:
    """Between a first and a last minor, either of which may be empty."""
    first, last = (parse_version(bound) or version for bound in bounds)
    return first[:2] <= version[:2] <= last[:2]
