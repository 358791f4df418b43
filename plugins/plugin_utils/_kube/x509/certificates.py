"""Certificates and PEM files, reduced to what a verdict needs. They hold nothing private."""

from __future__ import annotations

import base64
import datetime
import functools
import hashlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ....module_utils._portable.pem import der_fields, key_id
from ..._base.crypto import UNREADABLE, ExtendedKeyUsageOID, NameOID, ec, rsa, serialization, x509
from ..._base.text import listed

SERVER, CLIENT = "server", "client"
_USAGES = {"1.3.6.1.5.5.7.3.1": SERVER, "1.3.6.1.5.5.7.3.2": CLIENT}


def _as_datetime(seconds: float) -> datetime.datetime:
    return datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)


def day(seconds: float) -> str:
    return f"{_as_datetime(seconds):%Y-%m-%d %H:%M} UTC"


def rfc3339(seconds: float) -> str:
    return f"{_as_datetime(seconds):%Y-%m-%dT%H:%M:%SZ}"


def seconds_of(timestamp: str | None) -> float:
    """Return the Unix time of one of the API's timestamps, which are in UTC, or 0 if there is none."""
    return datetime.datetime.fromisoformat(f"{timestamp[:19]}+00:00").timestamp() if timestamp else 0


@dataclass(frozen=True)
class Certificate:
    fingerprint: str
    subject: str
    issuer: str
    # Identifies its public key; empty for a kind of key that hosts cannot compare.
    key: str
    not_before: float
    not_after: float
    common_name: str = ""
    # DNS names and addresses. None for one that is yet to be issued, with whatever it will need.
    sans: tuple[str, ...] | None = None
    # None if it may be used for anything.
    usages: tuple[str, ...] | None = None
    can_sign: bool = False
    # In base64. One that a run is yet to issue has none, and names its signer's key instead.
    der: str = ""
    signer: str = ""

    def __str__(self) -> str:
        return f"'{self.common_name or self.subject}' ({f'sha256:{self.fingerprint}' if self.der else 'new'})"


@functools.lru_cache(maxsize=4096)
def parsed(der: str) -> x509.Certificate:
    with warnings.catch_warnings():  # OpenShift's serial numbers may be 0.
        warnings.simplefilter("ignore")
        return x509.load_der_x509_certificate(base64.b64decode(der))


def extension(certificate: x509.Certificate, kind: Any) -> Any:
    return next((found.value for found in certificate.extensions if isinstance(found.value, kind)), None)


def public_key_id(key: object) -> str:
    if isinstance(key, rsa.RSAPublicKey):
        number = key.public_numbers().n
    elif isinstance(key, ec.EllipticCurvePublicKey):
        number = key.public_numbers().x
    else:
        return ""
    return key_id(number.to_bytes((number.bit_length() + 7) // 8, "big"))


@functools.lru_cache(maxsize=4096)
def read_certificate(der: str) -> Certificate:
    certificate = parsed(der)
    constraints, key_usage = extension(certificate, x509.BasicConstraints), extension(certificate, x509.KeyUsage)
    usages = extension(certificate, x509.ExtendedKeyUsage)
    unlimited = not usages or ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE in usages
    is_authority = constraints.ca if constraints else certificate.version is x509.Version.v1
    names = common_names(certificate.subject)
    return Certificate(
        hashlib.sha256(base64.b64decode(der)).hexdigest()[:16],
        certificate.subject.rfc4514_string(),
        certificate.issuer.rfc4514_string(),
        public_key_id(certificate.public_key()),
        _validity_bound(certificate, "not_valid_before").timestamp(),
        expiry(certificate).timestamp(),
        names[-1] if names else "",
        sum(names_and_addresses(certificate.extensions), ()),
        None if unlimited else tuple(filter(None, (_USAGES.get(usage.dotted_string) for usage in usages))),
        is_authority and (key_usage is None or key_usage.key_cert_sign),
        der,
    )


@dataclass(frozen=True)
class Pem:
    """A file, or a field of a kubeconfig or a Secret."""

    certificates: tuple[Certificate, ...] = ()
    # The identifiers of its private keys, and of its public ones.
    keys: tuple[str, ...] = ()
    public_keys: tuple[str, ...] = ()
    # What Kubernetes would meet too, and what only kept us from looking.
    problem: str = ""
    doubt: str = ""
    absent: bool = False
    # Blocks that are cut short or garbled, which Go passes over.
    skipped: int = 0
    digest: str | None = None

    @property
    def leaf(self) -> Certificate | None:
        return self.certificates[0] if self.certificates and not self.problem else None

    @property
    def text(self) -> str:
        certificates = (parsed(certificate.der) for certificate in self.certificates)
        return b"".join(certificate.public_bytes(serialization.Encoding.PEM) for certificate in certificates).decode()

    def __str__(self) -> str:
        return listed(self.certificates) or "no certificate"


def _is_whole(der: str) -> bool:
    try:
        return len(der_fields(der_fields(base64.b64decode(der))[0][1])) == 3
    except (ValueError, IndexError):
        return False


def _public_key(der: str) -> str:
    try:
        return public_key_id(serialization.load_der_public_key(base64.b64decode(der)))
    except UNREADABLE:
        return ""


def _problem(view: Mapping[str, Any]) -> str:
    if view["empty"]:
        return "is empty"
    if view.get("encrypted") and not view["keys"]:
        return "holds a key that needs a passphrase"
    if not all(map(_is_whole, view["certificates"])):
        return "holds a certificate that is cut short or garbled"
    if view["certificates"] or view["keys"] or view["public_keys"]:
        return ""
    if view["skipped"]:
        return "holds no whole PEM block: it is cut short, or has text before -----BEGIN on the same line"
    return "is DER, but Kubernetes reads only PEM" if view["der"] else "is not PEM"


def pem_of(path: str, view: Mapping[str, Any]) -> Pem:
    """Build a Pem from a host's description of the file."""
    if "problem" in view or "doubt" in view:
        return Pem(problem=view.get("problem", ""), doubt=view.get("doubt", ""), absent=view.get("absent", False))
    if problem := _problem(view):
        return Pem(problem=problem, digest=view.get("digest"))
    try:
        certificates = tuple(map(read_certificate, view["certificates"]))
    except UNREADABLE as error:  # Go is the more lenient reader.
        return Pem(doubt=f"{path} holds a certificate that cannot be judged: {str(error)[:120]}")
    keys, public_keys = tuple(key or "" for key in view["keys"]), tuple(map(_public_key, view["public_keys"]))
    return Pem(certificates, keys, public_keys, skipped=view["skipped"], digest=view.get("digest"))


def common_names(subject: x509.Name) -> list[str]:
    return [str(name.value) for name in subject.get_attributes_for_oid(NameOID.COMMON_NAME)]


def alternative_names(extensions: x509.Extensions) -> list[x509.GeneralName]:
    return [
        name for found in extensions if isinstance(found.value, x509.SubjectAlternativeName) for name in found.value
    ]


def names_and_addresses(extensions: x509.Extensions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    names = alternative_names(extensions)
    return (
        tuple(name.value for name in names if isinstance(name, x509.DNSName)),
        tuple(str(name.value) for name in names if isinstance(name, x509.IPAddress) and "/" not in str(name.value)),
    )


def _validity_bound(certificate: x509.Certificate, field: str) -> datetime.datetime:
    aware = getattr(certificate, f"{field}_utc", None)  # cryptography 42 and later
    return aware or getattr(certificate, field).replace(tzinfo=datetime.timezone.utc)


def expiry(certificate: x509.Certificate) -> datetime.datetime:
    return _validity_bound(certificate, "not_valid_after")
