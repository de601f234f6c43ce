"""Tangles of a tree of genomes, each rearranged by the dense search as a small problem of its own.

The ends of a sector are its leaves, and its nodes that have branches outside it too. They keep
their states. So sectors with no branch in common can be searched side by side, and their gains add.
"""

import threading
from typing import NamedTuple

import numpy as np

from parstools.kernels.criteria.fitch import Fitch
from parstools.kernels.search import links as link_kernel
from parstools.kernels.sparse import tangles as kernel
from parstools.kernels.sparse.genome import Genome
from parstools.kernels.sparse.grafts import Grafter
from parstools.methods.criteria.objective import NO_PENALTY, Terms
from parstools.methods.genomes.swapping import Swapper
from parstools.methods.parsimony.patterns import patterns_of_bits
from parstools.methods.search import tactics
from parstools.methods.search.problem import ViewProblem
from parstools.methods.search.settings import derived_seed
from parstools.model.tree import NONE

_FEWEST_ENDS = 4
_MOST_BRANCHES = 300
_MOST_LOOSE_CHILDREN = 5
_SWEEPS = 6


class _Round(NamedTuple):
    """Lengths are in usual changes."""

    slack: float  # how much dearer a rival place may be, and still make a tangle
    fewest_branches: int
    temperature: float
    starts_afresh: bool


# Rounds differ, since no one setting undoes every tangle.
_ROUNDS = (
    _Round(slack=2, fewest_branches=6, temperature=0.25, starts_afresh=True),
    _Round(slack=2, fewest_branches=3, temperature=0.2, starts_afresh=False),
    _Round(slack=3, fewest_branches=6, temperature=0.25, starts_afresh=False),
)


class _Solved(NamedTuple):
    branches: np.ndarray  # each by the node below it
    ends: np.ndarray  # the top first
    links: np.ndarray  # whose leaves are the ends


def search_sectors(swapper: Swapper, number: int, seed: int) -> None:
    """One round over the whole tree. No sector gets longer."""
    plan, parent = _ROUNDS[number % len(_ROUNDS)], swapper.shape.parent
    moves = swapper.rivals(swapper.every_node(), slack=plan.slack)
    # Near misses tend to come first, and so to be kept together.
    noise = 2 * swapper.genomes.usual_unit * np.random.default_rng(seed).random(len(moves))
    moves = moves[np.argsort(moves["added"] + noise, kind="stable")]
    tangle_of = kernel.find_tangles(swapper.tree, moves, _MOST_BRANCHES)
    sectors = _sectors(parent, tangle_of, plan.fewest_branches)
    solver = _Solver(swapper, plan, seed)
    solved = list(filter(None, swapper.genomes.workers.map(solver.solve, sectors)))
    grafter = Grafter(swapper.tree, Genome(swapper.genomes.rows))
    for branches, ends, links in solved:
        kernel.implant(grafter, branches, ends, *link_kernel.to_parents(links, len(ends)))
    swapper.settle()


class _Solver:
    def __init__(self, swapper: Swapper, plan: _Round, seed: int) -> None:
        self.swapper, self.plan, self.seed = swapper, plan, seed
        self.parent = swapper.shape.parent
        self.child_counts = np.bincount(self.parent[:-1], minlength=len(self.parent))
        unit = swapper.genomes.usual_unit
        self.scale = tactics.Scale(plan.temperature * unit, unit)
        self._local = threading.local()

    def solve(self, branches: np.ndarray) -> _Solved | None:
        nodes = np.append(branches, self.parent[branches[-1]])  # in postorder, so the top is last
        parent = np.append(nodes.searchsorted(self.parent[branches]), NONE).astype(np.int32)
        child_counts = np.bincount(parent[:-1], minlength=len(nodes))
        is_end = (child_counts == 0) | (child_counts < self.child_counts[nodes])
        is_end[-1] = True
        ends = np.flatnonzero(is_end)[::-1].copy()
        if len(ends) < _FEWEST_ENDS or self.swapper.halt:
            return None
        leaf_of = np.full(len(nodes), NONE)
        leaf_of[ends] = np.arange(len(ends))
        links = link_kernel.from_parents(parent, leaf_of, len(ends))
        problem = self._problem(nodes, child_counts == 0, ends)
        climber = problem.climber(derived_seed(self.seed, int(branches[0])), self.swapper.halt)
        climber.load(links)
        length = climber.length
        if self.plan.starts_afresh:
            tactics.add_randomly(climber, self.scale)
        tactics.drift(climber, self.scale, _SWEEPS)
        if climber.length > length:  # a tie stays, which may open the way for later moves
            tactics.keep_best_of(climber, self.scale, links, length)
        return _Solved(branches, nodes[ends], climber.links())

    def _problem(self, nodes: np.ndarray, is_tip: np.ndarray, ends: np.ndarray) -> ViewProblem:
        genomes = self.swapper.genomes
        if not hasattr(self._local, "genome"):
            self._local.genome = Genome(genomes.rows)
        sites, cells = kernel.spell_ends(
            self.swapper.tree, self._local.genome, nodes, is_tip.view(np.uint8), ends
        )
        patterns = patterns_of_bits(cells)
        sets = patterns.pack(patterns.merge_weights(genomes.units[sites])).sets
        return ViewProblem(Terms(Fitch(sets), 0, NO_PENALTY, 0, (), ()))


def _sectors(parent: np.ndarray, tangle_of: np.ndarray, fewest_branches: int) -> list[np.ndarray]:
    """The branches of each tangle that is large enough, ascending.

    A node that has only a few children outside its tangle takes those in, so that it is no end.
    """
    is_taken = np.bincount(tangle_of)[tangle_of] >= fewest_branches
    above = parent[:-1]
    loose_children = np.bincount(above[~is_taken[:-1]], minlength=len(parent))
    joins = ~is_taken[:-1] & is_taken[above] & (loose_children[above] <= _MOST_LOOSE_CHILDREN)
    tangle_of[:-1][joins] = tangle_of[above[joins]]
    is_taken[:-1] |= joins
    branches = np.flatnonzero(is_taken).astype(np.int32)
    branches = branches[np.argsort(tangle_of[branches], kind="stable")]
    return np.split(branches, np.flatnonzero(np.diff(tangle_of[branches])) + 1)[: len(branches)]
