"""What a check is. To add one, put a file in a family's folder beside this one: nothing else lists them."""

from __future__ import annotations

import enum
import fnmatch
import importlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from .._base.errors import Refusal, Unknown, nearest
from ..snapshot.snapshot import Need, Snapshot


class Severity(str, enum.Enum):
    ERROR = "error"  # The run will fail, lose data, or leave something broken.
    WARNING = "warning"  # A risk.
    INFO = "info"


@dataclass(frozen=True)
class Finding:
    """About one subject, such as a host. Findings that differ only in their subject are reported as one.

    In `fix`, lines that start with spaces are for pasting, and are never wrapped.
    """

    severity: Severity
    subject: str
    message: str
    evidence: Sequence[str]
    fix: str
    # Whether each item of the evidence leads to the next.
    chained: bool = False

    @property
    def is_chain(self) -> bool:
        return len(self.evidence) > 1 and (self.chained or any(item.startswith("so ") for item in self.evidence))


class NotApplicable(Exception):
    """Raised by a check that has nothing to judge, with the reason."""


Judge = Callable[[Snapshot], Iterable[Union[Finding, Unknown]]]


@dataclass(frozen=True)
class Check:
    id: str
    summary: str
    judge: Judge
    needs: tuple[Need, ...]
    uses: tuple[Need, ...]
    stages: tuple[str, ...]
    blocks_when_unknown: Callable[[Snapshot], bool]


_registered: dict[str, Check] = {}


def check(
    check_id: str,
    summary: str,
    *,
    needs: Sequence[Need] = (),
    uses: Sequence[Need] = (),
    stages: Sequence[str] = ("preflight", "verify"),
    blocks_when_unknown: Callable[[Snapshot], bool] = lambda snapshot: False,
) -> Callable[[Judge], Judge]:
    """Declare a check: a pure function that yields findings, and an Unknown for what it cannot decide.

    It judges whatever was read. A gap in what it `needs` keeps it from passing; one in what it `uses` does not.
    """

    def register(judge: Judge) -> Judge:
        _registered[check_id] = Check(
            check_id, summary, judge, tuple(needs), tuple(uses), tuple(stages), blocks_when_unknown
        )
        return judge

    return register


def all_checks() -> list[Check]:
    """Import every family's files, and return the checks that they declare."""
    package = f"{__name__.rsplit('.', 2)[0]}._checks"
    for path in sorted((Path(__file__).parents[1] / "_checks").glob("*/*.py")):
        importlib.import_module(f"{package}.{path.parent.name}.{path.stem}")
    return [_registered[check_id] for check_id in sorted(_registered)]


def matching(pattern: str, variable: str) -> list[Check]:
    checks = all_checks()
    found = [check for check in checks if fnmatch.fnmatchcase(check.id, pattern)]
    if not found:
        names = {name for check in checks for name in (check.id, check.id.partition(".")[0] + ".*")}
        raise Refusal(f"'{pattern}' in {variable} matches no check. {nearest(pattern, names)}")
    return found


def select(patterns: Sequence[str], stage: str) -> list[Check]:
    if not patterns:
        raise Refusal("belay_checks is empty, so nothing would be checked. Leave it unset to run every check.")
    chosen = {check.id for pattern in patterns for check in matching(str(pattern).strip(), "belay_checks")}
    return [check for check in all_checks() if check.id in chosen and stage in check.stages]
