"""Samples as the leaves of a search, with equal ones merged, and trees to and from its links."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from parstools.kernels.search import links as kernel
from parstools.methods.search.protocol import Links
from parstools.model.arrays import first_equals, offsets_of
from parstools.model.tree import NONE, Tree

FEWEST_LEAVES = 4


class Leaves:
    """Groups of samples that have equal `signatures`. Up to `per_group` of each are leaves, and the
    others hang from the last of those, where they cost nothing.

    One is enough to find the best length. With missing data a third sample can come between two
    equal ones, so it takes two to find whether any shortest tree lacks a split. More show nothing
    new: two splits that conflict do so on four samples, of which at most two are of one group.
    """

    def __init__(self, names: list[str], signatures: Iterable[bytes], per_group: int = 1) -> None:
        self.names = names
        everyone = np.arange(len(names))
        firsts = first_equals(signatures)
        repeats = np.flatnonzero(firsts != everyone)
        for _ in range(per_group - 1):
            firsts[repeats] = repeats[first_equals(firsts[repeats].tolist())]
            repeats = np.flatnonzero(firsts != everyone)
        lacking = FEWEST_LEAVES - (len(names) - len(repeats))
        if lacking > 0:
            firsts[repeats[:lacking]] = repeats[:lacking]
        self.samples = np.flatnonzero(firsts == everyone)  # by leaf
        self._leaf_of = np.full(len(names) + 1, NONE)  # the last entry serves inner nodes
        self._leaf_of[self.samples] = np.arange(len(self.samples))
        self._lay_out_groups(self._leaf_of[firsts])

    @classmethod
    def unmerged(cls, names: list[str]) -> "Leaves":
        return cls(names, (b"%d" % sample for sample in range(len(names))))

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

    def links_of(self, tree: Tree, rows: np.ndarray) -> Links:
        """`rows` gives each leaf's sample, and -1 for inner nodes."""
        return kernel.from_parents(tree.parent, self._leaf_of[rows], len(self.samples))

    def links_from(self, other: "Leaves", trees: list[Links]) -> list[Links]:
        """The same trees, on these leaves."""
        if np.array_equal(self.samples, other.samples):
            return trees
        return [self.links_of(tree, tree.samples) for tree in map(other.tree_of, trees)]

    def tree_of(
        self, links: Links, kept_slots: np.ndarray | None = None, supports: np.ndarray | None = None
    ) -> Tree:
        """The tree on all samples, which are its first nodes, in order.

        Given `kept_slots`, it has only the inner branches that are marked. Those marks and the
        `supports` are by the lower slot of each branch.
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
        tree = Tree.without_lengths(parent, samples, self.names)
        branches = np.minimum(slots, links[slots])
        if supports is not None:
            by_node = np.full((len(parent), 1), np.nan)
            by_node[group_nodes:-1, 0] = supports[branches[:-1]]
            tree = replace(tree, supports=by_node)
        kept = np.ones(len(parent), bool)
        if kept_slots is not None:
            is_marked = kept_slots[branches]
            is_marked[-1] = True  # the root
            kept[count:group_nodes] = False
            kept[group_nodes:] = is_marked & (is_inner | (self._sizes[leaf] > 1))
        else:
            kept[group_nodes:] = is_inner
        return tree.keeping(kept)


def star(names: list[str]) -> Tree:
    """The only tree on fewer than FEWEST_LEAVES samples."""
    if len(names) == 1:
        return Tree.from_labels([-1], names)
    return Tree.from_labels([len(names)] * len(names) + [-1], [*names, None])
