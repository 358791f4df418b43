"""A host as a machine: its operating system, its room, its network and what else is on it.

An image under belay_root has only what its files say. The rest is empty or None there, and is taken to be sound.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .._base.errors import Unknown


def os_release_fields(text: str) -> dict[str, str]:
    """Read it as a shell and Ansible's facts do, for which a comment may follow a value."""
    lines = re.findall(r"""(?m)^[ \t]*(\w+)=(["']?)(.*?)\2(?:[ \t]+#.*)?\s*$""", text)
    return {name: value for name, _quote, value in lines}


@dataclass(frozen=True)
class System:
    # ID, ID_LIKE, VERSION_ID and PRETTY_NAME of os-release.
    id: str = ""
    id_like: tuple[str, ...] = ()
    version: str = ""
    name: str = ""
    # As uname gives them.
    architecture: str = ""
    kernel: str = ""
    is_ostree: bool = False
    has_systemd: bool = True

    @property
    def major(self) -> str:
        return self.version.partition(".")[0]

    def __str__(self) -> str:
        return self.name or f"{self.id} {self.version}".strip()


@dataclass(frozen=True)
class Identity:
    hostname: str = ""
    # Digests.
    machine_id: str = ""
    product_uuid: str = ""
    boot_id: str = ""


@dataclass(frozen=True)
class ClockOffset:
    """By how many seconds a clock is ahead of the controller's. It was read at some time during a module's run."""

    at_least: float
    at_most: float


@dataclass(frozen=True)
class Cgroups:
    # 0 where none is mounted.
    version: int
    controllers: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Swap:
    active: tuple[str, ...] = ()
    # The entries of /etc/fstab, and the swap units, that the next boot turns on.
    at_boot: tuple[str, ...] = ()


@dataclass(frozen=True)
class SELinux:
    # enforcing, permissive or disabled.
    now: str = ""
    at_boot: str = ""


@dataclass(frozen=True)
class Kernel:
    """Of modules, options and settings, only those that were asked for."""

    # The modules that are loaded or built in, and those that modprobe finds. None without an index of the latter.
    present: tuple[str, ...] = ()
    available: tuple[str, ...] | None = None
    # By module: the file that keeps modprobe from loading it.
    disabled: dict[str, str] = field(default_factory=dict)
    # The kernels, other than the running one, whose modules are installed.
    other_releases: tuple[str, ...] = ()
    # y or m, by the name without CONFIG_. None if the kernel's configuration is nowhere to be found.
    options: dict[str, str] | None = None
    sysctls: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Room:
    # Equal for the mounts of one file system.
    device: int
    # In bytes. `free` leaves out what is reserved for root, as the kubelet does.
    size: int
    free: int
    # Both are 0 where a file system has no fixed number.
    inodes: int
    free_inodes: int


@dataclass(frozen=True)
class FileSystem:
    mount_point: str
    type: str
    # Only ro, noexec, and ftype=0 of XFS.
    options: tuple[str, ...] = ()
    room: Room | None = None


@dataclass(frozen=True)
class Storage:
    # By folder, whether or not that exists yet.
    folders: dict[str, FileSystem] = field(default_factory=dict)
    immutable: tuple[str, ...] = ()


@dataclass(frozen=True)
class Interface:
    name: str
    addresses: tuple[str, ...]
    mtu: int = 0
    mac: str = ""


@dataclass(frozen=True)
class Route:
    has_gateway: bool
    network: str
    interface: str


@dataclass(frozen=True)
class Listener:
    protocol: str
    address: str
    port: int
    # Empty where the kernel holds it, or a process that could not be seen.
    program: str = ""


@dataclass(frozen=True)
class Network:
    # Without those of pods and Services.
    interfaces: tuple[Interface, ...] = ()
    routes: tuple[Route, ...] = ()
    listeners: tuple[Listener, ...] = ()
    # By the path of a resolv.conf. None for one that does not exist.
    name_servers: dict[str, tuple[str, ...] | None] = field(default_factory=dict)
    # Whether /etc/hosts has the name localhost.
    names_localhost: bool = True

    def interface_with(self, address: str | None) -> Interface | None:
        return next((interface for interface in self.interfaces if address in interface.addresses), None)


@dataclass(frozen=True)
class DropIn:
    """One that sets ExecStart."""

    path: str
    # Of its last command. Empty if it only clears the unit's.
    program: str
    variables: tuple[str, ...] = ()
    # Whether it clears the commands before it.
    resets: bool = True


@dataclass(frozen=True)
class Unit:
    # Empty if there are only drop-ins.
    path: str = ""
    is_masked: bool = False
    is_enabled: bool = False
    is_running: bool = False
    drop_ins: tuple[DropIn, ...] = ()


@dataclass(frozen=True)
class Packages:
    # By file: the process that holds it.
    locks: dict[str, str] = field(default_factory=dict)
    # Whether dpkg's journal has entries.
    is_interrupted: bool = False
    # By package: its state.
    unfinished: dict[str, str] = field(default_factory=dict)
    # By package manager: the versions of Python for which it has bindings.
    bindings: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Containerd:
    serves_cri: bool = True
    cgroup_driver: str | None = None
    # The file of its settings, and the folder of its images if that names one.
    config: str = ""
    root: str | None = None
    sandbox_image: str | None = None


@dataclass(frozen=True)
class Software:
    """Of units, files, certificates, folders and programs, only those that were asked for."""

    units: dict[str, Unit] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    # A digest of each, by path.
    certificates: dict[str, str] = field(default_factory=dict)
    # Some names in each, by path.
    folders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    missing_programs: tuple[str, ...] = ()
    containerd: Containerd = Containerd()
    packages: Packages = Packages()
    # As containerd and NetworkManager tell them, where they were asked.
    failed_cri_plugins: tuple[str, ...] = ()
    unmanaged_interfaces: tuple[str, ...] = ()

    def has_unit(self, name: str) -> bool:
        return name in self.units and bool(self.units[name].path)


@dataclass(frozen=True)
class Machine:
    is_image: bool = True
    system: System = System()
    identity: Identity = Identity()
    # The version that has run the module.
    python: str = ""
    cpus: int | None = None
    # In bytes.
    memory: int | None = None
    clock: ClockOffset | None = None
    cgroups: Cgroups | None = None
    swap: Swap = Swap()
    selinux: SELinux = SELinux()
    kernel: Kernel | Unknown = Kernel()
    storage: Storage | Unknown = Storage()
    network: Network | Unknown = Network()
    software: Software | Unknown = Software()
    # Whether the module ran as root.
    is_root: bool = True
    # The names and patterns of all that was looked for. Only of these does absence say anything.
    looked_for: tuple[str, ...] = ()
