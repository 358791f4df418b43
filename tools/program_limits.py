"""Finds the choices and ranges of single values, in the programs' help and by asking the programs themselves.

Each question has one fault that is always there, so a program only ever validates its configuration, and never starts.
"""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FAR = 2**31 - 2
_CHOICES = re.compile(
    r"(?:Known (?:formats|modes) are|Possible values:|Permitted formats:|(?:Valid|Supported) (?:options|values) are"
    r"|Comma-delimited list of:) (.*?)(?:\.? \(|\.\s|\.?$)"
)
_IN_BRACKETS = re.compile(r'\(((?:[\w-]+, ){2,}[\w-]+)\).*\(default "([\w-]+)"\)')
# The runtime's answer wins over the first, the second is for names.yml, and a file wins over the third.
_LEFT_OUT = ("cgroup-driver", "admission-control", "leader-elect-resource-lock")


def run_isolated(*argv: str | Path) -> subprocess.CompletedProcess[str]:
    """Run a program with no network, and with none of this machine's sockets under /run."""
    isolated = ["unshare", "--net", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs /run && exec "$@"', "sh", *argv]
    return subprocess.run(isolated, capture_output=True, text=True, check=False, timeout=300)


def choices_in_help(text: str) -> Iterator[tuple[str, bool, list[str]]]:
    """Yield each flag whose help lists its values, whether it takes several, and those values."""
    for flag, kind, description in re.findall(r"(?m)^ +--([\w-]+) (strings?) +(.*)", text):
        found = _CHOICES.search(re.sub(r" \(gated by \w+\)", "", description))
        # Words in brackets may be mere examples, unless the default is among them.
        if not found and (listing := _IN_BRACKETS.search(description)) and listing[2] in listing[1].split(", "):
            found = listing
        if found and flag not in _LEFT_OUT and "cipher" not in flag:
            yield (
                flag,
                kind == "strings",
                [word for word in re.findall(r"[\w-]+", found[1]) if word not in ("and", "or")],
            )


@dataclass(frozen=True)
class Asked:
    program: Path
    # The file's fixed content. None for a program that is asked about its flags.
    document: Mapping[str, Any] | None
    arguments: tuple[str, ...]
    # What it says of the fault that is always there.
    usual_complaint: str

    def _output(self, values: Mapping[str, Any], folder: str) -> str:
        arguments = [word.format(folder) for word in self.arguments]
        if self.document is None:
            arguments += [f"--{flag}={value}" for flag, value in values.items()]
        else:
            document = json.loads(json.dumps(self.document))
            for path, value in values.items():
                *holders, key = path.split(".")
                holder = document
                for name in holders:
                    holder = holder.setdefault(name, {})
                holder[key] = value
            Path(folder, "config").write_text(json.dumps(document))
            arguments.append(f"--config={folder}/config")
        done = run_isolated(self.program, *arguments)
        return done.stderr.replace('\\"', '"')

    def prove_that_it_refuses(self, folder: str) -> None:
        if self.usual_complaint not in self._output({}, folder):
            raise SystemExit(f"{self.program} no longer refuses the fault that keeps it from starting.")

    def complaints(self, values: Mapping[str, Any], known: Collection[str], folder: str) -> dict[str, str]:
        """Return what it has against each of these values alone. A complaint that names two is a rule between them."""
        output = self._output(values, folder)
        report = next((line for line in output.splitlines() if self.usual_complaint in line), None)
        if report is None:  # One of them has ended it before its validation.
            names = list(values)
            halves = [names[::2], names[1::2]] if len(names) > 1 else []
            parts = (self.complaints({name: values[name] for name in half}, known, folder) for half in halves)
            return {name: text for part in parts for name, text in part.items()} if halves else {names[0]: ""}
        found: dict[str, str] = {}
        for complaint in re.split(r", (?=invalid |--|[\w.\[\]]+: )", report):
            words = set(re.findall(r"\w[\w-]*", complaint.lower()))
            named = [name for name in known if name.rpartition(".")[2].lower() in words]
            if (
                len(named) == 1
                and named[0] in values
                and not re.search(r"(?i)feature ?gate|unless|when|\bif\b", complaint)
            ):
                found[named[0]] = f"{found.get(named[0], '')} {complaint}"
        return found


def _range(refused: Mapping[int, bool], unit: str) -> str | None:
    """A bound counts only where the value next to it was refused."""
    taken = sorted(value for value, is_refused in refused.items() if not is_refused)
    if not taken:
        return None
    ends = ((taken[0], -1), (taken[-1], 1))
    low, high = (f"{bound}{unit}" if refused.get(bound + step) else "" for bound, step in ends)
    # One value between two that are refused shows a rule of another kind, such as for multiples.
    return f"{low}..{high}" if low != high else None


def ranges(asked: Asked, kinds: Mapping[str, str]) -> dict[str, str]:
    """Return the range of each whole number and duration that has one. `kinds` has the types of the settings."""
    units = {name: "s" if kind == "duration" else "" for name, kind in kinds.items() if re.match("int|duration", kind)}
    refused: dict[str, dict[int, bool]] = {name: {} for name in units}
    with tempfile.TemporaryDirectory() as folder:
        asked.prove_that_it_refuses(folder)

        def ask(numbers: Mapping[str, int]) -> dict[str, str]:
            return asked.complaints({name: f"{n}s" if units[name] else n for name, n in numbers.items()}, units, folder)

        # The numbers that a complaint quotes are tried, and those beside them.
        pending: dict[str, set[int]] = {}
        for extreme in (-FAR, FAR):
            for name, complaint in ask(dict.fromkeys(units, extreme)).items():
                quoted = {int(number) for number in re.findall(r"(?<![\w.])-?\d{1,7}(?![\d.]|[hm]\d)", complaint)}
                near = {number + step for number in (*quoted, 0, 1) for step in (-1, 0, 1)}
                pending.setdefault(name, set()).update(near if complaint else ())
        while numbers := {name: own.pop() for name, own in pending.items() if own}:
            complaints = ask(numbers)
            for name, number in numbers.items():
                refused[name][number] = name in complaints
    return {name: rule for name in units if (rule := _range(refused[name], units[name]))}


def choices(asked: Asked, kinds: Mapping[str, str]) -> dict[str, str]:
    """Return the choices of each text for which the program's complaint lists them."""
    words = {name: "word" for name, kind in kinds.items() if kind == "string" and name not in (asked.document or ())}
    with tempfile.TemporaryDirectory() as folder:
        asked.prove_that_it_refuses(folder)
        complaints = asked.complaints(words, words, folder)
    lists = {name: re.search(r"(?:one of|supported values):? (.*)", text) for name, text in complaints.items()}
    return {name: "|".join(re.findall(r'"([\w-]+)"', found[1])) for name, found in lists.items() if found}
