"""Parts of a run, as an installer predicts them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .._base.errors import Unknown
from .._base.versions import Version
from .._kube.address_filter import AddressFilter, Peer
from .._kube.approver.rules import ApproverRules
from .._kube.documents import Invalid, split_list
from .._kube.flags import spell_flag, value_parts
from .._kube.names import GATES, PLUGINS
from .._kube.static_pod import APISERVER


@dataclass(frozen=True)
class KubeletFilter:
    filter: AddressFilter
    # Where the list comes from.
    origin: str
    # Those that all hosts share, and the others.
    peers: tuple[Peer, ...]
    own: tuple[Peer, ...]
    planned: bool = True


@dataclass(frozen=True)
class KubeletFilters:
    hosts: dict[str, KubeletFilter]
    # The addresses of all nodes, where they call each other's kubelets.
    scrapers: tuple[str, ...] = ()
    # A template for the addresses that could not be read, where the release has one.
    for_the_unknown: str = ""
    gaps: tuple[Unknown, ...] = ()


@dataclass(frozen=True)
class AddOn:
    name: str
    namespace: str
    needs: str | None
    because: str = ""
    then: str = ""
    labels_namespace: bool = False


@dataclass(frozen=True)
class Approver:
    rules: ApproverRules | Unknown | Invalid
    # The inventory's values and chart, on Kubespray with the approver enabled.
    values: Mapping[str, Any] | None = None
    chart: Version | None = None
    # False for the one that is in the cluster, and that this run leaves as it is.
    from_this_run: bool = True


@dataclass(frozen=True)
class ServingPlan:
    """What the inventory says of the kubelets' serving certificates."""

    # By host: the Node of each that has serverTLSBootstrap.
    nodes: dict[str, str]
    # The hosts that the run joins if they have not joined yet.
    joining: frozenset[str] = frozenset()
    # As the inventory has it. It is `from_this_run` only if the run gets as far as installing it.
    approver: Approver | None = None
    # Why there is none.
    absence: str = ""
    approved_afterwards: bool = False
    dns_etchosts: str = ""
    # Whether the run puts those entries into CoreDNS.
    writes_dns: bool = False


@dataclass(frozen=True)
class CertificateRedeploy:
    """openshift-ansible's certificate plays. The first master is the CA host."""

    # Which of the facts in its release data hold, and for each fact the first releases where it does.
    abilities: frozenset[str] = frozenset()
    first_with: Mapping[str, str] = field(default_factory=dict)
    # openshift_redeploy_openshift_ca and openshift_redeploy_service_signer
    finishes_roll: bool = False
    new_service_signer: bool = True
    # The days before an expiry in which the installer's own check stops it.
    expiry_window: float | None = None
    # A variable that decides what the plays do, and that cannot be resolved.
    unresolved: Unknown | None = None


@dataclass(frozen=True)
class CertificatePlan:
    # Names that the inventory wants in the API servers' certificates.
    names: tuple[str, ...] = ()
    # The hosts on which kubeadm renews the certificates, and on which the API server's is issued again for new names.
    renewed: tuple[str, ...] = ()
    named_anew: tuple[str, ...] = ()
    redeploy: CertificateRedeploy | None = None


@dataclass(frozen=True)
class RemovedVariable:
    """A variable that the release no longer reads. Its value is not kept, since some are passwords."""

    name: str
    since: str
    successor: str = ""
    # The successor's value, where it can be worked out.
    converted: Any = None
    # The group for which to set it.
    group: str = ""
    # Whether the successor says the same already.
    superseded: bool = False
    fatal: bool = False
    # The add-on that it asks for, and that is gone as a whole.
    add_on: str = ""


@dataclass(frozen=True)
class ReshapedVariable:
    name: str
    expected: str
    converted: Any
    fatal: bool


@dataclass(frozen=True)
class UnreadVariable:
    """A variable, or a file of them, that reaches no task."""

    name: str
    # The group whose hosts read it, or for which a file in group_vars was meant. Empty where a role's vars outrank it.
    group: str = ""
    # A host that has it. Empty for a file.
    set_for: str = ""


@dataclass(frozen=True)
class IgnoredVariables:
    removed: list[RemovedVariable | Unknown] = field(default_factory=list)
    reshaped: list[ReshapedVariable | Unknown] = field(default_factory=list)
    unread: list[UnreadVariable] = field(default_factory=list)


PLUGIN_FLAGS = ("enable-admission-plugins", "disable-admission-plugins")
# kubeadm may keep plugins and authorizers of its own.
_MERGED = ("authorization-mode", "enable-admission-plugins")
# Lists to which an extra argument may only add, since the installer can give the flag too.
_SHARED = """disable-admission-plugins etcd-servers etcd-servers-overrides feature-gates kubelet-preferred-address-types
    runtime-config service-account-key-file tls-cipher-suites tls-sni-cert-key""".split()
# Older releases of Kubespray add this to kube_feature_gates as they run.
_APPENDED = {"IPv6DualStack=true"}


@dataclass(frozen=True)
class WantedFlag:
    # In place of a variable, for a value that none sets.
    TEMPLATE: ClassVar[str] = "Kubespray's template"

    host: str
    component: str
    flag: str
    variable: str
    # True or False where only the flag's presence is known.
    value: str | bool
    # What Kubernetes does without the flag.
    unset: str | None = None
    # Where kubeadm is given the flag twice: the variable and the value that lose.
    overridden: tuple[str, str] | None = None

    def is_met(self, flags: Mapping[str, str]) -> bool:
        if isinstance(self.value, bool):
            return (self.flag in flags) == self.value
        actual = flags.get(self.flag, self.unset)
        if self.flag in _MERGED or (self.flag in _SHARED and self.variable.endswith("_extra_args")):
            return actual is not None and value_parts(self.value) <= value_parts(actual)
        return actual is not None and value_parts(self.value) - _APPENDED == value_parts(actual) - _APPENDED

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            return f"{self.variable} asks for {'' if self.value else 'no '}--{self.flag}"
        return f"{self.variable} asks for {spell_flag(self.flag, {self.flag: self.value})}"


@dataclass(frozen=True)
class NameSource:
    # variable, ConfigMap or file
    kind: str
    name: str
    subject: str
    # Why this run may get past it.
    deferred_reason: str = ""
    # Of a variable, where it may be printed.
    value: Any = None


@dataclass(frozen=True)
class ConfiguredNames:
    place: NameSource
    program: str
    # One of names.yml.
    table: str
    # Gates are Name=value.
    entries: tuple[str, ...]
    emulates: bool = False


@dataclass(frozen=True)
class PlannedNames:
    given: tuple[ConfiguredNames, ...]
    target: Version | Unknown
    how_known: str
    gaps: tuple[Unknown, ...] = ()


def names_in_flags(place: NameSource, program: str, flags: Mapping[str, str]) -> Iterator[ConfiguredNames]:
    yield ConfiguredNames(place, program, program, tuple(flags))
    gates = split_list(flags.get("feature-gates"))
    yield ConfiguredNames(place, program, GATES, gates, emulates="emulated-version" in flags)
    if program == APISERVER:
        plugins = split_list(",".join(flags.get(name, "") for name in PLUGIN_FLAGS))
        yield ConfiguredNames(place, program, PLUGINS, plugins)
