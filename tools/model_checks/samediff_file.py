"""Reads the stored arrays of a SameDiff file, without any code of ndops's."""

import struct
from pathlib import Path

import numpy as np
from check import Array

# The slots of FlatGraph, FlatVariable and FlatArray that matter here.
VARIABLES = 1
NAME, NDARRAY = 1, 4
SHAPE_INFO, BUFFER, DTYPE, BYTE_ORDER = 0, 1, 2, 3

DTYPES = {1: "b1", 5: "f4", 6: "f8", 9: "i4", 10: "i8"}
COLUMN_MAJOR = ord("f")


class Table:
    """A FlatBuffers table, given by the place of the offset that leads to it."""

    def __init__(self, data: bytes, reference: int) -> None:
        self._data = data
        self._start = self._follow(reference)

    def _number(self, code: str, at: int) -> int:
        return int(struct.unpack_from(f"<{code}", self._data, at)[0])

    def _follow(self, at: int) -> int:
        return at + self._number("I", at)

    def _field(self, slot: int) -> int:
        """Its place in the file, or 0 if it is absent."""
        vtable = self._start - self._number("i", self._start)
        entry = 4 + 2 * slot
        offset = self._number("H", vtable + entry) if entry < self._number("H", vtable) else 0
        return offset and self._start + offset

    def _elements(self, slot: int, size: int) -> range:
        if not self.has(slot):
            return range(0)
        start = self._follow(self._field(slot)) + 4
        return range(start, start + size * self._number("I", start - 4), size)

    def has(self, slot: int) -> bool:
        return self._field(slot) != 0

    def byte(self, slot: int) -> int:
        return self._number("b", self._field(slot)) if self.has(slot) else 0

    def raw(self, slot: int) -> bytes:
        places = self._elements(slot, 1)
        return self._data[places.start : places.stop]

    def longs(self, slot: int) -> list[int]:
        return [self._number("q", at) for at in self._elements(slot, 8)]

    def table(self, slot: int) -> "Table":
        return Table(self._data, self._field(slot))

    def tables(self, slot: int) -> list["Table"]:
        return [Table(self._data, at) for at in self._elements(slot, 4)]


def to_array(stored: Table) -> Array:
    rank, *info = stored.longs(SHAPE_INFO)
    dtype = (">" if stored.byte(BYTE_ORDER) else "<") + DTYPES[stored.byte(DTYPE)]
    elements = np.frombuffer(stored.raw(BUFFER), dtype).astype(np.float64)
    return elements.reshape(info[:rank], order="F" if info[-1] == COLUMN_MAJOR else "C")


def read_arrays(path: Path) -> dict[str, Array]:
    """By name, as float64."""
    return {
        variable.raw(NAME).decode(): to_array(variable.table(NDARRAY))
        for variable in Table(path.read_bytes(), 0).tables(VARIABLES)
        if variable.has(NDARRAY)
    }
