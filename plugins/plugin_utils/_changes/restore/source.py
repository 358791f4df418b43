"""Finds what belay_restore_from names, and sees that it is whole."""

from __future__ import annotations

import datetime
import hashlib
import json
import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....module_utils._changes import work_folders
from ....module_utils._portable.host import Host
from ....module_utils._portable.paths import BACKUP_MARK
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._kube.x509.certificates import day
from ..._model.changes import ENDPOINT_MOVE, ROTATION
from ..._observe.key_search import DEFAULT_BACKUP_DIR
from ..._transport.fleet import Change
from ..backup import sealed, shelf, transfer
from ..backup.manifest import (
    ENCRYPTION_CONFIG,
    MANIFEST,
    SET,
    Damaged,
    Manifest,
    file_name,
    first_difference,
    read_manifest,
)
from ..backup.scratch import Workshop
from ..engine.backup import SNAPSHOT, backup_dir, snapshot_name
from ..engine.change import ChangeRun
from ..engine.journal import require_known_format
from .histories import Histories

LATEST = "latest"
LISTED_BACKUPS = 10
_CHANGE_ID = re.compile(r"(\d{8}T\d{6})Z-[0-9a-f]{4}")
# The other changes that take a snapshot, by how the names of their backups end.
_SUFFIXES = {f"-{posixpath.basename(kind.folder)}": kind.title for kind in (ROTATION, ENDPOINT_MOVE)}


@dataclass(frozen=True)
class Source:
    # Where the operator has it.
    place: str
    title: str
    folder: transfer.Folder
    # The replies to `measure_files`, the main cluster's first.
    snapshots: dict[str, dict[str, Any]]
    taken: float
    manifest: Manifest | None = None
    encryption_files: list[bytes] = field(default_factory=list, repr=False)

    @property
    def digest(self) -> str:
        return next(iter(self.snapshots.values()))["sha256"]


def time_of(change_id: str) -> float | None:
    found = _CHANGE_ID.match(change_id)
    return datetime.datetime.strptime(f"{found[1]}+0000", "%Y%m%dT%H%M%S%z").timestamp() if found else None


def _change_behind(name: str) -> str | None:
    """Return which change gives its backup such a name, if any does."""
    found = _CHANGE_ID.match(name)
    return {"": "migration", **_SUFFIXES}.get(name[found.end() :]) if found else None


def _no_command(argv: list[str]) -> tuple[int, bytes, bytes]:
    raise NotImplementedError


_CONTROLLER = Host(_no_command, {})


