"""The narrowest settings with which the approver approves what the nodes will ask for."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..._analysis.serving.forecast import ServingForecast
from ..._base.text import pasted
from ..._kube.approver import chart
from ..._kube.approver.rules import BYPASS_CHECKS_NAMES, BYPASS_WORKS, ApproverRules, ExpectedCsr
from ..._kube.go_regex import GoRegex
from ..._model.planned import Approver


def exact_regex(asks: Iterable[ExpectedCsr]) -> str:
    names = sorted({name for ask in asks for name in ask.names})
    return "^(" + "|".join(re.escape(name).replace("\\-", "-") for name in names) + ")$"


def exact_prefixes(addresses: Iterable[str]) -> list[str]:
    networks: list[Any] = [ipaddress.ip_network(address) for address in addresses]
    families = ([it for it in networks if it.version == version] for version in (4, 6))
    return [str(network) for family in families for network in ipaddress.collapse_addresses(family)]


def narrowest(asks: Sequence[ExpectedCsr]) -> dict[str, Any]:
    values: dict[str, Any] = {"providerRegex": exact_regex(asks)}
    if all(ask.addresses for ask in asks):
        values["providerIpPrefixes"] = exact_prefixes(address for ask in asks for address in ask.addresses)
    return values


def corrections(rules: ApproverRules, asks: Sequence[ExpectedCsr]) -> dict[str, Any]:
    """Only the values that must change for all of the nodes to pass."""
    values: dict[str, Any] = {}
    names = [(ask.node, name) for ask in asks for name in ask.names]
    if (most := max(len(ask.names) for ask in asks)) > rules.allowed_names:
        values["allowedDnsNames"] = most
    if not (rules.bypass_dns and rules.version < BYPASS_CHECKS_NAMES):
        if not rules.bypass_hostname and not all(name.startswith(node) for node, name in names):
            values.update(bypassHostnameCheck=True, providerRegex=exact_regex(asks))
        if isinstance(rules.regex, GoRegex) and not all(rules.regex.search(name) for _node, name in names):
            values["providerRegex"] = exact_regex(asks)
    if outside := [address for ask in asks for address in ask.addresses if not rules.allows(address)]:
        values["providerIpPrefixes"] = [*map(str, rules.prefixes), *exact_prefixes(outside)]
    return values


def settings_for(approver: Approver, changes: Mapping[str, Any], newer_chart: bool = False) -> str:
    """To paste. On Kubespray the values are complete, since the variable replaces what was there."""
    if approver.values is None:
        return pasted(changes)
    values = {**approver.values, **changes}
    if newer_chart and isinstance(values.get("image"), Mapping):
        values["image"] = {key: value for key, value in values["image"].items() if key != "tag"}
    version = {"kubelet_csr_approver_chart_version": str(chart.NEWEST)} if newer_chart else {}
    return pasted({**version, chart.VALUES_VARIABLE: chart.shown(values)})


def where(approver: Approver, newer_chart: bool = False, tags: str = chart.NAME) -> str:
    """The words before the settings."""
    if approver.values is None:
        return f"give the approver {f'chart {BYPASS_WORKS} or later, and ' if newer_chart else ''}these values"
    return "set" if approver.from_this_run else f"set this, and apply it first with cluster.yml --tags {tags}"


def hosts_text(forecast: ServingForecast, asks: Iterable[ExpectedCsr]) -> str:
    """dns_etchosts, with each of these nodes' addresses under its names."""
    lines = forecast.dns_etchosts.strip().splitlines()
    for ask in asks:
        names = " ".join(name for name in ask.names if re.fullmatch(r"[\w.-]+", name))
        lines += [f"{address} {names}" for address in ask.addresses or ["ITS-ADDRESS"]]
    return "\n".join(dict.fromkeys(lines)) + "\n"


def bypass_cost(rules: ApproverRules) -> str:
    if rules.version < BYPASS_CHECKS_NAMES:
        return (
            f"In {rules.version}, bypassDnsResolution also turns off the node-name check and providerRegex, so any "
            "node can get a certificate for any name, kubernetes.default.svc included."
        )
    return "With bypassDnsResolution, nothing ties an address to a node: one node can ask for another's."
