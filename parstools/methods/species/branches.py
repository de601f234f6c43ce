"""What the gene trees say about each branch of a supertree."""

import math
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.methods.species.counting import Groups, QuartetCounter, members
from parstools.methods.species.genes import GeneTrees
from parstools.model.tree import Tree
from parstools.workers import Workers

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
    resolving: float  # the weight behind the frequencies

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
    clades, children = tree.clades(), tree.children()
    everyone = clades[-1]

    def groups_around(node: int) -> Groups:
        sibling = next(other for other in children[tree.parent[node]] if other not in (0, node))
        a, b, c = (clades[own] for own in (*children[node], sibling))
        return a, b, c, everyone ^ (a | b | c)

    def named(side: int) -> list[str]:
        larger = 2 * side.bit_count() - len(genes.names)
        has_first = bool(side & 1)
        is_other = has_first if genes.rooted else larger > 0 or (larger == 0 and not has_first)
        return [genes.names[taxon] for taxon in members(everyone ^ side if is_other else side)]

    around = list(map(groups_around, np.flatnonzero(~tree.is_leaf)[:-1].tolist()))
    counter = QuartetCounter(genes.genes, len(genes.names), workers)
    sums = (row for block in counter.by_gene(around) for row in _weighed(block, counter.weights))
    branches = []
    for (a, b, c, d), (weight, having, own, with_c, with_d) in zip(
        around, workers.track("quartets", sums, len(around))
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
                total,
            )
        )
    return branches


def _weighed(counts: np.ndarray, weights: np.ndarray) -> list[list[float]]:
    """By branch: the weight of the trees that have all four groups; of those that have the branch;
    and the weighted shares of each tree's quartets that are ab|cd, ac|bd and ad|bc."""
    quartets = counts[:, 3:4]
    is_informative = quartets > 0
    agrees = is_informative & (counts[:, :1] == quartets)
    shares = np.concatenate([is_informative, agrees, counts[:, :3] / np.maximum(quartets, 1)], 1)
    return (shares * weights[:, None, None]).sum(axis=0).T.tolist()
