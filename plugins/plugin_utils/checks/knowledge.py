"""What a check may say about a version that the bundled tables do not cover.

It does not pass, its errors are warnings, and each finding says why. A check declares what it rests on:

    @check("ordering.deadlock", ...)
    @rests_on(kubespray("ordering/releases.yml"))
    def deadlock(snapshot): ...
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Optional

from .._base.errors import Unknown
from .._base.versions import parse_version
from .._installers.kubespray import releases
from .._installers.kubespray.source import STATED
from .._installers.openshift import releases as openshift_releases
from .._model.check import Finding, Judge, Severity
from ..snapshot.snapshot import Snapshot

# Says why a table does not cover the version that a snapshot is about, or returns None if it does.
Basis = Callable[[Snapshot], Optional[Unknown]]


def in_doubt(
    results: Iterable[Finding | Unknown], *doubts: Unknown | None, guards_data: bool = False
) -> Iterator[Finding | Unknown]:
    """Yield the results and the doubts. With any doubt, an error becomes a warning unless it `guards_data`."""
    known = list(dict.fromkeys(doubt for doubt in doubts if doubt is not None))
    reasons = ", and ".join(doubt.reason for doubt in known)
    for result in results:
        if known and isinstance(result, Finding) and result.severity is not Severity.INFO:
            severity = result.severity if guards_data else Severity.WARNING
            yield replace(result, severity=severity, message=f"{result.message} This is not certain: {reasons}.")
        else:
            yield result
    yield from known


def rests_on(*bases: Basis, guards_data: bool = False) -> Callable[[Judge], Judge]:
    """Put all of a check's results in doubt where one of these tables ends."""

    def decorate(judge: Judge) -> Judge:
        @functools.wraps(judge)
        def limited(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
            results = list(judge(snapshot))  # First, since it may find that it has nothing to judge.
            return in_doubt(results, *(basis(snapshot) for basis in bases), guards_data=guards_data)

        return limited

    return decorate


def kubespray(table: str, *, only_defaults: bool = False, in_verify: bool = False) -> Basis:
    """Return the basis for what a table says of Kubespray's run.

    A checkout has its own defaults, so it ends the doubt about `only_defaults`. After the run, most checks judge
    what is there; `in_verify` is for those that still compare it with the inventory.
    """

    def doubt(snapshot: Snapshot) -> Unknown | None:
        operation = snapshot.operation
        if operation.installer != "kubespray" or (operation.name == "verify" and not in_verify):
            return None
        if only_defaults and operation.release_source != STATED:
            return None
        return releases.doubt(parse_version(operation.release), table)

    return doubt


def openshift_redeploy(snapshot: Snapshot) -> Unknown | None:
    """Be the basis for what openshift-ansible's plays do to certificates."""
    operation = snapshot.operation
    return (
        openshift_releases.doubt(parse_version(operation.release)) if operation.name.startswith("redeploy_") else None
    )
