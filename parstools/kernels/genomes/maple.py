"""Scan MAPLE text into runs, whose codes are the symbols in upper case."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.genomes.fields import is_letter, take_number, upper_case
from cython.cimports.parstools.kernels.genomes.layouts import MapleRecord, MapleRecords
from cython.cimports.parstools.kernels.genomes.run_list import RunList
from cython.cimports.parstools.kernels.text.scan import find, occurrences
from cython.cimports.parstools.kernels.types import Byte, Index, Long, Text, TextPtr

from parstools.kernels.arrays import record_type

MAPLE_RECORD = record_type(MapleRecord(0, 0, 0, 0, 0, 0))
_BYTES_PER_RUN = 8  # as a rule


class BadLine(Exception):
    """Its arguments are the kind of fault, and the line, counted from 0."""


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def past_blanks(text: TextPtr, at: Index) -> Index:
    while text[at] == ord("\t") or text[at] == ord(" "):
        at += 1
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def is_entry(text: TextPtr, at: Index) -> cython.bint:
    """Whether the line, which is not empty, has just one byte before its first blank."""
    after: Index = past_blanks(text, at + 1)
    return after > at + 1 and text[after] != ord("\n")


def scan(view: Text, sites: Index) -> tuple:
    """Returns the MapleRecords, the runs, and the number of lines. The text ends with a line end.

    `sites` is the length of the reference, or 0 if the text starts with that.
    """
    size: Index = view.shape[0]
    text: TextPtr = cython.address(view[0])
    records_array = np.empty(occurrences(text, ord(">"), size), MAPLE_RECORD)
    records: MapleRecords = records_array
    record: cython.pointer[MapleRecord] = cython.NULL
    out: RunList = RunList(size // _BYTES_PER_RUN)
    has_reference: cython.bint = sites == 0
    count: Index = 0
    line: Index = 0
    reached: Index = 0  # the sites that the sample's entries have passed
    at: Index = 0
    with cython.nogil:
        while at < size:
            at = past_blanks(text, at)
            symbol: Byte = text[at]
            if symbol == ord("\n"):
                pass
            elif symbol == ord(">"):
                name_start: Index = past_blanks(text, at + 1)
                at = find(text, ord("\n"), at, size)
                record = cython.address(records[count])
                record[0] = MapleRecord(name_start, at, line, out.end_row(), at, at)
                count += 1
                reached = 0
            elif not record:
                raise BadLine("nameless", line)
            elif not reached and not is_entry(text, at):
                record.sequence_stop = find(text, ord("\n"), at, size)
                while at < record.sequence_stop:
                    sites += has_reference and count == 1 and text[at] > ord(" ")
                    at += 1
            else:
                is_symbol: cython.bint = is_letter(symbol) or symbol in b"-?*"
                if not (is_symbol and is_entry(text, at)):
                    raise BadLine("entry", line)
                at = past_blanks(text, at + 1)
                start: Long = take_number(text, cython.address(at)) - 1
                at = past_blanks(text, at)
                length: Long = 1
                if text[at] != ord("\n"):
                    length = take_number(text, cython.address(at))
                    at = past_blanks(text, at)
                if start < 0 or length < 1 or text[at] != ord("\n"):
                    raise BadLine("entry", line)
                if record.sequence_start < record.sequence_stop or not sites:
                    raise BadLine("reference", line)
                if start < reached:
                    raise BadLine("order", line)
                reached = start + length
                if reached > sites:
                    raise BadLine("beyond", line)
                out.add(start, reached, upper_case(symbol))
            line += 1
            at += 1
    return records_array[:count], out.finish(), line
