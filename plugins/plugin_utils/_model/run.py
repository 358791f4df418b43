"""What will be done to each host, or has just been done."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._base.crashes import isolated
from .._base.errors import Undecided, Unknown, attempted
from .._base.text import unique
from .._base.versions import Version
from .._kube.kubeadm_config import KubeadmConfig
from .._kube.pod_security import PodSecurityConfig
from .._kube.static_pod import StaticPod
from .advice import Advice
from .answers import Question, question
from .checkout import Checkout
from .cluster import Cluster
from .controller import ControllerFault
from .encryption import PredictedEncryption
from .finding import NotApplicable
from .history import FinishedMigration
from .needs import HostNeeds
from .operation import INSTALLING, JOINING, Operation, Tags
from .planned import AddOn, CertificatePlan, IgnoredVariables, KubeletFilters, PlannedNames, ServingPlan, WantedFlag
from .rehearsal import IdleVariables, Rehearsal
from .steps import RunOrder
from .traffic import Traffic
from .variables import Variables

NAME_THE_RELEASE = "Set belay_kubespray_dir or belay_kubespray_version."
# By the path of the kubelet, as packages and as tarballs place it.
KUBELET_VERSIONS = {
    path: question("version", path, "--version") for path in ("/usr/bin/kubelet", "/usr/local/bin/kubelet")
}


@dataclass(frozen=True)
class GuardOptions:
    """The operator's settings that change what a check reports."""

    # belay_checks. A symptom is left to its cause only if that is reported.
    patterns: tuple[str, ...] = ("*",)
    certificate_warning_days: float = 30
    sends_dry_runs: bool = True
    sends_probes: bool = True
    starts_canaries: bool = False
    advisory_folders: tuple[str, ...] = ()


