"""Says what a guard has not looked at, where the checks that pass would suggest that it has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._base.errors import Unknown, attempted
from .._checks.upgrade.after_the_run import NOT_IN_EFFECT
from .._model.check import Check
from .._model.cluster import Part
from .._model.run import Run


def _not_probed(run: Run) -> Iterator[str]:
    probes = run.cluster.probes
    if run.options.sends_probes and not isinstance(probes, Unknown) and not probes.is_of_images:
        sources = attempted(run.traffic.unknown_sources)
        if sources and not isinstance(sources, Unknown):
            yield f"Not probed: {sources}."


def _not_compared(run: Run) -> Iterator[str]:
    if not run.tasks_are_known:
        yield "Not compared: your playbook's own settings. Only the versions and the flags in kubeadm-config were."
    elif not run.reads_checkout:
        yield "Not compared: most of the inventory's settings. Set belay_kubespray_dir to have all of them compared."
    elif run.rehearsal_if_any is None:
        yield "Not compared: most of the inventory's settings, since no run of Kubespray was rehearsed."


def limits_of(run: Run, checks: Sequence[Check]) -> list[str]:
    if run.cluster.is_openshift or run.purpose == "reset":
        return []
    notes = list(_not_probed(run)) if any(Part.SOURCES in check.uses for check in checks) else []
    compares = run.cluster.installed and any(check.id == NOT_IN_EFFECT for check in checks)
    return [*notes, *_not_compared(run)] if compares else notes
