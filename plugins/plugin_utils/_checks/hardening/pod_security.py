"""Add-ons and workloads whose pods PodSecurity will refuse."""

from __future__ import annotations

import shlex

from ..._analysis.pod_security import PodSecurityForecast, pod_security_forecast
from ..._base.bundled import KUBERNETES, not_covered
from ..._base.errors import Undecided, Unknown, known
from ..._base.text import unique
from ..._base.versions import Version
from ..._kube.pod_security import ENFORCE, LEVELS, creator, violations
from ..._kube.workload import WORKLOAD_PATHS, Workload
from ..._model.check import Results, installer_steps, require_cluster, rests_on
from ..._model.cluster import LACKING, Cluster, Part
from ..._model.finding import Finding, NotApplicable
from ..._model.planned import AddOn
from ..._model.run import Run
from .common import SHOWN, error_if, hardening_check, setting, some

# A workload, with the controls that it violates.
RefusedWorkload = tuple[Workload, tuple[str, ...]]


def _is_postponed(forecast: PodSecurityForecast, namespace: str) -> bool:
    return forecast.postponed and not forecast.standard(namespace).labelled


def _why(forecast: PodSecurityForecast, namespace: str) -> str:
    standard = forecast.standard(namespace)
    source = "by its label" if standard.labelled else "the cluster's default, from which it is not exempt"
    later = " from the next upgrade of the static pods" if _is_postponed(forecast, namespace) else ""
    return f"the namespace {namespace} enforces {standard.level}{later}, {source}"


def _label(namespace: str, level: str) -> str:
    return f"  kubectl label --overwrite namespace {shlex.quote(namespace)} {ENFORCE}={level}"


def _refused_add_ons(forecast: PodSecurityForecast) -> list[AddOn]:
    refused = [
        add_on
        for add_on in forecast.add_ons
        if add_on.needs and LEVELS.index(forecast.standard(add_on.namespace).level) > LEVELS.index(add_on.needs)
    ]
    # The first entry stands for all of kube-system.
    return [add_on for add_on in refused if add_on.namespace != "kube-system" or add_on is forecast.add_ons[0]]


def _add_on_fix(forecast: PodSecurityForecast, add_on: AddOn, refused: list[AddOn]) -> str:
    def by_default(other: AddOn) -> bool:
        return forecast.from_inventory and not forecast.standard(other.namespace).labelled

    if by_default(add_on):
        namespaces = [*forecast.config.namespaces, *(other.namespace for other in refused if by_default(other))]
        values = {"kube_pod_security_exemptions_namespaces": unique(namespaces)}
        return setting("Exempt the namespace. The list replaces the default", values)
    level = min((str(other.needs) for other in refused if other.namespace == add_on.namespace), key=LEVELS.index)
    lines = ["Give the namespace the level that the add-on needs:"]
    if add_on.namespace not in forecast.labels:
        lines.append(f"  kubectl create namespace {shlex.quote(add_on.namespace)}")
    return "\n".join([*lines, _label(add_on.namespace, level)])


def _standards_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why the bundled standards may not cover the newest version at which a namespace enforces one."""
    forecast = pod_security_forecast(cluster, run)
    standards = [forecast.standard(name) for name in (*forecast.labels, *(own.namespace for own in forecast.add_ons))]
    newest = max((standard.minor for standard in standards if standard.level != "privileged"), default=None)
    return None if newest is None else not_covered("_kube/data/pod_standards.yml", KUBERNETES, Version(1, newest))


def _policy_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why a policy from the inventory is in doubt. One that was read from a host depends on no release."""
    forecast = pod_security_forecast(cluster, run)
    enforces = forecast.from_inventory and forecast.config.level != "privileged"
    return installer_steps(cluster, run) if enforces else None


