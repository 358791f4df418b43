"""The fields of certificates and requests, whichever version of `cryptography` reads them."""

from __future__ import annotations

import datetime

from ..._base.crypto import NameOID, x509


def common_names(subject: x509.Name) -> list[str]:
    return [str(name.value) for name in subject.get_attributes_for_oid(NameOID.COMMON_NAME)]


def alternative_names(extensions: x509.Extensions) -> list[x509.GeneralName]:
    return [name for it in extensions if isinstance(it.value, x509.SubjectAlternativeName) for name in it.value]


def names_and_addresses(extensions: x509.Extensions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    names = alternative_names(extensions)
    return (
        tuple(name.value for name in names if isinstance(name, x509.DNSName)),
        tuple(str(name.value) for name in names if isinstance(name, x509.IPAddress) and "/" not in str(name.value)),
    )


def _moment(certificate: x509.Certificate, field: str) -> datetime.datetime:
    aware = getattr(certificate, f"{field}_utc", None)  # cryptography 42 and later
    return aware or getattr(certificate, field).replace(tzinfo=datetime.timezone.utc)


def valid_from(certificate: x509.Certificate) -> datetime.datetime:
    return _moment(certificate, "not_valid_before")


def expiry(certificate: x509.Certificate) -> datetime.datetime:
    return _moment(certificate, "not_valid_after")
