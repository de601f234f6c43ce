"""The one tokenizer of delimited text, with no Python object per cell.

The text ends with a newline. A cell may stand in double quotes, and then hold separators and line
ends. A space for the separator stands for any number of them.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN
from cython.cimports.parstools.kernels.text.layouts import Span, Spans, TableRow, TableRows
from cython.cimports.parstools.kernels.text.numbers import read_number
from cython.cimports.parstools.kernels.text.scan import occurrences
from cython.cimports.parstools.kernels.types import (
    Byte,
    Index,
    Ints,
    Longs,
    Real,
    RealPtr,
    RealRows,
    TextPtr,
)

from parstools.kernels.arrays import record_type
from parstools.kernels.text.names import SPAN

TABLE_ROW = record_type(TableRow(0, 0, 0))
BLANK = -np.inf  # the number in a cell that is empty, a dash or R's NA
MOST_DIGITS = cython.declare(Index, 5)  # of a number that is its own word


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def quoted_end(text: TextPtr, at: Index, size: Index, separator: Byte) -> Index:
    """Where the cell that opens with a quote at `at` ends; `size` if the quote never closes.

    If text follows the closing quote, the quotes are ordinary characters, and `at` is returned.
    """
    end: Index = at + 1
    while end < size and (text[end] != ord('"') or text[end + 1] == ord('"')):
        end += 1 + (text[end] == ord('"'))
    if end >= size:
        return size
    end += 1
    while text[end] == ord(" ") and separator != ord(" "):
        end += 1
    return end if text[end] == separator or text[end] == ord("\n") else at


@cython.final
@cython.cclass
class Cursor:
    """Passes through a text cell by cell, and lists its whole rows."""

    text: TextPtr
    size: Index
    separator: Byte
    at: Index
    line: Index
    column: Index
    rows: TableRows
    row_count: Index

    def __init__(self, text: bytes, separator: Byte) -> None:
        self.text, self.size, self.separator = text, len(text), separator
        self.at = self.line = self.column = self.row_count = 0
        with cython.nogil:
            most_rows: Index = occurrences(self.text, ord("\n"), self.size)
        self.rows = np.empty(most_rows, TABLE_ROW)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def ends_cell(self, at: Index) -> cython.bint:
        return (self.text[at] == self.separator) | (self.text[at] == ord("\n"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def next_cell(self) -> Span:
        """Without its leading blanks. Its stop is `size` if it has a quote that never closes."""
        text: TextPtr = self.text
        start: Index = self.at
        while text[start] == ord(" "):
            start += 1
        stop: Index = start
        if text[start] == ord('"'):
            stop = quoted_end(text, start, self.size, self.separator)
            if stop == self.size:
                return Span(start, stop)
            for inside in range(start, stop):
                self.line += text[inside] == ord("\n")
        while not self.ends_cell(stop):
            stop += 1
        return Span(start, stop)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def pass_cell(self, stop: Index) -> cython.bint:
        """Go on after the cell that ends at `stop`. Tells whether that ended a row."""
        if self.separator == ord(" "):
            while self.text[stop] == ord(" ") and self.ends_cell(stop + 1):
                stop += 1
        self.at = stop + 1
        self.column += 1
        if self.text[stop] != ord("\n"):
            return False
        self.line += 1
        self.rows[self.row_count] = TableRow(width=self.column, lines=self.line, stop=self.at)
        self.row_count += 1
        self.column = 0
        return True

    def whole_rows(self) -> np.ndarray:
        return self.rows.base[: self.row_count]


def split_words(text: bytes, separator: Byte) -> tuple:
    """Split as far as the last whole row.

    Returns the cells, each a small whole number's value or else -1; the Span and the index of
    each other cell that is not empty; and the TableRows.
    """
    cursor: Cursor = Cursor(text, separator)
    chars: TextPtr = text
    size: Index = len(text)
    cells: Ints = np.empty(size, np.int32)
    spans: Spans = np.empty(size // 2 + 1, SPAN)
    indexes: Longs = np.empty(size // 2 + 1, np.int64)
    cell: Index = 0
    word: Index = 0
    whole_cells: Index = 0
    whole_words: Index = 0
    with cython.nogil:
        while cursor.at < size:
            start: Index = cursor.at
            stop: Index = start
            value: Index = 0
            while cython.cast(Byte, chars[stop] - ord("0")) < 10 and stop - start < MOST_DIGITS:
                value = 10 * value + chars[stop] - ord("0")
                stop += 1
            is_plain: cython.bint = (stop > start) & (
                (chars[start] != ord("0")) | (stop == start + 1)
            )
            if not is_plain & cursor.ends_cell(stop):
                span: Span = cursor.next_cell()
                if span.stop == size:
                    break
                value, stop = -1, span.stop
                if span.stop > span.start:
                    spans[word], indexes[word] = span, cell
                    word += 1
            cells[cell] = value
            cell += 1
            if cursor.pass_cell(stop):
                whole_cells, whole_words = cell, word
    words = spans.base[:whole_words], indexes.base[:whole_words]
    return cells.base[:whole_cells], *words, cursor.whole_rows()


@cython.final
@cython.cclass
class Commas:
    """Whether numbers had a comma that is surely a decimal mark, and where one may not be."""

    has_decimal = cython.declare(cython.bint, visibility="readonly")
    doubtful_at = cython.declare(Index, visibility="readonly")  # such as 1,234; -1 for none

    def __init__(self) -> None:
        self.has_decimal, self.doubtful_at = False, -1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def number_in(text: TextPtr, cell: Span, commas: Commas) -> Real:
    """The number in a cell, which may have quotes, blanks and a decimal comma; or BLANK, or NaN."""
    start, stop = cell.start, cell.stop
    while stop > start and (text[stop - 1] == ord(" ") or text[stop - 1] == ord('"')):
        stop -= 1
    while start < stop and (text[start] == ord(" ") or text[start] == ord('"')):
        start += 1
    size: Index = stop - start
    is_dash: cython.bint = size == 1 and text[start] == ord("-")
    is_na: cython.bint = size == 2 and text[start] == ord("N") and text[start + 1] == ord("A")
    if size == 0 or is_dash or is_na:
        return -INFINITY
    copy = cython.declare(Byte[64])
    if size > 64:
        return NAN
    comma: Index = -1
    for at in range(size):
        copy[at] = text[start + at]
        if copy[at] == ord(","):
            comma, copy[at] = at, ord(".")
    value: Real = 0
    if read_number(copy, 0, size, cython.address(value)) < size:
        return NAN
    if comma >= 0:
        if 1 <= comma <= 3 and size - comma == 4 and copy[0] != ord("0"):
            commas.doubtful_at = start
        else:
            commas.has_decimal = True
    return value


def split_numbers(text: bytes, separator: Byte, word_slots: Ints, number_slots: Ints) -> tuple:
    """Split as far as the last whole row, keeping only some columns, as words or as numbers.

    The slots say where each column goes among those of its sort, or are -1. Returns the words'
    Spans and the numbers, each by row and slot; the TableRows; and the Commas.
    """
    cursor: Cursor = Cursor(text, separator)
    commas: Commas = Commas()
    chars: TextPtr = text
    size: Index = len(text)
    room: Index = cursor.rows.shape[0] + 1
    spans: Span[:, ::1] = np.zeros((room, np.max(word_slots) + 1), SPAN)
    numbers: RealRows = np.full((room, np.max(number_slots) + 1), BLANK)
    with cython.nogil:
        while cursor.at < size:
            row, column = cursor.row_count, cursor.column
            is_listed: cython.bint = column < number_slots.shape[0]
            number: RealPtr = cython.NULL
            if is_listed and number_slots[column] >= 0:
                number = cython.address(numbers[row, number_slots[column]])
                stop: Index = read_number(chars, cursor.at, size, number)
                if stop > cursor.at and cursor.ends_cell(stop):
                    cursor.pass_cell(stop)
                    continue
            cell: Span = cursor.next_cell()
            if cell.stop == size:
                break
            if number:
                number[0] = number_in(chars, cell, commas)
            elif is_listed and word_slots[column] >= 0:
                spans[row, word_slots[column]] = cell
            cursor.pass_cell(cell.stop)
    count: Index = cursor.row_count
    return spans.base[:count], numbers.base[:count], cursor.whole_rows(), commas
