"""Where the operator's variables are set: the files of the inventory, and the extra vars."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._ansible.private_playbooks import is_encrypted
from ..._ansible.private_stage import Stage

EXTENSIONS = ("", ".yml", ".yaml", ".json")


def shown(path: Path) -> str:
    """Return a path as the operator would type it."""
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


@dataclass(frozen=True, eq=False)
class VariablesFile:
    path: Path
    variables: Mapping[str, Any]
    text: str
    is_encrypted: bool

    def place(self, name: str, after: str = "") -> str:
        """Return the file with the line of a variable: the first from where `after` stands."""
        start = max(self.text.find(after), 0) if after else 0
        setting = re.compile(rf"""(?m)(?:^(?![ \t]*[#;])[^\n]*?[\s{{,"']|^){re.escape(name)}["']?\s*[:=]""")
        top_level = re.search(rf"""(?m)^["']?{re.escape(name)}["']?\s*:""", self.text) if self.variables else None
        found = top_level or setting.search(self.text, self.text.rfind("\n", 0, start) + 1) or setting.search(self.text)
        return f"{shown(self.path)}:{self.text.count(chr(10), 0, found.end()) + 1}" if found else ""


def loaded_for(folder: Path, name: str) -> list[Path]:
    """Return the files that Ansible loads for a group or a host: those of the first spelling that exists."""
    # https://github.com/ansible/ansible/blob/v2.18.0/lib/ansible/parsing/dataloader.py
    first = next((path for ending in EXTENSIONS if (path := folder / f"{name}{ending}").exists()), None)
    return list(_files_in(first)) if first and first.is_dir() else [first] if first else []


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.endswith("~"):
            continue
        if path.is_dir() and not path.suffix:
            yield from _files_in(path)
        elif path.is_file() and path.suffix in EXTENSIONS:
            yield path


class Origins:
    def __init__(self, stage: Stage, sources: Sequence[str], extra_options: Sequence[str], basedir: str) -> None:
        self._stage, self._extra_options = stage, extra_options
        paths = [Path(source) for source in sources if os.path.exists(source)]
        self.folders = list(dict.fromkeys([*(path if path.is_dir() else path.parent for path in paths), Path(basedir)]))
        self._inventories = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
        self.file = functools.cache(self._file)
        self._loaded_for = functools.cache(loaded_for)

    def _file(self, path: Path, has_variables: bool = True) -> VariablesFile:
        try:
            text = self._stage.read_text(str(path))
            loaded = self._stage.load_yaml(path) if has_variables else {}
        except Exception:  # Ansible does not load it either, or it would have stopped.
            return VariablesFile(path, {}, "", False)
        return VariablesFile(path, loaded if isinstance(loaded, dict) else {}, text, is_encrypted(path))

    def inventories(self) -> list[VariablesFile]:
        return [self.file(path, False) for path in self._inventories if path.is_file() and not os.access(path, os.X_OK)]

    def extra_files(self) -> list[VariablesFile]:
        return [self.file(Path(option[1:]).absolute()) for option in self._extra_options if option.startswith("@")]

    def files_for(self, host: str) -> list[VariablesFile]:
        """Return a host's files under group_vars and host_vars, the weakest first."""
        groups = self._stage.groups_by_precedence(host) if self._stage.has_host(host) else []
        paths = []
        for kind, names in (("group_vars", ["all"]), ("group_vars", groups), ("host_vars", [host])):
            for folder in self.folders:
                paths += [path for name in names for path in self._loaded_for(folder / kind, name)]
        return [self.file(path) for path in paths]

    def _source(self, name: str, host: str) -> VariablesFile | None:
        if name in self._stage.extra_variables:
            return next((file for file in self.extra_files()[::-1] if name in file.variables), None)
        inventory = next((file for file in self.inventories()[::-1] if file.place(name)), None)
        strongest = next((file for file in self.files_for(host)[::-1] if name in file.variables), None)
        is_of_group = strongest is not None and "host_vars" not in strongest.path.parts
        return inventory if strongest is None or (is_of_group and self._stage.sets_itself(host, name)) else strongest

    def place(self, name: str, host: str) -> str:
        source = self._source(name, host)
        if source is None:
            return "the extra vars" if name in self._stage.extra_variables else "the inventory"
        return source.place(name, host if self._stage.sets_itself(host, name) else "") or shown(source.path)

    def place_in_inventory(self, name: str) -> str:
        return next(filter(None, (file.place(name) for file in self.inventories())), "")

    def is_encrypted(self, name: str, host: str) -> bool:
        # The value may have come through hostvars, from another host's entry in the inventory.
        if any(file.is_encrypted and file.place(name) for file in self.inventories()):
            return True
        source = self._source(name, host)
        return source is not None and source.is_encrypted
