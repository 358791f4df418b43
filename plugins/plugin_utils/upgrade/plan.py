"""What the run will do, or has just done, going by the inventory and the command line."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from .._ansible.ansible_private import command_line_option
from .._base.errors import Unknown
from .._base.versions import Version, parse_version
from .._installers.kubespray import releases
from .._installers.kubespray.installer import Kubespray
from .._model.operation import INSTALLING
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section, Snapshot
from . import facts
from .flags import WantedFlag, wanted_flags
from .inventory import Inventory, Setting, is_on

NOT_ON_OPENSHIFT = "the steps of openshift-ansible are not known"
LOWEST = "kube_version_min_required"
PER_HOST = """kube_version container_manager containerd_storage_dir containerd_version runc_version etcd_data_dir
    drain_nodes drain_fallback_enabled upgrade_node_always_cordon""".split()
# Read only to see, afterwards, whether the Node shows them.
OF_NODES = ("kubelet_max_pods", "node_labels", "node_taints")
SHARED = """allow_ungraceful_removal calico_pool_name calico_version cert_management cilium_deploy_additionally
    cilium_version cloud_provider drain_pod_selector external_cloud_provider local_release_dir
    ignore_assert_errors kube_version_min_required kubeadm_ignore_preflight_errors
    upgrade_node_fail_if_drain_fails""".split()


@dataclass(frozen=True)
class Plan:
    # Empty in a verify that does not know what ran.
    operation: str
    kubespray: bool = False
    release: Version | None = None
    # None where the run brings no version of its own.
    target: Version | Unknown | None = None
    # Nobody named the target, so it is the next minor.
    assumed: bool = False
    # In the inventory's order.
    control_plane: tuple[str, ...] = ()
    etcd: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    in_run: tuple[str, ...] = ()
    # The hosts whose static pods are written anew, whose kubelet is installed, and that are drained.
    rebuilt: tuple[str, ...] = ()
    kubelets: tuple[str, ...] = ()
    drained: tuple[str, ...] = ()
    # Whether the static pods are built from the inventory, and not from the ConfigMap kubeadm-config.
    from_inventory: bool = False
    # Of Kubespray's control-plane role.
    role_tag: str = ""
    # As the first control-plane host has them; and by host, those that differ.
    settings: dict[str, Setting | Unknown] = field(default_factory=dict)
    overrides: dict[str, dict[str, Setting | Unknown]] = field(default_factory=dict)
    flags: tuple[WantedFlag | Unknown, ...] = ()
    # The versions of Kubernetes with checksums. None where they are not known, or the inventory brings its own.
    installable: tuple[Version, ...] | None = None
    brings_checksums: bool = False
    from_checkout: bool = False
    # Of the control-plane and etcd hosts.
    addresses: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Hosts outside --limit whose address the run will miss, where Kubespray does not say so itself.
    unaddressed: tuple[str, ...] = ()
    # Under --check, the installer has changed nothing.
    rehearsed: bool = False
    # All of Kubespray's hosts that are meant to be nodes, outside --limit too.
    nodes: tuple[str, ...] = ()

    def setting(self, name: str, host: str = "") -> Setting | Unknown:
        return self.overrides.get(host, {}).get(name, self.settings.get(name, Setting(name, None)))

    def value(self, name: str, host: str = "") -> Any:
        setting = self.setting(name, host)
        return None if isinstance(setting, Unknown) else setting.value

    @property
    def stacks_etcd(self) -> bool:
        """Whether Kubespray leaves etcd to kubeadm."""
        return bool(self.value("etcd_deployment_type") == "kubeadm")

    def flags_of(self, host: str, component: str) -> list[WantedFlag]:
        return [it for it in self.flags if isinstance(it, WantedFlag) and (it.host, it.component) == (host, component)]

    def target_of(self, host: str) -> Version | None:
        if self.kubespray:
            return parse_version(self.value("kube_version", host))
        return None if isinstance(self.target, Unknown) else self.target

    def spelled(self, version: object) -> str:
        """A version as this release's variables take it."""
        return f"{'v' if self.kubespray and facts.behaviour('versions_have_v', self.release) else ''}{version}"


def server_versions(snapshot: Snapshot) -> dict[str, Version]:
    members = (it for it in snapshot.installed if it.name not in snapshot.operation.removed)
    return {it.name: it.setup.version for it in members if it.setup and it.setup.version}


def operation_of(collector: Collector) -> str:
    operation = collector.installer.operation
    return operation.after if operation.name == "verify" else operation.name


def target_of(collector: Collector) -> Version | Unknown | None:
    if isinstance(collector.installer, Kubespray):
        setting = Inventory(collector.installer).get("kube_version")
        if isinstance(setting, Unknown):
            return setting
        return parse_version(setting.value) or Unknown(f"{setting}, which is no version", "inventory")
    stated, now = parse_version(collector.settings["belay_kube_version"]), server_versions(collector.snapshot).values()
    if stated or not now or collector.installer.operation.name != "upgrade":
        return stated
    return Version(min(now).major, min(now).minor + 1)


