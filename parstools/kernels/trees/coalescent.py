"""Gene trees drawn from the multispecies coalescent."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.types import Index, IntRows, Ints, Real, RealRows, Reals


def simulate(
    children: Ints, durations: Reals, depths: Reals, waits: RealRows, choices: RealRows
) -> tuple:
    """The parents and lengths of one gene tree per row of `waits`. The leaves come first.

    The first three arguments describe the species tree's nodes in postorder. Each coalescence
    uses up one wait, a standard exponential, and one choice, uniform below 1. Waiting has no
    memory, so what is left of a wait at the top of a branch serves in the next.
    """
    taxa: Index = waits.shape[1] + 1
    parent_array = np.full((waits.shape[0], 2 * taxa - 1), -1, np.int32)
    length_array = np.full(parent_array.shape, np.nan)
    parent: IntRows = parent_array
    lengths: RealRows = length_array
    depth: Reals = np.empty(2 * taxa - 1)
    lineages: Ints = np.empty(taxa, np.int32)  # a stack, with the current population on top
    starts: Ints = np.empty(taxa, np.int32)  # where each unfinished population begins in it
    with cython.nogil:
        for row in range(waits.shape[0]):
            top: Index = 0
            populations: Index = 0
            leaves: Index = 0
            events: Index = 0
            wait: Real = waits[row, 0]
            for node in range(children.shape[0]):
                populations += 1 - children[node]
                if children[node] == 0:
                    starts[populations - 1] = top
                    lineages[top] = leaves
                    depth[leaves] = depths[node]
                    top += 1
                    leaves += 1
                start: Index = starts[populations - 1]
                elapsed: Real = 0
                while top - start > 1:
                    count: Index = top - start
                    rate: Real = count * (count - 1) // 2
                    if wait >= (durations[node] - elapsed) * rate:
                        wait -= (durations[node] - elapsed) * rate
                        break
                    elapsed += wait / rate
                    pair: Index = cython.cast(Index, choices[row, events] * (2 * rate))
                    first: Index = start + pair % count
                    second: Index = start + pair // count
                    second += second >= first
                    joined: Index = taxa + events
                    depth[joined] = depths[node] - elapsed
                    for side in range(2):
                        child: Index = lineages[second if side else first]
                        parent[row, child] = joined
                        lengths[row, child] = max(depth[child] - depth[joined], 0)
                    top -= 1
                    lineages[first] = joined
                    lineages[second] = lineages[top]
                    events += 1
                    if events < taxa - 1:
                        wait = waits[row, events]
    return parent_array, length_array
