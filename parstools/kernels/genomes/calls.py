"""A VCF's calls, which come site by site and may overlap, as rows of runs."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.genomes.layouts import ANY_BASE, Call, Calls
from cython.cimports.parstools.kernels.genomes.run_list import RunList
from cython.cimports.parstools.kernels.types import Bytes, Index, Longs, Text


def rows_of(calls: Calls, samples: Index, sites: Index, symbols: Text) -> tuple:
    """The starts and the runs. The calls count sites, and are nearly in their order.

    Where a sample's calls overlap, it has the bases of them all, and is missing if there are none.
    `symbols` has the code for each set of bases.
    """
    bounds: Longs = np.zeros(samples + 1, np.int64)
    by_sample: Calls = np.empty_like(calls)
    row: Bytes = np.zeros(sites, np.uint8)
    starts: Longs = np.zeros(samples + 1, np.int64)
    out: RunList = RunList(calls.shape[0])
    with cython.nogil:
        sort_by_sample(calls, by_sample, bounds)
        for sample in range(samples):
            for index in range(bounds[sample], bounds[sample + 1]):
                call: Call = by_sample[index]
                for site in range(call.start, call.stop):
                    row[site] |= call.bases
                while index > bounds[sample] and by_sample[index - 1].start > call.start:
                    by_sample[index] = by_sample[index - 1]
                    index -= 1
                by_sample[index] = call
            for index in range(bounds[sample], bounds[sample + 1]):
                start: Index = by_sample[index].start
                while start < by_sample[index].stop:
                    bases: Index = row[start]
                    stop: Index = start
                    while stop < by_sample[index].stop and row[stop] == bases:
                        row[stop] = 0
                        stop += 1
                    if bases:
                        out.add(start, stop, symbols[bases & ANY_BASE])
                    start = stop
            starts[sample + 1] = out.end_row()
    return np.asarray(starts), out.finish()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sort_by_sample(calls: Calls, by_sample: Calls, bounds: Longs) -> cython.void:
    """A stable counting sort. `bounds` starts as zeros."""
    for index in range(calls.shape[0]):
        bounds[calls[index].sample] += 1
    for sample in range(1, bounds.shape[0]):
        bounds[sample] += bounds[sample - 1]
    for index in range(calls.shape[0] - 1, -1, -1):
        bounds[calls[index].sample] -= 1
        by_sample[bounds[calls[index].sample]] = calls[index]
