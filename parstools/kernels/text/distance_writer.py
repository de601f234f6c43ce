"""Lines of names and distances. Name i is names[offsets[i]:offsets[i + 1]], ready spelled."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.text.numbers import (
    LONGEST_COUNT,
    LONGEST_REAL,
    NUMBER_WIDTH,
    write_number,
)
from cython.cimports.parstools.kernels.types import (
    Byte,
    BytePtr,
    Bytes,
    Index,
    Ints,
    Longs,
    Number,
    Text,
    TextPtr,
)

# Each small count has its digits ready, padded so that one copy of eight bytes moves them.
Spelled = cython.struct(digits=Byte[7], size=Byte)
SPELLED = cython.declare(Spelled[10000])


def _spell_small_counts() -> None:
    digits = cython.declare(Byte[32])
    for count in range(10000):
        SPELLED[count].size = write_number(digits, count)
        memcpy(SPELLED[count].digits, digits, SPELLED[count].size)


_spell_small_counts()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def put_number(out: BytePtr, value: Number) -> BytePtr:
    if Number is not cython.double and 0 <= value < 10000:
        spelled = cython.address(SPELLED[cython.cast(Index, value)])
        size: Index = spelled.size
        memcpy(out, spelled, cython.sizeof(Spelled))
        return out + size
    return out + write_number(out, value)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def put_text(out: BytePtr, text: TextPtr, start: Index, stop: Index) -> BytePtr:
    memcpy(out, text + start, stop - start)
    return out + stop - start


def write_rows(
    rows: Number[:, ::1],
    start: Index,
    lower: cython.bint,
    names: Text,
    offsets: Longs,
    separator: Byte,
) -> memoryview:
    """A line for each sample from `start`: its name, then all its distances or the `lower`."""
    count: Index = rows.shape[0]
    cell: Index = 1 + (LONGEST_REAL if Number is cython.double else LONGEST_COUNT)
    room: Index = count * (rows.shape[1] * cell + 1) + offsets[start + count] - offsets[start]
    buffer = np.empty(room + NUMBER_WIDTH, np.uint8)
    view: Bytes = buffer
    out: BytePtr = cython.address(view[0])
    with cython.nogil:
        for place in range(count):
            sample: Index = start + place
            out = put_text(out, cython.address(names[0]), offsets[sample], offsets[sample + 1])
            width: Index = sample if lower else rows.shape[1]
            row: cython.pointer[Number] = cython.address(rows[place, 0]) if width else cython.NULL
            for column in range(width):
                out[0] = separator
                out = put_number(out + 1, row[column])
            out[0] = ord("\n")
            out += 1
    return buffer[: out - cython.address(view[0])].data


def write_pairs(
    first: Ints, second: Ints, values: Number[::1], names: Text, offsets: Longs, ending: Text
) -> memoryview:
    """A line for each pair: two names, each spelled with its tab, the distance and `ending`."""
    room: Index = NUMBER_WIDTH + first.shape[0] * (LONGEST_REAL + ending.shape[0])
    for pair in range(first.shape[0]):
        room += offsets[first[pair] + 1] - offsets[first[pair]]
        room += offsets[second[pair] + 1] - offsets[second[pair]]
    buffer = np.empty(room, np.uint8)
    view: Bytes = buffer
    out: BytePtr = cython.address(view[0])
    spellings: TextPtr = cython.address(names[0])
    with cython.nogil:
        for pair in range(first.shape[0]):
            out = put_text(out, spellings, offsets[first[pair]], offsets[first[pair] + 1])
            out = put_text(out, spellings, offsets[second[pair]], offsets[second[pair] + 1])
            out = put_number(out, values[pair])
            out = put_text(out, cython.address(ending[0]), 0, ending.shape[0])
    return buffer[: out - cython.address(view[0])].data
