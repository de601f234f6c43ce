"""The sequences of a tree's leaves, from the mutations on their paths from the root."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.genomes.run_list import RunList
from cython.cimports.parstools.kernels.types import Bytes, Index, Ints, Longs, Text


def leaf_rows(
    parent: Ints, leaves: Longs, starts: Longs, sites: Longs, symbols: Text, reference: Text
) -> tuple:
    """The starts and runs of these leaves. Node n sets sites[starts[n]:starts[n + 1]] to their
    `symbols`, and the last word on a site counts."""
    row: Bytes = np.zeros(reference.shape[0], np.uint8)
    listed: Longs = np.empty(reference.shape[0], np.int64)
    run_starts: Longs = np.zeros(leaves.shape[0] + 1, np.int64)
    out: RunList = RunList(sites.shape[0])
    with cython.nogil:
        for leaf in range(leaves.shape[0]):
            count: Index = 0
            node: Index = leaves[leaf]
            while node >= 0:
                for at in range(starts[node + 1] - 1, starts[node] - 1, -1):
                    if not row[sites[at]]:
                        row[sites[at]] = symbols[at]
                        place: Index = count
                        while place and listed[place - 1] < sites[at]:
                            listed[place] = listed[place - 1]
                            place -= 1
                        listed[place] = sites[at]
                        count += 1
                node = parent[node]
            for place in range(count - 1, -1, -1):
                site: Index = listed[place]
                if row[site] != reference[site]:
                    out.add(site, site + 1, row[site])
                row[site] = 0
            run_starts[leaf + 1] = out.end_row()
    return np.asarray(run_starts), out.finish()
