"""Issues certificates that are like the ones they replace. No key is printed, logged or written here."""

from __future__ import annotations

import base64
import datetime
import ipaddress
import secrets
from collections.abc import Sequence
from typing import Any

from ..._base.crypto import UNREADABLE, NameOID, ec, hashes, rsa, serialization, x509
from ..._base.errors import Refusal
from ..addresses import address_in
from .certificates import Certificate, alternative_names, extension, parsed, public_key_id, read_certificate

DAY = 86400
# kubeadm's. https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/constants/constants.go#L44
BACKDATE, LEAF_LIFETIME, CA_LIFETIME = 300, 365 * DAY, 3650 * DAY
# The first bytes of the serial number of a renewed certificate, by which the next run knows it.
_RENEWED = b"\x0b\xe1\xa7"
_RANDOM_BYTES = 16
# OpenSSL's names, where cryptography has others.
_CURVES = {"secp256r1": "prime256v1"}


class PrivateKey:
    """A CA's key, or the one that signs tokens."""

    def __init__(self, key: Any) -> None:
        self._key, self.id = key, public_key_id(key.public_key())

    def __repr__(self) -> str:
        return f"PrivateKey({self.id})"

    @classmethod
    def read(cls, text: str, place: str) -> PrivateKey:
        try:
            key = serialization.load_pem_private_key(text.encode(), None)
        except UNREADABLE:
            raise Refusal(f"{place} holds no key that can be read without a passphrase.") from None
        if not isinstance(key, (rsa.RSAPrivateKey, ec.EllipticCurvePrivateKey)):
            raise Refusal(f"{place} holds a key that is neither RSA nor ECDSA.")
        return cls(key)

    @classmethod
    def throwaway(cls) -> PrivateKey:
        return cls(ec.generate_private_key(ec.SECP256R1()))

    def successor(self) -> PrivateKey:
        """Return a new key of the same kind and size."""
        if isinstance(self._key, rsa.RSAPrivateKey):
            return PrivateKey(rsa.generate_private_key(65537, max(self._key.key_size, 2048)))
        return PrivateKey(ec.generate_private_key(self._key.curve))

    @property
    def secret_text(self) -> str:
        encoding, form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        return self._key.private_bytes(encoding, form, serialization.NoEncryption()).decode()

    @property
    def public_key(self) -> Any:
        return self._key.public_key()

    def public_bytes(self, encoding: Any) -> bytes:
        return self.public_key.public_bytes(encoding, serialization.PublicFormat.SubjectPublicKeyInfo)

    def sign_certificate(self, builder: x509.CertificateBuilder) -> Certificate:
        der = builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.DER)
        return read_certificate(base64.b64encode(der).decode())

    def sign(self, data: bytes, *how: Any) -> bytes:
        return self._key.sign(data, *how)


def key_kind(certificate: Certificate) -> dict[str, Any]:
    """Describe a certificate's key for the host that makes another like it."""
    key = parsed(certificate.der).public_key()
    if isinstance(key, ec.EllipticCurvePublicKey):
        return {"curve": _CURVES.get(key.curve.name, key.curve.name)}
    return {"bits": max(key.key_size, 2048) if isinstance(key, rsa.RSAPublicKey) else 2048}


def read_public_key(text: str) -> Any:
    return serialization.load_pem_public_key(text.encode())


def was_renewed_today(certificate: Certificate, clock: float) -> bool:
    is_ours = certificate.der and parsed(certificate.der).serial_number >> 8 * _RANDOM_BYTES == int.from_bytes(
        _RENEWED, "big"
    )
    return bool(is_ours) and 0 <= clock - certificate.not_before < DAY


def leaf_lifetime(leaf: Certificate, issuer: Certificate) -> float:
    """Return as long as it was given before, and at least a year."""
    # Up to 1.30, kubeadm dated a leaf from the start of its CA, whenever it was issued.
    if leaf.not_before == issuer.not_before and leaf.not_after < issuer.not_after:
        return LEAF_LIFETIME
    return max(round((leaf.not_after - leaf.not_before) / DAY) * DAY, LEAF_LIFETIME)


def _builder(
    subject: x509.Name, public_key: Any, clock: float, seconds: float, is_renewal: bool = False
) -> x509.CertificateBuilder:
    def moment(offset: float) -> datetime.datetime:
        # The last moment that X.509 can name stands for "never".
        latest = datetime.datetime(9999, 12, 31, tzinfo=datetime.timezone.utc).timestamp()
        return datetime.datetime.fromtimestamp(min(int(clock + offset), latest), datetime.timezone.utc)

    serial = int.from_bytes((_RENEWED if is_renewal else b"\x01") + secrets.token_bytes(_RANDOM_BYTES), "big")
    builder = x509.CertificateBuilder(subject_name=subject, public_key=public_key, serial_number=serial)
    return builder.not_valid_before(moment(-BACKDATE)).not_valid_after(moment(seconds))


