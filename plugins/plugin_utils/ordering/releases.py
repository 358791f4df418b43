"""The bundled facts about the order of Kubespray's steps."""

from __future__ import annotations

from typing import Any

from .._base.bundled import bundled
from .._base.versions import Version, parse_version
from .._installers.kubespray.releases import at


def _histories() -> dict[str, dict[str, Any]]:
    return bundled("ordering/releases.yml")


def fact(name: str, release: Version) -> Any:
    return at(_histories()[name], release)


def taints_only_at_join(release: Version) -> bool:
    """Before it had a step for node_taints, Kubespray left them to the kubelet's registration."""
    return "taint" not in fact("cluster", release)


def changes_after(release: Version) -> list[Version]:
    """The later releases in which anything differs."""
    versions = {parse_version(since) for history in _histories().values() for since in history}
    return sorted(it for it in versions if it and it > release)
