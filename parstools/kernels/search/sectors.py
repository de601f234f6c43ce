"""A connected part of a tree, as a small problem of its own (Goloboff 1999)."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.search.links import NO_SLOT, Links, slot_count
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.search.views import ScoredTree
from cython.cimports.parstools.kernels.types import Bytes, Index, Ints, Long, Word, Words

# Only the nodes that a sector takes first count as visited, so that sectors overlap at their rims.
CORE_SHARE = cython.declare(cython.double, 0.75)


@cython.final
@cython.cclass
class Sector:
    """Its leaves are the subtrees that hang from it, so it gains just what the whole tree gains.

    `criterion` scores those leaves, and `links` is the arrangement that they have now. With
    `leaf_keys`, a split has the same key here as in the whole tree.
    """

    tree: ScoredTree
    size: Index
    outer_slots: Ints  # the tree's slot for each of the sector's
    criterion = cython.declare(object, visibility="readonly")
    links = cython.declare(object, visibility="readonly")
    leaf_keys = cython.declare(object, visibility="readonly")

    def __init__(
        self, tree: ScoredTree, size: Index, visited: Bytes, random: Random, around: Index
    ) -> None:
        """Grow to `size` leaves, `around` a slot's inner branch; or, given NO_SLOT, around an inner
        node that is not yet `visited`."""
        self.tree = tree
        self.size = size
        self.outer_slots = np.empty(slot_count(size), np.int32)
        first: Index = around
        if around == NO_SLOT:
            first = tree.links.first_slot(pick_centre(tree.links, visited, random))
        self.grow(first, around != NO_SLOT, visited, random)
        outer_slots = np.asarray(self.outer_slots)
        own_slots = np.empty(tree.links.slots, np.int32)
        own_slots[outer_slots] = np.arange(len(outer_slots))
        self.links = own_slots[tree.links.array[outer_slots]]
        self.criterion = tree.criterion.with_leaves(tree.views, self.outer_slots[:size])
        self.leaf_keys = subtree_keys(tree.links, self.outer_slots[:size])

    @cython.cfunc
    def take_node(self, node: Index, entry: Index) -> cython.void:
        """Make the tree's node of the slot `entry` the sector's inner node of this number."""
        for side in range(3):
            self.outer_slots[self.size + 3 * node + side] = entry
            entry = self.tree.links.turn[entry]

    @cython.cfunc
    def grow(
        self, first: Index, takes_branch: cython.bint, visited: Bytes, random: Random
    ) -> cython.void:
        """From the node of the slot `first`, and perhaps its branch, again and again take in the
        node behind a random leaf of the sector."""
        links: Links = self.tree.links
        leaves: Ints = self.outer_slots[: self.size]
        self.take_node(0, first)
        visited[links.node_of(first)] = True
        for side in range(3):
            leaves[side] = links.back[self.outer_slots[self.size + side]]
        closed: Index = 0  # the leaves before this are known to be leaves of the whole tree
        for count in range(3, self.size):
            pick: Index = 0
            while count > 3 or not takes_branch:
                pick = closed + random.below(count - closed)
                if links.is_inner(leaves[pick]):
                    break
                leaves[pick], leaves[closed] = leaves[closed], leaves[pick]
                closed += 1
            entry: Index = leaves[pick]
            self.take_node(count - 2, entry)
            visited[links.node_of(entry)] |= count < CORE_SHARE * self.size
            leaves[pick], leaves[count] = links.left(entry), links.right(entry)

    def implant(self, links: Ints, added_length: Long) -> None:
        """Give the sector this arrangement. To the tree's veto, that is one move."""
        with cython.nogil:
            for slot in range(links.shape[0]):
                one, other = self.outer_slots[slot], self.outer_slots[links[slot]]
                if self.tree.links.back[one] != other:
                    self.tree.links.link(one, other)
            if self.tree.settle_if_allowed(added_length) and not self.tree.criterion.is_additive:
                self.tree.refresh()


@cython.cfunc
def subtree_keys(links: Links, slots: Ints) -> object:
    """For each slot, the sum of the keys of the leaves on its side."""
    faces_anchor: Bytes = np.zeros(links.slots, np.uint8)
    for place in range(links.find_keys()):
        faces_anchor[links.order[place]] = True
    total: Word = links.keys[links.order[0]] + links.leaf_keys[0]
    keys: Words = np.empty(slots.shape[0], np.uint64)
    for place in range(slots.shape[0]):
        slot: Index = slots[place]
        keys[place] = (
            links.keys[slot] if faces_anchor[slot] else total - links.keys[links.back[slot]]
        )
    return keys


@cython.cfunc
def pick_centre(links: Links, visited: Bytes, random: Random) -> Index:
    """The first node not visited from a random one on; any, if all are."""
    count: Index = links.leaves - 2
    centre: Index = random.below(count)
    for _ in range(links.leaves):
        if not visited[centre]:
            break
        centre = (centre + 1) % count
    return centre
