"""The collection's own YAML files, and the versions that each one covers.

Every file that people write has the key `covers`, which maps a product to the first and the last version
that the file was written for.
A product with several branches has a list of such pairs. Bounds such as "1.36" stand for all patches of that minor.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .errors import Unknown
from .versions import Version, known_version

KUBESPRAY, KUBERNETES = "Kubespray", "Kubernetes"
# In a history, for the versions in which there is no such thing.
UNDEFINED = "undefined"


class Span(NamedTuple):
    first: Version
    last: Version
    by_minor: bool

    def includes(self, version: Version) -> bool:
        return self.first <= (version._replace(patch=0) if self.by_minor else version) <= self.last

    def spell(self, version: Version) -> str:
        return version.series if self.by_minor else str(version)


def read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@functools.cache
def _document(path: str) -> dict[str, Any]:
    return read_yaml(Path(__file__).parents[1] / path)


@functools.cache
def bundled(path: str) -> dict[str, Any]:
    """Return a file's tables. `path` starts at plugin_utils. The result is shared: do not change it."""
    return {name: table for name, table in _document(path).items() if name != "covers"}


@functools.cache
def spans(path: str, product: str) -> list[Span]:
    """Return the versions of a product that a file covers, oldest first."""
    stated = _document(path)["covers"][product]
    pairs = stated if isinstance(stated[0], list) else [stated]
    return [Span(known_version(first), known_version(last), by_minor=last.count(".") == 1) for first, last in pairs]


def not_covered(path: str, product: str, version: Version) -> Unknown | None:
    """Say why a file cannot speak for this version, or return None if it can."""
    known = spans(path, product)
    if any(span.includes(version) for span in known):
        return None
    listed = " and ".join(f"{span.spell(span.first)} to {span.spell(span.last)}" for span in known)
    side = "older" if version < known[0].first else "newer"
    return Unknown(f"{product} {known[0].spell(version)} is {side} than belay.k8s knows ({listed})", product)


def at(history: Mapping[str, Any], when: Version) -> Any:
    """Return what holds for a version. A history maps versions, oldest first, to what holds from each one on."""
    values = [value for since, value in history.items() if known_version(since) <= when]
    return values[-1] if values else UNDEFINED
