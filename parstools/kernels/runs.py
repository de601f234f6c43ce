# targets: all
"""Rows of an alignment as runs of cells that differ from a reference row.

A run is one word: its first site in the high 32 bits, then its length, then its code.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.types import (
    Byte,
    BytePtr,
    Bytes,
    Cell,
    CodeRows,
    Codes,
    Index,
    Ints,
    Longs,
    Word,
    Words,
    trailing_zeros,
)


def tidy(symbols: Bytes, fold_case: cython.bint) -> bool:
    """Fold case in place. Tells whether all is plain: no blank, bracket or non-ASCII byte."""
    cells: BytePtr = cython.address(symbols[0]) if symbols.shape[0] else cython.NULL
    step: Byte = 32 if fold_case else 0
    odd: Byte = 0
    with cython.nogil:
        for at in range(symbols.shape[0]):
            cell: Byte = cells[at]
            odd |= (cell <= ord(")")) | (cell == ord("[")) | (cell > ord("z"))
            cells[at] = cell - (step if cython.cast(Byte, cell - ord("a")) < 26 else 0)
    return not odd


def vote(cells: Cell[:, ::1], abstains: Bytes) -> np.ndarray:
    """Each column's majority code, if it has one (Boyer and Moore). Some codes have no vote."""
    result = np.array(cells[0])
    leading: Cell[::1] = result
    lead: Ints = np.zeros(cells.shape[1], np.int32)
    with cython.nogil:
        for row in range(cells.shape[0]):
            for site in range(cells.shape[1]):
                code = cells[row, site]
                if not abstains[code]:
                    if lead[site] == 0:
                        leading[site] = code
                    lead[site] += 1 if leading[site] == code else -1
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def differs(own: cython.pointer[Cell], usual: cython.pointer[Cell]) -> cython.bint:
    bits: Cell = 0
    for lane in range(64):
        bits |= own[lane] ^ usual[lane]
    return bits != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def marks(own: cython.pointer[Cell], usual: cython.pointer[Cell], size: Word) -> Word:
    """A bit for each cell that differs."""
    bits: Word = 0
    lane: Word
    for lane in range(size):
        bits |= cython.cast(Word, own[lane] != usual[lane]) << lane
    return bits


def encode(cells: Cell[:, ::1], reference: Cell[::1]) -> tuple:
    """The number of runs in each row, and the runs."""
    sites: Index = cells.shape[1]
    counts_array = np.empty(cells.shape[0], np.int64)
    runs_array = np.empty(cells.shape[0] * sites + 1, np.uint64)
    counts: Longs = counts_array
    runs: Words = runs_array
    usual: cython.pointer[Cell] = cython.address(reference[0])
    total: Index = 0
    with cython.nogil:
        for row in range(cells.shape[0]):
            own: cython.pointer[Cell] = cython.address(cells[row, 0])
            before: Index = total
            run: Word = 0
            follower: Word = ~run  # the site and the code that would lengthen the run
            for start in range(0, sites, 64):
                differing: Word = 0
                if start + 64 > sites:
                    differing = marks(own + start, usual + start, sites - start)
                elif differs(own + start, usual + start):
                    differing = marks(own + start, usual + start, 64)
                while differing:
                    site: Word = start + trailing_zeros(differing)
                    differing &= differing - 1
                    cell: Word = site << 32 | own[site]
                    goes_on: cython.bint = (cell == follower) & (run >> 16 & 0xFFFF != 0xFFFF)
                    total += not goes_on
                    run = (run if goes_on else cell) + 0x10000
                    runs[total - 1] = run
                    follower = cell + (cython.cast(Word, 1) << 32)
            counts[row] = total - before
    return counts_array, runs_array[:total].copy()


def overlay(starts: Longs, runs: Words, ranks: Ints, columns: CodeRows) -> None:
    """Write the runs over chosen columns; ranks[site] counts those chosen before the site."""
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            for index in range(starts[row], starts[row + 1]):
                run: Word = runs[index]
                for rank in range(ranks[run >> 32], ranks[(run >> 32) + (run >> 16 & 0xFFFF)]):
                    columns[rank, row] = run & 0xFFFF


def tally(starts: Longs, runs: Words, reference: Codes, code_count: Index) -> np.ndarray:
    """How many cells hold each code."""
    result = np.zeros(code_count, np.int64)
    counts: Longs = result
    covering: Ints = np.zeros(reference.shape[0] + 1, np.int32)
    uncovered: Index = starts.shape[0] - 1
    with cython.nogil:
        for index in range(runs.shape[0]):
            size: Index = runs[index] >> 16 & 0xFFFF
            counts[runs[index] & 0xFFFF] += size
            covering[runs[index] >> 32] += 1
            covering[(runs[index] >> 32) + size] -= 1
        for site in range(reference.shape[0]):
            uncovered -= covering[site]
            counts[reference[site]] += uncovered
    return result


def count_marked(starts: Longs, runs: Words, marked: Bytes, marked_before: Longs) -> np.ndarray:
    """How many cells of each row hold a marked code; marked_before sums the reference's."""
    result = np.full(starts.shape[0] - 1, marked_before[marked_before.shape[0] - 1], np.int64)
    counts: Longs = result
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            for index in range(starts[row], starts[row + 1]):
                first: Index = runs[index] >> 32
                size: Index = runs[index] >> 16 & 0xFFFF
                counts[row] += size * marked[runs[index] & 0xFFFF]
                counts[row] -= marked_before[first + size] - marked_before[first]
    return result
