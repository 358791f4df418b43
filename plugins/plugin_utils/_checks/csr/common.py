"""What the csr checks share, and the values that they advise."""

from __future__ import annotations

import functools
import ipaddress
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..._analysis.serving.forecast import ServingForecast, serving_forecast
from ..._base.bundled import not_covered
from ..._base.errors import Undecided, Unknown
from ..._base.text import pasted
from ..._kube.approver import chart
from ..._kube.approver.rules import BYPASS_CHECKS_NAMES, BYPASS_WORKS, ApproverRules, ExpectedCsr
from ..._kube.documents import Invalid
from ..._kube.go_regex import GoRegex
from ..._model.check import check
from ..._model.cluster import Cluster, Part
from ..._model.finding import NotApplicable
from ..._model.planned import Approver
from ..._model.run import Run

APPROVE = "belay.k8s.approve_serving_certs"
CONSEQUENCE = "kubectl logs, exec and metrics fail"
csr_check = functools.partial(
    check,
    uses=[Part.SERVING_CERTIFICATES],
    softened_for=["recover"],
    not_on_openshift="openshift-ansible approves its nodes' requests itself",
)


def installer_defaults(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why the installer's defaults are in doubt. A checkout has its own, which are not."""
    return None if run.operation.name == "verify" else run.defaults_doubt


def approver_of(forecast: ServingForecast) -> Approver:
    if forecast.approver is None and isinstance(forecast.state, Unknown):
        return Approver(forecast.state)
    if forecast.approver is None:
        raise NotApplicable("there is no kubelet-csr-approver")
    return forecast.approver


def rules_of(approver: Approver) -> ApproverRules | Invalid:
    """Return the approver's rules, or why it cannot start. Raises Undecided if they are not known."""
    if isinstance(approver.rules, Unknown):
        raise Undecided(approver.rules.reason, approver.rules.subject or chart.NAME)
    return approver.rules


def about(unknown: Unknown, subject: str) -> Unknown:
    return Unknown(unknown.reason, unknown.subject or subject)


def approver_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why the data may not cover the approver's rules, or the chart that this run installs."""
    approver = serving_forecast(cluster, run).approver
    if approver is None:
        return None
    versions = [approver.rules.version] if isinstance(approver.rules, ApproverRules) else []
    if approver.from_this_run and approver.chart:
        versions.append(approver.chart)
    doubts = [not_covered(chart.TABLE, chart.NAME, version) for version in versions]
    if approver.from_this_run:
        doubts.append(installer_defaults(cluster, run))
    return next((doubt for doubt in doubts if doubt is not None), None)


def exact_regex(expected_csrs: Iterable[ExpectedCsr]) -> str:
    names = sorted({name for csr in expected_csrs for name in csr.names})
    return "^(" + "|".join(re.escape(name).replace("\\-", "-") for name in names) + ")$"


def exact_prefixes(addresses: Iterable[str]) -> list[str]:
    networks: list[Any] = [ipaddress.ip_network(address) for address in addresses]
    families = ([network for network in networks if network.version == version] for version in (4, 6))
    return [str(network) for family in families for network in ipaddress.collapse_addresses(family)]


def narrowest(expected_csrs: Sequence[ExpectedCsr]) -> dict[str, Any]:
    values: dict[str, Any] = {"providerRegex": exact_regex(expected_csrs)}
    if all(csr.addresses for csr in expected_csrs):
        values["providerIpPrefixes"] = exact_prefixes(address for csr in expected_csrs for address in csr.addresses)
    return values


def corrections(rules: ApproverRules, expected_csrs: Sequence[ExpectedCsr]) -> dict[str, Any]:
    """Return only the values that must change for all of the nodes to pass."""
    values: dict[str, Any] = {}
    names = [(csr.node, name) for csr in expected_csrs for name in csr.names]
    if (most := max(len(csr.names) for csr in expected_csrs)) > rules.allowed_names:
        values["allowedDnsNames"] = most
    if not (rules.bypass_dns and rules.version < BYPASS_CHECKS_NAMES):
        if not rules.bypass_hostname and not all(name.startswith(node) for node, name in names):
            values.update(bypassHostnameCheck=True, providerRegex=exact_regex(expected_csrs))
        if isinstance(rules.regex, GoRegex) and not all(rules.regex.search(name) for _node, name in names):
            values["providerRegex"] = exact_regex(expected_csrs)
    if outside := [address for csr in expected_csrs for address in csr.addresses if not rules.allows(address)]:
        values["providerIpPrefixes"] = [*map(str, rules.prefixes), *exact_prefixes(outside)]
    return values


def settings_for(approver: Approver, changes: Mapping[str, Any], newer_chart: bool = False) -> str:
    """Return the values as YAML to paste. On Kubespray they are complete, since the variable replaces all of them."""
    if approver.values is None:
        return pasted(changes)
    values = {**approver.values, **changes}
    if newer_chart and isinstance(values.get("image"), Mapping):
        values["image"] = {key: value for key, value in values["image"].items() if key != "tag"}
    version = {"kubelet_csr_approver_chart_version": str(chart.NEWEST)} if newer_chart else {}
    return pasted({**version, chart.VALUES_VARIABLE: chart.shown(values)})


def where(approver: Approver, newer_chart: bool = False, tags: str = chart.NAME) -> str:
    """Return the words that introduce the settings in a fix."""
    if approver.values is None:
        return f"give the approver {f'chart {BYPASS_WORKS} or later, and ' if newer_chart else ''}these values"
    return "set" if approver.from_this_run else f"set this, and apply it first with cluster.yml --tags {tags}"


def hosts_text(forecast: ServingForecast, expected_csrs: Iterable[ExpectedCsr]) -> str:
    """Return dns_etchosts, with each of these nodes' addresses added under its names."""
    lines = forecast.dns_etchosts.strip().splitlines()
    for csr in expected_csrs:
        names = " ".join(name for name in csr.names if re.fullmatch(r"[\w.-]+", name))
        lines += [f"{address} {names}" for address in csr.addresses or ["ITS-ADDRESS"]]
    return "\n".join(dict.fromkeys(lines)) + "\n"


def bypass_cost(rules: ApproverRules) -> str:
    if rules.version < BYPASS_CHECKS_NAMES:
        return (
            f"In {rules.version}, bypassDnsResolution also turns off the node-name check and providerRegex, so any "
            "node can get a certificate for any name, kubernetes.default.svc included."
        )
    return "With bypassDnsResolution, nothing ties an address to a node: one node can ask for another's."
