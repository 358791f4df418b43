"""The only holder of key material on the controller."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Sequence

from ..._base.crypto import ciphers
from .config import KEY_SIZES, NO_KNOWN_KEY
from .salsa import key_streams

# Protobuf, JSON and CBOR. Two bytes of JSON would match by chance once in 65,536 tries, so all of it must be text.
_PLAINTEXT = re.compile(rb'k8s\x00|\{"[ -~]{14}|\xd9\xd9\xf7[\xa0-\xbf][\x40-\x78][ -~]')
_SHORTEST_HEAD = 40


def _xor(left: bytes, right: bytes) -> bytes:
    size = min(len(left), len(right))
    return (int.from_bytes(left[:size], "big") ^ int.from_bytes(right[:size], "big")).to_bytes(size, "big")


def _plaintext_starts(provider: str, secret: bytes, heads: Sequence[bytes]) -> list[bytes]:
    if provider == "secretbox":  # nonce, authenticator, ciphertext
        streams = key_streams(secret, [head[:24] for head in heads])
        return [_xor(head[40:], stream) for head, stream in zip(heads, streams)]
    # One block of each value, chained by hand below.
    cipher = ciphers.Cipher(ciphers.algorithms.AES(secret), ciphers.modes.ECB())
    if provider == "aescbc":  # IV, ciphertext
        blocks = cipher.decryptor().update(b"".join(head[16:32] for head in heads))
        return [_xor(head[:16], blocks[16 * i : 16 * i + 16]) for i, head in enumerate(heads)]
    blocks = cipher.encryptor().update(b"".join(head[:12] + b"\0\0\0\2" for head in heads))  # nonce, ciphertext
    return [_xor(head[12:], blocks[16 * i : 16 * i + 16]) for i, head in enumerate(heads)]


class Keyring:
    def __init__(self) -> None:
        self._secrets: dict[str, bytes] = {}
        self._spellings: dict[str, None] = {}

    def add(self, secret: bytes) -> str:
        """Keep a key, and return its fingerprint."""
        fingerprint = "sha256:" + hashlib.sha256(secret).hexdigest()[:16]
        self._secrets[fingerprint] = secret
        if len(secret) >= min(KEY_SIZES["aescbc"]):
            spellings = (base64.b64encode(secret).decode().rstrip("="), secret.decode("utf-8", "replace"))
            self._spellings.update(dict.fromkeys(spellings))
        return fingerprint

    def secret(self, fingerprint: str) -> bytes:
        return self._secrets[fingerprint]

    def find_openers(self, provider: str, heads: Sequence[bytes]) -> list[str]:
        """For the start of each ciphertext, the fingerprint of the key that opens it."""
        openers = [NO_KNOWN_KEY] * len(heads)
        closed = [index for index, head in enumerate(heads) if len(head) >= _SHORTEST_HEAD]
        for fingerprint, secret in self._secrets.items():
            if closed and len(secret) in KEY_SIZES.get(provider, ()):
                for index, start in zip(closed, _plaintext_starts(provider, secret, [heads[i] for i in closed])):
                    if _PLAINTEXT.match(start):
                        openers[index] = fingerprint
                closed = [index for index in closed if openers[index] == NO_KNOWN_KEY]
        return openers

    def redact(self, text: str) -> str:
        """A last defence, for a key that someone pasted where a name belongs."""
        for spelling in self._spellings:
            text = text.replace(spelling, "[a key]")
        return text
