"""Thin samples that are nearer to two full ones than these are to each other."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import (
    Bridge,
    Bridges,
    Neighbour,
    NeighbourList,
)
from cython.cimports.parstools.kernels.types import Index, Int, IntRows, Longs

from parstools.kernels.arrays import record_type

NEIGHBOUR = record_type(Neighbour(0, 0), np.int32)
BRIDGE = record_type(Bridge(0, 0, 0), np.int32)


def mark_bridges(
    rows: IntRows,
    first: Index,
    full_starts: Longs,
    near_full: NeighbourList,
    thin_starts: Longs,
    near_thin: NeighbourList,
    found: Bridges,
) -> None:
    """`rows` are the distances among full samples, from the one numbered `first`. `near_full`
    lists the thin samples near each full one, and `near_thin` the reverse. `found` gets the first
    pair that each thin sample bridges."""
    with cython.nogil:
        for place in range(rows.shape[0]):
            full: Index = first + place
            for link in range(full_starts[full], full_starts[full + 1]):
                thin: Neighbour = near_full[link]
                if found[thin.sample].one >= 0:
                    continue
                for index in range(thin_starts[thin.sample], thin_starts[thin.sample + 1]):
                    other: Neighbour = near_thin[index]
                    apart: Int = rows[place, other.sample]
                    if apart > thin.distance + other.distance:
                        found[thin.sample] = Bridge(one=full, other=other.sample, distance=apart)
                        break
