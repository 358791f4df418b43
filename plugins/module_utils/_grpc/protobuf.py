"""The two wire types of Protocol Buffers that etcd and KMS plugins use: whole numbers and bytes.

https://protobuf.dev/programming-guides/encoding/
"""

import functools
from typing import Any, Dict, Iterator, List, Tuple, Union

from .._portable.errors import HostError

NUMBER, BYTES = 0, 2


@functools.lru_cache(maxsize=256)
def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def read_varint(data: bytes, position: int) -> Tuple[int, int]:
    """Return the number at this position, and the position after it."""
    number = shift = 0
    while True:
        byte = data[position]
        position += 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number, position
        shift += 7


def encode(message: Dict[int, Union[int, bytes]]) -> bytes:
    """Encode a message that is given by its field numbers."""
    parts = []
    for field, value in message.items():
        if isinstance(value, bytes):
            parts += [_varint(field << 3 | BYTES), _varint(len(value)), value]
        else:
            parts += [_varint(field << 3 | NUMBER), _varint(value)]
    return b"".join(parts)


def fields(message: bytes) -> Iterator[Tuple[int, Any]]:
    """Yield the number and value of each field. Zeros and empty strings are not sent."""
    position, end = 0, len(message)
    while position < end:
        tag = message[position]
        tag, position = (tag, position + 1) if tag < 0x80 else read_varint(message, position)
        number, position = read_varint(message, position)
        if tag & 7 == NUMBER:
            yield tag >> 3, number
        elif tag & 7 == BYTES and position + number <= end:
            yield tag >> 3, message[position : position + number]
            position += number
        else:
            raise HostError("the reply is not the message that was expected")


def repeated(message: bytes, field: int) -> List[bytes]:
    """Return every value of a repeated field."""
    return [value for number, value in fields(message) if number == field]
