"""What a run needs of a host's machine, and what it sees to by itself."""

from __future__ import annotations

import enum
import fnmatch
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .._base.errors import NOT_READ, Undecided, Unknown, known
from .._base.text import pasted
from .._base.versions import Version, known_version
from .._kube.documents import Json, split_list
from .._kube.flags import GO_TRUE
from .._kube.kubeadm_config import KubeadmConfig
from .._kube.kubelet import KUBELET_CONFIG, KubeletSettings
from .._kube.node import Node
from .._kube.releases import host_fact
from .host import Routes
from .layout import KUBERNETES_DIR
from .machine import Machine
from .operation import JOINING

if TYPE_CHECKING:
    from .run import Run

MIB = 2**20
RESOLV_CONF, RESOLVED_CONF = "/etc/resolv.conf", "/run/systemd/resolve/resolv.conf"
RESOLVED_STUB = "127.0.0.53"
KUBELET_DIR, ETCD_DIR, CNI_BIN_DIR = "/var/lib/kubelet", "/var/lib/etcd", "/opt/cni/bin"
ETCD_SETTINGS = "/etc/etcd.env"
KUBELET_CLIENT = f"{KUBELET_DIR}/pki/kubelet-client-current.pem"
# The least that the images of a node take. Those of the control plane come on top, and those of add-ons.
NODE_IMAGES, CONTROL_PLANE_IMAGES = 150 * MIB, 350 * MIB
# etcd allocates two files of its log as it starts.
ETCD_LOG = 128 * MIB
# The configuration has no key for this flag.
ROOT_DIR = "--root-dir"
_KUBELET_FLAGS = {
    "resolv-conf": "resolvConf",
    "cgroup-driver": "cgroupDriver",
    "root-dir": ROOT_DIR,
    "reserved-cpus": "reservedSystemCPUs",
}
_KUBELET_TABLES = {
    "eviction-hard": "evictionHard",
    "kube-reserved": "kubeReserved",
    "system-reserved": "systemReserved",
}
# Such as cpu=1 or nodefs.available<5%.
_ENTRY = re.compile(r"([\w.-]+)[<=]([\w.%]+)")
_KUBEADMS_KUBELET: Json = {"cgroupDriver": "systemd"}
_KUBELET_SWITCHES = {"fail-swap-on": "failSwapOn", "fail-cgroupv1": "failCgroupV1"}


class Holds(enum.Enum):
    PROGRAMS = "programs"
    IMAGES = "images"
    PODS = "the pods' volumes"
    ETCD = "etcd's data"
    FILES = "files"


@dataclass(frozen=True)
class Folder:
    path: str
    holds: Holds
    # The least that the run adds to it, in bytes.
    adds: int = 0
    # The variable that moves it.
    variable: str = ""


@dataclass(frozen=True)
class Demand:
    """A least amount, below which the run stops."""

    least: float
    # Who demands it, such as "kubeadm".
    by: str
    # How to go on with less, as lines to paste.
    way_around: str
    # Whether it is sure to be made, even if the run's other tasks are not known.
    is_certain: bool = False


@dataclass(frozen=True)
class Module:
    """A module of the kernel."""

    name: str
    needed_by: str
    # Whether a task loads it and fails without it, or else the kernel does when it is first used.
    is_loaded_by_task: bool = False
    # The variable to set so that it is not needed, with its value.
    way_around: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class WrittenUnit:
    name: str
    # The program that it starts, and the variable that carries the run's flags.
    program: str
    flags_variable: str = ""


@dataclass(frozen=True)
class AddressRange:
    network: str
    # "pods" or "Services".
    of: str
    variable: str = ""


@dataclass(frozen=True)
class Support:
    """Which systems an installer's release handles."""

    installer: str
    # By the ID in os-release: the versions that it names, or none if it names the distribution alone.
    versions: Mapping[str, list[str]]
    # The IDs over which it stops.
    refused: tuple[str, ...]
    architectures: tuple[str, ...]
    # The variable that lets it go on with a refused one.
    switch: str


def settings_in_flags(value_of: Callable[[str], str | None]) -> Json:
    """Return, as keys of the kubelet's configuration, what its flags say. They outrank its files."""
    switches = {key: value in GO_TRUE for flag, key in _KUBELET_SWITCHES.items() if (value := value_of(flag))}
    tables = {key: dict(_ENTRY.findall(value)) for flag, key in _KUBELET_TABLES.items() if (value := value_of(flag))}
    return {**switches, **tables, **{key: value for flag, key in _KUBELET_FLAGS.items() if (value := value_of(flag))}}


