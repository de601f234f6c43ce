"""Samples as the leaves of a search, with equal ones merged, and trees to and from its links."""

import numpy as np

from parstools.kernels import topology
from parstools.kernels.statesets import Matrix
from parstools.model.alignment import offsets_of
from parstools.model.tree import Tree

FEWEST_LEAVES = 4


class Leaves:
    """Groups of samples that have equal rows. One stands for each, since the others can join it
    at no cost. Without `merge`, or to make up four leaves, a sample is a group alone."""

    def __init__(self, matrix: Matrix, names: list[str], merge: bool = True) -> None:
        self.names = names
        count = len(names)
        firsts: np.ndarray = np.arange(count)
        if merge:
            seen: dict[bytes, int] = {}
            firsts[:] = [seen.setdefault(row.tobytes(), at) for at, row in enumerate(matrix.rows)]
            spare = np.flatnonzero(firsts != np.arange(count))[: max(FEWEST_LEAVES - len(seen), 0)]
            firsts[spare] = spare
        self.samples = np.flatnonzero(firsts == np.arange(count))
        self._leaf_of = np.full(count + 1, -1, np.int32)
        self._leaf_of[self.samples] = np.arange(len(self.samples))
        # A group becomes a balanced subtree, laid out as a heap whose node 0 is the group's leaf.
        groups = self._leaf_of[firsts]
        self._sizes = sizes = np.bincount(groups)
        ends = count + np.cumsum(sizes - 1)
        rank = np.empty(count, int)
        rank[np.argsort(groups, kind="stable")] = np.arange(count)
        inner_groups = np.repeat(np.arange(len(sizes)), sizes - 1)
        places = np.append(
            sizes[groups] + rank - offsets_of(sizes)[groups],
            ends[inner_groups] - np.arange(count, ends[-1]),
        )
        self._groups: np.ndarray = np.append(groups, inner_groups)
        self._heap_parents = np.where(places > 1, ends[self._groups] - places // 2, -1)

    def rows_of(self, matrix: Matrix) -> Matrix:
        return matrix if len(self.samples) == matrix.count else matrix.take(self.samples)

    def links_of(self, tree: Tree, rows: np.ndarray) -> np.ndarray:
        """`rows` gives each node's sample. Polytomies are resolved in the order of the children."""
        leaf_of = self._leaf_of[np.where(tree.child_counts, -1, rows)]
        return topology.resolve(tree.parent, leaf_of, len(self.samples))

    def tree_of(self, links: np.ndarray, judge: topology.Topology | None = None) -> Tree:
        """The tree on all samples, which are its first nodes, in order.

        With a `judge`, the branches on which its sites can put no change are collapsed.
        """
        parent, slots = topology.hang(links)
        leaf = np.where(slots < len(self.samples), slots, -1)
        added, count = len(self._groups), len(self.names)
        node_of = np.empty(len(self.samples), np.int32)
        node_of[leaf[leaf >= 0]] = added + np.flatnonzero(leaf >= 0)
        above = np.where(self._heap_parents < 0, node_of[self._groups], self._heap_parents)
        parent = np.concatenate([above, parent + added], dtype=np.int32)
        parent[-1] = -1
        labels = np.full(len(parent), -1, np.int32)
        labels[:count] = np.arange(count)
        kept = np.ones(len(parent), bool)
        if judge:
            judge.load(links)
            changeable = judge.changeable(slots)
            changeable[-1] = True
            kept[count:added] = False
            kept[added:] = changeable & ((leaf < 0) | (self._sizes[leaf] > 1))
        else:
            kept[added:] = leaf < 0
        return Tree(parent, np.full(len(parent), np.nan), labels, self.names).keeping(kept)


def star(names: list[str]) -> Tree:
    """The only tree on fewer than FEWEST_LEAVES samples."""
    if len(names) == 1:
        return Tree.from_labels([-1], names)
    return Tree.from_labels([len(names)] * len(names) + [-1], [*names, None])
