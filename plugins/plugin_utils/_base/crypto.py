"""All that is used of `cryptography`. Ansible demands that plugins load without it, so its lack shows at first use."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from .errors import Refusal

__all__ = [
    "UNREADABLE",
    "ExtendedKeyUsageOID",
    "NameOID",
    "ciphers",
    "ec",
    "exceptions",
    "hashes",
    "padding",
    "rsa",
    "serialization",
    "utils",
    "x509",
]


class _Missing:
    def __getattr__(self, name: str) -> NoReturn:
        raise Refusal("The controller lacks the Python package cryptography. Install it beside ansible-core.")


try:
    from cryptography import exceptions, x509
    from cryptography.hazmat.primitives import ciphers, hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils
    from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
except ImportError:
    if not TYPE_CHECKING:
        globals().update(dict.fromkeys(__all__, _Missing()), UNREADABLE=())
else:
    # What it raises for a request or certificate that it cannot read. Much is parsed only when it is asked for.
    UNREADABLE = (
        ValueError,
        TypeError,
        x509.DuplicateExtension,
        x509.InvalidVersion,
        x509.UnsupportedGeneralNameType,
        exceptions.UnsupportedAlgorithm,
    )
