"""Whether a host's kernel has what the kubelet, kube-proxy and the network plugin need."""

from __future__ import annotations

import fnmatch
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown, known
from ..._base.text import listed, pasted
from ..._base.versions import Version, known_version, parse_version
from ..._kube.releases import host_fact, version_doubt
from ..._model.check import PREFLIGHT, VERIFY
from ..._model.finding import Finding, Severity
from ..._model.machine import Kernel, Machine, Unit
from ..._model.needs import HostNeeds, Module
from .machines import machine_check, unless_mended

VERIFICATION = "SystemVerification"
BRIDGE_FILTER = "net.bridge.bridge-nf-call-iptables"

# The list may span lines, and name other plugins too.
_WITHOUT_CRI = r"/^\s*disabled_plugins/{:a;/]/!{N;ba};s/.(io[a-z0-9.]*)?cri.\s*,?//}"


def _release(machine: Machine) -> Version | None:
    numbers = re.match(r"\d+\.\d+(\.\d+)?", machine.system.kernel)
    return parse_version(numbers[0]) if numbers else None


def _by_kubeadm(needs: HostNeeds, message: str, evidence: list[str], fix: str, check: str = VERIFICATION) -> Finding:
    """Return a finding that rests on what kubeadm's preflight is known to do."""
    finding = Finding(
        Severity.ERROR,
        needs.host,
        message,
        evidence,
        f"{fix} Or have kubeadm pass over it:\n{needs.skip_kubeadm_check(check)}",
    )
    if (doubt := version_doubt(needs.kubernetes)) is not None:
        return replace(finding, severity=Severity.WARNING, message=f"{message} This is not certain: {doubt.reason}.")
    return finding


