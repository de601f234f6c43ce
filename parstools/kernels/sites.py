"""Whole columns of an alignment, worked on through its runs (see runs.pxd)."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.runs import (
    LONGEST_RUN,
    Run,
    RunRows,
    make_run,
    run_code,
    run_start,
    run_stop,
)
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Codes,
    Index,
    Ints,
    Longs,
    Word,
    Words,
    bit_of,
    lowest_bits,
)

NO_CODE = cython.declare(Index, -1)


def renumber(starts: Longs, runs: Words, ranks: Ints, codes: Codes) -> tuple:
    """The starts and runs once site s is ranks[s], and code c is codes[c].

    `ranks` has one more entry than there are sites. A site goes if the next has the same rank.
    """
    new_starts: Longs = np.zeros(starts.shape[0], np.int64)
    new_runs: Words = np.empty(runs.shape[0], np.uint64)
    total: Index = 0
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            for index in range(starts[row], starts[row + 1]):
                run: Run = runs[index]
                start: Index = ranks[run_start(run)]
                length: Index = ranks[run_stop(run)] - start
                new_runs[total] = make_run(start, length, codes[run_code(run)])
                total += length > 0
            new_starts[row + 1] = total
    return np.asarray(new_starts), np.asarray(new_runs)[:total]


def filled(start: Index, stop: Index, code: Index) -> np.ndarray:
    """The runs that put one code at all these sites."""
    runs = [
        make_run(first, min(stop - first, LONGEST_RUN), code)
        for first in range(start, stop, LONGEST_RUN)
    ]
    return np.array(runs, np.uint64)


def highest_codes(rows: RunRows) -> np.ndarray:
    """For each site."""
    result = np.array(rows.reference)
    highest: Codes = result
    with cython.nogil:
        for index in range(rows.runs.shape[0]):
            run: Run = rows.runs[index]
            for site in range(run_start(run), run_stop(run)):
                highest[site] = max(highest[site], run_code(run))
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def shared_states(rows: RunRows, first: Index, other: Index) -> Word:
    """A bit for each of the first code's states, up to 64, that the other code has too."""
    shared: Word = 0
    for member in range(min(rows.offsets[first + 1] - rows.offsets[first], WORD_BITS)):
        for at in range(rows.offsets[other], rows.offsets[other + 1]):
            if rows.members[at] == rows.members[rows.offsets[first] + member]:
                shared |= bit_of(member)
    return shared


def lack_common_state(rows: RunRows, covering: Ints) -> np.ndarray:
    """For each site, whether no state is in all its called cells. `covering` counts its runs."""
    first: Ints = np.full(rows.sites, NO_CODE, np.int32)  # the code of the first called cell
    common: Words = np.full(rows.sites, lowest_bits(WORD_BITS), np.uint64)  # among its states
    with cython.nogil:
        for site in range(rows.sites):
            if covering[site] < rows.samples and not rows.is_missing(rows.reference[site]):
                first[site] = rows.reference[site]
        for index in range(rows.runs.shape[0]):
            run: Run = rows.runs[index]
            if rows.is_missing(run_code(run)):
                continue
            for site in range(run_start(run), run_stop(run)):
                if first[site] == NO_CODE:
                    first[site] = run_code(run)
                elif common[site]:
                    common[site] &= shared_states(rows, first[site], run_code(run))
    return np.asarray(common) == 0
