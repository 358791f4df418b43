"""What a rotation replaces, and its journal. Neither holds a private key."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..._kube.x509.certificates import Certificate, read_certificate
from ..._kube.x509.chains import is_signed_by

SERVICE_ACCOUNT, FRONT_PROXY_CA, ETCD_CA, CLUSTER_CA = KINDS = (
    "service_account",
    "front_proxy_ca",
    "etcd_ca",
    "cluster_ca",
)

# The phases of a journal, beside PREPARED. From DROPPING on, there is no way back.
PREPARING, DROPPING, PROVED = "preparing", "dropping", "proved"


@dataclass(frozen=True)
class Authority:
    certificate: Certificate
    # The same CA, signed by the one that it replaces.
    cross: Certificate


@dataclass(frozen=True)
class Replacement:
    """One credential and its successor, by the ids of their keys. Only a CA has certificates."""

    kind: str
    old: str
    new: str
    old_ca: Authority | None = None
    new_ca: Authority | None = None

    def reversed(self) -> Replacement:
        """Return the replacement that undoes this one. A rollback is a rotation the other way."""
        return Replacement(self.kind, self.new, self.old, self.new_ca, self.old_ca)

    def is_from_old(self, certificate: Certificate) -> bool:
        return self.old_ca is not None and is_signed_by(certificate, self.old_ca.certificate)

    def is_from_new(self, certificate: Certificate) -> bool:
        return self.new_ca is not None and is_signed_by(certificate, self.new_ca.certificate)

    def as_record(self) -> dict[str, Any]:
        def authority(own: Authority | None) -> dict[str, str] | None:
            return {"certificate": own.certificate.der, "cross": own.cross.der} if own else None

        return {
            "kind": self.kind,
            "old": self.old,
            "new": self.new,
            "old_ca": authority(self.old_ca),
            "new_ca": authority(self.new_ca),
        }

    @classmethod
    def read(cls, record: Mapping[str, Any]) -> Replacement:
        def authority(own: Mapping[str, str] | None) -> Authority | None:
            return Authority(read_certificate(own["certificate"]), read_certificate(own["cross"])) if own else None

        return cls(
            record["kind"], record["old"], record["new"], authority(record["old_ca"]), authority(record["new_ca"])
        )


@dataclass(frozen=True)
class Journal:
    """How far the hosts and the cluster have come is observed, and never taken from here."""

    id: str
    label: str | None
    # The kinds in belay_rotate. Where two share a CA, one replacement stands for both.
    asked: list[str]
    replacements: tuple[Replacement, ...]
    backup_folder: str
    # Times are on the control plane's clock.
    began: float
    phase: str = PREPARING
    is_rollback: bool = False
    # Whether anything may have come to use the new credential. Until then, a rollback needs no API.
    was_used: bool = False
    # From when on every server has used only the credential that stays.
    switched: float | None = None
    # The hosts on which Kubespray's renewal timer was on, and is off until the end.
    timers: list[str] = field(default_factory=list)
    # The workers that every run has left out.
    untouched: list[str] = field(default_factory=list)

    @property
    def kinds(self) -> list[str]:
        return [replacement.kind for replacement in self.replacements]

    @property
    def underway(self) -> tuple[Replacement, ...]:
        """Return the replacements in the direction in which they are being made."""
        return tuple(own.reversed() for own in self.replacements) if self.is_rollback else self.replacements

    def as_record(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "label": self.label,
            "asked": self.asked,
            "replacements": [own.as_record() for own in self.replacements],
            "backup_folder": self.backup_folder,
            "began": self.began,
            "phase": self.phase,
            "is_rollback": self.is_rollback,
            "was_used": self.was_used,
            "switched": self.switched,
            "timers": self.timers,
            "untouched": self.untouched,
        }

    @classmethod
    def read(cls, record: Mapping[str, Any]) -> Journal:
        return cls(
            record["id"],
            record["label"],
            list(record["asked"]),
            tuple(map(Replacement.read, record["replacements"])),
            record["backup_folder"],
            record["began"],
            record["phase"],
            record["is_rollback"],
            record["was_used"],
            record["switched"],
            list(record["timers"]),
            list(record["untouched"]),
        )

    def as_finished(self) -> dict[str, Any]:
        """Return its entry in the history."""
        return {
            "id": self.id,
            "label": self.label,
            "asked": self.asked,
            "is_rollback": self.is_rollback,
            "backup_folder": self.backup_folder,
            "retired": {own.kind: own.old for own in self.underway},
        }
