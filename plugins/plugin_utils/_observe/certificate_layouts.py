"""Where each installer keeps certificates, and the files that name them."""

from __future__ import annotations

import ipaddress
import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils._portable.flags import parse_flags
from ...module_utils._portable.paths import UNFINISHED_NODE
from .._kube.addresses import address_in, is_local
from .._kube.config.units import environment_in, etcd_flags
from .._kube.documents import dig, split_list
from .._kube.endpoint import Endpoint
from .._kube.kubelet import KUBELET_CONFIG, KubeletFlag, KubeletSettings, read_kubelet_config
from .._kube.openshift import MASTER, MASTER_CONFIG, NODE, read_master_config, words
from .._kube.static_pod import StaticPod, read_static_pod
from .._model.layout import Layout
from .._model.trust import BundlePurpose, CertificateRole, KubeletCredentials, endpoint
from .certificates import HostReading, HostRounds, Item, beside

KUBELET_PKI = "/var/lib/kubelet/pki"
ETCD_SETTINGS = ("/etc/etcd.env", "/etc/etcd/etcd.conf")
OWN_KUBECONFIG = "/root/.kube/config"
_CONTROLLERS = ("kube-controller-manager", "kube-scheduler")

PathOf = Callable[[str], "str | None"]


def _paths(pod: StaticPod) -> PathOf:
    """Return a function that finds the host's file which a flag names."""
    return lambda flag: (pod.on_host(path) or path) if (path := pod.flags.get(flag)) else None


def _urls(text: str | None) -> tuple[str, ...]:
    return tuple(url for url in split_list(text) if url.startswith("https://"))


def _first_address(networks: str) -> str:
    try:
        return str(ipaddress.ip_network(networks.split(",")[0].strip(), strict=False)[1])
    except (ValueError, IndexError):
        return ""


def _api_server(reading: HostReading, pod: StaticPod) -> None:
    path, flags, own = _paths(pod), pod.flags, pod.own_server()["url"]
    reading.probe(own, of=reading.pair(CertificateRole.API, path("tls-cert-file"), path("tls-private-key-file")))
    for certificate, key, names in pod.named_certificates:
        reading.pair(CertificateRole.API, pod.on_host(certificate) or certificate, pod.on_host(key) or key, sni=names)
    reading.pair(CertificateRole.API_TO_KUBELET, path("kubelet-client-certificate"), path("kubelet-client-key"))
    reading.pair(CertificateRole.FRONT_PROXY, path("proxy-client-cert-file"), path("proxy-client-key-file"))
    etcd_client = reading.pair(CertificateRole.API_TO_ETCD, path("etcd-certfile"), path("etcd-keyfile"))
    reading.bundle(BundlePurpose.API_CLIENTS, path("client-ca-file"))
    reading.bundle(BundlePurpose.KUBELETS, path("kubelet-certificate-authority"))
    reading.bundle(BundlePurpose.FRONT_PROXY, path("requestheader-client-ca-file"))
    reading.bundle(BundlePurpose.ETCD, path("etcd-cafile"))
    advertised = flags.get("advertise-address", "")
    others = [Endpoint(advertised, endpoint(own)[1]).url] if advertised else []
    reading.host.urls[CertificateRole.API] = (own, *others)
    reading.host.urls[CertificateRole.API_TO_ETCD] = _urls(flags.get("etcd-servers"))
    for url in reading.host.urls[CertificateRole.API_TO_ETCD]:
        reading.probe(url, etcd_client)
    verifiers = [pod.on_host(file) or file for file in split_list(flags.get("service-account-key-file"))]
    reading.note(
        service_address=_first_address(flags.get("service-cluster-ip-range", "")),
        calls_kubelets_by_address=flags.get("kubelet-preferred-address-types", "").startswith("InternalIP"),
        proxy_names=tuple(filter(None, flags.get("requestheader-allowed-names", "").split(","))),
        token_verifiers=tuple(map(reading.pem, verifiers)),
    )
    _signs_tokens(reading, path("service-account-signing-key-file"))


