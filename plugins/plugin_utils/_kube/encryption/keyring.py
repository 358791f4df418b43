"""The only holder of key material on the controller."""

from __future__ import annotations

import base64
import hashlib
import hmac
import re
import struct
from collections.abc import Sequence

from ..._base.crypto import ciphers
from .config import KEY_SIZES, NO_KNOWN_KEY
from .kms import Envelope

# Protobuf, JSON and CBOR. Two bytes of JSON would match by chance once in 65,536 tries, so all of it must be text.
_PLAINTEXT = re.compile(rb'k8s\x00|\{"[ -~]{14}|\xd9\xd9\xf7[\xa0-\xbf][\x40-\x78][ -~]')
_SHORTEST_HEAD = 40
# A value that KMS v2 has encrypted under a seed starts with so many bytes, from which its own key is derived.
_INFO_BYTES = 32
# Salsa20's constants, and the words that its rounds mix.
_CONSTANTS = struct.unpack("<4I", b"expand 32-byte k")
_COLUMNS = ((0, 4, 8, 12), (5, 9, 13, 1), (10, 14, 2, 6), (15, 3, 7, 11))
_ROWS = ((0, 1, 2, 3), (5, 6, 7, 4), (10, 11, 8, 9), (15, 12, 13, 14))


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


def unwrapped_key_opens(secret: bytes, version: str, envelope: Envelope, head: bytes) -> bool:
    """Tell whether what a KMS plugin has unwrapped opens a value. Not every plugin notices that its key is wrong.

    https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/storage/value/encrypt/aes/aes_extended_nonce.go
    """
    if len(head) < (_INFO_BYTES + 28 if envelope.is_seed else _SHORTEST_HEAD):
        return False
    if envelope.is_seed:  # The first block of HKDF-Expand.
        secret, head = hmac.digest(secret, head[:_INFO_BYTES] + b"\1", "sha256"), head[_INFO_BYTES:]
    # Up to Kubernetes 1.24, KMS v1 wrote with CBC.
    modes = ("aesgcm", "aescbc") if version == "v1" else ("aesgcm",)
    return len(secret) in KEY_SIZES["aesgcm"] and any(
        _PLAINTEXT.match(_plaintext_starts(mode, secret, [head])[0]) for mode in modes
    )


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
        """Return, for the start of each ciphertext, the fingerprint of the key that opens it."""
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
        """Hide every known key in a text. This is a last defence, for a key that was pasted where a name belongs."""
        for spelling in self._spellings:
            text = text.replace(spelling, "[a key]")
        return text


def _rounds(start: list[int], mask: int) -> list[int]:
    words = list(start)
    for a, b, c, d in (_COLUMNS + _ROWS) * 10:
        for target, left, right, bits in ((b, a, d, 7), (c, b, a, 9), (d, c, b, 13), (a, d, c, 18)):
            shifted = ((words[left] + words[right]) & mask) << bits
            words[target] ^= (shifted | shifted >> 32) & mask
    return words


def key_streams(key: bytes, nonces: Sequence[bytes]) -> list[bytes]:
    """Return, for each 24-byte nonce, the 32 bytes of XSalsa20 that encrypt the start of the message."""
    lanes = len(nonces)
    ones = int.from_bytes((b"\1" + bytes(7)) * lanes, "little")
    mask = ones * 0xFFFFFFFF
    nonce = [int.from_bytes(b"".join(n[i : i + 4] + bytes(4) for n in nonces), "little") for i in range(0, 24, 4)]

    def state(secret: list[int], inputs: list[int]) -> list[int]:
        c = [ones * constant for constant in _CONSTANTS]
        return [c[0], *secret[:4], c[1], *inputs, c[2], *secret[4:], c[3]]

    mixed = _rounds(state([ones * word for word in struct.unpack("<8I", key)], nonce[:4]), mask)
    start = state([mixed[i] for i in (0, 5, 10, 15, 6, 7, 8, 9)], [*nonce[4:], 0, 0])
    end = _rounds(start, mask)
    # The block's first half is the authenticator's key.
    words = [((start[i] + end[i]) & mask).to_bytes(8 * lanes, "little") for i in range(8, 16)]
    return [b"".join(word[at : at + 4] for word in words) for at in range(0, 8 * lanes, 8)]
