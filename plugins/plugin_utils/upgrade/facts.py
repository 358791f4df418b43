"""The data files beside this one."""

from __future__ import annotations

from typing import Any

from .._base.bundled import KUBERNETES, bundled, not_covered
from .._base.errors import Unknown
from .._base.versions import Version, parse_version
from .._installers.kubespray.releases import at, doubt, newest


def data(name: str) -> dict[str, Any]:
    return bundled("_kube/data/kubernetes.yml" if name == "kubernetes" else f"upgrade/{name}.yml")


def version(text: object) -> Version:
    return parse_version(text) or Version(0, 0)


def minor(of: Version) -> str:
    return f"{of.major}.{of.minor}"


def kubernetes(name: str, when: Version) -> Any:
    return at(data("kubernetes")[name], when)


def behaviour(name: str, release: Version | None) -> Any:
    return at(data("releases")["behaviour"][name], release or newest())


def default(name: str, release: Version | None) -> Any:
    """Without a release, only what every release agrees on."""
    return at(data("releases")["defaults"].get(name, {}), release)


def release_doubt(release: Version | None) -> Unknown | None:
    return doubt(release, "upgrade/releases.yml")


def version_doubt(of: Version | Unknown | None, product: str = KUBERNETES) -> Unknown | None:
    """Say why kubernetes.yml cannot speak for this version of Kubernetes, or of etcd."""
    return not_covered("_kube/data/kubernetes.yml", product, of) if isinstance(of, Version) else None


def unknown_default(name: str, release: Version | None) -> Unknown | None:
    """Say why the bundled default of a variable cannot be counted on."""
    uncovered, table = release_doubt(release), data("releases")
    if (
        uncovered is None
        or name in table["guard_data"]
        or name not in (*table["defaults"], "kube_version", "etcd_version")
    ):
        return None
    return Unknown(f"{name} is not set, and {uncovered.reason}. Set it, or belay_kubespray_dir.", "inventory")


def installable(release: Version) -> tuple[Version, ...]:
    found = []
    for span in at(data("releases")["versions"]["kubernetes"], release):
        first, _dash, last = span.partition("-")
        start = version(first)
        found += [start._replace(patch=patch) for patch in range(start.patch, int(last) + 1)]
    return tuple(found)


def etcd_of(release: Version, target: Version) -> str:
    versions = at(data("releases")["versions"]["etcd"], release)
    return versions.get(minor(target), versions["any"])


def removed_apis(after: Version, up_to: Version) -> dict[tuple[str, str], tuple[str, str]]:
    """By API version and kind: the release that removes it, and what replaces it."""
    return {
        (api, kind): (release, successor)
        for release, apis in data("kubernetes")["removed_apis"].items()
        if after[:2] < version(release)[:2] <= up_to[:2]
        for api, kinds in apis.items()
        for kind, successor in kinds.items()
    }


def adds_new_taint(now: Version, target: Version) -> bool:
    return now < version(data("kubernetes")["new_taint"]) <= target
