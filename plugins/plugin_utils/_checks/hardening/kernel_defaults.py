from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, check
from ...checks.knowledge import rests_on
from ...hardening.kernel import DEMANDED, KERNELS, MAY_BE_BUILT_IN, NOT_THE_DEFAULT, Kernel
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_TEMPLATES, collected, setting, severity

FILE = "/etc/sysctl.d/zz-kubelet.conf"
PERSIST = (
    "On each of these hosts:\n"
    f"  printf '%s\\n' {' '.join(f'{name}={value}' for name, value in DEMANDED.items())} > {FILE}\n"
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


def _after_a_reboot(kernel: Kernel) -> Iterator[str]:
    for name, demanded in DEMANDED.items() if kernel.boot is not None else ():
        file, value = (kernel.boot or {}).get(name, ("", demanded))
        if value != demanded:
            yield f"{file} sets {name} to {value}, and the kubelet demands {demanded}"
        elif not file and name in NOT_THE_DEFAULT:
            yield UNSET.format(name, demanded)


@check(
    "hardening.kernel_defaults",
    "A kubelet with protectKernelDefaults finds the kernel as it demands, now and after a reboot.",
    needs=[KERNELS],
)
@rests_on(KUBESPRAY_TEMPLATES)
def kernel_defaults(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    for host, kernel in (collected(snapshot, KERNELS) or {}).items():
        if isinstance(kernel, Unknown):
            yield kernel
            continue
        planned, now = (
            [
                f"{verb.format(name)} {it}, and the kubelet demands {DEMANDED[name]}"
                for name, it in values.items()
                if it != DEMANDED[name]
            ]
            for verb, values in (("additional_sysctl sets {} to", kernel.inventory), ("{} is", kernel.now))
        )
        message = "The kubelet will not start again: it has protectKernelDefaults, and so does not change the kernel."
        if planned:
            yield Finding(severity(snapshot, True), host, message, planned, KEEP_OWN)
        elif now:
            yield Finding(severity(snapshot, kernel.restarts), host, message, now, PERSIST)
        elif (later := list(_after_a_reboot(kernel))) == [UNSET.format(MAY_BE_BUILT_IN, DEMANDED[MAY_BE_BUILT_IN])]:
            yield Unknown(DOUBT, host)
        elif later:
            message = "The kubelet has protectKernelDefaults, and will not start after a reboot."
            yield Finding(severity(snapshot, False), host, message, later, PERSIST)
