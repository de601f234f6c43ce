"""A row of state sets for each sample, laid out as planes.pxd describes."""

from typing import Self

import cython
import numpy as np
from cython.cimports.parstools.kernels.parsimony.planes import BLOCK_SITES, LANES, Layout
from cython.cimports.parstools.kernels.parsimony.rule import price
from cython.cimports.parstools.kernels.types import (
    NO_BOUND,
    WORD_BITS,
    Index,
    Ints,
    Long,
    WordRows,
    Words,
)

from parstools.kernels.arrays import aligned

SITES_IN_LANE, SITES_IN_BLOCK = WORD_BITS, BLOCK_SITES


@cython.final
@cython.cclass
class StateSets:
    """The rows are left for the caller to fill."""

    def __init__(self, count: Index, depths: np.ndarray, shifts: np.ndarray) -> None:
        self.count = count
        self.depths = np.ascontiguousarray(depths, np.int32)
        self.lane_depths = np.repeat(self.depths, LANES)
        self.shifts = np.ascontiguousarray(shifts, np.uint64)
        self.rows = aligned(count, LANES * int(depths.sum()))
        depth_view: Ints = self.depths
        lane_view: Ints = self.lane_depths
        shift_view: Words = self.shifts
        row_view: WordRows = self.rows
        self.layout = Layout(
            blocks=len(depths),
            width=row_view.shape[1],
            depths=cython.address(depth_view[0]),
            lane_depths=cython.address(lane_view[0]),
            shifts=cython.address(shift_view[0]),
        )
        self.first_row = cython.address(row_view[0, 0])

    def find_lane_depths(self) -> None:
        """Once the rows are filled. Padding, which has the first state alone, counts as none."""
        in_use: Words = np.bitwise_or.reduce(self.rows)
        block_start: Index = 0
        for block in range(self.layout.blocks):
            deepest: Index = 0
            for lane in range(LANES - 1, -1, -1):
                for plane in range(max(deepest, 1), self.layout.depths[block]):
                    if in_use[block_start + LANES * plane + lane]:
                        deepest = plane + 1
                self.layout.lane_depths[LANES * block + lane] = deepest
            block_start += LANES * self.layout.depths[block]

    def take(self, rows: np.ndarray) -> Self:
        taken = type(self)(len(rows), self.depths, self.shifts)
        np.take(self.rows, rows, axis=0, out=taken.rows, mode="clip")
        return taken

    def total_price(self, first: Ints, second: Ints) -> int:
        """The summed distances between these pairs of rows."""
        layout = cython.address(self.layout)
        total: Long = 0
        with cython.nogil:
            for pair in range(first.shape[0]):
                total += price(layout, self.row(first[pair]), self.row(second[pair]), NO_BOUND)
        return total
