# targets: all
"""Distances over the sites where few samples differ from the reference, from an inverted index.

Two samples are as far apart as their distances from the reference add up to, except at the sites
where both leave it, or where one is missing. Only those are looked up and corrected, so most pairs
are never compared.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import (
    NARROW_CODES,
    Entries,
    Entry,
    EntryPtr,
    entry_code,
    entry_differs,
    entry_sample,
    make_entry,
)
from cython.cimports.parstools.kernels.distances.missing import MissingCells
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import (
    BytePtr,
    ByteRows,
    Index,
    Int,
    IntPtr,
    IntRows,
    Ints,
    Longs,
    bit_of,
    word_of,
)

CODES_IN_INDEX = NARROW_CODES


@cython.final
@cython.cclass
class RareSites:
    """A site is rare if `site_starts` gives it room for its entries: one for each called cell in
    a run. At such a site, the reference has one state, and all called codes are narrow."""

    alignment: RunRows
    missing: MissingCells
    differ: ByteRows  # whether two narrow codes have no state in common
    site_starts: Longs
    entries: Entries  # by site, then by sample
    from_reference: Ints  # by sample: its distance from the reference at the rare sites
    is_empty: cython.bint

    def __init__(
        self, alignment: RunRows, site_starts: Longs, differ: ByteRows, missing: MissingCells
    ) -> None:
        self.alignment = alignment
        self.missing = missing
        self.differ = differ
        self.site_starts = site_starts
        self.is_empty = site_starts[alignment.sites] == 0
        self.entries = np.empty(site_starts[alignment.sites], np.uint32)
        self.from_reference = np.zeros(alignment.samples, np.int32)
        if not self.is_empty:
            free: Longs = np.array(site_starts)
            with cython.nogil:
                for sample in range(alignment.samples):
                    self.enter(sample, free)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def enter(self, sample: Index, free: Longs) -> cython.void:
        for index in range(self.alignment.starts[sample], self.alignment.starts[sample + 1]):
            run: Run = self.alignment.runs[index]
            code: Index = run_code(run)
            if self.alignment.is_missing(code):
                continue
            for site in range(run_start(run), run_stop(run)):
                if free[site] < self.site_starts[site + 1]:
                    differs: Int = self.differ[code, self.alignment.reference[site]]
                    self.entries[free[site]] = make_entry(sample, differs, code)
                    free[site] += 1
                    self.from_reference[sample] += differs

    def rows(self, samples: Ints, width: Index) -> np.ndarray:
        """The distances from `samples` to the first `width` samples."""
        result = np.empty((samples.shape[0], width), np.int32)
        if width == 0:
            return result
        out: IntRows = result
        from_reference: IntPtr = cython.address(self.from_reference[0])
        with cython.nogil:
            for place in range(samples.shape[0]):
                sample: Index = samples[place]
                row: IntPtr = cython.address(out[place, 0])
                own: Int = from_reference[sample]
                for other in range(width):
                    row[other] = own + from_reference[other]
                if not self.is_empty:
                    self.correct(row, width, sample)
        return result

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def correct(self, row: IntPtr, width: Index, sample: Index) -> cython.void:
        for index in range(self.alignment.starts[sample], self.alignment.starts[sample + 1]):
            run: Run = self.alignment.runs[index]
            if self.site_starts[run_start(run)] == self.site_starts[run_stop(run)]:
                continue
            if self.alignment.is_missing(run_code(run)):
                self.correct_for_missing(row, width, run)
                continue
            for site in range(run_start(run), run_stop(run)):
                if self.site_starts[site] < self.site_starts[site + 1]:
                    self.correct_for_cell(row, width, site, run_code(run))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def correct_for_missing(self, row: IntPtr, width: Index, run: Run) -> cython.void:
        """What others have where this sample is missing does not count."""
        entries: EntryPtr = cython.address(self.entries[0])
        for index in range(self.site_starts[run_start(run)], self.site_starts[run_stop(run)]):
            entry: Entry = entries[index]
            if entry_sample(entry) < width:
                row[entry_sample(entry)] -= entry_differs(entry)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def correct_for_cell(self, row: IntPtr, width: Index, site: Index, code: Index) -> cython.void:
        """Against those who leave the reference too, compare the two cells instead. Against those
        who are missing, this cell does not count."""
        entries: EntryPtr = cython.address(self.entries[0])
        differs_from: BytePtr = cython.address(self.differ[code, 0])
        counted: Int = differs_from[self.alignment.reference[site]]
        for index in range(self.site_starts[site], self.site_starts[site + 1]):
            entry: Entry = entries[index]
            if entry_sample(entry) >= width:
                break
            apart: Int = differs_from[entry_code(entry)]
            row[entry_sample(entry)] += apart - counted - entry_differs(entry)
        if counted:
            self.missing.add_missing(row, width, word_of(site), bit_of(site), -1)
