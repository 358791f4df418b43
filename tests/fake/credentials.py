"""Seeded clusters for the planners of credentials, as files and programs on paper, and what must hold of them."""

import functools
import random
from dataclasses import replace

from plugins.plugin_utils._analysis.trust.graph import Graph
from plugins.plugin_utils._changes.rotation.model import SERVICE_ACCOUNT, Authority, Replacement
from plugins.plugin_utils._kube.static_pod import StaticPod
from plugins.plugin_utils._kube.x509 import issuing
from plugins.plugin_utils._kube.x509.certificates import SERVER, Certificate, Pem, read_certificate
from plugins.plugin_utils._kube.x509.chains import verify
from plugins.plugin_utils._model.credentials import HostCredentials, Program
from plugins.plugin_utils._model.trust import BundlePurpose as Purpose
from plugins.plugin_utils._model.trust import CertificateRole as Role
from plugins.plugin_utils._model.trust import HostTrust, KeyPair, Kubeconfig, KubeletCredentials, embedded
from tests.lab import pki

DAY = 86400
PKI, CURRENT = "/pki", "/kubelet/kubelet-client-current.pem"
ACCOUNTS = Replacement(SERVICE_ACCOUNT, "old token key", "new token key")


def now():
    return authority("cluster_ca")[0].not_before + DAY


@functools.cache
def authority(name):
    """Return a real CA and its key. Leaves are only on paper."""
    pair = pki.issue(name, days=3650)
    return read_certificate("".join(pair.certificate_pem.decode().splitlines()[1:-1])), issuing.PrivateKey(pair.key)


@functools.cache
def replacement(kind):
    if kind == SERVICE_ACCOUNT:
        return ACCOUNTS
    old, old_key = authority(kind)
    new_key, clock = _successor(kind), old.not_before
    new = issuing.new_authority(old, new_key, clock, "1")
    back, forth = issuing.cross_signed(old, new, new_key, clock), issuing.cross_signed(new, old, old_key, clock)
    return Replacement(kind, old.key, new.key, Authority(old, back), Authority(new, forth))


