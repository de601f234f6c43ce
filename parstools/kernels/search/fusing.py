"""Tree fusing (Goloboff 1999).

The splits that two trees share cut both into regions that have the same ends. So a region of one
tree can take the other's arrangement, whatever happens in the other regions.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import ADD, REMOVE
from cython.cimports.parstools.kernels.search.links import NO_SLOT, Links
from cython.cimports.parstools.kernels.search.views import ScoredTree
from cython.cimports.parstools.kernels.types import Index, Ints, Long, Word, WordPtr


@cython.final
@cython.cclass
class Regions:
    """One of the two trees, hung from leaf 0."""

    links: Links
    shared: Ints  # by slot that faces leaf 0: the recipient's slot for the same split, or NO_SLOT
    nodes: Ints  # the region in hand, by the slots that face up, parents first
    count: Index

    def __init__(self, links: Links) -> None:
        self.links = links
        self.shared = np.full(links.slots, NO_SLOT, np.int32)
        self.nodes = np.empty(links.leaves, np.int32)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def list_region(self, top: Index) -> cython.void:
        """From the slot `top` down to the next shared branches."""
        self.nodes[0] = top
        self.count = 1
        done: Index = 0
        while done < self.count:
            slot: Index = self.nodes[done]
            done += 1
            for _ in range(2):
                slot = self.links.turn[slot]
                child: Index = self.links.back[slot]
                if self.shared[child] == NO_SLOT:
                    self.nodes[self.count] = child
                    self.count += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def tally(self, recipient: ScoredTree, action: Long) -> Long:
        """Tally the changes of the region in hand, with the recipient's subtrees at its ends."""
        children = cython.declare(WordPtr[2])
        total: Long = 0
        # The view of nodes[i] goes into spare row i. The list is breadth first, so when it is read
        # backwards, right child before left, the children within the region come in falling order.
        unjoined: Index = self.count - 1
        for place in range(self.count - 1, -1, -1):
            slot: Index = self.nodes[place]
            for side in range(2):
                child: Index = self.links.left(slot) if side else self.links.right(slot)
                if self.shared[child] == NO_SLOT:
                    children[side] = recipient.spare(unjoined)
                    unjoined -= 1
                else:
                    children[side] = recipient.view(self.shared[child])
            recipient.criterion.join(recipient.spare(place), children[0], children[1])
            total += recipient.criterion.tally(children[0], children[1], action)
        above: WordPtr = recipient.view(recipient.links.back[self.shared[self.nodes[0]]])
        return total + recipient.criterion.tally(recipient.spare(0), above, action)


@cython.cfunc
def match_splits(ours: Regions, theirs: Regions) -> Index:
    """Fill in `shared` for both trees, through a hash table of ours. Returns the branches."""
    last_bucket: Index = (2 << int(ours.links.slots).bit_length()) - 1
    buckets: Ints = np.full(last_bucket + 1, NO_SLOT, np.int32)
    with cython.nogil:
        branches: Index = ours.links.find_keys()
        theirs.links.find_keys()
        for place in range(branches):
            slot: Index = ours.links.order[place]
            at: Index = ours.links.keys[slot] & last_bucket
            while buckets[at] != NO_SLOT:
                at = (at + 1) & last_bucket
            buckets[at] = slot
        for place in range(branches):
            slot = theirs.links.order[place]
            key: Word = theirs.links.keys[slot]
            at = key & last_bucket
            while buckets[at] != NO_SLOT and ours.links.keys[buckets[at]] != key:
                at = (at + 1) & last_bucket
            if buckets[at] != NO_SLOT:
                theirs.shared[slot] = ours.shared[buckets[at]] = buckets[at]
    return branches


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def copy_region(ours: Regions, theirs: Regions) -> cython.void:
    """Link the nodes of our region as those of theirs are linked, the nth for the nth.

    Our top slot stays on top, so `shared` still holds for the regions above.
    """
    unlinked: Index = 1
    for place in range(theirs.count):
        our_slot: Index = ours.nodes[place]
        their_slot: Index = theirs.nodes[place]
        for _ in range(2):
            our_slot, their_slot = ours.links.turn[our_slot], theirs.links.turn[their_slot]
            child: Index = theirs.shared[theirs.links.back[their_slot]]
            if child == NO_SLOT:
                child = ours.nodes[unlinked]
                unlinked += 1
            ours.links.link(our_slot, child)


def fuse(recipient: ScoredTree, donor_links: Ints) -> int:
    """Take each region that the donor resolves at least as well, from the leaves up. Returns the
    number of splits in which the two trees differed."""
    donor: Links = Links(recipient.links.leaves)
    donor.leaf_keys = recipient.links.leaf_keys
    donor.load(donor_links)
    ours: Regions = Regions(recipient.links)
    theirs: Regions = Regions(donor)
    branches: Index = match_splits(ours, theirs)
    differing: Index = 0
    with cython.nogil:
        for place in range(branches - 1, -1, -1):
            top: Index = donor.order[place]
            if not donor.is_inner(top) or theirs.shared[top] == NO_SLOT:
                continue
            theirs.list_region(top)
            if theirs.count == 1:  # a single node has only one arrangement
                continue
            differing += theirs.count - 1
            ours.list_region(theirs.shared[top])
            saved: Long = ours.tally(recipient, REMOVE)
            added: Long = theirs.tally(recipient, ADD) - saved
            if added <= 0:
                copy_region(ours, theirs)
                if recipient.settle_if_allowed(added):
                    continue
            if not recipient.criterion.is_additive:
                theirs.tally(recipient, REMOVE)
                ours.tally(recipient, ADD)
    return differing
