"""Strict and majority-rule consensus trees, and the support for the splits of a given tree."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from parstools.errors import DataError
from parstools.kernels.numbers import to_text
from parstools.kernels.splits import SetTable
from parstools.methods.splits import Taxa, sizes_of, tree_of_clades, width_for
from parstools.methods.weights import ExactSums, as_ratio
from parstools.model.tree import Tree


class SplitCounts:
    """The weight of the trees that have each split, in one pass over trees with the same leaves.

    A tree of n leaves takes n * n / 64 steps, and each distinct split n / 8 bytes.
    """

    def __init__(self, trees: Iterable[Tree]) -> None:
        trees = iter(trees)
        first = next(trees)
        self.taxa = Taxa(first.leaf_names, f"the first tree ({first.place})")
        self._table = SetTable(width_for(len(self.taxa)))
        self._having = ExactSums()
        self._rooted_on = ExactSums()  # trees whose root lies on the split's branch
        self._rooted_in = ExactSums()  # trees whose root lies within the side that is stored
        for tree in chain([first], trees):
            self._add(tree.without_unary_nodes())
        self._everyone = self.taxa.splits(first).sides[-1]
        if not self._having.total:
            raise DataError("every tree has weight 0; give some a weight above 0", first.place)

    def _add(self, tree: Tree) -> None:
        splits = self.taxa.splits(tree)
        numbers = self._table.add(splits.sides[:-1])
        on_root = (tree.parent[splits.nodes[:-1]] == tree.root) & (tree.child_counts[-1] == 2)
        self._having.add(numbers, tree.weight)
        self._rooted_on.add(numbers[on_root], tree.weight)
        self._rooted_in.add(numbers[splits.above[:-1] > on_root], tree.weight)

    def consensus(self, least: float = 1.0) -> Tree:
        """The tree of the splits that have over half of the weight, and a share of `least` or more.

        Margush and McMorris's majority rule; with `least` 1, the strict consensus. The root lies
        on a branch if enough trees, by the same rule, have it there. Otherwise it is the node
        that gives most splits their direction in the trees; of ties, the first met from leaf 1.
        """
        names = self.taxa.names
        if len(names) == 1:
            return Tree.from_labels([-1], names)
        numerator, denominator = as_ratio(least)
        total = self._having.total
        needed = max(total // 2 + 1, -(-total * numerator // denominator))
        sides = self._table.rows()
        kept = sides[self._having.units(len(sides)) >= needed]
        on_root = sides[self._rooted_on.units(len(sides)) >= needed]
        root = on_root[0] if len(on_root) else self._best_root(kept)
        holds_root = ((kept & root) == root).all(axis=1)
        clades = np.vstack([np.where(holds_root[:, None], kept ^ self._everyone, kept), on_root])
        return tree_of_clades(names, clades[sizes_of(clades) > 1])

    def _best_root(self, sides: np.ndarray) -> np.ndarray:
        """In the tree that has these sides as clades, the clade of the best node to root at."""
        tree = tree_of_clades(self.taxa.names, sides[sizes_of(sides) > 1])
        splits = self.taxa.splits(tree)
        numbers = self._table.add(splits.sides[:-1])
        having, on, within = (
            sums.units(self._table.count)[numbers].tolist()
            for sums in (self._having, self._rooted_on, self._rooted_in)
        )
        gains = {tree.root: 0}
        for row in reversed(range(len(numbers))):
            node, outside = splits.nodes[row], having[row] - on[row] - within[row]
            gains[node] = gains[tree.parent[node]] + within[row] - outside
        return splits.sides[np.searchsorted(splits.nodes, max(gains, key=gains.__getitem__))]

    def with_support(self, tree: Tree) -> Tree:
        """The tree with the percentage of each inner branch's split as its only inner labels."""
        splits = self.taxa.splits(tree)
        numbers = self._table.add(splits.sides[splits.inner])
        units = self._having.units(self._table.count)[numbers].tolist()
        labels = np.where(tree.child_counts == 0, tree.labels, -1).astype(np.int32)
        labels[splits.nodes[splits.inner]] = len(tree.names) + np.arange(len(units))
        percentages = [to_text(100 * count / self._having.total) for count in units]
        return replace(tree, labels=labels, names=tree.names + percentages)
