"""An unrooted binary tree under change, with the Fitch sets of both sides of every branch.

A branch joins two slots, each the `back` of the other. Leaf i is slot i; each inner node is
three later slots in a row, which `turn` cycles through. A slot's view is the Fitch sets of the
subtree on its own side of its branch. A tree travels between Topologies as a copy of `links`,
the array behind `back`.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.statesets import Matrix, join, price, rejoin
from cython.cimports.parstools.kernels.types import (
    BytePtr,
    Bytes,
    Index,
    IntPtr,
    Ints,
    Word,
    WordPtr,
    WordRows,
    Words,
)

from parstools.kernels.statesets import aligned

GOLDEN = cython.declare(Word, 0x9E3779B97F4A7C15)
FIRST_MIXER = cython.declare(Word, 0xBF58476D1CE4E5B9)
SECOND_MIXER = cython.declare(Word, 0x94D049BB133111EB)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def scramble(word: Word) -> Word:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    word = (word ^ word >> 30) * FIRST_MIXER
    word = (word ^ word >> 27) * SECOND_MIXER
    return word ^ word >> 31


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def turned(slot: Index, leaves: Index) -> Index:
    return slot - 2 if (slot - leaves) % 3 == 2 else slot + 1


@cython.cclass
class Topology:
    def __init__(self, matrix: Matrix, seed: Word) -> None:
        """The matrix has a row for each leaf, and at least three."""
        self.matrix = matrix
        self.layout = matrix.layout
        self.leaves = matrix.count
        self.slots = 4 * matrix.count - 6
        self.state = seed
        self.length = self.waiting_from = self.waiting_to = 0
        self.arrays = []  # type: list[np.ndarray]
        self.back = self.new_ints(self.slots)
        self.links = self.arrays[0]
        self.turn = self.new_ints(self.slots)
        self.order = self.new_ints(self.slots)
        self.waiting = self.new_ints(self.slots + 1)
        self.is_waiting = cython.cast(BytePtr, self.new_ints(self.slots))
        self.touched = cython.cast(BytePtr, self.new_ints(self.slots))
        self.keys = cython.cast(WordPtr, self.new_ints(2 * self.slots))
        self.views = self.new_rows(self.slots)
        self.spare = self.new_rows(2 * self.slots + 4)
        for slot in range(self.leaves, self.slots):
            self.turn[slot] = turned(slot, self.leaves)
        memcpy(self.views, matrix.cells, 8 * self.leaves * self.layout.width)

    @cython.cfunc
    @cython.exceptval(check=True)
    def new_ints(self, count: Index) -> IntPtr:
        self.arrays.append(np.zeros(count, np.int32))
        view: Ints = self.arrays[len(self.arrays) - 1]
        return cython.address(view[0])

    @cython.cfunc
    @cython.exceptval(check=True)
    def new_rows(self, count: Index) -> WordPtr:
        self.arrays.append(aligned(count, self.layout.width))
        view: WordRows = self.arrays[len(self.arrays) - 1]
        return cython.address(view[0, 0])

    def draw(self) -> int:
        return self.random()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def random(self) -> Word:
        self.state += GOLDEN
        return scramble(self.state)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def below(self, limit: Index) -> Index:
        return (self.random() >> 32) * limit >> 32

    def load(self, links: Ints) -> None:
        with cython.nogil:
            memcpy(self.back, cython.address(links[0]), 4 * self.slots)
            self.anchor = 0
            self.refresh()

    def mute(self, halvings: Index) -> None:
        """Ignore one site in 2**halvings, at random; or, given 0, heed them all again."""
        width: Index = self.layout.width
        masks: Words = np.zeros(width, np.uint64)
        at: Index = 0
        with cython.nogil:
            for block in range(self.layout.blocks if halvings else 0):
                for lane in range(8):
                    masks[at + lane] = self.random()
                    for _ in range(halvings - 1):
                        masks[at + lane] &= self.random()
                at += 8 * self.layout.depths[block]
            for leaf in range(self.leaves):
                for at in range(leaf * width, (leaf + 1) * width):
                    self.views[at] = self.matrix.cells[at] | masks[at - leaf * width]
            self.refresh()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def traverse(self, back: IntPtr, order: IntPtr) -> Index:
        """List the slots that face the anchor leaf, parents first: one for each branch."""
        order[0] = back[self.anchor]
        count: Index = 1
        done: Index = 0
        while done < count:
            slot: Index = order[done]
            done += 1
            if slot >= self.leaves:
                order[count] = back[self.turn[slot]]
                order[count + 1] = back[self.turn[self.turn[slot]]]
                count += 2
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def refresh(self) -> cython.void:
        """Compute the length and every view from the leaves."""
        layout = cython.address(self.layout)
        width: Index = layout.width
        count: Index = self.traverse(self.back, self.order)
        self.length = 0
        for place in range(count - 1, -1, -1):
            slot: Index = self.order[place]
            self.touched[slot] = self.touched[self.back[slot]] = True
            if slot >= self.leaves:
                left: WordPtr = self.views + self.back[self.turn[slot]] * width
                right: WordPtr = self.views + self.back[self.turn[self.turn[slot]]] * width
                self.length += join(layout, self.views + slot * width, left, right)
        top: WordPtr = self.views + self.order[0] * width
        self.length += join(layout, self.spare, top, self.views + self.anchor * width)
        for place in range(1, count):
            slot = self.back[self.order[place]]
            left = self.views + self.back[self.turn[slot]] * width
            right = self.views + self.back[self.turn[self.turn[slot]]] * width
            rejoin(layout, self.views + slot * width, left, right)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link(self, one: Index, other: Index) -> cython.void:
        """Join two slots. Views are out of date until `settle`."""
        self.back[one] = other
        self.back[other] = one
        self.touched[one] = self.touched[other] = True
        await_beyond(self, one)
        await_beyond(self, other)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def settle(self) -> cython.void:
        """Carry the effects of new links outward, only as far as views change."""
        width: Index = self.layout.width
        while self.waiting_from != self.waiting_to:
            slot: Index = self.waiting[self.waiting_from]
            self.waiting_from = self.waiting_from + 1 if self.waiting_from < self.slots else 0
            self.is_waiting[slot] = False
            left: WordPtr = self.views + self.back[self.turn[slot]] * width
            right: WordPtr = self.views + self.back[self.turn[self.turn[slot]]] * width
            if rejoin(cython.address(self.layout), self.views + slot * width, left, right):
                self.touched[slot] = True
                await_beyond(self, self.back[slot])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def lift(self, slot: Index) -> cython.void:
        """Take a slot's node, with what hangs from that slot, out of the tree."""
        self.link(self.back[self.turn[slot]], self.back[self.turn[self.turn[slot]]])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def plant(self, slot: Index, branch: Index) -> cython.void:
        """Put a slot's node into the branch of the slot `branch`."""
        far: Index = self.back[branch]
        self.link(self.turn[slot], branch)
        self.link(self.turn[self.turn[slot]], far)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def begin(self, one: Index, other: Index) -> cython.void:
        """Start a tree of two leaves, to which the others will be added."""
        self.anchor = one
        self.link(one, other)
        self.refresh()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find_keys(self, back: IntPtr, order: IntPtr, keys: WordPtr) -> cython.void:
        """Give each slot that faces leaf 0 a hash of the leaves behind it."""
        self.anchor = 0
        for place in range(self.traverse(back, order) - 1, -1, -1):
            slot: Index = order[place]
            if slot < self.leaves:
                keys[slot] = scramble(GOLDEN * (slot + 1))
            else:
                keys[slot] = keys[back[self.turn[slot]]] + keys[back[self.turn[self.turn[slot]]]]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def signature(self, collapse: cython.bint) -> Word:
        """A hash of the splits; with `collapse`, of those on which a change can fall."""
        self.find_keys(self.back, self.order, self.keys)
        total: Word = 0
        for place in range(1, 2 * self.leaves - 3):
            slot: Index = self.order[place]
            if slot >= self.leaves and (not collapse or can_change(self, slot)):
                total += scramble(self.keys[slot])
        return total

    def shape(self, collapse: cython.bint) -> int:
        return self.signature(collapse)

    def changeable(self, slots: Ints) -> np.ndarray:
        """Whether any most parsimonious reconstruction has a change on each slot's branch."""
        result: Bytes = np.empty(slots.shape[0], np.uint8)
        for place in range(slots.shape[0]):
            result[place] = can_change(self, slots[place])
        return np.asarray(result).view(bool)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def await_beyond(tree: Topology, entry: Index) -> cython.void:
    """Queue the two views that depend on what comes in at the slot `entry`."""
    slot: Index = entry
    for _ in range(2 if entry >= tree.leaves else 0):
        slot = tree.turn[slot]
        if not tree.is_waiting[slot]:
            tree.is_waiting[slot] = True
            tree.waiting[tree.waiting_to] = slot
            tree.waiting_to = tree.waiting_to + 1 if tree.waiting_to < tree.slots else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def can_change(tree: Topology, slot: Index) -> cython.bint:
    """A branch can carry a change just where the views from its two ends share no state."""
    width: Index = tree.layout.width
    near: WordPtr = tree.views + slot * width
    return price(cython.address(tree.layout), near, tree.views + tree.back[slot] * width, 0) > 0


