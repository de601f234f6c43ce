# targets: all
"""Rows of counts from an inverted index, at a cost that follows one sample's own runs.

A sample's row starts as everyone's count from the reference. Each of its cells that leaves the
reference then adds the same to all, except to those who leave it too at that site, or are missing.
Where these are few, they are listed. Where they are many, a packed column holds what the cell adds
to each sample (layouts.pxd).
"""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.distances.layouts import (
    BLOCK_BYTES,
    BLOCK_SAMPLES,
    BLOCK_WORDS,
    NO_COLUMN,
    QUARTERS,
    BlockSums,
    Count,
    Holders,
    HoldersList,
    Lacking,
    LackingSteps,
    Listed,
    ListedSteps,
    Packed,
    PackedSteps,
    QuarterSums,
    cells_differ,
)
from cython.cimports.parstools.kernels.distances.missing import MissingCells, add_missing
from cython.cimports.parstools.kernels.runs import Run, RunRows, run_code, run_start, run_stop
from cython.cimports.parstools.kernels.types import (
    VECTOR_BYTES,
    WORD_BITS,
    Byte,
    BytePtr,
    Bytes,
    Index,
    Int,
    IntPtr,
    Ints,
    Longs,
    Vector,
    VectorPtr,
    Word,
    WordRows,
    bit_of,
    leading_zeros,
    lowest_bits,
    word_of,
)

from parstools.kernels.arrays import aligned, record_type

