"""Which of a kubeconfig's clusters and users a client takes."""

from __future__ import annotations

from typing import Any

from .documents import Json, dig, mappings


def entry_of(config: Any, kind: str, name: Any) -> Json:
    """Return the settings of the `cluster`, `context` or `user` with this name, or none."""
    found = next((entry.get(kind) for entry in mappings(dig(config, f"{kind}s")) if entry.get("name") == name), None)
    return found if isinstance(found, dict) else {}


def current_context(config: Any) -> Json:
    return entry_of(config, "context", dig(config, "current-context"))
