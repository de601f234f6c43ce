"""Delimited text to a grid of numbers, with no Python object per cell."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.text.layouts import Span, Spans, TableRow, TableRows
from cython.cimports.parstools.kernels.types import (
    Byte,
    CodeRows,
    Codes,
    Index,
    IntRows,
    Ints,
    Longs,
    TextPtr,
)

from parstools.kernels.arrays import record_type
from parstools.kernels.text.names import SPAN

TABLE_ROW = record_type(TableRow(0, 0))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def quoted_end(chars: TextPtr, at: Index, size: Index, separator: Byte) -> Index:
    """Where the cell that opens with a quote at `at` ends; `size` if the quote never closes.

    If text follows the closing quote, the quotes are ordinary characters, and `at` is returned.
    """
    end: Index = at + 1
    while end < size and (chars[end] != ord('"') or chars[end + 1] == ord('"')):
        end += 1 + (chars[end] == ord('"'))
    if end >= size:
        return size
    end += 1
    while chars[end] == ord(" ") and separator != ord(" "):
        end += 1
    return end if chars[end] == separator or chars[end] == ord("\n") else at


def split(text: bytes, separator: Byte) -> tuple:
    """Split `text`, which ends with a newline, as far as its last whole row.

    Returns the cells, each a small whole number's value or else -1; the Span and the index of
    each other cell that is not empty; the TableRows; and the number of bytes used.
    """
    size: Index = len(text)
    chars: TextPtr = text
    cell_array = np.empty(size, np.int32)
    span_array = np.empty(size // 2 + 1, SPAN)
    index_array = np.empty(size // 2 + 1, np.int64)
    row_array = np.empty(size, TABLE_ROW)
    cells: Ints = cell_array
    spans: Spans = span_array
    indexes: Longs = index_array
    rows: TableRows = row_array
    at: Index = 0
    line: Index = 0
    cell: Index = 0
    span: Index = 0
    row: Index = 0
    used_bytes: Index = 0
    used_cells: Index = 0
    used_spans: Index = 0
    with cython.nogil:
        while at < size:
            start: Index = at
            value: Index = 0
            while cython.cast(Byte, chars[at] - ord("0")) < 10 and at - start < 5:
                value = 10 * value + chars[at] - ord("0")
                at += 1
            plain: cython.bint = (at > start) & ((chars[start] != ord("0")) | (at == start + 1))
            if plain & ((chars[at] == separator) | (chars[at] == ord("\n"))):
                cells[cell] = value
            else:
                while chars[start] == ord(" ") and separator != ord(" "):
                    start += 1
                at = start
                if chars[at] == ord('"'):
                    at = quoted_end(chars, at, size, separator)
                    if at == size:
                        break
                    for inside in range(start, at):
                        line += chars[inside] == ord("\n")
                while chars[at] != separator and chars[at] != ord("\n"):
                    at += 1
                cells[cell] = -1
                if at > start:
                    spans[span], indexes[span] = Span(start, at), cell
                    span += 1
            cell += 1
            at += 1
            if chars[at - 1] == ord("\n"):
                line += 1
                rows[row] = TableRow(width=cell - used_cells, lines=line)
                row += 1
                used_bytes, used_cells, used_spans = at, cell, span
    words = span_array[:used_spans], index_array[:used_spans]
    return cell_array[:used_cells], *words, row_array[:row], used_bytes


def list_words(cells: IntRows, column: Index, places: Ints, found: Ints, codes: CodeRows) -> Index:
    """List a column's distinct cells in `found`, as indexes from 0 up, and return their number.

    Each cell's place in that list goes to `codes`. `places` has an entry for each word, which
    is -1 before and after.
    """
    count: Index = 0
    words: Index = places.shape[0]
    with cython.nogil:
        for row in range(cells.shape[0]):
            word: Index = cells[row, column]
            word += words if word < 0 else 0
            if places[word] < 0:
                places[word] = count
                found[count] = word
                count += 1
            codes[row, column] = places[word]
        for index in range(count):
            places[found[index]] = -1
    return count


def recode(codes: CodeRows, starts: Longs, table: Codes) -> None:
    """Replace each code by its entry in its column's stretch of `table`."""
    with cython.nogil:
        for row in range(codes.shape[0]):
            for column in range(codes.shape[1]):
                codes[row, column] = table[starts[column] + codes[row, column]]
