"""Reads what a change of credentials must know: a host's trust, the copies beside it, and the programs that hold it."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...module_utils._portable.flags import parse_flags
from ...module_utils._portable.paths import OWED_RESTARTS, PENDING_EDIT
from .._base.errors import Unknown
from .._base.text import unique
from .._kube.documents import dig
from .._kube.endpoint import host_and_port
from .._kube.static_pod import APISERVER, StaticPod, read_static_pod
from .._kube.x509.certificates import Pem
from .._model.credentials import (
    CONTROLLER_MANAGER,
    ETCD,
    ETCD_EVENTS,
    KEPT_KEYS,
    KUBELET,
    SCHEDULER,
    TRUST_STORE,
    HostCredentials,
    Program,
    in_restart_order,
    listening_url,
)
from .._model.layout import Layout
from .._model.trust import BundlePurpose, CertificateRole, KeyPair, file_of
from .._transport.fleet import Fleet
from .certificate_layouts import OWN_KUBECONFIG, KubeadmCertificates, etcd_service
from .certificates import HostReading, HostRounds, Item, finish_rounds

# Kubespray links etcd's files into these, for network plugins that keep their state in etcd.
_NETWORK_PLUGIN_FOLDERS = ("/etc/calico/certs", "/etc/cilium/certs")
# https://github.com/kubernetes-sigs/kubespray/blob/v2.30.0/roles/etcd/tasks/upd_ca_trust.yml
_TRUST_STORE_FILES = (
    "/usr/local/share/ca-certificates/etcd-ca.crt",
    "/etc/pki/ca-trust/source/anchors/etcd-ca.crt",
    "/etc/pki/trust/anchors/etcd-ca.pem",
    "/etc/ssl/certs/etcd-ca.pem",
)
# The system makes what is in these, so they are not searched.
_SYSTEM_FOLDERS = ("/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust/extracted/pem")
_ETCD_EVENTS_SETTINGS = "/etc/etcd-events.env"
_PORTS = {CONTROLLER_MANAGER: "10257", SCHEDULER: "10259"}
# Kubespray's copies, Ansible's and people's, and the files that a kubelet has rotated away from.
_STALE = re.compile(r"(?:\.(?:old|bak|orig|backup)|~|/kubelet-(?:client|server)-\d[\d-]*\.pem)$")
_KUBELET_ROLES = (CertificateRole.KUBELET, CertificateRole.KUBELET_TO_API)


class _Reading(HostReading):
    """Knows each file under its real path."""

    def pem(self, path: str) -> str:
        answer = self.answer("pem", path)
        real = answer.get("real", path)
        if real != path:
            self._answers = {**self._answers, ("pem", real): answer}
        return super().pem(real)

    def real(self, path: str) -> str:
        return self.answer("real", path).get("real", path)

    def listing(self, folder: str, kind: str) -> list[str]:
        answer = self.answer("folder", folder)
        if "doubt" in answer:
            self.text(folder, "folder")
        return answer.get(kind, [])


class _Rounds(HostRounds):
    reading_type = _Reading


class _Description:
    """Adds to what the guard reads of one host."""

    def __init__(self, reading: _Reading, folders: Sequence[str], manifests: str, kubelet_unit: str) -> None:
        self._reading, self._manifests, self._kubelet_unit = reading, manifests, kubelet_unit
        self._in_use = set(map(file_of, reading.host.files))
        self._stale: set[str] = set()
        beside = [posixpath.dirname(path) for path in reading.host.files if path.startswith("/")]
        self._links = {folder: reading.real(folder) for folder in unique([*folders, *beside])}
        searched = [folder for folder in unique(self._links.values()) if folder not in (*_SYSTEM_FOLDERS, manifests)]
        self._add_kubeconfigs([path for folder in searched for path in reading.listing(folder, "kubeconfig")])
        self._add_pem_files([path for folder in searched for path in reading.listing(folder, "pem")])

    def _is_stale(self, path: str) -> bool:
        if path not in self._in_use and _STALE.search(path):
            self._stale.add(path)
        return path in self._stale

    def _add_kubeconfigs(self, paths: list[str]) -> None:
        reading = self._reading
        known = {reading.answer("kubeconfig", own.path).get("real", own.path) for own in reading.host.kubeconfigs}
        own = reading.answer("kubeconfig", OWN_KUBECONFIG).get("real")
        for path in unique([*paths, *filter(None, [own])]):
            before = reading.host.kubeconfigs
            if path not in known:
                reading.kubeconfig(path, dormant=True)
            if self._is_stale(path):
                reading.note(kubeconfigs=before)

    def _add_pem_files(self, paths: list[str]) -> None:
        reading = self._reading
        paths = [reading.pem(path) for path in unique([*paths, *filter(reading.exists, _TRUST_STORE_FILES)])]
        files = {path: reading.host.files[path] for path in paths if not self._is_stale(path)}
        paired = {pair.certificate for pair in reading.host.all_pairs}
        for path, pem in files.items():
            if pem.leaf and not pem.leaf.can_sign and path not in paired:
                beside = (other for other in [path, *files] if posixpath.dirname(other) == posixpath.dirname(path))
                if key := next((other for other in beside if pem.leaf.key in files[other].keys), None):
                    if key in reading.host.token_signers:  # Then the certificate only wraps its public half.
                        continue
                    pair = KeyPair(CertificateRole.OTHER, path, key, dormant=True)
                    reading.note(pairs=(*reading.host.pairs, pair))

    def _files_named(self, pod: StaticPod) -> dict[str, str]:
        """Return, by flag, the files of the pod that are known as PEM files or kubeconfigs."""
        reading, files = self._reading, {}
        for flag, value in pod.flags.items():
            path = pod.on_host(value) or value if value.startswith("/") else ""
            folder, name = posixpath.split(path)
            path = posixpath.join(self._links.get(folder, folder), name)
            if path and flag.endswith(("file", "certificate", "authority", "key", "kubeconfig")):
                files[flag] = path if reading.host.kubeconfig(path) else reading.real(path)
        return files

    def _files_within(self, paths: Sequence[str]) -> set[str]:
        """Return the files that these kubeconfigs name."""
        found: set[str | None] = set()
        for kubeconfig in filter(None, map(self._reading.host.kubeconfig, paths)):
            found |= {kubeconfig.path, kubeconfig.authorities}
            found |= {kubeconfig.pair.certificate, kubeconfig.pair.key} if kubeconfig.pair else set()
        return {file_of(path) for path in found if path}

    def _program(self, name: str, pod: StaticPod, manifest: str = "", unit: str = "") -> Program:
        files = self._files_named(pod)
        others = self._files_within(list(files.values()))
        if name == APISERVER:
            url = pod.own_server()["url"]
            host = self._reading.host
            others |= {*host.token_verifiers, *(pair.certificate for pair in host.pairs if pair.sni is not None)}
        elif name in _PORTS:
            url = replace(pod, flags={"secure-port": _PORTS[name], **pod.flags}).own_server()["url"]
        else:
            url = listening_url(pod, "client")
        return Program(name, unit, manifest, pod, url, files, frozenset(others))

    def _other_static_pod(self, manifest: str, pod: StaticPod) -> Program:
        """Describe a pod such as kube-vip. It holds the files that it mounts, alone or with their folder."""
        mounted = {self._reading.real(mount.host_path) for mount in pod.mounts if mount.host_path}
        files = set(map(file_of, self._reading.host.files))
        held = frozenset(path for path in files if {path, posixpath.dirname(path)} & mounted)
        return Program(pod.name, manifest=manifest, pod=pod, other_files=held)

    def _static_pods(self) -> Iterator[Program]:
        names = (ETCD, APISERVER, CONTROLLER_MANAGER, SCHEDULER)
        own = {f"{self._manifests}/{name}.yaml": name for name in names}
        real = set(map(self._reading.real, own))
        others = [path for path in self._reading.listing(self._manifests, "other") if path not in real]
        for manifest in [*own, *others]:
            before = dict(self._reading.host.files)
            pod = self._reading.parse(manifest, read_static_pod)
            if pod and manifest in own:
                yield self._program(own[manifest], pod, manifest)
            elif pod and pod.name and pod.name.rpartition("/")[2] not in names:
                if (other := self._other_static_pod(manifest, pod)).other_files:
                    yield other
            elif manifest not in own:  # The kubelet passes over it too.
                self._reading.note(files=before)

    def _kubelet(self) -> Iterator[Program]:
        host = self._reading.host
        if host.kubelet is None:
            return
        files = self._files_within([host.kubelet.kubeconfig])
        files |= {path for pair in host.pairs if pair.role in _KUBELET_ROLES for path in (pair.certificate, pair.key)}
        files |= set(filter(None, [host.bundles.get(BundlePurpose.KUBELET_CLIENTS)]))
        address = host.kubelet.address or "127.0.0.1"
        flags = parse_flags(self._reading.reply["kubelet"])
        port = flags.get("port") or (flags.get("config") and dig(self._reading.parse(flags["config"]), "port")) or 10250
        url = f"https://{host_and_port(address, port)}"
        yield Program(KUBELET, self._kubelet_unit, url=url, other_files=frozenset(files))

    def _programs(self) -> dict[str, Program]:
        reading = self._reading
        programs = {program.name: program for program in [*self._static_pods(), *self._kubelet()]}
        services = {ETCD: etcd_service(reading), ETCD_EVENTS: etcd_service(reading, [_ETCD_EVENTS_SETTINGS])}
        for name, settings in services.items():
            # Under kubeadm, Kubespray may have left the file of a unit that does not run.
            if settings and settings.flags.get("advertise-client-urls") and name not in programs:
                programs[name] = self._program(name, settings, unit=name)
        if stored := frozenset(reading.pem(path) for path in _TRUST_STORE_FILES if reading.exists(path)):
            programs[TRUST_STORE] = Program(TRUST_STORE, other_files=stored)
        return programs

    def _owed(self, programs: dict[str, Program]) -> tuple[str, ...]:
        text = self._reading.text(OWED_RESTARTS)
        if text is None:
            return ()
        try:
            record = dict(json.loads(text))
            if record.get("format") != 1:
                doubt = (
                    f"{OWED_RESTARTS} has format {record.get('format')}, which this belay.k8s does not know. "
                    "Use the release that wrote it, or a later one"
                )
                self._reading.host.files[OWED_RESTARTS] = Pem(doubt=doubt)
            return in_restart_order(name for name in record["programs"] if name in programs)
        except (KeyError, TypeError, ValueError):  # It is damaged, so any program may be owed.
            return in_restart_order(programs)

    def credentials(self, is_image: bool) -> HostCredentials:
        programs = self._programs()
        owed, stale = self._owed(programs), frozenset(self._stale)
        has_pending_edit = not self._reading.answer("pem", PENDING_EDIT).get("absent")
        return HostCredentials(self._reading.host, programs, stale, owed, self._links, is_image, has_pending_edit)


class CredentialReader:
    def __init__(self, fleet: Fleet, layout: Layout, control_plane: Sequence[str], timeout: float) -> None:
        self._fleet, self._layout, self._control_plane, self._timeout = fleet, layout, control_plane, timeout
        first = control_plane[0]
        folder = posixpath.dirname(layout.kubeconfig_path(first))
        self._manifests = posixpath.dirname(layout.manifest_path(first))
        self._places = KubeadmCertificates(folder, self._manifests)
        pki = [f"{folder}/{name}" for name in ("pki", "pki/etcd", "ssl", "ssl/etcd")]
        self._folders = [folder, *pki, layout.folders()["etcd_cert_dir"], *_NETWORK_PLUGIN_FOLDERS, KEPT_KEYS]
        # What each host was asked the last time, so that one round is enough.
        self._asked: dict[str, list[Item]] = {}

    def _usual(self, host: str) -> list[Item]:
        folders = [*self._folders, self._manifests]
        items = [(kind, folder) for kind in ("real", "folder") for folder in folders]
        return [*self._places.usual(host in self._control_plane), *items]

    def read(self, hosts: Sequence[str]) -> dict[str, HostCredentials | Unknown]:
        found: dict[str, HostCredentials | Unknown] = {}

        def describe(reading: _Reading) -> None:
            name = reading.host.name
            self._places.describe(reading)
            description = _Description(reading, self._folders, self._manifests, self._layout.kubelet_service(name))
            found[name] = description.credentials(self._fleet.is_image(name))
            if reading.wanted:
                found[name] = Unknown(f"{reading.wanted[0][1]} was not read", name)

        rounds = {host: _Rounds(host, self._asked.get(host) or self._usual(host), describe) for host in hosts}
        trusts = finish_rounds(self._fleet, rounds, self._timeout)
        self._asked.update({host: own.asked for host, own in rounds.items()})
        return {host: trust if isinstance(trust, Unknown) else found[host] for host, trust in trusts.items()}
