"""What is bundled about Kubespray's releases: one file that is generated from its tags, and one that is reviewed."""

from __future__ import annotations

import functools
from typing import Any

from ..._base.bundled import KUBESPRAY, UNDEFINED, at, bundled, not_covered, spans
from ..._base.errors import Unknown
from ..._base.versions import Version, known_version

GENERATED = "_installers/kubespray/data/releases.yml"
REVIEWED = "_installers/kubespray/data/behaviour.yml"


def oldest() -> Version:
    return spans(REVIEWED, KUBESPRAY)[0].first


def newest() -> Version:
    return spans(REVIEWED, KUBESPRAY)[-1].last


def tags() -> list[Version]:
    """Return the releases that both files cover."""
    return [tag for tag in map(known_version, bundled(GENERATED)["tags"].split()) if tag <= newest()]


@functools.cache
def doubt(release: Version | None) -> Unknown | None:
    """Say why the data cannot speak for this release. Patch releases change defaults and steps too."""
    if release is None:
        return None
    uncovered = not_covered(REVIEWED, KUBESPRAY, release)
    if uncovered is None and release not in tags():
        return Unknown(f"Kubespray {release} is a patch release that belay.k8s does not know", KUBESPRAY)
    return uncovered


@functools.cache
def kubespray_fact(name: str, release: Version | None = None) -> Any:
    """Return a table, or what holds in a release. Without a release, that is the newest."""
    history = bundled(REVIEWED)["behaviour"].get(name) or bundled(GENERATED)["facts"].get(name)
    return bundled(REVIEWED)[name] if history is None else at(history, release or newest())


@functools.cache
def tracked_variables() -> frozenset[str]:
    return frozenset(kubespray_fact("variables").split())


@functools.cache
def defaults(release: Version) -> dict[str, Any]:
    """Return the defaults that a release defines for the tracked variables."""
    values = {name: at(history, release) for name, history in bundled(GENERATED)["defaults"].items()}
    return {name: value for name, value in values.items() if value != UNDEFINED}


@functools.cache
def varying_defaults() -> frozenset[str]:
    """Return the variables whose default depends on the release. Off, empty and not defined count as the same."""
    varying = {"etcd_version"}
    for name, history in bundled(GENERATED)["defaults"].items():
        implied = kubespray_fact("implied").get(name, UNDEFINED)
        values = [implied if value == UNDEFINED else value for value in history.values()]
        if len({str(value or "") for value in values if value != UNDEFINED}) > 1:
            varying.add(name)
    return frozenset(varying)


def installable(release: Version) -> tuple[Version, ...]:
    """Return the versions of Kubernetes that a release has checksums for, from its lowest supported one on."""
    found = []
    for span in kubespray_fact("kubernetes_versions", release):
        first, _dash, last_patch = span.partition("-")
        start = known_version(first)
        found += [start._replace(patch=patch) for patch in range(start.patch, int(last_patch) + 1)]
    return tuple(found)


def etcd_for(release: Version, kubernetes: Version) -> str:
    """Return the etcd that a release installs with a Kubernetes, or with the oldest if it has none for that."""
    versions = kubespray_fact("etcd_versions", release)
    return versions.get(kubernetes.series, next(iter(versions.values())))


def spelled(version: object, release: Version | None) -> str:
    """Write a version as a release's variables take it."""
    return f"v{version}" if kubespray_fact("versions_have_v", release) else str(version)


def release_with_kubernetes(default: Version) -> Version | None:
    """Return the first release whose default is this version of Kubernetes, or else this minor."""
    versions = {tag: known_version(defaults(tag)["kube_version"]) for tag in tags()}
    exact = [tag for tag, version in versions.items() if version == default]
    return min(exact or [tag for tag, version in versions.items() if version[:2] == default[:2]], default=None)