def _etcd_type(inventory: Inventory, host: str) -> Setting | Unknown:
    heeded = facts.behaviour("heeds_etcd_kubeadm_enabled", inventory.release)
    if heeded and is_on(inventory.value("etcd_kubeadm_enabled", host=host)):
        return Setting("etcd_deployment_type", "kubeadm")
    return inventory.get("etcd_deployment_type", host)


def _etcd_version(inventory: Inventory, host: str) -> Setting | Unknown:
    setting, kubernetes = inventory.get("etcd_version", host), parse_version(inventory.value("kube_version", host=host))
    if isinstance(setting, Setting) and setting.value is None and inventory.release and kubernetes:
        return replace(setting, value=facts.etcd_of(inventory.release, kubernetes))
    if isinstance(setting, Unknown) and kubernetes and not inventory.stated("etcd_version", host):
        installable = _installable(inventory)
        if installable and kubernetes not in installable:
            return Unknown(
                f"etcd_version follows kube_version, and this release cannot install {kubernetes}", "inventory"
            )
    return setting


def _derived(inventory: Inventory) -> dict[str, Setting | Unknown]:
    """Defaults that follow other variables, for where no checkout spells them out."""
    etcd_type, release = _etcd_type(inventory, inventory.first), inventory.release
    is_stacked = isinstance(etcd_type, Setting) and etcd_type.value == "kubeadm"
    # Hosts that run only etcd do not see the variables of k8s_cluster, nor the other way round.
    etcd_host = inventory.first if is_stacked else next(iter(inventory.installer.etcd), inventory.first)

    def following(name: str, other: str) -> Setting | Unknown:
        own = inventory.get(name)
        if isinstance(own, Unknown) or own.value is not None:
            return own
        leader = inventory.get(other)
        return leader if isinstance(leader, Unknown) else replace(own, value=leader.value, doubt=leader.doubt)

    found = {
        "dns_domain": following("dns_domain", "cluster_name"),
        "ipv6_stack": following("ipv6_stack", "enable_dual_stack_networks"),
        "calico_pool_blocksize": following("calico_pool_blocksize", "kube_network_node_prefix"),
        "etcd_deployment_type": etcd_type,
        "etcd_version": _etcd_version(inventory, etcd_host),
    }
    if facts.behaviour("heeds_ipip", release) and not inventory.stated("calico_ipip_mode"):
        mode = inventory.value("ipip_mode", "Always" if is_on(inventory.value("ipip", True)) else "Never")
        found["calico_ipip_mode"] = Setting("calico_ipip_mode", mode, inventory.installer.source.name)
    if not inventory.stated("ipv4_stack"):
        found["ipv4_stack"] = Setting("ipv4_stack", True, inventory.installer.source.name)
    patches = inventory.value("kubeadm_patches")
    found["kubeadm_patches"] = Setting(
        "kubeadm_patches", bool(patches.get("enabled") if isinstance(patches, dict) else patches)
    )
    return found


def _overrides(inventory: Inventory, plan: Plan, host: str, verifies: bool) -> dict[str, Setting | Unknown]:
    own = {name: inventory.get(name, host) for name in PER_HOST}
    own["etcd_deployment_type"] = _etcd_type(inventory, host)
    own = {name: setting for name, setting in own.items() if setting != plan.settings[name]}
    stated = inventory.given(host).keys() & {"kube_override_hostname", *(OF_NODES if verifies else ())}
    return {**own, **{name: inventory.get(name, host) for name in sorted(stated)}}


def _brings_checksums(inventory: Inventory) -> bool:
    return bool({"kubelet_checksums", "kubelet_binary_checksum"} & inventory.given(inventory.first).keys())


def _installable(inventory: Inventory) -> tuple[Version, ...] | None:
    source = inventory.installer.source
    if _brings_checksums(inventory):
        return None
    table = source.constants.get("kubelet_checksums") or source.defaults.get("kubelet_checksums")
    if not isinstance(table, dict):
        is_known = source.release and facts.release_doubt(source.release) is None
        return facts.installable(source.release) if source.release and is_known else None
    # Up to 2.27 it has checksums for versions that it refuses.
    lowest = None if inventory.value("ignore_assert_errors") else parse_version(inventory.value(LOWEST))
    return tuple(
        sorted(version for version in map(facts.version, table.get("amd64") or ()) if version >= (lowest or ()))
    )


