"""Finds the installer's playbook among those on the command line and those that they import."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .._ansible.ansible_private import AnsibleRun, command_line_option
from .._base.errors import Refusal
from .._model.operation import Tags
from .kubespray.source import checkout_holding, installed_collection

COLLECTION = "kubernetes_sigs.kubespray."
# In the order of how much they change on a control plane: of several, the first is judged.
OPERATIONS = {
    "upgrade_cluster": "upgrade",
    "upgrade_only_k8s": "upgrade",
    "recover_control_plane": "recover",
    "cluster": "cluster",
    "scale": "scale",
    "remove_node": "remove_node",
    "reset": "reset",
}
IMPORTS = ("import_playbook", "ansible.builtin.import_playbook", "ansible.legacy.import_playbook")
MAX_IMPORT_DEPTH = 10


@dataclass(frozen=True)
class Imported:
    """What a playbook inherits from the imports that lead to it."""

    variables: dict[str, Any] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    conditional: bool = False

    def through(self, play: dict[str, Any]) -> Imported:
        tags = play.get("tags") or []
        tags = [str(tag).strip() for tag in (tags if isinstance(tags, list) else str(tags).split(","))]
        variables = {**self.variables, **(play.get("vars") or {})}
        return Imported(variables, (*self.tags, *tags), self.conditional or "when" in play)


@dataclass(frozen=True)
class InstallerPlaybook:
    name: str
    operation: str
    imported: Imported
    checkout: Path | None = None
    path: Path | None = None


def _imports(run: AnsibleRun, path: Path, inherited: Imported) -> Iterator[tuple[str, Imported]]:
    plays = run.load_yaml(path) if path.is_file() else None
    for play in plays if isinstance(plays, list) else []:
        for target in [play[keyword] for keyword in IMPORTS if isinstance(play, dict) and keyword in play]:
            imported = inherited.through(play)
            variables = {"playbook_dir": str(path.parent), **imported.variables, **run.extra_variables}
            with contextlib.suppress(Exception):  # Its last part may still name the operation.
                target = run.template(target, variables)
            yield str(target), imported


def _search(run: AnsibleRun, name: str, folder: Path, imported: Imported, depth: int) -> list[InstallerPlaybook]:
    if name.startswith(COLLECTION):
        operation = OPERATIONS.get(name.removeprefix(COLLECTION).removesuffix(".yml"))
        collection = installed_collection(run.collection_paths)
        return [InstallerPlaybook(name, operation, imported, collection)] if operation else []
    path = Path(os.path.abspath(folder / os.path.expanduser(name)))
    operation, checkout = OPERATIONS.get(path.stem.replace("-", "_")), checkout_holding(path)
    found = []
    if not (operation and checkout) and depth < MAX_IMPORT_DEPTH:
        for target, passed in _imports(run, path, imported):
            found += _search(run, target, path.parent, passed, depth + 1)
    if operation and not found:
        return [InstallerPlaybook(path.name, operation, imported, checkout, path)]
    return found


def _not_left_out(found: Sequence[InstallerPlaybook], tags: Tags) -> list[InstallerPlaybook]:
    # Any tag but those of the imports may be one of Kubespray's own, which selects tasks in every playbook.
    of_imports = {"all", "tagged", *(tag for playbook in found for tag in playbook.imported.tags)}
    inner = [tag for tag in tags.only if tag not in of_imports]
    tags_of = [replace(tags, inherited=playbook.imported.tags) for playbook in found]
    return [playbook for playbook, own in zip(found, tags_of) if any(map(own.select, ["", *inner]))]


def playbook_path(run: AnsibleRun, name: str, checkout: Path | None = None) -> Path:
    """Return the file of a playbook. With a checkout, it is one that the operator has named, and it must exist."""
    collection = installed_collection(run.collection_paths) if name.startswith(COLLECTION) else None
    if collection:
        return collection / "playbooks" / f"{name.removeprefix(COLLECTION).removesuffix('.yml')}.yml"
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if checkout and not path.is_file():
        if not (checkout / name).is_file():
            raise Refusal(f"belay_playbook is {name}, which is neither in the working folder nor in {checkout}.")
        return checkout / name
    return path


def installer_playbooks(
    run: AnsibleRun, stated: str | None = None, checkout: str | None = None
) -> list[InstallerPlaybook]:
    """Return the installer's playbooks. Those that the tags leave out must not be judged in place of one that runs."""
    names, folder = [stated] if stated else run.playbooks, Path.cwd()
    if stated and checkout and not (folder / stated).is_file() and Path(checkout, stated).is_file():
        folder = Path(checkout)
    found = [playbook for name in names for playbook in _search(run, name, folder, Imported(), 0)]
    tags = Tags(tuple(command_line_option("tags") or ["all"]), tuple(command_line_option("skip_tags") or []))
    return _not_left_out(found, tags) or found


def main_playbook(found: Sequence[InstallerPlaybook]) -> InstallerPlaybook | None:
    return min(found, key=lambda playbook: list(OPERATIONS.values()).index(playbook.operation), default=None)


def outcome_of(found: Sequence[InstallerPlaybook]) -> str:
    """Return the operation whose result remains. A reset undoes those before it, and is undone by those after it."""
    resets = [index for index, book in enumerate(found) if book.operation == "reset" and not book.imported.conditional]
    playbook = main_playbook(found[max(resets, default=0) :])
    return playbook.operation if playbook else ""


def sure_to_run_before(found: Sequence[InstallerPlaybook], tags: Tags) -> list[InstallerPlaybook]:
    """Return those in front of the main playbook that no condition or tag may skip."""
    main = main_playbook(found)
    earlier = found[: found.index(main)] if main and tags == Tags() else []
    return [book for book in earlier if not book.imported.conditional and "never" not in book.imported.tags]
