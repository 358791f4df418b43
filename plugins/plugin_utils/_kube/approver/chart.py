"""kubelet-csr-approver's Helm chart: what it makes of its values, by version.

https://github.com/postfinance/kubelet-csr-approver/blob/v1.2.14/charts/kubelet-csr-approver/templates/deployment.yaml
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import yaml

from ..._base.bundled import at, bundled, spans
from ..._base.versions import Version, known_version, parse_version
from ..documents import Invalid, mapping, sequence
from ..scheduling import PodPlacement
from ..workload import Workload

NAME = "kubelet-csr-approver"
# In which Kubespray takes the chart's values.
VALUES_VARIABLE = "kubelet_csr_approver_values"
TABLE = "_kube/data/approver.yml"
NEWEST = spans(TABLE, NAME)[-1].last
# By the name of a Helm value: its variable in the pod, and the first chart that passes it on.
SETTINGS = {name: (variable, known_version(since)) for name, (variable, since) in bundled(TABLE)["settings"].items()}
_VARIABLES = {variable for variable, _since in SETTINGS.values()}


def pod_spec(version: Version, values: Mapping[str, Any]) -> dict[str, Any]:
    roles = at(bundled(TABLE)["tolerated_roles"], version)
    own = [{"key": f"node-role.kubernetes.io/{role}", "operator": "Equal", "effect": "NoSchedule"} for role in roles]
    spec = {name: values.get(name) for name in ("nodeSelector", "affinity", "dnsPolicy", "dnsConfig")}
    return {**spec, "tolerations": values.get("tolerations", own) or []}


def _unquoted(regex: Any) -> str:
    """Return the expression as the pod gets it. The chart puts it into its YAML without quotes."""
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
    """Return the variables that bear on a decision, as the pod gets them."""
    found = {}
    for name, value in {"allowedDnsNames": 1, **values}.items():
        if name in SETTINGS and value and version >= SETTINGS[name][1]:
            if name == "providerIpPrefixes" and isinstance(value, list):
                value = ",".join(map(str, value))
            found[SETTINGS[name][0]] = _unquoted(value) if name == "providerRegex" else _go_text(value)
    for given in sequence(values.get("env"), "env"):
        entry = mapping(given, "Each entry of env")
        if entry.get("name") in _VARIABLES:
            found[entry["name"]] = _go_text(entry.get("value", ""))
    return found


def _go_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def program_version(version: Version, values: Mapping[str, Any]) -> Version | None:
    tag = mapping(values.get("image"), "image").get("tag")
    return parse_version(tag) if tag else version


def container_of(deployment: Workload) -> Mapping[str, Any]:
    containers = deployment.pod_spec["containers"]
    return next((container for container in containers if NAME in container.get("image", "")), containers[0])


def deployed_environment(deployment: Workload) -> dict[str, str] | None:
    """Return a Deployment's settings, with flags as their variables. None if some are in a ConfigMap or a Secret."""
    container = container_of(deployment)
    entries = [entry for entry in container.get("env") or [] if entry["name"] in _VARIABLES]
    if container.get("envFrom") or any("valueFrom" in entry for entry in entries):
        return None
    found = {entry["name"]: entry.get("value", "") for entry in entries}
    words = list(container.get("args") or [])
    for word, following in zip(words, [*words[1:], ""]):
        flag, equals, value = word.lstrip("-").partition("=")
        variable = flag.upper().replace("-", "_")
        if word.startswith("-") and variable in _VARIABLES:
            found[variable] = value if equals else "true" if re.match("BYPASS|SKIP", variable) else following
    return found


def is_installed_as(deployment: Workload, version: Version, values: Mapping[str, Any]) -> bool:
    """Tell whether a Deployment comes from this chart with these values, as far as it shows them."""
    if deployment.labels.get("helm.sh/chart") != f"{NAME}-{version}":
        return False
    same_place = deployment.placement == PodPlacement.read(pod_spec(version, values))
    return same_place and deployed_environment(deployment) == environment(version, values)


def shown(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values as a fix may print them. Free-form values may hold a password."""
    return {
        key: "(as it is now)" if value and key in ("env", "extraObjects") else value for key, value in values.items()
    }
