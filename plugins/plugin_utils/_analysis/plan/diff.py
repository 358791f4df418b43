"""The difference between a host's file and its new content, with the secrets of both hidden."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass

from ..._base.secrecy import HIDDEN, holds_a_secret, safe_text
from ..._base.text import HOLE
from ..._model.rehearsal import WrittenText

CHANGED = f"{HIDDEN} (changed)"
NOT_SAVED = "(not in the snapshot)"
# Only a plain name is kept of a hidden line: base64 also has letters before an equals sign.
_KEY = re.compile(r"\s*(?:- )?(?:[A-Za-z_][A-Za-z_.-]{0,40}(?:: | = )|[A-Z][A-Z_]{3,40}=)(?=[^=\s])|\s*")
# No variable tells whether a line that goes is a secret, so it is hidden if it looks like one.
_ENCODED = re.compile(
    r"(?<![\w+/-])(?:(?=[\w+/-]*[a-z])(?=[\w+/-]*[A-Z])(?=[\w+/-]*\d)[\w+/-]{16,}|[A-Za-z0-9+/]{6,}={1,2}(?![^\s\"',])"
    r"|(?<!sha256:)[0-9a-f]{32,})|^\W*(?i:auth|authorization)\W+\S"
)


@dataclass(frozen=True)
class FileDiff:
    # Empty if all that is known of both sides is the same.
    unified: str
    # The lines of the new content that differ. An empty range is a place where lines go.
    changed_lines: list[range]
    has_holes: bool


def _hidden(line: str, mark: str = HIDDEN) -> str:
    key = _KEY.match(line)
    return f"{key[0] if key else ''}{mark}\n"


def _is_safe(file: WrittenText, number: int, line: str) -> bool:
    return not file.is_secret(number) and safe_text(line) == line


def _may_be_secret(lines: list[str], number: int, is_secret_file: bool) -> bool:
    line = lines[number]
    named = re.search(r"\bname: *\W?([\w.-]+)", lines[number - 1]) if number and "value:" in line else None
    return (
        is_secret_file
        or safe_text(line) != line
        or bool(_ENCODED.search(line) or (named and holds_a_secret(named[1], "x")))
    )


def _fitting(line: str, old: list[str]) -> str:
    """Return the old line that a new one with holes may come to, or else the line itself."""
    if HOLE not in line or line.strip() == HOLE:
        return line
    pattern = re.compile(".*".join(map(re.escape, line.split(HOLE))))
    return next((one for one in old if pattern.fullmatch(one)), line)


def _unified(path: str, old: list[str] | None, new: list[str]) -> str:
    lines = difflib.unified_diff(old or [], new, "/dev/null" if old is None else path, path)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def file_diff(path: str, present: str | None, file: WrittenText) -> FileDiff:
    """`present` is None where the host has no such file. From a snapshot, it has a hole for each line left out."""
    old, new = _lines(present or ""), _lines(file.text)
    is_secret_file = bool(re.search(r"(?m)^kind: *Secret\b", present or ""))
    shown_old, shown_new, changed = [], [], []
    matcher = difflib.SequenceMatcher(None, old, [_fitting(line, old) for line in new], autojunk=False)
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        gone, coming = range(old_start, old_end), range(start, end)
        is_safe = {number: _is_safe(file, number, new[number]) for number in coming}
        shown = [new[number] if is_safe[number] else _hidden(new[number]) for number in coming]
        is_open = bool(coming) and all(new[number].strip() == HOLE for number in coming)
        is_unsaved = all(old[number].strip() == HOLE for number in gone) and len(gone) == len(coming)
        if (
            kind == "equal"
            or (is_open and present is not None)
            or (is_unsaved and all(HOLE in new[n] or not is_safe[n] for n in coming))
        ):
            shown_old += shown
        else:
            changed.append(coming)
            for number in gone:
                is_hidden = (
                    not all(is_safe.values()) or HOLE in "".join(shown) or _may_be_secret(old, number, is_secret_file)
                )
                shown_old.append(
                    f"{NOT_SAVED}\n" if HOLE in old[number] else _hidden(old[number]) if is_hidden else old[number]
                )
            if gone:
                shown = [new[number] if is_safe[number] else _hidden(new[number], CHANGED) for number in coming]
        shown_new += shown
    unified = _unified(path, None if present is None else shown_old, shown_new) if changed else ""
    return FileDiff(unified, changed, HOLE in file.text + (present or ""))


def saved_text(present: str, file: WrittenText | None) -> str | None:
    """Return what a snapshot may hold of a host's file: the lines that the run writes too, and not from a secret."""
    new = _lines(file.text) if file else []
    safe = {line for number, line in enumerate(new) if file and _is_safe(file, number, line)}
    text = "".join(line if line in safe else f"{HOLE}\n" for line in _lines(present))
    return text if safe_text(text) == text else None
