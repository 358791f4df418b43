from __future__ import annotations

import shlex
from collections.abc import Mapping

from ..._analysis.pod_security import PodSecurityForecast, pod_security_forecast
from ..._base.bundled import KUBERNETES, not_covered
from ..._base.errors import Undecided, Unknown, known
from ..._base.versions import Version
from ..._kube.pod_security import ENFORCE, LEVELS, creator, violations
from ..._kube.workload import WORKLOAD_PATHS, Workload
from ..._model.check import Results, installer_steps, require_cluster, rests_on
from ..._model.cluster import LACKING, Cluster, Part
from ..._model.finding import Finding, NotApplicable
from ..._model.planned import AddOn
from ..._model.run import Run
from .common import SHOWN, error_if, hardening_check, setting, some


def _is_postponed(forecast: PodSecurityForecast, namespace: str) -> bool:
    return forecast.postponed and not forecast.standard(namespace).labelled


def _why(forecast: PodSecurityForecast, namespace: str) -> str:
    standard = forecast.standard(namespace)
    source = "by its label" if standard.labelled else "the cluster's default, from which it is not exempt"
    later = " from the next upgrade of the static pods" * _is_postponed(forecast, namespace)
    return f"the namespace {namespace} enforces {standard.level}{later}, {source}"


def _label(namespace: str, level: str) -> str:
    return f"  kubectl label --overwrite namespace {shlex.quote(namespace)} {ENFORCE}={level}"


def _refused_add_ons(forecast: PodSecurityForecast) -> list[AddOn]:
    refused = [
        it
        for it in forecast.add_ons
        if it.needs and LEVELS.index(forecast.standard(it.namespace).level) > LEVELS.index(it.needs)
    ]
    # The first entry stands for all of kube-system.
    return [it for it in refused if it.namespace != "kube-system" or it is forecast.add_ons[0]]


def _add_on_fix(forecast: PodSecurityForecast, add_on: AddOn, refused: list[AddOn]) -> str:
    def by_default(it: AddOn) -> bool:
        return forecast.from_inventory and not forecast.standard(it.namespace).labelled

    if by_default(add_on):
        namespaces = [*forecast.config.namespaces, *(it.namespace for it in refused if by_default(it))]
        return setting(
            "Exempt the namespace. The list replaces the default",
            {"kube_pod_security_exemptions_namespaces": list(dict.fromkeys(namespaces))},
        )
    level = min((str(it.needs) for it in refused if it.namespace == add_on.namespace), key=LEVELS.index)
    create = (
        "" if add_on.namespace in forecast.labels else f"  kubectl create namespace {shlex.quote(add_on.namespace)}\n"
    )
    return f"Give the namespace the level that the add-on needs:\n{create}{_label(add_on.namespace, level)}"


def _standards_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """The standards matter only where a namespace enforces one, and then at the version that it names."""
    forecast = pod_security_forecast(cluster, run)
    standards = [forecast.standard(name) for name in (*forecast.labels, *(own.namespace for own in forecast.add_ons))]
    newest = max((standard.minor for standard in standards if standard.level != "privileged"), default=None)
    return None if newest is None else not_covered("_kube/data/pod_standards.yml", KUBERNETES, Version(1, newest))


def _policy_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """A policy that was read from a host does not depend on Kubespray's release."""
    forecast = pod_security_forecast(cluster, run)
    enforces = forecast.from_inventory and forecast.config.level != "privileged"
    return installer_steps(cluster, run) if enforces else None


@hardening_check(
    "hardening.add_on_refused",
    "PodSecurity admits the pods of every add-on that the run installs.",
    uses=[Part.POD_SECURITY],
)
@rests_on(installer_steps, _standards_doubt)
def add_on_refused(cluster: Cluster, run: Run) -> Results:
    if not run.tasks_are_known:
        raise NotApplicable("only Kubespray's add-ons are known")
    forecast = pod_security_forecast(cluster, run)
    if forecast.labels_gap is not None:
        yield forecast.labels_gap
    refused = _refused_add_ons(forecast)
    for it in refused:
        # On a running cluster, a label that could not be read may admit it.
        breaks = (forecast.labels_gap is None or not cluster.installed) and not _is_postponed(forecast, it.namespace)
        message = f"PodSecurity will refuse the pods of {it.name}. {it.then}".strip()
        evidence = [_why(forecast, it.namespace), f"it needs {it.needs}: {it.because}"]
        yield Finding(error_if(breaks), it.namespace, message, evidence, _add_on_fix(forecast, it, refused))
    for it in forecast.add_ons:
        if it.needs is None and forecast.standard(it.namespace).level == "restricted" and it.namespace != "kube-system":
            yield Unknown(f"its pods are not part of Kubespray, and {_why(forecast, it.namespace)}", it.name)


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


def _refused_workloads(
    cluster: Cluster, forecast: PodSecurityForecast
) -> Mapping[str, list[tuple[Workload, tuple[str, ...]]]]:
    reported = {it.namespace for it in _refused_add_ons(forecast)}
    # The run replaces these with pods that pass.
    replaced = [it for it in forecast.add_ons if it.needs == "restricted"]
    found: dict[str, list[tuple[Workload, tuple[str, ...]]]] = {}
    enforcing = set(forecast.enforcing_namespaces)
    if lacking := [name for name in enforcing if f"security in {name}" in cluster.lacking_details]:
        raise Undecided(LACKING, lacking[0])
    for it in cluster.workloads_of(*WORKLOAD_PATHS, detail="security") if enforcing else ():
        if (
            it.is_scaled_down
            or it.namespace not in enforcing
            or it.namespace in reported
            or any(it.namespace == own.namespace and it.name.startswith(own.name) for own in replaced)
        ):
            continue
        user = creator("Job" if it.kind == "CronJob" else it.kind)
        if controls := forecast.config.refuses(it.template, it.namespace, forecast.labels[it.namespace], user):
            found.setdefault(it.namespace, []).append((it, controls))
    return found


@hardening_check(
    "hardening.workload_refused",
    "Every workload can create its pods again under PodSecurity.",
    uses=[Part.POD_SECURITY],
)
@rests_on(_policy_doubt, _standards_doubt)
def workload_refused(cluster: Cluster, run: Run) -> Results:
    forecast = pod_security_forecast(cluster, run)
    require_cluster(cluster)
    known(forecast.labels_gap)
    for namespace, refused in _refused_workloads(cluster, forecast).items():
        mutators = _pod_mutators(cluster)
        # A drain leaves the pods of a DaemonSet where they are.
        evicted = run.evicts_pods and any(it.pods and it.kind != "DaemonSet" for it, _controls in refused)
        evidence = [_why(forecast, namespace)]
        evidence += [f"{it.kind} {it.name}: {', '.join(controls)}" for it, controls in refused[:SHOWN]]
        evidence += [f"and {len(refused) - SHOWN} more"] * (len(refused) > SHOWN)
        if mutators:
            evidence.append(f"these webhooks may change a pod so that it passes: {some(mutators)}")
        minor = forecast.standard(namespace).minor
        level = (
            "privileged" if any(violations(it.template, "baseline", minor) for it, _controls in refused) else "baseline"
        )
        yield Finding(
            error_if(evicted and not mutators and not _is_postponed(forecast, namespace)),
            namespace,
            "The run drains the nodes, and PodSecurity will refuse the pods that replace these."
            if evicted
            else "PodSecurity will refuse the next pod of these workloads.",
            evidence,
            f"Change the workloads, or give the namespace the level that they need:\n{_label(namespace, level)}",
        )
