"""kubelet-csr-approver's Helm chart: what it makes of its values, by version."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import yaml

from ..._base.bundled import spans
from ..._base.versions import Version, parse_version
from ..documents import Invalid, mapping, sequence
from ..scheduling import PodPlacement
from ..workload import Workload

NAME = "kubelet-csr-approver"
# In which Kubespray takes the chart's values.
VALUES_VARIABLE = "kubelet_csr_approver_values"
TABLE = "_kube/data/approver.yml"
NEWEST = spans(TABLE, NAME)[-1].last
# Each value that bears on a decision: its variable in the pod, and the first chart that passes it on.
SETTINGS = {
    "providerRegex": ("PROVIDER_REGEX", Version(0, 1, 1)),
    "providerIpPrefixes": ("PROVIDER_IP_PREFIXES", Version(0, 2, 0)),
    "bypassDnsResolution": ("BYPASS_DNS_RESOLUTION", Version(0, 1, 2)),
    "bypassHostnameCheck": ("BYPASS_HOSTNAME_CHECK", Version(0, 2, 4)),
    "allowedDnsNames": ("ALLOWED_DNS_NAMES", Version(0, 2, 4)),
    "skipDenyStep": ("SKIP_DENY_STEP", Version(1, 2, 4)),
}
_VARIABLES = {variable for variable, _since in SETTINGS.values()}


def pod_spec(version: Version, values: Mapping[str, Any]) -> dict[str, Any]:
    roles = ["master", "control-plane"] if version < Version(1, 0, 2) else ["control-plane"]
    own = [{"key": f"node-role.kubernetes.io/{role}", "operator": "Equal", "effect": "NoSchedule"} for role in roles]
    spec = {name: values.get(name) for name in ("nodeSelector", "affinity", "dnsPolicy", "dnsConfig")}
    return {**spec, "tolerations": values.get("tolerations", own) or []}


def _unquoted(regex: Any) -> str:
    """The chart puts the expression into its YAML without quotes."""
    try:
        read = yaml.safe_load(f"value: {regex}")["value"]
    except (yaml.YAMLError, TypeError):
        read = None
    if not isinstance(read, str):
        raise Invalid(
            f"providerRegex is {regex}, which the chart puts into its YAML unquoted, where it is not a string. "
            "Start it with ^."
        )
    return read


def environment(version: Version, values: Mapping[str, Any]) -> dict[str, str]:
    """The variables that decide, as the pod gets them."""
    found = {}
    for name, value in {"allowedDnsNames": 1, **values}.items():
        if name in SETTINGS and value and version >= SETTINGS[name][1]:
            if name == "providerIpPrefixes" and isinstance(value, list):
                value = ",".join(map(str, value))
            found[SETTINGS[name][0]] = _unquoted(value) if name == "providerRegex" else _go_text(value)
    extra = [mapping(entry, "Each entry of env") for entry in sequence(values.get("env"), "env")]
    return {**found, **{it["name"]: _go_text(it.get("value", "")) for it in extra if it.get("name") in _VARIABLES}}


def _go_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def program_version(version: Version, values: Mapping[str, Any]) -> Version | None:
    tag = mapping(values.get("image"), "image").get("tag")
    return parse_version(tag) if tag else version


def container_of(deployment: Workload) -> Mapping[str, Any]:
    containers = deployment.pod_spec["containers"]
    return next((container for container in containers if NAME in container.get("image", "")), containers[0])


def deployed_environment(deployment: Workload) -> dict[str, str] | None:
    """With flags as the variables that they stand for. None if some of it is in a ConfigMap or a Secret."""
    container = container_of(deployment)
    entries = [entry for entry in container.get("env") or [] if entry["name"] in _VARIABLES]
    if container.get("envFrom") or any("valueFrom" in entry for entry in entries):
        return None
    found, words = {entry["name"]: entry.get("value", "") for entry in entries}, list(container.get("args") or [])
    for word, following in zip(words, [*words[1:], ""]):
        flag, equals, value = word.lstrip("-").partition("=")
        variable = flag.upper().replace("-", "_")
        if word.startswith("-") and variable in _VARIABLES:
            found[variable] = value if equals else "true" if re.match("BYPASS|SKIP", variable) else following
    return found


def is_installed_as(deployment: Workload, version: Version, values: Mapping[str, Any]) -> bool:
    """Whether this is that chart with those values, as far as its Deployment shows them."""
    if deployment.labels.get("helm.sh/chart") != f"{NAME}-{version}":
        return False
    same_place = deployment.placement == PodPlacement.read(pod_spec(version, values))
    return same_place and deployed_environment(deployment) == environment(version, values)


def shown(values: Mapping[str, Any]) -> dict[str, Any]:
    """For a fix. Free-form values may hold a password."""
    return {name: "(as it is now)" if name in ("env", "extraObjects") and it else it for name, it in values.items()}
