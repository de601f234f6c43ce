# targets: all
"""Missing cells as bit masks over windows of 64 sites. Only windows that have some are listed."""

import cython
import numpy as np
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
    WordPtr,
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

    def add_missing(self, row: IntPtr, width: Index, window: Index, sites: Word, sign: Int) -> None:
        """To each of the first `width` samples add, times `sign`, how many `sites` it lacks."""
        start: Index = self.window_starts[window]
        count: Index = self.window_starts[window + 1] - start
        if count == 0:
            return
        samples: IntPtr = cython.address(self.window_samples[start])
        masks: WordPtr = cython.address(self.window_masks[start])
        for index in range(count):
            if samples[index] >= width:
                break
            row[samples[index]] += sign * popcount(sites & masks[index])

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
                    self.add_missing(row, width, self.windows[index], self.masks[index], 1)
        return result


@cython.cfunc
def list_by_sample(cells: MissingCells, rows: RunRows, in_reference: Words) -> cython.void:
    window_count: Index = in_reference.shape[0]
    row: Words = np.empty(window_count, np.uint64)
    windows: Ints = np.empty(window_count, np.int32)
    masks: Words = np.empty(window_count, np.uint64)
    total: Index = 0
    for sample in range(rows.samples):
        if total + window_count > masks.shape[0]:
            windows = np.resize(windows, 2 * masks.shape[0])
            masks = np.resize(masks, 2 * masks.shape[0])
        row[:] = in_reference
        for index in range(rows.starts[sample], rows.starts[sample + 1]):
            run: Run = rows.runs[index]
            is_missing: cython.bint = rows.is_missing(run_code(run))
            site: Index = run_start(run)
            while site < run_stop(run):
                size: Index = min(run_stop(run) - site, WORD_BITS - site % WORD_BITS)
                bits: Word = lowest_bits(size) << site % WORD_BITS
                window: Index = word_of(site)
                row[window] = row[window] | bits if is_missing else row[window] & ~bits
                site += size
        for window in range(window_count):
            if row[window]:
                windows[total], masks[total] = window, row[window]
                total += 1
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
