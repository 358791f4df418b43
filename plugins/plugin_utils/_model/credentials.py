"""All that a change of credentials must know of a host: its trust, every copy on its disk, and who reads which file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field

from .._kube.static_pod import APISERVER, StaticPod
from .._kube.x509.certificates import Pem
from .changes import ROTATION
from .trust import CertificateRole, HostTrust, KeyPair, endpoint, file_of

ETCD, ETCD_EVENTS = "etcd", "etcd-events"
CONTROLLER_MANAGER, SCHEDULER, KUBELET = "kube-controller-manager", "kube-scheduler", "kubelet"
# No program, but it too must be made anew from its files.
TRUST_STORE = "the system's trust store"
# Each needs those before it. Other static pods come before the kubelet, which starts them.
_ORDER = (ETCD, ETCD_EVENTS, APISERVER, CONTROLLER_MANAGER, SCHEDULER, None, KUBELET, TRUST_STORE)
# Where an unfinished rotation keeps the old key and the new, on the hosts that had the old.
KEPT_KEYS = f"{ROTATION.folder}/keys"


def in_restart_order(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names), key=lambda name: (_ORDER.index(name if name in _ORDER else None), name)))


def listening_url(etcd: StaticPod, kind: str) -> str:
    """Return where a member's own host reaches its `client` or `peer` port. It may advertise an address behind NAT."""
    flag = "advertise-client-urls" if kind == "client" else "initial-advertise-peer-urls"
    advertised, listening = (
        [url.strip() for url in etcd.flags.get(name, "").split(",")] for name in (flag, f"listen-{kind}-urls")
    )
    if any(endpoint(url)[0] in ("", "0.0.0.0", "::") for url in listening):
        return advertised[0]
    return next((url for url in advertised if url in listening), listening[0])


@dataclass(frozen=True)
class Program:
    name: str
    # Its systemd unit, or else its manifest.
    unit: str = ""
    manifest: str = ""
    # Its flags and mounts. For etcd as a unit, its environment as flags.
    pod: StaticPod = field(default_factory=StaticPod)
    # Where it answers on its own host. Empty if that is not known.
    url: str = ""
    # The host's files that its flags name, by flag.
    files: dict[str, str] = field(default_factory=dict)
    # More files that it holds.
    other_files: frozenset[str] = frozenset()

    @property
    def is_etcd(self) -> bool:
        return self.name in (ETCD, ETCD_EVENTS)

    def must_restart_for(self, path: str) -> bool:
        # etcd loads its own pair at each handshake, but its CAs only as it starts.
        named = (file for flag, file in self.files.items() if not self.is_etcd or "ca-file" in flag)
        return path in self.other_files or path in named


@dataclass(frozen=True)
class HostCredentials:
    """Every path is a real one, with no link in it, so that no file is there twice."""

    # Its `files`, `pairs` and `kubeconfigs` include those in the same folders that no known program names.
    trust: HostTrust
    programs: dict[str, Program] = field(default_factory=dict)
    # Copies that an installer or a kubelet left behind, and that nothing reads.
    stale: frozenset[str] = frozenset()
    # The programs that have not been restarted since their files were edited.
    owed: tuple[str, ...] = ()
    # The real path of each folder and file that is known under another.
    links: dict[str, str] = field(default_factory=dict)
    is_image: bool = False
    # A run died while it wrote this host's files.
    has_pending_edit: bool = False

    @property
    def name(self) -> str:
        return self.trust.name

    @property
    def is_worker(self) -> bool:
        return APISERVER not in self.programs and ETCD not in self.programs

    @property
    def files(self) -> dict[str, Pem]:
        """Return the PEM files and kubeconfigs' fields that may be read by something."""
        served = set(self.trust.served.values())
        return {
            path: pem
            for path, pem in self.trust.files.items()
            if path.startswith("/") and path not in served and file_of(path) not in self.stale
        }

    @property
    def leaves(self) -> list[KeyPair]:
        """Return each pair of a certificate that is no CA's."""
        pairs = (pair for pair in self.trust.all_pairs if pair.role is not CertificateRole.SIGNER)
        return [pair for pair in pairs if self.trust.pem(pair.certificate).leaf]

    @property
    def bundles(self) -> dict[str, Pem]:
        """Return each file, and each kubeconfig's field, that begins with a CA."""
        # A certificate that verifies tokens only wraps a key.
        others = {*(pair.certificate for pair in self.leaves), *self.trust.token_verifiers}
        return {path: pem for path, pem in self.files.items() if pem.leaf and pem.leaf.can_sign and path not in others}

    def key_files(self, key: str) -> list[str]:
        """Return where a member has this shared key, but for the copy that a rotation keeps. A worker needs none."""
        files = {} if self.is_worker else self.files
        return [path for path, pem in files.items() if key in pem.keys and posixpath.dirname(path) != KEPT_KEYS]

    def holders_of(self, paths: Iterable[str]) -> tuple[str, ...]:
        """Return the programs that must be restarted when these files change."""
        files = set(map(file_of, paths))
        holders = (program for program in self.programs.values() if any(map(program.must_restart_for, files)))
        return in_restart_order(program.name for program in holders)
