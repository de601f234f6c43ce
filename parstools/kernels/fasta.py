"""Split FASTA text into names and symbols."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.scan import find, occurrences
from cython.cimports.parstools.kernels.types import BytePtr, Bytes, Index, LongRows, Text, TextPtr


def split(view: Text) -> tuple:
    """Returns the symbols of all records end to end, the number of lines, and a row per record:
    the span of its name, its line, and where its symbols start."""
    size: Index = view.shape[0]
    text: TextPtr = cython.address(view[0])
    most: Index = occurrences(text, ord(">"), size)
    symbols_array = np.empty(size + 1, np.uint8)
    records_array = np.empty((most, 4), np.int64)
    symbols: Bytes = symbols_array
    out: BytePtr = cython.address(symbols[0])
    records: LongRows = records_array
    count: Index = 0
    filled: Index = 0
    line: Index = 0
    at: Index = 0
    with cython.nogil:
        while at < size:
            end: Index = find(text, ord("\n"), at, size)
            stop: Index = end
            while at < stop and text[at] <= ord(" "):
                at += 1
            while at < stop and text[stop - 1] <= ord(" ") and text[stop - 1]:
                stop -= 1
            if at < stop and text[at] == ord(">"):
                at += 1
                while at < stop and text[at] <= ord(" "):
                    at += 1
                records[count, 0] = at
                while at < stop and text[at] > ord(" "):
                    at += 1
                records[count, 1] = at
                records[count, 2] = line
                records[count, 3] = filled
                count += 1
            elif at < stop and text[at] != ord(";") and text[at] != ord("#"):
                memcpy(out + filled, text + at, stop - at)
                filled += stop - at
            line += 1
            at = end + 1
    return symbols_array[:filled], line, records_array[:count]
