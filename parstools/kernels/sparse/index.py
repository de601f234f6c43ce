"""For each site, the branches that gain a state, so ordered that a subtree's lie together."""

import cython
import numpy as np
from cython.cimports.libc.stdlib import qsort
from cython.cimports.parstools.kernels.sparse.index import Gain, Range, bit_for
from cython.cimports.parstools.kernels.sparse.layouts import NONE, Mutation
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import Index, Words

from parstools.kernels.arrays import doubled, record_type

RANGE = record_type(Range(0, 0), np.int32)
GAIN = record_type(Gain(0, 0, 0), np.int32)


@cython.final
@cython.cclass
class GainIndex:
    """A node's key is its place in preorder. One that is added later may borrow a neighbour's
    keys. A subtree's range then still has all its gains, and perhaps some others."""

    def __init__(self, tree: MutationTree, stands_still: cython.bint) -> None:
        """If the tree `stands_still` while the index is used, and its nodes are in a Tree's
        order, searches are quicker."""
        self.tree = tree
        self.rebuild()
        self.has_sketches = stands_still
        if stands_still:
            self.sketch()

    def sketch(self) -> cython.int:
        by_node: Words = np.zeros(self.tree.node_count, np.uint64)
        self.sketches = np.empty(self.gain_count + 1, np.uint64)
        with cython.nogil:
            for at in range(self.tree.mutation_count):
                by_node[self.tree.mutations[at].node] |= bit_for(self.tree.mutations[at].site)
            for node in range(self.tree.root - 1, -1, -1):
                by_node[node] |= by_node[self.tree.parent(node)]
            for node in range(self.tree.root):
                by_node[self.tree.parent(node)] |= by_node[node]
            for site in range(self.tree.rows.sites):
                for at in range(self.of_site[site].start, self.of_site[site].stop):
                    self.sketches[at] = by_node[self.gains[at].node]
        return 0

    def rebuild(self) -> cython.int:
        tree: MutationTree = self.tree
        self.keys = np.empty(tree.room, RANGE)
        self.of_site = np.empty(tree.rows.sites, RANGE)
        self.room_of_site = np.zeros(tree.rows.sites, np.int32)
        self.gains = np.empty(2 * tree.mutation_count + 1, GAIN)
        self.gain_count = 0
        with cython.nogil:
            for at in range(tree.mutation_count):
                self.room_of_site[tree.mutations[at].site] += 1
            for site in range(tree.rows.sites):
                self.of_site[site] = Range(self.gain_count, self.gain_count)
                self.gain_count += self.room_of_site[site]
            key: Index = 0
            node: Index = tree.root
            while node != NONE:
                self.keys[node].start = key
                at = tree.nodes[node].first_mutation
                while at != NONE:
                    add_gain(self, tree.mutations[at])
                    at = tree.mutations[at].next_on_branch
                key += 1
                following: Index = tree.after(node, tree.root)
                still_open: Index = NONE if following == NONE else tree.parent(following)
                while node != still_open:
                    self.keys[node].stop = key
                    node = tree.parent(node)
                node = following
        return 0

    def update_site(self, site: Index) -> cython.int:
        """After its mutations have been replaced."""
        count: Index = 0
        at: Index = self.tree.first_at_site[site]
        while at != NONE:
            count += 1
            at = self.tree.mutations[at].next_at_site
        start: Index = self.of_site[site].start
        if count > self.room_of_site[site]:
            start, self.room_of_site[site] = self.gain_count, 2 * count
            self.gain_count += 2 * count
            while self.gain_count >= self.gains.shape[0]:
                with cython.gil:
                    self.gains = doubled(self.gains)
        self.of_site[site] = Range(start, start)
        at = self.tree.first_at_site[site]
        while at != NONE:
            add_gain(self, self.tree.mutations[at])
            at = self.tree.mutations[at].next_at_site
        first = cython.address(self.gains[start])
        qsort(first, self.of_site[site].stop - start, cython.sizeof(Gain), by_key)
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_gain(index: GainIndex, mutation: Mutation) -> cython.void:
    if mutation.below & ~mutation.above:
        index.gains[index.of_site[mutation.site].stop] = Gain(
            index.keys[mutation.node].start, mutation.node, mutation.below & ~mutation.above
        )
        index.of_site[mutation.site].stop += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def by_key(one: cython.p_const_void, other: cython.p_const_void) -> cython.int:
    return cython.cast(cython.pointer[Gain], one).key - cython.cast(cython.pointer[Gain], other).key