def _unaddressed(inventory: Inventory, plan: Plan) -> tuple[str, ...]:
    """Workers name every API server in their local balancer, and API servers and etcd name every etcd member."""
    in_run, how = set(plan.in_run), facts.behaviour("facts_outside_limit", plan.release)
    if how == "gathered" or plan.release is None or plan.operation == "remove_node":
        return ()
    balanced = inventory.value("loadbalancer_apiserver_localhost", not inventory.value("loadbalancer_apiserver"))
    needed = list(plan.control_plane) if balanced and set(plan.kubelets) - set(plan.control_plane) else []
    if in_run & {*plan.control_plane, *plan.etcd} and not plan.stacks_etcd:
        needed += plan.etcd
    missing = [host for host in dict.fromkeys(needed) if host not in in_run and host not in plan.lost]
    if how == "first_only":
        return tuple(
            it for it in missing if it != inventory.first and not {"ip", "access_ip"} & inventory.given(it).keys()
        )
    if missing and not inventory.value("ignore_assert_errors"):
        outside = (host for host in inventory.installer.run.group("k8s_cluster") if host not in in_run)
        if any("ansible_default_ipv4" not in inventory.given(host) for host in outside):
            return ()
    sources = {"main_access_ip"} if how == "computed" else {"ip", "access_ip", "fallback_ip"}
    return tuple(host for host in missing if not sources & inventory.given(host).keys())


def _of_kubespray(installer: Kubespray, plan: Plan) -> Plan:
    inventory, name, tags = Inventory(installer), plan.operation, installer.operation.tags
    within = installer.run.hosts_within_limit()
    in_run = tuple(dict.fromkeys([*plan.in_run, *(it for it in plan.etcd if it in within and it not in plan.lost)]))
    names = [*PER_HOST, *SHARED, *facts.data("settings")["fixed"]]
    names += [it for switches in facts.data("settings")["switched_flags"].values() for it in switches]
    settings = {it: inventory.get(it) for it in names if it != "kube_override_hostname"}
    plan = replace(plan, kubespray=True, release=inventory.release, role_tag=installer.role_tags(name)[-1])
    plan = replace(plan, settings={**settings, **_derived(inventory)})
    installs = name in INSTALLING
    upgrades = name == "upgrade" or (installs and inventory.value("upgrade_cluster_setup"))
    selected = any(map(tags.select, installer.role_tags(name)))
    workers = set(installer.run.group("kube_node"))
    nodes = tuple(it for it in plan.in_run if installs or (name == "scale" and it in workers))
    drained = plan.drained
    if name == "upgrade":
        nodes, drained = tuple(filter(installer.upgrades, nodes)), tuple(filter(installer.upgrades, drained))
    verifies = installer.operation.name == "verify"
    overrides = {host: _overrides(inventory, plan, host, verifies) for host in (*in_run, *installer.operation.removed)}
    plan = replace(
        plan,
        in_run=in_run,
        nodes=tuple(installer.run.group("k8s_cluster")),
        rebuilt=tuple(it for it in plan.control_plane if it in in_run) if upgrades and selected else (),
        kubelets=nodes if tags.select("node", "kubelet") else (),
        drained=drained if tags.select("pre-upgrade" if name == "upgrade" else "pre-remove") else (),
        from_inventory=releases.facts("behaviour", plan.release or releases.newest())["upgrade_applies_inventory"],
        overrides={host: own for host, own in overrides.items() if own},
        flags=tuple(flag for host in plan.control_plane if host in in_run for flag in wanted_flags(inventory, host)),
        installable=_installable(inventory),
        brings_checksums=_brings_checksums(inventory),
        from_checkout=installer.source.checkout is not None,
        addresses={
            host: tuple(
                str(inventory.installer.resolver.value(host, it, ""))
                for it in ("ip", "access_ip", "ansible_host")
                if it in inventory.given(host)
            )
            for host in (*plan.control_plane, *plan.etcd)
        },
    )
    return replace(plan, unaddressed=_unaddressed(inventory, plan))


def _collect(collector: Collector) -> Plan | str:
    """A text says why there is nothing to judge."""
    installer, operation, name = collector.installer, collector.installer.operation, operation_of(collector)
    if operation.installer == "openshift3":
        return NOT_ON_OPENSHIFT
    lost = dict.fromkeys(
        [*collector.snapshot.lost, *(str(it).strip() for it in collector.settings["belay_lost_hosts"])]
    )
    nodes = tuple(host for host in operation.nodes if host not in lost)
    drained = {"upgrade": nodes, "remove_node": tuple(it for it in operation.removed if it not in lost)}
    plan = Plan(
        name,
        target=target_of(collector),
        control_plane=tuple(installer.control_plane),
        etcd=tuple(installer.etcd),
        lost=tuple(lost),
        in_run=nodes,
        drained=drained.get(name, ()),
        rehearsed=bool(command_line_option("check")),
    )
    if isinstance(installer, Kubespray):
        return _of_kubespray(installer, plan)
    if name != "upgrade":
        return plan
    rebuilt = tuple(host for host in plan.control_plane if host in nodes)
    return replace(plan, assumed=collector.settings["belay_kube_version"] is None, rebuilt=rebuilt, kubelets=nodes)


PLAN: Section[Plan | str] = Section("upgrade_plan", _collect)
