"""What may leave a host of a PEM file: its certificates, and a fingerprint of each key's public half."""

from __future__ import absolute_import, division, print_function

import base64
import binascii
import hashlib
import re

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Tuple

# As Go reads it: each mark at the start of a line, and any text between blocks. A BEGIN without its END is skipped.
_BLOCK = re.compile(b"(?ms)^-----BEGIN ([^\n]*?)-----[ \t\r]*\n((?:(?!^-----BEGIN ).)*?)^-----END \\1-----[ \t\r]*$")
_BASE64 = re.compile(b"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?\\Z")
_INTEGER, _OCTETS, _SEQUENCE, _EC_PUBLIC_KEY = 0x02, 0x04, 0x30, 0xA1


def key_id(number):
    # type: (bytes) -> str
    """Return the id of an RSA key's modulus, or of the x of a point on a curve."""
    return hashlib.sha256(number.lstrip(b"\0")).hexdigest()[:16]


def der_fields(der):
    # type: (bytes) -> List[Tuple[int, bytes]]
    """Return the tag and content of each value. Raises ValueError if they do not add up."""
    data, fields, at = bytearray(der), [], 0
    while at < len(data):
        if at + 2 > len(data):
            raise ValueError("cut short")
        tag, size, at = data[at], data[at + 1], at + 2
        if size > 0x7F:
            size, at = int(binascii.hexlify(der[at : at + size - 0x80]), 16), at + size - 0x80
        if at + size > len(data):
            raise ValueError("cut short")
        fields.append((tag, der[at : at + size]))
        at += size
    return fields


def _private_key_id(der):
    # type: (bytes) -> Optional[str]
    """Return the key's id, or None if it lacks its public half. Like Go, ignore what the block is called."""
    fields = der_fields(der_fields(der)[0][1])
    tags = [tag for tag, _content in fields]
    if tags[:3] == [_INTEGER] * 3:  # PKCS #1
        return key_id(fields[1][1])
    if tags[:3] == [_INTEGER, _SEQUENCE, _OCTETS]:  # PKCS #8, around one of the others
        return _private_key_id(fields[2][1]) if fields[2][1][:1] == b"\x30" else None
    if tags[:2] != [_INTEGER, _OCTETS]:  # SEC 1
        raise ValueError("not a key")
    for tag, content in fields:
        if tag == _EC_PUBLIC_KEY:
            point = der_fields(content)[0][1][1:]
            return key_id(point[1 : 1 + len(point) // 2] if point[:1] == b"\4" else point[1:])
    return None


def with_blocks(content, ending, blocks):
    # type: (bytes, bytes, bytes) -> bytes
    """Return a PEM file with these blocks in place of all whose kind has that ending. The others stay."""
    pieces, at = [], 0  # type: Tuple[List[bytes], int]
    for block in _BLOCK.finditer(content):
        if block.group(1).endswith(ending):
            pieces += [content[at : block.start()], b"" if pieces else blocks]
            at = block.end() + 1
    if pieces:
        return b"".join(pieces) + content[at:]
    # Go passes over both blocks if one ends on the line on which the next begins.
    return content + (b"\n" if content and not content.endswith(b"\n") else b"") + blocks


def public_view(content):
    # type: (bytes) -> Dict[str, Any]
    view = {"certificates": [], "public_keys": [], "keys": [], "skipped": content.count(b"-----BEGIN ")}  # type: Any
    for kind, body in _BLOCK.findall(content):
        text = b"".join(body.split())
        if kind.endswith(b"PRIVATE KEY") and b"ENCRYPTED" in kind + body.partition(b"\n")[0]:
            view["encrypted"] = True
        elif not _BASE64.match(text):
            continue
        elif kind == b"CERTIFICATE":
            view["certificates"].append(text.decode())
        elif kind.endswith(b"PUBLIC KEY"):
            view["public_keys"].append(text.decode())
        elif kind.endswith(b"PRIVATE KEY"):
            try:
                view["keys"].append(_private_key_id(base64.b64decode(text)))
            except (ValueError, IndexError):
                continue
        view["skipped"] -= 1
    return dict(view, empty=not content.strip(), der=content[:1] == b"\x30" and b"\0" in content)
