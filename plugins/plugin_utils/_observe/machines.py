"""Reads a host as a machine, in the same module run as all else."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from .._base.errors import Unknown, attempted
from .._base.text import unique
from .._kube.releases import host_fact
from .._model import machine
from .._model.needs import ETCD_SETTINGS, HostNeeds
from .._transport.fleet import HostFailure, Request
from .hosts import CNI_FILES, HOST_IDENTITY

_Part = TypeVar("_Part")
EDITED_FILES = ["/etc/resolv.conf", "/etc/hosts", "/etc/fstab", "/etc/sysctl.conf"]
SYSCTLS = [
    "net.ipv4.ip_forward",
    "net.bridge.bridge-nf-call-iptables",
    "net.ipv6.conf.all.disable_ipv6",
    "net.ipv6.conf.all.forwarding",
    "kernel.modules_disabled",
]


def _paths(question: Callable[[], Any]) -> list[str]:
    """Return the paths that a need names. Where it cannot be told, the check that has the need says so."""
    paths = attempted(question)
    return [] if isinstance(paths, Unknown) else unique(path for path in paths if str(path).startswith("/"))


def machine_requests(needs: HostNeeds) -> dict[str, Request]:
    modules, runtimes = host_fact("modules"), host_fact("runtimes").values()
    options = [name for entry in (*host_fact("kubeadm_kernel_options"), *modules.values()) for name in entry.split()]
    options.append(host_fact("cgroup_v2_kernel_option"))
    units = ["kubelet.service", "etcd.service", "cri-dockerd.service", *(runtime["unit"] for runtime in runtimes)]
    return {
        "system": Request("machine_system"),
        "modules": Request("machine_kernel", modules=list(modules), options=options, sysctls=SYSCTLS),
        "storage": Request(
            "machine_storage", folders=_paths(lambda: [folder.path for folder in needs.folders()]), files=EDITED_FILES
        ),
        "network": Request(
            "machine_network", resolvers=_paths(needs.resolver_files), pod_interfaces=host_fact("pod_interfaces")
        ),
        "software": Request(
            "machine_software",
            units=[
                *units,
                *host_fact("other_distributions"),
                *host_fact("resolver_managers"),
                *host_fact("swap_services"),
            ],
            files=_paths(needs.telling_files),
            certificates=_paths(lambda: needs.authorities),
            unless=[*_paths(lambda: needs.signs_of_joining), ETCD_SETTINGS],
            folders=_paths(lambda: [needs.etcd_dir]),
            programs=unique(name for names in host_fact("kubeadm_programs").values() for name in names),
            daemons=list(needs.given_daemons),
        ),
        "identity": HOST_IDENTITY,
        "cni": CNI_FILES,
    }


def _record(model: Callable[..., _Part], reply: Mapping[str, Any], **given: Any) -> _Part:
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in reply.items()}
    return model(**{**fields, **given})


def _tuples(lists: Mapping[str, Any]) -> dict[str, Any]:
    return {name: None if items is None else tuple(items) for name, items in lists.items()}


def _kernel(reply: Any) -> machine.Kernel:
    return _record(machine.Kernel, reply)


def _storage(reply: Any) -> machine.Storage:
    folders = {
        folder: _record(machine.FileSystem, system, room=system["room"] and machine.Room(**system["room"]))
        for folder, system in reply["folders"].items()
    }
    return _record(machine.Storage, reply, folders=folders)


def _network(reply: Any) -> machine.Network:
    return machine.Network(
        tuple(_record(machine.Interface, interface) for interface in reply["interfaces"]),
        tuple(machine.Route(*route) for route in reply["routes"]),
        tuple(machine.Listener(*listener) for listener in reply["listeners"]),
        _tuples(reply["name_servers"]),
        reply["names_localhost"],
    )


def _software(reply: Any) -> machine.Software:
    units = {
        name: _record(machine.Unit, unit, drop_ins=tuple(_record(machine.DropIn, one) for one in unit["drop_ins"]))
        for name, unit in reply["units"].items()
    }
    return _record(
        machine.Software,
        reply,
        units=units,
        folders=_tuples(reply["folders"]),
        containerd=machine.Containerd(**reply["containerd"]),
        packages=_record(machine.Packages, reply["packages"], bindings=_tuples(reply["packages"]["bindings"])),
    )


def _system(reply: Any) -> machine.System:
    release = machine.os_release_fields(reply["os_release"])
    return machine.System(
        release.get("ID", ""),
        tuple(release.get("ID_LIKE", "").split()),
        release.get("VERSION_ID", ""),
        release.get("PRETTY_NAME", ""),
        **{name: reply[name] for name in ("architecture", "kernel", "is_ostree", "has_systemd")},
    )


def _looked_for(requests: Mapping[str, Request]) -> tuple[str, ...]:
    arguments = [requests[part].wire["arguments"] for part in ("modules", "storage", "network", "software")]
    kinds = ("modules", "options", "sysctls", "folders", "resolvers", "units", "files")
    return tuple(unique(name for given in arguments for kind in kinds for name in given.get(kind, ())))


def machine_from(
    host: str, requests: Mapping[str, Request], replies: Mapping[str, Any], asked: float, answered: float
) -> machine.Machine | Unknown:
    """Return what the replies to `machine_requests` tell. The two times are the controller's."""

    def part(name: str, read: Callable[[Any], _Part]) -> _Part | Unknown:
        reply = replies[name]
        return Unknown(reply.reason, host) if isinstance(reply, HostFailure) else read(reply)

    reply = replies["system"]
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    return machine.Machine(
        is_image=reply["is_image"],
        is_root=reply["is_root"],
        system=_system(reply),
        identity=machine.Identity(*(reply[name] for name in ("hostname", "machine_id", "product_uuid", "boot_id"))),
        python=reply["python"],
        cpus=reply["cpus"],
        memory=reply["memory"],
        clock=reply["clock"] and machine.ClockOffset(reply["clock"] - answered, reply["clock"] - asked),
        cgroups=reply["cgroups"] and _record(machine.Cgroups, reply["cgroups"]),
        swap=_record(machine.Swap, reply["swap"]),
        selinux=machine.SELinux(**reply["selinux"]),
        kernel=part("modules", _kernel),
        storage=part("storage", _storage),
        network=part("network", _network),
        software=part("software", _software),
        looked_for=_looked_for(requests),
    )
