"""The certificates that one host presents, and the CA bundles with which it verifies others."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from .._kube.x509.certificates import Pem

# Stands for a host, and holds what is kept in the API: cluster-info and serving Secrets.
CLUSTER = "the cluster"
CLUSTER_INFO = "the ConfigMap kube-public/cluster-info"


class CertificateRole(enum.Enum):
    """Who presents a certificate. Each value is the subject of a sentence."""

    API = "the API server"
    API_TO_KUBELET = "the API server's client for kubelets"
    API_TO_ETCD = "the API server's client for etcd"
    FRONT_PROXY = "the front proxy"
    KUBELET = "the kubelet's server"
    KUBELET_TO_API = "the kubelet"
    ETCD = "etcd"
    ETCD_PEER = "an etcd peer"
    SIGNER = "the cluster's signer"
    SERVICE_SIGNER = "the service signer"
    SECRET = "a serving Secret"
    KUBECONFIG = "a kubeconfig"
    OTHER = "another program"


class BundlePurpose(enum.Enum):
    """Who verifies whom with a CA bundle. Each value is the subject of a sentence."""

    API_CLIENTS = "the API server"
    KUBELETS = "the API server, as a client of kubelets,"
    ETCD = "the API server, as a client of etcd,"
    FRONT_PROXY = "an extension API server"
    KUBELET_CLIENTS = "the kubelet's server"
    ETCD_CLIENTS = "etcd"
    ETCD_PEERS = "another etcd peer"
    PODS = "a pod"


@dataclass(frozen=True)
class KeyPair:
    role: CertificateRole
    certificate: str
    key: str
    # For a server's further certificates: the names that choose this one. Without any, its own.
    sni: tuple[str, ...] | None = None
    # The kubelet renews it by itself.
    rotates: bool = False
    # The kubelet signed it itself. Nothing minds it, unless the API server verifies kubelets.
    self_made: bool = False
    # Not in use at present, so a fault in it is only a risk.
    dormant: bool = False


@dataclass(frozen=True)
class Kubeconfig:
    path: str
    server: str = ""
    # The name that the server's certificate must have.
    name: str = ""
    # None if it verifies nothing, or by the system's roots.
    authorities: str | None = None
    pair: KeyPair | None = None
    dormant: bool = False


@dataclass(frozen=True)
class KubeletCredentials:
    kubeconfig: str
    bootstrap: str
    cert_dir: str
    # Its --node-ip.
    address: str = ""

    def current(self, kind: str) -> str:
        return f"{self.cert_dir}/kubelet-{kind}-current.pem"


@dataclass(frozen=True)
class HostTrust:
    name: str
    clock: float
    hostname: str = ""
    files: dict[str, Pem] = field(default_factory=dict)
    pairs: tuple[KeyPair, ...] = ()
    bundles: dict[BundlePurpose, str] = field(default_factory=dict)
    kubeconfigs: tuple[Kubeconfig, ...] = ()
    # Where its servers are reached, and for API_TO_ETCD which it calls.
    urls: dict[CertificateRole, tuple[str, ...]] = field(default_factory=dict)
    # By the path of a pair's certificate, the entry of `files` with what its server presents.
    served: dict[str, str] = field(default_factory=dict)
    kubelet: KubeletCredentials | None = None
    # The address of the Service `kubernetes`.
    service_address: str = ""
    calls_kubelets_by_address: bool = False
    proxy_names: tuple[str, ...] = ()
    # The files of the keys that sign service-account tokens, and of those that verify them.
    token_signers: tuple[str, ...] = ()
    token_verifiers: tuple[str, ...] = ()
    # The marks of a repair that has not ended, and the id and phase in the journal of a change, by path.
    unfinished: dict[str, dict[str, object]] = field(default_factory=dict)

    def pair(self, role: CertificateRole) -> KeyPair | None:
        return next((pair for pair in self.pairs if pair.role is role and pair.sni is None), None)

    def kubeconfig(self, path: str) -> Kubeconfig | None:
        return next((config for config in self.kubeconfigs if config.path == path), None)

    def pem(self, path: str | None) -> Pem:
        return self.files.get(path or "", Pem(problem="does not exist", absent=True))

    @property
    def all_pairs(self) -> list[KeyPair]:
        pairs = [*self.pairs, *(config.pair for config in self.kubeconfigs if config.pair)]
        return list({pair.certificate: pair for pair in reversed(pairs)}.values())[::-1]

    @property
    def is_master(self) -> bool:
        return self.pair(CertificateRole.API) is not None

    def has_wrong_key(self, pair: KeyPair) -> bool:
        leaf, key = self.pem(pair.certificate).leaf, next(iter(self.pem(pair.key).keys), "")
        return bool(leaf and leaf.key and key and leaf.key != key)

    def with_files(self, files: dict[str, Pem]) -> HostTrust:
        return replace(self, files={**self.files, **files})

    def trusting(self, kubeconfig: str, bundle: Pem) -> HostTrust:
        """Return the host as it would be with this bundle embedded in that kubeconfig."""
        path = embedded(kubeconfig, "certificate-authority")
        changed = tuple(replace(own, authorities=path) if own.path == kubeconfig else own for own in self.kubeconfigs)
        return replace(self.with_files({path: bundle}), kubeconfigs=changed)


def embedded(kubeconfig: str, name: str) -> str:
    return f"{kubeconfig} ({name}-data)"


def file_of(path: str) -> str:
    """Return the kubeconfig in which something is embedded, or any other path as it is."""
    return path.rpartition(" (")[0] if path.endswith("-data)") else path


def endpoint(url: str) -> tuple[str, int]:
    """Return a URL's host and port. What is no URL gives an empty host."""
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        return parts.hostname or "", parts.port or 443
    except ValueError:
        return "", 0
