"""The sequences of a tree's leaves, from the mutations on their paths from the root."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.genomes.run_list import RunList
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Bytes,
    Index,
    Ints,
    Longs,
    Text,
    Words,
    bit_of,
    trailing_zeros,
    word_of,
)


def leaf_rows(
    parent: Ints, leaves: Longs, starts: Longs, sites: Longs, symbols: Text, reference: Text
) -> tuple:
    """The starts and runs of these leaves. Node n sets sites[starts[n]:starts[n + 1]] to their
    `symbols`, and the last word on a site counts."""
    row: Bytes = np.zeros(reference.shape[0], np.uint8)
    is_listed: Words = np.zeros(word_of(reference.shape[0]) + 1, np.uint64)
    run_starts: Longs = np.zeros(leaves.shape[0] + 1, np.int64)
    out: RunList = RunList(sites.shape[0])
    with cython.nogil:
        for leaf in range(leaves.shape[0]):
            node: Index = leaves[leaf]
            while node >= 0:
                for at in range(starts[node + 1] - 1, starts[node] - 1, -1):
                    if not row[sites[at]]:
                        row[sites[at]] = symbols[at]
                        is_listed[word_of(sites[at])] |= bit_of(sites[at])
                node = parent[node]
            for word in range(is_listed.shape[0]):
                while is_listed[word]:
                    site: Index = WORD_BITS * word + trailing_zeros(is_listed[word])
                    is_listed[word] ^= bit_of(site)
                    if row[site] != reference[site]:
                        out.add(site, site + 1, row[site])
                    row[site] = 0
            run_starts[leaf + 1] = out.end_row()
    return np.asarray(run_starts), out.finish()
