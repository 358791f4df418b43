from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping

from ..._base.bundled import KUBERNETES, not_covered
from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.pod_security import ENFORCE, Standard, creator
from ..._kube.pod_standards import LEVELS, violations
from ..._model.check import Finding, NotApplicable, check
from ...checks.knowledge import rests_on
from ...hardening.pod_section import ADMISSION, EXEMPTIONS, AddOn, Admission, Workload
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_TEMPLATES, SHOWN, collected, setting, severity, some


def _standard(admission: Admission, namespace: str) -> Standard:
    return admission.policy.standard(namespace, admission.labels.get(namespace, {}))


def _is_postponed(admission: Admission, namespace: str) -> bool:
    return admission.postponed and not _standard(admission, namespace).labelled


def _why(admission: Admission, namespace: str) -> str:
    standard = _standard(admission, namespace)
    source = "by its label" if standard.labelled else "the cluster's default, from which it is not exempt"
    later = " from the next upgrade of the static pods" * _is_postponed(admission, namespace)
    return f"the namespace {namespace} enforces {standard.level}{later}, {source}"


def _label(namespace: str, level: str) -> str:
    return f"  kubectl label --overwrite namespace {shlex.quote(namespace)} {ENFORCE}={level}"


def _refused_add_ons(admission: Admission) -> list[AddOn]:
    refused = [
        it
        for it in admission.add_ons
        if it.needs and LEVELS.index(_standard(admission, it.namespace).level) > LEVELS.index(it.needs)
    ]
    # The first entry stands for all of kube-system.
    return [it for it in refused if it.namespace != "kube-system" or it is admission.add_ons[0]]


def _add_on_fix(admission: Admission, add_on: AddOn, refused: list[AddOn]) -> str:
    def by_default(it: AddOn) -> bool:
        return admission.from_inventory and not _standard(admission, it.namespace).labelled

    if by_default(add_on):
        namespaces = [*admission.policy.namespaces, *(it.namespace for it in refused if by_default(it))]
        return setting(
            "Exempt the namespace. The list replaces the default", {EXEMPTIONS: list(dict.fromkeys(namespaces))}
        )
    level = min((str(it.needs) for it in refused if it.namespace == add_on.namespace), key=LEVELS.index)
    create = (
        "" if add_on.namespace in admission.labels else f"  kubectl create namespace {shlex.quote(add_on.namespace)}\n"
    )
    return f"Give the namespace the level that the add-on needs:\n{create}{_label(add_on.namespace, level)}"


def _standards_doubt(snapshot: Snapshot) -> Unknown | None:
    """The standards matter only where a namespace enforces one, and then at the version that it names."""
    admission = collected(snapshot, ADMISSION)
    if admission is None:
        return None
    standards = [
        _standard(admission, name) for name in (*admission.labels, *(own.namespace for own in admission.add_ons))
    ]
    newest = max((standard.minor for standard in standards if standard.level != "privileged"), default=None)
    return None if newest is None else not_covered("_kube/data/pod_standards.yml", KUBERNETES, Version(1, newest))


def _policy_doubt(snapshot: Snapshot) -> Unknown | None:
    """A policy that was read from a host does not depend on Kubespray's release."""
    admission = collected(snapshot, ADMISSION)
    enforces = admission and admission.from_inventory and admission.policy.level != "privileged"
    return KUBESPRAY_TEMPLATES(snapshot) if enforces else None


@check(
    "hardening.add_on_refused",
    "PodSecurity admits the pods of every add-on that the run installs.",
    needs=[ADMISSION],
    stages=["preflight"],
)
@rests_on(KUBESPRAY_TEMPLATES, _standards_doubt)
def add_on_refused(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    if snapshot.operation.installer == "kubeadm":
        raise NotApplicable("only Kubespray's add-ons are known")
    admission = collected(snapshot, ADMISSION)
    if admission is None:
        return
    if admission.no_labels is not None:
        yield admission.no_labels
    refused = _refused_add_ons(admission)
    for it in refused:
        # On a running cluster, a label that could not be read may admit it.
        breaks = (admission.no_labels is None or not snapshot.installed) and not _is_postponed(admission, it.namespace)
        message = f"PodSecurity will refuse the pods of {it.name}. {it.then}".strip()
        evidence = [_why(admission, it.namespace), f"it needs {it.needs}: {it.because}"]
        yield Finding(severity(snapshot, breaks), it.namespace, message, evidence, _add_on_fix(admission, it, refused))
    for it in admission.add_ons:
        if (
            it.needs is None
            and _standard(admission, it.namespace).level == "restricted"
            and it.namespace != "kube-system"
        ):
            yield Unknown(f"its pods are not part of Kubespray, and {_why(admission, it.namespace)}", it.name)


def _refused_workloads(admission: Admission) -> Mapping[str, list[tuple[Workload, tuple[str, ...]]]]:
    reported = {it.namespace for it in _refused_add_ons(admission)}
    # The run replaces these with pods that pass.
    replaced = [it for it in admission.add_ons if it.needs == "restricted"]
    found: dict[str, list[tuple[Workload, tuple[str, ...]]]] = {}
    for it in admission.workloads or ():
        if it.namespace in reported or any(
            it.namespace == own.namespace and it.name.startswith(own.name) for own in replaced
        ):
            continue
        user = creator("Job" if it.kind == "CronJob" else it.kind)
        if controls := admission.policy.refuses(it.pod, it.namespace, admission.labels[it.namespace], user):
            found.setdefault(it.namespace, []).append((it, controls))
    return found


@check(
    "hardening.workload_refused",
    "Every workload can create its pods again under PodSecurity.",
    needs=[ADMISSION],
    stages=["preflight"],
)
@rests_on(_policy_doubt, _standards_doubt)
def workload_refused(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    admission = collected(snapshot, ADMISSION)
    if admission is None:
        return
    if admission.workloads is None:
        raise NotApplicable("there is no cluster yet")
    yield from (gap for gap in (admission.no_labels, admission.no_workloads) if gap is not None)
    for namespace, refused in _refused_workloads(admission).items():
        # A drain leaves the pods of a DaemonSet where they are.
        evicted = admission.drains and any(it.pods and it.kind != "DaemonSet" for it, _controls in refused)
        evidence = [_why(admission, namespace)]
        evidence += [f"{it.kind} {it.name}: {', '.join(controls)}" for it, controls in refused[:SHOWN]]
        evidence += [f"and {len(refused) - SHOWN} more"] * (len(refused) > SHOWN)
        if admission.mutators:
            evidence.append(f"these webhooks may change a pod so that it passes: {some(admission.mutators)}")
        minor = _standard(admission, namespace).minor
        level = "privileged" if any(violations(it.pod, "baseline", minor) for it, _controls in refused) else "baseline"
        yield Finding(
            severity(snapshot, evicted and not admission.mutators and not _is_postponed(admission, namespace)),
            namespace,
            "The run drains the nodes, and PodSecurity will refuse the pods that replace these."
            if evicted
            else "PodSecurity will refuse the next pod of these workloads.",
            evidence,
            f"Change the workloads, or give the namespace the level that they need:\n{_label(namespace, level)}",
        )
