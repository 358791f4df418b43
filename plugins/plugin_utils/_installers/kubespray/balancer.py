"""The external load balancer of the API, as Kubespray's kubeconfigs name it."""

from __future__ import annotations

from collections.abc import Callable

from ..._base.versions import Version
from ..._model.variables import Variables
from .releases import kubespray_fact


def balancer_endpoint(variables: Variables, release: Callable[[], Version]) -> tuple[str, str] | None:
    """Return its name and port, if the inventory has one. The release is asked for only where it matters."""
    balancer = variables.mapping("loadbalancer_apiserver")
    if not balancer:
        return None
    name = variables.stated("apiserver_loadbalancer_domain_name")
    if not name and kubespray_fact("calls_balancer_by_address", release()):
        name = "localhost" if variables.value("loadbalancer_apiserver_localhost") else balancer.get("address")
    port = balancer.get("port") or variables.value("kube_apiserver_port")
    return str(name or kubespray_fact("balancer_name")), str(port)
