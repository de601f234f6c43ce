"""Work on parts of a tree: fusing with another tree, and sectors (Goloboff 1999)."""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.statesets import Matrix, join
from cython.cimports.parstools.kernels.topology import Topology
from cython.cimports.parstools.kernels.types import (
    Bytes,
    Index,
    IntPtr,
    Ints,
    Long,
    Word,
    WordPtr,
    Words,
    trailing_zeros,
)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def list_region(tree: Topology, back: IntPtr, match: IntPtr, top: Index, nodes: IntPtr) -> Index:
    """The nodes from `top` down to the next shared branches, parents first."""
    nodes[0] = top
    count: Index = 1
    done: Index = 0
    while done < count:
        slot: Index = nodes[done]
        done += 1
        for _ in range(2):
            slot = tree.turn[slot]
            if match[back[slot]] < 0:
                nodes[count] = back[slot]
                count += 1
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def region_cost(tree: Topology, back: IntPtr, match: IntPtr, nodes: IntPtr, count: Index) -> Long:
    """What a region costs within `tree`, whose own slots `match` gives for the shared branches."""
    width: Index = tree.layout.width
    sets = cython.declare(WordPtr[2])
    total: Long = 0
    child: Index = count  # spare row i + 1 takes the sets of nodes[i]
    for place in range(count - 1, -1, -1):
        slot: Index = nodes[place]
        for side in range(2):
            slot = tree.turn[tree.turn[slot]]
            shared: Index = match[back[slot]]
            sets[side] = tree.views + shared * width if shared >= 0 else tree.spare + child * width
            child -= shared < 0
        total += join(
            cython.address(tree.layout), tree.spare + (place + 1) * width, sets[0], sets[1]
        )
    above: WordPtr = tree.views + tree.back[match[nodes[0]]] * width
    return total + join(cython.address(tree.layout), tree.spare, tree.spare + width, above)


def fuse(tree: Topology, donor: Ints) -> int:
    """Take from the donor each region that it resolves at least as well.

    The splits that two trees share cut them into regions with the same ends, so each region can
    be exchanged alone. Returns how many splits differed.
    """
    slots: Index = tree.slots
    mask: Index = (2 << int(slots).bit_length()) - 1
    table: Ints = np.full(mask + 1, -1, np.int32)
    match: Ints = np.full(slots, -1, np.int32)  # for the donor's slots
    own_match: Ints = np.full(slots, -1, np.int32)
    order: Ints = np.empty(slots, np.int32)
    keys: Words = np.empty(slots, np.uint64)
    theirs: Ints = np.empty(slots, np.int32)
    ours: Ints = np.empty(slots, np.int32)
    back: IntPtr = cython.address(donor[0])
    differing: Index = 0
    with cython.nogil:
        tree.find_keys(tree.back, tree.order, tree.keys)
        tree.find_keys(back, cython.address(order[0]), cython.address(keys[0]))
        for place in range(2 * tree.leaves - 3):
            at: Index = tree.keys[tree.order[place]] & mask
            while table[at] >= 0:
                at = (at + 1) & mask
            table[at] = tree.order[place]
        for place in range(2 * tree.leaves - 3):
            at = keys[order[place]] & mask
            while table[at] >= 0 and tree.keys[table[at]] != keys[order[place]]:
                at = (at + 1) & mask
            if table[at] >= 0:
                match[order[place]] = own_match[table[at]] = table[at]
        for place in range(2 * tree.leaves - 4, -1, -1):
            top: Index = order[place]
            if top < tree.leaves or match[top] < 0:
                continue
            matches, own_matches = cython.address(match[0]), cython.address(own_match[0])
            count: Index = list_region(tree, back, matches, top, cython.address(theirs[0]))
            if count == 1:
                continue
            differing += count - 1
            list_region(tree, tree.back, own_matches, match[top], cython.address(ours[0]))
            change: Long = region_cost(tree, back, matches, cython.address(theirs[0]), count)
            change -= region_cost(tree, tree.back, own_matches, cython.address(ours[0]), count)
            if change > 0:
                continue
            tree.length += change
            child: Index = 1
            for node in range(count):
                slot: Index = theirs[node]
                own: Index = ours[node]
                for _ in range(2):
                    slot, own = tree.turn[slot], tree.turn[own]
                    is_inside: cython.bint = match[back[slot]] < 0
                    tree.link(own, ours[child] if is_inside else match[back[slot]])
                    child += is_inside
            tree.settle()
    return differing


