"""Whether the kernel has the settings that a kubelet with protectKernelDefaults demands."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..._base.errors import Unknown
from ..._kube.documents import mappings
from ..._kube.kubelet import DEMANDED_SYSCTLS
from ..._model.check import PREFLIGHT, VERIFY, Results, installer_steps, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from ..._model.variables import Variables, is_on
from .common import error_if, hardening_check, live_kubelets, setting

# What Kubespray sets for such a kubelet:
# https://github.com/kubernetes-sigs/kubespray/blob/v2.28.0/roles/kubernetes/preinstall/tasks/0080-system-configurations.yml

# Linux starts with the demanded value of the others.
NOT_THE_DEFAULT = ("kernel.panic", "kernel.panic_on_oops", "vm.overcommit_memory")
# But the kernels of RHEL and others are built to start with this one.
MAY_BE_BUILT_IN = "kernel.panic_on_oops"
FILE = "/etc/sysctl.d/zz-kubelet.conf"
PERSIST = (
    "On each of these hosts:\n"
    f"  printf '%s\\n' {' '.join(f'{name}={value}' for name, value in DEMANDED_SYSCTLS.items())} > {FILE}\n"
    f"  sysctl -p {FILE}"
)
KEEP_OWN = setting(
    "Remove these from additional_sysctl. Or set the following, and the kubelet overwrites them at each start",
    {"kubelet_protect_kernel_defaults": False},
)
UNSET = "no file in sysctl.d sets {} to {}"
DOUBT = (
    f"no file sets {MAY_BE_BUILT_IN}, so the kubelet starts after a reboot only if the kernel is built with "
    f"CONFIG_PANIC_ON_OOPS. To be sure, add {MAY_BE_BUILT_IN}=1 to a file in /etc/sysctl.d."
)


@dataclass(frozen=True)
class _Kernel:
    # When the run next starts the kubelet.
    now: Mapping[str, str] = field(default_factory=dict)
    # The file and value that win at boot. None where the host was not read.
    boot: Mapping[str, tuple[str, str]] | None = None
    # What additional_sysctl sets.
    inventory: Mapping[str, str] = field(default_factory=dict)
    restarts: bool = False


def _at_boot(assignments: Sequence[Sequence[str]], own_file: str | None) -> dict[str, tuple[str, str]]:
    """Return the file and value that win at boot. Only later files can undo what Kubespray writes to `own_file`."""
    winners = {name: (file, value) for file, name, value in assignments}
    if own_file is None:
        return winners
    position = "99-sysctl.conf" if own_file == "/etc/sysctl.conf" else posixpath.basename(own_file)
    values = {name: (own_file, value) for name, value in DEMANDED_SYSCTLS.items()}
    for name, (file, value) in winners.items():
        if file.endswith(".conf") and posixpath.basename(file) > position:
            values[name] = (file, value)
    return values


def _will_protect(variables: Variables, host: str) -> bool:
    extra = variables.mapping("kubelet_config_extra_args", host)
    return is_on(extra.get("protectKernelDefaults", variables.switch("kubelet_protect_kernel_defaults", host)))


def _kernels(cluster: Cluster, run: Run) -> dict[str, _Kernel | Unknown]:
    """Return the kernel of each host whose kubelet has protectKernelDefaults, or will have."""
    variables = run.variables
    live, gaps = live_kubelets(cluster, run)
    protects = {
        host: kubelet.is_on("protect-kernel-defaults", "protectKernelDefaults") for host, kubelet in live.items()
    }
    planned = {host: _will_protect(variables, host) for host in run.configured_kubelets}
    prepares = run.operation.tags.select("preinstall", "bootstrap-os", "bootstrap_os")
    found: dict[str, _Kernel | Unknown] = {}
    for host in (host for host, is_protected in {**protects, **planned}.items() if is_protected):
        own_file, additional = None, {}
        if host in planned and prepares:
            entries = mappings(variables.value("additional_sysctl", host))
            given = {str(entry.get("name")): str(entry.get("value")) for entry in entries}
            additional = {name: value for name, value in given.items() if name in DEMANDED_SYSCTLS}
            if variables.switch("kubelet_protect_kernel_defaults", host):
                own_file = str(variables.value("sysctl_file_path", host))
        kernel = cluster.read_hosts[host].kernel if host in cluster.read_hosts else None
        if isinstance(kernel, Unknown):
            found[host] = kernel
        elif kernel is None or (host not in live and own_file is None):
            found[host] = _Kernel(inventory=additional)
        else:
            restarts = host in planned or run.operation.name == "upgrade"
            found[host] = _Kernel({} if own_file else kernel.now, _at_boot(kernel.boot, own_file), additional, restarts)
    for gap in gaps:
        if planned.get(gap.subject, True) and not getattr(found.get(gap.subject), "inventory", None):
            found[gap.subject] = gap
    if not found:
        raise NotApplicable("no kubelet has protectKernelDefaults")
    return found


def _not_as_demanded(values: Mapping[str, str], wording: str) -> list[str]:
    wrong = {name: value for name, value in values.items() if value != DEMANDED_SYSCTLS[name]}
    return [f"{wording.format(name)} {wrong[name]}, and the kubelet demands {DEMANDED_SYSCTLS[name]}" for name in wrong]


def _after_a_reboot(kernel: _Kernel) -> Iterator[str]:
    if kernel.boot is None:
        return
    for name, demanded in DEMANDED_SYSCTLS.items():
        file, value = kernel.boot.get(name, ("", demanded))
        if value != demanded:
            yield f"{file} sets {name} to {value}, and the kubelet demands {demanded}"
        elif not file and name in NOT_THE_DEFAULT:
            yield UNSET.format(name, demanded)


@hardening_check(
    "hardening.kernel_defaults",
    "The kernel has the settings that protectKernelDefaults demands, now and after a reboot.",
    uses=[Part.HOSTS],
    stages=(*PREFLIGHT, *VERIFY),
)
@rests_on(installer_steps)
def kernel_defaults(cluster: Cluster, run: Run) -> Results:
    for host, kernel in _kernels(cluster, run).items():
        if isinstance(kernel, Unknown):
            yield kernel
            continue
        message = "The kubelet will not start again: it has protectKernelDefaults, and so does not change the kernel."
        later = list(_after_a_reboot(kernel))
        if planned := _not_as_demanded(kernel.inventory, "additional_sysctl sets {} to"):
            yield Finding(Severity.ERROR, host, message, planned, KEEP_OWN)
        elif now := _not_as_demanded(kernel.now, "{} is"):
            yield Finding(error_if(kernel.restarts), host, message, now, PERSIST)
        elif later == [UNSET.format(MAY_BE_BUILT_IN, DEMANDED_SYSCTLS[MAY_BE_BUILT_IN])]:
            yield Unknown(DOUBT, host)
        elif later:
            message = "The kubelet has protectKernelDefaults, and will not start after a reboot."
            yield Finding(Severity.WARNING, host, message, later, PERSIST)
