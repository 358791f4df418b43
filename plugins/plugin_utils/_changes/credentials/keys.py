"""The keys that members share. They are read when first needed, and stay in the controller's memory."""

from __future__ import annotations

from ..._base.errors import Refusal
from ..._kube.approver.rules import NODE_PREFIX
from ..._kube.x509.certificates import CLIENT, Certificate
from ..._kube.x509.chains import is_signed_by
from ..._kube.x509.issuing import PrivateKey
from ..._model.credentials import HostCredentials
from ..._model.trust import CertificateRole, KeyPair, file_of
from ..._transport.fleet import Change
from ..engine.change import ChangeRun
from .edits import Hosts


def key_places(hosts: Hosts, key: str) -> list[tuple[str, str]]:
    """Return each host and file that has this private key."""
    files = ((host.name, path, pem) for host in hosts.values() for path, pem in host.files.items())
    return [(name, path) for name, path, pem in files if key and pem.keys[:1] == (key,) and file_of(path) == path]


def authorities(hosts: Hosts) -> list[Certificate]:
    """Return the CAs that the control plane and etcd know, the one that ends last first."""
    bundles = (pem for host in hosts.values() if not host.is_worker for pem in host.bundles.values())
    found = {certificate for pem in bundles for certificate in pem.certificates if certificate.can_sign}
    return sorted(found, key=lambda certificate: (-certificate.not_after, certificate.fingerprint))


def issuer_of(leaf: Certificate, candidates: list[Certificate]) -> Certificate | None:
    return next((authority for authority in candidates if is_signed_by(leaf, authority)), None)


def may_have(host: HostCredentials, pair: KeyPair, is_of_etcd: bool) -> bool:
    """Tell whether a host gets this leaf anew. A worker must not get any that it has copied, or that was left there."""
    leaf = host.trust.pem(pair.certificate).certificates[0]
    if not host.is_worker or leaf.common_name.startswith(NODE_PREFIX):
        return True
    is_only_a_server = leaf.usages is not None and CLIENT not in leaf.usages
    # Kubespray gives workers clients of etcd, for network plugins that keep their state there.
    return (pair.role is CertificateRole.KUBELET and is_only_a_server) or (
        is_of_etcd and pair.role is CertificateRole.OTHER
    )


class SharedKeys:
    def __init__(self, change: ChangeRun, hosts: Hosts) -> None:
        self._change, self._hosts = change, hosts
        self._keys: dict[str, PrivateKey] = {}

    def add(self, key: PrivateKey) -> PrivateKey:
        self._keys[key.id] = key
        return key

    def __getitem__(self, key: str) -> PrivateKey:
        if key not in self._keys:
            places = key_places(self._hosts, key)
            if not places:
                raise Refusal(f"No host that answers has the private key {key}.")
            host, path = places[0]
            text = self._change.fleet.call(host, Change("read_private_key", path=path), self._change.timeout)
            if self.add(PrivateKey.read(text, f"{host}: {path}")).id != key:
                raise Refusal(f"{host}: {path} has changed since it was read. Run this again.")
        return self._keys[key]
