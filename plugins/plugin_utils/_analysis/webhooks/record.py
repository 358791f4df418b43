"""The record of an open window.

It is an annotation of a webhook configuration that has no webhooks. No webhook is shown a write of that kind, so it
can be stored in any outage, and it outlives an operator that replaces its own configuration.
"""

from __future__ import annotations

import enum
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..._base.errors import Refusal
from ..._kube.documents import Json
from .remedies import fingerprint

FORMAT = 1
NAME = "belay-k8s-webhook-window"
KEY = ("validating", NAME)
ANNOTATION = "belay.k8s/window"
CONDITIONS = "matchConditions"
_TYPES: dict[str, tuple[type, type]] = {
    CONDITIONS: (type(None), str),
    "failurePolicy": (str, str),
    "timeoutSeconds": (int, int),
}

Configurations = Mapping[tuple[str, str], Json]


class AlterationState(enum.Enum):
    APPLIED = "applied"
    REVERTED = "reverted"
    EDITED = "edited"
    GONE = "gone"


@dataclass(frozen=True)
class Alteration:
    """A change to one field of one webhook. For match conditions, `after` names the one that was added."""

    kind: str
    configuration: str
    uid: str
    webhook: str
    field: str
    before: Any
    after: Any

    @property
    def subject(self) -> str:
        return f"{self.configuration}/{self.webhook}"

    def __str__(self) -> str:
        if self.field == CONDITIONS:
            return f"{self.subject} ({self.kind}): the match condition {self.after}"
        return f"{self.subject} ({self.kind}): {self.field} {self.after} in place of {self.before}"

    def entry_in(self, configurations: Configurations) -> Json | None:
        webhooks = configurations.get((self.kind, self.configuration), {}).get("webhooks") or ()
        return next((entry for entry in webhooks if entry["name"] == self.webhook), None)

    def state(self, configurations: Configurations) -> AlterationState:
        entry = self.entry_in(configurations)
        if entry is None:
            return AlterationState.GONE
        if self.field == CONDITIONS:
            ours = [item["expression"] for item in entry.get(CONDITIONS) or () if item["name"] == self.after]
            if not ours:
                return AlterationState.REVERTED
            return AlterationState.APPLIED if self.after.endswith(fingerprint(ours[0])) else AlterationState.EDITED
        if entry.get(self.field) == self.before:
            return AlterationState.REVERTED
        # In a configuration that was made anew, the same value is its maker's choice.
        same_object = configurations[self.kind, self.configuration]["metadata"]["uid"] == self.uid
        is_ours = same_object and entry.get(self.field) == self.after
        return AlterationState.APPLIED if is_ours else AlterationState.EDITED

    def to_record(self) -> Json:
        return {
            "kind": self.kind,
            "configuration": self.configuration,
            "uid": self.uid,
            "webhook": self.webhook,
            "field": self.field,
            "before": self.before,
            "after": self.after,
        }


@dataclass(frozen=True)
class WindowRecord:
    opened: str
    operation: str
    alterations: Sequence[Alteration]

    def metadata(self) -> Json:
        alterations = [alteration.to_record() for alteration in self.alterations]
        stored = {"format": FORMAT, "opened": self.opened, "operation": self.operation, "alterations": alterations}
        return {"name": NAME, "annotations": {ANNOTATION: json.dumps(stored)}}


def _alteration(stored: Json) -> Alteration:
    names = (stored["kind"], stored["configuration"], stored["uid"], stored["webhook"])
    alteration = Alteration(*names, stored["field"], stored["before"], stored["after"])
    types = (type(alteration.before), type(alteration.after))
    if stored != alteration.to_record() or types != _TYPES[alteration.field] or set(map(type, names)) != {str}:
        raise ValueError
    return alteration


def read_record(configurations: Configurations) -> WindowRecord | None:
    if KEY not in configurations:
        return None
    where = f"The annotation {ANNOTATION} of validatingwebhookconfiguration/{NAME}"
    try:
        stored = json.loads(configurations[KEY]["metadata"]["annotations"][ANNOTATION])
        if stored["format"] != FORMAT:
            raise Refusal(
                f"{where} has the format {stored['format']}, and this release of belay.k8s knows only {FORMAT}. "
                "Close the window with the release that opened it."
            )
        return WindowRecord(str(stored["opened"]), str(stored["operation"]), [*map(_alteration, stored["alterations"])])
    except (KeyError, TypeError, ValueError):
        raise Refusal(
            f"{where} is not the record of a window. Remove each match condition named belay.k8s/window-* and "
            "restore any failurePolicy and timeoutSeconds by hand, then delete that configuration."
        ) from None


def notes_on(alterations: Iterable[Alteration], configurations: Configurations) -> list[str]:
    texts = {
        AlterationState.REVERTED: "is not there. Someone reverted it, or the opening was interrupted.",
        AlterationState.EDITED: "was since edited by someone else, whose edit is left as it is.",
        AlterationState.GONE: "went with the webhook, which someone removed.",
    }
    return [
        f"{alteration} {texts[state]}"
        for alteration in alterations
        if (state := alteration.state(configurations)) in texts
    ]