def resolve(parent: Ints, leaf_of: Ints, leaves: Index) -> np.ndarray:
    """The links of a binary tree that refines a given one. Leaves marked -1 are left out."""
    links: Ints = np.empty(4 * leaves - 3, np.int32)
    top: Ints = np.array(leaf_of)  # the slot that leads into what is built of each subtree
    free: Index = leaves
    for node in range(parent.shape[0] - 1):
        own: Index = top[node]
        other: Index = top[parent[node]]
        if own >= 0 and other >= 0:
            links[own], links[free + 1] = free + 1, own
            links[other], links[free + 2] = free + 2, other
            own = free
            free += 3
        if own >= 0:
            top[parent[node]] = own
    own, other = links[free - 2], links[free - 1]  # the root is no node of an unrooted tree
    links[own], links[other] = other, own
    return np.asarray(links)[: free - 3]


def hang(links: Ints) -> tuple:
    """The tree hung from the node next to leaf 0: each node's parent, and its slot facing up."""
    leaves: Index = (links.shape[0] + 6) // 4
    root: Index = 2 * leaves - 3
    parent: Ints = np.empty(root + 1, np.int32)
    slots: Ints = np.empty(root + 1, np.int32)
    parent[0], slots[0], parent[root], slots[root] = root, 0, -1, links[0]
    child: Index = root
    for node in range(root, 0, -1):
        slot: Index = slots[node]
        for _ in range(2 if slot >= leaves else 0):
            slot = turned(slot, leaves)
            child -= 1
            parent[child], slots[child] = node, links[slot]
    return np.asarray(parent), np.asarray(slots)
