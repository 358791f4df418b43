"""The file that belay.k8s.waive writes. Each entry accepts one finding as it was, and no other of its check."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from .._base import local_files
from .._base.errors import Refusal, nearest
from .._base.secrecy import safe_text
from .._base.yaml_errors import refusing_bad_yaml
from .._model.finding import Finding, Severity
from .data_loss import means_data_loss
from .waivers import Waiver, date_of

FORMAT = 1
FIELDS = ("id", "subjects", "severity", "message", "evidence", "reason", "expires")
HEADING = "# Written by belay.k8s.waive. Delete an entry to have its finding count again.\n"
# What is measured anew in each run, while the fault stays the same. Ports, versions and addresses are not among it.
_MEASUREMENTS = re.compile(
    r"""
    (?<![\w.=-])\d[\d,.]*\ (?:[KMGT]iB|s|seconds?|minutes?|hours?|days?|times|free)\b
    | (?<![\w.=-])\d+\ of\ (?:its\ )?\d+
    | (?:(?<=etcd\ holds\ )|(?<=,\ )|(?<=\ and\ ))(?:about\ )?\d[\d,]*(?=\ [a-z.]+s\b)
    | \b\d\d:\d\d:\d\d(?:\.\d+)?
    | (?:(?<=\.yml:)|(?<=\.yaml:)|(?<=\.ini:))\d+
    | (?<=^for\ example\ ).*
    """,
    re.VERBOSE,
)
_WAITED = re.compile(r" Verify waited \d+ s for that to change\.")


def _gist(text: str) -> str:
    return _MEASUREMENTS.sub("#", _WAITED.sub("", text))


@dataclass(frozen=True)
class RecordedWaiver(Waiver):
    severity: Severity = Severity.WARNING
    message: str = ""
    evidence: tuple[str, ...] = ()

    @cached_property
    def _gists(self) -> tuple[str, frozenset[str]]:
        return _gist(self.message), frozenset(map(_gist, self.evidence))

    def covers(self, check_id: str, subject: str, finding: Finding | None = None) -> bool:
        """Tell whether this is the recorded finding, with no new evidence and no higher severity."""
        if finding is None or check_id != self.id or safe_text(subject) not in self.subjects:
            return False
        if means_data_loss(check_id, finding) or (finding.severity, self.severity) == ("error", "warning"):
            return False
        message, evidence = self._gists
        return _gist(finding.message) == message and evidence.issuperset(map(_gist, finding.evidence))


def default_path(inventory_file: str) -> Path:
    """Return a place beside the inventory. The dot keeps Ansible from reading it as a part of that inventory."""
    inventory = Path(inventory_file)
    return inventory.with_name(f".belay-waivers.{inventory.stem}.yml")


def _texts(entry: dict[str, Any], name: str, where: str) -> tuple[str, ...]:
    value = entry[name]
    if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise Refusal(f"{where}: {name} must be a list of texts.")
    return tuple(value)


def _entry(entry: Any, where: str) -> RecordedWaiver:
    if not isinstance(entry, dict):
        raise Refusal(f"{where} must be a mapping of {', '.join(FIELDS)}.")
    for name in entry:
        if name not in FIELDS:
            raise Refusal(f"{where} has the unknown field '{name}'. {nearest(str(name), FIELDS)}")
    for name in FIELDS:
        if not str("" if entry.get(name) is None else entry[name]).strip():
            raise Refusal(f"{where} lacks the field {name}.")
    if entry["severity"] not in ("error", "warning"):
        raise Refusal(f"{where}: severity must be error or warning.")
    # An id that no check has is no mistake here: a site rule or an advisory may have gone since.
    return RecordedWaiver(
        str(entry["id"]),
        safe_text(str(entry["reason"]).strip()),
        _texts(entry, "subjects", where),
        date_of(entry["expires"], where),
        Severity(entry["severity"]),
        str(entry["message"]),
        _texts(entry, "evidence", where),
    )


def read_file(path: Path) -> list[RecordedWaiver] | None:
    """Return the file's waivers, or None if there is no such file. Nothing in it is templated."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder, but belay_waivers_file must name a file.")
    content = local_files.read(path)
    if content is None:
        return None
    with refusing_bad_yaml(path):
        document = yaml.safe_load(content)
    if document is None:
        return []
    if not (isinstance(document, dict) and set(document) == {"format", "waivers"}):
        raise Refusal(f"{path} is not a file of belay.k8s.waive, which has the keys format and waivers.")
    if document["format"] != FORMAT:
        raise Refusal(f"{path} has the format {document['format']!r}, but this release of belay.k8s reads {FORMAT}.")
    entries = document["waivers"] or []
    if not isinstance(entries, list):
        raise Refusal(f"{path}: waivers must be a list.")
    return [_entry(entry, f"{path}: waivers[{index}]") for index, entry in enumerate(entries)]


def render(waivers: Sequence[RecordedWaiver]) -> str:
    entries = [
        {
            "id": waiver.id,
            "subjects": list(waiver.subjects),
            "severity": waiver.severity.value,
            "message": waiver.message,
            "evidence": list(waiver.evidence),
            "reason": waiver.reason,
            "expires": str(waiver.expires),
        }
        for waiver in waivers
    ]
    document = {"format": FORMAT, "waivers": entries}
    return HEADING + yaml.safe_dump(document, sort_keys=False, explicit_start=True, width=10**6)
