"""The keys of format 2 for the hosts as machines."""

from __future__ import annotations

from .. import machine
from .format_2_records import OPTIONAL_TEXT, TEXT_BY_NAME, TEXTS, record
from .shapes import NUMBER, SWITCH, TEXT, added_later, by_name, many, or_null, or_unknown

_SYSTEM = record(
    "System",
    machine.System,
    **dict.fromkeys(("id", "version", "name", "architecture", "kernel"), TEXT),
    id_like=TEXTS,
    is_ostree=SWITCH,
    has_systemd=SWITCH,
)
_KERNEL = record(
    "Kernel",
    machine.Kernel,
    present=TEXTS,
    available=or_null(TEXTS),
    disabled=TEXT_BY_NAME,
    other_releases=TEXTS,
    options=or_null(TEXT_BY_NAME),
    sysctls=TEXT_BY_NAME,
)
_ROOM = record("Room", machine.Room, **dict.fromkeys(("device", "size", "free", "inodes", "free_inodes"), NUMBER))
_FILE_SYSTEM = record("FileSystem", machine.FileSystem, mount_point=TEXT, type=TEXT, options=TEXTS, room=or_null(_ROOM))
_NETWORK = record(
    "Network",
    machine.Network,
    interfaces=many(record("Interface", machine.Interface, name=TEXT, addresses=TEXTS, mtu=NUMBER, mac=TEXT)),
    routes=many(record("Route", machine.Route, has_gateway=SWITCH, network=TEXT, interface=TEXT)),
    listeners=many(record("Listener", machine.Listener, protocol=TEXT, address=TEXT, port=NUMBER, program=TEXT)),
    name_servers=by_name(or_null(TEXTS)),
    names_localhost=SWITCH,
)
_UNIT = record(
    "Unit",
    machine.Unit,
    path=TEXT,
    **dict.fromkeys(("is_masked", "is_enabled", "is_running"), SWITCH),
    drop_ins=many(record("DropIn", machine.DropIn, path=TEXT, program=TEXT, variables=TEXTS, resets=SWITCH)),
)
_PACKAGES = record(
    "Packages",
    machine.Packages,
    locks=TEXT_BY_NAME,
    is_interrupted=SWITCH,
    unfinished=TEXT_BY_NAME,
    bindings=by_name(TEXTS),
)
_SOFTWARE = record(
    "Software",
    machine.Software,
    units=by_name(_UNIT),
    files=TEXTS,
    certificates=TEXT_BY_NAME,
    folders=by_name(TEXTS),
    missing_programs=TEXTS,
    containerd=record(
        "Containerd",
        machine.Containerd,
        serves_cri=SWITCH,
        cgroup_driver=OPTIONAL_TEXT,
        config=added_later(TEXT),
        root=added_later(OPTIONAL_TEXT),
        sandbox_image=added_later(OPTIONAL_TEXT),
    ),
    failed_cri_plugins=added_later(TEXTS),
    unmanaged_interfaces=added_later(TEXTS),
    packages=_PACKAGES,
)
MACHINE = record(
    "Machine",
    machine.Machine,
    is_image=SWITCH,
    is_root=added_later(SWITCH),
    system=_SYSTEM,
    identity=record(
        "Identity", machine.Identity, **dict.fromkeys(("hostname", "machine_id", "product_uuid", "boot_id"), TEXT)
    ),
    python=TEXT,
    cpus=or_null(NUMBER),
    memory=or_null(NUMBER),
    clock=or_null(record("ClockOffset", machine.ClockOffset, at_least=NUMBER, at_most=NUMBER)),
    cgroups=or_null(record("Cgroups", machine.Cgroups, version=NUMBER, controllers=or_null(TEXTS))),
    swap=record("Swap", machine.Swap, active=TEXTS, at_boot=TEXTS),
    selinux=record("SELinux", machine.SELinux, now=TEXT, at_boot=TEXT),
    kernel=or_unknown(_KERNEL),
    storage=or_unknown(record("Storage", machine.Storage, folders=by_name(_FILE_SYSTEM), immutable=TEXTS)),
    network=or_unknown(_NETWORK),
    software=or_unknown(_SOFTWARE),
    looked_for=added_later(TEXTS),
)
