"""An inverted index of sites, and the steps that make a row of counts from one sample's own runs.

A sample's row starts as everyone's count from the reference. Each of its cells that leaves the
reference then adds the same to all, except to those who leave it too at that site, or are missing.
Where these are few, they are listed. Where they are many, a packed column holds what the cell adds
to each sample (layouts.pxd). sums.py takes the steps.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import (
    BAND_SAMPLES,
    BLOCK_SAMPLES,
    NO_COLUMN,
    Holders,
    HoldersList,
    Lacking,
    Listed,
    Packed,
    cells_differ,
)
from cython.cimports.parstools.kernels.distances.missing import MissingCells
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import (
    Bytes,
    Index,
    Int,
    Ints,
    Longs,
)

from parstools.kernels.arrays import record_type

HOLDERS = record_type(Holders(0, 0, 0), np.int32)
PACKED = record_type(Packed(0, 0))
LISTED = record_type(Listed(0, 0, 0))
LACKING = record_type(Lacking(0, 0))
SAMPLES_IN_BLOCK, SAMPLES_IN_BAND = BLOCK_SAMPLES, BAND_SAMPLES


@cython.final
@cython.cclass
class SiteIndex:
    def __init__(
        self,
        alignment: RunRows,
        missing: MissingCells,
        site_groups: Longs,
        is_plain: Bytes,
        groups: HoldersList,
        group_starts: Longs,
        samples: Ints,
        blank_ranks: Ints,
        differing: Ints,
        differing_starts: Longs,
    ) -> None:
        self.alignment = alignment
        self.missing = missing
        self.site_groups = site_groups
        self.is_plain = is_plain
        self.groups = groups
        self.group_starts = group_starts
        self.samples = samples
        self.blank_ranks = blank_ranks
        self.differing = differing
        self.differing_starts = differing_starts
        self.away_columns = np.full(alignment.sites, NO_COLUMN, np.int32)
        blocks: Index = (alignment.samples + BLOCK_SAMPLES - 1) // BLOCK_SAMPLES
        self.from_reference = np.zeros(blocks * BLOCK_SAMPLES, np.int32)
        for group in range(groups.shape[0]):
            for entry in range(group_starts[group], group_starts[group + 1]):
                self.from_reference[samples[entry]] += groups[group].differs
        self.bytes_from_reference = np.array(self.from_reference).astype(np.uint8)

    def group_of(self, site: Index, code: Index) -> Index:
        """Or -1."""
        low: Index = self.site_groups[site]
        size: Index = self.site_groups[site + 1] - low
        while size > 1:
            low += size // 2 if self.groups[low + size // 2].code <= code else 0
            size -= size // 2
        return low if self.groups[low].code == code else -1


@cython.final
@cython.cclass
class Steps:
    """What is to be added up for one row."""

    def __init__(self, index: SiteIndex) -> None:
        self.index = index
        room: Index = 2 * index.groups.shape[0] + 1  # each group may be added and subtracted
        self.packed = np.empty(2 * index.columns.shape[0], PACKED)
        self.listed = np.empty(room, LISTED)
        self.blanks = np.empty(room, LISTED)
        self.lacking = np.empty(room, LACKING)

    def add_column(self, column: Index, sign: Int) -> None:
        self.constant -= 1 if sign > 0 else 2  # two bits hold 1 + x, and flipped, 2 - x
        self.packed[self.packed_count] = Packed(column=column, flip=0 if sign > 0 else -1)
        self.packed_count += 1

    def add_group(self, group: Index, weight: Int) -> None:
        self.listed[self.listed_count] = Listed(start=group, stop=group + 1, weight=weight)
        self.listed_count += weight != 0

    def add_lacking(self, site: Index, weight: Int) -> None:
        self.lacking[self.lacking_count] = Lacking(site=site, weight=weight)
        self.lacking_count += weight != 0

    def add_cell(self, rows: RunRows, site: Index, code: Index, sign: Int) -> None:
        """What a called cell adds, in place of the reference's."""
        own: Index = self.index.group_of(site, code)
        if own >= 0 and self.index.groups[own].column != NO_COLUMN:
            self.add_column(self.index.groups[own].column, sign)
            return
        usual: Int = cells_differ(rows, code, rows.reference[site])
        self.constant += sign * usual
        if usual and self.index.away_columns[site] != NO_COLUMN:
            self.add_column(self.index.away_columns[site], sign)
            if own >= 0 and self.index.is_plain[site]:
                self.add_group(own, -sign)
                return
            usual = 0  # the column has taken it back from all who are listed below
        self.add_lacking(site, -sign * usual)
        for group in range(self.index.site_groups[site], self.index.site_groups[site + 1]):
            holders: Holders = self.index.groups[group]
            apart: Int = cells_differ(rows, code, holders.code)
            self.add_group(group, sign * (apart - holders.differs - usual))

    def add_run(self, rows: RunRows, run: Run, sign: Int) -> None:
        start: Index = run_start(run)
        stop: Index = run_stop(run)
        first: Index = self.index.site_groups[start]
        last: Index = self.index.site_groups[stop]
        if first == last:
            return
        if rows.is_missing(run_code(run)):
            for column in range(self.index.blank_ranks[start], self.index.blank_ranks[stop]):
                self.add_column(column, sign)
            self.blanks[self.blank_count] = Listed(start=first, stop=last, weight=-sign)
            self.blank_count += 1
            return
        for site in range(start, stop):
            if self.index.site_groups[site] < self.index.site_groups[site + 1]:
                self.add_cell(rows, site, run_code(run), sign)

    def add_unshared(self, rows: RunRows, others: RunRows, sample: Index, sign: Int) -> None:
        """The runs that a sample has in `rows`, but not in `others`."""
        theirs: Index = others.starts[sample]
        end: Index = others.starts[sample + 1]
        for own in range(rows.starts[sample], rows.starts[sample + 1]):
            while theirs < end and others.runs[theirs] < rows.runs[own]:
                theirs += 1
            if theirs == end or others.runs[theirs] != rows.runs[own]:
                self.add_run(rows, rows.runs[own], sign)
