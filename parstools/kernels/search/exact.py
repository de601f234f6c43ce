"""Branch and bound over all binary trees, under any criterion (Hendy and Penny 1982)."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import Criterion
from cython.cimports.parstools.kernels.criteria.fitch import Fitch
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.search.unseen import UnseenStates
from cython.cimports.parstools.kernels.search.veto import Veto
from cython.cimports.parstools.kernels.search.views import ScoredTree
from cython.cimports.parstools.kernels.search.walks import Stop
from cython.cimports.parstools.kernels.types import (
    NO_BOUND,
    Index,
    Ints,
    Long,
    Longs,
    Real,
    Word,
    WordPtr,
)

from parstools.kernels.search.walks import STOP

# A path of choices is hashed to share the partial trees among parts. Its low bits are poor.
PATH_MULTIPLIER = cython.declare(Word, 1000003)
POOR_BITS = cython.declare(Index, 20)
# A probe that has met this many trees has shown the problem to be hopeless.
MOST_TREES = cython.declare(Real, 1e30)


@cython.final
@cython.cclass
class Enumerator:
    """Adds next the leaf that must cost most. A partial tree is dropped when its length, that
    leaf's cheapest place and the states still unseen add up to more than `bound`.

    For each whole tree within the bound, report(length, links) gives the new bound.
    """

    tree: ScoredTree
    unseen: UnseenStates  # None, unless the criterion is Fitch's
    random: Random
    leaves: Index
    bound: Long
    report: object
    halt: Longs
    sequence: Ints  # the leaves that are placed, in order, then the others, ascending
    places: Stop[:, ::1]  # by the number of leaves placed: the branches worth trying for the next
    # This run's share of the work:
    split_depth: Index
    part: Word
    parts: Word
    # When to give up:
    effort = cython.declare(Real, visibility="public")  # in views priced
    most_effort: Real
    grace: Real
    explored: Real  # the share of the search tree, if all branchings were even
    gave_up = cython.declare(cython.bint, visibility="readonly")

    def __init__(
        self, criterion: Criterion, bound: Long, report: Callable, halt: Longs, forbidden: object
    ) -> None:
        self.tree = ScoredTree(criterion, Veto(forbidden))
        self.unseen = None
        if type(criterion) is Fitch:
            self.unseen = UnseenStates(cython.cast(Fitch, criterion).sets)
        self.random = Random(0)
        self.leaves = criterion.leaves
        self.bound = bound
        self.report = report
        self.halt = halt
        self.sequence = np.empty(self.leaves, np.int32)
        self.places = np.empty((self.leaves, 2 * self.leaves), STOP)

    @cython.cfunc
    def start(self) -> cython.void:
        """Place the two leaves that are furthest apart."""
        self.tree.criterion.forget()
        furthest: Long = -1
        one: Index = 0
        other: Index = 1
        for leaf in range(self.leaves):
            for earlier in range(leaf):
                apart = self.price(self.tree.view(leaf), self.tree.view(earlier), NO_BOUND)
                if apart > furthest:
                    furthest, one, other = apart, earlier, leaf
        count: Index = 2
        for leaf in range(self.leaves):
            if leaf != one and leaf != other:
                self.sequence[count] = leaf
                count += 1
        self.tree.links.begin(one, other)
        self.tree.refresh()
        if self.unseen is not None:
            self.unseen.begin(one, other)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        return self.tree.criterion.price(left, right, bound)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def owed_after(self, leaf: Index, placed: Index) -> Long:
        return 0 if self.unseen is None else self.unseen.place(leaf, placed)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def root_on_each_branch(self) -> Index:
        """Put the view of the tree rooted on its ith branch into spare row i."""
        branches: Index = self.tree.links.traverse()
        for branch in range(branches):
            slot: Index = self.tree.links.order[branch]
            one, other = self.tree.view(slot), self.tree.view(self.tree.links.back[slot])
            self.tree.criterion.join(self.tree.spare(branch), one, other)
        return branches

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def bring_hardest_forward(self, placed: Index, branches: Index) -> cython.bint:
        """Make the leaf that must add most the next. False if that alone breaks the bound."""
        hardest: Long = -1
        chosen: Index = placed
        for index in range(placed, self.leaves):
            view: WordPtr = self.tree.view(self.sequence[index])
            owed: Long = self.owed_after(self.sequence[index], placed)
            least: Long = NO_BOUND
            for branch in range(branches):
                least = min(least, self.price(view, self.tree.spare(branch), least))
                self.effort += 1
                if least + owed <= hardest:
                    break
            if least + owed > hardest:
                hardest, chosen = least + owed, index
                if self.tree.length + hardest > self.bound:
                    return False
        leaf: Index = self.sequence[chosen]
        for index in range(chosen, placed, -1):
            self.sequence[index] = self.sequence[index - 1]
        self.sequence[placed] = leaf
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def put_back(self, placed: Index) -> cython.void:
        """Sort the next leaf in among the unplaced: parts must choose alike, whatever they cut."""
        leaf: Index = self.sequence[placed]
        index: Index = placed
        while index + 1 < self.leaves and self.sequence[index + 1] < leaf:
            self.sequence[index] = self.sequence[index + 1]
            index += 1
        self.sequence[index] = leaf

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, placed: Index) -> Index:
        """Choose the next leaf, and list its places within the bound. Returns their number."""
        branches: Index = self.root_on_each_branch()
        if not self.bring_hardest_forward(placed, branches):
            return 0
        leaf: Index = self.sequence[placed]
        room: Long = self.bound - self.tree.length - self.owed_after(leaf, placed)
        count: Index = 0
        for branch in range(branches):
            cost = self.price(self.tree.view(leaf), self.tree.spare(branch), room)
            slot: Index = self.tree.links.order[branch]
            if cost <= room:
                self.places[placed, count] = Stop(slot=slot, distance=0, cost=cost)
                count += 1
        self.effort += 3 * branches  # the rooting, this pricing, and settling afterwards
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_next_leaf(self, placed: Index, place: Stop) -> cython.void:
        self.tree.links.add_leaf(self.sequence[placed], placed - 2, place.slot)
        self.tree.settle(place.cost)
        self.tree.mend(self.sequence[placed])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def descend(self, placed: Index, path: Word, share: Real) -> cython.void:
        """Try every way to finish the tree in hand, which is `share` of the whole search."""
        if placed == self.split_depth and (path >> POOR_BITS) % self.parts != self.part:
            self.explored += share
            return
        if placed == self.leaves:
            self.explored += share
            if self.tree.length <= self.bound and not self.tree.veto.forbids(self.tree.links):
                with cython.gil:
                    links = self.tree.links.array.copy()
                    self.bound = self.report(self.tree.length, links)  # type: ignore[operator]
            return
        count: Index = self.expand(placed)
        if count == 0:
            self.explored += share
        for choice in range(count):
            self.gave_up |= self.effort > max(self.grace, self.most_effort * self.explored)
            if self.halt[0] or self.gave_up:
                break
            place: Stop = self.places[placed, choice]
            self.add_next_leaf(placed, place)
            self.descend(placed + 1, (path + place.slot) * PATH_MULTIPLIER, share / count)
            if not self.tree.criterion.is_additive:
                self.tree.cut(self.sequence[placed])
            self.tree.links.remove_leaf(self.sequence[placed])
            self.tree.settle(-place.cost)
        self.put_back(placed)

    def run(
        self, split_depth: Index, part: Index, parts: Index, most_effort: Real, grace: Real
    ) -> None:
        """Search one of `parts` shares of the trees that have `split_depth` leaves.

        After `grace`, gives up if its pace shows that it would need more than `most_effort`.
        """
        self.split_depth, self.part, self.parts = split_depth, part, parts
        self.most_effort, self.grace = most_effort, grace
        self.start()
        with cython.nogil:
            self.descend(2, 0, 1)

    def probe(self, tree_counts: list) -> Real:
        """Follow one random path (Knuth 1975). Returns an unbiased estimate of the whole effort,
        and adds to `tree_counts` one of the number of partial trees of each size."""
        self.start()
        estimate: Real = 0
        trees: Real = 1
        for placed in range(2, self.leaves):
            before: Real = self.effort
            count: Index = self.expand(placed)
            estimate += trees * (self.effort - before)
            trees *= count
            tree_counts[placed + 1] += trees
            if count == 0 or trees > MOST_TREES:
                break
            self.add_next_leaf(placed, self.places[placed, self.random.below(count)])
        return estimate
