# targets: all
"""The lines of a distance matrix: a name, and then numbers."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.parstools.kernels.text.layouts import ENDS_NUMBER, MatrixLine, MatrixLines
from cython.cimports.parstools.kernels.text.numbers import read_number
from cython.cimports.parstools.kernels.text.scan import find, occurrences
from cython.cimports.parstools.kernels.types import (
    Byte,
    Code,
    CodePtr,
    Codes,
    Index,
    Real,
    RealPtr,
    Reals,
    Stored,
    Text,
    TextPtr,
)

from parstools.kernels.arrays import record_type

MATRIX_LINE = record_type(MatrixLine(0, 0, 0, 0))
ROUNDING = cython.declare(Real, 1e-12)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def value_ending_at(
    text: TextPtr, at: Index, separator: Byte, is_odd: cython.pointer[Byte]
) -> Code:
    """The number whose last digit is text[at], with ENDS_NUMBER; or 0, if none ends there.

    It has no jump, so that a loop over it vectorises. Each test is 0 or 1, and so its negative is
    a mask. `is_odd` is set by a fifth digit, or by a byte that is no separator before a digit.
    """
    units: Byte = text[at] - ord("0")
    tens: Byte = text[at - 1] - ord("0")
    hundreds: Byte = text[at - 2] - ord("0")
    thousands: Byte = text[at - 3] - ord("0")
    has_one: Byte = units < 10
    has_two: Byte = has_one & (tens < 10)
    has_three: Byte = has_two & (hundreds < 10)
    has_four: Byte = has_three & (thousands < 10)
    digit_follows: Byte = cython.cast(Byte, text[at + 1] - ord("0")) < 10
    is_empty_cell: Byte = (digit_follows ^ 1) & (separator != ord(" "))
    is_stray: Byte = (has_one ^ 1) & ((text[at] != separator) | is_empty_cell)
    is_odd[0] |= has_four & digit_follows | is_stray
    low: Byte = units + (tens & -has_two) * 10
    high: Byte = (hundreds & -has_three) + (thousands & -has_four) * 10
    ends_here: Code = has_one & (digit_follows ^ 1)
    return (low + 100 * cython.cast(Code, high) + ENDS_NUMBER) & -ends_here


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_counts(text: TextPtr, size: Index, separator: Byte, out: CodePtr) -> Index:
    """Read numbers of up to four digits, each after `separator`; text[-3:size + 1] is readable.

    Returns their count, or -1 for any other text. A kilobyte is taken at a time.
    """
    by_byte = cython.declare(Code[1026])
    by_two_bytes = cython.declare(Code[513])
    count: Index = 0
    is_odd: Byte = 0
    for start in range(0, size, 1024):
        length: Index = min(1024, size - start)
        for at in range(length):
            by_byte[at] = value_ending_at(text + start, at, separator, cython.address(is_odd))
        if is_odd:
            return -1
        by_byte[length] = 0
        for at in range((length + 1) // 2):  # no two numbers end side by side
            by_two_bytes[at] = by_byte[2 * at] | by_byte[2 * at + 1]
        for at in range((length + 1) // 2):  # what is no number is overwritten by the next
            value: Code = by_two_bytes[at]
            out[count] = value & (ENDS_NUMBER - 1)
            count += value // ENDS_NUMBER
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
    """The numbers, end to end, and a MatrixLine for each line that is not blank.

    A space for `delimiter` means any blanks, though a tab on the line ends the name. With
    `as_counts` the numbers are uint16, and a line of any other form makes the result empty.
    """
    size: Index = view.shape[0]
    text: TextPtr = cython.address(view[0])
    line_array = np.empty(occurrences(text, ord("\n"), size) + 1, MATRIX_LINE)
    lines: MatrixLines = line_array
    most_numbers: Index = size // 2 + 2
    counts: Codes = np.empty(most_numbers if as_counts else 1, np.uint16)
    reals: Reals = np.empty(1 if as_counts else most_numbers)
    line: Index = 0
    total: Index = 0
    found: Index = 0
    at: Index = 0
    with cython.nogil:
        while at < size and not (as_counts and found < 0):
            end: Index = find(text, ord("\n"), at, size)
            start: Index = at
            stop: Index = end
            while stop > start and (text[stop - 1] <= ord(" ") or text[stop - 1] == delimiter):
                stop -= 1
            while start < stop and text[start] <= ord(" ") and delimiter == ord(" "):
                start += 1
            if start < stop:
                is_tabbed: cython.bint = (
                    delimiter == ord(" ") and find(text, ord("\t"), start, stop) < stop
                )
                separator: Byte = ord("\t") if is_tabbed else delimiter
                name_stop: Index = find(text, separator, start, stop)
                if not as_counts:
                    out: RealPtr = cython.address(reals[total])
                    found = read_reals(text, name_stop, stop, delimiter, out)
                elif name_stop < 3 or stop == size:  # read_counts would leave the text
                    found = -1
                else:
                    found = read_counts(
                        text + name_stop, stop - name_stop, separator, cython.address(counts[total])
                    )
                lines[line] = MatrixLine(start=at, name_stop=name_stop, stop=end, count=found)
                total += max(found, 0)
                line += 1
            at = end + 1
    if as_counts and found < 0:
        return ()
    numbers = np.asarray(counts) if as_counts else np.asarray(reals)
    return numbers[:total].copy(), line_array[:line]


def mirror(values: Stored[:, ::1], start: Index, stop: Index) -> tuple:
    """Make rows start to stop of the lower triangle, and their mirror image, the same.

    Minus infinity is a blank, and gives way. Returns the first pair that differs by more than
    rounding, which is left as it is. The work goes in squares that fit the cache.
    """
    unequal_row: Index = -1
    unequal_column: Index = -1
    with cython.nogil:
        for rows in range(start, stop, 64):
            for columns in range(0, rows + 1, 64):
                for column in range(columns, min(columns + 64, stop)):
                    for row in range(max(rows, column + 1), min(rows + 64, stop)):
                        lower: Stored = values[row, column]
                        upper: Stored = values[column, row]
                        if lower == upper:
                            continue
                        gap: Real = fabs(cython.cast(Real, lower) - upper)
                        if lower == -INFINITY:
                            values[row, column] = upper
                        elif upper == -INFINITY or gap <= ROUNDING * lower:
                            values[column, row] = lower
                        elif unequal_row < 0:
                            unequal_row, unequal_column = row, column
    return (unequal_row, unequal_column) if unequal_row >= 0 else ()


def copy_triangle(values: Stored[:, ::1], from_upper: cython.bint) -> None:
    """Over the other triangle."""
    count: Index = values.shape[0]
    with cython.nogil:
        for rows in range(0, count, 64):
            for column in range(min(rows + 64, count)):
                for row in range(max(rows, column + 1), min(rows + 64, count)):
                    if from_upper:
                        values[row, column] = values[column, row]
                    else:
                        values[column, row] = values[row, column]
