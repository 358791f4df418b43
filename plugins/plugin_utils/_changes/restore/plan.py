"""The plan of a restore, in words."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..._base.text import duration, listed, unique
from ..._kube.encryption.config import IDENTITY
from ..._kube.encryption.resources import WITHOUT_API, resource_in
from ..._kube.x509.certificates import day
from ..engine.narration import Narrator
from .examination import Examination

SHOWN_RESOURCES = 12
# These are written all the time, and nobody misses them.
_FLEETING = {*WITHOUT_API, "events", "leases.coordination.k8s.io"}
_FATES = {
    "created": "Lost, since they were created after the backup:",
    "changed": "Set back, since they were changed after the backup:",
    "deleted": "Brought back, although they were deleted after the backup:",
}


def _counts(entries: Sequence[Mapping[str, Any]]) -> list[str]:
    entries = sorted(entries, key=lambda entry: (-entry["count"], entry["folder"]))
    lines = [
        f"{entry['count']:,} {resource_in(entry['folder'])}"
        + f"{', such as' if entry['count'] > len(entry['examples']) else ':'} {', '.join(entry['examples'])}"
        for entry in entries[:SHOWN_RESOURCES]
    ]
    rest = entries[SHOWN_RESOURCES:]
    return lines + (
        [f"{sum(entry['count'] for entry in rest):,} objects of {len(rest)} more resources"] if rest else []
    )


def _show_losses(narrator: Narrator, found: Examination) -> None:
    differences = found.tried[0].differences if found.tried else "the hosts have yet to get their files"
    differences = found.split or differences
    if isinstance(differences, str):
        narrator.say(f"All that was written after the backup. It cannot be listed: {differences}.", "Lost: ", "warning")
        return
    if found.now.uid != found.identity.uid:
        narrator.say("etcd now holds another cluster, as it does once an API server has found it empty.", "Note: ")
    lasting = [entry for entry in differences if resource_in(entry["folder"]) not in _FLEETING and entry["examples"][0]]
    for how, heading in _FATES.items():
        if entries := [entry for entry in lasting if entry["how"] == how]:
            narrator.items(heading, _counts(entries), tone="warning")
    if not lasting:
        narrator.say("Nothing but events and leases has changed since the backup.", "Lost: ")


def _keys(found: Examination) -> str:
    if found.replaces_files:
        return "The API servers get the encryption configuration of the backup."
    if not found.tried:
        return "They are tried once the hosts have their files."
    used = unique(
        group.under for one in found.tried for group in one.groups if group.is_opened and group.key != IDENTITY
    )
    stored = f"The data is under {listed(used)}" if used else "The data is not encrypted"
    if found.keys.config is None:
        return f"They match. {stored}, and every API server can read it."
    return f"They do not match. {stored}, which not every API server can read, so each gets a file that does."


def _authorities(found: Examination) -> str:
    if found.replaces_files:
        return "The hosts get those of the backup, with all its other files."
    compared = [title for title in found.identity.authorities if found.identity.authorities[title]]
    if not (compared and found.now.authorities):
        return (
            "They cannot be compared." if found.now.authorities else "The hosts have none, and get those of the backup."
        )
    if not found.changed:
        return f"They match: the {listed(compared)}."
    changes = [f"the {title} {what}" for title, what in found.changed.items()]
    return f"They do not match: since the backup, {listed(changes)}. The hosts keep what they have."


def _steps(found: Examination, migrates: bool) -> Iterator[str]:
    if found.refilled:
        yield f"Put back the files that {listed(found.refilled)} has lost, and check everything again."
    for store in found.stores:
        members = [f"{host} ({member.data_dir})" for host, member in store.members.items()]
        yield f"Lay the data of {store.program} ready on {listed(members)}."
    yield "Stop the API servers, controller managers and schedulers, and then etcd. The API is away from here on."
    yield "Move the present data aside, and the restored data in" + (
        ", at a higher revision." if found.can_bump else "."
    )
    if found.replaces_files or found.keys.config:
        files = "files of the backup" if found.replaces_files else "encryption configuration"
        yield f"Write the {files}, and keep a copy of the present."
    yield "Start etcd, the API servers and the controllers."
    yield "Restart every kubelet. Containers keep running, but for those of pods that the backup lacks."
    if migrates:
        yield "Run belay.k8s.migrate_encryption, so that no data stays under an older key."
    yield "Verify the cluster."


def show_plan(narrator: Narrator, found: Examination, migrates: bool, advice: Sequence[str]) -> None:
    source = found.source
    narrator.say(f"{source.place}, {source.title}.", "Backup: ")
    narrator.say(f"{duration(time.time() - source.taken)}. It was written at {day(source.taken)}.", "Age: ")
    if found.tried:
        count = sum(group.count for one in found.tried for group in one.groups)
        narrator.say(f"It is whole, and etcd {found.tried[0].version} starts on it, with {count:,} values.", "Tried: ")
    narrator.say(_keys(found), "Keys: ")
    narrator.say(_authorities(found), "CAs: ")
    _show_losses(narrator, found)
    for note in unique(found.notes):
        narrator.say(note, "Note: ")
    narrator.items("Plan:", list(_steps(found, migrates)), numbered=True)
    if advice:
        narrator.items("Left for you afterwards:", advice)
