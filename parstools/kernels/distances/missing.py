# targets: all
"""Missing cells as bit masks over windows of 64 sites. Only windows that have some are listed."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import Count
from cython.cimports.parstools.kernels.distances.missing import add_missing
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Index,
    Int,
    IntPtr,
    IntRows,
    Ints,
    Longs,
    Word,
    Words,
    bit_of,
    lowest_bits,
    popcount,
    word_of,
)


@cython.final
@cython.cclass
class MissingCells:
    def __init__(self, rows: RunRows, has_missing_runs: cython.bint) -> None:
        window_count: Index = (rows.sites + WORD_BITS - 1) // WORD_BITS
        in_reference: Words = np.zeros(window_count, np.uint64)
        for site in range(rows.sites):
            if rows.is_missing(rows.reference[site]):
                in_reference[word_of(site)] |= bit_of(site)
        self.starts = np.zeros(rows.samples + 1, np.int64)
        self.windows = np.empty(0, np.int32)
        self.masks = np.empty(0, np.uint64)
        if has_missing_runs or np.any(in_reference):
            list_by_sample(self, rows, in_reference)
        counts = np.bincount(self.windows, minlength=window_count)
        self.window_starts = np.append(0, np.cumsum(counts))
        list_by_window(self)

    def lacked_by_both(self, one: Index, other: Index) -> Index:
        count: Index = 0
        theirs: Index = self.starts[other]
        for own in range(self.starts[one], self.starts[one + 1]):
            while theirs < self.starts[other + 1] and self.windows[theirs] < self.windows[own]:
                theirs += 1
            if theirs < self.starts[other + 1] and self.windows[theirs] == self.windows[own]:
                count += popcount(self.masks[own] & self.masks[theirs])
        return count

    def overlaps(self, samples: Ints, width: Index, called: Ints, sites: Int) -> np.ndarray:
        """How many sites are called both in one of `samples` and in one of the first `width`.

        That is the other's called sites, less this one's missing sites, plus those that both lack.
        """
        result = np.empty((samples.shape[0], width), np.int32)
        if width == 0:
            return result
        out: IntRows = result
        others: IntPtr = cython.address(called[0])
        with cython.nogil:
            for place in range(samples.shape[0]):
                sample: Index = samples[place]
                row: IntPtr = cython.address(out[place, 0])
                lacking: Int = sites - called[sample]
                for other in range(width):
                    row[other] = others[other] - lacking
                for index in range(self.starts[sample], self.starts[sample + 1]):
                    add_missing(self, row, width, self.windows[index], self.masks[index], 1)
        return result


def count_lacked_by_both(cells: MissingCells, ones: Longs, others: Longs) -> np.ndarray:
    counts: Longs = np.empty(ones.shape[0], np.int64)
    with cython.nogil:
        for pair in range(ones.shape[0]):
            counts[pair] = cells.lacked_by_both(ones[pair], others[pair])
    return np.asarray(counts)


def mark_undefined(
    cells: MissingCells,
    rows: Count[:, ::1],
    samples: Ints,
    called: Ints,
    emptiest: Ints,
    sites: Index,
    undefined: Index,
) -> None:
    """Write `undefined` for the pairs that have no called site in common, and so a count of 0.

    `emptiest` has all samples, from the one with fewest called sites.
    """
    with cython.nogil:
        for place in range(samples.shape[0]):
            sample: Index = samples[place]
            for rank in range(emptiest.shape[0]):
                other: Index = emptiest[rank]
                spare: Index = sites - called[sample] - called[other]
                if spare < 0:
                    break
                is_zero: cython.bint = other < rows.shape[1] and rows[place, other] == 0
                if is_zero and other != sample and cells.lacked_by_both(sample, other) == spare:
                    rows[place, other] = undefined


@cython.cfunc
def list_by_sample(cells: MissingCells, rows: RunRows, in_reference: Words) -> cython.void:
    """Visits only the windows that a run touches, or in which the reference lacks a cell."""
    window_count: Index = in_reference.shape[0]
    lacking: Longs = np.append(np.flatnonzero(in_reference), window_count)
    windows: Ints = np.empty(window_count, np.int32)
    masks: Words = np.empty(window_count, np.uint64)
    total: Index = 0
    for sample in range(rows.samples):
        if total + window_count > masks.shape[0]:
            windows = np.resize(windows, 2 * masks.shape[0])
            masks = np.resize(masks, 2 * masks.shape[0])
        index: Index = rows.starts[sample]
        end: Index = rows.starts[sample + 1]
        rank: Index = 0  # in `lacking`
        window: Index = -1
        while True:
            in_run: Index = window_count
            if index < end:
                in_run = max(word_of(run_start(rows.runs[index])), window + 1)
            window = min(in_run, lacking[rank])
            if window == window_count:
                break
            rank += window == lacking[rank]
            mask: Word = in_reference[window]
            first: Index = window * WORD_BITS
            while index < end and run_start(rows.runs[index]) < first + WORD_BITS:
                run: Run = rows.runs[index]
                start: Index = max(run_start(run) - first, 0)
                stop: Index = run_stop(run) - first
                bits: Word = lowest_bits(min(stop, WORD_BITS) - start) << start
                mask = mask | bits if rows.is_missing(run_code(run)) else mask & ~bits
                if stop > WORD_BITS:
                    break
                index += 1
            windows[total], masks[total] = window, mask
            total += mask != 0
        cells.starts[sample + 1] = total
    cells.windows, cells.masks = windows[:total], masks[:total]


@cython.cfunc
def list_by_window(cells: MissingCells) -> cython.void:
    cells.window_samples = np.empty(cells.masks.shape[0], np.int32)
    cells.window_masks = np.empty(cells.masks.shape[0], np.uint64)
    free: Longs = np.array(cells.window_starts)
    for sample in range(cells.starts.shape[0] - 1):
        for index in range(cells.starts[sample], cells.starts[sample + 1]):
            window: Index = cells.windows[index]
            cells.window_samples[free[window]] = sample
            cells.window_masks[free[window]] = cells.masks[index]
            free[window] += 1
