"""Where a tree's root goes. Inner labels belong to branches here, and stay on their splits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parstools.errors import DataError
from parstools.kernels import trees
from parstools.model.names import NameIndex
from parstools.model.tree import Tree


def unrooted(tree: Tree) -> Tree:
    """The tree without nodes that have just two branches, unless it has only two leaves."""
    tree = tree.without_unary_nodes()
    sides = np.flatnonzero(tree.parent == tree.root)
    if len(sides) != 2 or len(tree) == 3:
        return tree
    staying, going = sides if tree.child_counts[sides[1]] else sides[::-1]
    lengths, labels = tree.lengths.copy(), tree.labels.copy()
    lengths[staying] += lengths[going]
    lengths[going] = lengths[going] * 0
    if labels[staying] < 0:
        labels[staying] = labels[going]
    return replace(tree, lengths=lengths, labels=labels).keeping(np.arange(len(tree)) != going)


def _rooted_above(tree: Tree, node: int, length_below: float) -> Tree:
    """Root on the branch above `node`, of which `length_below` stays on its side."""
    root = len(tree)
    children = np.arange(len(tree), dtype=np.int32)
    parents = np.append(tree.parent[:-1], np.int32(root))
    lengths = tree.lengths.copy()
    supports = np.where(tree.child_counts > 0, tree.labels, -1)
    # The old root's entry describes no branch, so it takes the upper part of the branch cut.
    children[-1], parents[node] = tree.parent[node], root
    lengths[-1], lengths[node] = lengths[node] - length_below, length_below
    supports[-1] = supports[node]
    vertices, parent, edges = trees.orient(children, parents, root + 1, root)
    is_leaf = np.append(tree.child_counts == 0, False)[vertices]
    none = np.int32(-1)
    labels = np.where(
        is_leaf, np.append(tree.labels, none)[vertices], np.append(supports, none)[edges]
    )
    lengths = np.append(lengths, np.nan)[edges]
    rooted = replace(tree, parent=parent, lengths=lengths, labels=labels)
    return rooted.without_unary_nodes()


def _share(tree: Tree, node: int, wanted: float) -> float:
    """The part of a branch nearest to `wanted`; whole, if all the tree's lengths are."""
    if (tree.lengths[:-1] % 1 == 0).all():
        wanted = np.floor(wanted)
    return min(max(wanted, 0), tree.lengths[node])


def at_midpoint(tree: Tree) -> Tree:
    """Root halfway along the longest path between leaves; ties go to the first leaves."""
    tree = unrooted(tree)
    if len(tree) < 3:
        return tree
    lengths = np.maximum(tree.lengths, 0)
    depths = tree.depths(lengths)
    deepest = tree.leaves[np.argmax(depths[tree.leaves])]
    on_path = tree.sum_below(np.arange(len(tree)) == deepest) > 0
    from_deepest = depths[deepest] + tree.depths(np.where(on_path, -lengths, lengths))
    half = from_deepest[tree.leaves].max() / 2
    path = np.flatnonzero(on_path)[:-1]
    node = int(path[max(np.searchsorted(from_deepest[path], half) - 1, 0)])
    return _rooted_above(tree, node, _share(tree, node, half - from_deepest[node]))


def find_outgroup(names: Sequence[str], outgroup: Sequence[str]) -> list[int]:
    index = NameIndex(names)
    found = [index.require(name, "--outgroup") for name in outgroup]
    if len(set(found)) == len(names):
        raise DataError("--outgroup names every sample; leave some for the ingroup")
    return found


def _misplaced(tree: Tree, outgroup: Sequence[str]) -> np.ndarray:
    """For each branch, how many leaves a root there would put on the wrong side."""
    sides = np.zeros(len(tree))
    sides[tree.leaves] = 1
    sides[tree.leaves[find_outgroup(tree.leaf_names, outgroup)]] = -1
    wrong = tree.sum_below(sides)[:-1] + (sides < 0).sum()
    return np.minimum(wrong, len(tree.leaves) - wrong)


def separates(tree: Tree, outgroup: Sequence[str]) -> bool:
    """Whether one branch parts the outgroup from the rest."""
    return not _misplaced(tree, outgroup).min()


def on_outgroup(tree: Tree, outgroup: Sequence[str]) -> Tree:
    """Root in the middle of the branch that parts the outgroup from the rest, or comes nearest."""
    tree = unrooted(tree)
    node = int(np.argmin(_misplaced(tree, outgroup)))
    return _rooted_above(tree, node, _share(tree, node, tree.lengths[node] / 2))
