# targets: all
"""Rows of counts, and the packed columns themselves, from the steps that index.py lists."""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.distances.index import SiteIndex, Steps
from cython.cimports.parstools.kernels.distances.layouts import (
    BAND_SAMPLES,
    BLOCK_BYTES,
    BLOCK_SAMPLES,
    BLOCK_WORDS,
    QUARTERS,
    BlockSums,
    Count,
    Listed,
    Packed,
    QuarterSums,
)
from cython.cimports.parstools.kernels.distances.missing import add_missing
from cython.cimports.parstools.kernels.runs import RunRows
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
    LongPtr,
    Longs,
    Vector,
    VectorPtr,
    Word,
    bit_of,
    leading_zeros,
    lowest_bits,
    word_of,
)

from parstools.kernels.arrays import aligned

COLUMNS_AT_ONCE = cython.declare(Index, 255 // 3)  # their sum must fit in a byte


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
@cython.inline
def write_band(
    steps: Steps, row: cython.pointer[Count], band: Index, width: Index, is_whole: cython.bint
) -> cython.void:
    """The columns and the missing runs, for the samples of one band that are within `width`."""
    stop: Index = min((band + 1) * BAND_SAMPLES, width)
    blocks: Index = stop // BLOCK_SAMPLES
    for block in range(band * BAND_SAMPLES // BLOCK_SAMPLES, blocks):
        write_block(steps, row + block * BLOCK_SAMPLES, block, BLOCK_SAMPLES, is_whole)
    if stop % BLOCK_SAMPLES:
        write_block(steps, row + blocks * BLOCK_SAMPLES, blocks, stop % BLOCK_SAMPLES, is_whole)
    is_cut: cython.bint = stop < min((band + 1) * BAND_SAMPLES, steps.index.alignment.samples)
    # A jump over the samples beyond the row could not be foreseen, so they add 0 to a cell within.
    within: Int = lowest_bits(WORD_BITS - leading_zeros(width)) >> 1
    samples: IntPtr = cython.address(steps.index.differing[0])
    starts: LongPtr = cython.address(steps.index.differing_starts[0])
    starts += band * steps.index.groups.shape[0]
    for place in range(steps.blank_count):
        blank: Listed = steps.blanks[place]
        if is_cut:
            for entry in range(starts[blank.start], starts[blank.stop]):
                inside: Int = -(samples[entry] < width)
                row[samples[entry] & (inside | within)] += blank.weight & inside
        else:
            for entry in range(starts[blank.start], starts[blank.stop]):
                row[samples[entry]] += blank.weight


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def write_row(
    steps: Steps, row: cython.pointer[Count], width: Index, is_whole: cython.bint
) -> cython.void:
    """Take the steps and clear them. A whole row starts from the reference's, and others from 0."""
    for band in range((width + BAND_SAMPLES - 1) // BAND_SAMPLES):
        write_band(steps, row, band, width, is_whole)
    for place in range(steps.listed_count):
        listed: Listed = steps.listed[place]
        samples: IntPtr = cython.address(steps.index.samples[0])
        first: Index = steps.index.group_starts[listed.start]
        for entry in range(first, steps.index.group_starts[listed.stop]):
            if samples[entry] >= width:
                break
            row[samples[entry]] += listed.weight
    for place in range(steps.lacking_count):
        site: Index = steps.lacking[place].site
        weight: Int = steps.lacking[place].weight
        add_missing(steps.index.missing, row, width, word_of(site), bit_of(site), weight)
    steps.constant = steps.packed_count = steps.listed_count = 0
    steps.blank_count = steps.lacking_count = 0


def make_columns(index: SiteIndex, blank_sites: Longs, away_sites: Longs, groups: Longs) -> None:
    """For missing cells, for all who leave the reference, and for these groups' cells."""
    width: Index = index.from_reference.shape[0]
    count = len(blank_sites) + len(away_sites) + len(groups)
    index.columns = aligned(count, width // BLOCK_SAMPLES * BLOCK_WORDS)
    sites: Longs = np.searchsorted(index.site_groups, groups, "right") - 1
    row: Bytes = np.empty(width, np.uint8)
    steps: Steps = Steps(index)
    column: Index = 0
    for site in blank_sites:
        for group in range(index.site_groups[site], index.site_groups[site + 1]):
            steps.add_group(group, -index.groups[group].differs)
        pack(steps, row, column)
        column += 1
    for site in away_sites:
        steps.add_lacking(site, -1)
        for group in range(index.site_groups[site], index.site_groups[site + 1]):
            steps.add_group(group, -1)
        pack(steps, row, column)
        index.away_columns[site] = column
        column += 1
    for place in range(groups.shape[0]):
        steps.add_cell(index.alignment, sites[place], index.groups[groups[place]].code, 1)
        pack(steps, row, column)
        index.groups[groups[place]].column = column
        column += 1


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
