"""Split FASTA text into names and symbols."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.text.layouts import FastaRecord, FastaRecords
from cython.cimports.parstools.kernels.text.scan import find, occurrences
from cython.cimports.parstools.kernels.types import BytePtr, Bytes, Index, Text, TextPtr

from parstools.kernels.arrays import record_type

FASTA_RECORD = record_type(FastaRecord(0, 0, 0, 0))


def split(view: Text) -> tuple:
    """Returns the symbols of all records end to end, the number of lines, and the FastaRecords."""
    size: Index = view.shape[0]
    text: TextPtr = cython.address(view[0])
    most: Index = occurrences(text, ord(">"), size)
    symbols_array = np.empty(size + 1, np.uint8)
    records_array = np.empty(most, FASTA_RECORD)
    symbols: Bytes = symbols_array
    out: BytePtr = cython.address(symbols[0])
    records: FastaRecords = records_array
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
            # A zero byte is kept, to be refused later: it shows a damaged file.
            while at < stop and 0 < text[stop - 1] <= ord(" "):
                stop -= 1
            if at < stop and text[at] == ord(">"):
                at += 1
                while at < stop and text[at] <= ord(" "):
                    at += 1
                name_start: Index = at
                while at < stop and text[at] > ord(" "):
                    at += 1
                records[count] = FastaRecord(
                    name_start=name_start, name_stop=at, line=line, first_symbol=filled
                )
                count += 1
            elif at < stop and text[at] != ord(";") and text[at] != ord("#"):
                memcpy(out + filled, text + at, stop - at)
                filled += stop - at
            line += 1
            at = end + 1
    return symbols_array[:filled], line, records_array[:count]
