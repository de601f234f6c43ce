"""What the kernels of the search need to know about the length of a tree."""

from __future__ import annotations

import cython
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.types import Index, Ints, Long, WordPtr, WordRows


@cython.cclass
class Criterion:
    """The abstract base. A criterion sums up a subtree in a view: `width` words that only it reads.

    A tree's length is the sum of the joins at its nodes, wherever it is rooted. Two subtrees joined
    by a branch cost their own lengths, plus the price between their views. A criterion never
    changes, so threads share it.
    """

    def write_leaves(self, views: WordRows, halvings: Index, random: Random) -> None:
        """Write each leaf's view. Unless `halvings` is 0, a random one character in 2**halvings is
        made to cost nothing, as the ratchet needs."""
        raise NotImplementedError

    def with_leaves(self, views: WordRows, slots: Ints) -> Criterion:
        """The criterion whose leaves are the views of these slots. Its lengths may be off by a
        constant, so it can leave out what does not tell their trees apart."""
        raise NotImplementedError

    def join(self, out: WordPtr, left: WordPtr, right: WordPtr) -> Long:
        """Store the view of the parent of two subtrees, and return the length that it adds."""
        raise NotImplementedError

    def rejoin(self, out: WordPtr, left: WordPtr, right: WordPtr) -> bool:
        """Like `join`, but tells whether `out` changed."""
        raise NotImplementedError

    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        """What `join` would return; or, if that is above `bound`, any number that is."""
        raise NotImplementedError

    def first_within(
        self, pruned: WordPtr, targets: WordPtr, stride: Index, count: Index, bound: Long
    ) -> Index:
        """Of `count` views that lie `stride` words apart, the first whose price to `pruned` is at
        most `bound`; or `count`, if there is none."""
        raise NotImplementedError

    def advance(
        self, behind: WordPtr, beside: WordPtr, ahead: WordPtr, out: WordPtr, pruned: WordPtr
    ) -> Long:
        """One step of a walk, across a node from `behind` onto the branch that leads `ahead`.

        `out` takes two views: the join of `behind` and `beside`, which arrives at that branch, and
        the join of that with `ahead`, which is the tree rooted on the branch. Returns the price of
        regrafting `pruned` there.
        """
        raise NotImplementedError
