"""The places where a pruned subtree could be regrafted, each with its exact cost.

No move rescores the tree. A branch is cut, and a walk leaves the cut through each side. At each
branch that it meets, it derives the view of that side rooted there, as if the other side were
gone. Any reconnection is then priced from two such views.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import Step
from cython.cimports.parstools.kernels.search.links import NO_SLOT
from cython.cimports.parstools.kernels.search.views import ScoredTree
from cython.cimports.parstools.kernels.search.walks import Stop
from cython.cimports.parstools.kernels.types import NO_BOUND, Index, Long, WordPtr

from parstools.kernels.arrays import record_type

STOP = record_type(Stop(0, 0, 0))


@cython.final
@cython.cclass
class Walker:
    """A walk from a cut goes at most `radius` branches. It neither lists nor passes a branch that
    costs over `slack` more than the cheapest so far. A side's first stop is its home, where it is
    joined now: NEAR_HOME on the near side, and `far_start` on the far."""

    def __init__(self, tree: ScoredTree, radius: Index) -> None:
        self.tree = tree
        self.radius = radius
        self.stops = np.empty(tree.links.slots, STOP)
        self.crossings = self.pairs_priced = 0

    def survey(self, slot: Index, cost: Long, slack: Long) -> None:
        """Walk both sides of a slot's branch, which has this cost."""
        other_end: Index = self.tree.links.back[slot]
        self.cut = slot
        self.furthest = self.radius
        self.near_view, self.far_view = self.tree.view(slot), self.tree.view(other_end)
        self.count = 0
        walk_side(self, slot, self.far_view, cost, slack)
        self.far_start = self.count
        walk_side(self, other_end, self.near_view, cost, slack)

    def survey_for_leaf(self, leaf: Index, start: Index, slack: Long) -> None:
        """Walk from the branch of the slot `start`, pricing a leaf that is not yet in the tree.

        Only `stops` is of use afterwards.
        """
        other_end: Index = self.tree.links.back[start]
        home: WordPtr = self.tree.spare(0)
        self.tree.criterion.join(home, self.tree.view(start), self.tree.view(other_end))
        cost: Long = self.tree.criterion.price(home, self.tree.view(leaf), NO_BOUND)
        self.stops[0] = Stop(slot=start, distance=0, cost=cost)
        self.count = 1
        self.furthest = self.tree.links.slots
        walk_from(self, start, other_end, self.tree.view(leaf), cost, slack)

    def next_target(self, near: Index, start: Index, end: Index, bound: Long) -> Index:
        """The first far stop from `start` that joins the stop `near` at a cost within `bound`;
        or `end`, if there is none before it."""
        pruned: WordPtr = self.rooted_at(near)
        if start == self.far_start:  # its view does not lie with the others
            if self.tree.criterion.price(pruned, self.far_view, bound) <= bound:
                return start
            start += 1
        stride: Index = 2 * self.tree.width
        targets: WordPtr = self.rooted_at(start)
        return start + self.tree.criterion.first_within(pruned, targets, stride, end - start, bound)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def walk_side(walker: Walker, slot: Index, pruned: WordPtr, cost: Long, slack: Long) -> cython.void:
    """List the stops in a slot's subtree. Without its node, its two children share a branch."""
    walker.stops[walker.count] = Stop(slot=NO_SLOT, distance=0, cost=cost)
    walker.count += 1
    if walker.tree.links.is_inner(slot):
        left, right = walker.tree.links.left(slot), walker.tree.links.right(slot)
        walk_from(walker, left, right, pruned, cost, slack)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def walk_from(
    walker: Walker, one: Index, other: Index, pruned: WordPtr, cheapest: Long, slack: Long
) -> cython.void:
    """Breadth first, both ways from the branch between two slots."""
    done: Index = walker.count
    cross(walker, one, walker.tree.view(other), 1, pruned, cheapest + slack)
    cross(walker, other, walker.tree.view(one), 1, pruned, cheapest + slack)
    while done < walker.count:
        stop: Stop = walker.stops[done]
        if not walker.tree.veto.is_set:  # or else the cheapest may be forbidden
            cheapest = min(cheapest, stop.cost)
        if stop.cost <= cheapest + slack:
            entry: Index = walker.tree.links.back[stop.slot]
            cross(walker, entry, walker.arriving(done), stop.distance + 1, pruned, cheapest + slack)
        done += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def cross(
    walker: Walker, entry: Index, behind: WordPtr, distance: Index, pruned: WordPtr, limit: Long
) -> cython.void:
    """Enter a node at the slot `entry`, and list those of its other branches within `limit`."""
    if not walker.tree.links.is_inner(entry) or distance > walker.furthest:
        return
    exit_slot: Index = walker.tree.links.turn[entry]
    step = cython.declare(Step)
    step.behind, step.pruned = behind, pruned
    step.ahead = walker.tree.view(walker.tree.links.left(entry))
    step.beside = walker.tree.view(walker.tree.links.right(entry))
    for _ in range(2):
        step.arriving = walker.arriving(walker.count)
        step.rooted = step.arriving + walker.tree.width
        cost: Long = walker.tree.criterion.advance(cython.address(step), limit)
        walker.stops[walker.count] = Stop(slot=exit_slot, distance=distance, cost=cost)
        walker.count += cost <= limit  # or else the next overwrites it; this spares a jump
        exit_slot = walker.tree.links.turn[exit_slot]
        step.ahead, step.beside = step.beside, step.ahead
    walker.crossings += 1
