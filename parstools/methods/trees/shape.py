"""Pruning, ladderizing and resolving, in linear time or one sort."""

from dataclasses import replace

import numpy as np

from parstools.kernels.trees import passes
from parstools.model.arrays import offsets_of
from parstools.model.tree import NONE, Tree


def pruned(tree: Tree, is_kept: np.ndarray) -> Tree:
    """The tree on the marked leaves, of which there must be one. Nodes left with one child go,
    but a lone leaf keeps a root, since few programs read a tree without brackets."""
    if np.count_nonzero(is_kept) == 1:
        is_root = np.arange(len(tree)) == tree.root
        return replace(tree, labels=None, supports=None).keeping(is_kept | is_root)
    leads_to_kept = tree.sum_below(is_kept)[:-1] > 0
    child_counts = np.bincount(tree.parent[:-1][leads_to_kept], minlength=len(tree))
    return _merged(tree, is_kept | (child_counts > 1))


def without_unary_nodes(tree: Tree) -> Tree:
    kept = tree.child_counts != 1
    return tree if kept.all() else _merged(tree, kept)


def _merged(tree: Tree, kept: np.ndarray) -> Tree:
    """The tree on the marked nodes, where no fork lies between one and the next.

    Branches that merge make one split. Whatever supported either supports that, so it takes the
    highest of their supports. A leaf's branch has none, and a new root has no branch.
    """
    merged = tree.keeping(kept)
    has_new_root = not kept[tree.root]
    if has_new_root:
        merged.lengths[-1] = np.nan
    if tree.supports is not None:
        best = passes.best_of_merged(tree.parent, kept.astype(np.int32), tree.supports)
        merged.supports = tree.supports[best[kept]]
        merged.supports[merged.is_leaf] = np.nan
        if has_new_root:
            merged.supports[-1] = np.nan
    return merged


def ladderized(tree: Tree) -> Tree:
    """Each node's children in rising order of their numbers of leaves. Ties keep their order."""
    order = np.argsort(tree.sum_below(tree.is_leaf), kind="stable")
    places = np.empty(len(tree), np.int32)
    places[order] = np.arange(len(tree))
    parent = places[tree.parent[order]]
    parent[-1] = NONE
    return replace(
        tree,
        parent=parent,
        lengths=tree.lengths[order],
        samples=tree.samples[order],
        labels=None if tree.labels is None else tree.labels[order],
        supports=None if tree.supports is None else tree.supports[order],
    )


def resolved(tree: Tree) -> Tree:
    """A binary tree that has all this one's splits, and no lengths or labels.

    The k children of a node hang from a heap, whose depth is log k: the node has the place 1, new
    nodes the places up to k - 1, and the children the next k. Place p hangs from p // 2.
    """
    tree = without_unary_nodes(tree)
    child_counts, above = tree.child_counts, tree.parent[:-1]
    new_counts = np.maximum(child_counts - 2, 0)
    first_new = len(tree) + offsets_of(new_counts)
    children = np.argsort(above, kind="stable")
    ranks = np.arange(len(children)) - offsets_of(child_counts)[above[children]]
    new_nodes = np.arange(len(tree), first_new[-1])
    new_owners = np.repeat(np.arange(len(tree)), new_counts)
    owners = np.append(new_owners, above[children])
    places = np.append(new_nodes - first_new[new_owners] + 2, child_counts[above[children]] + ranks)
    holders = np.where(places < 4, owners, first_new[owners] + places // 2 - 2)
    samples = np.append(tree.samples, np.full(len(new_nodes), NONE))
    lengths = np.full(len(holders), np.nan)
    lower_ends = np.append(new_nodes, children)
    return Tree.from_edges(lower_ends, holders, lengths, samples, tree.names, tree.root)
