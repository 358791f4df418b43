"""The connections that Kubespray's run will need."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..._base.bundled import bundled
from ..._base.errors import Undecided, Unknown
from ..._base.text import unique
from ..._kube.addresses import address_in
from ..._kube.endpoint import THIS_HOST
from ..._kube.network_plugins import NO_MESH, ONLY_ACROSS_SUBNETS
from ..._model.finding import NotApplicable
from ..._model.operation import INSTALLING
from ..._model.rehearsal import COMMAND_MODULES, SERVICE_MODULES, ModuleCall
from ..._model.traffic import Binding, Fetch, Flow, Port
from ..._model.variables import is_on
from ..traffic import TABLE, ClusterTraffic, port_number, usual_port
from .add_ons import has_kube_proxy
from .addresses import HostAddresses, host_addresses
from .fetches import planned_fetches

_FIREWALL_MODULES = ("firewalld", "ufw", "iptables", "iptables_state")
_FIREWALL_UNITS = ("firewalld", "ufw", "nftables", "iptables", "netfilter-persistent")
_FIREWALL_COMMAND = re.compile(
    r"\bfirewall-cmd\b.*--(add|set|reload)|\bufw\b.*\b(allow|disable|reset|default)\b"
    r"|\bnft\b.*(\b(add|insert|flush)\b| -f)|\bip6?tables\b.* -[AIFP]\b|\bip6?tables-restore\b"
    rf"|\bsystemctl\b.*\b(stop|restart|reload|disable|mask)\b.*\b({'|'.join(_FIREWALL_UNITS)})\b"
)


def _changes_firewall(call: ModuleCall) -> bool:
    if call.module in SERVICE_MODULES:
        return str(call.argument("name", "service", "unit")).removesuffix(".service") in _FIREWALL_UNITS
    if call.module in COMMAND_MODULES:
        return bool(_FIREWALL_COMMAND.search(str(call.argument("_raw_params", "cmd", "argv"))))
    return call.module in _FIREWALL_MODULES


class KubesprayTraffic(ClusterTraffic):
    def _setting(self, name: str, otherwise: Any = None, host: str = "") -> Any:
        return self._run.variables.setting(name, otherwise, host)

    def port(self, name: str, host: str) -> Port:
        usual = self.port("api", host) if name == "local_balancer" else usual_port(name)
        port = replace(usual_port(name), number=usual.number)
        if not port.variable:
            return port
        value = self._run.variables.stated(port.variable, host)
        # kube-proxy adds its usual port to a bare address.
        is_bare = port.variable.endswith("_bind_address") and (value == "" or address_in(value))
        return port if value is None or is_bare else replace(port, number=port_number(value, port.variable))

    # The hosts and their addresses.

    @cached_property
    def visited(self) -> frozenset[str]:
        run = self._run
        if run.operation.name == "verify":
            return frozenset(self._staying(run.hosts))
        installs = run.purpose in INSTALLING and run.selects_control_plane
        members = [host for host in run.control_plane if installs and host in run.hosts]
        return frozenset(self._staying([*run.kubelets, *run.etcd_installed, *members]))

    @cached_property
    def etcd(self) -> list[str]:
        return self.control_plane if self._run.stacks_etcd else self._staying(self._run.etcd)

    def _addresses(self, host: str) -> HostAddresses:
        return host_addresses(self._run, host, functools.partial(self._setting, host=host))

    def _checked(self, address: str | None, host: str) -> str:
        if address and not address_in(address):
            raise Undecided("the address that the inventory gives it is no IP address", host)
        if not address and self._setting("ipv4_stack", host=host) is False:
            raise Undecided("its IPv6 address is not known. Set ip6.", host)
        return address_in(address) or ""

    def address(self, host: str) -> str:
        return self._checked(next(iter(self._addresses(host).own), None), host)

    def _access_address(self, host: str) -> str:
        return self._checked(self._addresses(host).access, host)

    def api_address(self, host: str) -> str:
        """Behind an outside balancer, only pods call an API server directly, and at the address that it advertises."""
        is_behind_one = self._setting("loadbalancer_apiserver") and not is_on(
            self._setting("loadbalancer_apiserver_localhost")
        )
        return self.address(host) if is_behind_one else self._access_address(host)

    def etcd_address(self, host: str) -> str:
        if self._run.stacks_etcd:
            return self.address(host)
        stated = self._run.variables.stated("etcd_access_address", host)
        return str(stated) if stated else self._access_address(host)

    def _etcd_client_address(self, host: str) -> str:
        run = self._run
        is_own_list = run.variables.is_set("etcd_access_addresses", host)
        if run.stacks_etcd or is_own_list or not run.release or run.fact("clients_heed_etcd_access_address"):
            return self.etcd_address(host)
        return self._access_address(host)

    def bindings(self, host: str) -> Sequence[Binding]:
        run, found = self._run, []
        if host in run.etcd_installed and not run.stacks_etcd:
            own = str(run.variables.stated("etcd_address", host) or self.address(host))
            for called in unique([self.etcd_address(host), self._etcd_client_address(host)]):
                variable = "access_ip" if called == self._access_address(host) else "etcd_access_address"
                found.append(Binding("etcd", own, called, variable))
        if host in self.control_plane and host in self.visited and self._has_local_balancer(host):
            own = str(self._setting("kube_apiserver_bind_address", "::", host))
            found.append(Binding("kube-apiserver", own, self.api_address(host), "access_ip", is_vital=False))
        return found

    # The ports.

    def _has_local_balancer(self, host: str) -> bool:
        on_every_address = str(self._setting("kube_apiserver_bind_address", "::", host)) in ("::", "0.0.0.0")
        is_wanted = is_on(self._setting("loadbalancer_apiserver_localhost", False, host))
        return is_wanted and not (host in self.control_plane and on_every_address)

    @cached_property
    def _has_events_cluster(self) -> bool:
        first = next(iter(self.etcd), "")
        return not self._run.stacks_etcd and is_on(self._setting("etcd_events_cluster_enabled", False, first))

    @cached_property
    def _has_kube_proxy(self) -> bool:
        return has_kube_proxy(self._run.variables)

    def _port_names(self, host: str) -> Iterator[str]:
        yield from super()._port_names(host)
        if host in self.etcd and self._has_events_cluster:
            yield from ("events_clients", "events_peers")
        if host in self.control_plane:
            yield from ("controller_manager", "scheduler", *(["etcd_metrics"] if self._run.stacks_etcd else []))
        if host in self._node_set:
            yield "kubelet_health"
            yield from ("kube_proxy_health", "kube_proxy_metrics") if self._has_kube_proxy else ()
            yield from (name for name, _doubt in self._node_ports)
            if self._has_local_balancer(host):
                yield "local_balancer"
                if self._run.variables.is_set("loadbalancer_apiserver_healthcheck_port", host):
                    yield "local_balancer_health"
            if is_on(self._setting("enable_nodelocaldns", False)):
                yield "node_dns_health"

    @cached_property
    def _plugin(self) -> str:
        return str(self._setting("kube_network_plugin", "calico"))

    def _calico_ports(self) -> Iterator[tuple[str, str]]:
        variables = self._run.variables
        mode = variables.value("calico_vxlan_mode")
        if mode in ("Always", "CrossSubnet"):
            yield "calico_vxlan", "" if mode == "Always" else ONLY_ACROSS_SUBNETS
        if variables.value("calico_network_backend") == "bird":
            has_no_mesh = is_on(self._setting("peer_with_router", False)) or self._reflectors
            yield "calico_bgp", NO_MESH if has_no_mesh else ""
        if is_on(self._setting("calico_wireguard_enabled", False)):
            yield "calico_wireguard", ""

    @cached_property
    def _reflectors(self) -> list[str]:
        return [host for host in self.nodes if "calico_rr" in self._setting("group_names", (), host)]

    @cached_property
    def _node_ports(self) -> list[tuple[str, str]]:
        """Return the ports that the network plugin has on every node, each with the doubt about its use."""
        plugin, names = self._plugin, []
        if plugin == "calico":
            return list(self._calico_ports())
        if plugin == "cilium":
            names.append(f"cilium_{self._setting('cilium_tunnel_mode', 'vxlan')}")
            if is_on(self._setting("cilium_encryption_enabled", False)):
                names.append(f"cilium_{self._setting('cilium_encryption_type', 'ipsec')}")
        elif plugin in ("flannel", "canal"):
            names.append(f"flannel_{self._setting('flannel_backend_type', 'vxlan')}")
        elif plugin == "kube-ovn":
            names.append(f"kube_ovn_{self._setting('kube_ovn_tunnel_type', 'geneve')}")
        elif plugin == "kube-router":
            names.append("kube_router_bgp")
        elif plugin == "weave":
            names += ["weave_control", "weave_data"]
        # The other modes, such as host-gw and IPsec, have no port.
        has_own_values = plugin == "cilium" and self._setting("cilium_extra_values")
        doubt = "cilium_extra_values may choose another way" if has_own_values else ""
        return [(name, doubt) for name in names if name in bundled(TABLE)["ports"]]

    # The flows.

    def etcd_flows(self) -> Iterator[Flow | Unknown]:
        members, clients = self.etcd, unique([*self.etcd, *self.control_plane])
        uses_etcd = (self._plugin == "calico" and self._setting("calico_datastore") == "etcd") or (
            self._plugin == "cilium" and self._setting("cilium_identity_allocation_mode") == "kvstore"
        )
        all_clients = unique([*clients, *self.nodes]) if uses_etcd else clients
        yield from self.between("etcd_peers", "etcd_peers", members, members, self.etcd_address)
        yield from self.between("etcd_clients", "etcd_clients", all_clients, members, self._etcd_client_address)
        if self._has_events_cluster:
            yield from self.between("etcd_peers", "events_peers", members, members, self.etcd_address)
            yield from self.between("etcd_clients", "events_clients", clients, members, self.etcd_address)

    def balancer_flows(self) -> Iterator[Flow | Unknown]:
        run, balancer = self._run, self._setting("loadbalancer_apiserver")
        # kube-vip's address appears only with the first API server.
        is_to_come = is_on(self._setting("kube_vip_enabled", False)) and not run.cluster.installed
        if not isinstance(balancer, dict) or is_to_come:
            return
        name, port = run.api_endpoint()
        # Earlier releases write the address into /etc/hosts, under the balancer's name.
        address = name if run.fact("calls_balancer_by_address") else str(balancer.get("address") or name)
        is_in_use = any(host.kubelet.api_host == name for host in run.cluster.read_hosts.values())
        is_moving = is_on(self._setting("kube_vip_enabled", False)) and not is_in_use
        if address not in THIS_HOST:
            for flow in self.to_balancer(address, port_number(port, "the port in loadbalancer_apiserver")):
                yield replace(flow, doubt="the run may bring the address up, with kube-vip" if is_moving else "")

    @property
    def takes_plugin_as_found(self) -> bool:
        return self._run.variables.value_or("kube_network_plugin") in ("cni", "custom_cni", "none")

    def plugin_flows(self) -> Iterator[Flow | Unknown]:
        yield from self.found_plugin_flows() if self.takes_plugin_as_found else ()
        for name, doubt in self._node_ports:
            yield from self.among_nodes(name, doubt)
        if self._plugin == "calico" and is_on(self._setting("typha_enabled", False)):
            yield from self.typha_flows()
        if self._plugin == "kube-ovn":
            yield from self.between("plugin", "kube_ovn_southbound", self.nodes, self.control_plane, self.address)
        if is_on(self._setting("metallb_enabled", False)) and is_on(self._setting("metallb_speaker_enabled", True)):
            doubt = "only the speakers of layer 2 pools need it"
            yield from self.between("speakers", "metallb_members", self.nodes, self.nodes, self.address, doubt=doubt)

    def changes_firewall(self, host: str) -> str:
        rehearsal = self._run.rehearsal_if_any
        call = next(filter(_changes_firewall, rehearsal.calls_on(host) if rehearsal else ()), None)
        return f"{call.place} changes the firewall of {host}" if call else ""

    @cached_property
    def fetches(self) -> Mapping[str, Sequence[Fetch]]:
        if self._run.operation.name == "verify":
            raise NotApplicable("the run has ended")
        return planned_fetches(self._run)

    def unknown_sources(self) -> str:
        is_blind = self.visited and not self._run.reads_checkout
        return "the files, images and packages that the run fetches. Set belay_kubespray_dir" if is_blind else ""
