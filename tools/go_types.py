"""Reads the types that a Go program has compiled in, which are what it decodes its configuration into.

The layout is that of Go 1.20 to 1.25, on 64 bits: https://github.com/golang/go/blob/go1.24.0/src/internal/abi/type.go
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

KINDS = (
    "invalid bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 complex64 "
    "complex128 array chan func interface map pointer slice string struct unsafe"
).split()
COMMON_BYTES = 48
_HAS_PACKAGE, _HAS_EXTRA_STAR = 1, 2
_HAS_TAG, _IS_EMBEDDED = 2, 8
_FUNCTION_TABLE = rb"\xf1\xff\xff\xff\x00\x00\x01\x08"


class Segment(NamedTuple):
    offset: int
    address: int
    size: int


class Field(NamedTuple):
    # Its name in JSON. Empty for a struct whose fields stand among those of its holder.
    key: str
    type: GoType


class GoProgram:
    def __init__(self, path: Path) -> None:
        content = self._content = path.read_bytes()
        # conda's relocation damages the section headers, so only the program headers are read.
        (first,), (size, count) = struct.unpack_from("<Q", content, 32), struct.unpack_from("<HH", content, 54)
        headers = (struct.unpack_from("<I4xQQ8xQ", content, first + size * index) for index in range(count))
        self._segments = [Segment(*header) for kind, *header in headers if kind == 1]
        # The runtime's moduledata starts with the address of the table of functions.
        tables = (self._address(found.start()) for found in re.finditer(_FUNCTION_TABLE, content))
        module = max(self._module_data(table) for table in tables)
        self.types_start, links, count = struct.unpack_from("<Q48xQQ", content, module + 37 * 8)
        self._links = self.read(links, 4 * count)

    def _module_data(self, table: int) -> int:
        """Its second word is the address of the names, which follow the table's header."""
        found = (match.start() for match in re.finditer(re.escape(struct.pack("<Q", table)), self._content))
        return next((at for at in found if 0 < struct.unpack_from("<Q", self._content, at + 8)[0] - table < 256), -1)

    def _address(self, offset: int) -> int:
        return next(one.address + offset - one.offset for one in self._segments if 0 <= offset - one.offset < one.size)

    def read(self, address: int, size: int) -> bytes:
        segment = next(one for one in self._segments if 0 <= address - one.address < one.size)
        start = address - segment.address + segment.offset
        return self._content[start : start + size]

    def number(self, address: int, form: str = "<Q") -> int:
        return struct.unpack(form, self.read(address, struct.calcsize(form)))[0]

    def text(self, address: int) -> tuple[str, int]:
        """Return a text that has its length in front, and the address after it."""
        length = shift = 0
        while True:
            byte = self.number(address, "B")
            length, shift, address = length | (byte & 127) << shift, shift + 7, address + 1
            if byte < 128:
                return self.read(address, length).decode(), address + length

    def structs(self) -> Iterator[GoType]:
        for (offset,) in struct.iter_unpack("<i", self._links):
            listed = GoType(self, self.types_start + offset)
            if listed.kind == "pointer" and listed.element.kind == "struct":
                yield listed.element


@dataclass(frozen=True)
class GoType:
    program: GoProgram
    address: int

    def _flag(self, flag: int) -> bool:
        return bool(self.program.number(self.address + 20, "B") & flag)

    def _name_at(self, address: int) -> str:
        return self.program.text(self.program.types_start + self.program.number(address, "<i") + 1)[0]

    @property
    def kind(self) -> str:
        return KINDS[self.program.number(self.address + 23, "B") & 31]

    @property
    def name(self) -> str:
        """Return a name such as v1.Duration."""
        return self._name_at(self.address + 40)[self._flag(_HAS_EXTRA_STAR) :]

    @property
    def package(self) -> str:
        """Return the import path of a named struct."""
        return self._name_at(self.address + COMMON_BYTES + 32) if self._flag(_HAS_PACKAGE) else ""

    @property
    def element(self) -> GoType:
        """Return what a pointer, a slice or a map holds."""
        offset = COMMON_BYTES + (8 if self.kind == "map" else 0)
        return GoType(self.program, self.program.number(self.address + offset))

    def fields(self) -> Iterator[Field]:
        """Yield the fields that JSON can set."""
        number, text = self.program.number, self.program.text
        first, count = number(self.address + COMMON_BYTES + 8), number(self.address + COMMON_BYTES + 16)
        for address in range(first, first + 24 * count, 24):
            flags = number(number(address), "B")
            name, end = text(number(address) + 1)
            tag = re.search(r'json:"([^",]*)', text(end)[0]) if flags & _HAS_TAG else None
            key = (tag and tag[1]) or ("" if flags & _IS_EMBEDDED else name)
            if name[0].isupper() and key != "-":
                yield Field(key, GoType(self.program, number(address + 8)))
