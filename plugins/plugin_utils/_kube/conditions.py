"""The conditions in the status of a Node, a pod or a Deployment."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def condition_of(item: Mapping[str, Any], kind: str) -> Mapping[str, Any]:
    """Empty if it has none of this kind."""
    return next((it for it in (item.get("status") or {}).get("conditions") or [] if it.get("type") == kind), {})


def is_ready(item: Mapping[str, Any]) -> bool:
    return condition_of(item, "Ready").get("status") == "True"
