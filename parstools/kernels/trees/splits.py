"""The distinct splits of many trees, in memory that is linear in the trees.

A split is known by a 128-bit hash: the sum of a random key for each taxon of one side. Among a
billion distinct splits, the chance that any two share a hash is below 1e-20.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.hashing import key_of, scramble
from cython.cimports.parstools.kernels.trees.layouts import Key, Keys, Side, Sides
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Bytes,
    Index,
    IntPtr,
    Ints,
    Longs,
    WordRows,
    bit_of,
    word_of,
)
from cython.cimports.parstools.kernels.union_find import find

from parstools.kernels.arrays import record_type

KEY = record_type(Key(0, 0), np.uint64)
SIDE = record_type(Side(0, 0, 0))
NO_SPLIT = cython.declare(Index, -1)


@cython.final
@cython.cclass
class SplitTable:
    """Numbers splits from 0, as they are first seen. Two are equal if both their sides are.

    A split's stored side is the one that lacks its tree's lowest taxon. If that tree's leaves are
    listed from left to right, but starting at that taxon and going round, every stored side is a
    stretch of the list (Day 1985). With `keeps_sides`, the table keeps those lists.
    """

    count = cython.declare(Index, visibility="readonly")
    keys: Keys  # by split
    buckets: Ints  # a hash table of the splits' numbers, at most half full
    keeps_sides: cython.bint
    sides: Sides  # by split
    members: Ints  # the lists of leaves, end to end
    list_starts: list
    # By node, for the tree in hand:
    clade_keys: Keys
    clade_sizes: Ints
    lowest: Ints  # taxon

    def __init__(self, keeps_sides: cython.bint = True) -> None:
        self.count = 0
        self.keeps_sides = keeps_sides
        self.keys = self.clade_keys = np.empty(0, KEY)
        self.sides = np.empty(0, SIDE)
        self.members = np.empty(0, np.int32)
        self.list_starts = [0]

    def add(self, parent: Ints, taxa: Ints) -> tuple:
        """Take in a Tree's `parent` (model/tree.py). `taxa` has each leaf's taxon, or else -1.

        Returns, by node: the number of the split above it, or -1 unless that has two taxa on each
        side; and whether the stored side is the one towards the root. A root of two children, or a
        unary node, repeats a split.
        """
        self.make_room(parent.shape[0])
        self.sum_clades(parent, taxa)
        root: Index = parent.shape[0] - 1
        whole: Key = self.clade_keys[root]
        numbers: Ints = np.empty(parent.shape[0], np.int32)
        is_above: Bytes = np.empty(parent.shape[0], np.uint8)
        known: Index = self.count
        for node in range(parent.shape[0]):
            is_above[node] = self.lowest[node] == self.lowest[root]
            numbers[node] = NO_SPLIT
            if 2 <= self.clade_sizes[node] <= self.clade_sizes[root] - 2:
                side: Key = self.clade_keys[node]
                if is_above[node]:
                    side = Key(whole.low - side.low, whole.high - side.high)
                # With the leaves of the whole tree mixed in, the other side counts too.
                key: Key = Key(side.low + scramble(whole.low), side.high + scramble(whole.high))
                numbers[node] = self.number_of(key)
        if self.keeps_sides and self.count > known:
            self.keep_sides(parent, taxa, numbers, known)
        return np.asarray(numbers), np.asarray(is_above).view(bool)

    @cython.cfunc
    def make_room(self, nodes: Index) -> cython.void:
        if nodes > self.clade_keys.shape[0]:
            self.clade_keys = np.empty(nodes, KEY)
            self.clade_sizes = np.empty(nodes, np.int32)
            self.lowest = np.empty(nodes, np.int32)
        if self.count + nodes <= self.keys.shape[0]:
            return
        room: Index = 1 << int(self.count + nodes).bit_length()
        old_keys: Keys = self.keys[: self.count]
        self.keys = np.empty(room, KEY)
        self.buckets = np.full(2 * room, NO_SPLIT, np.int32)
        if self.keeps_sides:
            old_sides: Sides = self.sides[: self.count]
            self.sides = np.empty(room, SIDE)
            self.sides[: self.count] = old_sides
        self.count = 0
        for split in range(old_keys.shape[0]):
            self.number_of(old_keys[split])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def number_of(self, key: Key) -> Index:
        last_bucket: Index = self.buckets.shape[0] - 1
        at: Index = key.low & last_bucket
        while self.buckets[at] != NO_SPLIT:
            known: Key = self.keys[self.buckets[at]]
            if known.low == key.low and known.high == key.high:
                return self.buckets[at]
            at = (at + 1) & last_bucket
        self.keys[self.count] = key
        self.buckets[at] = self.count
        self.count += 1
        return self.buckets[at]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sum_clades(self, parent: Ints, taxa: Ints) -> cython.void:
        for node in range(parent.shape[0]):
            taxon: Index = taxa[node]
            is_leaf: cython.bint = taxon >= 0
            self.clade_keys[node] = Key(0, 0)
            if is_leaf:
                self.clade_keys[node] = Key(key_of(2 * taxon), key_of(2 * taxon + 1))
            self.clade_sizes[node] = is_leaf
            self.lowest[node] = taxon if is_leaf else 0x7FFFFFFF
        for node in range(parent.shape[0] - 1):
            above: Index = parent[node]
            self.clade_keys[above].low += self.clade_keys[node].low
            self.clade_keys[above].high += self.clade_keys[node].high
            self.clade_sizes[above] += self.clade_sizes[node]
            self.lowest[above] = min(self.lowest[above], self.lowest[node])

    @cython.cfunc
    def keep_sides(self, parent: Ints, taxa: Ints, numbers: Ints, known: Index) -> cython.void:
        """List the leaves of the tree in hand, and find in that the splits from `known` on."""
        root: Index = parent.shape[0] - 1
        leaves: Index = self.clade_sizes[root]
        # An inner node's entry begins as the end of its stretch. Each child takes the last places
        # left there, so that after them all it is the start.
        starts: Ints = np.empty(parent.shape[0], np.int32)
        starts[root] = leaves
        rotation: Index = 0  # what brings the lowest taxon round to the start of the list
        for node in range(root - 1, -1, -1):
            starts[node] = starts[parent[node]] - (taxa[node] >= 0)
            starts[parent[node]] -= self.clade_sizes[node]
            if taxa[node] == self.lowest[root]:
                rotation = leaves - starts[node]
        tree: Index = len(self.list_starts) - 1
        first: Index = self.list_starts[tree]
        self.list_starts.append(first + leaves)
        if first + leaves > self.members.shape[0]:
            old_members: Ints = self.members[:first]
            self.members = np.empty(2 * first + leaves, np.int32)
            self.members[:first] = old_members
        for node in range(root):
            start: Index = starts[node] + rotation
            size: Index = self.clade_sizes[node]
            if taxa[node] >= 0:
                self.members[first + start % leaves] = taxa[node]
            elif numbers[node] >= known:
                if self.lowest[node] == self.lowest[root]:
                    start, size = start + size, leaves - size
                self.sides[numbers[node]] = Side(start=first + start % leaves, size=size, tree=tree)

    def nest(self, splits: Ints, taxon_count: Index) -> np.ndarray:
        """The parents in the tree whose clades are the stored sides of these distinct, compatible
        splits. Its nodes are the taxa, the clades in rising size, and a root.

        Each clade adopts the largest clade so far on both sides of each gap between neighbours in
        its stretch. No gap is visited twice, so a ladder takes no longer than a balanced tree.
        """
        chosen = self.sides.base.take(splits)
        sides: Sides = chosen.take(np.argsort(chosen["size"], kind="stable"))
        root: Index = taxon_count + sides.shape[0]
        parent: Ints = np.full(root + 1, root, np.int32)
        parent[root] = -1
        tops: Ints = np.arange(root + 1, dtype=np.int32)
        gaps: Ints = np.arange(self.list_starts[len(self.list_starts) - 1] + 1, dtype=np.int32)
        top_of: IntPtr = cython.address(tops[0])
        next_open: IntPtr = cython.address(gaps[0])
        for index in range(sides.shape[0]):
            clade: Index = taxon_count + index
            gap: Index = find(next_open, sides[index].start)
            while gap + 1 < sides[index].start + sides[index].size:
                for place in range(gap, gap + 2):
                    child: Index = find(top_of, self.members[place])
                    if child != clade:
                        parent[child] = top_of[child] = clade
                next_open[gap] = gap + 1
                gap = find(next_open, gap)
        return np.asarray(parent)

    def as_bits(self, taxon_count: Index) -> tuple:
        """Each stored side; each kept tree's leaves; and for each split, its tree.

        The first two are rows of words, in which taxon t is bit t % 64 of word t // 64.
        """
        width: Index = (taxon_count + WORD_BITS - 1) // WORD_BITS
        list_starts: Longs = np.array(self.list_starts, np.int64)
        sides: WordRows = np.zeros((self.count, width), np.uint64)
        leaves: WordRows = np.zeros((list_starts.shape[0] - 1, width), np.uint64)
        with cython.nogil:
            for split in range(self.count):
                side: Side = self.sides[split]
                self.mark(sides, split, side.start, side.start + side.size)
            for tree in range(leaves.shape[0]):
                self.mark(leaves, tree, list_starts[tree], list_starts[tree + 1])
        return np.asarray(sides), np.asarray(leaves), self.sides.base["tree"][: self.count]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def mark(self, rows: WordRows, row: Index, start: Index, stop: Index) -> cython.void:
        for place in range(start, stop):
            rows[row, word_of(self.members[place])] |= bit_of(self.members[place])
