"""The trees of genomes that are as short as one found, and the clades that they all have."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from parstools.kernels.sparse.tangles import crossed_branches
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.genomes import sectors
from parstools.methods.genomes.swapping import EVERY_SLIDE, Swapper
from parstools.methods.parsimony.sparse import Rule
from parstools.methods.search.settings import Consensus, derived_seed
from parstools.methods.trees import rooting
from parstools.methods.trees.splits import Splits
from parstools.model.tree import Tree

_FIRST_LOOK = 2000  # nodes, among which a large tree nearly always has a tie
_QUIET_STEPS = 8  # in a row, that lose few clades and give no tree that is still wanted
_FEW_CLADES = 1e-3  # as a share of those that stand
_STEPS_PER_SECTOR_ROUND = 3


class Survey(NamedTuple):
    trees: list[Tree]  # distinct, and collapsed
    has_more: bool
    consensus: Consensus


def has_tie(swapper: Swapper) -> bool:
    """Whether some subtree has another place as good."""
    shares = np.split(swapper.every_node(), [_FIRST_LOOK])
    return any(len(swapper.rivals(nodes, slide_steps=EVERY_SLIDE)) for nodes in shares)


def must_change(swapper: Swapper) -> np.ndarray:
    """By node: whether every shortest reconstruction has a change on its branch."""
    mutations = swapper.genomes.refit(swapper.tree, Rule(lists_alternatives=True)).mutations
    is_certain = np.zeros(swapper.tree.node_count, bool)
    is_certain[mutations["node"][mutations["above"] & mutations["below"] == 0]] = True
    return is_certain


def with_branches(swapper: Swapper, is_kept: np.ndarray, names: list[str]) -> Tree:
    """The unrooted tree with just these inner branches."""
    parent, samples, _ = swapper.tree.columns(is_kept.view(np.uint8))
    return rooting.unrooted(Tree.without_lengths(parent, samples, names))


def survey(swapper: Swapper, names: list[str], keep: int, seed: int) -> Survey:
    """Walk at random among trees as short. A shorter one starts this afresh.

    A clade is lost if one of them lacks it, can do without a change on its branch, or has a move
    as good that crosses it. So none of the true strict consensus is lost, but others may stay.
    """
    swapper.acctran = False
    swapper.settle()
    seeds = (derived_seed(seed, 0, number) for number in count())
    while (found := _walk(swapper, names, keep, seeds)) is None:
        pass
    return found


def _firm_splits(swapper: Swapper, moves: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Of the `numbers`, which go by node: those that need a change, and that no move crosses."""
    is_crossed = crossed_branches(swapper.tree, moves) | swapper.is_entered
    return np.setdiff1d(numbers[must_change(swapper)], numbers[is_crossed])


def _walk(swapper: Swapper, names: list[str], keep: int, seeds: Iterator[int]) -> Survey | None:
    length, table = swapper.length, SplitTable(keeps_sides=False)
    first = rooting.unrooted(Tree.without_lengths(*swapper.shape, names))
    first_splits = Splits.of(first.parent, first.samples, table).numbers
    standing = in_all_kept = np.unique(first_splits[first_splits >= 0])
    trees: dict[bytes, Tree] = {}
    nodes = swapper.every_node()
    quiet_steps = 0
    for step in count(1):
        moves = swapper.rivals(nodes, slide_steps=EVERY_SLIDE)
        numbers = Splits.of(*swapper.shape, table).numbers
        own = np.unique(numbers[numbers >= 0])
        is_wanted = len(trees) <= keep and own.tobytes() not in trees
        if is_wanted:  # one more than is kept shows that there are more
            trees[own.tobytes()] = Tree.without_lengths(*swapper.shape, names)
            if len(trees) <= keep:
                in_all_kept = np.intersect1d(in_all_kept, own, assume_unique=True)
        before = len(standing)
        standing = np.intersect1d(standing, _firm_splits(swapper, moves, numbers), True)
        is_quiet = not is_wanted and before - len(standing) <= _FEW_CLADES * before
        quiet_steps = quiet_steps + 1 if is_quiet else 0
        if quiet_steps == _QUIET_STEPS or swapper.halt:
            break
        restless = swapper.make(moves)
        if is_quiet and step % _STEPS_PER_SECTOR_ROUND == 0:  # to ties that no one move reaches
            sectors.search_sectors(swapper, step // _STEPS_PER_SECTOR_ROUND, next(seeds))
        if swapper.length < length:
            return None
        # To fill a long list of trees, it is enough to move the subtrees that have moved before.
        nodes = restless if is_wanted and step > _QUIET_STEPS else swapper.every_node()
    is_kept = np.isin(first_splits, standing) | first.is_leaf
    is_kept[first.root] = True
    consensus = Consensus(
        first.keeping(is_kept),
        clades=len(standing),
        untested=len(standing),
        proven=False,
        false_clades=len(in_all_kept) - len(standing),
    )
    return Survey(list(trees.values())[:keep], len(trees) > keep, consensus)
