"""What the kernels of the search need to know about the length of a tree."""

from __future__ import annotations

import cython
from cython.cimports.parstools.kernels.criteria.criterion import Quartet, StepPtr
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.types import NO_BOUND, Index, Ints, Long, WordPtr, WordRows


@cython.cclass
class Criterion:
    """The abstract base. A criterion sums up a subtree in a view: `width` words that only it reads.

    Two subtrees joined by a branch cost their own lengths, plus the price between their views. So
    a tree's length is the sum of the prices at its nodes, wherever it is rooted.

    If it `is_additive`, prices never change, and threads share it. Otherwise they depend on the
    changes that one tree has so far, which that tree must `tally`.
    """

    def for_one_tree(self) -> Criterion:
        """Itself; or, if it keeps a tally, a copy."""
        return self

    def write_leaves(self, views: WordRows, halvings: Index, random: Random) -> None:
        """Write each leaf's view. Unless `halvings` is 0, a random one character in 2**halvings is
        made to cost nothing, as the ratchet needs."""
        raise NotImplementedError

    def with_leaves(self, views: WordRows, slots: Ints) -> Criterion:
        """The criterion whose leaves are the views of these slots. Its lengths may be off by a
        constant, so it can leave out what does not tell their trees apart."""
        raise NotImplementedError

    def continue_from(self, whole: Criterion) -> None:
        """This has tallied a sector of the tree of `whole`. From now on, count the rest too."""

    def join(self, out: WordPtr, left: WordPtr, right: WordPtr) -> bool:
        """Store the view of the parent of two subtrees. Tells whether `out` was otherwise."""
        raise NotImplementedError

    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        """The length that joining two subtrees adds; or, if that is above `bound`, any that is."""
        raise NotImplementedError

    def forget(self) -> None:
        """Empty the tally."""

    def tally(self, left: WordPtr, right: WordPtr, action: Long) -> Long:
        """ADD the changes between two subtrees to the tree's, or REMOVE them. Returns the length
        that is gained or saved."""
        return self.price(left, right, NO_BOUND)

    def first_within(
        self, pruned: WordPtr, targets: WordPtr, stride: Index, count: Index, bound: Long
    ) -> Index:
        """Of `count` views that lie `stride` words apart, the first whose price to `pruned` is at
        most `bound`; or `count`, if there is none."""
        index: Index = 0
        while index < count and self.price(pruned, targets + index * stride, bound) > bound:
            index += 1
        return index

    def advance(self, step: StepPtr, bound: Long) -> Long:
        """Take a step, and return the price of regrafting the pruned subtree there. If that is
        above `bound`, it and the two new views may be anything that is."""
        self.join(step.arriving, step.behind, step.beside)
        self.join(step.rooted, step.arriving, step.ahead)
        return self.price(step.rooted, step.pruned, bound)

    def must_change(self, around: Quartet) -> bool:
        """Whether every most parsimonious reconstruction has a change on an inner branch; that is,
        whether the tree would be longer with that branch contracted."""
        raise NotImplementedError
