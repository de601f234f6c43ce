"""Exits: for each inner branch of a tree, the cheapest TBR move after which its split is gone.

A move takes away just the splits that lie on its way. So one pass over the cuts serves them all.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.search.links import NO_SLOT, Links, Move
from cython.cimports.parstools.kernels.search.views import ScoredTree
from cython.cimports.parstools.kernels.search.walks import NEAR_HOME, Walker
from cython.cimports.parstools.kernels.types import (
    NO_BOUND,
    Index,
    Ints,
    Long,
    Longs,
    WordPtr,
    Words,
)

# The limit of a branch for which no exit is wanted.
UNWANTED = -NO_BOUND
# Any split is lost by a move across one node, but a longer move may cost less.
ESCAPE_RADIUS = cython.declare(Index, 8)


@cython.final
@cython.cclass
class Finder:
    walker: Walker
    links: Links
    # By the lower slot of each branch: what its best exit so far adds to the length, and that move.
    added: Longs
    moves: Long[:, ::1]
    # By inner node, for the walk in hand:
    entry: Ints  # the slot at which the walk enters it
    wanted: Longs  # the highest `added` of the branches on the way to it

    def __init__(self, walker: Walker, limits: Longs) -> None:
        self.walker = walker
        self.links = walker.tree.links
        self.added = limits
        self.moves = np.full((self.links.slots, 3), NO_SLOT, np.int64)
        self.entry = np.empty(self.links.leaves, np.int32)
        self.wanted = np.empty(self.links.leaves, np.int64)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def branch_of(self, slot: Index) -> Index:
        return min(slot, self.links.back[slot])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def enter(self, slot: Index, wanted: Long) -> cython.void:
        if self.links.is_inner(slot):
            self.entry[self.links.node_of(slot)] = slot
            self.wanted[self.links.node_of(slot)] = max(wanted, self.added[self.branch_of(slot)])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def try_cut(self, slot: Index, slack: Long) -> cython.void:
        """The moves of a slot's branch, as exits for the branches on that slot's side."""
        old_cost: Long = self.walker.tree.cut(slot)
        self.walker.survey(slot, old_cost, slack)
        self.enter(self.links.left(slot), -NO_BOUND)
        self.enter(self.links.right(slot), -NO_BOUND)
        for near in range(NEAR_HOME + 1, self.walker.far_start):
            target: Index = self.walker.stops[near].slot
            wanted: Long = self.wanted[self.links.node_of(target)]
            self.enter(self.links.back[target], wanted)
            if wanted > -NO_BOUND:
                self.try_target(near, old_cost, wanted)
        self.walker.tree.mend(slot)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def try_target(self, near: Index, old_cost: Long, wanted: Long) -> cython.void:
        """With the near end at this stop, find where the far end costs least."""
        end: Index = self.walker.count
        far: Index = self.walker.far_start
        self.walker.pairs_priced += end - far
        while (far := self.walker.next_target(near, far, end, old_cost + wanted - 1)) < end:
            one: WordPtr = self.walker.rooted_at(near)
            cost: Long = self.walker.tree.criterion.price(one, self.walker.rooted_at(far), NO_BOUND)
            if self.offer(self.walker.move(near, far), cost - old_cost):
                wanted = cost - old_cost
            far += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def offer(self, move: Move, added: Long) -> cython.bint:
        """To each branch on the way back from a move's near end. False if it is forbidden."""
        is_checked: cython.bint = not self.walker.tree.veto.is_set
        node: Index = self.links.node_of(move.near)
        while node != self.links.node_of(move.cut):
            branch: Index = self.branch_of(self.entry[node])
            if added < self.added[branch]:
                if not (is_checked or self.walker.tree.allows(move)):
                    return False
                is_checked = True
                self.added[branch] = added
                self.moves[branch, 0] = move.cut
                self.moves[branch, 1] = move.near
                self.moves[branch, 2] = move.far
            node = self.links.node_of(self.links.back[self.entry[node]])
        return True


def cheapest(walker: Walker, limits: Longs, slack: Long, radius: Index, halt: Longs) -> np.ndarray:
    """Lower the limit of each branch to what its cheapest exit adds, if that is less. Returns
    those moves. Both are by the slots that `split_keys` gives."""
    finder: Finder = Finder(walker, limits)
    usual_radius: Index = walker.radius
    walker.radius = radius
    with cython.nogil:
        for slot in range(finder.links.leaves, finder.links.slots):
            if not halt[0]:
                finder.try_cut(slot, slack)
    walker.radius = usual_radius
    return np.asarray(finder.moves)


def split_keys(links: Links) -> tuple:
    """For each inner branch, the key of its split, and the lower of its two slots."""
    keys: Words = np.empty(links.leaves - 3, np.uint64)
    slots: Ints = np.empty(links.leaves - 3, np.int32)
    count: Index = 0
    for place in range(1, links.find_keys()):
        slot: Index = links.order[place]
        if links.is_inner(slot):
            keys[count], slots[count] = links.split_key(slot), min(slot, links.back[slot])
            count += 1
    return np.asarray(keys), np.asarray(slots)


def make(tree: ScoredTree, move: Move) -> None:
    saved: Long = tree.cut(move.cut)
    tree.links.make(move)
    tree.settle(-saved)
    one, other = tree.view(move.cut), tree.view(tree.links.back[move.cut])
    tree.length += tree.criterion.price(one, other, NO_BOUND)
    tree.mend(move.cut)


def escape(walker: Walker) -> bool:
    """Take exits until the tree has no forbidden split. Tells whether that could be done."""
    tree: ScoredTree = walker.tree
    while tree.veto.is_set and (count := tree.veto.count(tree.links)):
        tree.veto.tolerated = count - 1
        has_moved = leave_one_split(walker)
        tree.veto.tolerated = 0
        if not has_moved:
            return False
    return True


def leave_one_split(walker: Walker) -> bool:
    keys, slots = split_keys(walker.tree.links)
    forbidden = slots[np.isin(keys, walker.tree.veto.keys)]
    limits = np.full(walker.tree.links.slots, UNWANTED, np.int64)
    limits[forbidden] = NO_BOUND
    moves = cheapest(walker, limits, NO_BOUND, ESCAPE_RADIUS, np.zeros(1, np.int64))
    if limits[forbidden].min(initial=NO_BOUND) == NO_BOUND:
        return False
    cut, near, far = moves[forbidden[limits[forbidden].argmin()]]
    make(walker.tree, Move(cut, near, far))
    return True