class Run:
    """An installer answers these questions, and nothing else knows which installer it is.

    This base class stands for a playbook whose tasks are not known. Each answer is worked out when it is first needed,
    and raises Undecided where it rests on a variable that cannot be resolved.
    """

    # Whether the installer's tasks, variables and tags are known, so that `fact` and `variables` have something to say.
    tasks_are_known = False
    variables = Variables()
    advice = Advice()
    release: Version | None = None
    # Why the bundled data may not speak for the release: for its steps, and for its defaults.
    doubt: Unknown | None = None
    defaults_doubt: Unknown | None = None
    # Whether the installer's own files were read, and not only what is bundled about them.
    reads_checkout = False
    checkout: Checkout | None = None
    # Whether nobody named the target, so that it is taken to be the next minor.
    target_is_assumed = False
    # Whether an upgrade builds the static pods from the inventory, and not from the ConfigMap kubeadm-config.
    builds_from_inventory = False
    # Whether the operation scale may join a control-plane host.
    scale_joins_control_plane = True
    # Whether each control-plane host without an API server joins from kubeadm-config, with nothing written for it.
    joins_from_config_map = False
    # The tag that selects the work on the control plane, where the installer has one, and whether --tags let it run.
    control_plane_tag = ""
    selects_control_plane = True

    def __init__(
        self,
        operation: Operation,
        cluster: Cluster,
        control_plane: Sequence[str] = (),
        etcd: Sequence[str] = (),
        options: GuardOptions = GuardOptions(),
    ) -> None:
        self.operation, self.cluster, self.options = operation, cluster, options
        # In the inventory's order, with the lost ones.
        self.control_plane, self.etcd = tuple(control_plane), tuple(etcd)
        # The operation whose result is judged. In verify it is the one that has run, and empty if that is not known.
        self.purpose = operation.after if operation.name == "verify" else operation.name
        self.lost = tuple(unique([*cluster.lost, *operation.lost]))

    def fact(self, name: str) -> Any:
        """Return what is bundled about the release, or else the newest. Ask only where `tasks_are_known`."""
        raise NotImplementedError(name)

    def doubt_about(self, subject: str) -> Unknown | None:
        """Return `doubt`, unless the installer's own tasks have settled the subject: "flags" or "order"."""
        return self.doubt

    def require_release(self) -> Version:
        if self.release is None:
            raise Undecided(f"it depends on the release. {NAME_THE_RELEASE}", "Kubespray")
        return self.release

    @property
    def inventory(self) -> Variables:
        """Return the operator's variables, also where it is not known what the installer's tasks make of them."""
        return self.variables

    def previous_release(self) -> Version | None:
        """Return the release that has most likely installed what runs now."""
        return None

    def has_entry(self, entry: Mapping[str, Any]) -> bool:
        """Tell whether an entry of such a table is for this release, and for the Kubernetes that it installs."""
        return False

    # The hosts.

    @functools.cached_property
    def hosts(self) -> tuple[str, ...]:
        """Return the hosts that the run visits."""
        return tuple(host for host in self.operation.nodes if host not in self.lost)

    @property
    def all_nodes(self) -> Sequence[str]:
        """Return the hosts that are meant to be nodes, outside --limit too."""
        return self.operation.nodes

    @functools.cached_property
    def rebuilt(self) -> tuple[str, ...]:
        """Return the hosts whose static pods an upgrade writes anew."""
        return tuple(host for host in self.control_plane if host in self.hosts and self.purpose == "upgrade")

    @functools.cached_property
    def kubelets(self) -> tuple[str, ...]:
        """Return the hosts whose kubelet is installed."""
        return self.hosts if self.purpose == "upgrade" else ()

    @functools.cached_property
    def configured_kubelets(self) -> tuple[str, ...]:
        """Return the hosts whose kubelet the coming run configures from the inventory."""
        return ()

    @functools.cached_property
    def drained(self) -> tuple[str, ...]:
        if self.purpose == "remove_node":
            return tuple(host for host in self.operation.removed if host not in self.lost)
        return self.hosts if self.purpose == "upgrade" else ()

    @property
    def evicts_pods(self) -> bool:
        """Tell whether an upgrade's drains evict pods, and do not only cordon."""
        return self.operation.name == "upgrade"

    def node_name(self, host: str) -> str:
        """Return the name under which a host's kubelet will register."""
        return host.lower()

    def addresses_of(self, host: str) -> tuple[str, ...]:
        """Return the addresses that the inventory gives a host."""
        return ()

    def kubelet_addresses(self, host: str) -> tuple[str, ...]:
        """Return the addresses that a host's kubelet will have, or none if one of them is not known."""
        return ()

    def hosts_needing_routes(self, hosts: Sequence[str]) -> list[str]:
        """Return those of these hosts whose default routes decide something."""
        return []

    def hosts_without_address(self) -> list[str]:
        """Return the hosts outside --limit whose address the run will miss, where the installer does not say so."""
        return []

    @functools.cached_property
    def needs(self) -> Mapping[str, HostNeeds]:
        """Return what the run needs of each machine that it works on, or has just worked on."""
        hosts = () if self.purpose in ("remove_node", "reset") else self.hosts
        return {host: self.needs_of(host) for host in hosts if host not in self.operation.expendable}

    @functools.cached_property
    def _joins(self) -> dict[str, bool | Unknown]:
        if self.operation.name not in JOINING or self.cluster.is_first_install:
            return {}
        return {host: attempted(lambda own: own.joins, needs) for host, needs in self.needs.items()}

    @property
    def joining(self) -> list[str]:
        """Return the hosts that the coming run is known to add to a cluster that exists."""
        return [host for host, joins in self._joins.items() if joins is True]

    @property
    def adds_unlisted_hosts(self) -> bool:
        """Tell whether hosts join whatever the inventory shows, as with an operator's own playbook for that."""
        return self.operation.name == "scale" and not self.tasks_are_known

    @property
    def may_join(self) -> bool:
        """Tell whether a host may join. One that could not be read may."""
        return self.adds_unlisted_hosts or any(joins is not False for joins in self._joins.values())

    def needs_of(self, host: str) -> HostNeeds:
        return HostNeeds(self, host)

    def uses_admin_conf(self, host: str) -> bool:
        visits = host not in self.operation.outside_limit and self.operation.tags.only == Tags().only
        return visits and self.operation.name == "upgrade"

    # Versions.

    @functools.cached_property
    def target(self) -> Version | Unknown | None:
        """Return the version of Kubernetes that the run installs, or None if it brings none of its own."""
        return None

    def target_of(self, host: str) -> Version | None:
        return None if isinstance(self.target, Unknown) else self.target

    def target_evidence(self) -> list[str]:
        """Say where the target comes from."""
        return []

    def describe_target(self) -> str | None:
        return str(self.target) if isinstance(self.target, Version) else None

    @functools.cached_property
    def installable(self) -> tuple[Version, ...] | Unknown | None:
        """Return the versions of Kubernetes that the installer has checksums for. None if it needs none of its own."""
        return None

    def api_server_version(self) -> Version | None:
        """Return the version of the API servers that will read their configuration next."""
        return self.cluster.oldest_version

    # The control plane.

    @property
    def configures_control_plane(self) -> bool:
        """Tell whether the coming run writes kubeadm's configuration from the inventory."""
        return False

    @property
    def applies_configuration(self) -> bool:
        """Tell whether it also builds a static pod from what it writes."""
        return False

    @functools.cached_property
    def flags(self) -> tuple[WantedFlag | Unknown, ...]:
        """Return the flags that the operator's variables ask for."""
        return ()

    def flags_of(self, host: str, program: str) -> list[WantedFlag]:
        wanted = (flag for flag in self.flags if isinstance(flag, WantedFlag))
        return [flag for flag in wanted if (flag.host, flag.component) == (host, program)]

    def written_flags(self, host: str, program: str) -> Mapping[str, str] | None:
        """Return all the flags that the run gives kubeadm for a program, where its own template has told."""
        return None

    def extra_api_server_flag(self, name: str) -> str | None:
        """Return the value that the operator's extra arguments give a flag, if that is the one that takes effect."""
        return None

    def planned_api_server(self) -> StaticPod | None:
        """Return the flags and mounts that the operator's variables add to API servers that are built anew."""
        return None

    @property
    def ignored_preflight_errors(self) -> list[str]:
        """Return the checks whose failure kubeadm is told to ignore."""
        return []

    def ignores_preflight_error(self, check: str) -> bool:
        return bool({"all", check.lower()} & {name.lower() for name in self.ignored_preflight_errors})

    @property
    def has_patches(self) -> bool:
        """Tell whether the inventory has patches for the static pods, which may override any flag."""
        return False

    def api_endpoint(self) -> tuple[str, str]:
        """Return the host and the port in the kubeconfig of the first control-plane host, where tasks are known."""
        raise NotImplementedError

    @functools.cached_property
    def encryption(self) -> PredictedEncryption:
        predicted = isolated("predicting the control plane", self._predict_encryption)
        if not isinstance(predicted, Unknown):
            return predicted
        unknown: dict[str, Any] = dict.fromkeys(self.cluster.control_plane, predicted)
        return PredictedEncryption((unknown,), next_upgrade=unknown, requested_by_host=unknown)

    def _predict_encryption(self) -> PredictedEncryption:
        return PredictedEncryption(())

    def key_retirements(self) -> list[FinishedMigration]:
        """Return what the installer's files on the controller tell of earlier migrations."""
        return []

    def certificates(self) -> CertificatePlan:
        members = tuple(host for host in self.control_plane if host not in self.operation.outside_limit)
        return CertificatePlan(renewed=members if self.operation.name == "upgrade" else ())

    # etcd.

    @property
    def stacks_etcd(self) -> bool:
        """Tell whether etcd runs in static pods, which kubeadm looks after."""
        return any(host.etcd and host.etcd.deployment_type == "kubeadm" for host in self.cluster.read_hosts.values())

    @property
    def etcd_installed(self) -> list[str]:
        """Return the hosts on which the run installs etcd, and restarts it if anything changed."""
        if self.stacks_etcd:
            return list(self.rebuilt)
        installs = self.purpose in INSTALLING and self.operation.tags.select("etcd")
        return [host for host in self.etcd if installs and host in self.hosts]

    @property
    def etcd_joining(self) -> list[str]:
        """Return the hosts that the run makes members of etcd."""
        candidates, hosts = self.etcd_installed, self.cluster.read_hosts
        if self.stacks_etcd and self.purpose == "cluster":
            candidates = [host for host in self.control_plane if host in self.hosts]
        return [host for host in candidates if host in hosts and not hosts[host].etcd]

    def etcd_member_name(self, host: str) -> str | None:
        """Return the name of a host's member, for where the host cannot be asked."""
        return None

    def etcd_version(self) -> tuple[Version, list[str]]:
        """Return the version of etcd that the run installs, with the evidence."""
        raise NotApplicable("the run does not install etcd")

    # What the run writes. None stands for "what is there stays, as far as is known".

    def names(self) -> PlannedNames | None:
        return None

    def kubelet_filters(self) -> KubeletFilters | None:
        return None

    def pod_security(self) -> PodSecurityConfig | None:
        return None

    def add_ons(self) -> list[AddOn]:
        return []

    def helm_charts(self) -> list[str]:
        """Name what the run installs with Helm."""
        return []

    @functools.cached_property
    def serving(self) -> ServingPlan | None:
        return None

    def node_taints(self) -> dict[str, tuple[str, ...] | Unknown]:
        """Return the taints that the inventory gives each host of the run, as they are written there."""
        return {}

    @functools.cached_property
    def order(self) -> RunOrder:
        raise NotApplicable("only Kubespray's steps are known; give others to belay.k8s.taint_order_check")

    @functools.cached_property
    def ignored_variables(self) -> IgnoredVariables:
        raise NotApplicable("only Kubespray's variables are known")

    @functools.cached_property
    def traffic(self) -> Traffic:
        return Traffic()

    # The installer's own tasks.

    def questions(self) -> Mapping[str, Sequence[Question]]:
        """Return, by host, what the tasks ask. Tasks that are not known are taken to use the kubelet that is there."""
        installs = self.operation.name in ("cluster", "scale", "upgrade") and not self.cluster.is_openshift
        return dict.fromkeys(self.hosts if installs else (), tuple(KUBELET_VERSIONS.values()))

    @property
    def rehearsal(self) -> Rehearsal:
        raise NotApplicable("only Kubespray's tasks are rehearsed")

    @property
    def rehearsal_if_any(self) -> Rehearsal | None:
        """Why there is none is for the installer checks to say."""
        try:
            return self.rehearsal
        except (NotApplicable, Undecided):
            return None

    def controller_faults(self) -> Sequence[ControllerFault]:
        """Return what the tasks cannot do on the controller."""
        raise NotApplicable("only Kubespray's tasks are rehearsed")

    @property
    def idle_variables(self) -> IdleVariables:
        raise NotApplicable("only Kubespray's variables are known")

    def earlier_defaults(self, name: str) -> Mapping[str, str]:
        """Return the other defaults that the installer has had for a variable, each with the last release with it."""
        return {}

    def cluster_name(self) -> str | None:
        stored = self.cluster.kubeadm_config
        return (stored.cluster_name or None) if isinstance(stored, KubeadmConfig) else None


