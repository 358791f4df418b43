"""Whether a host's resolver, routes and MTU go together with the cluster's DNS and ranges."""

from __future__ import annotations

import fnmatch
import ipaddress
from collections.abc import Iterator

from ..._base.errors import attempted, known
from ..._base.text import listed, pasted
from ..._kube.addresses import address_in, is_local
from ..._kube.config.formats import network as parse_network
from ..._kube.releases import host_fact
from ..._model.check import PREFLIGHT, VERIFY, Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.machine import Interface, Machine, Network
from ..._model.needs import RESOLV_CONF, RESOLVED_CONF, RESOLVED_STUB, AddressRange, HostNeeds
from ..._model.run import Run
from .machines import fleet_check, machine_check, machines_of, on_each_machine


def _is_loopback(server: str) -> bool:
    address = address_in(server)
    return address is not None and ipaddress.ip_address(address).is_loopback


def _forwarding(needs: HostNeeds, path: str, servers: tuple[str, ...]) -> Iterator[Finding]:
    # On kubeadm, and after a run, the Corefile may have been given other servers.
    severity = Severity.ERROR if needs.is_foreseen and not needs.has_joined else Severity.WARNING
    evidence = [f"the kubelet gives pods {path}, which names {listed(servers) or 'no name server'}"]
    evidence.append("CoreDNS forwards to the servers in that file")
    if any(map(_is_loopback, servers)):
        message = "CoreDNS will forward to itself on this host, find the loop and exit."
        evidence.append("in its pod, a loopback address is CoreDNS")
    elif not servers:
        message = "CoreDNS will exit on this host, since it has no server to forward to."
    elif set(servers) <= set(needs.cluster_name_servers()):
        message = "The cluster's DNS will forward to itself on this host, find the loop and exit."
    else:
        return
    if needs.prepares_host and servers:
        severity = Severity.ERROR
    if needs.dns_uses_host_resolver:
        yield Finding(severity, needs.host, message, evidence, needs.forward_elsewhere())


def _only_the_clusters_dns(needs: HostNeeds, network: Network) -> Iterator[Finding]:
    servers = network.name_servers.get(RESOLV_CONF) or ()
    if servers == (RESOLVED_STUB,):
        servers = network.name_servers.get(RESOLVED_CONF) or ()
    services = [parsed for one in needs.ranges() if one.of == "Services" and (parsed := parse_network(one.network))]
    addresses = [ipaddress.ip_address(address) for address in map(address_in, servers) if address]
    if addresses and all(any(address in one for one in services) for address in addresses):
        yield Finding(
            Severity.WARNING,
            needs.host,
            "This host resolves names only through the cluster's own DNS. While its network plugin is being replaced, "
            "it finds no registry to pull the new one from, and stays without a network.",
            [f"its only name servers, {listed(servers)}, are in the range of Services"],
            "Give the host a name server outside the cluster as well. With systemd-resolved, set it on the interface, "
            "since FallbackDNS counts only where there is no other.",
        )


