"""Fitch parsimony as a criterion: a view is a row of state sets."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import Criterion, Quartet, StepPtr
from cython.cimports.parstools.kernels.parsimony import rule
from cython.cimports.parstools.kernels.parsimony.planes import LANES, LayoutPtr, block_words
from cython.cimports.parstools.kernels.parsimony.statesets import StateSets
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.types import Index, Ints, Long, WordPtr, WordRows, Words

from parstools.kernels.parsimony.informative import informative_part


@cython.cclass
class Fitch(Criterion):
    def __init__(self, sets: StateSets, can_be_muted: cython.bint = True) -> None:
        sets.find_lane_depths()
        self.sets = sets
        self.can_be_muted = can_be_muted
        self.is_additive = True
        self.layout: LayoutPtr = cython.address(sets.layout)
        self.leaves = sets.count
        self.width = self.join_cost = sets.layout.width

    def write_leaves(self, views: WordRows, halvings: Index, random: Random) -> None:
        # A site costs nothing once every leaf allows its first state.
        muted: Words = np.zeros(self.width, np.uint64)
        first_plane: Index = 0
        with cython.nogil:
            if halvings and self.can_be_muted:
                for block in range(self.layout.blocks):
                    for at in range(first_plane, first_plane + LANES):
                        muted[at] = random.word()
                        for _ in range(halvings - 1):
                            muted[at] &= random.word()
                    first_plane += block_words(self.layout, block)
            for leaf in range(self.leaves):
                row: WordPtr = self.sets.row(leaf)
                for at in range(views.shape[1]):
                    views[leaf, at] = row[at] | muted[at]

    def with_leaves(self, views: WordRows, slots: Ints) -> Criterion:
        return Fitch(informative_part(self.sets, views, slots), self.can_be_muted)

    def join(self, out: WordPtr, left: WordPtr, right: WordPtr) -> bool:
        return rule.rejoin(self.layout, out, left, right)

    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        return rule.price(self.layout, left, right, bound)

    def first_within(
        self, pruned: WordPtr, targets: WordPtr, stride: Index, count: Index, bound: Long
    ) -> Index:
        return rule.first_within(self.layout, pruned, targets, stride, count, bound)

    def advance(self, step: StepPtr, bound: Long) -> Long:
        behind, beside, ahead = step.behind, step.beside, step.ahead
        return rule.advance(
            self.layout, behind, beside, ahead, step.arriving, step.rooted, step.pruned
        )

    def must_change(self, around: Quartet) -> bool:
        return rule.must_change(self.layout, around.views)
