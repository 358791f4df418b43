"""What an earlier installation, or another one, has left on a host."""

from __future__ import annotations

import fnmatch
import ipaddress
import shlex
from collections.abc import Iterator, Sequence

from ..._base.errors import Unknown, known
from ..._base.text import listed
from ..._kube.releases import host_fact
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.machine import DropIn, Listener, Machine, Software
from ..._model.needs import KUBELET_CLIENT, HostNeeds, WrittenUnit
from ..._model.run import Run
from ..._model.traffic import TCP, Port
from .machines import fleet_check, machine_check, on_each_machine

CNI_DIR = "/etc/cni/net.d"
UNSEEN = "the kernel, or a process that could not be seen,"
# What was put aside before may be the only copy of a key, or of etcd's data.
MOVE = "mv --backup=numbered"


def _moved_away(*paths: str) -> str:
    return "\n".join(f"  {MOVE} -T {shlex.quote(path)} {shlex.quote(path)}.old" for path in paths)


@machine_check("host.other_installation", "No other Kubernetes or runtime is in the way on a host.")
def other_installation(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    units = known(machine.software).units
    for name, product in host_fact("other_distributions").items():
        if name in units and (units[name].is_running or units[name].is_enabled) and not units[name].is_masked:
            is_running = units[name].is_running or machine.is_image
            yield Finding(
                Severity.ERROR if is_running else Severity.WARNING,
                needs.host,
                f"The host has {product}, whose kubelet takes the same ports, folders and cgroups as this cluster's.",
                [f"{name} {'runs' if units[name].is_running else 'starts at boot'}"],
                f"Uninstall {product}, or at least:\n  systemctl disable --now {name}",
            )
    if needs.runtime and not (machine.system.is_ostree or machine.system.id == "flatcar"):
        yield from _other_runtimes(machine, needs, needs.runtime)
    running = [own["unit"] for name, own in host_fact("runtimes").items() if name != "docker"]
    running = [unit for unit in running if unit in units and units[unit].is_running]
    if len(running) > 1 and needs.uses_kubeadm and needs.joins and not needs.is_foreseen:
        yield Finding(
            Severity.WARNING,
            needs.host,
            "kubeadm does not choose between two container runtimes, and stops unless it is given a criSocket.",
            [f"{listed(running)} run"],
            f"Stop the one that the kubelet is not to use. For example:\n  systemctl disable --now {running[-1]}",
        )


def _other_runtimes(machine: Machine, needs: HostNeeds, wanted: str) -> Iterator[Finding]:
    units = known(machine.software).units
    for runtime, own in host_fact("runtimes").items():
        unit = units.get(own["unit"])
        is_dockers = runtime == "containerd" and (wanted == "docker" or "docker.service" in units)
        if runtime == wanted or is_dockers or unit is None or unit.is_masked:
            continue
        if unit.is_running or (machine.is_image and unit.path):
            drain = "drain the node and " if needs.has_joined else ""
            yield Finding(
                Severity.WARNING,
                needs.host,
                f"The run will {drain}uninstall {runtime}, with its containers, since it installs {wanted}.",
                [f"it has {unit.path}", f"its data is in {own['images']}"],
                f"Move what runs in it elsewhere, and then:\n  systemctl disable --now {own['unit']}",
            )


def _override(needs: HostNeeds, unit: WrittenUnit, drop_ins: tuple[DropIn, ...]) -> Finding | None:
    last = drop_ins[-1]
    keeps_flags = not unit.flags_variable or unit.flags_variable in last.variables
    if not last.resets:
        consequence = "gives it a second command, so systemd refuses the unit"
    elif last.program != unit.program:
        consequence = f"starts {last.program or 'nothing'}, and not {unit.program}"
    elif not keeps_flags:
        consequence = f"leaves out ${unit.flags_variable}, which has all of the run's flags"
    else:
        return None
    # A wrapper may start the right program.
    is_wrapped = (
        last.resets and keeps_flags and last.program.rpartition("/")[2] not in ("", unit.program.rpartition("/")[2])
    )
    paths = " ".join(shlex.quote(drop_in.path) for drop_in in drop_ins)
    fix = f"Uninstall the package that brought it, or:\n  rm {paths}\n  systemctl daemon-reload"
    if needs.has_joined:
        moved = _moved_away(*(drop_in.path for drop_in in drop_ins))
        fix = f"What runs now may depend on it. Only if this is the right installer, just before the run:\n{moved}"
    return Finding(
        Severity.WARNING if is_wrapped else Severity.ERROR,
        needs.host,
        f"A drop-in replaces the command of the {unit.name} that the run installs.",
        [f"{last.path} {consequence}"],
        fix,
    )


@machine_check("host.unit_override", "No drop-in or mask keeps a unit from starting as the run sets it up.")
def unit_override(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    units = known(machine.software).units
    for written in needs.units():
        drop_ins = units[written.name].drop_ins if written.name in units else ()
        if drop_ins and (finding := _override(needs, written, drop_ins)):
            yield finding
    if not needs.is_foreseen and "kubelet.service" in units and units["kubelet.service"].is_masked:
        evidence = [f"{units['kubelet.service'].path} is a link to /dev/null"]
        fix = "Unmask it:\n  systemctl unmask kubelet"
        yield Finding(Severity.WARNING, needs.host, "The kubelet's unit is masked, so it cannot start.", evidence, fix)


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def _old_cni_files(cluster: Cluster, needs: HostNeeds, plugin: str) -> Iterator[Finding]:
    own = host_fact("network_plugins")[plugin]["file"]
    of_members = (cluster.cni_files.get(host) for host in cluster.api_servers)
    usual = {name for names in of_members if isinstance(names, tuple) for name in names}
    names = known(cluster.cni_files.get(needs.host, ()))
    others = [name for name in sorted(names) if not name.startswith(own) and name not in usual]
    others = [name for name in others if not _matches(name, host_fact("harmless_cni_files"))]
    if others:
        # Cilium moves all other files away.
        wins = others[0] < own and plugin != "cilium"
        when = "in place of" if wins else "until it has"
        yield Finding(
            Severity.ERROR if wins else Severity.WARNING,
            needs.host,
            f"The runtime will set up pods with an old network's file {when} {plugin}'s.",
            [f"{CNI_DIR} has {listed(others)}", "the runtime takes the first file by name"],
            f"Move it away:\n{_moved_away(*(f'{CNI_DIR}/{name}' for name in others))}",
        )


def _old_interfaces(machine: Machine, needs: HostNeeds, plugin: str) -> Iterator[Finding]:
    plugins = host_fact("network_plugins")
    foreign = [pattern for own in plugins.values() for pattern in own["interfaces"]]
    for interface in known(machine.network).interfaces:
        has_address = any(not address.startswith("fe80:") for address in interface.addresses)
        is_own = _matches(interface.name, plugins[plugin]["interfaces"]) and interface.name != "cni0"
        if has_address and _matches(interface.name, foreign) and not is_own:
            yield Finding(
                Severity.WARNING,
                needs.host,
                f"An old pod network's interface and routes will get in the way of {plugin}.",
                [f"it has the interface {interface.name}"],
                f"Reboot the host, or:\n  ip link delete {shlex.quote(interface.name)}",
            )


@fleet_check("host.old_network", "No new node has the files or interfaces of another pod network.")
def old_network(cluster: Cluster, run: Run) -> Results:
    def judge(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
        if needs.joins and not needs.is_wiped and (plugin := needs.network_plugin):
            yield from _old_cni_files(cluster, needs, plugin)
            yield from _old_interfaces(machine, needs, plugin)

    return on_each_machine(judge, cluster, run)


def _in_kubeadms_way(needs: HostNeeds, software: Software) -> list[str]:
    """Return the files over which kubeadm will not join the host."""
    files = [path for path in software.files if path.endswith("/bootstrap-kubelet.conf")]
    if not (needs.is_control_plane or needs.is_given_authority):
        files += [path for path in needs.authorities[:1] if path in software.certificates]
    return [path for path in files if not needs.kubeadm_ignores("FileAvailable-" + path.replace("/", "-"))]


def _old_membership(needs: HostNeeds, software: Software) -> Iterator[Finding]:
    reset = "If the host is not needed in that cluster, reset it, as with reset.yml or `kubeadm reset`."
    kubeconfigs, marker = list(filter(needs.has_file, needs.signs_of_joining)), needs.skips_kubeadm_over
    manifests = [path for path in software.files if "/manifests/" in path]
    if kubeconfigs and not needs.is_control_plane:
        message = "There is no cluster yet, but this host has joined one. It will stay there, and not join the new one."
        yield Finding(Severity.ERROR, needs.host, message, [f"it has {kubeconfigs[0]}"], reset)
    elif marker and needs.is_control_plane and needs.has_file(marker):
        message = "The run takes this host for one that is set up, and gives it no control plane."
        yield Finding(Severity.ERROR, needs.host, message, [f"it has {marker}, but no API server"], reset)
    elif files := _in_kubeadms_way(needs, software):
        yield Finding(
            Severity.ERROR if needs.is_foreseen else Severity.WARNING,
            needs.host,
            "kubeadm will not join a host that has the files of an earlier join.",
            [f"it has {listed(files)}"],
            f"Move them away:\n{_moved_away(*files)}",
        )
    elif needs.has_file(KUBELET_CLIENT) and not kubeconfigs:
        message = "The kubelet will use the client certificate of an earlier join, which this cluster may not accept."
        fix = f"Move it away:\n{_moved_away(KUBELET_CLIENT)}"
        yield Finding(Severity.WARNING, needs.host, message, [f"it has {KUBELET_CLIENT}"], fix)
    elif manifests and not (needs.is_foreseen or needs.is_control_plane):
        # A playbook may put a balancer's pod there on purpose.
        message = "Some versions of kubeadm do not join a worker that has static pods."
        fix = f"Remove them, or pass:\n{needs.skip_kubeadm_check('DirAvailable--etc-kubernetes-manifests')}"
        yield Finding(Severity.INFO, needs.host, message, [f"it has {listed(manifests)}"], fix)


def _foreign_etcd(cluster: Cluster, needs: HostNeeds, software: Software) -> Iterator[Finding]:
    """Report an installed etcd that is not among the members of a live cluster."""
    members, read = cluster.etcd_members, cluster.read_hosts.get(needs.host)
    if isinstance(members, Unknown) or not (members and read and read.etcd and read.etcd.name and needs.address):
        return
    is_member = any(member.name in ("", read.etcd.name) or needs.address in member.addresses for member in members)
    if not is_member and "member" in software.folders.get(needs.etcd_dir, ()):
        yield Finding(
            Severity.ERROR,
            needs.host,
            "The host has an etcd with data, which is no member of this cluster. With that data it cannot join.",
            [f"it is called {read.etcd.name}", f"the members are {listed([member.label for member in members])}"],
            "If it is a member that was removed, or one of a cluster that is gone, reset the host.",
        )


def _old_etcd_data(cluster: Cluster, needs: HostNeeds, software: Software) -> Iterator[Finding]:
    folder = needs.etcd_dir
    names = software.folders.get(folder, ())
    check = "DirAvailable-" + folder.replace("/", "-")
    moved = f"  mkdir -p {shlex.quote(folder)}.old\n  {MOVE} {shlex.quote(folder)}/* {shlex.quote(folder)}.old/"
    fix, evidence = f"If you do not mean to use it, move it away:\n{moved}", [f"{folder} has {listed(names)}"]
    if "member" in names and cluster.installed:
        message = "A new member of etcd has data already. It will start as its old self, and not join this cluster."
        yield Finding(Severity.ERROR, needs.host, message, evidence, fix)
    elif names and needs.etcd_is_kubeadms and not needs.kubeadm_ignores(check):
        fix += f"\nOr have kubeadm pass over it:\n{needs.skip_kubeadm_check(check)}"
        message = "kubeadm will stop, since etcd's folder is not empty."
        yield Finding(Severity.ERROR if needs.is_foreseen else Severity.WARNING, needs.host, message, evidence, fix)
    elif "member" in names:
        message = "etcd will start from the data that is there, with its old members and objects."
        yield Finding(Severity.WARNING, needs.host, message, evidence, fix)


def _other_authorities(cluster: Cluster, run: Run, needs: HostNeeds, software: Software) -> Iterator[Finding]:
    """On a live cluster, the trust checks compare these."""
    for path, members in zip(needs.authorities, (run.control_plane, run.etcd or run.control_plane)):
        first = known(cluster.machines).get(members[0])
        theirs = first.software if isinstance(first, Machine) else None
        if needs.host not in members[1:] or path not in software.certificates or not isinstance(theirs, Software):
            continue
        # A first host that an earlier try has installed has told no digests.
        if theirs.certificates.get(path) != software.certificates[path] and not theirs.has_unit("etcd.service"):
            yield Finding(
                Severity.WARNING,
                needs.host,
                "The host has the CA of another cluster. Certificates that lie beside it may be kept, and refused.",
                [f"its {path} is not that of {members[0]}"],
                f"Reset the host, or move the folder away:\n{_moved_away(path.rpartition('/')[0])}",
            )


@fleet_check(
    "host.old_cluster", "No new host has the credentials or the etcd data of another cluster.", uses=[Part.ETCD_MEMBERS]
)
def old_cluster(cluster: Cluster, run: Run) -> Results:
    def judge(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
        if needs.is_wiped or run.operation.name == "recover":
            return
        software = known(machine.software)
        if needs.joins:
            yield from _old_membership(needs, software)
        if needs.becomes_etcd_member:
            if needs.etcd_dir not in software.folders:
                needs.require_looked_for(needs.etcd_dir)
            yield from _old_etcd_data(cluster, needs, software)
        elif needs.is_etcd and needs.host in run.etcd_installed and not needs.etcd_is_kubeadms:
            yield from _foreign_etcd(cluster, needs, software)
        if cluster.is_first_install:
            yield from _other_authorities(cluster, run, needs, software)

    return on_each_machine(judge, cluster, run)


def _collides(listener: Listener, port: Port, needs: HostNeeds) -> bool:
    own = ipaddress.ip_address(listener.address)
    if own.is_unspecified or own.is_loopback or (port.part == "api" and needs.binds_every_address):
        return True
    return not port.is_local and listener.address == needs.address


def _holders(port: Port, ports: Sequence[Port], listeners: Sequence[Listener], needs: HostNeeds) -> list[str]:
    """Return the programs that hold a component's port."""
    on_port = [one for one in listeners if (one.protocol, one.port) == (port.protocol, port.number)]
    own = {name for same in ports if str(same) == str(port) and needs.has_set_up(same.part) for name in same.programs}
    if any(one.program in own for one in on_port):  # It listens, so nothing is in its way.
        return []
    # The kernel holds a tunnel's port. Several VXLAN devices can share one, but WireGuard's cannot.
    is_exclusive = port.protocol == TCP or "WireGuard" in port.component
    counts_unseen = is_exclusive and not needs.has_set_up(port.part)
    return sorted(
        {one.program or UNSEEN for one in on_port if (one.program or counts_unseen) and _collides(one, port, needs)}
    )


@fleet_check(
    "host.port_in_use",
    "No other program holds a port that a component will listen on.",
    on_openshift=True,
    uses=[Part.ANSWERS],
)
def port_in_use(cluster: Cluster, run: Run) -> Results:
    def judge(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
        # The listener of a guard that was killed ends by itself.
        listeners = [one for one in known(machine.network).listeners if one.program != "belay-probe"]
        ports = run.traffic.ports(needs.host) if listeners and not needs.is_wiped else ()
        for port in ports:
            if holders := _holders(port, ports, listeners, needs):
                # The run may replace the unit of a distribution's own etcd or kubelet, or take over an old device.
                may_be_replaced = holders in ([port.component], [UNSEEN])
                is_sure = needs.is_foreseen and not needs.has_joined and not may_be_replaced
                move = f"\nOr give {port.component} another port with {port.variable}." if port.variable else ""
                yield Finding(
                    Severity.ERROR if is_sure else Severity.WARNING,
                    needs.host,
                    f"{port.component} cannot listen on its port, {port}.",
                    [f"{listed(holders)} holds it"],
                    "Stop that program, or move it. This shows it:\n"
                    f"  ss -lnp --{port.protocol} sport = :{port.number}{move}",
                )

    return on_each_machine(judge, cluster, run)


@machine_check("host.package_manager", "The package manager is neither busy nor left half way.", on_openshift=True)
def package_manager(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    packages = known(machine.software).packages
    if not (packages.locks or packages.is_interrupted or packages.unfinished) or not needs.installs_packages:
        return
    if packages.locks:  # What looks unfinished is then its work in hand.
        yield Finding(
            Severity.WARNING,
            needs.host,
            "Another process is using the package manager. The run fails if it does not end within a few minutes.",
            [f"{holder} holds {path}" for path, holder in packages.locks.items()][:1],
            "Wait for it to end. If it hangs, end it, and then run the preflight again.",
        )
        return
    evidence = ["/var/lib/dpkg/updates is not empty"] if packages.is_interrupted else []
    evidence += [f"{name} is {state}" for name, state in list(packages.unfinished.items())[:5]]
    # apt tries to finish a package that is half configured, and that may work now.
    is_stuck = packages.is_interrupted or "half-installed" in packages.unfinished.values()
    yield Finding(
        Severity.ERROR if is_stuck and not needs.has_joined else Severity.WARNING,
        needs.host,
        "dpkg was interrupted, and apt installs nothing until that is mended."
        if is_stuck
        else "Packages are half configured. apt will fail for as long as their scripts do.",
        evidence,
        "Finish its work:\n  dpkg --configure -a\n  apt-get install --fix-broken",
    )
