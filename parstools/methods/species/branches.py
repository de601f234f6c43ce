"""What the gene trees say about each branch of a supertree."""

import math
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.trees import quartets
from parstools.methods.species.genes import GeneTrees
from parstools.model.arrays import offsets_of
from parstools.model.tree import Tree
from parstools.workers import Workers, spans

# In coalescent units. MRP is known to fail with inner branches of 0.08; no length is known safe.
SHORT = 0.1
_ROUNDING = 1e-12


class Branch(NamedTuple):
    """A branch parts four groups of taxa, two on each side. None stands for "no evidence"."""

    taxa: list[str]  # the clade, or without a root the smaller side
    genes: float  # the weight of the gene trees that have taxa of all four groups
    share: float | None  # of that weight, in trees that have the branch
    frequencies: tuple[float, float, float] | None  # the branch's own quartet, then falling
    rival: list[str] | None  # `taxa` for the more frequent of the two other quartets

    @property
    def length(self) -> float | None:
        """In coalescent units: the own quartet has probability 1 - 2/3 exp(-length)."""
        if self.frequencies is None:
            return None
        discord = self.frequencies[1] + self.frequencies[2]
        return max(0.0, -math.log(1.5 * discord)) if discord else math.inf

    @property
    def flag(self) -> str:
        if self.frequencies is None or self.length is None:
            return "untested"
        if self.frequencies[1] > self.frequencies[0] + _ROUNDING:
            return "contradicted"
        return "short" if self.length < SHORT else "none"


def is_binary(tree: Tree) -> bool:
    """Of a tree in standard form."""
    return len(tree) == 2 * len(tree.leaves) - 2


def assess(genes: GeneTrees, tree: Tree, workers: Workers) -> list[Branch]:
    """The inner branches of a binary supertree in standard form, children before parents.

    A quartet takes one taxon from each group. A gene tree's weight is shared among its quartets,
    and those it leaves unresolved are not counted. Takes branches x gene tree nodes steps.
    """
    if not is_binary(tree):
        message = "a polytomy leaves no four groups around a branch; give a binary candidate"
        raise DataError(message, tree.place)
    count = len(genes.names)
    order = tree.leaf_order()
    inner = np.flatnonzero(~tree.is_leaf)[:-1].tolist()
    children = tree.children()
    starts = offsets_of(np.array([len(gene.parent) for gene in genes.genes]))
    parents = np.concatenate([gene.parent for gene in genes.genes])
    taxa = np.concatenate([gene.taxa for gene in genes.genes])
    weights = np.array([gene.weight for gene in genes.genes])

    def clade(node: int) -> np.ndarray:
        is_member = np.zeros(count, bool)
        is_member[tree.samples[order.leaves[order.starts[node] : order.stops[node]]]] = True
        return is_member

    def groups_around(node: int) -> list[np.ndarray]:
        sibling = next(other for other in children[tree.parent[node]] if other not in (0, node))
        a, b, c = map(clade, [*children[node], sibling])
        return [a, b, c, ~(a | b | c)]

    def named(side: np.ndarray) -> list[str]:
        larger = 2 * np.count_nonzero(side) - count
        other = side[0] if genes.rooted else larger > 0 or (larger == 0 and not side[0])
        return [genes.names[taxon] for taxon in np.flatnonzero(side != other).tolist()]

    def assess_block(span: tuple[int, int]) -> list[Branch]:
        around = [groups_around(node) for node in inner[slice(*span)]]
        groups = np.zeros((count, 4, quartets.BRANCHES_AT_ONCE))
        groups[:, :, : len(around)] = np.transpose(around)
        sums = quartets.count(starts, parents, taxa, weights, groups.reshape(count, -1))
        branches = []
        for (a, b, c, d), (weight, having, own, with_c, with_d) in zip(
            around, np.transpose(sums).tolist()
        ):
            total = own + with_c + with_d
            second, third = max(with_c, with_d), min(with_c, with_d)
            branches.append(
                Branch(
                    named(a | b),
                    weight,
                    having / weight if weight else None,
                    (own / total, second / total, third / total) if total else None,
                    named(a | (c if with_c >= with_d else d)) if second else None,
                )
            )
        return branches

    blocks = spans(0, len(inner), quartets.BRANCHES_AT_ONCE)
    done = workers.track("quartets", workers.map(assess_block, blocks), len(blocks))
    return [branch for block in done for branch in block]
