"""The bundled facts about the order of Kubespray's steps."""

from __future__ import annotations

import functools
from typing import Any

from ..bundled import bundled
from ..versions import Version, parse_version


@functools.cache
def _histories() -> dict[str, dict[Version, Any]]:
    data = bundled("ordering/releases.yml")
    return {
        name: {parse_version(since) or Version(0, 0): value for since, value in history.items()}
        for name, history in data.items()
    }


def fact(name: str, release: Version) -> Any:
    history = _histories()[name]
    return history[max(since for since in history if since <= release)]


def taints_only_at_join(release: Version) -> bool:
    """Before it had a step for node_taints, Kubespray left them to the kubelet's registration."""
    return "taint" not in fact("cluster", release)


def changes_after(release: Version) -> list[Version]:
    """The later releases in which anything differs."""
    return sorted({since for history in _histories().values() for since in history if since > release})