@hardening_check("hardening.add_on_refused", "PodSecurity admits the pods of every add-on.", uses=[Part.POD_SECURITY])
@rests_on(installer_steps, _standards_doubt)
def add_on_refused(cluster: Cluster, run: Run) -> Results:
    if not run.tasks_are_known:
        raise NotApplicable("only Kubespray's add-ons are known")
    forecast = pod_security_forecast(cluster, run)
    if forecast.labels_gap is not None:
        yield forecast.labels_gap
    refused = _refused_add_ons(forecast)
    # On a running cluster, a label that could not be read may admit the pods.
    is_certain = forecast.labels_gap is None or not cluster.installed
    for add_on in refused:
        namespace = add_on.namespace
        severity = error_if(is_certain and not _is_postponed(forecast, namespace))
        message = f"PodSecurity will refuse the pods of {add_on.name}. {add_on.then}".strip()
        evidence = [_why(forecast, namespace), f"it needs {add_on.needs}: {add_on.because}"]
        yield Finding(severity, namespace, message, evidence, _add_on_fix(forecast, add_on, refused))
    for add_on in forecast.add_ons:
        namespace = add_on.namespace
        if add_on.needs is None and forecast.standard(namespace).level == "restricted" and namespace != "kube-system":
            yield Unknown(f"its pods are not part of Kubespray, and {_why(forecast, namespace)}", add_on.name)


def _pod_mutators(cluster: Cluster) -> list[str]:
    """Return the webhook configurations that may change a pod before it is judged."""
    return [
        configuration["metadata"]["name"]
        for configuration in known(cluster.webhooks).configurations["mutating"]
        if any(
            {"pods", "*", "*/*"} & set(rule.get("resources") or ()) and {"CREATE", "*"} & set(rule["operations"])
            for webhook in configuration.get("webhooks") or ()
            for rule in webhook.get("rules") or ()
        )
    ]


def _refused_workloads(cluster: Cluster, forecast: PodSecurityForecast) -> dict[str, list[RefusedWorkload]]:
    """Return, by namespace, the refused workloads that hardening.add_on_refused does not report."""
    enforcing = set(forecast.enforcing_namespaces)
    if not enforcing:
        return {}
    if lacking := [name for name in enforcing if f"security in {name}" in cluster.lacking_details]:
        raise Undecided(LACKING, lacking[0])
    namespaces = enforcing - {add_on.namespace for add_on in _refused_add_ons(forecast)}
    # The run replaces these with pods that pass.
    replaced = [add_on for add_on in forecast.add_ons if add_on.needs == "restricted"]
    found: dict[str, list[RefusedWorkload]] = {}
    for workload in cluster.workloads_of(*WORKLOAD_PATHS, detail="security"):
        namespace = workload.namespace
        renewed = any(namespace == add_on.namespace and workload.name.startswith(add_on.name) for add_on in replaced)
        if workload.is_scaled_down or namespace not in namespaces or renewed:
            continue
        user = creator("Job" if workload.kind == "CronJob" else workload.kind)
        if controls := forecast.config.refuses(workload.template, namespace, forecast.labels[namespace], user):
            found.setdefault(namespace, []).append((workload, controls))
    return found


@hardening_check("hardening.workload_refused", "PodSecurity admits every workload's pods.", uses=[Part.POD_SECURITY])
@rests_on(_policy_doubt, _standards_doubt)
def workload_refused(cluster: Cluster, run: Run) -> Results:
    forecast = pod_security_forecast(cluster, run)
    require_cluster(cluster)
    known(forecast.labels_gap)
    for namespace, refused in _refused_workloads(cluster, forecast).items():
        mutators = _pod_mutators(cluster)
        workloads = [workload for workload, _controls in refused]
        # A drain leaves the pods of a DaemonSet where they are.
        evicted = run.evicts_pods and any(workload.pods and workload.kind != "DaemonSet" for workload in workloads)
        message = "PodSecurity will refuse the next pod of these workloads."
        if evicted:
            message = "The run drains the nodes, and PodSecurity will refuse the pods that replace these."
        evidence = [_why(forecast, namespace)]
        evidence += [f"{own.kind} {own.name}: {', '.join(controls)}" for own, controls in refused[:SHOWN]]
        if len(refused) > SHOWN:
            evidence.append(f"and {len(refused) - SHOWN} more")
        if mutators:
            evidence.append(f"these webhooks may change a pod so that it passes: {some(mutators)}")
        minor = forecast.standard(namespace).minor
        level = "privileged" if any(violations(own.template, "baseline", minor) for own in workloads) else "baseline"
        fix = f"Change the workloads, or give the namespace the level that they need:\n{_label(namespace, level)}"
        severity = error_if(evicted and not mutators and not _is_postponed(forecast, namespace))
        yield Finding(severity, namespace, message, evidence, fix)
