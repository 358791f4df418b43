"""What Kubespray's playbooks do to each host, going by the inventory, the tags and the release."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from ..._ansible.ansible_private import AnsibleRun
from ..._ansible.credentials_file import retirements_beside
from ..._base.errors import Undecided, Unknown, attempted, known
from ..._base.text import unique
from ..._base.versions import Version, parse_version, within
from ..._kube.addresses import address_in, normal_name
from ..._kube.documents import split_list
from ..._kube.encryption.keyring import Keyring
from ..._kube.pod_security import PodSecurityConfig
from ..._kube.static_pod import APISERVER, StaticPod, kubeadm_api_server
from ..._model.answers import Question
from ..._model.controller import ControllerFault
from ..._model.encryption import PredictedEncryption
from ..._model.finding import NotApplicable
from ..._model.history import FinishedMigration
from ..._model.needs import HostNeeds
from ..._model.operation import INSTALLING, Tags
from ..._model.planned import (
    AddOn,
    CertificatePlan,
    IgnoredVariables,
    KubeletFilters,
    PlannedNames,
    ServingPlan,
    WantedFlag,
)
from ..._model.rehearsal import IdleVariables, Rehearsal
from ..._model.run import NAME_THE_RELEASE, Run
from ..._model.steps import RunOrder
from ..._model.traffic import Traffic
from ..._model.variables import is_on
from ..checkout import CheckoutOnDisk
from . import moved_defaults, releases
from .add_ons import planned_add_ons, planned_charts, serving_plan, written_pod_security
from .addresses import FilterPlanner, HostAddresses, filtered_hosts, host_addresses
from .advice import KubesprayAdvice
from .balancer import balancer_endpoint
from .controller import controller_faults
from .encryption_role import ControlPlaneRole, EncryptionPrediction, credentials_file_of, failed_joins, read_encryption
from .flags import own_flag, planned_names, wanted_flags
from .ignored_variables import find_ignored
from .needs import KubesprayNeeds
from .order import KubesprayOrder
from .order_settings import node_taints_of, order_matters, read_order_settings
from .rehearsed import Rehearsed
from .rehearsing import KubesprayRehearsal
from .source import KubespraySource
from .traffic import KubesprayTraffic
from .variables import KubesprayVariables

TAGS_UNKNOWN = Unknown(f"what --tags selects depends on the release. {NAME_THE_RELEASE}")


class KubesprayRun(Run):
    tasks_are_known = True
    scale_joins_control_plane = False
    variables: KubesprayVariables

    def of_inventory(
        self,
        ansible: AnsibleRun,
        source: KubespraySource,
        variables: KubesprayVariables,
        keyring: Keyring,
        rehearsal: KubesprayRehearsal,
    ) -> KubesprayRun:
        self._rehearsal = rehearsal
        self.rehearsed = variables.rehearsed = Rehearsed(rehearsal.so_far(self.cluster), self.operation.name)
        self._ansible, self._source, self.variables, self._keyring = ansible, source, variables, keyring
        self.release, self.reads_checkout = source.release, source.checkout is not None
        self.checkout = CheckoutOnDisk(source.checkout) if source.checkout else None
        self.advice = KubesprayAdvice(self)
        self.doubt = releases.doubt(source.release)
        self.defaults_doubt = None if source.checkout else self.doubt
        self.builds_from_inventory = self.fact("upgrade_applies_inventory")
        self.control_plane_tag = self._role_tags[-1]
        self.selects_control_plane = self.operation.tags.select(self.control_plane_tag)
        return self

    def fact(self, name: str) -> Any:
        own = self.rehearsed.facts
        return own[name] if name in own else releases.kubespray_fact(name, self.release)

    def doubt_about(self, subject: str) -> Unknown | None:
        if subject == "order":  # The pods of cloud controllers and of MetalLB are still known only as bundled.
            has_bundled_pods = self.variables.value_or("cloud_provider") or self.variables.value_or("metallb_enabled")
            return None if self.rehearsed.facts and not has_bundled_pods else self.doubt
        hosts = [host for host in self.control_plane if host in self.hosts]
        knows_use = not self.rebuilt or "upgrade_applies_inventory" in self.rehearsed.facts
        return None if hosts and all(map(self.rehearsed.flags, hosts)) and knows_use else self.doubt

    def previous_release(self) -> Version | None:
        running = self.cluster.oldest_version
        return releases.release_with_kubernetes(running) if running else None

    def has_entry(self, entry: Mapping[str, Any]) -> bool:
        if "releases" in entry and not within(self.require_release(), entry["releases"]):
            return False
        return "kubernetes" not in entry or within(known(self.target), entry["kubernetes"])

    # The hosts.

    @cached_property
    def _workers(self) -> set[str]:
        return set(self._ansible.group("kube_node"))

    @cached_property
    def _staying(self) -> list[str]:
        """Return the hosts that are meant to be nodes after the run, the control plane first."""
        gone = {*self.lost, *self.operation.removed}
        return [host for host in unique([*self.control_plane, *self.all_nodes]) if host not in gone]

    @cached_property
    def _visited_nodes(self) -> tuple[str, ...]:
        """Return the hosts on which the playbook runs the roles of a node."""
        nodes = [host for host in self.operation.nodes if host not in self.lost]
        if self.purpose == "upgrade":  # Its plays name these three groups, and pass over the rest of k8s_cluster.
            upgraded = {*self.control_plane, *self._workers, *self._ansible.group("calico_rr")}
            return tuple(host for host in nodes if host in upgraded)
        if self.purpose == "scale":
            return tuple(host for host in nodes if host in self._workers)
        return tuple(nodes) if self.purpose in INSTALLING else ()

    @cached_property
    def hosts(self) -> tuple[str, ...]:
        within_limit = self._ansible.hosts_within_limit()
        hosts = unique([*self.operation.nodes, *(host for host in self.etcd if host in within_limit)])
        return tuple(host for host in hosts if host not in self.lost)

    @cached_property
    def all_nodes(self) -> Sequence[str]:
        return self._ansible.group("k8s_cluster")

    @cached_property
    def rebuilt(self) -> tuple[str, ...]:
        is_asked_to = self.purpose in INSTALLING and self.variables.value_or("upgrade_cluster_setup")
        if (self.purpose == "upgrade" or is_asked_to) and any(map(self.operation.tags.select, self._role_tags)):
            return tuple(host for host in self.control_plane if host in self.hosts)
        return ()

    @cached_property
    def kubelets(self) -> tuple[str, ...]:
        return self._visited_nodes if self.operation.tags.select("node", "kubelet") else ()

    @cached_property
    def configured_kubelets(self) -> tuple[str, ...]:
        operation = self.operation
        if operation.name == "verify" or not operation.tags.select("node", "kubelet", "kubeadm"):
            return ()
        return tuple(host for host in self._visited_nodes if host not in operation.removed)

    @cached_property
    def drained(self) -> tuple[str, ...]:
        if self.purpose == "upgrade":
            return self._visited_nodes if self.operation.tags.select("pre-upgrade") else ()
        return super().drained if self.operation.tags.select("pre-remove") else ()

    @property
    def evicts_pods(self) -> bool:
        return super().evicts_pods and bool(self.variables.value_or("drain_nodes", True))

    def node_name(self, host: str) -> str:
        return str(self.variables.stated("kube_override_hostname", host) or "").strip().lower() or host.lower()

    def addresses_of(self, host: str) -> tuple[str, ...]:
        names = [name for name in ("ip", "access_ip", "ansible_host") if self.variables.is_set(name, host)]
        return tuple(str(self.variables.value_or(name, "", host)) for name in names)

    def _addresses(self, host: str) -> HostAddresses:
        return host_addresses(self, host, partial(self.variables.value_or, host=host))

    def kubelet_addresses(self, host: str) -> tuple[str, ...]:
        stated = attempted(self.variables.stated, "kubelet_address", host)
        given = () if isinstance(stated, Unknown) else tuple(filter(None, map(address_in, split_list(stated))))
        own = self._addresses(host).own
        return given or (tuple(filter(None, map(address_in, own))) if all(own) else ())

    def hosts_needing_routes(self, hosts: Sequence[str]) -> list[str]:
        if any(map(self.variables.refers_to_routes, hosts)):
            return list(hosts)
        filtered, serving = attempted(filtered_hosts, self), attempted(lambda: self.serving)
        has_filter = not isinstance(filtered, Unknown) and bool(filtered)
        judged: Mapping[str, str] = {}
        # A cluster that exists may have an approver that the inventory does not name.
        if isinstance(serving, ServingPlan) and (serving.approver or not self.cluster.is_first_install):
            judged = serving.nodes
        return [host for host in hosts if (has_filter or host in judged) and self._addresses(host).need_routes]

    def hosts_without_address(self) -> list[str]:
        # Workers name every API server in their local balancer, and API servers and etcd name every etcd member.
        variables, in_run, source = self.variables, set(self.hosts), self.fact("facts_outside_limit")
        if source == "gathered" or self.release is None or self.purpose == "remove_node":
            return []
        needed: list[str] = []
        if variables.value_or("loadbalancer_apiserver_localhost") and set(self.kubelets) - set(self.control_plane):
            needed += self.control_plane
        if in_run & {*self.control_plane, *self.etcd} and not self.stacks_etcd:
            needed += self.etcd
        missing = [host for host in unique(needed) if host not in in_run and host not in self.lost]
        if source == "first_only":
            missing, sufficient = [host for host in missing if host != self.control_plane[0]], {"ip", "access_ip"}
        else:
            sufficient = {"main_access_ip"} if source == "computed" else {"ip", "access_ip", "fallback_ip"}
            outside = (host for host in self.all_nodes if host not in in_run)
            lacks_cache = missing and any(not variables.is_set("ansible_default_ipv4", host) for host in outside)
            if lacks_cache and not variables.value_or("ignore_assert_errors"):  # Kubespray stops for that by itself.
                return []
        return [host for host in missing if not sufficient & variables.given(host).keys()]

    def needs_of(self, host: str) -> HostNeeds:
        return KubesprayNeeds(self, host, is_visited=host in self._visited, is_node=host in self._nodes)

    @cached_property
    def _visited(self) -> set[str]:
        return {*self._visited_nodes, *self.etcd_installed}

    @cached_property
    def _nodes(self) -> set[str]:
        return set(self.all_nodes)

    def uses_admin_conf(self, host: str) -> bool:
        # Kubespray runs kubectl on the first member, whatever --limit says, and edits the file on each that it visits.
        operation = self.operation
        if host == self.control_plane[0]:
            return operation.name in ("cluster", "upgrade", "scale")
        visits = host not in operation.outside_limit and operation.tags.only == Tags().only
        return visits and operation.name in ("cluster", "upgrade")

    # Versions.

    @cached_property
    def target(self) -> Version | Unknown:
        variable = self.variables.variable("kube_version")
        if isinstance(variable, Unknown):
            return variable
        return parse_version(variable.value) or Unknown(f"{variable}, which is no version", "inventory")

    def target_of(self, host: str) -> Version | None:
        return parse_version(self.variables.value_or("kube_version", host=host))

    def target_evidence(self) -> list[str]:
        return [str(self.variables.variable("kube_version"))]

    @cached_property
    def installable(self) -> tuple[Version, ...] | Unknown | None:
        variables = self.variables
        if variables.is_set("kubelet_checksums") or variables.is_set("kubelet_binary_checksum"):
            return None
        checksums = variables.unevaluated().get("kubelet_checksums")
        if isinstance(checksums, dict):
            # Some releases have checksums for versions that they refuse.
            lowest = parse_version(variables.value_or("kube_version_min_required"))
            versions = sorted(filter(None, map(parse_version, checksums.get("amd64") or ())))
            takes_any = variables.value_or("ignore_assert_errors")
            return tuple(version for version in versions if takes_any or version >= (lowest or ()))
        if self.release is None:
            return Unknown("set belay_kubespray_dir or belay_kubespray_version")
        if self.doubt is not None:
            reason = f"its checksums are not known: {self.doubt.reason}. Set belay_kubespray_dir."
            return Unknown(reason, "kube_version")
        return releases.installable(self.release)

    def api_server_version(self) -> Version | None:
        return known(self.target) if self.applies_configuration else self.cluster.oldest_version

    # The control plane.

    @property
    def _role_tags(self) -> list[str]:
        """Return the control-plane role's tag. Without a release, each that it has had, the newest last."""
        if self.operation.tags.absent:  # upgrade-only-k8s.yml has kept the old one.
            return ["master"]
        name = "upgrade_tag" if self.purpose == "upgrade" else "cluster_tag"
        if self.release:
            return [self.fact(name)]
        return [releases.kubespray_fact(name, release) for release in (releases.oldest(), releases.newest())]

    @property
    def configures_control_plane(self) -> bool:
        operation = self.operation
        if operation.name not in INSTALLING or set(self.control_plane) <= set(operation.outside_limit):
            return False
        selected = set(map(operation.tags.select, self._role_tags))
        if len(selected) > 1:
            raise Undecided(TAGS_UNKNOWN.reason, "Kubespray")
        return selected.pop()

    @property
    def applies_configuration(self) -> bool:
        # cluster.yml writes kubeadm's configuration, but leaves the static pods of a running cluster as they are.
        if not self.configures_control_plane:
            return False
        if not self.cluster.installed or len(self.cluster.installed) < len(self.cluster.readable):
            return True
        upgrades = self.operation.name == "upgrade" or bool(self.variables.value("upgrade_cluster_setup"))
        return upgrades and self.builds_from_inventory

    @cached_property
    def flags(self) -> tuple[WantedFlag | Unknown, ...]:
        hosts = (host for host in self.control_plane if host in self.hosts)
        return tuple(flag for host in hosts for flag in wanted_flags(self.variables, self.release, host))

    def written_flags(self, host: str, program: str) -> Mapping[str, str] | None:
        written = self.rehearsed.flags(host)
        return written[program].pod.flags if written else None

    def extra_api_server_flag(self, name: str) -> str | None:
        variable = "kube_kubeadm_apiserver_extra_args"
        if name not in (extra := self.variables.mapping(variable)):
            return None
        wanted = WantedFlag(self.variables.first, APISERVER, name, variable, str(extra[name]))
        own = own_flag(self.variables, self.release, wanted)
        return None if own and own.wins else str(extra[name])

    def planned_api_server(self) -> StaticPod | None:
        if not self.applies_configuration:
            return None
        arguments = self.variables.mapping("kube_kubeadm_apiserver_extra_args")
        volumes, cert_dir = self.variables.value("apiserver_extra_volumes"), str(self.variables.value("kube_cert_dir"))
        return kubeadm_api_server(arguments, volumes, cert_dir, known(self.target))

    @property
    def ignored_preflight_errors(self) -> list[str]:
        given = self.variables.value_or("kubeadm_ignore_preflight_errors")
        return list(map(str, given)) if isinstance(given, list) else []

    @property
    def has_patches(self) -> bool:
        patches = self.variables.value_or("kubeadm_patches")
        return bool(patches.get("enabled") if isinstance(patches, dict) else patches)

    def api_endpoint(self) -> tuple[str, str]:
        variables = self.variables
        if balancer := balancer_endpoint(variables, self.require_release):
            return balancer
        address = str(variables.stated("kube_apiserver_bind_address") or "::")
        return "localhost" if address in ("::", "0.0.0.0") else address, str(variables.value("kube_apiserver_port"))

    def _predict_encryption(self) -> PredictedEncryption:
        removed = self.operation.removed
        members = {host: member for host, member in self.cluster.control_plane.items() if host not in removed}
        asked = {host: read_encryption(self.variables, host, self._keyring) for host in members}
        role = self._control_plane_role([host for host in members if host not in self.operation.outside_limit])
        if isinstance(role, Unknown):
            return PredictedEncryption((dict.fromkeys(members, role),), requested_by_host=asked)
        if role.installs and not self.variables.value_or("kube_external_ca_mode"):
            in_run = {host for batch in role.batches for host in batch}
            role = replace(role, resets=tuple(host for host in failed_joins(members) if host in in_run))
        predicted = EncryptionPrediction(role, members, asked, self.cluster.kubeadm_config).predict()
        return replace(predicted, changes_members=role.writes_file or role.installs)

    def _control_plane_role(self, hosts: list[str]) -> ControlPlaneRole | Unknown:
        name, tags, tag = self.operation.name, self.operation.tags, self.control_plane_tag
        if name not in INSTALLING or not hosts:
            return ControlPlaneRole(upgrade_applies_inventory=self.builds_from_inventory)
        if self.release is None and (tags.only != ("all",) or tags.skipped):
            return TAGS_UNKNOWN
        upgrades = name == "upgrade" or bool(self.variables.value_or("upgrade_cluster_setup", host=hosts[0]))
        return ControlPlaneRole(
            batches=tuple((host,) for host in hosts) if name == "upgrade" else (tuple(hosts),),
            reads_key=tags.select(tag, "kube-apiserver") if self.fact("apiserver_tag_reads_key") else tags.select(tag),
            writes_file=tags.select(tag, "kube-apiserver"),
            installs=tags.select(tag),
            upgrades=upgrades and tags.select(tag),
            upgrade_applies_inventory=self.builds_from_inventory,
        )

    def key_retirements(self) -> list[FinishedMigration]:
        credentials = credentials_file_of(self._ansible, self.variables, self.variables.first)
        return retirements_beside(credentials, Keyring()) if credentials else []

    def certificates(self) -> CertificatePlan:
        value = self.variables.value_or
        supplementary, balancer = value("supplementary_addresses_in_ssl_keys"), value("loadbalancer_apiserver")
        wanted = list(supplementary) if isinstance(supplementary, list) else []
        if balancer and isinstance(balancer, dict):
            wanted += [value("apiserver_loadbalancer_domain_name"), balancer.get("address")]
        names, hosts = tuple(unique(normal_name(name) for name in wanted if name)), super().certificates().renewed
        if attempted(lambda: self.configures_control_plane) is not True or value("kube_external_ca_mode"):
            return CertificatePlan(names)
        visited = tuple(host for host in self.control_plane if host not in self.operation.outside_limit)
        # kubeadm itself reads this one, so the text "false" of an INI file or of -e is false.
        renews = is_on(value("kubeadm_upgrade_auto_cert_renewal", True))
        return CertificatePlan(names, hosts if renews else (), visited)

    # etcd.

    @property
    def stacks_etcd(self) -> bool:
        return bool(self.variables.value_or("etcd_deployment_type") == "kubeadm")

    def etcd_member_name(self, host: str) -> str | None:
        # Kubespray numbers the members in the group's order.
        return f"etcd{self.etcd.index(host) + 1}" if host in self.etcd and not self.addresses_of(host) else None

    def etcd_version(self) -> tuple[Version, list[str]]:
        # Hosts that run only etcd do not see the variables of k8s_cluster, nor the other way round.
        host = "" if self.stacks_etcd or not self.etcd else self.etcd[0]
        variable, kubernetes = self.variables.variable("etcd_version", host), self.target_of(host)
        follows = isinstance(variable, Unknown) and kubernetes and not self.variables.is_set("etcd_version", host)
        if follows and isinstance(self.installable, tuple) and kubernetes not in self.installable:
            reason = f"etcd_version follows kube_version, and this release cannot install {kubernetes}"
            raise Undecided(reason, "inventory")
        version = parse_version(known(variable).value)
        if version is None:
            raise Undecided("etcd_version is not known", "inventory")
        return version, [str(variable)]

    # What the run writes.

    def names(self) -> PlannedNames:
        return planned_names(self, self._workers, self.target)

    def kubelet_filters(self) -> KubeletFilters:
        hosts = filtered_hosts(self)
        return FilterPlanner(self, self.variables).filters(hosts) if hosts else KubeletFilters({})

    def pod_security(self) -> PodSecurityConfig | None:
        return written_pod_security(self, self.target, self.rehearsed.pod_security(self.variables.first))

    def add_ons(self) -> list[AddOn]:
        return list(planned_add_ons(self))

    def helm_charts(self) -> list[str]:
        return list(planned_charts(self))

    @cached_property
    def serving(self) -> ServingPlan:
        return serving_plan(self, self._staying, self._ansible.playbooks)

    def node_taints(self) -> dict[str, tuple[str, ...] | Unknown]:
        in_run = set(self.hosts) if self.operation.name != "remove_node" else set()
        taints = {host: attempted(node_taints_of, self.variables, host) for host in self._staying if host in in_run}
        return {host: replace(own, subject=host) if isinstance(own, Unknown) else own for host, own in taints.items()}

    @cached_property
    def order(self) -> RunOrder:
        if self.operation.name == "remove_node":
            raise NotApplicable("the run installs nothing")
        if not order_matters(self):
            raise NotApplicable("the run waits for no pod that a taint can hold up")
        settings = read_order_settings(self, self._staying, self._ansible, self._source.checkout)
        return KubesprayOrder(self, replace(settings, facts=self.rehearsed.facts))

    @cached_property
    def ignored_variables(self) -> IgnoredVariables:
        hosts = unique([*self.control_plane, *self.etcd, *self.operation.nodes])
        return find_ignored(self.variables, hosts, self.release, self._ansible)

    @cached_property
    def traffic(self) -> Traffic:
        return KubesprayTraffic(self)

    # The installer's own tasks.

    def questions(self) -> Mapping[str, Sequence[Question]]:
        return self._rehearsal.questions(self.cluster)

    @property
    def rehearsal(self) -> Rehearsal:
        return self._rehearsal.of(self.cluster)

    def controller_faults(self) -> Sequence[ControllerFault]:
        return controller_faults(self.rehearsal, is_on(self.variables.value_or("ansible_become")))

    @property
    def idle_variables(self) -> IdleVariables:
        return self._rehearsal.idle_variables

    def earlier_defaults(self, name: str) -> Mapping[str, str]:
        return moved_defaults.other_defaults(name, self.release)

    def cluster_name(self) -> str | None:
        name = super().cluster_name() or self.variables.value_or("cluster_name")
        return None if name is None else str(name)