class Disk:
    """One host, laid out by chance in one of the ways that installers and people have."""

    def __init__(self, name, choices, issuers, token_key):
        self.name, self.choices, self.issuers, self.token_key = name, choices, issuers, token_key
        self.trust, self.programs, self.stale = HostTrust(name, now()), {}, set()

    def note(self, **fields):
        self.trust = replace(self.trust, **fields)

    def bundle(self, path, kind, *purposes, key=None):
        foreign = (authority("foreign")[0],) if self.choices["foreign"] and path != f"{PKI}/ca.crt" else ()
        self.trust.files[path] = Pem((self.issuers[kind], *foreign))
        self.trust.bundles.update(dict.fromkeys(purposes, path))
        if key:
            self.trust.files[key] = Pem(keys=(self.issuers[kind].key,))
        return path

    def leaf(self, role, kind, path, key=None, name="someone", **options):
        issuer, own, key = self.issuers[kind], f"{self.name}{path}", key or f"{path}.key"
        certificate = Certificate("", name, issuer.subject, own, 0, now() + 300 * DAY, name, signer=issuer.key)
        self.trust.files[key] = Pem(keys=(own,))
        self.trust.files[path] = Pem((certificate,), (own,) if key == path else ())
        pair = KeyPair(role, path, key, **options)
        if role is not Role.KUBECONFIG:
            self.note(pairs=(*self.trust.pairs, pair))
        return pair

    def kubeconfig(self, path, pair=None):
        fields = [embedded(path, name) for name in ("client-certificate", "client-key")]
        pair = pair or self.leaf(Role.KUBECONFIG, "cluster_ca", *fields)
        authorities = f"{PKI}/ca.crt"
        if not self.choices["names_ca_file"]:
            authorities = self.bundle(embedded(path, "certificate-authority"), "cluster_ca")
        self.note(kubeconfigs=(*self.trust.kubeconfigs, Kubeconfig(path, "https://api:6443", "api", authorities, pair)))
        return frozenset({path, authorities})

    def program(self, name, files, others=frozenset(), unit=""):
        manifest = "" if unit else f"/manifests/{name}.yaml"
        self.programs[name] = Program(name, unit, manifest, StaticPod(dict(files)), "", files, others)

    def kubelet(self):
        self.bundle(f"{PKI}/ca.crt", "cluster_ca", Purpose.KUBELET_CLIENTS)
        pair = self.leaf(Role.KUBELET_TO_API, "cluster_ca", CURRENT, CURRENT, f"system:node:{self.name}", rotates=True)
        files = {CURRENT, f"{PKI}/ca.crt", *self.kubeconfig("/kubelet.conf", pair)}
        if self.choices["verifies_kubelets"]:
            path = "/kubelet/kubelet-server-current.pem"
            files.add(self.leaf(Role.KUBELET, "cluster_ca", path, path, f"system:node:{self.name}", rotates=True).key)
        self.note(kubelet=KubeletCredentials("/kubelet.conf", "", "/kubelet"))
        self.program("kubelet", {}, frozenset(files), unit="kubelet")

    def etcd(self, is_unit):
        trusted = self.bundle("/etcd/ca.crt", "etcd_ca", Purpose.ETCD_CLIENTS, Purpose.ETCD_PEERS, key="/etcd/ca.key")
        files = {"trusted-ca-file": trusted, "peer-trusted-ca-file": trusted}
        files["cert-file"] = self.leaf(Role.ETCD, "etcd_ca", "/etcd/server").certificate
        files["peer-cert-file"] = self.leaf(Role.ETCD_PEER, "etcd_ca", "/etcd/peer").certificate
        self.leaf(Role.OTHER, "etcd_ca", "/etcd/admin", dormant=True)
        self.trust.urls.update(
            {Role.ETCD: (f"https://{self.name}:2379",), Role.ETCD_PEER: (f"https://{self.name}:2380",)}
        )
        self.program("etcd", files, unit="etcd" if is_unit else "")

    def control_plane(self, etcd_hosts):
        ca = self.bundle(f"{PKI}/ca.crt", "cluster_ca", Purpose.API_CLIENTS, Purpose.PODS, key=f"{PKI}/ca.key")
        verifier = f"{PKI}/sa.key" if self.choices["verifies_with_key"] else f"{PKI}/sa.pub"
        self.trust.files[verifier] = Pem(public_keys=("someone else's", self.token_key))
        self.trust.files[f"{PKI}/sa.key"] = Pem(keys=(self.token_key,))
        proxy = self.bundle(f"{PKI}/proxy-ca.crt", "front_proxy_ca", Purpose.FRONT_PROXY, key=f"{PKI}/proxy-ca.key")
        files = {
            "client-ca-file": ca,
            "requestheader-client-ca-file": proxy,
            "etcd-cafile": self.bundle("/etcd/ca.crt", "etcd_ca", Purpose.ETCD),
            "tls-cert-file": self.leaf(Role.API, "cluster_ca", f"{PKI}/apiserver").certificate,
            "kubelet-client-certificate": self.leaf(Role.API_TO_KUBELET, "cluster_ca", f"{PKI}/kubelets").certificate,
            "proxy-client-cert-file": self.leaf(Role.FRONT_PROXY, "front_proxy_ca", f"{PKI}/proxy").certificate,
            "etcd-certfile": self.leaf(Role.API_TO_ETCD, "etcd_ca", f"{PKI}/etcd-client").certificate,
            "service-account-key-file": verifier,
            "service-account-signing-key-file": f"{PKI}/sa.key",
        }
        if self.choices["verifies_kubelets"]:
            files["kubelet-certificate-authority"] = self.trust.bundles[Purpose.KUBELETS] = ca
        self.program("kube-apiserver", files)
        signing = {"cluster-signing-cert-file": ca, "cluster-signing-key-file": f"{PKI}/ca.key", "root-ca-file": ca}
        signing["service-account-private-key-file"] = f"{PKI}/sa.key"
        self.program("kube-controller-manager", signing, self.kubeconfig("/controller-manager.conf"))
        self.kubeconfig("/admin.conf")
        self.trust.urls[Role.API_TO_ETCD] = tuple(f"https://{name}:2379" for name in etcd_hosts)
        pairs = (*self.trust.pairs, KeyPair(Role.SIGNER, ca, f"{PKI}/ca.key"))
        self.note(pairs=pairs, token_signers=(f"{PKI}/sa.key",), token_verifiers=(verifier,))
        for name in ("apiserver", "apiserver.key", "sa.key"):
            self.trust.files[f"{PKI}/{name}.old"] = self.trust.files[f"{PKI}/{name}"]
            self.stale.add(f"{PKI}/{name}.old")

    def credentials(self):
        return HostCredentials(self.trust, self.programs, frozenset(self.stale))


