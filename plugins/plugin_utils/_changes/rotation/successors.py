"""Finds the credentials that are to be rotated, refuses those that cannot be, and makes their successors."""

from __future__ import annotations

from collections.abc import Sequence

from ..._base.errors import Refusal
from ..._base.text import listed
from ..._kube.x509.certificates import Certificate, day
from ..._kube.x509.issuing import can_cross_sign, cross_signed, new_authority
from ..._model.credentials import HostCredentials
from ..._model.trust import CertificateRole
from ..credentials.keys import authorities, issuer_of, key_places
from ..credentials.site import Site
from .model import CLUSTER_CA, ETCD_CA, FRONT_PROXY_CA, KINDS, SERVICE_ACCOUNT, Authority, Replacement

# The certificate of the API server by whose issuer each CA is known, and the flag that names it.
_KNOWN_BY = {
    CLUSTER_CA: (CertificateRole.API_TO_KUBELET, "kubelet-client-certificate"),
    FRONT_PROXY_CA: (CertificateRole.FRONT_PROXY, "proxy-client-cert-file"),
    ETCD_CA: (CertificateRole.API_TO_ETCD, "etcd-certfile"),
}


def _authority_on(host: HostCredentials, kind: str, candidates: list[Certificate]) -> Certificate:
    role, flag = _KNOWN_BY[kind]
    pair = host.trust.pair(role) or (host.trust.pair(CertificateRole.API) if kind == CLUSTER_CA else None)
    leaf = host.trust.pem(pair.certificate).leaf if pair else None
    if pair is None or leaf is None:
        raise Refusal(f"{host.name}: the API server has no certificate in --{flag}, so there is no {kind} to rotate.")
    if issuer := issuer_of(leaf, candidates):
        return issuer
    raise Refusal(
        f"{host.name}: {pair.certificate} is from '{leaf.issuer}', a CA that no host has. {kind} is external."
    )


def _authority(site: Site, kind: str) -> Certificate:
    candidates = authorities(site.hosts)
    found = {host.name: _authority_on(host, kind, candidates) for host in site.servers}
    authority = next(iter(found.values()))
    if len({own.key for own in found.values()}) > 1:
        each = listed([f"{own} on {host}" for host, own in found.items()])
        raise Refusal(f"The members do not have one {kind}: {each}. belay.k8s.preflight says how to mend that.")
    if not key_places(site.hosts, authority.key):
        raise Refusal(
            f"{kind} is external: no host has the private key of {authority}. Without it, nothing can be signed that "
            "both CAs' clients accept, and nothing can be undone. Rotate it where its key is kept."
        )
    if authority.subject != authority.issuer:
        raise Refusal(
            f"{kind} is external: {authority} was issued by '{authority.issuer}', which must issue its successor too."
        )
    if not can_cross_sign(authority):
        raise Refusal(f"{kind}, {authority}, has a path length of 0, so it cannot vouch for its successor.")
    if authority.not_after < site.clock:
        raise Refusal(f"{kind} ended on {day(authority.not_after)}. Run belay.k8s.renew_certificates first.")
    return authority


def _signing_key(site: Site) -> str:
    keys = {key for host in site.servers for path in host.trust.token_signers for key in host.trust.pem(path).keys[:1]}
    if len(keys) != 1:
        what = "several keys" if keys else "no key in a file"
        raise Refusal(f"The members sign service-account tokens with {what}, so {SERVICE_ACCOUNT} cannot be rotated.")
    (key,) = keys
    return key


def _require_own_signing_key(site: Site) -> None:
    """Refuse if tokens are signed with the key of a CA or of a leaf, since a new key for that would void them all."""
    for host in site.servers:
        keys = {key for path in host.trust.token_signers for key in host.trust.pem(path).keys}
        in_use = [*host.trust.bundles.values(), *(pair.certificate for pair in host.trust.all_pairs)]
        if shared := [path for path in in_use if any(own.key in keys for own in host.trust.pem(path).certificates)]:
            raise Refusal(f"{host.name}: tokens are signed with the key of {shared[0]}. Give them a key of their own.")


def replacements_for(site: Site, kinds: Sequence[str], change_id: str) -> tuple[Replacement, ...]:
    """Make a successor for each credential. Its key is only in the controller's memory so far."""
    _require_own_signing_key(site)
    found: dict[str, Replacement] = {}
    # The cluster's CA comes first, since a cluster may use it for etcd and the front proxy too.
    for kind in (kind for kind in reversed(KINDS) if kind in kinds):
        old_ca = None if kind == SERVICE_ACCOUNT else _authority(site, kind)
        old = site.keys[old_ca.key if old_ca else _signing_key(site)]
        if old.id in found:
            continue
        new = site.keys.add(old.successor())
        found[old.id] = Replacement(kind, old.id, new.id)
        if old_ca:
            new_ca = new_authority(old_ca, new, site.clock, change_id)
            back, forth = cross_signed(old_ca, new_ca, new, site.clock), cross_signed(new_ca, old_ca, old, site.clock)
            found[old.id] = Replacement(kind, old.id, new.id, Authority(old_ca, back), Authority(new_ca, forth))
    return tuple(found.values())
