"""Judges a certificate as Go's crypto/x509 does, and says what is wrong where that would only refuse."""

from __future__ import annotations

import enum
import functools
import ipaddress
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..._base.crypto import ec, exceptions, padding, rsa, x509
from ..addresses import address_in
from .certificates import Certificate, extension, parsed

MAX_DEPTH = 8
MAX_CHAINS = 50

Chain = tuple[Certificate, ...]


class Flaw(enum.Enum):
    AUTHORITY = "authority"
    USAGE = "usage"
    TIME = "time"
    NAME = "name"


@dataclass(frozen=True)
class Verdict:
    # Each with the certificate that has it.
    flaws: dict[Flaw, Certificate]
    # From the leaf to the bundle: of all ways, the best. Only the leaf if there is none.
    chain: Chain


@functools.lru_cache(maxsize=8192)
def _has_signature(child_der: str, parent_der: str, old_go: bool) -> bool:
    child, parent = parsed(child_der), parsed(parent_der)
    if child.issuer.public_bytes() != parent.subject.public_bytes():
        return False
    key: Any = parent.public_key()
    try:
        digest: Any = child.signature_hash_algorithm
        if digest and digest.name in (("md5",) if old_go else ("md5", "sha1")):
            return False
        how: list[Any] = []
        if isinstance(key, rsa.RSAPublicKey):
            how = [getattr(child, "signature_algorithm_parameters", None) or padding.PKCS1v15(), digest]
        elif isinstance(key, ec.EllipticCurvePublicKey):
            how = [ec.ECDSA(digest)]
        key.verify(child.signature, child.tbs_certificate_bytes, *how)
    except (exceptions.InvalidSignature, exceptions.UnsupportedAlgorithm, TypeError, ValueError):
        return False
    return True


def is_signed_by(child: Certificate, parent: Certificate, old_go: bool = False) -> bool:
    if not parent.can_sign or child.issuer != parent.subject:
        return False
    if not child.der:
        return child.signer == parent.key
    return bool(parent.der) and _has_signature(child.der, parent.der, old_go)


def _within(san: str, subtree: Any) -> bool | None:
    """Tell whether a name constraint covers a name. Return None if it is about another kind of name."""
    if address_in(san):
        is_network = isinstance(subtree, x509.IPAddress)
        return ipaddress.ip_address(san) in subtree.value if is_network else None
    if not isinstance(subtree, x509.DNSName):
        return None
    domain, name = subtree.value.lower(), san.lower()
    return not domain or name == domain or name.endswith(domain if domain.startswith(".") else f".{domain}")


def _permits(parent: Certificate, below: Chain) -> bool:
    if not parent.der:
        return True
    constraints = extension(parsed(parent.der), x509.BasicConstraints)
    if constraints and constraints.path_length is not None and len(below) - 1 > constraints.path_length:
        return False
    names = extension(parsed(parent.der), x509.NameConstraints)
    if not names:
        return True
    for san in below[0].sans or ():
        permitted = [found for tree in names.permitted_subtrees or () if (found := _within(san, tree)) is not None]
        if any(_within(san, tree) for tree in names.excluded_subtrees or ()) or (permitted and not any(permitted)):
            return False
    return True


def _chains(below: Chain, offered: Chain, roots: Chain, old_go: bool) -> Iterator[Chain]:
    for parent, is_root in [*((root, True) for root in roots), *((other, False) for other in offered)]:
        if parent not in below and is_signed_by(below[-1], parent, old_go) and _permits(parent, below):
            if is_root:
                yield (*below, parent)
            elif len(below) < MAX_DEPTH:
                yield from _chains((*below, parent), offered, roots, old_go)


def covers(certificate: Certificate, name: str, old_go: bool = False) -> bool:
    if certificate.sans is None:
        return True
    if address := address_in(name):
        return address in certificate.sans
    name = name.lower().rstrip(".")
    patterns = certificate.sans or ((certificate.common_name,) if old_go else ())
    return any(pattern.lower() in (name, "*." + name.partition(".")[2]) for pattern in patterns)


def _verdict(chain: Chain, usage: str, clock: float) -> Verdict:
    suspects = {
        Flaw.USAGE: [member for member in chain if member.usages is not None and usage not in member.usages],
        Flaw.TIME: [member for member in chain if not member.not_before <= clock <= member.not_after],
    }
    return Verdict({flaw: found[0] for flaw, found in suspects.items() if found}, chain)


def verify(
    presented: Sequence[Certificate],
    roots: Sequence[Certificate],
    usage: str,
    clock: float,
    name: str = "",
    old_go: bool = False,
) -> Verdict:
    """Verify a chain. `old_go` is for OpenShift 3, which takes SHA-1, and a common name where there is no other."""
    leaf, offered = presented[0], tuple(presented[1:MAX_DEPTH])
    found = [(leaf,)] if leaf in roots else _chains((leaf,), offered, tuple(roots), old_go)
    verdicts = [_verdict(chain, usage, clock) for chain in itertools.islice(found, MAX_CHAINS)]
    best = min(
        verdicts or [_verdict((leaf,), usage, clock)],
        key=lambda verdict: (len(verdict.flaws), -min(member.not_after for member in verdict.chain)),
    )
    flaws = dict(best.flaws)
    if not verdicts:
        flaws[Flaw.AUTHORITY] = leaf
    if name and not covers(leaf, name, old_go):
        flaws[Flaw.NAME] = leaf
    return Verdict(flaws, best.chain)
