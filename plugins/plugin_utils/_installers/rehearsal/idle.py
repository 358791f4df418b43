"""Finds the operator's variables and files that do nothing, by what the checkout's own files read."""

from __future__ import annotations

import difflib
import functools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ..._model.rehearsal import IdleVariable, IdleVariables
from ..variables import names_in, structural_key
from .origins import EXTENSIONS, Origins, loaded_for, shown
from .rehearser import Rehearser

READ_FOLDERS = ("roles", "playbooks", "extra_playbooks", "library", "plugins")
_WORD = re.compile(r"[A-Za-z_]\w*")
_OPTIONAL = re.compile(r"(?<![\w.'\"\]])([a-z]\w+)\s*(?:is (?:not )?(?:un)?defined|\|\s*(?:default|d)\s*\()")
_SWITCH_WORDS = frozenset(("enable", "enabled", "use", "deploy", "install"))
# A word is common if so many of the settings have it.
COMMON = 8
_SYNONYMS = {"kubernetes": "kube", "k8s": "kube"}
# Any other ending, such as .bak or .disabled, says that the file is not meant to be loaded.
_MISTAKEN_ENDING = re.compile(r"(?i)\.(ya?ml|json|yam|ym|yal|yalm|ylm|yamll?|ymll|txt|ini|conf|cfg|vars)")


def _is_one_slip(name: str, other: str) -> bool:
    """Tell whether one letter is added, left out or changed, or two are swapped. Digits are chosen on purpose."""
    start = next(
        (index for index, pair in enumerate(zip(name, other)) if pair[0] != pair[1]), min(len(name), len(other))
    )
    own, rest = name[start:], other[start:]
    if own[:1].isdigit() or rest[:1].isdigit():
        return False
    is_swap = own[:2] == rest[:2][::-1] and own[2:] == rest[2:]
    return own[1:] == rest or own == rest[1:] or own[1:] == rest[1:] or is_swap


@functools.cache
def _meaning(name: str) -> tuple[str, ...]:
    words = (_SYNONYMS.get(word, word) for word in name.lower().split("_"))
    return tuple(sorted(word for word in words if word and word not in _SWITCH_WORDS))


def _changes_a_product(name: str, choice: str, uses: Counter[str]) -> bool:
    """Tell whether a slip is in a short, rare word such as yq or gcr, where another letter means another thing."""
    return any(len(word) <= 4 and uses[word] < COMMON for word in set(choice.split("_")) - set(name.split("_")))


def closest(name: str, choices: Collection[str], is_switch: bool = False) -> str | None:
    """Return the variable that a name is a misspelling of. One that only sounds related is the operator's own."""
    letters, meaning, words = name.lower().replace("_", ""), _meaning(name), name.split("_")
    uses = Counter(word for choice in choices for word in choice.split("_"))
    alike = []
    for choice in choices:
        other = choice.replace("_", "")
        if other == letters:  # kubeconfig is a word of its own, and no way to write kube_config.
            is_alike = len(words) > choice.count("_") or not all(uses[word] for word in words)
        elif _is_one_slip(letters, other):
            is_alike = len(choices) < COMMON or not _changes_a_product(name, choice, uses)
        else:
            has_same_words = len(meaning) > 1 - is_switch and _meaning(choice) == meaning
            is_alike = has_same_words and (is_switch or _SWITCH_WORDS.isdisjoint(words))
        if is_alike:
            alike.append(choice)
    return next(iter(difflib.get_close_matches(name, alike, 1, 0)), None)


