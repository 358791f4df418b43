"""The bundled facts about Kubespray's releases."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from ..._base.bundled import KUBESPRAY, bundled, not_covered, spans
from ..._base.errors import Unknown
from ..._base.versions import Version, parse_version

TABLE = "installers/kubespray/releases.yml"
UNDEFINED = "undefined"


def _data() -> dict[str, Any]:
    return bundled(TABLE)


@functools.cache
def _version(text: str) -> Version:
    return parse_version(text) or Version(0, 0)


def oldest() -> Version:
    return spans(TABLE, KUBESPRAY)[0].first


def newest() -> Version:
    return spans(TABLE, KUBESPRAY)[-1].last


def tags() -> list[Version]:
    return [_version(tag) for tag in bundled("upgrade/releases.yml")["tags"].split()]


def doubt(release: Version | None, table: str = TABLE) -> Unknown | None:
    """Say why a table cannot speak for this release. Patch releases change defaults and steps too."""
    if release is None:
        return None
    uncovered = not_covered(table, KUBESPRAY, release)
    if uncovered is None and release not in tags():
        return Unknown(f"Kubespray {release} is a patch release that belay.k8s does not know", KUBESPRAY)
    return uncovered


def at(history: Mapping[str, Any], when: Version | None, otherwise: Any = None) -> Any:
    """A history maps versions, oldest first, to what holds from each. Without `when`, only what never changed."""
    values = [value for since, value in history.items() if when is None or _version(since) <= when]
    holds = values and values[-1] != UNDEFINED and (when is not None or len(values) == 1)
    return values[-1] if holds else otherwise


def facts(section: str, release: Version | None) -> dict[str, Any]:
    """`defaults` or `behaviour` of a release. Without one, only what every release agrees on."""
    found = {name: at(history, release, UNDEFINED) for name, history in _data()[section].items()}
    return {name: value for name, value in found.items() if value != UNDEFINED}


def release_with_kubernetes(default: Version) -> Version | None:
    """The first release whose default is this version of Kubernetes, or else this minor."""
    history = {_version(since): _version(value) for since, value in _data()["defaults"]["kube_version"].items()}
    exact = [release for release, version in history.items() if version == default]
    return min(exact or [release for release, version in history.items() if version[:2] == default[:2]], default=None)
