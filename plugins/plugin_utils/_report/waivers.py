"""Findings that the operator has accepted, with a reason."""

from __future__ import annotations

import datetime
import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._base.errors import Refusal, nearest
from .._base.secrecy import safe_text
from .._model.check import matching
from .._model.finding import Finding

FIELDS = ("id", "subject", "reason", "expires")


@dataclass(frozen=True)
class Waiver:
    id: str
    reason: str
    subjects: tuple[str, ...] = ("*",)
    # The last day on which it counts.
    expires: datetime.date | None = None

    def has_expired(self, today: datetime.date) -> bool:
        return self.expires is not None and self.expires < today

    def covers(self, check_id: str, subject: str, finding: Finding | None = None) -> bool:
        """Tell whether it covers this finding or, without one, what the check could not decide about the subject."""
        # A subject such as [::1]:6443 is not matched by itself as a glob.
        named = subject in self.subjects or any(fnmatch.fnmatchcase(subject, glob) for glob in self.subjects)
        return named and fnmatch.fnmatchcase(check_id, self.id)


def _subjects(given: Any) -> tuple[str, ...]:
    """Return the subjects that a waiver covers. An empty value, such as a group without hosts, covers none."""
    if given is None:
        return ("*",)
    # A report joins several subjects with commas, but a single subject may hold a comma too.
    names = given if isinstance(given, list) else [given, *str(given).split(",")]
    return tuple(dict.fromkeys(filter(None, (str(name).strip() for name in names))))


def date_of(given: object, where: str) -> datetime.date:
    try:
        return datetime.datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise Refusal(f"{where} expires on '{given}', which is not a date such as 2030-01-31.") from None


def _waiver(entry: dict[str, Any], where: str) -> Waiver:
    for name in entry:
        if name not in FIELDS:
            raise Refusal(f"{where} has the unknown field '{name}'. {nearest(str(name), FIELDS)}")
    for name in ("id", "reason"):
        if not str(entry.get(name) or "").strip():
            raise Refusal(f"{where} needs a{'n' if name == 'id' else ''} {name}.")
    matching(str(entry["id"]), where)
    expires = date_of(entry["expires"], where) if entry.get("expires") else None
    return Waiver(str(entry["id"]), safe_text(str(entry["reason"]).strip()), _subjects(entry.get("subject")), expires)


def read_waivers(entries: Sequence[dict[str, Any]]) -> list[Waiver]:
    return [_waiver(entry, f"belay_waivers[{index}]") for index, entry in enumerate(entries)]
