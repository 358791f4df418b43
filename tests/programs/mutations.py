"""Draws edits of valid settings, as operators get them wrong, and has the guard and the real program judge each."""

from __future__ import annotations

import copy
import random
import re
from dataclasses import dataclass

from plugins.plugin_utils._kube.config.containerd import toml_defects
from plugins.plugin_utils._kube.config.documents import documents_in
from plugins.plugin_utils._kube.config.files import document_defects, reader_of
from plugins.plugin_utils._kube.config.flags import flag_defects
from tests.lab import binaries

from .asking import SETTINGS, file_of, flags_of, for_the_host, program_host

MINOR = int(binaries.DEFAULT_KUBERNETES.split(".")[1])
# These only let the program run here.
KEPT = ("apiVersion", "kind", "kubeconfig", "kubernetesVersion")


def edits_of(value) -> list:
    """Return other values, of which some are valid."""
    if isinstance(value, bool):
        return [not value, "maybe", "true", 1]
    if isinstance(value, int):
        return [-1, 0, 1, value + 1, value * 10 + 7, 2**40, f"{value}Mi", f"{value}", value + 0.5, "many"]
    found = ["", "word", value.lower(), value.upper(), value[:-1], f"{value},{value}", f"-{value}", f"{value}B", 5]
    if number := re.search(r"\d+(?=\D*$)", value):
        for other in ("0", "1", "8", str(int(number[0]) * 100 + 7), f"{number[0]}.5"):
            found.append(value[: number.start()] + other + value[number.end() :])
        found += [re.sub(r"[a-zA-Z%]+$", unit, value) for unit in ("", "d", "MB")]
    found += [
        value.replace("https:", "http:"),
        value.replace("://", ""),
        value.replace(",", ", "),
        value.partition("/")[0],
    ]
    return [one for one in dict.fromkeys(found) if one != value]


def leaves(data, path=()):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(value, (dict, list)):
            yield from leaves(value, (*path, key))
        elif key not in KEPT:
            yield (*path, key), value


@dataclass
class Case:
    settings: dict
    edit: str = "no edit"
    refusal: str = ""

    @property
    def program(self) -> str:
        return self.settings["program"]

    def objections(self) -> list[str]:
        """Return what the guard has against it."""
        flags = {name: value for name, value in flags_of(self.settings).items() if value or self.program != "etcd"}
        defects = flag_defects(self.program, flags) if flags else []
        if "toml" in self.settings:
            defects += toml_defects(file_of(self.settings))
        for document in documents_in(file_of(self.settings)) if "file" in self.settings else ():
            defects += document_defects(document, reader_of(document), MINOR)
        return [f"{defect.path} {defect.problem}" for defect in defects if not defect.is_ignored]


def every_edit(program: str):
    for settings in (own for own in SETTINGS.values() if own["program"] == program):
        for path, value in leaves({part: settings[part] for part in ("file", "flags", "toml") if part in settings}):
            for other in edits_of(value):
                edited = copy.deepcopy(settings)
                holder = edited
                for key in path[:-1]:
                    holder = holder[key]
                holder[path[-1]] = other
                yield Case(edited, f"{'.'.join(map(str, path[1:]))} = {other!r}")


def draw(seed: int, count: int, programs) -> list[Case]:
    """Return the valid settings of each program, and so many edits of them."""
    cases = [Case(own) for own in SETTINGS.values() if own["program"] in programs]
    for program in programs:
        edits = list(every_edit(program))
        cases += random.Random(f"{seed} {program}").sample(edits, min(count, len(edits)))
    return cases


PROGRAMS = list(dict.fromkeys(own["program"] for own in SETTINGS.values()))


def ask_the_programs(cases: list[Case]) -> None:
    """Fill in each case's refusal."""
    with program_host() as host:
        host.start_servers()
        for number, case in enumerate(cases):
            case.refusal = host.ask(for_the_host(case.settings, number))
