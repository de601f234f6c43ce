"""Where a tree's root goes. Supports stay on their splits, and labels on their nodes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.trees import passes
from parstools.methods.errors import AbsentBranchLength, InfiniteBranch, NoBranchLengths
from parstools.methods.trees import shape
from parstools.model.names import NameIndex
from parstools.model.tree import NONE, Tree


def unrooted(tree: Tree) -> Tree:
    """The tree without nodes that have just two branches, unless it has only two leaves.

    Of the supports on the parts of a branch, the highest stays.
    """
    tree = shape.without_unary_nodes(tree)
    sides = np.flatnonzero(tree.parent == tree.root)
    if len(sides) != 2 or len(tree) == 3:
        return tree
    staying, going = sides[::-1] if tree.is_leaf[sides[1]] else sides
    lengths, labels, supports = tree.lengths.copy(), tree.labels, tree.supports
    lengths[staying] += lengths[going]
    lengths[going] = 0
    if labels is not None:  # the root takes the place of the node that goes
        labels = np.append(labels[:-1], labels[going])
    if supports is not None and not tree.is_leaf[staying]:
        supports = supports.copy()
        if np.isnan(supports[staying, 0]) or supports[going, 0] > supports[staying, 0]:
            supports[staying] = supports[going]
    tree = replace(tree, lengths=lengths, labels=labels, supports=supports)
    return tree.keeping(np.arange(len(tree)) != going)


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
    if np.isfinite(lengths[node]):  # both halves of an infinite branch are infinite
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


def _share(tree: Tree, node: int, wanted: float, keeps_whole: bool) -> float:
    """The part of a branch nearest to `wanted`. With `keeps_whole`, whole lengths stay whole."""
    if keeps_whole and (np.floor(tree.lengths[:-1]) == tree.lengths[:-1]).all():
        wanted = np.floor(wanted)
    return min(max(wanted, 0), tree.lengths[node])


def check_has_midpoint(tree: Tree) -> None:
    lengths = tree.lengths[:-1]
    if np.isfinite(lengths).all():
        return
    if np.isnan(lengths).all():
        raise NoBranchLengths("the tree has no branch lengths, and so no midpoint", tree.place)
    if np.isnan(lengths).any():
        raise AbsentBranchLength("a branch has no length, so the midpoint is unknown", tree.place)
    raise InfiniteBranch("the tree has an infinite branch, and so no midpoint", tree.place)


def at_midpoint(tree: Tree, keeps_whole: bool = True) -> Tree:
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
    return above(tree, node, _share(tree, node, half - from_deepest[node], keeps_whole))


def find_outgroup(names: Sequence[str], outgroup: Sequence[str]) -> list[int]:
    index = NameIndex(names)
    found = [index.require(name) for name in outgroup]
    if len(set(found)) == len(names):
        raise DataError("the outgroup names every sample; leave some for the ingroup")
    return found


def outgroup_nodes(tree: Tree, outgroup: Sequence[str]) -> np.ndarray:
    """Marks the leaves that have these names."""
    is_outgroup = np.zeros(len(tree), bool)
    is_outgroup[tree.leaves[find_outgroup(tree.leaf_names, outgroup)]] = True
    return is_outgroup


class Rooted(NamedTuple):
    tree: Tree
    is_separated: bool  # whether the root parts the outgroup from the rest


def on_outgroup(tree: Tree, is_outgroup: np.ndarray, keeps_whole: bool = True) -> Rooted:
    """Root in the middle of the branch that parts the marked leaves from the rest, or else on the
    first that puts fewest leaves on the wrong side."""
    leaf_sides = np.where(is_outgroup[tree.leaves], -1, 1)
    tree = unrooted(tree)  # which keeps the leaves in their order
    sides = np.zeros(len(tree))
    sides[tree.leaves] = leaf_sides
    wrong = tree.sum_below(sides)[:-1] + np.count_nonzero(is_outgroup)
    misplaced = np.minimum(wrong, len(leaf_sides) - wrong)
    node = int(misplaced.argmin())
    rooted = above(tree, node, _share(tree, node, tree.lengths[node] / 2, keeps_whole))
    return Rooted(rooted, not misplaced[node])
