"""Which kubelets Kubespray has ask for a serving certificate, and the approver that it brings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._base.errors import Undecided, Unknown
from ..._base.versions import Version, known_version, parse_version
from ..._kube.approver import chart
from ..._kube.approver.rules import ApproverRules, rules_of
from ..._kube.documents import Invalid, mapping
from ..._model.planned import Approver, ServingPlan
from ..._model.run import Run
from ..._model.variables import Variables, is_on
from . import releases
from .add_ons import installs


@dataclass(frozen=True)
class PlannedChart:
    """kubelet-csr-approver, as Kubespray is to install it."""

    values: Mapping[str, Any] = field(default_factory=dict)
    # None for the release's own.
    pinned: Version | None = None

    def version(self, release: Version) -> Version:
        return self.pinned or known_version(releases.kubespray_fact("approver_chart", release))


def planned_chart(run: Run) -> PlannedChart | None:
    variables = run.variables
    own = variables.value("kubelet_csr_approver_enabled") and releases.kubespray_fact(
        "approver_chart", run.require_release()
    )
    if not own:
        return None
    stated = variables.value("kubelet_csr_approver_chart_version") or own
    version = parse_version(stated)
    if version is None:
        raise Undecided(f"kubelet_csr_approver_chart_version is '{stated}', which is not one version.", chart.NAME)
    values = mapping(variables.value(chart.VALUES_VARIABLE), chart.VALUES_VARIABLE)
    return PlannedChart(values, None if version == parse_version(own) else version)


def planned_rules(version: Version, values: Mapping[str, Any]) -> ApproverRules | Unknown | Invalid:
    try:
        program = chart.program_version(version, values)
        if program is None:
            return Unknown("image.tag does not tell the approver's version")
        return rules_of(program, chart.environment(version, values))
    except Invalid as error:
        return error


def _has_tls_bootstrap(variables: Variables, host: str) -> bool:
    rotates = variables.value("kubelet_rotate_server_certificates", host)
    extra = variables.value_or("kubelet_config_extra_args", host=host)
    return is_on(extra.get("serverTLSBootstrap", rotates) if isinstance(extra, dict) else rotates)


def _installs_approver(run: Run) -> bool:
    """Tell whether the tags select it: as a step of its own, among the apps, or both."""
    is_upgrade, is_an_app = run.operation.name == "upgrade", "approver" in run.fact("apps")
    inherited: list[tuple[str, ...]] = [()] if is_upgrade or not is_an_app else []
    if is_an_app:
        inherited += [("apps",), ("csi-driver",)] if is_upgrade else [("apps",)]
    return any(installs(run, chart.NAME, *tags) for tags in inherited)


def _absence(run: Run) -> str:
    if run.fact("approver_chart"):
        return "kubelet_csr_approver_enabled is false"
    first = next(tag for tag in releases.tags() if releases.kubespray_fact("approver_chart", tag))
    return f"Kubespray {run.release} has no approver; it comes with {first}"


def serving_plan(run: Run, hosts: Sequence[str], playbooks: Sequence[str]) -> ServingPlan:
    planned, approver = planned_chart(run), None
    if planned is not None:
        version = planned.version(run.require_release())
        approver = Approver(planned_rules(version, planned.values), planned.values, version, _installs_approver(run))
    is_new = run.cluster.is_first_install
    joins = run.operation.name != "verify" and (is_new or run.operation.tags.select("kubeadm"))
    return ServingPlan(
        {host: run.node_name(host) for host in hosts if _has_tls_bootstrap(run.variables, host)},
        frozenset(run.hosts if joins else ()),
        approver,
        absence="" if planned else _absence(run),
        approved_afterwards=any("approve_serving_certs" in name for name in playbooks),
        dns_etchosts=str(run.variables.value_or("dns_etchosts", "")),
        writes_dns=is_new or installs(run, "apps", "coredns"),
    )
