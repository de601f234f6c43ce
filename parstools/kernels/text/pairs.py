"""The lines of a list of pairs: two names, and a distance."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.text.layouts import PairLine, PairLines, Span, Spans
from cython.cimports.parstools.kernels.text.numbers import read_number
from cython.cimports.parstools.kernels.text.scan import occurrences
from cython.cimports.parstools.kernels.types import Byte, Index, Reals, Text, TextPtr

from parstools.kernels.arrays import record_type
from parstools.kernels.text.names import SPAN

PAIR_LINE = record_type(PairLine(0, 0, 0))


def read_pairs(view: Text, delimiter: Byte) -> tuple:
    """For each line: the Spans of its two names, its PairLine, and its distance."""
    size: Index = view.shape[0]
    text: TextPtr = cython.address(view[0])
    with cython.nogil:
        most: Index = occurrences(text, ord("\n"), size) + 1
    name_array, line_array = np.empty(2 * most, SPAN), np.empty(most, PAIR_LINE)
    names: Spans = name_array
    lines: PairLines = line_array
    values: Reals = np.zeros(most)
    line: Index = 0
    at: Index = 0
    with cython.nogil:
        while at < size:
            line_start: Index = at
            for field in range(2):
                start: Index = at
                quoted: cython.bint = at < size and text[at] == ord('"')
                inside: cython.bint = False
                while at < size and text[at] != ord("\n") and (inside or text[at] != delimiter):
                    inside ^= quoted & (text[at] == ord('"'))
                    at += 1
                names[2 * line + field] = Span(start, at)
                at += at < size and text[at] == delimiter
            end: Index = read_number(text, at, size, cython.address(values[line]))
            is_whole: cython.bint = end > at and (
                end == size or text[end] == delimiter or text[end] <= ord(" ")
            )
            at = end
            while at < size and text[at] != ord("\n"):
                at += 1
            lines[line] = PairLine(start=line_start, distance_stop=end if is_whole else -1, stop=at)
            at += 1
            line += 1
    return name_array[: 2 * line].reshape(line, 2), line_array[:line], np.asarray(values)[:line]
