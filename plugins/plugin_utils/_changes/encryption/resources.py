"""Checks the resources that a migration is to encrypt against those that the cluster has."""

from __future__ import annotations

from collections.abc import Sequence

from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.encryption.config import IDENTITY
from ..._kube.encryption.resource_names import DISCOVERY, unmatched_names
from ..._model.etcd import StoredGroup
from ..._transport.fleet import Request
from .control_plane import ControlPlane
from .model import Target


def require_known_resources(
    plane: ControlPlane, target: Target, holdings: Sequence[StoredGroup], variable: str
) -> list[str]:
    """Refuse a name that is a mistake. Return a note for each that may be a resource that is not installed yet."""
    host, discovery, stored = plane.best_host(), None, [holding.resource for holding in holdings]
    if unmatched_names(target.resources, None, stored) and plane.seen[host].member.server.ready:
        discovery = plane.fleet.call(host, Request(DISCOVERY, server=plane.server(host)), plane.timeout)
    unmatched = unmatched_names(target.resources, discovery, stored)
    if mistakes := [str(name) for name in unmatched if name.is_mistake]:
        message = f"{' '.join(mistakes)} Set {variable} to the right names, and run again."
        encrypted = unique(holding.resource for holding in holdings if holding.key != IDENTITY)
        if dropped := [resource for resource in encrypted if target.config.pattern_for(resource) is None]:
            message += (
                f" As it is, the list leaves out {', '.join(dropped)}. Do not set belay_encryption_allow_decrypt "
                "unless you mean to store them as plaintext."
            )
        raise Refusal(message)
    if discovery is None:
        return [f"No API server is ready, so the name '{name.name}' could not be checked." for name in unmatched]
    return [str(name) for name in unmatched]
