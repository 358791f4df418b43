"""Where each client is to call the API: from belay_endpoint on kubeadm, and from the inventory on Kubespray."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._base.errors import Refusal
from ..._base.versions import Version
from ..._installers.kubespray.balancer import balancer_endpoint
from ..._installers.kubespray.releases import kubespray_fact
from ..._kube.addresses import address_in
from ..._kube.endpoint import Endpoint, host_and_port, parse_endpoint
from ..._model.run import NAME_THE_RELEASE
from ..._model.variables import Variables, is_on
from .model import Pin, Target


def _checked(text: object, source: str, default_port: int = 443) -> Endpoint:
    endpoint = parse_endpoint(text, default_port)
    if endpoint is None:
        shown = "has a user's name" if "@" in str(text) else f"is '{text}'"
        raise Refusal(f"{source} {shown}, but must be a name or an address with a port, such as api.example.com:6443.")
    return endpoint


def _joined(host: object, port: object, source: str) -> Endpoint:
    return _checked(host_and_port(host, port), source)


def kubeadm_target(given: str | None, nodes: Sequence[str], port: int) -> Target:
    """Without a port, it is that of the API servers, as for kubeadm's controlPlaneEndpoint."""
    if not given:
        raise Refusal("Name the new endpoint in belay_endpoint, such as api.example.com:6443.")
    endpoint = _checked(given, "belay_endpoint", port)
    return Target(endpoint, endpoint, endpoint, dict.fromkeys(nodes, endpoint), keeps_local_balancers=True)


@dataclass(frozen=True)
class KubesprayEndpoints:
    """What Kubespray would write on a first install with this inventory."""

    # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubespray_defaults/defaults/main/main.yml#L659-L683
    variables: Variables
    release: Version | None
    control_plane: Sequence[str]
    # By host: the address and the port that its running API server advertises.
    advertised: Mapping[str, Endpoint]

    def _required_release(self) -> Version:
        if self.release is None:
            raise Refusal(f"How Kubespray calls a load balancer depends on its release. {NAME_THE_RELEASE}")
        return self.release

    def _first(self) -> Endpoint:
        first = self.control_plane[0]
        if first not in self.advertised:
            raise Refusal(
                f"Without loadbalancer_apiserver, the endpoint is the first host of kube_control_plane, and {first} is "
                "lost or runs no API server. Put a working member first in that group."
            )
        return self.advertised[first]

    def _first_from_outside(self) -> Endpoint:
        first = self._first()
        name = "access_ip6" if ":" in first.host else "access_ip"
        return _joined(self.variables.stated(name, self.control_plane[0]) or first.host, first.port, name)

    def _local_balancer(self, host: str = "") -> Endpoint | None:
        if not self.variables.value("loadbalancer_apiserver_localhost", host):
            return None
        port = self.variables.stated("loadbalancer_apiserver_port", host) or self._first().port
        return _joined("localhost", port, "loadbalancer_apiserver_port")

    def _without_balancer(self, host: str) -> Endpoint:
        if host not in self.advertised:
            return self._local_balancer(host) or self._first_from_outside()
        bound = str(self.variables.stated("kube_apiserver_bind_address", host) or "::")
        address = "127.0.0.1" if bound in ("::", "0.0.0.0") else bound
        return _joined(address, self.advertised[host].port, "kube_apiserver_bind_address")

    def _overridden(self, name: str, host: str = "") -> Endpoint | None:
        given = self.variables.stated(name, host)
        return _checked(given, name) if given else None

    @property
    def _balancer_address(self) -> str | None:
        return address_in(self.variables.mapping("loadbalancer_apiserver").get("address"))

    def _pin(self, balancer: Endpoint) -> tuple[Pin | None, bool]:
        address = self._balancer_address
        if not address or address_in(balancer.host) or balancer.is_loopback:
            return None, False
        switch = self.variables.stated("populate_loadbalancer_apiserver_to_hosts_file")
        if switch is not None and not is_on(switch):
            return None, False
        return Pin(balancer.host, address), kubespray_fact("pins_balancer_name", self._required_release())

    def target(self, nodes: Sequence[str]) -> Target:
        named = balancer_endpoint(self.variables, self._required_release)
        balancer = _joined(*named, "loadbalancer_apiserver") if named else None
        hosts = {
            host: self._overridden("kube_apiserver_endpoint", host) or balancer or self._without_balancer(host)
            for host in nodes
        }
        add_ons = self._overridden("kube_apiserver_global_endpoint")
        if balancer:
            names = (self._balancer_address,) if self._balancer_address else ()
            return Target(balancer, balancer, add_ons or balancer, hosts, *self._pin(balancer), other_names=names)
        first, local = self._first(), self._local_balancer()
        if local is None or local.port != first.port:
            # With two ports, no one endpoint on loopback is right for both workers and the control plane.
            return Target(first, first, add_ons or self._first_from_outside(), hosts)
        return Target(first, Endpoint("127.0.0.1", first.port), add_ons or local, hosts)
