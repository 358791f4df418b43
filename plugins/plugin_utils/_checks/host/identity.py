"""Whether the hosts can be told apart, have their addresses, and agree on the time."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Hashable, Iterator, Mapping

from ..._base.errors import Unknown, attempted, known, unknowns
from ..._base.text import duration, listed, pasted, unique
from ..._kube.addresses import is_local
from ..._model.check import PREFLIGHT, VERIFY, Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.host import Routes
from ..._model.machine import Machine, Network
from ..._model.needs import HostNeeds
from ..._model.run import Run, node_names
from .machines import fleet_check, machines_of, on_each_machine

# In seconds. kubeadm dates its certificates back by five minutes, and no further.
CLOCKS_APART, CERTIFICATES_NOT_YET_VALID = 10, 300
NO_IPV6 = "net.ipv6.conf.all.disable_ipv6"


def _shared(hosts: Mapping[str, HostNeeds], value_of: Callable[[HostNeeds], Hashable]) -> dict[Hashable, list[str]]:
    """Return the values that several hosts have, each with those hosts."""
    by_value: dict[Hashable, list[str]] = {}
    for host, needs in hosts.items():
        value = attempted(value_of, needs)
        if not isinstance(value, Unknown) and value:
            by_value.setdefault(value, []).append(host)
    return {value: names for value, names in by_value.items() if len(names) > 1}


def _itself(needs: HostNeeds) -> Hashable:
    machine = needs.machine
    addresses = tuple(interface.addresses for interface in known(machine.network).interfaces)
    return None if machine.is_image or not machine.identity.boot_id else (machine.identity, addresses)


def _address(needs: HostNeeds) -> Hashable:
    # A playbook of the operator's may give a kubelet any address.
    address = needs.address if needs.is_foreseen else None
    return address if address and not is_local(address) else None


def _mac(needs: HostNeeds) -> Hashable:
    interface = known(needs.machine.network).interface_with(needs.address)
    return interface.mac if interface and interface.mac.strip("0:") and needs.is_foreseen else None


def _repeats(hosts: Mapping[str, HostNeeds]) -> Iterator[tuple[list[str], Severity, str, str, str]]:
    for names in _shared(hosts, _itself).values():
        fix = "Correct ansible_host, or take all but one of the names out of the inventory."
        yield names, Severity.ERROR, "Several names in the inventory lead to one machine.", "are the same", fix
        hosts = {host: needs for host, needs in hosts.items() if host not in names[1:]}
    for name, names in _shared(hosts, lambda needs: needs.node_name).items():
        # A playbook of the operator's may rename a new host first.
        severity = Severity.ERROR if hosts[names[0]].is_foreseen else Severity.WARNING
        fix = "Give each its own name, as with `hostnamectl set-hostname`, or in the inventory."
        yield names, severity, "Several hosts would be the same Node.", f"have the name {name}", fix
    for address, names in _shared(hosts, _address).items():
        fix = f"Give each its own address in the variable {hosts[names[0]].address_variable}."
        yield names, Severity.ERROR, "Several hosts would take the same address.", f"have {address}", fix
    for mac, names in _shared(hosts, _mac).items():
        message = "Several hosts have the same MAC address, so packets for one may reach the other."
        yield names, Severity.WARNING, message, f"have {mac}", "Give each machine's interface its own."
    for names in _shared(hosts, lambda needs: needs.machine.identity.machine_id).values():
        message = (
            "Hosts have the same machine id. systemd derives DHCP leases and the MAC addresses of tunnels from it."
        )
        fix = "On all but one, and then reboot:\n  rm -f /etc/machine-id /var/lib/dbus/machine-id\n"
        fix += "  systemd-machine-id-setup"
        yield names, Severity.WARNING, message, "have the same /etc/machine-id", fix
    for names in _shared(hosts, lambda needs: needs.machine.identity.product_uuid).values():
        if len({hosts[host].machine.identity.boot_id for host in names}) > 1:  # Containers share their machine's.
            message = "Hosts have the same product UUID, by which cloud providers and storage drivers tell nodes apart."
            yield names, Severity.WARNING, message, "have the same product_uuid", "Give each virtual machine its own."


def _taken_by_nodes(cluster: Cluster, run: Run, hosts: Mapping[str, HostNeeds]) -> Iterator[Finding]:
    """Compare new hosts with the Nodes, whose own hosts may be outside the inventory."""
    new = [
        needs
        for needs in run.needs.values()
        if attempted(lambda own: own.joins and not own.machine.is_image, needs) is True
    ]
    nodes = cluster.nodes if new and isinstance(cluster.nodes, dict) else {}
    others = set(node_names([host for host in hosts if host not in {one.host for one in new}], cluster, run).values())
    for needs in (needs for needs in new if not needs.is_wiped):
        for name, node in nodes.items():
            has_address = needs.address in node.addresses()
            # The addresses of the inventory's hosts are compared with each other only if they are foreseen.
            is_compared = name in others and (needs.is_foreseen or not has_address)
            if node.ready and not is_compared and has_address != (name == needs.node_name):
                what = f"address {needs.address}" if has_address else "name"
                yield Finding(
                    Severity.ERROR if needs.is_foreseen else Severity.WARNING,
                    needs.host,
                    f"The new host would take the {what} of a Node that is Ready.",
                    [f"the Node {name} has the addresses {listed(node.addresses())}"],
                    "Give it another, or remove that Node first.",
                )


@fleet_check(
    "host.identity",
    "No two hosts have the same name, address or machine id.",
    stages=(*PREFLIGHT, *VERIFY),
    on_openshift=True,
)
def identity(cluster: Cluster, run: Run) -> Results:
    yield from unknowns(*machines_of(cluster, run).values())
    gone = {*run.lost, *run.operation.expendable}
    everyone = unique([*run.control_plane, *run.etcd, *run.all_nodes, *run.needs])
    hosts = {host: run.needs.get(host) or run.needs_of(host) for host in everyone if host not in gone}
    hosts = {
        host: needs
        for host, needs in hosts.items()
        if needs.is_foreseen or attempted(lambda own: own.may_be_node, needs) is True
    }
    for names, severity, message, shared, fix in _repeats(hosts):
        for host in (host for host in names if host in run.needs):
            yield Finding(severity, host, message, [f"{listed(names)} {shared}"], fix)
    yield from _taken_by_nodes(cluster, run, hosts)


def _own_addresses(network: Network) -> list[str]:
    return [address for interface in network.interfaces for address in interface.addresses]


def _without_ipv6(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    sysctls, message = known(machine.kernel).sysctls, "The cluster has IPv6, but the host has it turned off."
    if sysctls.get(NO_IPV6) == "1":
        fix = f"Take that line out of /etc/sysctl.d, and:\n  sysctl -w {NO_IPV6}=0"
        yield Finding(Severity.ERROR, needs.host, message, [f"{NO_IPV6} is 1"], fix)
    elif NO_IPV6 not in sysctls and not machine.is_image:
        needs.require_looked_for(NO_IPV6)
        fix = "Boot the host without ipv6.disable=1 on the kernel's command line."
        yield Finding(Severity.ERROR, needs.host, message, ["there is no /proc/sys/net/ipv6"], fix)


def _called_elsewhere(network: Network, host: str, run: Run) -> Iterator[Finding]:
    """An address that the host does not have may lead to the right one, through NAT. One that it has does not."""
    own = [address for interface in network.interfaces if interface.name != "lo" for address in interface.addresses]
    bindings = attempted(run.traffic.bindings, host)  # The probes report an address that cannot be resolved.
    for one in () if isinstance(bindings, Unknown) else bindings:
        if one.listens_on != one.called_at and {one.listens_on, one.called_at} <= set(own):
            yield Finding(
                Severity.ERROR if one.is_vital else Severity.WARNING,
                host,
                f"{one.component} will be called at one of the host's addresses, and listen only on another.",
                [f"it listens on {one.listens_on}", f"it is called at {one.called_at}, by {one.variable}"],
                f"Have it called where it listens:\n{pasted({one.variable: one.listens_on})}",
            )


@fleet_check("host.address", "Each host has the address that its components will listen on.")
def address(cluster: Cluster, run: Run) -> Results:
    def judge(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
        if needs.needs_ipv6:
            yield from _without_ipv6(machine, needs)
        if machine.is_image:
            return
        own = _own_addresses(known(machine.network))
        usable, routes = [one for one in own if not is_local(one)], cluster.routes.get(needs.host)
        has = f"it has {listed(usable) or 'none'}"
        for variable, stated in needs.stated_addresses().items():
            if stated not in own and not is_local(stated):
                fitting = next((one for one in usable if (":" in one) == (":" in stated)), None)
                fix = (
                    f"Correct it. If others reach the host at {stated} through NAT, that belongs in access_{variable}."
                )
                yield Finding(
                    Severity.ERROR,
                    needs.host,
                    "The host does not have the address on which etcd and the kubelet are told to listen.",
                    [f"{variable} is {stated}", has],
                    f"{fix} For example:\n{pasted({variable: fitting})}" if fitting else fix,
                )
        yield from _called_elsewhere(known(machine.network), needs.host, run)
        if needs.takes_default_route and isinstance(routes, Routes) and not needs.address:
            fix = (
                f"Name its address in the inventory:\n{pasted({needs.address_variable: usable[0]})}"
                if usable
                else "Give it an address."
            )
            message = "The host has no default route, from which the run would take its address."
            yield Finding(Severity.ERROR, needs.host, message, [f"{needs.address_variable} is not set", has], fix)

    return on_each_machine(judge, cluster, run)


@fleet_check("host.clock", "The hosts' clocks agree.", stages=(*PREFLIGHT, *VERIFY), on_openshift=True)
def clock(cluster: Cluster, run: Run) -> Results:
    judged = machines_of(cluster, run)
    yield from unknowns(*judged.values())
    offsets = {
        host: one.clock for host, one in known(cluster.machines).items() if isinstance(one, Machine) and one.clock
    }
    if len(offsets) < 2:
        return
    # The controller has a vote, so that of two hosts the one that it agrees with is right. A host is the reference.
    middle = statistics.median_low([0, *(offset.at_most for offset in offsets.values())])
    reference = min(offsets, key=lambda host: abs(offsets[host].at_most - middle))
    usual = offsets[reference]
    for host, offset in offsets.items():
        ahead, behind = offset.at_least - usual.at_most, usual.at_least - offset.at_most
        apart = max(ahead, behind)
        needs = run.needs.get(host) or run.needs_of(host)
        if apart > CLOCKS_APART and not needs.sets_clock and needs.may_be_node:
            is_fatal = apart > CERTIFICATES_NOT_YET_VALID
            yield Finding(
                Severity.ERROR if is_fatal and needs.is_certain_node else Severity.WARNING,
                host,
                "The clock is so far off that new certificates and tokens will be refused as not yet valid."
                if is_fatal
                else "The clock is off, so new certificates are refused for a while, and etcd warns of it.",
                [f"it is at least {duration(apart)} {'ahead of' if ahead > 0 else 'behind'} that of {reference}"],
                "Set it, and keep it set:\n  timedatectl set-ntp true",
            )