def _configuration(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    kernel = known(machine.kernel)
    if kernel.options is None:
        if not machine.is_image and "configs" not in (kernel.available or ()):
            needs.require_looked_for("configs")
            evidence = [f"there is neither /proc/config.gz nor /boot/config-{machine.system.kernel}"]
            message = "kubeadm will stop, since it cannot find the kernel's configuration."
            yield _by_kubeadm(needs, message, evidence, "Copy it there from the machine that has the kernel's package.")
        return
    wanted = (entry.split() for entry in host_fact("kubeadm_kernel_options"))
    if absent := [names for names in wanted if not kernel.options.keys() & names]:
        needs.require_looked_for(*(name for names in absent for name in names))
        missing = [f"CONFIG_{names[0]}" for names in absent]
        message = "kubeadm will stop, since the kernel was built without options that it demands."
        yield _by_kubeadm(needs, message, [f"it lacks {listed(missing)}"], "Boot the distribution's usual kernel.")


def _device_rules(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    option, cgroups = host_fact("cgroup_v2_kernel_option"), machine.cgroups
    options = None if isinstance(machine.kernel, Unknown) else machine.kernel.options
    # A host that runs pods has shown that it can.
    if cgroups and cgroups.version == 2 and options and option not in options and not needs.has_joined:
        needs.require_looked_for(option)
        message = "No container will start, since the kernel cannot restrict devices under cgroup v2."
        evidence = [f"it lacks CONFIG_{option}"]
        yield Finding(Severity.ERROR, needs.host, message, evidence, "Boot the distribution's usual kernel.")


@machine_check("host.kernel", "Each host's kernel is new enough, and has the options that kubeadm demands.")
def kernel_version(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    release, version, evidence = _release(machine), needs.kubernetes, [f"its kernel is {machine.system.kernel}"]
    if needs.kubeadm_verifies_system():
        least = version and known_version(host_fact("kubeadm_kernel", version))
        if version and release and least and release < least:
            message = f"kubeadm {version.series} will stop, since it demands Linux {least.series} or later."
            yield _by_kubeadm(needs, message, evidence, "Upgrade the kernel.")
        yield from _configuration(machine, needs)
    has_backports = ".el" in machine.system.kernel
    for least, component in needs.kernels():
        # Kubespray asserts the first, and Red Hat's kernels have what Cilium needs whatever their numbers say.
        is_asserted = component.startswith("kube-proxy")
        if release and release < least and (is_asserted or not has_backports):
            yield Finding(
                Severity.ERROR if is_asserted else Severity.WARNING,
                needs.host,
                f"{component} needs Linux {least.series if not least.patch else least} or later.",
                evidence,
                "Upgrade the kernel, or choose another mode or version.",
            )
    yield from _device_rules(machine, needs)


def _obstacle(module: Module, machine: Machine, kernel: Kernel) -> tuple[Severity, str, str] | None:
    """Say why a module cannot be had, and how to get it."""
    name, release = module.name.replace("-", "_"), machine.system.kernel or "$(uname -r)"
    patterns = host_fact("modules")
    if name in kernel.present or not any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns):
        return None
    if kernel.disabled.get(name) == "/proc/cmdline":
        return Severity.ERROR, "the kernel's command line has it in module_blacklist", "Boot the host without that."
    if kernel.sysctls.get("kernel.modules_disabled") == "1" and name in (kernel.available or ()):
        fix = "Name it in a file in /etc/modules-load.d, and reboot."
        return Severity.ERROR, "it is not loaded, and kernel.modules_disabled is 1", fix
    if name in kernel.disabled:
        path = kernel.disabled[name]
        command = f"sed -i '/^\\s*install\\s\\+{name.replace('_', '[-_]')}\\s/d' {shlex.quote(path)}"
        return Severity.ERROR, f"{path} disables it", f"Allow it:\n  {command}"
    if kernel.available is not None:
        fix = "Boot a kernel that has it."
        if machine.system.id == "ubuntu":
            fix = f"Install the kernel's further modules:\n  apt-get install linux-modules-extra-{release}"
        elif {"rhel", "fedora"} & {machine.system.id, *machine.system.id_like}:
            fix = f"Install the kernel's further modules:\n  dnf install kernel-modules-extra-{release}"
        return None if name in kernel.available else (Severity.ERROR, "the kernel has no such module", fix)
    option = (kernel.options or {}).get(patterns.get(name) or "")
    if kernel.other_releases and machine.system.kernel and option != "y":
        reason = f"the running kernel {release} has no modules any more, and {listed(kernel.other_releases)} has"
        return Severity.ERROR, reason, "Reboot into the installed kernel."
    if machine.is_image or (not module.is_loaded_by_task and (option == "y" or kernel.options is None)):
        return None
    if module.is_loaded_by_task or option is None:
        reason = f"there is no /lib/modules/{release}" if option else "the kernel has no such module"
        return Severity.ERROR, reason, "Boot a kernel that has it, with its modules installed."
    # In a container, the kernel may still load it from the machine's own folder.
    return Severity.WARNING, f"it is not loaded, and there is no /lib/modules/{release}", "Load it on the machine."


@machine_check("host.kernel_module", "Each host can load the modules for its runtime, proxy mode and network plugin.")
def kernel_module(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    names: dict[tuple[str, Severity, str, str], list[str]] = {}
    for module in needs.modules():
        if obstacle := _obstacle(module, machine, known(machine.kernel)):
            needs.require_looked_for(module.name.replace("-", "_"))
            severity, reason, fix = obstacle
            fix += f"\nOr do without it:\n{pasted(module.way_around)}" if module.way_around else ""
            names.setdefault((module.needed_by, severity, reason, fix), []).append(module.name)
    for (needed_by, severity, reason, fix), modules in names.items():
        message = f"The kernel cannot load {listed(sorted(modules))}, which {needed_by} needs."
        yield Finding(severity if needs.is_foreseen else Severity.WARNING, needs.host, message, [reason], fix)


def _cgroup_v1(needs: HostNeeds) -> Iterator[Finding]:
    version = needs.kubernetes
    if version is None:
        return
    by_default, stated = host_fact("fails_on_cgroup_v1", version), needs.kubelet.get("failCgroupV1")
    has_key = version >= known_version(host_fact("fail_cgroup_v1_since"))
    kubelet_exits = has_key and (by_default if stated is None else stated is True)
    kubeadm_stops = by_default and needs.kubeadm_verifies_system()
    if not (kubelet_exits or kubeadm_stops):
        return
    evidence, ways = ["/sys/fs/cgroup is not the unified hierarchy"], []
    if kubelet_exits:
        evidence.append(f"failCgroupV1 is {'not set, and defaults to ' if stated is None else ''}true")
        ways.append(f"To stay on cgroup v1 for now, {needs.set_in_kubelet('failCgroupV1', False)}")
    if kubeadm_stops:
        evidence.append(f"kubeadm's check {VERIFICATION} fails on it")
        ways.append(f"{'And' if ways else 'Or'} have kubeadm pass over it:\n{needs.skip_kubeadm_check(VERIFICATION)}")
    yield Finding(
        Severity.ERROR if needs.is_foreseen or (needs.has_joined and needs.is_target_stated) else Severity.WARNING,
        needs.host,
        f"The host has cgroup v1, on which {'the kubelet' if kubelet_exits else 'kubeadm'} {version.series} "
        f"{'does not start' if kubelet_exits else 'stops'}.",
        evidence,
        "\n".join(["Boot the host with systemd.unified_cgroup_hierarchy=1 on the kernel's command line.", *ways]),
    )


@machine_check("host.cgroups", "Each host has cgroups as its kubelet needs them.", stages=(*PREFLIGHT, *VERIFY))
def cgroups(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    own = machine.cgroups
    if own is None or not needs.is_node:
        return
    if own.version == 0:
        message = "No cgroups are mounted, and the kubelet does not start without them."
        yield Finding(Severity.ERROR, needs.host, message, ["/sys/fs/cgroup is empty"], "Boot the host with systemd.")
        return
    if own.version == 1:
        yield from _cgroup_v1(needs)
    wanted = host_fact("cgroup_controllers")[own.version]
    if missing := [name for name in wanted if own.controllers and name not in own.controllers]:
        enabling = " ".join(f"cgroup_enable={name}" for name in missing)
        yield Finding(
            Severity.ERROR,
            needs.host,
            f"The kubelet does not start without the cgroup controller {listed(missing)}.",
            [f"cgroup v{own.version} has {', '.join(own.controllers or ())}"],
            f"Boot the host with {enabling} on the kernel's command line, and without cgroup_disable.",
        )
    driver, other = needs.kubelet.get("cgroupDriver"), needs.runtime_cgroup_driver
    if driver and other and driver != other and (own.version == 2 or driver == "cgroupfs"):
        yield Finding(
            Severity.WARNING if needs.has_joined else unless_mended(needs),
            needs.host,
            "The kubelet and containerd 1 use different cgroup drivers, so pods will fail to start or keep restarting.",
            [f"the kubelet's is {driver}", f"containerd's is {other}"],
            "Change containerd's SystemdCgroup, in a file that has `version = 2`, "
            f"or {needs.set_in_kubelet('cgroupDriver', other)}",
        )


@machine_check(
    "host.swap", "No kubelet will meet swap that it refuses, now or after a reboot.", stages=(*PREFLIGHT, *VERIFY)
)
def swap(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    units = {} if isinstance(machine.software, Unknown) else machine.software.units
    found = {name: units.get(name, Unit()) for name in host_fact("swap_services")}
    services = [name for name, unit in found.items() if unit.path and unit.is_enabled and not unit.is_masked]
    if not (machine.swap.active or machine.swap.at_boot or services) or not needs.is_node:
        return
    active, at_boot = ((), ()) if needs.turns_swap_off else (machine.swap.active, machine.swap.at_boot)
    if not (active or at_boot or services) or needs.kubelet.get("failSwapOn") is False:
        return
    evidence = [f"swap is on, in {listed(active)}"] if active else []
    evidence += [f"the next boot turns on {listed([*at_boot, *services])}"] if at_boot or services else []
    severity = unless_mended(needs)
    if not active and severity is Severity.ERROR:
        severity = Severity.WARNING
    yield Finding(
        severity,
        needs.host,
        f"The kubelet will exit over swap {'when it next starts' if active else 'after the next reboot'}.",
        [*evidence, "failSwapOn is not false"],
        "Turn it off for good:\n  swapoff -a\n  sed -i '/^[^#].*\\sswap\\s/s/^/#/' /etc/fstab\n"
        f"  systemctl mask {' '.join(['swap.target', *services])}\nOr {needs.set_in_kubelet('failSwapOn', False)}",
    )


def _forwarding(kernel: Kernel, needs: HostNeeds) -> Iterator[Finding]:
    has_ipv4 = not needs.ranges() or any("." in one.network for one in needs.ranges())
    # kubeadm demands it of a joining host for the family of the API's address alone.
    has_ipv6 = needs.needs_ipv6 and (needs.has_joined or not has_ipv4)
    for name, is_needed in (("net.ipv4.ip_forward", has_ipv4), ("net.ipv6.conf.all.forwarding", has_ipv6)):
        if is_needed and kernel.sysctls.get(name) == "0":
            yield Finding(
                Severity.WARNING if needs.has_joined else unless_mended(needs),
                needs.host,
                "The host forwards no packets, "
                + ("so its pods are cut off." if needs.has_joined else "and kubeadm stops at that."),
                [f"{name} is 0"],
                "Turn it on, and take out any other line that turns it off:\n"
                f"  echo {name}=1 >> /etc/sysctl.d/99-kubernetes.conf\n  sysctl -w {name}=1",
            )


def _unmanaged_interface(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    defaults = {route.interface for route in known(machine.network).routes if route.network == "0.0.0.0/0"}
    if defaults and defaults <= set(known(machine.software).unmanaged_interfaces):
        yield Finding(
            Severity.WARNING,
            needs.host,
            "The node will not start: its DNS is set up only for an interface that NetworkManager manages.",
            [f"{listed(sorted(defaults))} has the default route, and is unmanaged"],
            "Take NM_CONTROLLED=no out of its ifcfg file, or the interface out of unmanaged-devices. "
            "Then restart NetworkManager.",
        )


@machine_check(
    "host.prerequisite",
    "Each host forwards packets, and has the programs that the installer demands.",
    stages=(*PREFLIGHT, *VERIFY),
    on_openshift=True,
)
def prerequisite(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    for name in [] if machine.is_image else needs.demanded_units():
        if not known(machine.software).units.get(name, Unit()).is_running:
            needs.require_looked_for(name)
            fix = f"Install it if need be, and:\n  systemctl enable --now {name}"
            yield Finding(Severity.ERROR, needs.host, f"The installer stops without {name}.", ["it does not run"], fix)
    if needs.needs_managed_interface:
        yield from _unmanaged_interface(machine, needs)
    if not (needs.is_node and needs.uses_kubeadm) or needs.prepares_host:
        return
    yield from _forwarding(known(machine.kernel), needs)
    if not needs.joins or needs.is_foreseen:
        return
    software, version = known(machine.software), needs.kubernetes
    wanted = host_fact("kubeadm_programs", version) if version else ()
    if missing := [name for name in wanted if name in software.missing_programs]:
        message = f"kubeadm will stop without {listed(missing)}, unless the run installs that first."
        yield Finding(unless_mended(needs), needs.host, message, ["it is not on the PATH"], "Install its package.")
    is_filtered = known(machine.kernel).sysctls.get(BRIDGE_FILTER) != "0"
    if not is_filtered and version and host_fact("kubeadm_demands_bridge_filter", version):
        fix = f"Turn it on:\n  echo {BRIDGE_FILTER}=1 >> /etc/sysctl.d/99-bridge.conf\n  sysctl -w {BRIDGE_FILTER}=1"
        message = "kubeadm will stop, since bridged packets pass by iptables."
        yield Finding(unless_mended(needs), needs.host, message, [f"{BRIDGE_FILTER} is 0"], fix)
    runtimes = [runtime["unit"] for runtime in host_fact("runtimes").values()]
    if needs.has_kubelet and not machine.is_image and not any(map(software.has_unit, runtimes)):
        message = "kubeadm will stop without a container runtime, unless the run installs one first."
        yield Finding(Severity.WARNING, needs.host, message, [f"it has none of {listed(runtimes)}"], "Install one.")
    if needs.uses_own_containerd and not software.containerd.serves_cri:
        config = software.containerd.config or "/etc/containerd/config.toml"
        yield Finding(
            unless_mended(needs),
            needs.host,
            "containerd does not serve the kubelet, unless the run configures it first.",
            [f"{config} has cri among its disabled_plugins, as Docker's package ships it"],
            f"Take that out:\n  sed -i -E '{_WITHOUT_CRI}' {shlex.quote(config)}\n  systemctl restart containerd",
        )
    elif needs.uses_own_containerd and software.failed_cri_plugins:
        yield Finding(
            unless_mended(needs),
            needs.host,
            "containerd runs, but does not serve the kubelet, unless the run configures it first.",
            [f"it has failed to load {listed(software.failed_cri_plugins)}"],
            "Correct its configuration, and restart containerd. This shows what it refuses:\n"
            "  journalctl -u containerd | grep 'failed to load plugin'",
        )