def _signs_tokens(reading: HostReading, key: str | None) -> None:
    if key and key not in reading.host.token_signers:
        reading.note(token_signers=(*reading.host.token_signers, reading.pem(key)))


def etcd_service(reading: HostReading, settings: Sequence[str] = ETCD_SETTINGS) -> StaticPod | None:
    """Return the environment of etcd's service as flags. The later file wins."""
    found = [flags for path in settings if (flags := etcd_flags(environment_in(reading.text(path) or "")))]
    return StaticPod({flag: given.value for flag, given in found[-1].items()}) if found else None


def _etcd(reading: HostReading, manifest: str | None) -> None:
    pod = reading.parse(manifest, read_static_pod) if manifest else None
    pod = pod or etcd_service(reading)
    if pod is None:
        return
    path_of, urls = _paths(pod), reading.host.urls
    pair = reading.pair(CertificateRole.ETCD, path_of("cert-file"), path_of("key-file"))
    reading.pair(CertificateRole.ETCD_PEER, path_of("peer-cert-file"), path_of("peer-key-file"))
    reading.bundle(BundlePurpose.ETCD_CLIENTS, path_of("trusted-ca-file") or path_of("ca-file"))
    reading.bundle(BundlePurpose.ETCD_PEERS, path_of("peer-trusted-ca-file") or path_of("peer-ca-file"))
    advertised, listening = (_urls(pod.flags.get(f"{kind}-client-urls")) for kind in ("advertise", "listen"))
    urls[CertificateRole.ETCD] = advertised + listening
    urls[CertificateRole.ETCD_PEER] = _urls(pod.flags.get("initial-advertise-peer-urls"))
    if pair and urls[CertificateRole.ETCD]:
        reading.probe(urls[CertificateRole.ETCD][0], pair, of=pair)


def _kubelet_server(reading: HostReading, certificate: str | None, key: str | None, rotates: bool = False) -> None:
    if certificate and (not rotates or reading.exists(certificate)):  # Whether one is issued is for the csr checks.
        pair = reading.pair(CertificateRole.KUBELET, certificate, key, rotates=rotates)
        if "certificate" in reading.reply["kubelet_serves"]:
            reading.served("the kubelet", reading.reply["kubelet_serves"], pair)


def _own_kubeconfig(reading: HostReading) -> None:
    """Add root's kubeconfig, unless it is another cluster's or is logged out."""
    before = reading.host
    servers, files = {kubeconfig.server for kubeconfig in before.kubeconfigs}, dict(before.files)
    own = reading.kubeconfig(OWN_KUBECONFIG, dormant=True)
    if own is None or own.server not in servers or reading.host.pem(own.path).problem:
        reading.host = replace(before, files=files)


