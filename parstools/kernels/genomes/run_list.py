"""Rows of runs (see runs.pxd), written one after another into an array that grows."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.runs import (
    LONGEST_RUN,
    Run,
    make_run,
    run_code,
    run_length,
    run_start,
    run_stop,
)
from cython.cimports.parstools.kernels.types import Index

from parstools.kernels.arrays import doubled


@cython.final
@cython.cclass
class RunList:
    """Each run is as long as it can be, so equal rows have equal runs."""

    def __init__(self, expected: Index) -> None:
        self.runs = np.empty(expected + 1, np.uint64)
        self.count = 0
        self.row_start = 0

    def add(self, start: Index, stop: Index, code: Index) -> cython.int:
        """Put one code at these sites, which lie after the row's others."""
        if self.count > self.row_start:
            last: Run = self.runs[self.count - 1]
            if run_stop(last) == start and run_code(last) == code:
                start = run_start(last)
                self.count -= 1
        while start < stop:
            if self.count == self.runs.shape[0]:
                with cython.gil:
                    self.runs = doubled(self.runs)
            run: Run = make_run(start, min(stop - start, LONGEST_RUN), code)
            self.runs[self.count] = run
            self.count += 1
            start += run_length(run)
        return 0

    def end_row(self) -> Index:
        """Returns the number of runs in all rows so far."""
        self.row_start = self.count
        return self.count

    def finish(self) -> object:
        return np.asarray(self.runs)[: self.count]
