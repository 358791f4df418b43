"""Evidence that was not always collected, and that a saved snapshot may therefore lack.

A snapshot lists the names of the evidence that its release collected. Where one is lacking, a check keeps the verdict
that it gave without it, and the report says so. The names are stored, so they never change.
"""

from __future__ import annotations

import enum
from collections.abc import Collection


class Evidence(enum.Enum):
    """Each value completes "That release did not collect ..."."""

    REPEATED_FLAGS = "the flags that kubeadm's ConfigMap gives twice"
    IPV6_ROUTES = "the addresses of the hosts' default IPv6 routes"
    LATER_UPGRADES = "the disruption budgets, Helm releases and requested APIs that only another run needs"
    CLUSTER_TRACES = "what a cluster has left on hosts without a static pod"
    MIGRATION_HISTORY = "the keys that migrations retired"
    KEYS_IN_BACKUPS = "the keys in backups"
    SERVED_RESOURCES = "the names of the resources that the API serves"


def note_on(lacking: Collection[Evidence]) -> str:
    """Return the report's note for a snapshot that lacks this evidence."""
    listed = "; ".join(evidence.value for evidence in Evidence if evidence in lacking)
    return (
        f"The snapshot is from an earlier release, which did not collect: {listed}. "
        "The checks are judged without that. Save a new snapshot for a full verdict."
    )
