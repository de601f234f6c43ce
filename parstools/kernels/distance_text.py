# targets: all
"""Lines of names and distances, read and written."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.numbers import NUMBER_WIDTH, read_number, write_number
from cython.cimports.parstools.kernels.scan import find, occurrences
from cython.cimports.parstools.kernels.types import (
    Byte,
    BytePtr,
    Bytes,
    Code,
    Codes,
    Index,
    Ints,
    LongRows,
    Longs,
    Number,
    Real,
    RealPtr,
    Reals,
    Stored,
    Text,
    TextPtr,
    Word,
)

# Each count below 10,000 as its digits, with their number in the last byte.
SPELLED = cython.declare(Word[10000])


def _spell_counts() -> None:
    digits = cython.declare(Byte[32])
    for count in range(10000):
        digits[7] = write_number(digits, count)
        memcpy(cython.address(SPELLED[count]), digits, 8)


_spell_counts()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def put_number(out: BytePtr, value: Number) -> BytePtr:
    if Number is not cython.double and 0 <= value < 10000:
        spelled: BytePtr = cython.cast(BytePtr, cython.address(SPELLED[cython.cast(Index, value)]))
        size: Index = spelled[7]
        memcpy(out, spelled, 8)
        return out + size
    return out + write_number(out, value)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def put_name(out: BytePtr, names: TextPtr, start: Index, stop: Index) -> BytePtr:
    memcpy(out, names + start, stop - start)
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
    cell: Index = 11 if Number is not cython.double else 25
    room: Index = count * (rows.shape[1] * cell + 1) + offsets[start + count] - offsets[start]
    buffer = np.empty(room + NUMBER_WIDTH, np.uint8)
    view: Bytes = buffer
    out: BytePtr = cython.address(view[0])
    with cython.nogil:
        for place in range(count):
            sample: Index = start + place
            out = put_name(out, cython.address(names[0]), offsets[sample], offsets[sample + 1])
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
    room: Index = NUMBER_WIDTH
    for pair in range(first.shape[0]):
        room += offsets[first[pair] + 1] - offsets[first[pair]] + 24 + ending.shape[0]
        room += offsets[second[pair] + 1] - offsets[second[pair]]
    buffer = np.empty(room, np.uint8)
    view: Bytes = buffer
    out: BytePtr = cython.address(view[0])
    spellings: TextPtr = cython.address(names[0])
    with cython.nogil:
        for pair in range(first.shape[0]):
            out = put_name(out, spellings, offsets[first[pair]], offsets[first[pair] + 1])
            out = put_name(out, spellings, offsets[second[pair]], offsets[second[pair] + 1])
            out = put_name(
                put_number(out, values[pair]), cython.address(ending[0]), 0, ending.shape[0]
            )
    return buffer[: out - cython.address(view[0])].data


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_counts(text: TextPtr, size: Index, separator: Byte, out: cython.pointer[Code]) -> Index:
    """Read numbers of up to four digits, each after `separator`; text[-3:size + 1] is readable.

    Every position gets the value of the digits that end there, which vectorises; then those at
    the ends of numbers are kept. Returns their count, or -1 for any other text.
    """
    values = cython.declare(Code[1026])  # zero, but for the ends of numbers, which have bit 15
    merged = cython.declare(Code[513])
    count: Index = 0
    odd: Byte = 0
    for start in range(0, size, 1024):
        part: TextPtr = text + start
        length: Index = min(1024, size - start)
        for at in range(length):
            units: Byte = part[at] - ord("0")
            tens: Byte = part[at - 1] - ord("0")
            hundreds: Byte = part[at - 2] - ord("0")
            thousands: Byte = part[at - 3] - ord("0")
            one: Byte = units < 10
            two: Byte = one & (tens < 10)
            three: Byte = two & (hundreds < 10)
            four: Byte = three & (thousands < 10)
            goes_on: Byte = cython.cast(Byte, part[at + 1] - ord("0")) < 10
            odd |= four & goes_on | (one ^ 1) & (
                (part[at] != separator) | (goes_on ^ 1) & (separator != ord(" "))
            )
            low: Byte = units + (tens & -two) * 10
            high: Byte = (hundreds & -three) + (thousands & -four) * 10
            ends: Code = one & (goes_on ^ 1)
            values[at] = (low + 100 * cython.cast(Code, high) + 0x8000) & -ends
        if odd:
            return -1
        values[length] = 0
        for at in range((length + 1) // 2):  # no two numbers end side by side
            merged[at] = values[2 * at] | values[2 * at + 1]
        for at in range((length + 1) // 2):
            value: Code = merged[at]
            out[count] = value & 0x7FFF
            count += value >> 15
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_reals(text: TextPtr, at: Index, stop: Index, separator: Byte, out: RealPtr) -> Index:
    """Read numbers, each after `separator` (any blanks, if it is a space). Returns their count,
    or -1 for any other text."""
    count: Index = 0
    while at < stop:
        if text[at] != separator and (separator != ord(" ") or text[at] != ord("\t")):
            return -1
        at += 1
        while separator == ord(" ") and at < stop and text[at] <= ord(" "):
            at += 1
        end: Index = read_number(text, at, stop, out + count)
        if end == at:
            return -1
        at = end
        count += 1
    return count


def read_lines(view: Text, delimiter: Byte, as_counts: cython.bint) -> tuple:
    """Read lines that have a name and then numbers. A space for `delimiter` means any blanks,
    though a tab on the line ends the name.

    Returns the numbers, and for each line that is not blank: its start, its name's end, its end,
    and how many numbers it gave, or -1 if it is of another form. With `as_counts` the numbers
    are uint16, and such a line makes the result empty.
    """
    size: Index = view.shape[0]
    text: TextPtr = cython.address(view[0])
    lines: LongRows = np.empty((occurrences(text, ord("\n"), size) + 1, 4), np.int64)
    counts: Codes = np.empty(size // 2 + 2 if as_counts else 1, np.uint16)
    reals: Reals = np.empty(1 if as_counts else size // 2 + 2)
    line: Index = 0
    total: Index = 0
    found: Index = 0
    at: Index = 0
    with cython.nogil:
        while at < size and not (as_counts and found < 0):
            end: Index = find(text, ord("\n"), at, size)
            stop: Index = end
            while stop > at and (text[stop - 1] <= ord(" ") or text[stop - 1] == delimiter):
                stop -= 1
            name: Index = at
            while name < stop and text[name] <= ord(" ") and delimiter == ord(" "):
                name += 1
            if name < stop:
                separator: Byte = delimiter
                if delimiter == ord(" ") and find(text, ord("\t"), name, stop) < stop:
                    name = find(text, ord("\t"), name, stop)
                    separator = ord("\t") if as_counts else delimiter
                else:
                    name = find(text, delimiter, name, stop)
                if not as_counts:
                    found = read_reals(text, name, stop, separator, cython.address(reals[total]))
                elif name < 3 or stop == size:
                    found = -1
                else:
                    found = read_counts(
                        text + name, stop - name, separator, cython.address(counts[total])
                    )
                lines[line, 0] = at
                lines[line, 1] = name
                lines[line, 2] = end
                lines[line, 3] = found
                total += max(found, 0)
                line += 1
            at = end + 1
    if as_counts and found < 0:
        return ()
    numbers = np.asarray(counts) if as_counts else np.asarray(reals)
    return numbers[:total].copy(), np.asarray(lines)[:line]


def mirror(values: Stored[:, ::1], check: cython.bint, start: Index, stop: Index) -> tuple:
    """Copy rows start to stop of the lower triangle to the upper. With `check`, stop at the
    first pair that differs by more than rounding, and return it."""
    with cython.nogil:
        for rows in range(start, stop, 64):
            for columns in range(0, rows + 1, 64):
                for column in range(columns, min(columns + 64, stop)):
                    for row in range(max(rows, column + 1), min(rows + 64, stop)):
                        lower: Stored = values[row, column]
                        if lower != values[column, row]:
                            gap: Real = cython.cast(Real, lower) - values[column, row]
                            if check and not -1e-12 * lower <= gap <= 1e-12 * lower:
                                with cython.gil:
                                    return row, column
                            values[column, row] = lower
    return ()


def read_pairs(view: Text, delimiter: Byte) -> tuple:
    """For each line: the spans of its two names; its start, the end of its distance (or -1, if
    it has none) and its own end; and the distance."""
    size: Index = view.shape[0]
    text: TextPtr = cython.address(view[0])
    with cython.nogil:
        most: Index = occurrences(text, ord("\n"), size) + 1
    spans: LongRows = np.empty((most, 4), np.int64)
    marks: LongRows = np.empty((most, 3), np.int64)
    values: Reals = np.zeros(most)
    line: Index = 0
    at: Index = 0
    with cython.nogil:
        while at < size:
            marks[line, 0] = at
            for field in range(2):
                spans[line, 2 * field] = at
                quoted: cython.bint = at < size and text[at] == ord('"')
                inside: cython.bint = False
                while at < size and text[at] != ord("\n") and (inside or text[at] != delimiter):
                    inside ^= quoted & (text[at] == ord('"'))
                    at += 1
                spans[line, 2 * field + 1] = at
                at += at < size and text[at] == delimiter
            end: Index = read_number(text, at, size, cython.address(values[line]))
            whole: cython.bint = end > at and (
                end == size or text[end] == delimiter or text[end] <= ord(" ")
            )
            marks[line, 1] = end if whole else -1
            at = end
            while at < size and text[at] != ord("\n"):
                at += 1
            marks[line, 2] = at
            at += 1
            line += 1
    return np.asarray(spans)[:line], np.asarray(marks)[:line], np.asarray(values)[:line]
