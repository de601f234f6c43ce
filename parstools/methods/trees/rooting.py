"""Where a tree's root goes. Supports stay on their splits, and labels on their nodes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parstools.errors import DataError
from parstools.kernels.trees import passes
from parstools.model.names import NameIndex
from parstools.model.tree import NONE, Tree


def unrooted(tree: Tree) -> Tree:
    """The tree without nodes that have just two branches, unless it has only two leaves."""
    tree = tree.without_unary_nodes()
    sides = np.flatnonzero(tree.parent == tree.root)
    if len(sides) != 2 or len(tree) == 3:
        return tree
    staying, going = sides[::-1] if tree.is_leaf[sides[1]] else sides
    lengths, supports = tree.lengths.copy(), tree.supports
    lengths[staying] += lengths[going]
    lengths[going] = lengths[going] * 0
    if supports is not None and not tree.is_leaf[staying] and np.isnan(supports[staying, 0]):
        supports = supports.copy()
        supports[staying] = supports[going]
    return replace(tree, lengths=lengths, supports=supports).keeping(np.arange(len(tree)) != going)


def at_node(tree: Tree, root: int) -> Tree:
    """Root at an inner node. The old root stays, even if it is left with one child."""
    branches = np.arange(tree.root, dtype=np.int32)  # each by the node below it
    return _hung(tree, root, branches, tree.parent[:-1], tree.lengths[:-1], branches)


def above(tree: Tree, node: int, length_below: float = np.nan) -> Tree:
    """Root on the branch above `node`, of which `length_below` stays on its side."""
    root = len(tree)
    branches = np.append(np.arange(tree.root), node).astype(np.int32)  # that one is now two
    lower_ends, upper_ends = branches.copy(), np.append(tree.parent[:-1], np.int32(root))
    lower_ends[-1], upper_ends[node] = tree.parent[node], root
    lengths = tree.lengths[branches]
    lengths[node], lengths[-1] = length_below, lengths[node] - length_below
    return _hung(tree, root, lower_ends, upper_ends, lengths, branches).without_unary_nodes()


def _hung(
    tree: Tree,
    root: int,
    first: np.ndarray,
    second: np.ndarray,
    lengths: np.ndarray,
    branches: np.ndarray,
) -> Tree:
    """These edges, among the tree's nodes and one more, hung from `root`. Each edge is all or part
    of one of the tree's `branches`."""
    nodes, parent, edges = passes.orient(first, second, len(tree) + 1, root)
    supports = None
    if tree.supports is not None:
        supports = tree.supports[branches[edges]]
        supports[-1] = np.nan
    return replace(
        tree,
        parent=parent,
        lengths=np.append(lengths, np.nan)[edges],
        samples=np.append(tree.samples, NONE)[nodes],
        labels=None if tree.labels is None else np.append(tree.labels, NONE)[nodes],
        supports=supports,
    )


def with_outgroup(parent: np.ndarray, taxa: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A rooted tree as an unrooted one whose splits are its clades: a new taxon 0 joins the root.

    The other taxa move up by one. The old nodes keep their numbers.
    """
    top = len(parent) + 1
    return (
        np.concatenate([parent[:-1], [top, top, -1]], dtype=np.int32),
        np.concatenate([taxa + (taxa >= 0), [0, -1]], dtype=np.int32),
    )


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
    return above(tree, node, _share(tree, node, half - from_deepest[node]))


def find_outgroup(names: Sequence[str], outgroup: Sequence[str]) -> list[int]:
    index = NameIndex(names)
    found = [index.require(name) for name in outgroup]
    if len(set(found)) == len(names):
        raise DataError("the outgroup names every sample; leave some for the ingroup")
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
    return above(tree, node, _share(tree, node, tree.lengths[node] / 2))
