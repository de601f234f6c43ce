"""A tree under a criterion: its length, and a view of the subtree at each end of each branch."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import ADD, REMOVE, Criterion, Quartet
from cython.cimports.parstools.kernels.hashing import scramble
from cython.cimports.parstools.kernels.search.links import Links, Move
from cython.cimports.parstools.kernels.search.veto import Veto
from cython.cimports.parstools.kernels.types import Index, Long, Word, WordPtr

from parstools.kernels.arrays import aligned


@cython.final
@cython.cclass
class ScoredTree:
    """To change the tree, edit its `links`. Then either undo that, or `settle` it.

    To price the other places for a branch, `cut` it first. `mend` it once the tree is settled.
    """

    def __init__(self, criterion: Criterion, veto: Veto) -> None:
        """The criterion has at least three leaves."""
        self.criterion = criterion.for_one_tree()
        self.veto = veto
        self.links = Links(criterion.leaves)
        slots: Index = self.links.slots
        self.width = criterion.width
        self.length = 0
        self.views = aligned(slots, self.width)
        self.scratch = aligned(2 * slots, self.width)
        self.touched = np.zeros(slots, np.uint8)
        self.stale = np.empty(slots, np.int32)  # never full, since leaves are never stale
        self.is_stale = np.zeros(slots, np.uint8)
        self.stale_start = self.stale_stop = 0
        self.criterion.write_leaves(self.views, 0, None)

    def refresh(self) -> None:
        """Compute the length and every view from the leaves: towards the anchor, then back."""
        branches: Index = self.links.traverse()
        self.length = 0
        self.criterion.forget()
        for place in range(branches - 1, -1, -1):
            slot: Index = self.links.order[place]
            self.touched[slot] = self.touched[self.links.back[slot]] = True
            if self.links.is_inner(slot):
                left: WordPtr = self.view(self.links.left(slot))
                right: WordPtr = self.view(self.links.right(slot))
                self.criterion.join(self.view(slot), left, right)
                self.length += self.criterion.tally(left, right, ADD)
        self.length += tally_branch(self, self.links.anchor, ADD)
        for place in range(1, branches):
            update_view(self, self.links.back[self.links.order[place]])

    def allows(self, move: Move) -> bool:
        self.links.make(move)
        is_allowed: cython.bint = not self.veto.forbids(self.links)
        self.links.undo()
        return is_allowed

    def settle_if_allowed(self, added_length: Long) -> bool:
        """Or else undo the edits."""
        if self.veto.forbids(self.links):
            self.links.undo()
            return False
        self.settle(added_length)
        return True

    def settle(self, added_length: Long) -> None:
        """Take in the edits to the links. Their effects spread only as far as views change."""
        self.length += added_length
        for edit in range(self.links.edit_count):
            slot: Index = self.links.edits[edit].slot
            self.touched[slot] = True
            mark_stale_beyond(self, slot)
        self.links.edit_count = 0
        while self.stale_start != self.stale_stop:
            slot = self.stale[self.stale_start]
            self.stale_start = following(self, self.stale_start)
            self.is_stale[slot] = False
            if update_view(self, slot):
                self.touched[slot] = True
                mark_stale_beyond(self, self.links.back[slot])

    def cut(self, slot: Index) -> Long:
        """Returns the length that the tree has by this slot's branch."""
        return tally_branch(self, slot, REMOVE)

    def mend(self, slot: Index) -> None:
        if not self.criterion.is_additive:
            tally_branch(self, slot, ADD)

    def can_change(self, slot: Index) -> bool:
        """Whether some most parsimonious reconstruction has a change on this slot's branch."""
        return self.criterion.price(self.view(slot), self.view(self.links.back[slot]), 0) > 0

    def must_change(self, slot: Index) -> bool:
        """Whether every one has. A leaf's branch counts as having none."""
        other_end: Index = self.links.back[slot]
        if not (self.links.is_inner(slot) and self.links.is_inner(other_end)):
            return False
        around = cython.declare(Quartet)
        around.views[0] = self.view(self.links.left(slot))
        around.views[1] = self.view(self.links.right(slot))
        around.views[2] = self.view(self.links.left(other_end))
        around.views[3] = self.view(self.links.right(other_end))
        return self.criterion.must_change(around)

    def shape(self, collapse: cython.bint) -> Word:
        """A hash of the splits; with `collapse`, of those on which a change can fall."""
        total: Word = 0
        for place in range(1, self.links.find_keys()):
            slot: Index = self.links.order[place]
            if self.links.is_inner(slot) and (not collapse or self.can_change(slot)):
                total += scramble(self.links.keys[slot])
        return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def tally_branch(tree: ScoredTree, slot: Index, action: Long) -> Long:
    return tree.criterion.tally(tree.view(slot), tree.view(tree.links.back[slot]), action)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def update_view(tree: ScoredTree, slot: Index) -> cython.bint:
    """Tells whether it changed."""
    left, right = tree.view(tree.links.left(slot)), tree.view(tree.links.right(slot))
    return tree.criterion.join(tree.view(slot), left, right)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def following(tree: ScoredTree, place: Index) -> Index:
    return place + 1 if place + 1 < tree.stale.shape[0] else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def mark_stale_beyond(tree: ScoredTree, entry: Index) -> cython.void:
    """Queue the two views that include what comes in at the slot `entry`."""
    if not tree.links.is_inner(entry):
        return
    slot: Index = entry
    for _ in range(2):
        slot = tree.links.turn[slot]
        if not tree.is_stale[slot]:
            tree.is_stale[slot] = True
            tree.stale[tree.stale_stop] = slot
            tree.stale_stop = following(tree, tree.stale_stop)
