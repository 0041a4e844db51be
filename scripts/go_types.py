"""Reads from an x86-64 Go program what its compiler left there: the types that it can reflect on, and its strings."""

import re
import struct
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

SCALARS = {1: "bool", 2: "int", 5: "int32", 6: "int", 7: "uint", 10: "uint32", 11: "uint", 13: "float", 14: "float"}
INTERFACE, MAP, POINTER, SLICE, STRING, STRUCT = 20, 21, 22, 23, 24, 25
# These decode themselves, so their fields say nothing about what a file may hold.
OPAQUE = {"Duration": "duration", "Quantity": "quantity", "QuantityValue": "quantity"} | dict.fromkeys(
    ("Time", "TimeOrMetaDuration", "RawExtension", "Unknown", "ObjectMeta"), "any"
)
# Positions in the runtime's description of a module, in words.
TYPES, TYPE_LINKS = 37, 44
LINE_TABLE = b"\xf1\xff\xff\xff\x00\x00\x01\x08"


class GoProgram:
    def __init__(self, path: Path) -> None:
        file = path.read_bytes()
        segments_at, sections_at = struct.unpack_from("<QQ", file, 32)
        segments, _, sections = struct.unpack_from("<HHH", file, 56)
        self._memory = bytearray()
        for index in range(segments):
            kind, _, offset, address, _, size = struct.unpack_from("<IIQQQQ", file, segments_at + 56 * index)
            if kind == 1:  # loaded
                self._memory += bytes(max(0, address - len(self._memory)))
                self._memory[address : address + size] = file[offset : offset + size]
        for index in range(sections):
            _, kind, _, _, offset, size = struct.unpack_from("<IIQQQQ", file, sections_at + 64 * index)
            for place, _, target in struct.iter_unpack("<QQQ", file[offset : offset + size]) if kind == 4 else ():
                struct.pack_into("<Q", self._memory, place, target)  # a relocation, for a program loaded at 0

    @cached_property
    def _module(self) -> int:
        """It starts with the address of the table of lines. That table has had this head since Go 1.20."""
        return self._memory.rindex(struct.pack("<Q", self._memory.rindex(LINE_TABLE)))

    def _word(self, address: int, index: int = 0) -> int:
        return int(struct.unpack_from("<Q", self._memory, address + 8 * index)[0])

    def _relative(self, address: int) -> int:
        return self._word(self._module, TYPES) + int(struct.unpack_from("<i", self._memory, address)[0])

    def _text(self, address: int) -> tuple[str, int]:
        """One that starts with its length, and the address after it."""
        length, start = self._memory[address], address + 1
        if length > 127:
            length, start = length - 128 + 128 * self._memory[start], start + 1
        return self._memory[start : start + length].decode(), start + length

    def _kind(self, go_type: int) -> int:
        return self._memory[go_type + 23] & 31

    def _name(self, go_type: int) -> str:
        return self._text(self._relative(go_type + 40) + 1)[0].rpartition(".")[2]

    def structs(self) -> Iterator[tuple[str, str, int]]:
        """The package, name and address of each named struct."""
        links, count = self._word(self._module, TYPE_LINKS), self._word(self._module, TYPE_LINKS + 1)
        pointers = (self._relative(links + 4 * index) for index in range(count))
        for go_type in (self._word(pointer, 6) for pointer in pointers if self._kind(pointer) == POINTER):
            if self._kind(go_type) == STRUCT and self._memory[go_type + 20] & 1:
                yield self._text(self._relative(go_type + 80) + 1)[0], self._name(go_type), go_type

    def json_fields(self, go_type: int, prefix: str = "") -> Iterator[tuple[str, str]]:
        """The path and type of each field, at any depth."""
        fields = self._word(go_type, 7)
        for index in range(self._word(go_type, 8)):
            name_at, inner = self._word(fields, 3 * index), self._word(fields, 3 * index + 1)
            name, end = self._text(name_at + 1)
            is_exported, has_tag, is_embedded = (self._memory[name_at] & bit for bit in (1, 2, 8))
            tag = re.search(r'json:"([^",]*)', self._text(end)[0] if has_tag else "")
            key = tag[1] if tag else ""
            spelling, inner = self._spell(inner)
            if is_embedded and not key:
                yield from self.json_fields(inner, prefix)
            elif is_exported and key != "-":
                yield f"{prefix}{key or name}", spelling
                if spelling.endswith("object"):
                    yield from self.json_fields(inner, f"{prefix}{key or name}.")

    def _spell(self, go_type: int) -> tuple[str, int]:
        """Also gives the innermost type."""
        kind = self._kind(go_type)
        if kind == SLICE and self._kind(self._word(go_type, 6)) == 8:
            return "string", go_type  # bytes, in base64
        if kind in (POINTER, SLICE, MAP):
            spelling, inner = self._spell(self._word(go_type, 7 if kind == MAP else 6))
            return {POINTER: "", SLICE: "[]", MAP: "{}"}[kind] + spelling, inner
        if kind == STRUCT:
            return OPAQUE.get(self._name(go_type), "object"), go_type
        return (SCALARS | {STRING: "string", INTERFACE: "any"})[kind], go_type

    def strings(self) -> Iterator[bytes]:
        """Those that the code loads by their address and length."""
        for load in re.finditer(
            rb"[\x48\x4c]\x8d[\x05\x0d\x15\x1d\x35\x3d](....)\x41?[\xb8-\xbf](.)\0\0\0", self._memory, re.S
        ):
            start = load.end(1) + struct.unpack("<i", load[1])[0]
            yield bytes(self._memory[start : start + load[2][0]])

    def mentions(self, text: str) -> bool:
        return text.encode() in self._memory