def _configuration(kubelet: KubeletSettings) -> Json:
    config = {key: value for file in known(kubelet.configs).values() for key, value in file.items()}
    return {**config, **settings_in_flags(kubelet.flag)}


class HostNeeds:
    """This base class stands for kubeadm, under a playbook whose tasks are not known.

    Each answer is worked out when it is first needed, and may raise Undecided. Those that decide what is read must do
    without `machine`.
    """

    # Whether the run's tasks are known, so that what they leave undone stays undone.
    is_foreseen = False
    uses_kubeadm = True
    # Those that the run may take as it finds them on a new host.
    given_daemons: tuple[str, ...] = ("containerd",)
    # The release of ansible-core that runs the installer's modules, if it pins one.
    ansible_core: Version | None = None

    def __init__(self, run: Run, host: str) -> None:
        self._run, self.host = run, host
        self.is_control_plane = host in run.control_plane

    @property
    def machine(self) -> Machine:
        return known(known(self._run.cluster.machines).get(self.host, NOT_READ))

    def require_looked_for(self, *names: str) -> None:
        """Call this before concluding that the machine lacks something.

        A snapshot that was saved by another release, or with another inventory, may not have looked for it.
        """
        if not self._run.cluster.is_saved:
            return
        patterns = self.machine.looked_for
        for name in names:
            if name not in patterns and not any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns):
                raise Undecided(f"the snapshot did not look for {name}. Save one for this run", self.host)

    @property
    def support(self) -> Support | None:
        return None

    # The host's part in the run.

    @property
    def is_node(self) -> bool:
        return True

    @property
    def is_etcd(self) -> bool:
        stored = self._run.cluster.kubeadm_config
        is_external = isinstance(stored, KubeadmConfig) and not self._run.stacks_etcd
        return self.is_control_plane and not is_external

    @property
    def config_dir(self) -> str:
        return KUBERNETES_DIR

    @property
    def signs_of_joining(self) -> list[str]:
        return [f"{self.config_dir}/kubelet.conf"]

    def telling_files(self) -> list[str]:
        """Return the patterns of the files that tell how far an installation has come, this one or another."""
        names = ("bootstrap-kubelet.conf", "kubelet.env", "manifests/*")
        own = [f"{self.config_dir}/{name}" for name in names]
        return [*self.signs_of_joining, *own, KUBELET_CLIENT, KUBELET_CONFIG, ETCD_SETTINGS]

    def has_file(self, path: str) -> bool:
        if path in known(self.machine.software).files:
            return True
        if self.machine.looked_for:  # A snapshot without that list would leave every new host in doubt.
            self.require_looked_for(path)
        return False

    @property
    def is_wiped(self) -> bool:
        """Tell whether an earlier playbook on the command line resets the host."""
        return self.host in self._run.operation.wiped

    @cached_property
    def has_joined(self) -> bool:
        cluster = self._run.cluster
        if cluster.is_first_install or self.is_wiped:
            return False
        return self.host in cluster.api_servers or any(map(self.has_file, self.signs_of_joining))

    @property
    def joins(self) -> bool:
        """Tell whether the coming run makes the host a node."""
        return self._run.operation.name in JOINING and self.is_node and not self.has_joined

    @property
    def has_kubelet(self) -> bool:
        return self.has_joined or known(self.machine.software).has_unit("kubelet.service")

    def has_set_up(self, part: str) -> bool:
        """Tell whether the installer has set up a `Port.part` here, so that its programs are the cluster's own."""
        return self.has_joined

    @property
    def _node(self) -> Node | None:
        nodes = self._run.cluster.nodes
        return nodes.get(self.node_name) if isinstance(nodes, dict) else None

    @property
    def is_certain_node(self) -> bool:
        """Tell whether the host is surely meant for the cluster. An inventory may have others, such as a balancer."""
        return self.is_control_plane or self.has_kubelet

    @property
    def may_be_node(self) -> bool:
        return self.is_certain_node or self.joins

    @property
    def kubernetes(self) -> Version | None:
        """Return the version of its kubelet after the run."""
        run = self._run
        is_installed = run.operation.name != "verify" and (self.joins or self.host in run.kubelets)
        if is_installed and (target := run.target_of(self.host)):
            return target
        return (self._node.kubelet_version if self._node else None) or run.cluster.oldest_version

    @property
    def is_target_stated(self) -> bool:
        return not self._run.target_is_assumed

    # kubeadm's own preflight.

    def kubeadm_ignores(self, check: str) -> bool:
        return self._run.ignores_preflight_error(check)

    def kubeadm_verifies_system(self) -> bool:
        run, version = self._run, self.kubernetes
        upgrades = run.operation.name == "upgrade" and self.host in self._upgraded_by_kubeadm()
        does = self.joins or bool(upgrades and version and host_fact("kubeadm_verifies_upgrades", version))
        return self.uses_kubeadm and does and not self.kubeadm_ignores("SystemVerification")

    def _upgraded_by_kubeadm(self) -> tuple[str, ...]:
        return self._run.kubelets

    def skip_kubeadm_check(self, check: str) -> str:
        return f"  --ignore-preflight-errors={check}" if self.joins else self._run.advice.skip_preflight_check(check)

    def _demand_of_kubeadm(self, check: str, least: float) -> list[Demand]:
        applies = self.uses_kubeadm and self.is_control_plane and self.joins and not self.kubeadm_ignores(check)
        return [Demand(least, "kubeadm", self.skip_kubeadm_check(check))] if applies else []

    def cpus(self) -> list[Demand]:
        return self._demand_of_kubeadm("NumCPU", host_fact("kubeadm_cpus"))

    def memory(self) -> list[Demand]:
        return self._demand_of_kubeadm("Mem", host_fact("kubeadm_memory_mib") * MIB)

    def free_space(self) -> Mapping[str, Demand]:
        return {}

    # The kubelet and its runtime.

    @cached_property
    def kubelet(self) -> Json:
        """Return its configuration after the run. A host that joins is taken to get that of the control plane."""
        hosts = self._run.cluster.read_hosts
        names = [self.host] if self.has_joined else self._run.cluster.api_servers
        if isinstance(unread := self._run.cluster.existing_hosts.get(self.host), Unknown):
            known(unread)
        config = next((_configuration(hosts[name].kubelet) for name in names if name in hosts), _KUBEADMS_KUBELET)
        # Unless its ConfigMap has one, kubeadm chooses resolvConf for each host as it joins.
        return config if self.has_joined else {key: config[key] for key in config if key != "resolvConf"}

    def set_in_kubelet(self, key: str, value: Any) -> str:
        """Say how to give the kubelet's configuration a value."""
        if key == "resolvConf" and self._stored_resolver:
            return "take resolvConf out of the ConfigMap kube-system/kubelet-config. kubeadm then chooses it by itself."
        place = "the ConfigMap kube-system/kubelet-config and in /var/lib/kubelet/config.yaml"
        return f"set this in the KubeletConfiguration, in {place}:\n{pasted({key: value})}"

    @property
    def _stored_resolver(self) -> str | None:
        """Return the resolvConf that kubeadm gives a joining host whatever it finds there."""
        stored = self._run.cluster.kubelet_config
        is_known = self.joins and not isinstance(stored, Unknown)
        settings = known(stored).settings if is_known else {}
        return None if isinstance(settings, Unknown) else settings.get("resolvConf")

    @property
    def pods_resolver(self) -> str | None:
        """Return the resolv.conf from which pods with the host's DNS get theirs. None if it cannot be told yet."""
        if self.has_joined:
            return self.kubelet.get("resolvConf", RESOLV_CONF)
        if stored := self._stored_resolver:
            return stored
        # kubeadm looks behind the stub of systemd-resolved by itself, and a playbook may still write the file.
        servers = known(self.machine.network).name_servers.get(RESOLV_CONF)
        return RESOLV_CONF if self.joins and servers and RESOLVED_STUB not in servers else None

    def name_servers_in(self, path: str) -> tuple[str, ...] | None:
        """Return those that a resolv.conf will have after the run. None if it does not exist, or was not read."""
        return known(self.machine.network).name_servers.get(path)

    @property
    def runtime(self) -> str | None:
        """Return the runtime that the run installs."""
        return None

    @property
    def runtime_cgroup_driver(self) -> str | None:
        """Return the runtime's driver, where the kubelet will not ask the runtime for it."""
        if not self.uses_own_containerd:
            return None
        running = self._node.runtime_version if self._node else None
        tells_driver = running is None or running >= known_version(host_fact("containerd_tells_driver"))
        return None if self.has_joined and tells_driver else known(self.machine.software).containerd.cgroup_driver

    @property
    def uses_own_containerd(self) -> bool:
        """Tell whether the kubelet will use a containerd that the host has, and that the run is not known to set up."""
        software = known(self.machine.software)
        others = software.has_unit("crio.service") or software.has_unit("cri-dockerd.service")
        return not self.is_foreseen and software.has_unit("containerd.service") and not others

    @property
    def uses_overlays(self) -> bool:
        return not self.has_joined

    # What the run does to the operating system.

    @property
    def prepares_host(self) -> bool:
        """Tell whether the run is known to set the kernel's switches, and to install what kubeadm needs."""
        return False

    @property
    def turns_swap_off(self) -> bool:
        return False

    @property
    def installs_packages(self) -> bool:
        """Tell whether the run uses the package manager. A kubelet's packages are kubeadm's usual source."""
        return self.joins or (self._run.operation.name == "upgrade" and self.has_joined)

    @property
    def sets_clock(self) -> bool:
        return False

    def demanded_units(self) -> list[str]:
        """Return the units without whose running the installer stops."""
        return []

    @property
    def needs_managed_interface(self) -> bool:
        """Tell whether the run counts on NetworkManager to look after the interface of the default route."""
        return False

    @property
    def selinux(self) -> str | None:
        """Return the mode that the run sets, "enabled" if it only demands SELinux, or "" if any mode will do."""
        return None

    def folders(self) -> list[Folder]:
        """Return those that the run writes to, or that the cluster will."""
        folders = [Folder(KUBELET_DIR, Holds.PODS), Folder(self.config_dir, Holds.FILES)]
        folders += [Folder(runtime["images"], Holds.IMAGES) for runtime in host_fact("runtimes").values()]
        folders.append(Folder(CNI_BIN_DIR, Holds.PROGRAMS))
        return [*folders, Folder(self.etcd_dir, Holds.ETCD)] if self.is_control_plane else folders

    def used_folders(self) -> list[Folder]:
        """Return those of `folders` that count on this machine, each with what the run adds to it."""
        is_moved = self.is_node and self.kubelet.get(ROOT_DIR, KUBELET_DIR) != KUBELET_DIR
        return [folder for folder in self._used_folders() if not (is_moved and folder.holds is Holds.PODS)]

    def _used_folders(self) -> list[Folder]:
        software, runtimes = known(self.machine.software), host_fact("runtimes")
        installed = [name for name, runtime in runtimes.items() if software.has_unit(runtime["unit"])]
        # Docker brings a containerd, which then holds none of the kubelet's images.
        in_use = self._node.runtime.partition(":")[0].replace("-", "") if self._node else ""
        name = in_use if in_use in installed else next(iter(installed), "")
        images = (name == "containerd" and software.containerd.root) or runtimes.get(name, {}).get("images")
        used = [folder for folder in self.folders() if folder.holds not in (Holds.IMAGES, Holds.ETCD)]
        used += [Folder(images, Holds.IMAGES, self.image_bytes)] if images else []
        return [*used, Folder(self.etcd_dir, Holds.ETCD, ETCD_LOG if self.joins else 0)] if self.is_etcd else used

    @property
    def image_bytes(self) -> int:
        if not (self.joins or self._run.operation.name == "upgrade"):
            return 0
        return (NODE_IMAGES if self.joins else 0) + (CONTROL_PLANE_IMAGES if self.is_control_plane else 0)

    @property
    def etcd_dir(self) -> str:
        return ETCD_DIR

    @property
    def becomes_etcd_member(self) -> bool:
        return self.is_etcd and self.joins and not self.has_etcd

    @property
    def has_etcd(self) -> bool:
        """Tell whether etcd is installed or runs here, in whichever way."""
        read = self._run.cluster.read_hosts.get(self.host)
        is_running = any(listener.program == "etcd" for listener in known(self.machine.network).listeners)
        return bool(read and read.etcd) or is_running or self.has_file(ETCD_SETTINGS)

    @property
    def skips_kubeadm_over(self) -> str | None:
        """Return the file for which the run takes a control-plane host to be set up already."""
        return None

    @property
    def etcd_is_kubeadms(self) -> bool:
        return True

    @property
    def authorities(self) -> list[str]:
        """Return the CA certificates that the run keeps if it finds them. The first is the cluster's."""
        return [f"{self.config_dir}/pki/ca.crt", f"{self.config_dir}/pki/etcd/ca.crt"]

    @property
    def is_given_authority(self) -> bool:
        """Tell whether the operator puts the CA on each host beforehand."""
        return False

    def edited_files(self) -> list[str]:
        return []

    def modules(self) -> list[Module]:
        if not self.joins:
            return []
        stored = self._run.cluster.kube_proxy_config
        mode = None if isinstance(stored, Unknown) or isinstance(stored.settings, Unknown) else stored.settings
        names = host_fact("proxy_modules").get(mode.get("mode") or "iptables", ()) if mode else ()
        return [Module("overlay", "the runtime"), *(Module(name, "kube-proxy") for name in names)]

    def kernels(self) -> list[tuple[Version, str]]:
        """Return the least versions of the kernel that components need, each with the component."""
        return []

    def units(self) -> list[WrittenUnit]:
        return []

    # The network.

    def stated_addresses(self) -> dict[str, str]:
        """Return, by variable, the addresses on which the inventory wants the host's components to listen."""
        return {}

    @property
    def address_variable(self) -> str:
        return ""

    @property
    def binds_every_address(self) -> bool:
        """Tell whether the API server will. With kubeadm, its preflight tries that even if the server does not."""
        return True

    @property
    def takes_default_route(self) -> bool:
        """Tell whether the run is sure to take the node's address from the default route."""
        return False

    @property
    def needs_ipv6(self) -> bool:
        return any(":" in one.network for one in self.ranges())

    @cached_property
    def address(self) -> str | None:
        """Return the address of the node."""
        read, routes = self._run.cluster.read_hosts.get(self.host), self._run.cluster.routes.get(self.host)
        stated = [*self.stated_addresses().values(), *split_list(read.kubelet.flag("node-ip") if read else None)]
        if stated or not isinstance(routes, Routes):
            return next(iter(stated), None)
        return routes.ipv4 or (routes.ipv6 if self.needs_ipv6 else None)

    @property
    def node_name(self) -> str:
        read = self._run.cluster.read_hosts.get(self.host)
        return ((read and read.kubelet.flag("hostname-override")) or self.machine.identity.hostname).lower()

    def ranges(self) -> list[AddressRange]:
        stored = self._run.cluster.kubeadm_config
        networking = stored.networking if isinstance(stored, KubeadmConfig) else {}
        if isinstance(networking, Unknown):
            return []
        keys = {"podSubnet": "pods", "serviceSubnet": "Services"}
        return [AddressRange(network, of) for key, of in keys.items() for network in split_list(networking.get(key))]

    @property
    def network_plugin(self) -> str | None:
        """Return the network plugin, if it is one whose files and interfaces are known."""
        files = (self._run.cluster.cni_files.get(host) for host in self._run.cluster.api_servers)
        names = sorted(name for own in files if isinstance(own, tuple) for name in own)
        plugins = host_fact("network_plugins").items()
        return next((plugin for name in names for plugin, own in plugins if name.startswith(own["file"])), None)

    def pod_mtu(self) -> tuple[str, int, int] | None:
        """Return the variable that fixes the pods' MTU, its value, and the bytes that the plugin's tunnel adds."""
        return None

    @property
    def dns_uses_host_resolver(self) -> bool:
        """Tell whether the cluster's DNS may run here, and forwards to the name servers of `pods_resolver`."""
        workloads = known(self._run.cluster.workloads.get("Deployment", ()))
        return self._run.cluster.is_first_install or any(workload.name == "coredns" for workload in workloads)

    def cluster_name_servers(self) -> list[str]:
        """Return the addresses of the cluster's own DNS, where they may stand in a host's resolv.conf."""
        return []

    def loses_name_servers(self) -> bool:
        """Tell whether the run leaves the host's resolv.conf without a name server before it downloads."""
        return False

    def writes_resolver(self, path: str | None) -> bool:
        return False

    def resolver_files(self) -> list[str]:
        return [RESOLV_CONF, RESOLVED_CONF]

    def forward_elsewhere(self) -> str:
        """Say how to give the cluster's DNS other name servers."""
        return f"To give the kubelet a file with real name servers, {self.set_in_kubelet('resolvConf', RESOLVED_CONF)}"
