"""What a rewrite must know to be gentle with etcd, and the compactions that it needs on its way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ....module_utils._changes.rewrite import PAGE_SIZE
from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ..._kube.encryption.resources import folder_of
from ..._transport.fleet import Change, Fleet

# The API server reads whole objects from etcd even for a list of metadata.
LIST_BYTES = 8 << 20


@dataclass(frozen=True)
class EtcdRoom:
    """`quota` is for members that do not tell their own."""

    fleet: Fleet
    host: str
    stores: Sequence[dict[str, Any]]
    quota: int | None = None

    def limits(self, resources: Sequence[str]) -> dict[str, Any]:
        """Return the arguments with which a slice of a rewrite of these resources keeps within etcd's means."""
        request = Change("etcd_largest_value", stores=self.stores, folders=sorted(map(folder_of, resources)))
        largest = self.fleet.call(self.host, request, SLOW_SECONDS)
        return {
            "page_size": max(1, min(PAGE_SIZE, LIST_BYTES // (largest or 1))),
            "room": {"stores": self.stores, "quota": self.quota, "largest": largest},
        }

    def compact(self) -> None:
        self.fleet.call(self.host, Change("etcd_make_room", stores=self.stores), 2 * SLOW_SECONDS)
