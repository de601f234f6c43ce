"""A tree under a criterion: its length, and a view of the subtree at each end of each branch."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import ADD, REMOVE, Criterion, Quartet
from cython.cimports.parstools.kernels.hashing import scramble
from cython.cimports.parstools.kernels.search.links import Links, Move
from cython.cimports.parstools.kernels.search.veto import Veto
from cython.cimports.parstools.kernels.search.views import Queue, QueuePtr
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Index,
    Long,
    Word,
    WordPtr,
    leading_zeros,
)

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
        self.stale = np.empty(1 << (WORD_BITS - leading_zeros(slots)), np.int32)
        self.is_queued = (np.arange(slots) < criterion.leaves).view(np.uint8)
        self.criterion.write_leaves(self.views, 0, None)
        rows = np.asarray(self.views)
        rows[criterion.leaves :] = rows[0]  # for the padding, which a join need not write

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
        queue: Queue = Queue(
            slots=cython.address(self.stale[0]),
            is_queued=cython.address(self.is_queued[0]),
            turn=cython.address(self.links.turn[0]),
            wrap=self.stale.shape[0] - 1,
            start=0,
            stop=0,
        )
        for edit in range(self.links.edit_count):
            slot: Index = self.links.edits[edit].slot
            self.touched[slot] = True
            queue_beyond(cython.address(queue), slot, True)
        self.links.edit_count = 0
        while queue.start < queue.stop:
            slot = queue.slots[queue.start & queue.wrap]
            queue.start += 1
            queue.is_queued[slot] = False
            has_changed: cython.bint = update_view(self, slot)
            self.touched[slot] |= has_changed
            queue_beyond(cython.address(queue), self.links.back[slot], has_changed)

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
def queue_beyond(queue: QueuePtr, entry: Index, has_changed: cython.bint) -> cython.void:
    """Queue the two views that include what comes in at the slot `entry`, if that has changed.
    Whether it has cannot be foreseen, so there is no jump."""
    slot: Index = entry
    for _ in range(2):
        slot = queue.turn[slot]
        queue.slots[queue.stop & queue.wrap] = slot
        queue.stop += has_changed > queue.is_queued[slot]
        queue.is_queued[slot] |= has_changed
