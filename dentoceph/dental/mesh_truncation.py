"""Tells whether a mesh file is cut short, where VTK would crash or return part of a jaw without a word."""

import re
import struct
from collections.abc import Callable

_STL_HEADER_BYTES, _STL_TRIANGLE_BYTES = 84, 50
_PLY_TYPES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"), "bBhHiIfd", strict=True)),
}
_PLY_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}

PlyElement = tuple[int, list[list[str]]]
"""The number of records, and for each property its type, or a list's length type and item type."""


def stl_is_whole(content: bytes) -> bool:
    if b"\0" not in content:  # text
        return b"endsolid" in content.lower().rpartition(b"endfacet")[2]
    triangles = int.from_bytes(content[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    return len(content) >= _STL_HEADER_BYTES + triangles * _STL_TRIANGLE_BYTES


def obj_is_whole(content: bytes) -> bool:
    """The format states no counts. A file that stops within a line and leaves vertices unused is cut short."""
    if content.endswith(b"\n"):
        return True
    faces = re.findall(rb"(?m)^f[ \t](.*)", content)
    used = {corner.split(b"/")[0] for face in faces for corner in face.split()}
    return any(index.startswith(b"-") for index in used) or len(used) >= len(re.findall(rb"(?m)^v[ \t]", content))


def ply_is_whole(content: bytes) -> bool:
    """True if the body holds every record that the header announces."""
    try:
        header, body = re.split(rb"end_header[ \t]*\r?\n", content, maxsplit=1)
        encoding, elements = _ply_header(header.decode("latin-1"))
        if encoding == "ascii":
            words = body.split()
            return _ply_length(elements, dict.fromkeys(_PLY_TYPES, 1), lambda _, at: int(words[at])) <= len(words)
        codes = {name: struct.Struct(_PLY_BYTE_ORDERS[encoding] + code) for name, code in _PLY_TYPES.items()}
        sizes = {name: code.size for name, code in codes.items()}
        return _ply_length(elements, sizes, lambda name, at: codes[name].unpack_from(body, at)[0]) <= len(body)
    except (ValueError, LookupError, struct.error):
        return False


def _ply_header(header: str) -> tuple[str, list[PlyElement]]:
    encoding = ""
    elements: list[PlyElement] = []
    for line in header.split("\n"):
        match line.split():
            case ["format", name, _]:
                encoding = name
            case ["element", _, count]:
                elements.append((int(count), []))
            case ["property", "list", *types, _] | ["property", *types, _]:
                elements[-1][1].append(types)
    return encoding, elements


def _ply_length(elements: list[PlyElement], sizes: dict[str, int], read: Callable[[str, int], int]) -> int:
    """The body's length in the unit of `sizes`. `read(type, offset)` gives the length of the list there."""
    offset = 0
    for count, properties in elements:
        if all(len(types) == 1 for types in properties):
            offset += count * sum(sizes[types[0]] for types in properties)
            continue
        for _ in range(count):
            for types in properties:
                offset += sizes[types[0]] + (abs(read(types[0], offset)) * sizes[types[1]] if types[1:] else 0)
    return offset