def _with_extensions(
    builder: x509.CertificateBuilder, like: Certificate, left_out: Sequence[type]
) -> x509.CertificateBuilder:
    # These tell of the old issuer and the old key.
    left_out = (*left_out, x509.AuthorityKeyIdentifier, x509.SubjectKeyIdentifier, x509.AuthorityInformationAccess)
    for found in parsed(like.der).extensions:
        if not isinstance(found.value, (*left_out, x509.CRLDistributionPoints)):
            builder = builder.add_extension(found.value, found.critical)
    return builder


def _signed(builder: x509.CertificateBuilder, issuer: Certificate, key: PrivateKey) -> Certificate:
    authority = parsed(issuer.der)
    if identifier := extension(authority, x509.SubjectKeyIdentifier):
        builder = builder.add_extension(x509.AuthorityKeyIdentifier(identifier.digest, None, None), False)
    return key.sign_certificate(builder.issuer_name(authority.subject))


def _general_name(name: str) -> x509.GeneralName:
    return x509.IPAddress(ipaddress.ip_address(name)) if address_in(name) else x509.DNSName(name)


def reissued(
    leaf: Certificate,
    issuer: Certificate,
    key: PrivateKey,
    clock: float,
    seconds: float,
    public_key: Any = None,
    more_names: Sequence[str] = (),
    is_renewal: bool = False,
) -> Certificate:
    """Issue a leaf again with its subject, names and usages, for its own key or for `public_key`."""
    before = parsed(leaf.der)
    builder = _builder(before.subject, public_key or before.public_key(), clock, seconds, is_renewal)
    builder = _with_extensions(builder, leaf, [x509.SubjectAlternativeName])
    if names := list(dict.fromkeys([*alternative_names(before.extensions), *map(_general_name, more_names)])):
        builder = builder.add_extension(x509.SubjectAlternativeName(names), not len(before.subject))
    return _signed(builder, issuer, key)


def client_certificate(name: str, public_key: Any, issuer: Certificate, key: PrivateKey, clock: float) -> Certificate:
    """Issue one that is in no group and ends within minutes, to see whether a server accepts this CA."""
    builder = _builder(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)]), public_key, clock, 2 * BACKDATE)
    return _signed(builder.add_extension(x509.ExtendedKeyUsage([x509.OID_CLIENT_AUTH]), False), issuer, key)


def _authority(
    builder: x509.CertificateBuilder, like: Certificate, identifier: x509.SubjectKeyIdentifier
) -> x509.CertificateBuilder:
    builder = _with_extensions(builder, like, []).add_extension(identifier, False)
    if not extension(parsed(like.der), x509.BasicConstraints):  # It was of version 1.
        builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), True)
    return builder


def _identifier(authority: Certificate) -> x509.SubjectKeyIdentifier:
    own = parsed(authority.der)
    return extension(own, x509.SubjectKeyIdentifier) or x509.SubjectKeyIdentifier.from_public_key(own.public_key())


def _ca_lifetime(authority: Certificate) -> float:
    return max(round((authority.not_after - authority.not_before) / DAY) * DAY, CA_LIFETIME)


def extended_authority(authority: Certificate, key: PrivateKey, clock: float) -> Certificate:
    """Issue a CA again with the same key, subject and identifier, so that all that it has signed stays valid."""
    subject = parsed(authority.der).subject
    builder = _builder(subject, key.public_key, clock, _ca_lifetime(authority), is_renewal=True)
    return key.sign_certificate(_authority(builder, authority, _identifier(authority)).issuer_name(subject))


def new_authority(old: Certificate, key: PrivateKey, clock: float, serial: str) -> Certificate:
    """Make a CA like the old one. Its subject gains a serial, since OpenSSL may try only one CA of each subject."""
    kept = [attribute for attribute in parsed(old.der).subject if attribute.oid != NameOID.SERIAL_NUMBER]
    subject = x509.Name([*kept, x509.NameAttribute(NameOID.SERIAL_NUMBER, serial)])
    builder = _builder(subject, key.public_key, clock, _ca_lifetime(old))
    identifier = x509.SubjectKeyIdentifier.from_public_key(key.public_key)
    return key.sign_certificate(_authority(builder, old, identifier).issuer_name(subject))


def cross_signed(authority: Certificate, issuer: Certificate, key: PrivateKey, clock: float) -> Certificate:
    """Sign one CA with another. A leaf that is followed by the result satisfies those who trust either."""
    own = parsed(authority.der)
    builder = _builder(own.subject, own.public_key(), clock, authority.not_after - clock)
    return _signed(_authority(builder, authority, _identifier(authority)), issuer, key)


def can_cross_sign(authority: Certificate) -> bool:
    constraints = extension(parsed(authority.der), x509.BasicConstraints)
    return constraints is None or constraints.path_length != 0
