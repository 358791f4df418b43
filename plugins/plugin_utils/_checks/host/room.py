"""Whether a host has the memory, the processors and the file systems for what the run puts on it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from ..._base.errors import known
from ..._base.text import listed, unique
from ..._kube.config.formats import quantity
from ..._kube.documents import dig
from ..._kube.releases import host_fact
from ..._model.check import PREFLIGHT, VERIFY
from ..._model.finding import Finding, Severity
from ..._model.machine import FileSystem, Machine, Room
from ..._model.needs import MIB, Demand, Folder, Holds, HostNeeds
from .machines import machine_check, size

# The files of a node's images, at the least.
INODES_OF_IMAGES = 5000
# With less, logs and etcd's next file fill it before the run ends.
ALMOST_FULL = 64 * MIB
# With less left for pods, those of the system do not fit.
LEAST_FOR_PODS = 200 * MIB
_SIGNALS = {Holds.PODS: "nodefs", Holds.IMAGES: "imagefs"}


def _threshold(needs: HostNeeds, signal: str, capacity: float) -> float:
    """Return the amount below which the kubelet evicts pods. By default, one threshold turns the others off."""
    stated = needs.kubelet.get("evictionHard")
    thresholds = stated if isinstance(stated, dict) and stated else host_fact("eviction_hard")
    if needs.kubelet.get("mergeDefaultEvictionSettings") is True:
        thresholds = {**host_fact("eviction_hard"), **thresholds}
    text = str(thresholds.get(signal, 0))
    if text.endswith("%"):
        return 0 if text == "100%" else capacity * (quantity(text[:-1]) or 0) / 100
    return quantity(text) or 0


def _reserved(needs: HostNeeds, resource: str) -> dict[str, float]:
    amounts = {key: quantity(dig(needs.kubelet, key, resource)) for key in ("kubeReserved", "systemReserved")}
    return {key: amount for key, amount in amounts.items() if amount}


def _reservations(needs: HostNeeds, memory: int, cpus: int) -> Iterator[Finding]:
    fix = "Lower kubeReserved and systemReserved, or use a larger machine."
    reserved = {**_reserved(needs, "memory"), "evictionHard": _threshold(needs, "memory.available", memory)}
    left = memory - sum(reserved.values())
    if left < LEAST_FOR_PODS:
        evidence = [f"it has {size(memory)}", *(f"{key} takes {size(amount)}" for key, amount in reserved.items())]
        if left < 0:
            message = "The kubelet will exit, since more memory is reserved than the host has."
            yield Finding(Severity.ERROR, needs.host, message, evidence, fix)
        else:
            message = f"Only {size(left)} of memory are left for pods."
            yield Finding(Severity.WARNING, needs.host, message, evidence, fix)
    reserved = {} if needs.kubelet.get("reservedSystemCPUs") else _reserved(needs, "cpu")
    if sum(reserved.values()) > cpus:
        evidence = [f"it has {cpus}", *(f"{key} takes {amount:g}" for key, amount in reserved.items())]
        message = "The kubelet will exit, since more CPUs are reserved than the host has."
        yield Finding(Severity.ERROR, needs.host, message, evidence, fix)


def _too_small(needs: HostNeeds, demand: Demand, lack: str, amounts: str) -> Finding:
    return Finding(
        Severity.ERROR if needs.is_foreseen or demand.is_certain else Severity.WARNING,
        needs.host,
        f"{demand.by} will stop, since the host has {lack}.",
        [amounts],
        f"Use a larger machine. Or, to go on with this one:\n{demand.way_around}",
    )


@machine_check(
    "host.resources", "Each host has the memory and CPUs that the run demands and reserves.", on_openshift=True
)
def resources(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    if machine.memory is None or machine.cpus is None:
        return
    for demand in needs.cpus():
        if machine.cpus < demand.least:
            yield _too_small(needs, demand, "too few CPUs", f"it has {machine.cpus}, and needs {demand.least}")
    for demand in needs.memory():
        if machine.memory < demand.least:
            amounts = f"it has {machine.memory // MIB} MiB, and needs {demand.least / MIB:.0f}"
            yield _too_small(needs, demand, "too little memory", amounts)
    if needs.is_node and needs.uses_kubeadm:
        yield from _reservations(needs, machine.memory, machine.cpus)


def _make_room(system: FileSystem, folders: Sequence[Folder]) -> str:
    variables = [folder.variable for folder in folders if folder.variable and folder.adds]
    move = f", or move a folder with {listed(variables)}" if variables else ""
    command = f"du -xhd2 {shlex.quote(system.mount_point)} | sort -h | tail"
    return f"Free space on it or enlarge it{move}. This shows what takes it:\n  {command}"


def _space(needs: HostNeeds, system: FileSystem, room: Room, folders: Sequence[Folder]) -> Iterator[Finding]:
    added, fix = sum(folder.adds for folder in folders), _make_room(system, folders)
    free = f"{system.mount_point} has {size(room.free)} free, of {size(room.size)}"
    adding = [f"the run adds at least {size(added)} to {listed([one.path for one in folders if one.adds])}"]
    evidence = [free, *adding] if added else [f"{free}, and holds {listed([folder.path for folder in folders])}"]
    signals = [f"{_SIGNALS[folder.holds]}.available" for folder in folders if folder.holds in _SIGNALS]
    threshold, signal = max(((_threshold(needs, signal, room.size), signal) for signal in signals), default=(0, ""))
    eviction = f"the kubelet's threshold {signal} is {size(threshold)}"
    holds_state = any(folder.holds in (Holds.ETCD, *_SIGNALS) for folder in folders)
    if room.free < added or (holds_state and room.free < min(ALMOST_FULL, room.size / 2)):
        message = "A file system is too full for the run." if added else "A file system is full."
        yield Finding(Severity.ERROR, needs.host, message, evidence, fix)
    elif room.free < threshold:
        message = "The disk is so full that the kubelet evicts pods, deletes images and takes no new pod."
        yield Finding(Severity.ERROR, needs.host, message, [*evidence, eviction], fix)
    elif room.free - added < threshold:
        message = "The run will fill the disk so far that the kubelet evicts pods."
        yield Finding(Severity.WARNING, needs.host, message, [*evidence, eviction], fix)


def _inodes(needs: HostNeeds, system: FileSystem, room: Room, folders: Sequence[Folder]) -> Iterator[Finding]:
    signals = [f"{_SIGNALS[folder.holds]}.inodesFree" for folder in folders if folder.holds in _SIGNALS]
    pulls = any(folder.holds is Holds.IMAGES and folder.adds for folder in folders)
    least = max([INODES_OF_IMAGES if pulls else 20, *(_threshold(needs, signal, room.inodes) for signal in signals)])
    if room.inodes and room.free_inodes < least:
        yield Finding(
            Severity.ERROR,
            needs.host,
            "A file system is running out of inodes.",
            [f"{system.mount_point} has {room.free_inodes} free, of {room.inodes}", f"it needs {least:.0f}"],
            "Delete files on it. This shows where most are:\n"
            f"  du -xd3 --inodes {shlex.quote(system.mount_point)} | sort -n | tail",
        )


def _require_read(machine: Machine, needs: HostNeeds) -> None:
    """An image need not say what it mounts, but each folder of a running machine is on some file system."""
    if not machine.is_image:
        read = known(machine.storage).folders
        needs.require_looked_for(*(folder.path for folder in needs.used_folders() if folder.path not in read))


@machine_check(
    "host.disk",
    "Each file system has the space and inodes for the run, above the kubelet's thresholds.",
    stages=(*PREFLIGHT, *VERIFY),
    on_openshift=True,
)
def disk(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    systems = known(machine.storage).folders
    by_device: dict[int, list[Folder]] = {}
    for folder in needs.used_folders():
        system = systems.get(folder.path)
        if system and system.room and system.room.size and "ro" not in system.options:
            by_device.setdefault(system.room.device, []).append(folder)
    for folders in by_device.values():
        if room := (system := systems[folders[0].path]).room:
            yield from _space(needs, system, room, folders)
            yield from _inodes(needs, system, room, folders)
    for path, demand in needs.free_space().items():
        if path in systems and (room := systems[path].room) and room.free < demand.least:
            yield Finding(
                Severity.ERROR,
                needs.host,
                f"{demand.by} will stop, since {path} has too little space.",
                [f"it has {size(room.free)} free, and needs {size(demand.least)}"],
                f"Free space there. Or, to go on with less:\n{demand.way_around}",
            )
    _require_read(machine, needs)


def _mount_fault(needs: HostNeeds, folder: Folder, system: FileSystem) -> tuple[Severity, str, str] | None:
    """Return the severity, the consequence, and the options of a remount that mends it."""
    # kubeadm's packages bring the plugins, and an immutable system has them already.
    is_written = needs.is_foreseen or folder.holds is not Holds.PROGRAMS
    if "ro" in system.options and is_written:
        return Severity.ERROR, "is read-only", "rw"
    if "noexec" in system.options and folder.holds is Holds.PROGRAMS:
        return Severity.ERROR, "is mounted noexec, so its programs cannot start", "exec"
    if "noexec" in system.options and folder.holds is Holds.PODS and not needs.has_joined:
        return Severity.WARNING, "is mounted noexec, so pods cannot start programs from their volumes", "exec"
    if folder.holds is Holds.IMAGES and system.type in host_fact("unfit_for_images") and needs.uses_overlays:
        return Severity.ERROR, f"is of the type {system.type}, on which the runtime cannot stack layers", ""
    if folder.holds is Holds.IMAGES and "ftype=0" in system.options and needs.uses_overlays:
        return Severity.ERROR, "is an XFS that was made with ftype=0, on which the runtime cannot stack layers", ""
    if folder.holds is Holds.ETCD and system.type in ("tmpfs", "ramfs"):
        return Severity.WARNING, "is in memory, so a reboot loses the member's data", ""
    if folder.holds is Holds.ETCD and system.type.startswith(("nfs", "cifs")):
        return Severity.WARNING, "is on the network, where etcd's writes are too slow and its locks unsafe", ""
    return None


@machine_check(
    "host.mount",
    "The run can write each of its folders, and programs can start from them.",
    stages=(*PREFLIGHT, *VERIFY),
    on_openshift=True,
)
def mount(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    storage = known(machine.storage)
    faults: dict[tuple[str, Severity, str, str], list[Folder]] = {}
    for folder in needs.used_folders():
        system = storage.folders.get(folder.path)
        if system and (fault := _mount_fault(needs, folder, system)):
            faults.setdefault((system.mount_point, *fault), []).append(folder)
    for (point, severity, consequence, option), folders in faults.items():
        fix = "Mount a local disk there."
        if option:
            fix = f"Mount it anew, and change its line in /etc/fstab:\n  mount -o remount,{option} {shlex.quote(point)}"
        if variables := unique(folder.variable for folder in folders if folder.variable and not needs.has_joined):
            fix += f"\nOr choose another folder with {listed(variables)}."
        evidence = [f"{folder.path}, for {folder.holds.value}, is on it" for folder in folders]
        yield Finding(severity, needs.host, f"The file system {point} {consequence}.", evidence, fix)
    for path in storage.immutable:
        if path in needs.edited_files():
            message = f"The run will fail as it edits {path}, which is immutable."
            fix = f"Allow changes to it:\n  chattr -i {path}"
            yield Finding(Severity.ERROR, needs.host, message, ["it has the attribute i"], fix)
    _require_read(machine, needs)
