"""How to ask for another version of Kubernetes."""

from __future__ import annotations

from collections.abc import Collection

from .._base.text import pasted
from .._base.versions import Version
from .._installers.kubespray import releases
from . import facts
from .plan import Plan


def pin(plan: Plan, wanted: Version, exactly: bool = False) -> str:
    """A sentence and its setting. Unless `exactly`, any patch of that minor from `wanted` on will do."""
    if not plan.kubespray:
        return (
            f"Upgrade to {wanted if exactly else facts.minor(wanted)}:\n{pasted({'belay_kube_version': str(wanted)})}"
        )

    def fitting(versions: tuple[Version, ...]) -> list[Version]:
        return [it for it in versions if it == wanted or (not exactly and it[:2] == wanted[:2] and it > wanted)]

    if own := fitting(plan.installable if plan.installable is not None else (wanted,)):
        return f"Set:\n{pasted({'kube_version': plan.spelled(max(own))})}"
    for tag in reversed(releases.tags()):
        if theirs := fitting(facts.installable(tag)):
            spelled = f"{'v' if facts.behaviour('versions_have_v', tag) else ''}{max(theirs)}"
            return f"Use Kubespray {tag}, with:\n{pasted({'kube_version': spelled})}"
    return f"Use a release of Kubespray that has it, with:\n{pasted({'kube_version': plan.spelled(wanted)})}"


def _can_follow(plan: Plan, version: Version, running: Collection[Version]) -> bool:
    """Tell whether the run can bring this version to a cluster whose API servers are at `running`."""
    if not running:
        return True
    step = 1 if plan.rebuilt else 0
    return version >= max(running) and version.minor <= min(running).minor + step


def way_out(plan: Plan, target: Version, running: Collection[Version]) -> str | None:
    """Advise a version that this cluster can take and Kubespray can install. None if `target` is one."""
    usable = [version for version in plan.installable or () if _can_follow(plan, version, running)]
    if target in usable or not plan.installable:
        return None
    if usable:
        nearest = min(usable, key=lambda version: (abs(version.minor - target.minor), -version.patch))
        setting = pasted({"kube_version": plan.spelled(nearest)})
        return f"Use a later Kubespray, or set:\n{setting}" if target > nearest else f"Set:\n{setting}"
    wanted = target if _can_follow(plan, target, running) else max(running)
    advice = pin(plan, wanted)
    return f"This release has no version that the cluster can go to from {min(running)}. {advice}"
