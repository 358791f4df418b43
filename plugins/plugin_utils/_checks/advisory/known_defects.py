"""The `advisory.*` checks that come from data: one for each advisory, and one that speaks for them all."""

from __future__ import annotations

import fnmatch
import re

from ..._analysis.advisories.advisory import Advisory
from ..._analysis.advisories.database import advisories
from ..._analysis.advisories.facts import parts_for
from ..._analysis.advisories.matching import matcher_of
from ..._model.check import PREFLIGHT, Results, check, forget_parts_of
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.run import Run
from .common import require_inputs

MATCHED = "advisory.matched"
_registered: list[Advisory] = []


@check(MATCHED, "Each advisory about this release can be decided.", stages=PREFLIGHT, judges_reset=True)
def matched(cluster: Cluster, run: Run) -> Results:
    require_inputs(cluster, run)
    if run.tasks_are_known and run.doubt is not None and not run.checkout:
        yield run.doubt
    for advisory in _registered:
        # A note that may apply is no reason to doubt the verdict.
        is_serious = advisory.severity is not Severity.INFO
        if is_serious and any(fnmatch.fnmatchcase(advisory.id, pattern) for pattern in run.options.patterns):
            yield from matcher_of(run).match(advisory).gaps


def _register(advisory: Advisory) -> None:
    # Going by their words spares compiling the conditions of other releases.
    words = re.findall(r"(?<![\w.'\"])\w+", " ".join([*advisory.when, *advisory.error_when]))

    @check(advisory.id, advisory.message, uses=parts_for(words), stages=PREFLIGHT, judges_reset=True, part_of=MATCHED)
    def judge(cluster: Cluster, run: Run) -> Results:
        require_inputs(cluster, run)
        if advisory.is_reported(run.options.patterns):
            yield from matcher_of(run).match(advisory).findings


def register_advisories(folders: tuple[str, ...] = ()) -> None:
    """Make a check of each bundled advisory, and of each in the operator's folders."""
    _registered[:] = advisories(folders)
    forget_parts_of(MATCHED)
    for advisory in _registered:
        _register(advisory)


register_advisories()