def node_names(hosts: Iterable[str], cluster: Cluster, run: Run) -> dict[str, str]:
    """Return, for each of these hosts that has one, the name of its Node.

    A host is tried under the name that its kubelet has, the one that it would be given, and its own: first whole, then
    with a domain on one side only, and last as an address.
    """
    nodes = cluster.nodes if isinstance(cluster.nodes, dict) else {}
    by_short_name = {_short(name): name for name in nodes}
    by_address = {address: name for name, node in nodes.items() for address in node.addresses()}
    found = {}
    for host in hosts:
        names, read = [host.lower()], cluster.read_hosts.get(host)
        if read and read.kubelet.joined:  # A new host may be a clone of a member, and still have its name.
            names.insert(0, read.node_name)
        if not any(name in nodes for name in names) and (host in run.all_nodes or host in run.operation.removed):
            planned = attempted(run.node_name, host)
            if isinstance(planned, str):
                names.append(planned)
        candidates = [
            *(name for name in names if name in nodes),
            *(by_short_name[name] for name in names if name in by_short_name),
            *(_short(name) for name in names if _short(name) in nodes),
            *(by_address[name] for name in names if name in by_address),
        ]
        if candidates:
            found[host] = candidates[0]
    return found


def _short(name: str) -> str:
    return name if name.replace(".", "").isdigit() else name.partition(".")[0]