class Cluster:
    def __init__(self, seed, workers=None):
        self.random = chance = random.Random(seed)
        self.choices = {
            name: chance.random() < 0.3
            for name in ("foreign", "names_ca_file", "verifies_kubelets", "verifies_with_key", "separate_etcd")
        }
        members = [f"cp{number}" for number in range(chance.choice([1, 2, 3]))]
        self.etcd = (
            [f"etcd{number}" for number in range(chance.choice([1, 3]))] if self.choices["separate_etcd"] else members
        )
        self.workers = [f"w{number}" for number in range(chance.randint(0, 3) if workers is None else workers)]
        issuers = {kind: authority(kind)[0] for kind in ("cluster_ca", "etcd_ca", "front_proxy_ca")}
        names = dict.fromkeys([*members, *self.etcd, *self.workers])
        self.hosts = {name: self.install(name, issuers, ACCOUNTS.old) for name in names}

    def install(self, name, issuers, token_key):
        disk = Disk(name, self.choices, issuers, token_key)
        if not name.startswith("etcd"):
            disk.kubelet()
        if name.startswith("cp"):
            disk.control_plane(self.etcd)
        if name in self.etcd:
            disk.etcd(is_unit=self.choices["separate_etcd"])
        return disk.credentials()


def distrust(trusts):
    """Return the links that do not hold among these hosts, and the tokens that some API server would refuse."""
    links = [link for link, verdict in Graph(trusts).verdicts.items() if verdict.flaws]
    servers = [trust for trust in trusts.values() if trust.is_master]
    signing = {key for trust in servers for path in trust.token_signers for key in trust.pem(path).keys}
    for trust in servers:
        known = {key for pem in map(trust.pem, trust.token_verifiers) for key in (*pem.keys, *pem.public_keys)}
        links += [(trust.name, key) for key in signing - known]
    return links


def half_loaded(before, after):
    """Yield a host whose programs have loaded only its new leaves and keys, and one that has loaded only the rest."""
    leaves = {path for pair in before.leaves for path in (pair.certificate, pair.key)}
    leaves |= set(before.trust.token_signers) - set(before.trust.token_verifiers)
    for verifying, presenting in ((before, after), (after, before)):
        yield verifying.trust.with_files({path: presenting.trust.pem(path) for path in leaves})


def unusable_files(host):
    """Return the files at which a program or kubeadm would fail."""
    trust = host.trust
    found = [pair.certificate for pair in trust.all_pairs if trust.has_wrong_key(pair)]
    found += [path for program in host.programs.values() for path in program.files.values() if trust.pem(path).absent]
    if (signer := trust.pair(Role.SIGNER)) and len(trust.pem(signer.certificate).certificates) != 1:
        found.append(signer.certificate)
    for path, pem in host.bundles.items():
        if trust.pem(path.replace(".crt", ".key")).keys[:1] not in ((), (pem.certificates[0].key,)):
            found.append(path)
    return found


def is_served_to(host, roots):
    """Tell whether a pod that knows only these CAs trusts the host's API server."""
    return not verify(host.trust.pem(host.trust.pair(Role.API).certificate).certificates, roots, SERVER, now()).flaws


def real_leaf(like, changes):
    """Return a real certificate that ends in ten days, from the CA that has signed this one."""
    signers = [authority(kind) for kind in ("cluster_ca", "etcd_ca", "front_proxy_ca")]
    signers += [(change.new_ca.certificate, _successor(change.kind)) for change in changes if change.new_ca]
    issuer, key = next(pair for pair in signers if pair[0].key == like.signer)
    own = issuing.client_certificate(like.common_name, issuing.PrivateKey.throwaway().public_key, issuer, key, now())
    return replace(own, not_before=0, not_after=now() + 10 * DAY, sans=None, usages=None)


@functools.cache
def _successor(kind):
    return authority(kind)[1].successor()