class KubeadmCertificates:
    """The places of kubeadm, which are Kubespray's too."""

    def __init__(self, folder: str = "/etc/kubernetes", manifests: str | None = None) -> None:
        self._folder, self._manifests = folder, manifests or f"{folder}/manifests"

    def usual(self, master: bool) -> list[Item]:
        folder = self._folder
        texts = [KUBELET_CONFIG, f"{folder}/kubelet-config.yaml", *ETCD_SETTINGS]
        programs = ("kube-apiserver", "etcd", *(_CONTROLLERS if master else ()))
        texts += [f"{self._manifests}/{name}.yaml" for name in programs]
        pems = [
            f"{KUBELET_PKI}/kubelet{name}" for name in ("-client-current.pem", "-server-current.pem", ".crt", ".key")
        ]
        pems += [f"{folder}/pki/ca.crt", f"{folder}/ssl/ca.crt"]
        kubeconfigs = [f"{folder}/kubelet.conf", *([*self._kubeconfigs, OWN_KUBECONFIG] if master else [])]
        kinds = {"text": texts, "pem": pems, "kubeconfig": kubeconfigs}
        return [(kind, path) for kind, paths in kinds.items() for path in paths]

    @property
    def _kubeconfigs(self) -> list[str]:
        return [f"{self._folder}/{name}.conf" for name in ("admin", "controller-manager", "scheduler", "super-admin")]

    def describe(self, reading: HostReading) -> None:
        if pod := reading.parse(f"{self._manifests}/kube-apiserver.yaml", read_static_pod):
            _api_server(reading, pod)
            self._controllers(reading)
            for path in self._kubeconfigs:
                reading.kubeconfig(path, dormant=path.endswith("super-admin.conf"))
            reading.require_kubeconfig(f"{self._folder}/admin.conf", dormant=True)
            _own_kubeconfig(reading)
        _etcd(reading, f"{self._manifests}/etcd.yaml")
        self._kubelet(reading)

    def _controllers(self, reading: HostReading) -> None:
        pod, scheduler = (reading.parse(f"{self._manifests}/{name}.yaml", read_static_pod) for name in _CONTROLLERS)
        for program in filter(None, (pod, scheduler)):
            reading.require_kubeconfig(_paths(program)("kubeconfig"))
        if pod is None:
            return
        path = _paths(pod)
        for kind in ("cluster-signing-kubelet-client", "cluster-signing"):
            if reading.pair(CertificateRole.SIGNER, path(f"{kind}-cert-file"), path(f"{kind}-key-file")):
                break
        reading.bundle(BundlePurpose.PODS, path("root-ca-file"))
        _signs_tokens(reading, path("service-account-private-key-file"))

    def _kubelet(self, reading: HostReading) -> None:
        flags, own = parse_flags(reading.reply["kubelet"]), f"{self._folder}/kubelet-config.yaml"
        source = flags.get("config") or (own if reading.exists(own, "text") else KUBELET_CONFIG)
        config = reading.parse(source, lambda content: read_kubelet_config(content.decode())) or {}
        running = KubeletSettings(
            flags=tuple(KubeletFlag("", *flag) for flag in flags.items()), configs={source: config}
        )
        address = address_in(flags.get("node-ip", "").split(",")[0])
        kubelet = KubeletCredentials(
            flags.get("kubeconfig", f"{self._folder}/kubelet.conf"),
            flags.get("bootstrap-kubeconfig", "" if flags else f"{self._folder}/bootstrap-kubelet.conf"),
            flags.get("cert-dir", KUBELET_PKI).rstrip("/"),
            address if address and not is_local(address) else "",
        )
        if not reading.kubelet(kubelet, running.is_on("rotate-certificates", "rotateCertificates") or not config):
            return
        if UNFINISHED_NODE in reading.host.unfinished:
            reading.kubeconfig(kubelet.bootstrap, dormant=True)
        reading.bundle(
            BundlePurpose.KUBELET_CLIENTS, running.file("client-ca-file", "authentication", "x509", "clientCAFile")
        )
        if running.is_on("rotate-server-certificates", "serverTLSBootstrap"):
            _kubelet_server(reading, kubelet.current("server"), kubelet.current("server"), rotates=True)
        elif certificate := running.file("tls-cert-file", "tlsCertFile"):
            _kubelet_server(reading, certificate, running.file("tls-private-key-file", "tlsPrivateKeyFile"))
        elif reading.exists(f"{kubelet.cert_dir}/kubelet.crt"):  # Its own, which it makes again if that is gone.
            stem = f"{kubelet.cert_dir}/kubelet"
            reading.pair(CertificateRole.KUBELET, f"{stem}.crt", f"{stem}.key", self_made=True)


