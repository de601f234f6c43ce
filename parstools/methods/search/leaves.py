"""Samples as the leaves of a search, with equal ones merged, and trees to and from its links."""

import numpy as np

from parstools.kernels.parsimony.statesets import StateSets
from parstools.kernels.search import links as kernel
from parstools.methods.search.protocol import Climber, Links
from parstools.model.arrays import first_equals, offsets_of
from parstools.model.tree import NONE, Tree

FEWEST_LEAVES = 4


class Leaves:
    """Groups of samples that have equal rows. One stands for each, since the others can join it
    at no cost. Without `merge`, or to make up four leaves, a sample is a group alone."""

    def __init__(self, sets: StateSets, names: list[str], merge: bool = True) -> None:
        self.names = names
        everyone = np.arange(len(names))
        firsts = first_equals(row.tobytes() for row in sets.rows) if merge else everyone
        repeats = np.flatnonzero(firsts != everyone)
        lacking = FEWEST_LEAVES - (len(names) - len(repeats))
        if lacking > 0:
            firsts[repeats[:lacking]] = repeats[:lacking]
        self.samples = np.flatnonzero(firsts == everyone)  # by leaf
        self._leaf_of = np.full(len(names) + 1, NONE)  # the last entry serves inner nodes
        self._leaf_of[self.samples] = np.arange(len(self.samples))
        self._lay_out_groups(self._leaf_of[firsts])

    def _lay_out_groups(self, leaf_of_sample: np.ndarray) -> None:
        """A group of n samples becomes a balanced subtree, laid out as a heap: its inner nodes
        have the places 1 to n - 1, its samples the next n, and place p hangs from p // 2.

        As nodes of a Tree, all samples come first. Each group's inner nodes follow, place 1 last.
        """
        count = len(leaf_of_sample)
        self._sizes = sizes = np.bincount(leaf_of_sample)
        inner_stops = count + np.cumsum(sizes - 1)
        leaf_of_inner = np.repeat(np.arange(len(sizes)), sizes - 1)
        by_group = np.argsort(leaf_of_sample, kind="stable")
        rank_in_group = np.argsort(by_group) - offsets_of(sizes)[leaf_of_sample]
        places = np.append(
            sizes[leaf_of_sample] + rank_in_group,
            inner_stops[leaf_of_inner] - np.arange(count, inner_stops[-1]),
        )
        self._leaf_of_node: np.ndarray = np.append(leaf_of_sample, leaf_of_inner)
        self._parent_in_group = np.where(
            places > 1, inner_stops[self._leaf_of_node] - places // 2, -1
        )

    def rows_of(self, sets: StateSets) -> StateSets:
        return sets if len(self.samples) == sets.count else sets.take(self.samples)

    def links_of(self, tree: Tree, rows: np.ndarray) -> Links:
        """`rows` gives each leaf's sample, and -1 for inner nodes."""
        return kernel.from_parents(tree.parent, self._leaf_of[rows], len(self.samples))

    def tree_of(self, links: Links, collapser: Climber | None = None) -> Tree:
        """The tree on all samples, which are its first nodes, in order.

        With a `collapser`, the branches on which it can put no change are collapsed.
        """
        upper_parent, slots = kernel.to_parents(links, len(self.samples))
        leaf = np.where(slots < len(self.samples), slots, -1)
        is_inner = leaf < 0
        # The groups' nodes come first, and each group's top hangs from its leaf in the search's.
        count, group_nodes = len(self.names), len(self._leaf_of_node)
        node_of_leaf = np.empty(len(self.samples), np.int32)
        node_of_leaf[leaf[~is_inner]] = group_nodes + np.flatnonzero(~is_inner)
        lower_parent = np.where(
            self._parent_in_group < 0, node_of_leaf[self._leaf_of_node], self._parent_in_group
        )
        parent = np.concatenate([lower_parent, upper_parent + group_nodes], dtype=np.int32)
        parent[-1] = NONE
        samples = np.full(len(parent), NONE)
        samples[:count] = np.arange(count)
        kept = np.ones(len(parent), bool)
        if collapser:
            collapser.load(links)
            changeable = collapser.changeable(slots)
            changeable[-1] = True  # the root
            kept[count:group_nodes] = False
            kept[group_nodes:] = changeable & (is_inner | (self._sizes[leaf] > 1))
        else:
            kept[group_nodes:] = is_inner
        return Tree.without_lengths(parent, samples, self.names).keeping(kept)


def star(names: list[str]) -> Tree:
    """The only tree on fewer than FEWEST_LEAVES samples."""
    if len(names) == 1:
        return Tree.from_labels([-1], names)
    return Tree.from_labels([len(names)] * len(names) + [-1], [*names, None])