HOLDERS = record_type(Holders(0, 0, 0), np.int32)
PACKED = record_type(Packed(0, 0))
LISTED = record_type(Listed(0, 0, 0, 0))
LACKING = record_type(Lacking(0, 0))
SAMPLES_IN_BLOCK = BLOCK_SAMPLES
COLUMNS_AT_ONCE = cython.declare(Index, 255 // 3)  # their sum must fit in a byte


@cython.final
@cython.cclass
class SiteIndex:
    """Site s has groups[site_groups[s]:site_groups[s + 1]], by code, and none if it is left out.
    Group g holds samples[group_starts[g]:group_starts[g + 1]], ascending.

    At a plain site, each code is one state of its own.
    """

    alignment: RunRows
    missing: MissingCells
    site_groups: Longs
    is_plain: Bytes
    groups: HoldersList
    group_starts: Longs
    samples: Ints
    from_reference: Ints  # each sample's count, padded to whole blocks
    bytes_from_reference: Bytes
    columns: WordRows
    away_columns: Ints  # by site: -1 for all who leave the reference, missing or not
    # What a missing cell adds is -1 for all who differ from the reference. Site s has the column
    # blank_ranks[s] for that, if the next rank is higher. Else they are listed once more, so that
    # a long run needs one list: samples[differing_starts[s]:differing_starts[s + 1]].
    blank_ranks: Ints
    differing_starts: Longs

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
        self.differing_starts = differing_starts
        self.away_columns = np.full(alignment.sites, NO_COLUMN, np.int32)
        blocks: Index = (alignment.samples + BLOCK_SAMPLES - 1) // BLOCK_SAMPLES
        self.from_reference = np.zeros(blocks * BLOCK_SAMPLES, np.int32)
        for group in range(groups.shape[0]):
            for entry in range(group_starts[group], group_starts[group + 1]):
                self.from_reference[samples[entry]] += groups[group].differs
        self.bytes_from_reference = np.array(self.from_reference).astype(np.uint8)

    def make_columns(self, blank_sites: Longs, away_sites: Longs, groups: Longs) -> None:
        """For missing cells, for all who leave the reference, and for these groups' cells."""
        width: Index = self.from_reference.shape[0]
        count = len(blank_sites) + len(away_sites) + len(groups)
        self.columns = aligned(count, width // BLOCK_SAMPLES * BLOCK_WORDS)
        sites: Longs = np.searchsorted(self.site_groups, groups, "right") - 1
        row: Bytes = np.empty(width, np.uint8)
        steps: Steps = Steps(self)
        column: Index = 0
        for site in blank_sites:
            for group in range(self.site_groups[site], self.site_groups[site + 1]):
                steps.add_group(group, -self.groups[group].differs)
            pack(steps, row, column)
            column += 1
        for site in away_sites:
            steps.add_lacking(site, -1)
            for group in range(self.site_groups[site], self.site_groups[site + 1]):
                steps.add_group(group, -1)
            pack(steps, row, column)
            self.away_columns[site] = column
            column += 1
        for place in range(groups.shape[0]):
            steps.add_cell(self.alignment, sites[place], self.groups[groups[place]].code, 1)
            pack(steps, row, column)
            self.groups[groups[place]].column = column
            column += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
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

    index: SiteIndex
    constant: Int
    packed: PackedSteps
    listed: ListedSteps
    lacking: LackingSteps
    packed_count: Index
    listed_count: Index
    lacking_count: Index

    def __init__(self, index: SiteIndex) -> None:
        self.index = index
        room: Index = 2 * index.groups.shape[0] + 1  # each group may be added and subtracted
        self.packed = np.empty(2 * index.columns.shape[0], PACKED)
        self.listed = np.empty(room, LISTED)
        self.lacking = np.empty(room, LACKING)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_column(self, column: Index, sign: Int) -> cython.void:
        self.constant -= 1 if sign > 0 else 2  # two bits hold 1 + x, and flipped, 2 - x
        self.packed[self.packed_count] = Packed(column=column, flip=0 if sign > 0 else -1)
        self.packed_count += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_listed(
        self, start: Index, stop: Index, weight: Int, is_ascending: cython.bint
    ) -> cython.void:
        self.listed[self.listed_count] = Listed(
            start=start, stop=stop, weight=weight, is_ascending=is_ascending
        )
        self.listed_count += weight != 0 and start < stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_group(self, group: Index, weight: Int) -> cython.void:
        self.add_listed(
            self.index.group_starts[group], self.index.group_starts[group + 1], weight, True
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_lacking(self, site: Index, weight: Int) -> cython.void:
        self.lacking[self.lacking_count] = Lacking(site=site, weight=weight)
        self.lacking_count += weight != 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_cell(self, rows: RunRows, site: Index, code: Index, sign: Int) -> cython.void:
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

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_run(self, rows: RunRows, run: Run, sign: Int) -> cython.void:
        start: Index = run_start(run)
        stop: Index = run_stop(run)
        if self.index.site_groups[start] == self.index.site_groups[stop]:
            return
        if rows.is_missing(run_code(run)):
            for column in range(self.index.blank_ranks[start], self.index.blank_ranks[stop]):
                self.add_column(column, sign)
            first: Index = self.index.differing_starts[start]
            self.add_listed(first, self.index.differing_starts[stop], -sign, False)
            return
        for site in range(start, stop):
            if self.index.site_groups[site] < self.index.site_groups[site + 1]:
                self.add_cell(rows, site, run_code(run), sign)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_unshared(self, rows: RunRows, others: RunRows, sample: Index, sign: Int) -> cython.void:
        """The runs that a sample has in `rows`, but not in `others`."""
        theirs: Index = others.starts[sample]
        end: Index = others.starts[sample + 1]
        for own in range(rows.starts[sample], rows.starts[sample + 1]):
            while theirs < end and others.runs[theirs] < rows.runs[own]:
                theirs += 1
            if theirs == end or others.runs[theirs] != rows.runs[own]:
                self.add_run(rows, rows.runs[own], sign)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def sum_block(steps: Steps, first: Index, block: Index, sums: VectorPtr) -> cython.void:
    """Add up some columns, from the `first`, for one block of samples, as a byte for each."""
    lowest_pairs: Word = 0x0303030303030303
    vectors: Index = BLOCK_BYTES // VECTOR_BYTES
    quarters = cython.declare(QuarterSums)  # local, so that they stay in registers
    quarter: Index
    for vector in range(vectors):
        memset(quarters, 0, cython.sizeof(QuarterSums))
        for place in range(first, min(first + COLUMNS_AT_ONCE, steps.packed_count)):
            step: Packed = steps.packed[place]
            column = cython.cast(VectorPtr, cython.address(steps.index.columns[step.column, 0]))
            pairs: Vector = column[block * vectors + vector] ^ cython.cast(Word, step.flip)
            quarters[0] += pairs & lowest_pairs
            quarters[1] += pairs >> 2 & lowest_pairs
            quarters[2] += pairs >> 4 & lowest_pairs
            quarters[3] += pairs >> 6 & lowest_pairs
        for quarter in range(QUARTERS):
            sums[quarter * vectors + vector] = quarters[quarter]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def write_block(
    steps: Steps, cells: cython.pointer[Count], block: Index, size: Index, is_whole: cython.bint
) -> cython.void:
    sums = cython.declare(BlockSums)
    added: BytePtr = cython.cast(BytePtr, sums)
    constant: Count = steps.constant
    kept: Count = -is_whole
    usual: cython.pointer[Count]
    if Count is Byte:
        usual = cython.address(steps.index.bytes_from_reference[block * BLOCK_SAMPLES])
    else:
        usual = cython.address(steps.index.from_reference[block * BLOCK_SAMPLES])
    lane: Index
    sum_block(steps, 0, block, sums)
    for lane in range(size):
        cells[lane] = (usual[lane] & kept) + constant + added[lane]
    first: Index = COLUMNS_AT_ONCE
    while first < steps.packed_count:
        sum_block(steps, first, block, sums)
        for lane in range(size):
            cells[lane] += added[lane]
        first += COLUMNS_AT_ONCE


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def write_row(
    steps: Steps, row: cython.pointer[Count], width: Index, is_whole: cython.bint
) -> cython.void:
    """Take the steps and clear them. A whole row starts from the reference's, and others from 0."""
    blocks: Index = width // BLOCK_SAMPLES
    for block in range(blocks):
        write_block(steps, row + block * BLOCK_SAMPLES, block, BLOCK_SAMPLES, is_whole)
    if width % BLOCK_SAMPLES:
        write_block(steps, row + blocks * BLOCK_SAMPLES, blocks, width % BLOCK_SAMPLES, is_whole)
    # In a list that is not ascending, a jump over the samples beyond the row could not be foreseen.
    # They add 0 to some cell within it instead.
    within: Int = lowest_bits(WORD_BITS - leading_zeros(width)) >> 1
    for place in range(steps.listed_count):
        listed: Listed = steps.listed[place]
        samples: IntPtr = cython.address(steps.index.samples[0])
        if listed.is_ascending:
            for entry in range(listed.start, listed.stop):
                if samples[entry] >= width:
                    break
                row[samples[entry]] += listed.weight
        else:
            for entry in range(listed.start, listed.stop):
                inside: Int = -(samples[entry] < width)
                row[samples[entry] & (inside | within)] += listed.weight & inside
    for place in range(steps.lacking_count):
        site: Index = steps.lacking[place].site
        weight: Int = steps.lacking[place].weight
        add_missing(steps.index.missing, row, width, word_of(site), bit_of(site), weight)
    steps.constant = steps.packed_count = steps.listed_count = steps.lacking_count = 0


@cython.cfunc
def pack(steps: Steps, row: Bytes, column: Index) -> cython.void:
    """Take the steps, and keep what they add as a column. `row` is room to work in."""
    cells: BytePtr = cython.address(row[0])
    packed: BytePtr = cython.cast(BytePtr, cython.address(steps.index.columns[column, 0]))
    steps.constant += 1
    write_row(steps, cells, row.shape[0], False)
    lane: Index
    for _ in range(row.shape[0] // BLOCK_SAMPLES):
        for lane in range(BLOCK_BYTES):
            packed[lane] = (
                cells[lane]
                | cells[BLOCK_BYTES + lane] << 2
                | cells[2 * BLOCK_BYTES + lane] << 4
                | cells[3 * BLOCK_BYTES + lane] << 6
            )
        packed += BLOCK_BYTES
        cells += BLOCK_SAMPLES


def write_counts(index: SiteIndex, out: Count[:, ::1], samples: Ints) -> None:
    """The counts from `samples` to the first samples, as many as `out` has columns."""
    steps: Steps = Steps(index)
    rows: RunRows = index.alignment
    with cython.nogil:
        for place in range(samples.shape[0] if out.shape[1] else 0):
            for run in range(rows.starts[samples[place]], rows.starts[samples[place] + 1]):
                steps.add_run(rows, rows.runs[run], 1)
            write_row(steps, cython.address(out[place, 0]), out.shape[1], True)


def write_rises(index: SiteIndex, out: Count[:, ::1], samples: Ints, completed: RunRows) -> None:
    """How far those counts rise if `samples` alone take their cells from `completed`, whose
    alphabet may have more codes."""
    steps: Steps = Steps(index)
    with cython.nogil:
        for place in range(samples.shape[0]):
            steps.add_unshared(completed, index.alignment, samples[place], 1)
            steps.add_unshared(index.alignment, completed, samples[place], -1)
            write_row(steps, cython.address(out[place, 0]), out.shape[1], False)
