# targets: all
"""Rows of an alignment as runs of cells that differ from a reference row (see runs.pxd)."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.runs import (
    LONGEST_RUN,
    Run,
    make_run,
    run_code,
    run_length,
    run_start,
    run_stop,
)
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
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


@cython.final
@cython.cclass
class RunRows:
    """An Alignment's arrays, for kernels. Sample i has runs[starts[i]:starts[i + 1]], and code c
    stands for the states members[offsets[c]:offsets[c + 1]]."""

    def __init__(
        self, starts: Longs, runs: Words, reference: Codes, offsets: Ints, members: Ints
    ) -> None:
        self.starts = starts
        self.runs = runs
        self.reference = reference
        self.offsets = offsets
        self.members = members
        self.samples = starts.shape[0] - 1
        self.sites = reference.shape[0]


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
def any_differs(own: cython.pointer[Cell], usual: cython.pointer[Cell]) -> cython.bint:
    """Of 64 cells. This is much quicker than finding which."""
    bits: Cell = 0
    cell: Index
    for cell in range(WORD_BITS):
        bits |= own[cell] ^ usual[cell]
    return bits != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def differing_cells(own: cython.pointer[Cell], usual: cython.pointer[Cell], size: Word) -> Word:
    """A bit for each."""
    bits: Word = 0
    cell: Word
    for cell in range(size):
        bits |= cython.cast(Word, own[cell] != usual[cell]) << cell
    return bits


def encode(cells: Cell[:, ::1], reference: Cell[::1]) -> tuple:
    """The number of runs in each row, and the runs."""
    sites: Index = cells.shape[1]
    counts: Longs = np.empty(cells.shape[0], np.int64)
    runs: Words = np.empty(cells.shape[0] * sites + 1, np.uint64)
    usual: cython.pointer[Cell] = cython.address(reference[0])
    total: Index = 0
    with cython.nogil:
        for row in range(cells.shape[0]):
            own: cython.pointer[Cell] = cython.address(cells[row, 0])
            before: Index = total
            run: Run = 0
            sequel: Run = make_run(0, 1, 0)  # as an empty run: the cell that would lengthen `run`
            for start in range(0, sites, 64):
                differing: Word = 0
                if start + WORD_BITS > sites:
                    differing = differing_cells(own + start, usual + start, sites - start)
                elif any_differs(own + start, usual + start):
                    differing = differing_cells(own + start, usual + start, WORD_BITS)
                while differing:  # with no jump inside, since whether a run goes on is a toss-up
                    site: Index = start + trailing_zeros(differing)
                    differing &= differing - 1
                    cell: Run = make_run(site, 0, own[site])
                    goes_on: cython.bint = (cell == sequel) & (run_length(run) != LONGEST_RUN)
                    total += not goes_on
                    run = (run if goes_on else cell) + make_run(0, 1, 0)
                    runs[total - 1] = run
                    sequel = cell + make_run(1, 0, 0)
            counts[row] = total - before
    return np.asarray(counts), np.asarray(runs)[:total].copy()


def of_single_cells(sites: Ints, code: Index) -> np.ndarray:
    """A run of length 1 at each site."""
    runs: Words = np.empty(sites.shape[0], np.uint64)
    for index in range(sites.shape[0]):
        runs[index] = make_run(sites[index], 1, code)
    return np.asarray(runs)


def reach(runs: Words) -> tuple:
    """How many sites and how many codes there must be, at least, for these runs."""
    sites: Index = 0
    codes: Index = 0
    with cython.nogil:
        for index in range(runs.shape[0]):
            sites = max(sites, run_stop(runs[index]))
            codes = max(codes, run_code(runs[index]) + 1)
    return sites, codes


def overlay(starts: Longs, runs: Words, ranks: Ints, columns: CodeRows) -> None:
    """Write the runs over chosen columns; ranks[site] counts those chosen before the site."""
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            for index in range(starts[row], starts[row + 1]):
                run: Run = runs[index]
                for rank in range(ranks[run_start(run)], ranks[run_stop(run)]):
                    columns[rank, row] = run_code(run)


def coverage(runs: Words, marked: Bytes, sites: Index) -> np.ndarray:
    """For each site, how many runs with a marked code cover it."""
    steps: Ints = np.zeros(sites + 1, np.int32)
    with cython.nogil:
        for index in range(runs.shape[0]):
            run: Run = runs[index]
            steps[run_start(run)] += marked[run_code(run)]
            steps[run_stop(run)] -= marked[run_code(run)]
    return np.cumsum(steps[:sites], dtype=np.int32)


def tally(starts: Longs, runs: Words, reference: Codes, code_count: Index) -> np.ndarray:
    """How many cells hold each code."""
    counts: Longs = np.zeros(code_count, np.int64)
    covering: Ints = coverage(runs, np.ones(code_count, np.uint8), reference.shape[0])
    samples: Index = starts.shape[0] - 1
    with cython.nogil:
        for index in range(runs.shape[0]):
            counts[run_code(runs[index])] += run_length(runs[index])
        for site in range(reference.shape[0]):
            counts[reference[site]] += samples - covering[site]
    return np.asarray(counts)


def count_marked(starts: Longs, runs: Words, marked: Bytes, marked_before: Longs) -> np.ndarray:
    """How many cells of each row hold a marked code; marked_before sums the reference's."""
    in_reference = marked_before[marked_before.shape[0] - 1]
    counts: Longs = np.full(starts.shape[0] - 1, in_reference, np.int64)
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            for index in range(starts[row], starts[row + 1]):
                run: Run = runs[index]
                counts[row] += run_length(run) * marked[run_code(run)]
                counts[row] -= marked_before[run_stop(run)] - marked_before[run_start(run)]
    return np.asarray(counts)