@machine_check(
    "host.resolver",
    "No host's resolver settings make the cluster's DNS loop, or break during the run.",
    stages=(*PREFLIGHT, *VERIFY),
    uses=[Part.WORKLOADS],
)
def resolver(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    network, path = known(machine.network), needs.pods_resolver if needs.is_node else None
    servers = needs.name_servers_in(path) if path else None
    if path and servers is not None:
        yield from _forwarding(needs, path, servers)
    elif network.name_servers.get(path or "", ()) is None and not machine.is_image and not needs.writes_resolver(path):
        fix = f"Otherwise, {needs.set_in_kubelet('resolvConf', RESOLV_CONF)}"
        yield Finding(
            Severity.ERROR if needs.is_foreseen or needs.has_joined else Severity.WARNING,
            needs.host,
            "No pod can start, since the resolv.conf that the kubelet gives them does not exist.",
            [f"resolvConf is {path}"],
            f"Create {path}." if path == RESOLV_CONF else f"Start systemd-resolved, if that writes it. {fix}",
        )
    if needs.has_joined:
        yield from _only_the_clusters_dns(needs, network)
    if needs.loses_name_servers():
        own = [server for server in network.name_servers.get(RESOLV_CONF) or () if not _is_loopback(server)]
        yield Finding(
            Severity.WARNING,
            needs.host,
            "The run takes all name servers out of /etc/resolv.conf before it downloads anything.",
            ["disable_host_nameservers is true, and nameservers is empty"],
            f"Name those that the hosts should use:\n{pasted({'nameservers': own})}",
        )
    if not network.names_localhost and needs.is_node and not needs.has_joined:
        message = "The name localhost, at which the kubelet and the API are called, depends on DNS."
        fix = "Add it:\n  printf '127.0.0.1 localhost\\n' >> /etc/hosts"
        yield Finding(Severity.WARNING, needs.host, message, ["/etc/hosts does not have it"], fix)
    if path and path not in network.name_servers and path in needs.resolver_files():
        needs.require_looked_for(path)


def _is_of_a_plugin(interface: str) -> bool:
    patterns = (pattern for plugin in host_fact("network_plugins").values() for pattern in plugin["interfaces"])
    return any(fnmatch.fnmatchcase(interface, pattern) for pattern in patterns)


def _overlap(needs: HostNeeds, network: Network, used: AddressRange) -> tuple[Severity, str] | None:
    """Return the worst way in which a range covers something that the host needs."""
    covered = parse_network(used.network)
    if covered is None or covered.is_loopback:
        return None

    def holds(address: str | None) -> bool:
        address = address_in(address)
        return bool(covered and address and not is_local(address) and ipaddress.ip_address(address) in covered)

    # Where the plugin is not known, pods may well have addresses of the hosts' own network.
    is_exclusive = used.of == "Services" or needs.network_plugin not in (None, "macvlan")
    if not is_exclusive:
        return None
    if holds(needs.address):
        return Severity.WARNING if needs.has_joined else Severity.ERROR, "it holds the host's own address"
    if needs.has_joined:  # Its routes and name servers are now partly the cluster's.
        return None
    for interface in network.interfaces:
        if any(map(holds, interface.addresses)) and not _is_of_a_plugin(interface.name):
            return Severity.WARNING, f"it holds the address of {interface.name}"
    for path, servers in network.name_servers.items():
        if inside := [server for server in servers or () if holds(server) and not needs.is_wiped]:
            return Severity.WARNING, f"it holds the name server {inside[0]} of {path}"
    for route in network.routes:
        routed = parse_network(route.network)
        # A host without a default route needs one for just the range of Services.
        if not routed or routed == covered or routed.version != covered.version or not routed.overlaps(covered):
            continue
        # A wide route through a gateway says nothing of which addresses are in use, and `*` is a black hole.
        is_wide = route.has_gateway and routed.prefixlen < covered.prefixlen
        if not (is_wide or route.interface == "*" or _is_of_a_plugin(route.interface)):
            return Severity.WARNING, f"the host reaches {route.network} through {route.interface}"
    return None


@machine_check(
    "host.range_overlap", "The ranges of pods and Services overlap none of the hosts' networks.", on_openshift=True
)
def range_overlap(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    for used in needs.ranges():
        if overlap := _overlap(needs, known(machine.network), used):
            yield Finding(
                overlap[0],
                needs.host,
                f"The range of {used.of} overlaps the host's network, so packets for one will go to the other.",
                [f"{used.variable or 'the range'} is {used.network}", overlap[1]],
                f"For a new cluster, give {used.variable or 'it'} a range that is not in use. "
                "For one that exists, move the host to another network.",
            )


def _main_interface(needs: HostNeeds) -> Interface | None:
    interface = known(needs.machine.network).interface_with(needs.address)
    carries_pods = needs.is_node and needs.may_be_node
    return interface if interface and interface.mtu and interface.name != "lo" and carries_pods else None


def _plugin_fits(network: Network, smallest: int) -> bool:
    """Tell whether the plugin's own interfaces show that it has been given an MTU that suits every node."""
    sizes = [one.mtu for one in network.interfaces if one.mtu and _is_of_a_plugin(one.name)]
    return bool(sizes) and max(sizes) <= smallest


@fleet_check("host.mtu", "The pods' packets fit through every node's interface.")
def mtu(cluster: Cluster, run: Run) -> Results:
    machines_of(cluster, run)
    hosts = {host: run.needs.get(host) or run.needs_of(host) for host in known(cluster.machines)}
    interfaces = {host: attempted(_main_interface, needs) for host, needs in hosts.items()}
    sizes = {one.mtu for one in interfaces.values() if isinstance(one, Interface)}

    def judge(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
        interface = known(interfaces[needs.host])
        if interface is None:
            return
        own = f"{interface.name} has the MTU {interface.mtu}"
        if fixed := needs.pod_mtu():
            variable, size, overhead = fixed
            if size + overhead > interface.mtu:
                tunnel = f", and the tunnel adds {overhead} bytes" if overhead else ""
                yield Finding(
                    Severity.WARNING,
                    needs.host,
                    "The pods' large packets will not fit through the host's interface, so their transfers may hang.",
                    [own, f"{variable} is {size}{tunnel}"],
                    f"Set:\n{pasted({variable: min(sizes) - overhead})}",
                )
        elif interface.mtu > min(sizes) and not _plugin_fits(known(machine.network), min(sizes)):
            yield Finding(
                Severity.WARNING,
                needs.host,
                "The nodes' MTUs differ. The network plugin sizes packets by each node's own, and large ones get lost.",
                [own, f"other nodes have {min(sizes)}"],
                "Give the network plugin an MTU that fits the smallest. Or lower this one, also in its settings:\n"
                f"  ip link set {interface.name} mtu {min(sizes)}",
            )

    return on_each_machine(judge, cluster, run)
