"""Components whose version the operator has pinned away from what Kubespray, or their own project, has tested."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..._analysis.advisories.facts import FACTS, Facts
from ..._analysis.expressions import Expression
from ..._base.bundled import bundled
from ..._base.errors import Undecided, known
from ..._base.text import listed
from ..._base.versions import Version, known_version, parse_version, within
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import require_inputs

COMPONENTS = "_analysis/advisories/components.yml"


def _lack_of_support(component: Mapping[str, Any], version: Version, kubernetes: Version) -> str:
    """Say why the component's own project does not stand behind this pair. Empty if it does, or if it is not known."""
    name = f"{component['name']} {version.series}"
    if component.get("follows_kubernetes") and version[:2] != kubernetes[:2]:
        return f"{name} is made for Kubernetes {version.series}"
    bounds = component.get("kubernetes", {}).get(version.series)
    if bounds and not within(kubernetes, bounds):
        return f"{name} is tested with Kubernetes {bounds[0]} {f'to {bounds[1]}' if bounds[1] else 'and later'}"
    floors = list(map(known_version, component.get("needs", {}).get(kubernetes.series, ())))
    if floors and version < max(floors) and not any(one[:2] == version[:2] and one <= version for one in floors):
        lowest = listed([str(one) for one in floors])
        return f"for Kubernetes {kubernetes.series}, the lowest recommended patches of {component['name']} are {lowest}"
    return ""


def _judge(run: Run, name: str, component: Mapping[str, Any], host: str) -> Iterator[Finding]:
    variable = known(run.variables.variable(name, host))
    version, usual = parse_version(variable.value), parse_version(run.variables.default(name, host))
    if version is None or version == usual:
        return
    label, kubernetes = f"{component['name']} {version}", run.target_of(host)
    fix = f"Remove {name} from the inventory, so that the release's own version is installed. If that one is older "
    fix += "than the one that runs, use a later Kubespray."
    if usual and usual[:2] != version[:2] and not component.get("follows_kubernetes"):
        message = (
            f"The run installs {label} with templates that were written for {usual.series}. They may lack a "
            "permission or a setting that it needs, or have one that it refuses."
        )
        yield Finding(Severity.WARNING, name, message, [str(variable), f"the release defaults to {usual}"], fix)
    if kubernetes and (lack := _lack_of_support(component, version, kubernetes)):
        message = f"The run installs {label}, which its own project does not support on Kubernetes {kubernetes.series}."
        evidence = [str(variable), lack, f"source: {component['source']}"]
        yield Finding(Severity.WARNING, name, message, evidence, f"Set a version that is supported. Or: {fix}")


def _kubernetes_ahead(run: Run) -> Iterator[Finding]:
    """A release gets the checksums of the next minor before its templates are made fit for that."""
    target, installable = run.target, run.installable
    if not (isinstance(target, Version) and isinstance(installable, tuple) and target in installable):
        return
    usual = parse_version(run.variables.default("kube_version", ""))
    if usual and target[:2] > usual[:2]:
        message = (
            f"The run installs Kubernetes {target} with templates that were written for {usual.series} at most. This "
            "release of Kubespray has its checksums, but was not tested with it."
        )
        evidence = [*run.target_evidence(), f"the release defaults to {usual}"]
        fix = f"Use a release of Kubespray whose default is in {target.series}, or later."
        yield Finding(Severity.WARNING, "kube_version", message, evidence, fix)


@check(
    "advisory.pinned_component",
    "Each pinned component fits Kubespray's templates and the target version of Kubernetes.",
    stages=PREFLIGHT,
)
def pinned_component(cluster: Cluster, run: Run) -> Results:
    if not run.tasks_are_known:
        raise NotApplicable("only Kubespray's components are known")
    if run.purpose == "remove_node":
        raise NotApplicable("the run installs nothing")
    require_inputs(cluster, run)
    yield from _kubernetes_ahead(run)
    facts = Facts(run)
    for name, component in bundled(COMPONENTS)["components"].items():
        for host in (host for host in run.hosts if run.variables.is_set(name, host)):
            try:
                if Expression(component["when"], name, FACTS).search(facts.seen_from(host, {}, [])):
                    yield from _judge(run, name, component, host)
            except Undecided as undecided:
                yield undecided.unknown
            except NotApplicable:  # The release has no such component.
                break
