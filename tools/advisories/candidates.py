"""What upstream has changed or written that may tell of a defect, and what was decided about each."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from .clone import git

DECISIONS = Path(__file__).parents[2] / "tests/advisories/decisions"
OUTCOMES = ("advisory", "check", "no_effect", "no_condition")
_CHANGED_LINE = re.compile(r"(?m)^[-+](?!\+\+ |-- )(.*)")
_WARNING = re.compile(
    r"(?i)\b(warning|caution|important|known issues?|must|you need to|(is|are) required|requires?|not supported|"
    r"unsupported|incompatible|(does|do|will) not work|won't work|break(s|ing)?)\b"
)


@dataclass(frozen=True)
class Candidate:
    # The start of a commit's hash, or a word for its kind and a number or a hash.
    key: str
    # The first release that has it.
    release: str
    title: str
    # The backports of a commit.
    copies: tuple[str, ...] = ()


def changed_lines(patch: str) -> list[str]:
    return _CHANGED_LINE.findall(patch)


def is_warning(line: str) -> bool:
    return bool(_WARNING.search(line))


def key_of_text(kind: str, text: str) -> str:
    """Return a key that stays the same when only the links, numbers or punctuation of the text change."""
    words = re.sub(r"\(\S*\)|[\W\d]", "", text).lower()
    return f"{kind}-{hashlib.sha256(words.encode()).hexdigest()[:8]}"


def each_once(candidates: Iterable[Candidate]) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for candidate in candidates:
        found.setdefault(candidate.key, candidate)
    return list(found.values())


def _subject(title: str) -> str:
    """Return a subject without what a backport or a merge adds to it."""
    return re.sub(r"\[[^\]]*\d\.\d+[^\]]*\]|\(#\d+\)|\W", "", title).lower()


class History:
    """Collects the commits of a clone whose patches matter. A backport counts as its original."""

    def __init__(self, clone: Path, matters: Callable[[str], bool] = bool, paths: Iterable[str] = ()) -> None:
        self._clone, self._matters, self._paths = clone, matters, tuple(paths)
        self._found: dict[str, Candidate] = {}
        self._originals: dict[str, str] = {}

    @property
    def candidates(self) -> list[Candidate]:
        return list(self._found.values())

    def add(self, span: str, release: str, *, has_backports: bool) -> None:
        for candidate, marks in self._commits(span, release):
            keys = [self._originals[mark] for mark in marks if mark in self._originals]
            if keys and has_backports:
                original = self._found[min(keys)]
                self._found[original.key] = replace(
                    original, copies=(*original.copies, f"{candidate.key} in {release}")
                )
            else:
                self._found[candidate.key] = candidate
                self._originals.update(dict.fromkeys(marks, candidate.key))

    def _commits(self, span: str, release: str) -> Iterator[tuple[Candidate, set[str]]]:
        """Yield each commit that matters, with all that a backport may have in common with its original."""
        options = ["--reverse", "--no-merges", "--patch", "--unified=0", "--format=%x00%H%n%s%n%b%x01"]
        for entry in git(self._clone, "log", *options, span, "--", *self._paths).split("\0")[1:]:
            message, _mark, patch = entry.partition("\x01")
            commit, title, body = message.split("\n", 2)
            if self._matters(patch):
                changed = "".join(changed_lines(patch))
                marks = {commit, _subject(title), changed or commit, *re.findall(r"#\d+(?=\))", title)}
                picked_from = re.findall(r"picked from commit (\w{40})", body)
                yield Candidate(commit[:9], release, title), marks | {*picked_from}


def decisions() -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for path in sorted(DECISIONS.glob("*.yml")):
        # Read as text, since a hash may look like a number.
        found.update(yaml.load(path.read_bytes(), yaml.CBaseLoader) or {})
    return found


def outcome_of(decision: dict[str, str]) -> str:
    (outcome,) = (name for name in OUTCOMES if name in decision)
    return outcome
