"""Robinson-Foulds distances: the number of splits that one of two trees has and the other lacks."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from parstools.kernels.splits import SetTable
from parstools.methods.distances import AlignmentDistances
from parstools.methods.splits import Taxa, width_for
from parstools.model.alignment import Alignment, offsets_of
from parstools.model.alphabet import Alphabet
from parstools.model.distances import Distances
from parstools.model.tree import Tree
from parstools.workers import Workers

_LONE_ONE = np.uint64(1 << 16 | 1)  # a run of one cell with code 1, less its site


def robinson_foulds(trees: Iterable[Tree], workers: Workers) -> Distances:
    """Robinson and Foulds (1981), unrooted and not halved, among tree_1, tree_2, ...

    All trees must have the same leaves. Each becomes a sparse row with a site per distinct split,
    1 where it departs from the majority; the distance is the Hamming count of two rows.
    """
    trees = iter(trees)
    first = next(trees)
    taxa = Taxa(first.leaf_names, f"the first tree ({first.place})")
    table = SetTable(width_for(len(taxa)))
    rows = []
    for tree in chain([first], trees):
        splits = taxa.splits(tree)
        numbers = np.sort(table.add(splits.sides[splits.inner]))
        rows.append(numbers[np.diff(numbers, prepend=-1) > 0])
    majority = np.flatnonzero(2 * np.bincount(np.concatenate(rows)) > len(rows))
    rows = [np.setxor1d(row, majority, assume_unique=True) for row in rows]
    alignment = Alignment(
        [f"tree_{number}" for number in range(1, len(rows) + 1)],
        Alphabet("discrete", [(0,), (1,)], ["0", "1"]),
        np.zeros(max(table.count, 1), np.uint16),
        offsets_of(np.array([len(row) for row in rows])),
        np.concatenate(rows).astype(np.uint64) << np.uint64(32) | _LONE_ONE,
    )
    return AlignmentDistances(alignment, workers=workers)