class _Search:
    def __init__(self, rehearser: Rehearser, hosts: Sequence[str], reported: Collection[str]) -> None:
        self._stage, self._script, self._hosts, self._reported = rehearser.stage, rehearser.script, hosts, reported
        self._origins: Origins = rehearser.origins
        self._given = {host: self._stage.variables(None, host) for host in hosts}

    # What the checkout reads.

    @cached_property
    def _texts(self) -> list[str]:
        checkout = self._script.checkout
        paths = [
            path for folder in READ_FOLDERS for path in (checkout / folder).rglob("*") if "molecule" not in path.parts
        ]
        paths += [*checkout.glob("*.y*ml"), *self._script.playbooks]
        return [path.read_text("utf-8", "replace") for path in paths if path.is_file() and path.suffix != ".md"]

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        paths = sorted(self._script.checkout.glob("roles/**/defaults/**/*.y*ml"))
        return {str(name): value for path in paths for name, value in self._origins.file(path).variables.items()}

    @cached_property
    def _sample(self) -> dict[str, Any]:
        """Return what Kubespray's sample inventory sets, unless that is the very inventory in use."""
        folder = self._script.checkout / "inventory" / "sample"
        paths = [] if folder in self._origins.folders else sorted(folder.glob("group_vars/**/*.y*ml"))
        return {str(name): value for path in paths for name, value in self._origins.file(path).variables.items()}

    @cached_property
    def _words(self) -> set[str]:
        return {word for text in self._texts for word in _WORD.findall(text)}

    @cached_property
    def _settings(self) -> set[str]:
        """Return the variables that an operator may set: those with a default, and those that may be undefined."""
        return {*self._defaults, *(name for text in self._texts for name in _OPTIONAL.findall(text))}

    # The four kinds.

    def misspelt(self) -> Iterator[IdleVariable]:
        owners = {str(name): host for host in reversed(self._hosts) for name in self._given[host]}
        unread = [name for name in owners.keys() - self._words if name not in self._sample and _WORD.fullmatch(name)]
        unread = [name for name in unread if not name.startswith(("ansible_", "belay_", "inventory_"))]
        values = {id(value): value for given in self._given.values() for value in given.values()} if unread else {}
        used_by_operator = names_in(list(values.values()))
        for name in sorted(set(unread) - used_by_operator - set(self._reported)):
            # A single word is anybody's, unless it is given to this very run.
            if len(name) < 5 or ("_" not in name and len(name) < 9 and name not in self._stage.extra_variables):
                continue
            value = self._given[owners[name]][name]
            is_switch = isinstance(value, (bool, str)) and str(value).lower() in ("true", "false")
            if meant := closest(name, self._settings, is_switch):
                yield IdleVariable(name, self._origins.place(name, owners[name]), meant)

    def _definitions(self, host: str) -> Iterator[tuple[Any, Mapping[str, Any]]]:
        """Yield each file or group of the inventory that has variables for a host, with those."""
        for group in ("all", *self._stage.groups_by_precedence(host)):
            yield group, self._stage.of_group(group)
        for file in self._origins.files_for(host):
            yield file, file.variables

    def overridden(self) -> Iterator[IdleVariable]:
        losing: dict[tuple[Any, str], str | None] = {}
        for host in self._hosts:
            for source, variables in self._definitions(host):
                for name in variables.keys() & self._settings:
                    if name in self._stage.extra_variables:
                        continue
                    value, winner = variables[name], self._given[host].get(name)
                    loses = value is not winner and not isinstance(value, dict) and _differs(value, winner)
                    losing[source, name] = (losing.get((source, name), host) and host) if loses else None
        for (source, name), loser in losing.items():
            value = self._stage.of_group(source)[name] if isinstance(source, str) else source.variables[name]
            usual = [table[name] for table in (self._defaults, self._sample) if name in table]
            # A value that was left as Kubespray has it is meant to be overridden.
            if loser and all(_differs(value, one) for one in usual):
                place = self._origins.place_in_inventory(name) if isinstance(source, str) else source.place(name)
                # A vaulted value is not opened, so it differs even from itself.
                if (winning := self._origins.place(name, loser)) != place:
                    yield IdleVariable(name, place, winning)

    def unloaded_files(self) -> Iterator[IdleVariable]:
        groups = self._stage.groups()
        for folder in self._origins.folders:
            for kind, names in (("group_vars", groups), ("host_vars", groups["all"])):
                yield from self._unloaded_in(folder / kind, names)
                for path in folder.iterdir():
                    is_misnamed = path.name != kind and closest(path.name.replace("-", "_"), [kind])
                    if is_misnamed and path.is_dir() and any(map(self._has_settings, path.rglob("*"))):
                        yield IdleVariable(f"{path.name}/", shown(path), f"{shown(folder / kind)}/")

    def _unloaded_in(self, folder: Path, names: Collection[str]) -> Iterator[IdleVariable]:
        for entry in sorted(folder.glob("*")):
            name = entry.name if entry.name in names else entry.stem
            if name not in names:
                yield from self._misnamed(entry, names)
                continue
            if entry.name != name and not _MISTAKEN_ENDING.fullmatch(entry.suffix):  # A folder such as all.bak.
                continue
            loaded = loaded_for(folder, name)
            for path in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
                is_meant = not path.suffix or _MISTAKEN_ENDING.fullmatch(path.suffix)
                is_put_away = any("." in part for part in path.relative_to(folder).parts[1:-1])
                if path not in loaded and is_meant and not is_put_away and self._has_settings(path):
                    yield IdleVariable(f"{folder.name}/{path.relative_to(folder)}", shown(path), _instead(path, loaded))

    def _misnamed(self, entry: Path, names: Collection[str]) -> Iterator[IdleVariable]:
        """A file for no group or host may be for one of another inventory, unless its name is nearly that of one."""
        has_ending = entry.is_file() and entry.suffix in EXTENSIONS
        name, ending = (entry.stem, entry.suffix) if has_ending else (entry.name, "")
        spelling = name.lower().replace("-", "_")
        for meant in names:
            own = meant.lower().replace("-", "_")
            is_near = spelling in (own, f"{own}s", own.removesuffix("s"), own.replace("_", ""), own.partition(".")[0])
            if is_near and any(map(self._has_settings, entry.rglob("*") if entry.is_dir() else [entry])):
                yield IdleVariable(
                    f"{entry.parent.name}/{entry.name}", shown(entry), shown(entry.parent / f"{meant}{ending}")
                )
                return

    def _has_settings(self, path: Path) -> bool:
        is_visible = path.is_file() and not path.name.startswith(".")
        return is_visible and not self._settings.isdisjoint(self._origins.file(path).variables)

    def yaml_in_ini(self) -> Iterator[IdleVariable]:
        """The INI plugin splits such a line at its first equals sign, and takes all before that for a name."""
        names = {str(name) for given in self._given.values() for name in given}
        for meant in sorted({found[1] for name in names if (found := re.match(r"(\w+)\s*:", name))}):
            if place := self._origins.place_in_inventory(meant):
                yield IdleVariable(meant, place, meant)


