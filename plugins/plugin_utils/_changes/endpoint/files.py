"""Reads the hosts: which files name which endpoint, and what the API servers present."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..._base.text import unique
from ..._kube.addresses import hosts_entries
from ..._kube.endpoint import Endpoint, parse_endpoint
from ..._kube.x509.certificates import Certificate
from ..._model.credentials import CONTROLLER_MANAGER, KUBELET, SCHEDULER, HostCredentials
from ..._model.layout import Layout
from ..._model.trust import CertificateRole, HostTrust, Kubeconfig, file_of
from ..._observe.certificate_layouts import OWN_KUBECONFIG
from ..._transport.fleet import Request
from ..engine.programs import node_name
from .model import Holder, Kind, Reader

ADMINS = ("admin.conf", "super-admin.conf")
DISCOVERY = "cluster-info-discovery-kubeconfig.yaml"
PLUGIN_KUBECONFIGS = ("/var/lib/kube-router/kubeconfig",)
CNI_FOLDER = "/etc/cni/net.d"
# Pods write the first two when they start, and the others are not the installer's. They are searched, and not edited.
ONLY_SEARCHED = (
    f"{CNI_FOLDER}/*",
    f"{CNI_FOLDER}/*/*",
    "/home/*/.kube/config",
    "/etc/systemd/system/*.service",
    "/etc/systemd/system/*.service.d/*.conf",
)
_CONTROLLERS = (CONTROLLER_MANAGER, SCHEDULER)
PROGRAMS = (KUBELET, "kube-proxy", *_CONTROLLERS)
# It mounts admin.conf, and its restart would take its virtual addresses away. It calls the server beside it, unless it
# has only Services' addresses. Then the search at the end finds its connection.
KUBE_VIP = "kube-vip"
_KEEPS_RUNNING = f"kube-system/{KUBE_VIP}"


def own_endpoints(trust: HostTrust) -> list[Endpoint]:
    """Return where a host's API server is called. The address that it advertises comes last."""
    own = [endpoint for url in trust.urls.get(CertificateRole.API, ()) if (endpoint := parse_endpoint(url))]
    ports = [endpoint.port for endpoint in own if endpoint.is_loopback]
    return [*(Endpoint(name, port) for port in ports for name in ("localhost", "::1")), *own]


def served_certificate(trust: HostTrust) -> Certificate | None:
    pair = trust.pair(CertificateRole.API)
    return trust.pem(trust.served.get(pair.certificate)).leaf if pair else None


def files_request(layout: Layout, host: HostCredentials, port: int) -> Request:
    folder, manifests = map(posixpath.dirname, (layout.kubeconfig_path(host.name), layout.manifest_path(host.name)))
    # Of several links to one file, only the first is returned.
    known = [own.path for own in sorted(host.trust.kubeconfigs, key=lambda own: own.dormant) if own.server]
    patterns = [*known, f"{folder}/*", f"{manifests}/*", OWN_KUBECONFIG, *PLUGIN_KUBECONFIGS, *ONLY_SEARCHED]
    return Request("endpoint_files", patterns=patterns, default_port=port, programs=PROGRAMS)


