"""The edits that a live cluster cannot take, since something that the run does not write again keeps the old value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..._base.bundled import bundled
from ..._base.errors import Unknown
from ..._kube.config.values import RULES
from ..._kube.kubeadm_config import PROGRAMS
from ..._model.cluster import Cluster
from ..._model.rehearsal import Rehearsal
from ..._model.run import Run
from .host_files import file_differences
from .in_effect import Difference, Keeper, differences
from .kept_addresses import callers_left, left_outside
from .kept_paths import left_on_disk
from .stranded import installed_hosts


class KeptValue(NamedTuple):
    change: Difference
    keepers: list[Keeper]

    @property
    def is_risk(self) -> bool:
        return all(keeper.is_risk for keeper in self.keepers)


def _known_to_be_kept(run: Run, change: Difference) -> KeptValue | None:
    """Apply what no look at the hosts could tell: that a value is in tokens or keys, or that its loss is fatal."""
    rule = bundled(RULES)["kept_elsewhere"].get(change.program, {}).get(change.name)
    if not rule or (rule.get("only_on_control_plane") and change.host not in run.control_plane):
        return None
    before, after = (value or rule.get("default") for value in (change.before, change.after))
    if not before or before.rstrip("/") == (after or "").rstrip("/"):
        return None
    return KeptValue(replace(change, before=before, after=after), [Keeper(rule["kept"], rule.get("risk", False))])


def _judged(cluster: Cluster, run: Run, rehearsal: Rehearsal, change: Difference) -> Iterator[KeptValue | Unknown]:
    found = [*callers_left(cluster, run, rehearsal, change), *left_outside(cluster, change)]
    known = _known_to_be_kept(run, change)
    # The paths of a static pod are those within it, and config.file_missing judges them.
    if not known and change.program not in PROGRAMS:
        found += left_on_disk(cluster, rehearsal, change)
    keepers = [one for one in found if isinstance(one, Keeper)]
    if known:
        yield KeptValue(known.change, [*known.keepers, *keepers])
    elif keepers:
        yield KeptValue(change, keepers)
    else:
        yield from (one for one in found if isinstance(one, Unknown))


def kept_values(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[KeptValue | Unknown]:
    """Look, for each setting that changes, for whatever still has its old address, range or path after the run."""
    # A patch may put any flag back.
    of_pods = (
        [] if run.has_patches else [one for one in differences(cluster, run, rehearsal) if one.program in PROGRAMS]
    )
    of_files = [one for host in installed_hosts(cluster, run) for one in file_differences(cluster, rehearsal)[host]]
    for change in (*of_pods, *of_files):
        yield from [change] if isinstance(change, Unknown) else _judged(cluster, run, rehearsal, change)