class SourceFinder:
    def __init__(self, change: ChangeRun, workshop: Workshop, histories: Histories) -> None:
        self._change, self._workshop, self._fleet = change, workshop, change.fleet
        self._recorded = histories.backups

    def _shelves(self) -> dict[str, shelf.Mark]:
        """Return the mark of each backup on the hosts, by path, oldest first."""
        change, marks = self._change, dict[str, shelf.Mark]()
        folders = [backup_dir(change.context), change.settings["belay_encryption_backup_dir"], DEFAULT_BACKUP_DIR]
        for folder in unique(map(posixpath.normpath, folders)):
            request = Change("list_backups", parent=folder)
            for found in self._fleet.call_all(dict.fromkeys(change.hosts, request), change.timeout).values():
                marks.update({path: mark for path, mark in found.items() if not marks.get(path)})

        def age(path: str) -> float:
            return marks[path]["taken"] if shelf.is_set(marks[path]) else time_of(posixpath.basename(path)) or 0

        return {path: marks[path] for path in sorted(marks, key=age)}

    def _choices(self) -> str:
        lines = []
        for path, mark in list(self._shelves().items())[-LISTED_BACKUPS:]:
            name = posixpath.basename(path)
            kind = f"from before a {_change_behind(name) or 'change'}" if mark else "damaged"
            if shelf.is_set(mark):
                kind = "proved" if mark.get("proved") else "not proved"
            lines.append(f"\n  {name}  {day(time_of(name) or 0)}, {kind}")
        return (
            "These backups are on the hosts:" + "".join(lines)
            if lines
            else "The hosts have no backup in belay_backup_dir."
        )

    def _path_of(self, wanted: str) -> str:
        if wanted != LATEST and not _change_behind(wanted):
            return wanted
        marks = self._shelves()
        found = [path for path in marks if posixpath.basename(path) == wanted]
        if wanted == LATEST:
            # A damaged one is not passed over in silence. Other clusters may keep theirs in the same folder.
            sets = [path for path, mark in marks.items() if mark.get("kind") == SET or not mark]
            found = [path for path in sets if posixpath.basename(path) in self._recorded] or sets
            newest = {marks[path]["uid"]: posixpath.basename(path) for path in found if marks[path].get("uid")}
            if len(newest) > 1:
                raise Refusal(
                    f"The sets are of {len(newest)} clusters, whose newest are {listed(list(newest.values()))}. "
                    "One may be what an API server made of an empty etcd. Name an id in belay_restore_from."
                )
        if found:
            return found[-1]
        raise Refusal(f"belay_restore_from is {wanted}, and no host has such a backup set. {self._choices()}")

    def find(self, wanted: str | None) -> Source:
        if not wanted:
            raise Refusal(f"Set belay_restore_from to a backup's id or path, or to {LATEST}. {self._choices()}")
        host, colon, path = wanted.partition(":/")
        hosts = self._change.hosts
        if colon and "/" not in host:
            if host not in self._change.context.run.group("all"):
                raise Refusal(f"belay_restore_from names the host {host}, which is not in the inventory.")
            hosts, path = [host], f"/{path}"
        else:
            host, path = "", self._path_of(wanted)
        request = Change("describe_place", path=posixpath.normpath(path))
        replies = self._fleet.call_all(
            dict.fromkeys(hosts if path.startswith("/") else (), request), self._change.timeout
        )
        places = {name: place for name, place in replies.items() if place}
        # Every member has the folder of a migration, and one has its snapshot.
        holders = sorted(places, key=lambda name: not {SNAPSHOT, MANIFEST} & set(places[name]["names"]))
        shown = f"{holders[0]}:{path}" if holders else os.path.abspath(os.path.expanduser(path))
        try:
            if holders:
                return self._opened(shown, holders[0], places[holders[0]])
            if not host and os.path.exists(shown):
                return self._from_controller(shown)
        except Damaged as damage:
            others = (
                f" {listed(holders[1:])} may have a whole copy: name one as in {holders[-1]}:{path}."
                if holders[1:]
                else ""
            )
            raise Refusal(f"The backup {shown} is damaged: {damage}.{others}") from None
        raise Refusal(f"{path} exists neither on {listed(hosts)} nor on the controller. {self._choices()}")

    def _from_controller(self, path: str) -> Source:
        host, folder = self._change.hosts[0], f"{self._workshop.path}/source"
        try:
            place = dict(work_folders.describe_place(_CONTROLLER, path) or {})
            own = Path(place["folder"])
            if {sealed.DATA_FILE, sealed.KEY_FILE} & set(place["names"]) and place["file"] in (None, sealed.DATA_FILE):
                for _batch in sealed.unseal(self._change.context.run, own):  # All of it, before any is sent.
                    pass
                size, batches = sealed.about(own)["size"], sealed.unseal(self._change.context.run, own)
                place["file"] = None
            else:
                paths = list(own.rglob("*")) if _is_a_backup(place) else [own / place["file"]] if place["file"] else []
                names = [str(file.relative_to(own)) for file in paths if file.is_file()]
                if not names:
                    raise _not_a_backup(path)
                size = sum((own / name).stat().st_size for name in names)
                batches = transfer.in_batches(
                    lambda rest, offset: work_folders.read_pieces(_CONTROLLER, str(own), list(rest), offset), names
                )
            room = Change("require_room", folder=self._workshop.path, size=size, purpose="a copy of the backup")
            self._fleet.call(host, room, self._change.timeout)
            self._change.narrator.progress(f"Copying {path} to {host}.")
            transfer.write(self._fleet, [host], folder, batches)
        except OSError as error:
            raise Refusal(f"{error.filename} cannot be read: {error.strerror}.") from None
        copy = self._fleet.call(host, Change("describe_place", path=folder), self._change.timeout)
        return self._opened(path, host, {**copy, "file": place["file"], "modified": place["modified"]})

    def _opened(self, shown: str, host: str, place: Mapping[str, Any]) -> Source:
        folder, names = transfer.Folder(self._fleet, host, place["folder"]), place["names"]
        if not _is_a_backup(place):
            if not place["file"]:
                raise _not_a_backup(shown)
            return Source(
                shown, "a snapshot of etcd", folder, self._snapshots(folder, [place["file"]]), place["modified"]
            )
        if BACKUP_MARK not in names:
            raise Damaged(f"{BACKUP_MARK} is missing")
        texts = folder.read(name for name in (BACKUP_MARK, MANIFEST, ENCRYPTION_CONFIG) if name in names)
        try:
            mark = dict(json.loads(texts[BACKUP_MARK]))
        except (TypeError, ValueError):
            raise Damaged(f"{BACKUP_MARK} is not what belay.k8s writes") from None
        require_known_format(mark, f"{shown}: {BACKUP_MARK}")
        if "kind" in mark or MANIFEST in names or mark.get("id") in self._recorded:
            return self._set(shown, folder, mark, texts)
        if SNAPSHOT not in names:
            raise Refusal(f"{shown} has no {SNAPSHOT}: it holds only files from before a change.")
        more = [snapshot_name(number) for number in range(1, len(names)) if snapshot_name(number) in names]
        return Source(
            shown,
            f"the backup of the {_change_behind(posixpath.basename(shown)) or 'migration'} {mark.get('id')}",
            folder,
            self._snapshots(folder, [SNAPSHOT, *more]),
            time_of(str(mark.get("id"))) or place["modified"],
            encryption_files=[texts[ENCRYPTION_CONFIG]] if ENCRYPTION_CONFIG in texts else [],
        )

    def _snapshots(self, folder: transfer.Folder, names: list[str]) -> dict[str, dict[str, Any]]:
        measured = folder.measure(names)
        for name, file in measured.items():
            if file is None:
                raise Damaged(f"{name} is not a regular file")
            if file["own_hash"] is False:
                raise Damaged(f"{name} does not fit the hash that etcd wrote at its end")
            if file["own_hash"] is None and not self._change.settings["belay_restore_skip_hash_check"]:
                raise Damaged(
                    f"{name} does not end in etcd's hash, so it is cut short or no snapshot. If it is a copy of a "
                    "stopped member's member/snap/db, set belay_restore_skip_hash_check: true"
                )
        return measured

    def _set(self, shown: str, folder: transfer.Folder, mark: shelf.Mark, texts: Mapping[str, bytes]) -> Source:
        if MANIFEST not in texts:
            raise Damaged(f"{MANIFEST} is missing")
        manifest = read_manifest(texts[MANIFEST], mark)
        record = self._recorded.get(manifest.id)
        if record and record.manifest_sha256 != hashlib.sha256(texts[MANIFEST]).hexdigest():
            raise Damaged(f"{MANIFEST} is not the one that the hosts have on record")
        measured = folder.measure(manifest.files)
        if difference := first_difference(manifest.files, measured):
            raise Damaged(difference)
        own = [file_name(host, saved.encryption_path or "") for host, saved in manifest.hosts.items()]
        return Source(
            shown,
            f"the backup set {manifest.id}"
            + ("" if manifest.proved_with else ", which was not proved when it was made"),
            folder,
            {snapshot["file"]: measured[snapshot["file"]] for snapshot in manifest.snapshots},
            manifest.taken,
            manifest,
            unique(folder.read(name for name in [ENCRYPTION_CONFIG, *own] if name in manifest.files).values()),
        )


def _is_a_backup(place: Mapping[str, Any]) -> bool:
    """Tell whether a path leads to one of our folders. Its snapshot stands for all of it."""
    return bool({BACKUP_MARK, MANIFEST} & set(place["names"])) and place["file"] in (
        None,
        SNAPSHOT,
        MANIFEST,
        BACKUP_MARK,
    )


def _not_a_backup(place: str) -> Refusal:
    return Refusal(f"{place} is a folder without {BACKUP_MARK}. For a plain snapshot of etcd, name the file.")
