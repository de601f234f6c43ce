"""Robinson-Foulds distances: the number of splits that one of two trees has and the other lacks."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from parstools.kernels import runs
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.distances import AlignmentDistances
from parstools.methods.trees.splits import Taxa
from parstools.model.alignment import Alignment
from parstools.model.alphabet import BINARY
from parstools.model.arrays import offsets_of
from parstools.model.distances import Distances
from parstools.model.tree import Tree
from parstools.workers import Workers


def robinson_foulds(trees: Iterable[Tree], workers: Workers) -> Distances:
    """Robinson and Foulds (1981), unrooted and not halved, among tree_1, tree_2, ...

    All trees must have the same leaves. Each becomes a sparse row with a site per distinct split,
    1 where it departs from the majority; the distance is the Hamming count of two rows.
    """
    trees = iter(trees)
    first = next(trees)
    taxa = Taxa.of_first(first)
    table = SplitTable(keeps_sides=False)
    rows = []
    for tree in chain([first], trees):
        numbers = np.sort(taxa.splits(tree, table).inner)
        rows.append(numbers[np.diff(numbers, prepend=-1) > 0])
    majority = np.flatnonzero(2 * np.bincount(np.concatenate(rows)) > len(rows))
    rows = [np.setxor1d(row, majority, assume_unique=True) for row in rows]
    alignment = Alignment(
        [f"tree_{number}" for number in range(1, len(rows) + 1)],
        BINARY,
        np.zeros(max(table.count, 1), np.uint16),
        offsets_of(np.array([len(row) for row in rows])),
        runs.of_single_cells(np.concatenate(rows).astype(np.int32), code=1),
    )
    return AlignmentDistances(alignment, workers=workers)