class OpenShiftCertificates:
    def usual(self, master: bool) -> list[Item]:
        texts = [MASTER_CONFIG, f"{NODE}/node-config.yaml", f"{NODE}/bootstrap-node-config.yaml", *ETCD_SETTINGS]
        pems = [f"{NODE}/certificates/kubelet-{side}-current.pem" for side in ("client", "server")]
        pems.append(f"{NODE}/client-ca.crt")
        kubeconfigs = [f"{NODE}/node.kubeconfig", f"{NODE}/bootstrap.kubeconfig"]
        kinds = {"text": texts, "pem": pems, "kubeconfig": kubeconfigs}
        return [(kind, path) for kind, paths in kinds.items() for path in paths]

    def describe(self, reading: HostReading) -> None:
        if pod := reading.parse(MASTER_CONFIG, read_master_config):
            self._master(reading, pod, reading.parse(MASTER_CONFIG))
        _etcd(reading, None)
        self._node(reading)

    def _master(self, reading: HostReading, pod: StaticPod, config: Mapping[str, Any]) -> None:
        def file(*keys: str) -> str | None:
            return beside(MASTER_CONFIG, dig(config, *keys)) if dig(config, *keys) else None

        _api_server(reading, pod)
        for name in ("ca.crt", "ca.key", "ca-bundle.crt", "client-ca-bundle.crt"):
            reading.pem(f"{MASTER}/{name}")
        if reading.exists(f"{MASTER}/ca.key"):
            reading.pair(CertificateRole.SIGNER, f"{MASTER}/ca.crt", f"{MASTER}/ca.key")
        signer = ("controllerConfig", "serviceServingCert", "signer")
        if file(*signer, "certFile"):
            reading.pair(CertificateRole.SERVICE_SIGNER, file(*signer, "certFile"), file(*signer, "keyFile"))
        elif reading.exists(f"{MASTER}/service-signer.crt"):
            reading.pair(CertificateRole.SERVICE_SIGNER, f"{MASTER}/service-signer.crt", f"{MASTER}/service-signer.key")
        reading.bundle(BundlePurpose.PODS, file("serviceAccountConfig", "masterCA"))
        reading.kubeconfig(f"{MASTER}/admin.kubeconfig")
        reading.require_kubeconfig(f"{MASTER}/admin.kubeconfig", dormant=True)
        loopback = file("masterClients", "openshiftLoopbackKubeConfig")
        reading.kubeconfig(loopback or f"{MASTER}/openshift-master.kubeconfig")
        reading.require_kubeconfig(loopback)
        reading.kubeconfig(f"{MASTER}/bootstrap.kubeconfig", dormant=True)
        _own_kubeconfig(reading)

    def _node(self, reading: HostReading) -> None:
        source = f"{NODE}/node-config.yaml"
        config = reading.parse(source) or reading.parse(f"{NODE}/bootstrap-node-config.yaml")

        def argument(name: str, default: str) -> str:
            return (words(dig(config, "kubeletArguments", name)) or [default])[-1]

        kubelet = KubeletCredentials(
            beside(source, dig(config, "masterKubeConfig") or "node.kubeconfig"),
            argument("bootstrap-kubeconfig", f"{NODE}/bootstrap.kubeconfig"),
            argument("cert-dir", f"{NODE}/certificates").rstrip("/"),
        )
        if not reading.kubelet(kubelet, rotates=True):
            return
        reading.kubeconfig(kubelet.bootstrap, dormant=True)
        client_ca = beside(source, dig(config, "servingInfo", "clientCA") or "client-ca.crt")
        if reading.exists(client_ca):  # The service's start script makes it where it is missing.
            reading.bundle(BundlePurpose.KUBELET_CLIENTS, client_ca)
        if certificate := dig(config, "servingInfo", "certFile"):
            _kubelet_server(reading, beside(source, certificate), beside(source, dig(config, "servingInfo", "keyFile")))
        else:
            _kubelet_server(reading, kubelet.current("server"), kubelet.current("server"), rotates=True)


def certificate_rounds(layout: Layout, hosts: Iterable[str], control_plane: Sequence[str]) -> dict[str, HostRounds]:
    """Prepare to read the certificates of these hosts."""
    places: KubeadmCertificates | OpenShiftCertificates = OpenShiftCertificates()
    if not layout.is_openshift:
        first = next(iter(control_plane), "")
        files = layout.kubeconfig_path(first), layout.manifest_path(first)
        places = KubeadmCertificates(*map(posixpath.dirname, files))
    usual = {master: places.usual(master) for master in (False, True)}
    return {host: HostRounds(host, usual[host in control_plane], places.describe) for host in hosts}
