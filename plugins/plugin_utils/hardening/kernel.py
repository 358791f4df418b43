"""The kernel settings that a kubelet with protectKernelDefaults demands, now and after a reboot."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ansible.module_utils.parsing.convert_bool import boolean

from .._base.errors import Unknown
from .._kube.static_pod import mappings
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from . import kubelets
from .inventory import Inventory, collecting, inventory_of

DEMANDED = {
    "kernel.keys.root_maxbytes": "25000000",
    "kernel.keys.root_maxkeys": "1000000",
    "kernel.panic": "10",
    "kernel.panic_on_oops": "1",
    "vm.overcommit_memory": "1",
    "vm.panic_on_oom": "0",
}
# Linux starts with the demanded value of the others.
NOT_THE_DEFAULT = ("kernel.panic", "kernel.panic_on_oops", "vm.overcommit_memory")
# But the kernels of RHEL and others are built to start with this one.
MAY_BE_BUILT_IN = "kernel.panic_on_oops"
REQUEST = Request("kernel_settings", names=sorted(DEMANDED))


@dataclass(frozen=True)
class Kernel:
    # When the run next starts the kubelet.
    now: Mapping[str, str] = field(default_factory=dict)
    # The file and value that win at boot. None where the host was not read.
    boot: Mapping[str, tuple[str, str]] | None = None
    # What additional_sysctl sets.
    inventory: Mapping[str, str] = field(default_factory=dict)
    restarts: bool = False


def _at_boot(assignments: Sequence[Sequence[str]], own_file: str | None) -> dict[str, tuple[str, str]]:
    """Kubespray writes all that is demanded into `own_file`, and only files after that one can undo it."""
    winners = {name: (file, value) for file, name, value in assignments}
    if own_file is None:
        return winners
    position = "99-sysctl.conf" if own_file == "/etc/sysctl.conf" else posixpath.basename(own_file)
    later = {
        name: it for name, it in winners.items() if it[0].endswith(".conf") and posixpath.basename(it[0]) > position
    }
    return {**{name: (own_file, value) for name, value in DEMANDED.items()}, **later}


def _planned(inventory: Inventory, host: str) -> bool:
    extra = inventory.mapping("kubelet_config_extra_args", host)
    given = extra.get("protectKernelDefaults", inventory.switch("kubelet_protect_kernel_defaults", host))
    return bool(boolean(given, strict=False))


def _first_round(collector: Collector) -> dict[str, list[Request]]:
    return {host: [kubelets.REQUEST, REQUEST] for host in kubelets.node_hosts(collector)}


def _collect(collector: Collector) -> dict[str, Kernel | Unknown] | str:
    inventory, operation = inventory_of(collector), collector.snapshot.operation
    live, gaps = kubelets.read_kubelets(collector)
    protects = {host: kubelet.protects_kernel_defaults for host, kubelet in live.items()}
    planned = {host: _planned(inventory, host) for host in inventory.kubelets} if inventory else {}
    replies = collector.ask_hosts(_first_round(collector))
    prepares = operation.tags.select("preinstall", "bootstrap-os", "bootstrap_os")
    found: dict[str, Kernel | Unknown] = {}
    for host in (host for host, is_on in {**protects, **planned}.items() if is_on):
        own_file, additional = None, {}
        if inventory and host in planned and prepares:
            entries = mappings(inventory.get("additional_sysctl", host))
            additional = {it["name"]: str(it.get("value")) for it in entries if str(it.get("name")) in DEMANDED}
            if inventory.switch("kubelet_protect_kernel_defaults", host):
                own_file = str(inventory.get("sysctl_file_path", host))
        reply = replies[host][1] if host in replies else None
        if isinstance(reply, HostFailure):
            found[host] = Unknown(f"its kernel's settings cannot be read: {reply.reason}", host)
        elif reply is None or (host not in live and own_file is None):
            found[host] = Kernel(inventory=additional)
        else:
            restarts = host in planned or operation.name == "upgrade"
            found[host] = Kernel(
                {} if own_file else reply["now"], _at_boot(reply["boot"], own_file), additional, restarts
            )
    for gap in gaps:
        if planned.get(gap.subject, True) and not getattr(found.get(gap.subject), "inventory", None):
            found[gap.subject] = gap
    return found or "no kubelet has protectKernelDefaults"


KERNELS: Section[dict[str, Kernel | Unknown] | str] = Section("kernel settings", collecting(_collect), _first_round)
