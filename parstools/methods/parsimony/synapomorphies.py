"""The changes that every one of several trees has, for certain, at the base of a clade."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parstools.kernels.trees.splits import SplitTable
from parstools.methods.parsimony.ancestors import Reconstruction
from parstools.methods.parsimony.characters import Characters
from parstools.methods.trees import rooting
from parstools.methods.trees.consensus import count_groups
from parstools.methods.trees.splits import Taxa
from parstools.model.changes import Changes
from parstools.model.tree import NONE, Tree


class Synapomorphies(NamedTuple):
    consensus: Tree
    changes: Changes  # on its nodes, by node and then site

    def clades(self, characters: Characters) -> Iterator[tuple[int, list[str]]]:
        """Each node that has a change, with its samples in the alignment's order."""
        rows = characters.rows(self.consensus)
        leaves, starts, stops = self.consensus.leaf_order()
        for node in np.unique(self.changes.nodes).tolist():
            members = np.sort(rows[leaves[starts[node] : stops[node]]])
            yield node, [characters.names[row] for row in members.tolist()]


def find_synapomorphies(characters: Characters, trees: Sequence[Tree]) -> Synapomorphies:
    """For the clades of the strict consensus, whose root gives each change its direction.

    Costs are symmetric, so each tree's own root plays no part. A branch that holds the consensus's
    root has no direction, and gets nothing. Costs one reconstruction a tree.
    """
    consensus = count_groups(trees, rooted=None).consensus()
    taxa, table = Taxa.of_first(trees[0]), SplitTable(keeps_sides=False)
    splits = taxa.splits(consensus, table)
    is_clade = splits.numbers >= 0
    if consensus.child_counts[consensus.root] == 2:
        is_clade &= consensus.parent != consensus.root
    node_of = np.full(table.count + 1, NONE)  # the last entry serves every other split
    node_of[splits.numbers[is_clade]] = np.flatnonzero(is_clade)
    site_count = characters.alignment.site_count

    def certain_changes(tree: Tree) -> Changes:
        tree = rooting.unrooted(tree)  # so that each split is one branch
        own = taxa.splits(tree, table)
        changes = Reconstruction(characters, tree, characters.workers).changes
        nodes = node_of[np.minimum(own.numbers[changes.nodes], len(node_of) - 1)]
        is_turned = own.is_above[changes.nodes] != splits.is_above[nodes]
        old, new = np.where(is_turned, [changes.new, changes.old], [changes.old, changes.new])
        found = changes._replace(nodes=nodes, old=old, new=new)
        return _only(found, (nodes >= 0) & changes.is_certain)

    def places(changes: Changes) -> np.ndarray:
        return changes.nodes.astype(np.int64) * site_count + changes.sites

    common = certain_changes(trees[0])
    for other in map(certain_changes, trees[1:]):
        _, ours, theirs = np.intersect1d(places(common), places(other), True, return_indices=True)
        is_same = (common.old[ours] == other.old[theirs]) & (common.new[ours] == other.new[theirs])
        common = _only(common, ours[is_same])
    return Synapomorphies(consensus, _only(common, np.argsort(places(common))))


def _only(changes: Changes, chosen: np.ndarray) -> Changes:
    return Changes(*(column[chosen] for column in changes))
