"""The sum of two criteria, each on characters of its own. A view is their two views end to end."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import Criterion, Quartet, Step, StepPtr
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.types import Index, Ints, Long, WordPtr, WordRows

from parstools.kernels.arrays import aligned


@cython.final
@cython.cclass
class Combined(Criterion):
    """The first should be the quicker to rule out a move."""

    first: Criterion
    second: Criterion
    split: Index  # where the second view starts

    def __init__(self, first: Criterion, second: Criterion) -> None:
        self.first, self.second = first, second
        self.split = first.width
        self.leaves = first.leaves
        self.width = first.width + second.width
        self.join_cost = first.join_cost + second.join_cost
        self.is_additive = first.is_additive and second.is_additive

    @cython.cfunc
    def for_one_tree(self) -> Criterion:
        return Combined(self.first.for_one_tree(), self.second.for_one_tree())

    @cython.cfunc
    def write_leaves(self, views: WordRows, halvings: Index, random: Random) -> cython.void:
        one, other = aligned(self.leaves, self.split), aligned(self.leaves, self.second.width)
        self.first.write_leaves(one, halvings, random)
        self.second.write_leaves(other, halvings, random)
        np.asarray(views)[: self.leaves] = np.hstack([one, other])

    @cython.cfunc
    def with_leaves(self, views: WordRows, slots: Ints) -> Criterion:
        one, other = np.hsplit(np.asarray(views)[slots], [self.split])
        rows = np.arange(slots.shape[0], dtype=np.int32)
        return Combined(
            self.first.with_leaves(one.copy(), rows), self.second.with_leaves(other.copy(), rows)
        )

    @cython.cfunc
    def continue_from(self, whole: Criterion) -> cython.void:
        self.first.continue_from(cython.cast(Combined, whole).first)
        self.second.continue_from(cython.cast(Combined, whole).second)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def join(self, out: WordPtr, left: WordPtr, right: WordPtr) -> cython.bint:
        at: Index = self.split
        return self.first.join(out, left, right) | self.second.join(out + at, left + at, right + at)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        cost: Long = self.first.price(left, right, bound)
        if cost > bound:
            return cost
        return cost + self.second.price(left + self.split, right + self.split, bound - cost)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def forget(self) -> cython.void:
        self.first.forget()
        self.second.forget()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def tally(self, left: WordPtr, right: WordPtr, action: Long) -> Long:
        cost: Long = self.first.tally(left, right, action)
        return cost + self.second.tally(left + self.split, right + self.split, action)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def first_within(
        self, pruned: WordPtr, targets: WordPtr, stride: Index, count: Index, bound: Long
    ) -> Index:
        index: Index = 0
        while True:
            rest: WordPtr = targets + index * stride
            index += self.first.first_within(pruned, rest, stride, count - index, bound)
            if index >= count or self.price(pruned, targets + index * stride, bound) <= bound:
                return index
            index += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def advance(self, step: StepPtr, bound: Long) -> Long:
        cost: Long = self.first.advance(step, bound)
        if cost > bound:
            return cost
        at: Index = self.split
        rest: Step = Step(
            behind=step.behind + at,
            beside=step.beside + at,
            ahead=step.ahead + at,
            arriving=step.arriving + at,
            rooted=step.rooted + at,
            pruned=step.pruned + at,
        )
        return cost + self.second.advance(cython.address(rest), bound - cost)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def must_change(self, around: Quartet) -> cython.bint:
        if self.first.must_change(around):
            return True
        for subtree in range(4):
            around.views[subtree] += self.split
        return self.second.must_change(around)