@dataclass(frozen=True)
class HostView:
    credentials: HostCredentials
    # The folder of the installer's kubeconfigs.
    folder: str
    # The reply to endpoint_files.
    found: Mapping[str, Any]

    @property
    def name(self) -> str:
        return self.credentials.name

    @property
    def trust(self) -> HostTrust:
        return self.credentials.trust

    @property
    def node_names(self) -> set[str]:
        """Return the name of its Node, from its kubelet's certificate. Without that, the names that it may have."""
        name = node_name(self.credentials)
        return {name} if name else {self.name.lower(), self.trust.hostname.lower()}

    @property
    def _client(self) -> Kubeconfig | None:
        """Return the kubeconfig whose CAs and certificate our own calls borrow."""
        return self.trust.kubeconfig(
            self.trust.kubelet.kubeconfig if self.trust.kubelet else f"{self.folder}/admin.conf"
        )

    @property
    def client_pair(self) -> list[str]:
        """Return the files of the kubelet's certificate and key, unless those are inside its kubeconfig."""
        pair = self.trust.pair(CertificateRole.KUBELET_TO_API) or (self._client.pair if self._client else None)
        return [pair.certificate, pair.key] if pair and file_of(pair.certificate) == pair.certificate else []

    @property
    def authorities(self) -> str:
        return self.trust.pem(self._client.authorities if self._client else None).text

    @property
    def serving_certificates(self) -> list[Certificate]:
        stored = (
            self.trust.pem(pair.certificate).leaf for pair in self.trust.pairs if pair.role is CertificateRole.API
        )
        return [leaf for leaf in (served_certificate(self.trust), *stored) if leaf]

    def addresses_of(self, name: str) -> tuple[str, ...]:
        return tuple(hosts_entries(self.found["hosts_file"]).get(name, ()))

    def is_kubeconfig(self, path: str) -> bool:
        return bool(self.found["files"][path]["kind"] == "kubeconfig")

    def spellings(self, path: str, endpoint: Endpoint | None) -> list[str]:
        """Return the ways in which a kubeconfig writes this server."""
        return [text for text in self.found["files"][path]["endpoints"] if parse_endpoint(text) == endpoint]

    def mentions(self) -> Iterator[tuple[str, Endpoint]]:
        """Yield each file with each endpoint that it names."""
        for path, file in self.found["files"].items():
            yield from ((path, endpoint) for endpoint in unique(map(parse_endpoint, file["endpoints"])) if endpoint)

    @property
    def unreadable(self) -> list[str]:
        """Return the kubeconfigs in use whose server is not written in a way that can be edited."""
        found = set(self.mentions())
        in_use = (own for own in self.trust.kubeconfigs if not own.dormant)
        return [own.path for own in in_use if (own.path, parse_endpoint(own.server)) not in found]

    def _kind_of(self, path: str, programs: Collection[str]) -> Kind | None:
        """Return what a file is. None if it is not for us to edit."""
        folder, name = posixpath.split(path)
        is_the_installers = folder in (self.folder, self.credentials.links.get(self.folder))
        if self.found["files"][path]["kind"] == "kubeadm":
            return Kind.KUBEADM_FILE if is_the_installers else None
        if not self.is_kubeconfig(path):
            return None
        if self.trust.kubelet and path == self.trust.kubelet.kubeconfig:
            return Kind.KUBELET
        if set(programs).intersection(_CONTROLLERS):
            return Kind.CONTROLLER
        if not is_the_installers:
            return Kind.KUBECONFIG if path in (OWN_KUBECONFIG, *PLUGIN_KUBECONFIGS) else None
        if name == DISCOVERY:
            return Kind.KUBEADM_FILE
        return Kind.ADMIN if self.trust.is_master and name in ADMINS else Kind.KUBECONFIG

    def _programs_reading(self, path: str) -> list[str]:
        folder, name = posixpath.split(path)
        real = posixpath.join(self.credentials.links.get(folder, folder), name)
        return [program for program in self.credentials.holders_of([path, real]) if program != _KEEPS_RUNNING]

    def holders(self, mounts: Mapping[Reader, Collection[str]]) -> Iterator[Holder]:
        """Yield the files that a move may edit. `mounts` has the paths of the hosts that each add-on mounts."""
        for path, endpoint in self.mentions():
            programs = self._programs_reading(path) if self.is_kubeconfig(path) else []
            if (kind := self._kind_of(path, programs)) is None:
                continue
            readers = [Reader(self.name, program) for program in programs]
            readers += [add_on for add_on, paths in mounts.items() if _is_read_through(path, paths)]
            # Where a kubeconfig has more clusters than the one in use, the others may be anyone's.
            config = self.trust.kubeconfig(path)
            if config and parse_endpoint(config.server) not in (endpoint, None):
                kind, readers = Kind.KUBECONFIG, []
            yield Holder(kind, self.name, path, endpoint, tuple(readers))


def _is_read_through(path: str, mounts: Iterable[str]) -> bool:
    """Tell whether a pod mounts this very file. Many mount all of /etc/kubernetes, and read no kubeconfig there."""
    paths = (path, posixpath.dirname(path)) if path in PLUGIN_KUBECONFIGS else (path,)
    return any(posixpath.normpath(mount) in paths for mount in mounts)
