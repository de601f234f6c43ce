"""Sets of taxa as rows of words: taxon t is bit t % 64 of word t // 64."""

import cython
import numpy as np
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.parstools.kernels.types import (
    Bytes,
    Index,
    Ints,
    Word,
    WordPtr,
    WordRows,
    trailing_zeros,
)

MIXER = cython.declare(Word, 0x2545F4914F6CDD1D)
ONE = cython.declare(Word, 1)


def sides(parent: Ints, taxa: Ints, width: Index) -> tuple:
    """The split above each inner node. `taxa` has each leaf's taxon, and -1 for inner nodes.

    Returns the inner nodes; for each, the side that lacks the tree's lowest taxon; the size of
    the split's smaller side; and whether the side given is the one above the node. The root's
    row, the last, holds all the tree's taxa instead.
    """
    count: Index = parent.shape[0]
    row_of: Ints = np.empty(count, np.int32)
    rows: Index = 0
    for node in range(count):
        row_of[node] = rows
        rows += taxa[node] < 0 or node == count - 1
    result = (
        np.empty(rows, np.int32),
        np.zeros((rows, width), np.uint64),
        np.zeros(rows, np.int32),
        np.zeros(rows, np.uint8),
    )
    nodes: Ints = result[0]
    bits: WordRows = result[1]
    sizes: Ints = result[2]
    above: Bytes = result[3]
    lowest: Index = 64 * width
    for node in range(count):
        nodes[row_of[node]] = node
        target: Index = row_of[parent[node] if parent[node] >= 0 else node]
        if taxa[node] >= 0:
            bits[target, taxa[node] >> 6] |= ONE << (taxa[node] & 63)
            sizes[target] += 1
            lowest = min(lowest, taxa[node])
        elif parent[node] >= 0:
            for word in range(width):
                bits[target, word] |= bits[row_of[node], word]
            sizes[target] += sizes[row_of[node]]
    for row in range(rows - 1):
        sizes[row] = min(sizes[row], sizes[rows - 1] - sizes[row])
        above[row] = bits[row, lowest >> 6] >> (lowest & 63) & 1
        if above[row]:
            for word in range(width):
                bits[row, word] ^= bits[rows - 1, word]
    sizes[rows - 1] = 0
    return result


def nest(clades: WordRows, count: Index) -> tuple:
    """The tree of distinct compatible clades of `count` taxa, given in rising size.

    Its nodes are the taxa, the clades, then a root. Returns their parents and highest taxa.
    """
    root: Index = count + clades.shape[0]
    result = np.full(root + 1, root, np.int32), np.arange(root + 1, dtype=np.int32)
    parent: Ints = result[0]
    highest: Ints = result[1]
    top: Ints = np.arange(count, dtype=np.int32)  # the largest clade so far that holds a taxon
    for clade in range(clades.shape[0]):
        for word in range(clades.shape[1]):
            rest: Word = clades[clade, word]
            while rest:
                taxon: Index = 64 * word + trailing_zeros(rest)
                parent[top[taxon]] = count + clade
                top[taxon] = count + clade
                highest[count + clade] = taxon
                rest &= rest - 1
    return result


@cython.final
@cython.cclass
class SetTable:
    """Numbers distinct rows from 0 as they are first seen. Rows are compared whole."""

    count = cython.declare(Index, visibility="readonly")
    stored: WordRows
    slots: Ints

    def __init__(self, width: Index) -> None:
        self.stored = np.empty((0, width), np.uint64)
        self.grow()

    def rows(self) -> np.ndarray:
        return np.asarray(self.stored)[: self.count]

    @cython.cfunc
    def slot_of(self, row: WordPtr) -> Index:
        width: Index = self.stored.shape[1]
        mixed: Word = 0
        for word in range(width):
            mixed = (mixed ^ row[word] ^ row[word] >> 32) * MIXER
            mixed ^= mixed >> 29
        mask: Index = self.slots.shape[0] - 1
        slot: Index = (mixed * MIXER >> 32) & mask
        while self.slots[slot] >= 0 and memcmp(
            cython.address(self.stored[self.slots[slot], 0]), row, 8 * width
        ):
            slot = (slot + 1) & mask
        return slot

    def grow(self) -> None:
        room = max(2 * self.count, 64)
        larger = np.empty((room, self.stored.shape[1]), np.uint64)
        larger[: self.count] = self.rows()
        self.stored = larger
        self.slots = np.full(2 * room, -1, np.int32)
        for index in range(self.count):
            self.slots[self.slot_of(cython.address(self.stored[index, 0]))] = index

    def add(self, rows: WordRows) -> np.ndarray:
        """The number of each row."""
        result = np.empty(rows.shape[0], np.int32)
        numbers: Ints = result
        for index in range(rows.shape[0]):
            if self.count == self.stored.shape[0]:
                self.grow()
            row: WordPtr = cython.address(rows[index, 0])
            slot: Index = self.slot_of(row)
            if self.slots[slot] < 0:
                memcpy(cython.address(self.stored[self.count, 0]), row, 8 * rows.shape[1])
                self.slots[slot] = self.count
                self.count += 1
            numbers[index] = self.slots[slot]
        return result
