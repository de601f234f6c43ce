"""Branch and bound over all binary trees (Hendy and Penny 1982)."""

from collections.abc import Callable

import cython
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.statesets import Matrix, join, price, weigh
from cython.cimports.parstools.kernels.topology import Topology
from cython.cimports.parstools.kernels.types import (
    Index,
    IntPtr,
    Long,
    LongPtr,
    Longs,
    Real,
    Word,
    WordPtr,
)


@cython.final
@cython.cclass
class Enumerator(Topology):
    """Adds next the leaf that must cost most. A partial tree is dropped when its length, that
    leaf's cheapest place and the states still to appear add up to more than `bound`.

    For each whole tree within the bound, report(length, links) gives the new bound.
    """

    bound: Long
    report: object
    halt: Longs
    effort = cython.declare(Real, visibility="readonly")  # rows priced
    most_effort: Real
    grace: Real
    explored: Real  # the share of the search tree, if all branchings were even
    gave_up = cython.declare(cython.bint, visibility="readonly")
    unplaced: IntPtr  # from each depth on, the leaves still to place
    places: IntPtr  # for each depth, the branches worth trying
    costs: LongPtr
    stated: WordPtr  # for each leaf, its sets without those that are missing
    unseen: WordPtr  # for each depth, the states that some leaf needs and no placed one allows
    split_depth: Index
    part: Word
    parts: Word

    def __init__(self, matrix: Matrix, bound: Long, report: Callable, halt: Longs) -> None:
        Topology.__init__(self, matrix, 0)
        self.length: Long = 0
        self.bound = bound
        self.report = report
        self.halt = halt
        self.unplaced = self.new_ints(self.leaves)
        self.places = self.new_ints(2 * self.leaves * self.leaves)
        self.costs = cython.cast(LongPtr, self.new_ints(4 * self.leaves * self.leaves))
        self.stated = self.new_rows(self.leaves)
        self.unseen = self.new_rows(self.leaves + 1)
        self.find_states()

    @cython.cfunc
    def find_states(self) -> cython.void:
        width: Index = self.layout.width
        used: WordPtr = self.spare
        needed: WordPtr = self.unseen
        memset(used, 0, 8 * width)
        memset(needed, 0, 8 * width)
        for at in range(self.leaves * width):
            used[at % width] |= self.views[at]
        base: Index = 0
        for block in range(self.layout.blocks):
            depth: Index = self.layout.depths[block]
            for first in range(base, base + 8):
                for leaf in range(self.leaves):
                    row: WordPtr = self.views + leaf * width + first
                    called: Word = 0
                    once: Word = 0
                    twice: Word = 0
                    for at in range(0, 8 * depth, 8):
                        called |= used[first + at] & ~row[at]
                        twice |= once & row[at]
                        once |= row[at]
                    for at in range(0, 8 * depth, 8):
                        self.stated[leaf * width + first + at] = row[at] & called
                        needed[first + at] |= row[at] & called & ~twice
            base += 8 * depth

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def owed(self, unseen: WordPtr, leaf: Index, out: WordPtr) -> Long:
        """The changes owed to states that stay unseen once `leaf` is placed, stored in `out`."""
        stated: WordPtr = self.stated + leaf * self.layout.width
        total: Long = 0
        at: Index = 0
        for block in range(self.layout.blocks):
            for _ in range(self.layout.depths[block]):
                for lane in range(at, at + 8):
                    out[lane] = unseen[lane] & ~stated[lane]
                total += weigh(out + at, self.layout.shifts + 8 * block)
                at += 8
        return total

    @cython.cfunc
    def start(self) -> cython.void:
        """Place the two leaves that are furthest apart."""
        layout = cython.address(self.layout)
        width: Index = layout.width
        furthest: Long = -1
        one: Index = 0
        other: Index = 1
        for leaf in range(self.leaves):
            for rival in range(leaf):
                apart: Long = join(
                    layout, self.spare, self.views + leaf * width, self.views + rival * width
                )
                if apart > furthest:
                    furthest, one, other = apart, rival, leaf
        for leaf in range(self.leaves):
            if leaf != one and leaf != other:
                self.unplaced[leaf + (leaf < one) + (leaf < other)] = leaf
        self.begin(one, other)
        unseen: WordPtr = self.unseen + 2 * width
        self.owed(self.unseen, one, unseen)
        self.owed(unseen, other, unseen)
        base: Index = 0
        for block in range(layout.blocks):  # where neither is called, the first state is free
            for first in range(base, base + 8):
                settled: Word = 0
                for at in range(first, first + 8 * layout.depths[block], 8):
                    settled |= self.stated[one * width + at] | self.stated[other * width + at]
                for at in range(first, first + 8 * layout.depths[block], 8):
                    free: Word = unseen[at] & ~settled
                    unseen[at] ^= free
                    settled |= free
            base += 8 * layout.depths[block]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, placed: Index) -> Index:
        """Choose the next leaf, and list the places for it that are within the bound."""
        layout = cython.address(self.layout)
        width: Index = layout.width
        unseen: WordPtr = self.unseen + placed * width
        branches: Index = self.traverse(self.back, self.order)
        for branch in range(branches):
            slot: Index = self.order[branch]
            join(
                layout,
                self.spare + branch * width,
                self.views + slot * width,
                self.views + self.back[slot] * width,
            )
        hardest: Long = -1
        chosen: Index = placed
        for index in range(placed, self.leaves):
            row: WordPtr = self.views + self.unplaced[index] * width
            owed: Long = self.owed(unseen, self.unplaced[index], unseen + width)
            least: Long = cython.cast(Long, 1) << 61
            for branch in range(branches):
                least = min(least, price(layout, row, self.spare + branch * width, least))
                self.effort += 1
                if least + owed <= hardest:
                    break
            if least + owed > hardest:
                hardest, chosen = least + owed, index
                if self.length + hardest > self.bound:
                    return 0
        leaf: Index = self.unplaced[chosen]
        for index in range(chosen, placed, -1):  # the others keep their order
            self.unplaced[index] = self.unplaced[index - 1]
        self.unplaced[placed] = leaf
        room: Long = self.bound - self.length - self.owed(unseen, leaf, unseen + width)
        count: Index = 0
        for branch in range(branches):
            cost: Long = price(layout, self.views + leaf * width, self.spare + branch * width, room)
            self.places[2 * self.leaves * placed + count] = self.order[branch]
            self.costs[2 * self.leaves * placed + count] = cost
            count += cost <= room
        self.effort += 3 * branches
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def place(self, placed: Index, choice: Index) -> cython.void:
        slot: Index = self.leaves + 3 * (placed - 2)
        self.link(slot, self.unplaced[placed])
        self.plant(slot, self.places[2 * self.leaves * placed + choice])
        self.settle()
        self.length += self.costs[2 * self.leaves * placed + choice]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def descend(self, placed: Index, path: Word, share: Real) -> cython.void:
        if placed == self.split_depth and (path >> 20) % self.parts != self.part:
            self.explored += share
            return
        if placed == self.leaves:
            self.explored += share
            if self.length <= self.bound:
                with cython.gil:
                    self.bound = self.report(self.length, self.links)  # type: ignore[operator]
            return
        length: Long = self.length
        count: Index = self.expand(placed)
        self.explored += share * (count == 0)
        for choice in range(count):
            self.gave_up |= self.effort > max(self.grace, self.most_effort * self.explored)
            if self.halt[0] or self.gave_up:
                break
            self.place(placed, choice)
            self.descend(
                placed + 1,
                (path + self.places[2 * self.leaves * placed + choice]) * 1000003,
                share / count,
            )
            self.lift(self.leaves + 3 * (placed - 2))
            self.settle()
            self.length = length
        # Parts must choose alike whatever they pruned, so the leaves go back into order.
        leaf: Index = self.unplaced[placed]
        index: Index = placed
        while index + 1 < self.leaves and self.unplaced[index + 1] < leaf:
            self.unplaced[index] = self.unplaced[index + 1]
            index += 1
        self.unplaced[index] = leaf

    def spend(self, effort: Real) -> None:
        self.effort += effort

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

    def probe(self, widths: list) -> Real:
        """Follow one random path (Knuth 1975). Returns an unbiased estimate of the whole effort,
        and adds to `widths` one of the number of partial trees of each size."""
        self.start()
        estimate: Real = 0
        width: Real = 1
        for placed in range(2, self.leaves):
            before: Real = self.effort
            count: Index = self.expand(placed)
            estimate += width * (self.effort - before)
            width *= count
            widths[placed + 1] += width
            if count == 0 or width > 1e30:
                break
            self.place(placed, self.below(count))
        return estimate
