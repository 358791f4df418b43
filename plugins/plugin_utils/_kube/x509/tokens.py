"""Service-account tokens, as the API server signs them.

https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/serviceaccount/jwt.go
"""

from __future__ import annotations

import base64
import hashlib
import json

from ..._base.crypto import ec, hashes, padding, rsa, serialization, utils
from .issuing import PrivateKey


def _encoded(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


def token_key_id(key: PrivateKey) -> str:
    """Return the `kid` of the tokens that this key signs."""
    return _encoded(hashlib.sha256(key.public_bytes(serialization.Encoding.DER)).digest())


def signed_token(claims: str, key: PrivateKey) -> str:
    """Return a token with these claims, which are encoded already."""
    is_rsa = isinstance(key.public_key, rsa.RSAPublicKey)
    bits = 256 if is_rsa else min(key.public_key.curve.key_size, 512)
    header = {"alg": f"{'RS' if is_rsa else 'ES'}{bits}", "kid": token_key_id(key)}
    signed, digest = f"{_encoded(json.dumps(header).encode())}.{claims}", getattr(hashes, f"SHA{bits}")()
    if is_rsa:
        return f"{signed}.{_encoded(key.sign(signed.encode(), padding.PKCS1v15(), digest))}"
    size = (key.public_key.curve.key_size + 7) // 8
    numbers = utils.decode_dss_signature(key.sign(signed.encode(), ec.ECDSA(digest)))
    return f"{signed}.{_encoded(b''.join(number.to_bytes(size, 'big') for number in numbers))}"
