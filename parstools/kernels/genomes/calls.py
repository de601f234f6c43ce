"""A VCF's calls (see calls.pxd), which come site by site and may overlap, as rows of runs."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.genomes.calls import (
    Call,
    call_bases,
    call_length,
    call_place,
)
from cython.cimports.parstools.kernels.genomes.layouts import ANY_BASE, Stretch, Stretches
from cython.cimports.parstools.kernels.genomes.run_list import RunList
from cython.cimports.parstools.kernels.types import Bytes, Index, Ints, Long, Longs, Text

from parstools.kernels.arrays import doubled, record_type

_STRETCH = record_type(Stretch(0, 0))
BLOCK_WORDS = cython.declare(Index, 16)
LINK = cython.declare(Index, BLOCK_WORDS - 1)  # a block's last word has the place of the next


@cython.final
@cython.cclass
class CallLists:
    """Each sample's calls on one chromosome, as a chain of small blocks, which needs no sorting."""

    def __init__(self, samples: Index) -> None:
        self.blocks = np.empty(BLOCK_WORDS, np.uint64)
        self.used = 0
        self.firsts, self.lasts, self.counts = np.zeros((3, samples), np.int64)

    def append(self, sample: Index, call: Call) -> cython.int:
        at: Index = self.lasts[sample] + 1
        if not self.counts[sample] or at & LINK == LINK:
            if self.used == self.blocks.shape[0]:
                with cython.gil:
                    self.blocks = doubled(self.blocks)
            if self.counts[sample]:
                self.blocks[at] = self.used
            else:
                self.firsts[sample] = self.used
            at = self.used
            self.used += BLOCK_WORDS
        self.blocks[at] = call
        self.lasts[sample] = at
        self.counts[sample] += 1
        return 0

    def last(self, sample: Index) -> cython.pointer[Call]:
        if not self.counts[sample]:
            return cython.NULL
        return cython.address(self.blocks[self.lasts[sample]])

    def rows(self, sites: Longs, positions: Ints, offset: Index, symbols: Text) -> tuple:
        """The starts and the runs, whose sites have `offset` added.

        `sites` has each place's index in `positions`, and `symbols` the code of each set of bases.
        Where a sample's calls overlap, it has the bases of them all, or is missing if none has any.
        """
        samples: Index = self.counts.shape[0]
        stretches: Stretches = np.empty(np.max(self.counts), _STRETCH)
        row: Bytes = np.zeros(positions.shape[0], np.uint8)
        starts: Longs = np.zeros(samples + 1, np.int64)
        out: RunList = RunList(np.sum(self.counts))
        with cython.nogil:
            for sample in range(samples):
                at: Index = self.firsts[sample]
                for index in range(self.counts[sample]):
                    if at & LINK == LINK:
                        at = self.blocks[at]
                    call: Call = self.blocks[at]
                    start: Index = sites[call_place(call)]
                    stop: Index = site_after(positions, start, call_length(call))
                    for site in range(start, stop):
                        row[site] |= call_bases(call)
                    insert(cython.address(stretches[0]), index, Stretch(start, stop))
                    at += 1
                for index in range(self.counts[sample]):
                    start = stretches[index].start
                    while start < stretches[index].stop:
                        bases: Index = row[start]
                        stop = start
                        while stop < stretches[index].stop and row[stop] == bases:
                            row[stop] = 0
                            stop += 1
                        if bases:
                            out.add(offset + start, offset + stop, symbols[bases & ANY_BASE])
                        start = stop
                starts[sample + 1] = out.end_row()
        return np.asarray(starts), out.finish()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def site_after(positions: Ints, start: Index, length: Long) -> Index:
    """The first site that lies at least `length` positions after the site `start`."""
    stop: Index = start + 1
    while length > 1 and stop < positions.shape[0] and positions[stop] < positions[start] + length:
        stop += 1
    return stop


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def insert(stretches: cython.pointer[Stretch], count: Index, new: Stretch) -> cython.void:
    """In order of their starts. Only overlapping records make one come early."""
    while count and stretches[count - 1].start > new.start:
        stretches[count] = stretches[count - 1]
        count -= 1
    stretches[count] = new