@cython.final
@cython.cclass
class Sector:
    """A connected part of a tree, as a small problem of its own.

    Its leaves are the views into it from outside, so it gains exactly what the whole tree gains.
    `matrix` keeps only the sites that tell its arrangements apart, and `links` is its tree.
    """

    tree: Topology
    slots: Ints  # the tree's slot for each of the sector's
    matrix = cython.declare(Matrix, visibility="readonly")
    links = cython.declare(object, visibility="readonly")

    def __init__(self, tree: Topology, size: Index, visited: Bytes) -> None:
        """Grow to `size` leaves around a node not yet `visited`, and mark the older half."""
        self.tree = tree
        self.slots = np.empty(4 * size - 6, np.int32)
        centre: Index = tree.below(tree.leaves - 2)
        for _ in range(tree.leaves):
            centre = (centre + 1) % (tree.leaves - 2) if visited[centre] else centre
        for side in range(3):
            self.slots[size + side] = tree.leaves + 3 * centre + side
            self.slots[side] = tree.back[tree.leaves + 3 * centre + side]
        visited[centre] = True
        closed: Index = 0  # the ends before this are leaves of the whole tree
        for ends in range(3, size):
            while True:
                pick: Index = closed + tree.below(ends - closed)
                entry: Index = self.slots[pick]
                if entry >= tree.leaves:
                    break
                self.slots[pick], self.slots[closed] = self.slots[closed], entry
                closed += 1
            visited[(entry - tree.leaves) // 3] |= 4 * ends < 3 * size
            first: Index = size + 3 * (ends - 2)
            for side in range(3):
                self.slots[first + side] = entry
                entry = tree.turn[entry]
            self.slots[pick] = tree.back[self.slots[first + 1]]
            self.slots[ends] = tree.back[self.slots[first + 2]]
        links: Ints = np.empty(4 * size - 6, np.int32)
        for slot in range(4 * size - 6):
            tree.order[self.slots[slot]] = slot
        for slot in range(4 * size - 6):
            links[slot] = tree.order[tree.back[self.slots[slot]]]
        self.links = np.asarray(links)
        self.gather(size)

    @cython.cfunc
    def gather(self, size: Index) -> cython.void:
        tree: Topology = self.tree
        layout = cython.address(tree.layout)
        # For each site kept: its first plane's word and its bit, here and in the sector.
        sources: Ints = np.empty(512 * layout.blocks, np.int32)
        planes: Ints = np.empty(512 * layout.blocks, np.int32)
        depths: Ints = np.ones(layout.blocks, np.int32)
        shifts: Words = np.zeros(8 * layout.blocks, np.uint64)
        once: WordPtr = tree.spare
        twice: WordPtr = tree.spare + layout.width
        count: Index = 0
        with cython.nogil:
            memset(once, 0, 16 * layout.width)
            for end in range(size):
                row: WordPtr = tree.views + self.slots[end] * layout.width
                for at in range(layout.width):
                    twice[at] |= once[at] & ~row[at]
                    once[at] |= ~row[at]
            base: Index = 0
            for block in range(layout.blocks):
                for lane in range(8):
                    telling: Word = ~cython.cast(Word, 0)  # no state is in all ends but one
                    for plane in range(layout.depths[block]):
                        telling &= twice[base + 8 * plane + lane]
                    shift: Word = layout.shifts[8 * block + lane]
                    while telling:
                        if count & 63 and shifts[count >> 6] != shift:
                            planes[count] = 0
                        else:
                            shifts[count >> 6] = shift
                            sources[count] = (base + lane) << 6 | trailing_zeros(telling)
                            planes[count] = layout.depths[block]
                            depths[count >> 9] = max(depths[count >> 9], planes[count])
                            telling &= telling - 1
                        count += 1
                base += 8 * layout.depths[block]
        blocks: Index = max((count + 511) >> 9, 1)
        self.matrix = Matrix(size, np.asarray(depths)[:blocks], np.asarray(shifts)[: 8 * blocks])
        with cython.nogil:
            out: WordPtr = self.matrix.cells
            for end in range(size):
                row = tree.views + self.slots[end] * layout.width
                for block in range(blocks):
                    for at in range(8 * depths[block]):
                        first: Index = 512 * block + 64 * (at & 7)
                        plane = at >> 3
                        word: Word = 0 if plane else ~cython.cast(Word, 0)
                        for site in range(first, min(first + 64, count)):
                            if plane < planes[site]:
                                bit: Word = row[(sources[site] >> 6) + 8 * plane] >> (
                                    sources[site] & 63
                                )
                                word ^= ((bit & 1) ^ (plane == 0)) << (site & 63)
                        out[at] = word
                    out += 8 * depths[block]

    def implant(self, links: Ints, gain: Long) -> None:
        """Give the sector this arrangement, which is shorter by `gain`."""
        tree: Topology = self.tree
        with cython.nogil:
            for slot in range(links.shape[0]):
                if tree.back[self.slots[slot]] != self.slots[links[slot]]:
                    tree.link(self.slots[slot], self.slots[links[slot]])
            tree.settle()
            tree.length -= gain
