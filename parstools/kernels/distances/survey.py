"""What each site of an alignment holds, from its runs."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import Contents, ContentsList, cells_differ
from cython.cimports.parstools.kernels.hashing import scramble
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import Bytes, Codes, Index, Ints, Longs, Words

from parstools.kernels.arrays import record_type

CONTENTS = record_type(Contents(0, 0, 0, 0), np.int32)
LAST_STATE_BIT = 28
NO_STATE = 1 << 30  # the lowest of a code that has none


def contents_by_code(rows: RunRows) -> np.ndarray:
    result = np.empty(rows.offsets.shape[0] - 1, CONTENTS)
    contents: ContentsList = result
    for code in range(contents.shape[0]):
        if rows.is_missing(code):
            contents[code] = Contents(state_bits=0, lowest=NO_STATE, highest=-1, has_set=False)
        else:
            contents[code] = Contents(
                state_bits=1 << min(rows.first_state(code), LAST_STATE_BIT),
                lowest=rows.first_state(code),
                highest=rows.members[rows.offsets[code + 1] - 1],
                has_set=rows.offsets[code + 1] - rows.offsets[code] > 1,
            )
    return result


def survey(rows: RunRows) -> tuple:
    """For each site: its Contents, and how many of its cells in runs are called, and missing."""
    code_array = contents_by_code(rows)
    site_array = code_array.take(rows.reference)
    by_code: ContentsList = code_array
    by_site: ContentsList = site_array
    called: Ints = np.zeros(rows.sites, np.int32)
    missing_steps: Ints = np.zeros(rows.sites + 1, np.int32)  # since such runs are long
    with cython.nogil:
        for index in range(rows.runs.shape[0]):
            run: Run = rows.runs[index]
            if rows.is_missing(run_code(run)):
                missing_steps[run_start(run)] += 1
                missing_steps[run_stop(run)] -= 1
                continue
            cell: Contents = by_code[run_code(run)]
            site: Index
            for site in range(run_start(run), run_stop(run)):
                called[site] += 1
                known = cython.address(by_site[site])
                known.state_bits |= cell.state_bits
                known.lowest = min(known.lowest, cell.lowest)
                known.highest = max(known.highest, cell.highest)
                known.has_set |= cell.has_set
    return site_array, np.asarray(called), np.cumsum(missing_steps[: rows.sites], dtype=np.int32)


def list_cells(rows: RunRows, site_starts: Longs) -> tuple:
    """The sample and the code of each called cell in a run: by site, then code, then sample.

    `site_starts` has room for all such cells of the sites that are wanted, and none for others.
    """
    code_ends: Longs = np.zeros(rows.offsets.shape[0], np.int64)
    samples: Ints = np.empty(site_starts[rows.sites], np.int32)
    codes: Codes = np.empty(site_starts[rows.sites], np.uint16)
    run: Run
    with cython.nogil:
        for index in range(rows.runs.shape[0]):
            run = rows.runs[index]
            code_ends[run_code(run) + 1] += is_wanted(rows, site_starts, run)
    free: Longs = np.cumsum(code_ends)
    by_code: Words = np.empty(free[free.shape[0] - 1], np.uint64)
    owners: Ints = np.empty(by_code.shape[0], np.int32)
    free_at_site: Longs = np.array(site_starts)
    with cython.nogil:
        for sample in range(rows.samples):
            for index in range(rows.starts[sample], rows.starts[sample + 1]):
                run = rows.runs[index]
                if is_wanted(rows, site_starts, run):
                    by_code[free[run_code(run)]], owners[free[run_code(run)]] = run, sample
                    free[run_code(run)] += 1
        for index in range(by_code.shape[0]):
            run = by_code[index]
            for site in range(run_start(run), run_stop(run)):
                if free_at_site[site] < site_starts[site + 1]:
                    samples[free_at_site[site]] = owners[index]
                    codes[free_at_site[site]] = run_code(run)
                    free_at_site[site] += 1
    return np.asarray(samples), np.asarray(codes)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def is_wanted(rows: RunRows, site_starts: Longs, run: Run) -> cython.bint:
    has_room: cython.bint = site_starts[run_start(run)] < site_starts[run_stop(run)]
    return has_room and not rows.is_missing(run_code(run))


def most_called_in_runs(rows: RunRows) -> int:
    """The most called cells that one sample's runs hold."""
    most: Index = 0
    for sample in range(rows.samples):
        count: Index = 0
        for index in range(rows.starts[sample], rows.starts[sample + 1]):
            run: Run = rows.runs[index]
            count += 0 if rows.is_missing(run_code(run)) else run_stop(run) - run_start(run)
        most = max(most, count)
    return most


def first_with_same_runs(rows: RunRows) -> np.ndarray:
    """For each sample, the first of its hash if that has the same runs, and else itself."""
    hashes: Words = np.zeros(rows.samples, np.uint64)
    for sample in range(rows.samples):
        for index in range(rows.starts[sample], rows.starts[sample + 1]):
            hashes[sample] += scramble(rows.runs[index])
    _, by_hash, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    firsts: Longs = by_hash[inverse]
    for sample in range(rows.samples):
        own: Index = rows.starts[sample]
        theirs: Index = rows.starts[firsts[sample]]
        size: Index = rows.starts[sample + 1] - own
        is_same: cython.bint = size == rows.starts[firsts[sample] + 1] - theirs
        for index in range(size if is_same and own != theirs else 0):
            is_same &= rows.runs[own + index] == rows.runs[theirs + index]
        if not is_same:
            firsts[sample] = sample
    return np.asarray(firsts)


def differing(rows: RunRows, ones: Codes, others: Codes) -> np.ndarray:
    """For each two codes, whether such cells differ."""
    result: Bytes = np.empty(ones.shape[0], np.uint8)
    for index in range(ones.shape[0]):
        result[index] = cells_differ(rows, ones[index], others[index])
    return np.asarray(result).view(bool)