def _differs(one: Any, other: Any) -> bool:
    """An INI file has texts where YAML has numbers and booleans."""
    if isinstance(one, (str, int, float)) and isinstance(other, (str, int, float)):
        return str(one).lower() != str(other).lower()
    return structural_key(one) != structural_key(other)


def _instead(path: Path, loaded: Sequence[Path]) -> str:
    if path.suffix not in EXTENSIONS:
        return shown(path.with_suffix(".yml"))
    if not loaded:
        return shown(path.with_suffix("") / path.name)
    return shown(loaded[0]) if loaded[0].parent == path.parent else f"{shown(loaded[0].parent)}/"


def find_idle(
    rehearser: Rehearser, hosts: Sequence[str], groups: Mapping[str, Sequence[str]], reported: Collection[str]
) -> IdleVariables:
    """`groups` are those that the run makes, and `reported` the names that other checks speak for."""
    stage = rehearser.stage
    with stage.entered():
        stage.reset_inventory()
        stage.loader.set_basedir(rehearser.script.basedir)
        for group, members in groups.items():
            for host in members:
                stage.add_host(host, [group], [], {})
        stage.reconcile()
        search = _Search(rehearser, hosts, reported)
        kinds = (search.misspelt(), search.overridden(), search.unloaded_files(), search.yaml_in_ini())
        return IdleVariables(*map(list, kinds))
