"""An unrooted binary tree under change. It knows nothing of characters or lengths.

A slot is one end of a branch, and the two ends are each the `back` of the other. Leaf i is slot i.
Each inner node is three later slots in a row, which `turn` cycles through. For ((0,1),(2,3)):

    0 -- 5         8 -- 2        slot  0  1  2  3  4  5  6  7  8  9
           4 --- 7               back  5  6  8  9  7  0  1  4  2  3
    1 -- 6         9 -- 3        turn              5  6  4  8  9  7

A slot also stands for the subtree on its own side of its branch: 4 for (0,1), and 5 for (1,(2,3)).
A tree travels as a copy of `back`, which the search calls its links.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.hashing import key_of
from cython.cimports.parstools.kernels.search.links import NO_SLOT, Edit, Move, slot_count, turned
from cython.cimports.parstools.kernels.types import Bytes, Index, Int, IntPtr, Ints, Word, WordPtr

from parstools.kernels.arrays import record_type

EDIT = record_type(Edit(0, 0), np.int32)


@cython.final
@cython.cclass
class Links:
    """Each change is listed in `edits`, until it is undone or a ScoredTree takes it in."""

    def __init__(self, leaves: Index) -> None:
        self.leaves = leaves
        self.slots = slot_count(leaves)
        self.array = np.full(self.slots, NO_SLOT, np.int32)
        self.back = self.array
        self.turn = np.empty(self.slots, np.int32)
        self.order = np.empty(self.slots, np.int32)
        self.leaf_keys = np.empty(leaves, np.uint64)
        self.keys = np.empty(self.slots, np.uint64)
        # A link is two entries. A move makes six links at most, and no other change more than
        # one for each slot.
        self.edits = np.empty(2 * self.slots + 12, EDIT)
        self.anchor = self.edit_count = 0
        for leaf in range(leaves):
            self.leaf_keys[leaf] = key_of(leaf)
            self.turn[leaf] = leaf
        for slot in range(leaves, self.slots):
            self.turn[slot] = turned(slot, leaves)

    def load(self, links: Ints) -> None:
        size: Index = self.slots * cython.sizeof(Int)
        memcpy(cython.address(self.back[0]), cython.address(links[0]), size)
        self.anchor = self.edit_count = 0

    def begin(self, one: Index, other: Index) -> None:
        """Start a tree of two leaves. Slots not yet in the tree have NO_SLOT for their `back`."""
        for slot in range(self.slots):
            self.back[slot] = NO_SLOT
        self.back[one], self.back[other] = other, one
        self.anchor, self.edit_count = one, 0

    def link(self, one: Index, other: Index) -> None:
        self.edits[self.edit_count] = Edit(one, self.back[one])
        self.edits[self.edit_count + 1] = Edit(other, self.back[other])
        self.edit_count += 2
        self.back[one], self.back[other] = other, one

    def undo(self) -> None:
        while self.edit_count:
            self.edit_count -= 1
            self.back[self.edits[self.edit_count].slot] = self.edits[self.edit_count].old_back

    def prune(self, slot: Index) -> None:
        """Take a slot's node out of the tree. What its own branch leads to goes with it."""
        self.link(self.left(slot), self.right(slot))

    def regraft(self, slot: Index, branch: Index) -> None:
        """Put a slot's node into the branch of the slot `branch`."""
        far_end: Index = self.back[branch]
        self.link(self.turn[slot], branch)
        self.link(self.turn[self.turn[slot]], far_end)

    def make(self, move: Move) -> None:
        other_end: Index = self.back[move.cut]
        if move.near != NO_SLOT:
            self.prune(move.cut)
            self.regraft(move.cut, move.near)
        if move.far != NO_SLOT:
            self.prune(other_end)
            self.regraft(other_end, move.far)

    def add_leaf(self, leaf: Index, node: Index, branch: Index) -> None:
        """Join a leaf to the branch of the slot `branch`, by an inner node not yet in use."""
        self.link(self.first_slot(node), leaf)
        self.regraft(self.first_slot(node), branch)

    def remove_leaf(self, leaf: Index) -> None:
        """This cannot be undone."""
        slot: Index = self.back[leaf]
        self.prune(slot)
        self.back[leaf] = NO_SLOT
        for _ in range(3):
            self.back[slot] = NO_SLOT
            slot = self.turn[slot]

    def traverse(self) -> Index:
        """List in `order` the slots that face the anchor, parents first. Returns their number,
        which is that of the branches."""
        order: IntPtr = cython.address(self.order[0])
        order[0] = self.back[self.anchor]
        count: Index = 1
        done: Index = 0
        while done < count:
            slot: Index = order[done]
            done += 1
            # What a leaf writes is overwritten, which spares a jump that cannot be foreseen.
            order[count], order[count + 1] = self.left(slot), self.right(slot)
            count += 2 * self.is_inner(slot)
        return count

    def find_keys(self) -> Index:
        """Traverse from leaf 0, and give each slot listed a hash of the leaves of its subtree."""
        anchor: Index = self.anchor
        self.anchor = 0
        count: Index = self.traverse()
        self.anchor = anchor
        keys: WordPtr = cython.address(self.keys[0])
        memcpy(keys, cython.address(self.leaf_keys[0]), self.leaves * cython.sizeof(Word))
        for place in range(count - 1, -1, -1):
            slot: Index = self.order[place]
            if_inner: Word = -cython.cast(Word, self.is_inner(slot))
            joined: Word = keys[self.left(slot)] + keys[self.right(slot)]
            keys[slot] = joined & if_inner | keys[slot] & ~if_inner
        return count


def key_of_split(is_inside: Bytes) -> int:
    """What `split_key` gives for the split between the marked leaves and the others."""
    sides = cython.declare(Word[2], [0, 0])
    for leaf in range(is_inside.shape[0]):
        sides[is_inside[leaf]] += key_of(leaf)
    return min(sides[0], sides[1])


def from_parents(parent: Ints, leaf_of: Ints, leaves: Index) -> np.ndarray:
    """The links of a binary tree that refines a given one.

    `parent` is a Tree's (model/tree.py). Nodes with no leaf (-1) under them are left out, and
    polytomies are resolved in the order of the children.
    """
    # A rooted tree is built, which has one node more.
    links: Ints = np.empty(slot_count(leaves) + 3, np.int32)
    top: Ints = np.array(leaf_of)  # by node: the slot for as much of its subtree as is built
    free: Index = leaves
    for node in range(parent.shape[0] - 1):
        own: Index = top[node]
        siblings: Index = top[parent[node]]
        if own == NO_SLOT:
            continue
        if siblings != NO_SLOT:
            links[own], links[free + 1] = free + 1, own
            links[siblings], links[free + 2] = free + 2, siblings
            own = free
            free += 3
        top[parent[node]] = own
    root: Index = free - 3
    one, other = links[root + 1], links[root + 2]
    links[one], links[other] = other, one
    return np.asarray(links)[:root]


def to_parents(links: Ints, leaves: Index) -> tuple:
    """The tree hung from the node next to leaf 0: each node's parent, and its slot facing up."""
    root: Index = 2 * leaves - 3
    parent: Ints = np.empty(root + 1, np.int32)
    slots: Ints = np.empty(root + 1, np.int32)
    parent[0], slots[0] = root, 0
    parent[root], slots[root] = -1, links[0]
    child: Index = root
    for node in range(root, 0, -1):
        slot: Index = slots[node]
        if slot >= leaves:
            for _ in range(2):
                slot = turned(slot, leaves)
                child -= 1
                parent[child], slots[child] = node, links[slot]
    return np.asarray(parent), np.asarray(slots)
