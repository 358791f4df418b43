"""Decides what a renewal issues again. Keys and CAs stay the same, so no step can break trust."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..._kube.x509.certificates import Certificate, day
from ..._kube.x509.chains import Chain
from ..._kube.x509.issuing import DAY, was_renewed_today
from ..._model.credentials import HostCredentials
from ..._model.trust import BundlePurpose, KeyPair
from ..credentials.edits import Edit, Hosts, Reissue, Remove, SetCertificates, Step, host_step, in_turn, owed_restarts
from ..credentials.keys import authorities, issuer_of, key_places, may_have

TITLE = "Renew what ends soon"


def is_due(certificate: Certificate, clock: float, window: float) -> bool:
    is_new = not certificate.der or was_renewed_today(certificate, clock)
    return certificate.not_after < clock + window and not is_new


def authorities_to_extend(hosts: Hosts, clock: float, window: float) -> list[Certificate]:
    """Return the CAs that end soon, whose key is here, and that no host has a later certificate of."""
    latest: dict[str, Certificate] = {}
    for authority in authorities(hosts):
        if authority.subject == authority.issuer and key_places(hosts, authority.key):
            latest.setdefault(authority.key, authority)
    return [authority for authority in latest.values() if is_due(authority, clock, window)]


def has_expired(host: HostCredentials) -> bool:
    """Tell whether a certificate that a program or the administrator needs has ended."""
    trust = host.trust
    leaves = [
        trust.pem(pair.certificate).certificates[0] for pair in host.leaves if not (pair.dormant or pair.self_made)
    ]
    bundles = [trust.pem(path).certificates for path in trust.bundles.values()]
    return any(leaf.not_after < trust.clock for leaf in leaves) or any(
        bundle and all(authority.not_after < trust.clock for authority in bundle) for bundle in bundles
    )


@dataclass(frozen=True)
class Leftover:
    """A certificate that ends soon, and that cannot be renewed here."""

    text: str
    is_in_use: bool


class RenewalPlanner:
    """`extended` are the CAs that were issued again for this run. `window` is in seconds."""

    def __init__(self, hosts: Hosts, extended: Sequence[Certificate], window: float, batch_size: int) -> None:
        self._window, self._batch_size = window, batch_size
        self._authorities = [*extended, *authorities(hosts)]
        bundles = (host.trust.pem(host.trust.bundles.get(BundlePurpose.ETCD)) for host in hosts.values())
        self._of_etcd = {authority.key for pem in bundles for authority in pem.certificates}
        self._can_sign = {authority.key for authority in self._authorities if key_places(hosts, authority.key)}

    def _may_have(self, host: HostCredentials, pair: KeyPair, issuer: Certificate) -> bool:
        return may_have(host, pair, issuer.key in self._of_etcd)

    def renewed(self, certificates: Chain, clock: float) -> Chain:
        """Return a bundle with the later certificate in place of each CA that ends soon."""

        def latest(own: Certificate) -> Certificate:
            same = (
                other
                for other in self._authorities
                if (other.key, other.subject, other.issuer) == (own.key, own.subject, own.issuer)
            )
            other = next(same, own)
            return other if is_due(own, clock, self._window) and other.not_after > own.not_after else own

        return tuple(dict.fromkeys(map(latest, certificates)))

    def _due(self, host: HostCredentials) -> Iterator[tuple[KeyPair, Chain, Certificate | None]]:
        for pair in host.leaves:
            chain = host.trust.pem(pair.certificate).certificates
            # A kubelet's own certificate has no mark of ours, and is dated an hour back.
            is_fresh = pair.self_made and 0 <= host.trust.clock - chain[0].not_before < DAY
            if is_due(chain[0], host.trust.clock, self._window) and not (
                is_fresh and chain[0].not_after > host.trust.clock + DAY
            ):
                yield pair, chain, issuer_of(chain[0], self._authorities)

    def edits(self, host: HostCredentials) -> Iterator[Edit]:
        clock = host.trust.clock
        for path, pem in host.bundles.items():
            if (renewed := self.renewed(pem.certificates, clock)) != tuple(dict.fromkeys(pem.certificates)):
                yield SetCertificates(path, renewed)
        for pair, chain, issuer in self._due(host):
            if issuer and issuer.key in self._can_sign and not host.trust.has_wrong_key(pair):
                if self._may_have(host, pair, issuer):
                    yield Reissue(pair, issuer, self.renewed(chain[1:], clock), is_renewal=True)
            elif pair.self_made and not issuer:  # The kubelet makes another as it starts.
                yield from (Remove(pair.certificate), Remove(pair.key))

    def leftovers(self, host: HostCredentials) -> Iterator[Leftover]:
        """Yield what is still due on a host as the plan leaves it."""
        for pair, chain, issuer in self._due(host):
            why = f"no host has the key of its CA, '{chain[0].issuer}'. Have that CA issue it"
            if host.trust.has_wrong_key(pair):
                why = f"{pair.key} is not its key. Put the right one back"
            elif issuer and not self._may_have(host, pair, issuer):
                why = "a worker gets only its kubelet's certificates anew. Replace it, or remove it"
            elif issuer is None and pair.rotates:
                why = "it is from a CA that the control plane does not know. Run belay.k8s.repair_trust"
            yield Leftover(
                f"{host.name}: {pair.certificate} ends on {day(chain[0].not_after)}, but {why}.", not pair.dormant
            )

    def foreign_authorities(self, hosts: Hosts, clock: float) -> Iterator[Leftover]:
        """Yield the CAs that end soon, have issued a certificate in use, and cannot be issued again here."""
        pairs = ((host, pair) for host in hosts.values() for pair in host.leaves if not pair.dormant)
        issuers = {
            issuer_of(host.trust.pem(pair.certificate).certificates[0], self._authorities) for host, pair in pairs
        }
        for issuer in self._authorities:
            if issuer in issuers and is_due(issuer, clock, self._window):
                why = (
                    "no host has its key" if issuer.subject == issuer.issuer else f"it was issued by '{issuer.issuer}'"
                )
                yield Leftover(
                    f"The CA {issuer} ends on {day(issuer.not_after)}, but {why}. Have it issued again.", True
                )

    def all_members_at_once(self, hosts: Hosts) -> Step:
        """Return the edits of the control plane and of etcd, for a cluster that none of them can revive alone."""
        return Step(TITLE, tuple(host_step(host, self.edits(host)) for host in hosts.values() if not host.is_worker))

    def __call__(self, hosts: Hosts) -> Step | None:
        steps = [host_step(host, self.edits(host)) for host in hosts.values()]
        return owed_restarts(hosts, self._batch_size) or in_turn(TITLE, hosts, steps, self._batch_size)
