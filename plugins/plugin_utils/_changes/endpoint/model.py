"""What the planner of a move knows: who names which endpoint, what the servers' certificates cover, and the goal."""

from __future__ import annotations

import enum
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._kube.endpoint import THIS_HOST, Endpoint


class Kind(enum.Enum):
    """What a holder is. The objects are moved in this order."""

    KUBELET = "a kubelet's kubeconfig"
    CONTROLLER = "the kubeconfig of the controller manager or the scheduler"
    ADMIN = "an administrator's kubeconfig that kubeadm wrote"
    KUBECONFIG = "any other kubeconfig"
    KUBEADM_FILE = "a configuration for kubeadm, or the kubeconfig that it joins with"
    KUBE_PROXY = "kube-proxy's ConfigMap"
    ADD_ON_CONFIG = "an add-on's ConfigMap"
    ADD_ON = "an add-on's workload"
    CLUSTER_INFO = "cluster-info"
    KUBEADM_CONFIG = "kubeadm-config"

    @property
    def is_the_installers(self) -> bool:
        """Tell whether it surely names this cluster. Any other holder may name another, or none."""
        return self not in (Kind.KUBECONFIG, Kind.KUBEADM_FILE, Kind.ADD_ON_CONFIG, Kind.ADD_ON)


class Reader(NamedTuple):
    """What reads a holder only when it starts: a program on a host, or else a workload as `Kind namespace/name`."""

    host: str
    name: str


@dataclass(frozen=True)
class Holder:
    """A file on a host, or an object in the API, with one endpoint that it names."""

    kind: Kind
    # Empty for an object.
    host: str
    # A path, or `Kind namespace/name`.
    name: str
    # None only for a kubeadm-config without controlPlaneEndpoint.
    endpoint: Endpoint | None
    readers: tuple[Reader, ...] = ()
    # False for an add-on's object, unless a pod with hostNetwork is known to read it.
    is_on_host_network: bool = True

    def __str__(self) -> str:
        return f"{self.host}:{self.name}" if self.host else self.name

    def can_use(self, endpoint: Endpoint) -> bool:
        return self.is_on_host_network or endpoint.host not in THIS_HOST


@dataclass(frozen=True)
class Server:
    # Its port on loopback, at its advertised address, and under its host's name.
    endpoints: frozenset[Endpoint]
    # Which of the target's names and addresses the certificate that it presents is valid for.
    covers: frozenset[str]
    # Why its certificate cannot be issued again, if that is so.
    obstacle: str = ""


class Pin(NamedTuple):
    """A line of /etc/hosts."""

    name: str
    address: str


@dataclass(frozen=True)
class Target:
    # For cluster-info and kubeadm-config, and so for hosts that join.
    cluster: Endpoint
    kube_proxy: Endpoint
    add_ons: Endpoint
    # For the kubeconfigs of each host.
    hosts: Mapping[str, Endpoint]
    pin: Pin | None = None
    # Whether a host without that line gets it. Otherwise only a line that is there is corrected.
    adds_pin: bool = False
    # Whether a client of a balancer on its own host was set apart on purpose. An inventory of Kubespray would say so.
    keeps_local_balancers: bool = False
    # No client calls these. But Kubespray would issue a certificate that lacks one again, without the old endpoint.
    other_names: tuple[str, ...] = ()

    @functools.cached_property
    def endpoints(self) -> frozenset[Endpoint]:
        return frozenset((self.cluster, self.kube_proxy, self.add_ons, *self.hosts.values()))

    def of(self, holder: Holder) -> Endpoint:
        if holder.kind in (Kind.CLUSTER_INFO, Kind.KUBEADM_CONFIG, Kind.KUBEADM_FILE):
            return self.cluster
        if holder.host:
            return self.hosts[holder.host]
        if holder.kind is Kind.KUBE_PROXY:
            return self.kube_proxy
        return self.add_ons if holder.can_use(self.add_ons) else self.cluster


class Route(NamedTuple):
    host: str
    endpoint: Endpoint


class Proof(NamedTuple):
    """What a host met when it called an endpoint."""

    # Empty if only this cluster's API servers answered, and did so every time.
    problem: str = ""
    # Whether each certificate was valid for the endpoint's name.
    is_covered: bool = True


@dataclass(frozen=True)
class Journal:
    id: str
    to: Endpoint
    # Once the holders have moved, nothing else tells what they named.
    old: frozenset[Endpoint] = frozenset()
    # The workloads whose pods must be replaced. Written before what they read, for a run that is killed in between.
    owed: frozenset[Reader] = frozenset()


@dataclass(frozen=True)
class Situation:
    # The hosts that have joined and are not lost, in the inventory's order.
    nodes: tuple[str, ...]
    servers: Mapping[str, Server]
    holders: tuple[Holder, ...]
    # By host: the addresses that /etc/hosts gives the name of the target's pin.
    pins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Each host or Node that is neither read nor lost, as a sentence.
    absent: tuple[str, ...] = ()
    # Whether a bootstrap token lacks its signature in cluster-info.
    is_unsigned: bool = False
    journal: Journal | None = None
    # The endpoints that finished moves have left.
    retired: frozenset[Endpoint] = frozenset()
    # The programs that must still be restarted. Each host keeps its own list, which it writes before their files.
    owed_on_hosts: frozenset[Reader] = frozenset()

    # A run that is killed forgets the rest.
    is_backed_up: bool = False
    proofs: Mapping[Route, Proof] = field(default_factory=dict)
    # The workloads, since the journal was written.
    restarted: frozenset[Reader] = frozenset()
    # Whether a worker has been moved. The first goes alone.
    has_tried_a_worker: bool = False

    @property
    def owed_workloads(self) -> frozenset[Reader]:
        return self.journal.owed - self.restarted if self.journal else frozenset()
