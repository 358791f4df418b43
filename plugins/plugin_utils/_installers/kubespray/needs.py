"""What Kubespray needs of a host's machine, and what its roles see to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ....module_utils._portable.flags import parse_flags
from ..._base.errors import Unknown, attempted, known
from ..._base.text import pasted, unique
from ..._base.versions import Version, known_version, parse_version
from ..._kube.addresses import address_in
from ..._kube.config.documents import document_of
from ..._kube.config.values import is_known
from ..._kube.documents import Json
from ..._kube.kubelet import KUBELET_CONFIG
from ..._kube.releases import host_fact
from ..._model.needs import (
    CNI_BIN_DIR,
    ETCD_DIR,
    ETCD_LOG,
    ETCD_SETTINGS,
    KUBELET_DIR,
    MIB,
    RESOLV_CONF,
    RESOLVED_CONF,
    RESOLVED_STUB,
    AddressRange,
    Demand,
    Folder,
    Holds,
    HostNeeds,
    Module,
    Support,
    WrittenUnit,
    settings_in_flags,
)
from ..._model.rehearsal import PACKAGE_MODULES
from ..._model.run import Run
from ..._model.variables import Origin, Variable, is_on
from . import releases
from .add_ons import has_kube_proxy

# The least that each folder takes of a first install, and of an upgrade too for the downloads.
DOWNLOADS, PROGRAMS, CNI_PLUGINS = 200 * MIB, 200 * MIB, 50 * MIB
_BOOTSTRAP = ("bootstrap_os", "bootstrap-os")


class KubesprayNeeds(HostNeeds):
    is_foreseen = True
    given_daemons = ()

    def __init__(self, run: Run, host: str, is_visited: bool, is_node: bool) -> None:
        """`is_visited` tells whether the playbook has a play that installs or upgrades the host."""
        super().__init__(run, host)
        self._is_visited, self._is_node = is_visited and run.operation.name != "verify", is_node
        if run.release and run.doubt is None:
            self.ansible_core = known_version(run.fact("ansible_core"))

    def _value(self, name: str, otherwise: Any = None) -> Any:
        return self._run.variables.setting(name, otherwise, self.host)

    def _runs(self, *tags: str) -> bool:
        return self._is_visited and self._run.operation.tags.select(*tags)

    @property
    def support(self) -> Support | None:
        run = self._run
        if not run.release or run.doubt is not None or not self._is_visited:
            return None
        switch = run.fact("distribution_switch")
        is_lenient = self._value(switch) or not self._asserts
        has_checksums = run.installable is None
        return Support(
            f"Kubespray {run.release}",
            run.fact("systems"),
            () if is_lenient else tuple(run.fact("refused_distributions")),
            () if has_checksums or not self._is_node else tuple(run.fact("architectures")),
            switch,
        )

    @property
    def _asserts(self) -> bool:
        return self._runs("preinstall", "asserts") and not self._value("ignore_assert_errors")

    # The host's part in the run.

    @property
    def is_node(self) -> bool:
        return self._is_node

    @property
    def is_etcd(self) -> bool:
        return self.is_control_plane if self._run.stacks_etcd else self.host in self._run.etcd

    @property
    def config_dir(self) -> str:
        return str(self._value("kube_config_dir", super().config_dir))

    @cached_property
    def has_joined(self) -> bool:
        return super().has_joined if self._is_node else self.has_file(ETCD_SETTINGS)

    def has_set_up(self, part: str) -> bool:
        if part.startswith("etcd") and not self._run.stacks_etcd:
            read = self._run.cluster.read_hosts.get(self.host)
            return self.has_file(ETCD_SETTINGS) or bool(read and read.etcd)
        return self.has_joined or self.has_file(f"{self.config_dir}/kubelet.env")

    @property
    def joins(self) -> bool:
        role = self._run.control_plane_tag if self.is_control_plane else "kubeadm"
        return self._is_node and self._runs(role) and not self.has_joined

    @property
    def is_certain_node(self) -> bool:
        return self._is_visited or self.has_joined

    # kubeadm's preflight, and Kubespray's own.

    def kubeadm_ignores(self, check: str) -> bool:
        is_heeded = self._run.release and self._run.fact("heeds_kubeadm_preflight")
        # Earlier releases tried a worker's join once more, with all errors ignored.
        return not is_heeded or super().kubeadm_ignores(check)

    def _upgraded_by_kubeadm(self) -> tuple[str, ...]:
        return self._run.rebuilt

    def skip_kubeadm_check(self, check: str) -> str:
        return self._run.advice.skip_preflight_check(check)

    def memory(self) -> list[Demand]:
        variable = "minimal_master_memory_mb" if self.is_control_plane else "minimal_node_memory_mb"
        least = str(self._value(variable, ""))
        if not (self._is_node and self._asserts and least.isdigit()):
            return super().memory()
        lower = pasted({variable: (self.machine.memory or 0) // MIB})
        return [Demand(int(least) * MIB, "Kubespray", lower), *super().memory()]

    # The kubelet and its runtime.

    @property
    def _writes_kubelet(self) -> bool:
        return self._is_node and self._runs("node", "kubelet", "kubeadm")

    @cached_property
    def kubelet(self) -> Json:
        if not self._writes_kubelet:
            return super().kubelet
        rehearsal = self._run.rehearsal_if_any
        files = rehearsal.files(self.host) if rehearsal and not rehearsal.is_corrected else {}
        written = files.get(f"{self.config_dir}/kubelet-config.yaml")
        document = written and document_of(written.text, "KubeletConfiguration")
        rendered = {key: value for key, value in document.data.items() if is_known(value)} if document else {}
        config = rendered if document and not document.has_holes else {**self._kubelet_by_variables(), **rendered}
        flags = " ".join(self._run.variables.words("kubelet_custom_flags", self.host))
        return {**config, **settings_in_flags(parse_flags(flags.split()).get)}

    def _kubelet_by_variables(self) -> Json:
        variables = self._run.fact("kubelet_variables")
        config = {key: value for key, name in variables.items() if (value := self._value(name)) not in (None, {})}
        config.update({key: is_on(config[key]) for key in ("failSwapOn", "failCgroupV1") if key in config})
        if not releases.defaults(self._run.release or releases.newest()).get("kubelet_fail_cgroup_v1"):
            config.pop("failCgroupV1", None)  # Its template lacks the key.
        for scope in ("kube", "system"):
            if self._run.fact("always_reserves") or is_on(self._value(f"{scope}_reserved")):
                amounts = {name: self._value(f"{scope}_{name}_reserved") for name in ("cpu", "memory")}
                config[f"{scope}Reserved"] = {name: amount for name, amount in amounts.items() if amount}
        if self._has_own_resolver_variable:
            config["resolvConf"] = RESOLVED_CONF
        extra = self._value("kubelet_config_extra_args")
        return {**config, **extra} if isinstance(extra, dict) else config

    @property
    def _has_own_resolver_variable(self) -> bool:
        """Tell whether the distribution's variables set kube_resolv_conf. Only extra vars outrank those."""
        system, variable = self.machine.system, self._run.variables.variable("kube_resolv_conf", self.host)
        is_extra_var = isinstance(variable, Variable) and variable.origin is Origin.EXTRA_VARS
        names = {system.id, f"{system.id}-{system.major}"}
        return not is_extra_var and bool(names & set(self._run.fact("systems_with_resolved")))

    def set_in_kubelet(self, key: str, value: Any) -> str:
        if key == "resolvConf" and self._has_own_resolver_variable:
            return f"add to this list:\n{pasted({'kubelet_custom_flags': [f'--resolv-conf={value}']})}"
        variable = self._run.fact("kubelet_variables").get(key)
        extra = self._value("kubelet_config_extra_args")
        extra = extra if isinstance(extra, dict) else {}
        has_variable = variable in releases.defaults(self._run.release or releases.newest()) and key not in extra
        if has_variable:
            return f"set:\n{pasted({variable: value})}"
        return f"add to this variable:\n{pasted({'kubelet_config_extra_args': {key: value}})}"

    @property
    def pods_resolver(self) -> str | None:
        return self.kubelet.get("resolvConf", RESOLV_CONF) if self._writes_kubelet or self.has_joined else None

    @property
    def runtime(self) -> str | None:
        has_runtime = self._is_node or self._value("etcd_deployment_type") == "docker"
        is_installed = has_runtime and self._runs("container-engine") and self._value("deploy_container_engine", True)
        return str(self._value("container_manager", "containerd")) if is_installed else None

    @property
    def runtime_cgroup_driver(self) -> str | None:
        version = parse_version(self._value("containerd_version"))
        if (
            self.runtime != "containerd"
            or not version
            or version >= known_version(host_fact("containerd_tells_driver"))
        ):
            return None
        if self._run.variables.is_set("containerd_runc_runtime", self.host):
            return None
        return "systemd" if is_on(self._value("containerd_use_systemd_cgroup", True)) else "cgroupfs"

    # What the run does to the operating system.

    @property
    def prepares_host(self) -> bool:
        return self._runs("preinstall")

    @property
    def turns_swap_off(self) -> bool:
        has_switch = "disable_swap" in releases.defaults(self._run.release or releases.newest())
        return self._runs("preinstall") and bool(self._value("disable_swap" if has_switch else "kubelet_fail_swap_on"))

    @property
    def installs_packages(self) -> bool:
        system, rehearsal = self.machine.system, self._run.rehearsal_if_any
        if system.is_ostree or system.id == "flatcar" or self._run.operation.name == "verify":
            return False
        if rehearsal and rehearsal.calls_on(self.host, *PACKAGE_MODULES):
            return True
        tags = self._run.operation.tags
        return not rehearsal and any(tags.select(tag, "system-packages") for tag in _BOOTSTRAP)

    @property
    def sets_clock(self) -> bool:
        return self._runs("preinstall") and bool(
            self._value("ntp_enabled") and self._value("ntp_force_sync_immediately")
        )

    @property
    def selinux(self) -> str | None:
        is_set = self._runs("preinstall", *_BOOTSTRAP) and self.machine.system.id != "amzn"
        return str(self._value("preinstall_selinux_state", "permissive")) if is_set else None

    def _folder(self, variable: str, usual: str, holds: Holds, adds: int = 0) -> Folder:
        return Folder(str(self._value(variable, usual)), holds, adds, variable)

    def folders(self) -> list[Folder]:
        runtimes = host_fact("runtimes")
        return [
            self._folder("local_release_dir", "/tmp/releases", Holds.FILES),
            self._folder("bin_dir", "/usr/local/bin", Holds.PROGRAMS),
            self._folder("kube_config_dir", self.config_dir, Holds.FILES),
            Folder(KUBELET_DIR, Holds.PODS),
            Folder(CNI_BIN_DIR, Holds.PROGRAMS),
            self._folder("containerd_storage_dir", runtimes["containerd"]["images"], Holds.IMAGES),
            self._folder("docker_daemon_graph", runtimes["docker"]["images"], Holds.IMAGES),
            Folder(runtimes["crio"]["images"], Holds.IMAGES),
            self._folder("etcd_data_dir", ETCD_DIR, Holds.ETCD),
        ]

    def _used_folders(self) -> list[Folder]:
        downloads, programs, config, pods, plugins, containerd, docker, crio, etcd = self.folders()
        system, is_new = self.machine.system, self.joins
        images = {"docker": docker, "crio": crio}.get(str(self._value("container_manager")), containerd)
        used = [(etcd, ETCD_LOG if self.becomes_etcd_member else 0)] if self.is_etcd else []
        if self._is_visited:
            fetches = is_new or (self._is_node and self.kubernetes != self._run.cluster.oldest_version)
            used.append((downloads, DOWNLOADS if fetches else 0))
            # There the run moves bin_dir by itself.
            used += [] if system.id == "flatcar" else [(programs, PROGRAMS if is_new else 0)]
        if self._is_node:
            used += [(config, 0), (pods, 0), (plugins, CNI_PLUGINS if is_new else 0), (images, self.image_bytes)]
        return [Folder(folder.path, folder.holds, adds, folder.variable) for folder, adds in used]

    @property
    def uses_overlays(self) -> bool:
        manager = self._value("container_manager", "containerd")
        return (
            self._is_node
            and manager == "containerd"
            and self._value("containerd_snapshotter", "overlayfs") == "overlayfs"
        )

    @property
    def etcd_dir(self) -> str:
        return str(self._value("etcd_data_dir", ETCD_DIR))

    @property
    def becomes_etcd_member(self) -> bool:
        if self.etcd_is_kubeadms:
            return super().becomes_etcd_member
        return self.is_etcd and self._is_visited and self.host in self._run.etcd_installed and not self.has_etcd

    @property
    def skips_kubeadm_over(self) -> str | None:
        return KUBELET_CONFIG

    @property
    def etcd_is_kubeadms(self) -> bool:
        return self._run.stacks_etcd

    @property
    def authorities(self) -> list[str]:
        own = self._value("kube_cert_dir", f"{self.config_dir}/ssl")
        return [f"{own}/ca.crt", f"{self._value('etcd_cert_dir', '/etc/ssl/etcd/ssl')}/ca.pem"]

    @property
    def is_given_authority(self) -> bool:
        return bool(self._value("kube_external_ca_mode"))

    @property
    def _edits_resolver(self) -> bool:
        is_asked = self._value("dns_mode") != "none" and self._value("resolvconf_mode") == "host_resolvconf"
        units = known(self.machine.software).units
        has_manager = any(units[name].is_running for name in host_fact("resolver_managers") if name in units)
        return is_asked and not has_manager and self._runs("preinstall", "resolvconf", *_BOOTSTRAP)

    def edited_files(self) -> list[str]:
        rehearsal = self._run.rehearsal_if_any
        written = [one.target for one in rehearsal.actions_on(self.host) if one.changes] if rehearsal else []
        return [*written, RESOLV_CONF] if self._edits_resolver and not self.has_joined else written

    def modules(self) -> list[Module]:
        if not (self._is_node and self._is_visited):
            return []
        modules = [*self._loaded_by_tasks(), *self._loaded_on_demand()]
        return list({module.name: module for module in reversed(modules)}.values())

    def _loaded_by_tasks(self) -> Iterator[Module]:
        mode = self._value("kube_proxy_mode")
        if self._runs("node", "kube-proxy") and mode in ("ipvs", "nftables"):
            names = self._value("kube_proxy_ipvs_modules", ["ip_vs", "ip_vs_rr"]) if mode == "ipvs" else ["nf_tables"]
            for name in names if isinstance(names, list) else []:
                yield Module(str(name), f"kube-proxy's mode {mode}", True, {"kube_proxy_mode": "iptables"})
        if self._runs("preinstall") and self._value("enable_nodelocaldns"):
            yield Module("dummy", "nodelocaldns", True, {"enable_nodelocaldns": False})
        rehearsal = self._run.rehearsal_if_any
        for call in rehearsal.calls_on(self.host, "modprobe") if rehearsal else ():
            name = call.argument("name")
            if isinstance(name, str) and call.argument("state") != "absent" and not (call.doubt or call.may_fail):
                yield Module(name, f"the task at {call.place}", True)

    def _loaded_on_demand(self) -> Iterator[Module]:
        if self.uses_overlays:
            yield Module("overlay", "containerd", way_around={"containerd_snapshotter": "native"})
        plugin, mode = self._value("kube_network_plugin"), self._value("kube_proxy_mode")
        if has_kube_proxy(self._run.variables, self.host):
            by_mode = host_fact("proxy_modules")
            for name in by_mode.get(mode, ()):
                way_around = None if name in by_mode["iptables"] else {"kube_proxy_mode": "iptables"}
                yield Module(name, f"kube-proxy's mode {mode}", way_around=way_around)
        names = [*host_fact("network_plugins").get(plugin, {}).get("modules", ()), *self._tunnels()]
        if plugin == "calico":  # Its role installs that module.
            names = [name for name in names if name != "wireguard"]
        yield from (Module(name, f"the network plugin {plugin}") for name in names)

    def _tunnels(self) -> list[str]:
        plugin = self._value("kube_network_plugin")
        if plugin == "calico":
            modes = {
                "vxlan": self._value("calico_vxlan_mode", "Never"),
                "ipip": self._value("calico_ipip_mode", "Never"),
            }
            kinds = [kind for kind, mode in modes.items() if mode != "Never"]
            return [*kinds, "wireguard"] if self._value("calico_wireguard_enabled") else kinds
        variable = {"cilium": "cilium_tunnel_mode", "flannel": "flannel_backend_type"}.get(plugin)
        kind = str(self._value(variable)) if variable else ""
        return [kind] if kind in host_fact("tunnel_overhead") else []

    def kernels(self) -> list[tuple[Version, str]]:
        found = []
        if self._is_node and self._is_visited:
            if self._value("kube_proxy_mode") == "nftables":
                found.append((known_version(host_fact("nftables_kernel")), "kube-proxy's mode nftables"))
            cilium = parse_version(self._value("cilium_version"))
            if cilium and (self._value("kube_network_plugin") == "cilium" or self._value("cilium_deploy_additionally")):
                found.append((known_version(host_fact("cilium_kernel", cilium)), f"Cilium {cilium.series}"))
        return found

    def units(self) -> list[WrittenUnit]:
        folder = "/opt/bin" if self.machine.system.id == "flatcar" else self._value("bin_dir", "/usr/local/bin")
        units = [WrittenUnit("kubelet.service", f"{folder}/kubelet", "KUBELET_ARGS")] if self._writes_kubelet else []
        if self.runtime in ("containerd", "crio"):
            units.append(WrittenUnit(f"{self.runtime}.service", f"{folder}/{self.runtime}"))
        if self._is_visited and self.host in self._run.etcd_installed and not self._run.stacks_etcd:
            units.append(WrittenUnit("etcd.service", f"{folder}/etcd"))
        return units

    # The network.

    def _stacks(self) -> list[str]:
        """Return what follows `ip` in the variable of each address family."""
        has_ipv6 = self._value("ipv6_stack") or self._value("enable_dual_stack_networks")
        return [suffix for suffix, is_used in (("", self._value("ipv4_stack", True)), ("6", has_ipv6)) if is_used]

    def stated_addresses(self) -> dict[str, str]:
        # One that cannot be resolved is made of the host's own facts.
        given = {
            f"ip{suffix}": self._run.variables.value_or(f"ip{suffix}", host=self.host) for suffix in self._stacks()
        }
        return {name: address for name, value in given.items() if (address := address_in(value))}

    @property
    def address_variable(self) -> str:
        return "ip"

    @property
    def binds_every_address(self) -> bool:
        return self._value("kube_apiserver_bind_address", "::") in ("::", "0.0.0.0")

    @property
    def takes_default_route(self) -> bool:
        is_stated = any(self._run.variables.is_set(name, self.host) for name in ("ip", "ip6", "fallback_ip"))
        return self._is_visited and not is_stated

    @property
    def needs_ipv6(self) -> bool:
        return "6" in self._stacks()

    @property
    def node_name(self) -> str:
        if not self._is_node:
            return ""
        name = attempted(self._run.node_name, self.host)
        is_hostname = self._value("kube_override_hostname") == "" and not self._value("override_system_hostname", True)
        return super().node_name if is_hostname or isinstance(name, Unknown) else name

    def ranges(self) -> list[AddressRange]:
        variables = {"kube_pods_subnet": "pods", "kube_service_addresses": "Services"}
        plugin = self._value("kube_network_plugin")
        if plugin in ("calico", "cilium") and self._run.variables.is_set(f"{plugin}_pool_cidr", self.host):
            variables[f"{plugin}_pool_cidr"] = "pods"
        names = [(f"{name}_ipv6" if stack else name, of) for stack in self._stacks() for name, of in variables.items()]
        return [AddressRange(str(value), of, name) for name, of in names if (value := self._value(name))]

    @property
    def network_plugin(self) -> str | None:
        plugin = self._value("kube_network_plugin")
        is_known_plugin = isinstance(plugin, str) and plugin in host_fact("network_plugins")
        return plugin if is_known_plugin and not self._value("cilium_deploy_additionally") else None

    def pod_mtu(self) -> tuple[str, int, int] | None:
        if self._value("kube_network_plugin") == "cilium":  # Cilium subtracts its tunnel's bytes by itself.
            variable, overhead = "cilium_mtu", 0
        elif self._value("kube_network_plugin") == "calico" and self._value("calico_mtu"):
            variable = "calico_veth_mtu" if self._value("calico_veth_mtu") else "calico_mtu"
            overhead = max((host_fact("tunnel_overhead")[kind] for kind in self._tunnels()), default=0)
        else:
            return None
        value = str(self._value(variable, ""))
        return (variable, int(value), overhead) if value.isdigit() and int(value) else None

    @property
    def dns_uses_host_resolver(self) -> bool:
        has_dns = self._value("dns_mode", "coredns") in ("coredns", "coredns_dual")
        return self._is_node and has_dns and not self._value("upstream_dns_servers")

    def cluster_name_servers(self) -> list[str]:
        return [str(self._value("nodelocaldns_ip"))] if self._value("enable_nodelocaldns") else []

    @property
    def _drops_name_servers(self) -> bool:
        has_others = self._value("nameservers") or self._value("cloud_resolver")
        return bool(self._value("disable_host_nameservers")) and not has_others and self._edits_resolver

    def loses_name_servers(self) -> bool:
        return self.joins and self._drops_name_servers

    def name_servers_in(self, path: str) -> tuple[str, ...] | None:
        servers = super().name_servers_in(path)
        if servers and RESOLVED_STUB in servers and is_on(self._value("systemd_resolved_disable_stub_listener")):
            return super().name_servers_in(RESOLVED_CONF)
        is_replaced = path == RESOLV_CONF and self.cluster_name_servers() and self._drops_name_servers
        return tuple(self.cluster_name_servers()) if is_replaced else servers

    def writes_resolver(self, path: str | None) -> bool:
        return path == RESOLV_CONF and self._edits_resolver

    def resolver_files(self) -> list[str]:
        extra = self._value("kubelet_config_extra_args")
        own = [self._value("kube_resolv_conf"), extra.get("resolvConf") if isinstance(extra, dict) else None]
        return unique([*super().resolver_files(), *map(str, filter(None, own))])

    def forward_elsewhere(self) -> str:
        listed = known(self.machine.network).name_servers.get(RESOLVED_CONF) or ()
        servers = [server for server in listed if server not in self.cluster_name_servers()]
        if servers:
            return f"Name the servers to which it should forward:\n{pasted({'upstream_dns_servers': servers})}"
        setting = pasted({"kube_resolv_conf": RESOLVED_CONF})
        return f"Name your site's servers in upstream_dns_servers. With systemd-resolved, this does too:\n{setting}"
