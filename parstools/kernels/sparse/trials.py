"""How sure a placement is: each place of least cost is tried, and the tree is then put back.

Two places are one if they give the same tree, once the inner branches that have no change under
DELTRAN are collapsed. A tree is known by a sum of hashes of its splits.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.hashing import key_of, scramble
from cython.cimports.parstools.kernels.sparse.finder import Price
from cython.cimports.parstools.kernels.sparse.index import Range
from cython.cimports.parstools.kernels.sparse.layouts import (
    NONE,
    Mutation,
    Node,
    Nodes,
    States,
    is_change,
)
from cython.cimports.parstools.kernels.sparse.placer import Place, Placer
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import NO_BOUND, Index, Ints, Long, Longs, Word, Words

from parstools.kernels.sparse.tree import NODE


@cython.final
@cython.cclass
class Trials:
    """The placer's tree has its nodes in a Tree's order, and no node with just two branches."""

    placer: Placer
    tree: MutationTree
    old_count: Index  # of nodes
    clade_keys: Words  # by node: the sum of its leaves' keys
    lengths: Longs  # by node, in the tree as it is now
    distances: Longs
    # By node, the last query for which it was so marked:
    scanned_for: Longs
    contested_for: Longs
    shapes: Words  # of the trees that one sample's ties give
    shape_count: Index
    saved: Nodes  # the place and its ancestors, as they were before the trial

    def __init__(self, placer: Placer) -> None:
        self.placer, self.tree = placer, placer.tree
        self.old_count = self.tree.node_count
        room: Index = self.old_count + 2
        self.clade_keys = np.zeros(room, np.uint64)
        self.lengths, self.distances = np.zeros((2, room), np.int64)
        self.scanned_for, self.contested_for = np.zeros((2, room), np.int64)
        self.shapes = np.empty(4 * room, np.uint64)  # a place may be tried twice
        self.saved = np.empty(room, NODE)
        for node in range(self.tree.root):
            self.lengths[node] = self.tree.branch_length(node)
            if self.tree.is_leaf(node):
                self.clade_keys[node] = key_of(node)
            self.clade_keys[self.tree.parent(node)] += self.clade_keys[node]

    def judge(self, samples: Ints) -> tuple:
        """For each: its least cost, its number of ties, and the sample nearest its first place."""
        costs: Longs = np.empty(samples.shape[0], np.int64)
        ties: Longs = np.empty(samples.shape[0], np.int64)
        nearest: Longs = np.empty(samples.shape[0], np.int64)
        first = cython.declare(Place)
        for at in range(samples.shape[0]):
            with cython.nogil:
                self.placer.choose(samples[at], cython.address(first))
                costs[at] = self.placer.least_cost
                self.shape_count = 0
                nearest[at] = self.try_place(samples[at], first, True)
                self.try_ties(samples[at])
            ties[at] = len(set(self.shapes[: self.shape_count]))
        return np.asarray(costs), np.asarray(ties), np.asarray(nearest)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def try_ties(self, sample: Index) -> cython.int:
        """The finder has the places that are cheaper than their parents. The rest lie below."""
        self.try_from(sample, self.tree.root)
        for at in range(self.placer.finder.found_count):
            self.try_from(sample, self.placer.finder.found[at])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def try_from(self, sample: Index, top: Index) -> cython.int:
        least: Long = self.placer.least_cost
        query: Long = self.placer.finder.query_number
        node: Index = top
        while node != NONE:
            if self.scanned_for[node] == query:
                node = self.tree.after_subtree(node, top)
                continue
            price: Price = self.placer.finder.price(node)
            if node != self.tree.root and price.on_branch == least:
                is_cheaper: cython.bint = (
                    self.placer.finder.price(self.tree.parent(node)).at_node > least
                )
                if is_cheaper or self.contested_for[node] == query:
                    self.try_place(sample, Place(node, True), False)
            if price.at_node == least and not self.tree.is_leaf(node):
                self.try_place(sample, Place(node, False), False)
                self.mark_contested()
            if price.at_node == least or (node != top and self.may_return(node)):
                self.scanned_for[node] = query
                node = self.tree.after(node, top)
            else:
                node = self.tree.after_subtree(node, top)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def mark_contested(self) -> cython.void:
        """After a trial at a node, mark the subtrees that list a site that it swayed. On the
        branch of any other child, the sample would give the same tree again."""
        query: Long = self.placer.finder.query_number
        for place in range(self.placer.swayed.listed_count):
            at: Index = self.tree.first_at_site[self.placer.swayed.listed[place]]
            while at != NONE:
                node: Index = self.tree.mutations[at].node
                while node != NONE and self.contested_for[node] != query:
                    self.contested_for[node] = query
                    node = self.tree.parent(node)
                at = self.tree.mutations[at].next_at_site

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def may_return(self, node: Index) -> cython.bint:
        """Whether each site that a branch takes away from the sample changes again below it."""
        at: Index = self.tree.nodes[node].first_mutation
        while at != NONE:
            mutation: Mutation = self.tree.mutations[at]
            allowed: States = self.placer.finder.query.states[mutation.site]
            if allowed & mutation.above and not allowed & mutation.below:
                gains: Range = self.placer.index.of_site[mutation.site]
                gains = self.placer.index.within(gains, node)
                has_own: cython.bint = mutation.below & ~mutation.above != 0
                if gains.stop - gains.start == has_own:
                    return False
            at = mutation.next_on_branch
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2, check=False)
    def try_place(self, sample: Index, place: Place, finds_nearest: cython.bint) -> Index:
        """Note the shape that a place gives. Returns the nearest sample, if that is asked for."""
        n_run_count: Index = self.tree.n_run_count
        self.save_ancestors(place.node)
        leaf: Index = self.placer.graft(sample, place)
        self.placer.refit(leaf)
        self.clade_keys[self.old_count] = self.clade_keys[place.node]  # of the joint, if new
        self.shapes[self.shape_count] = self.recount(1) + self.turn_splits(leaf)
        self.shape_count += 1
        nearest: Index = self.nearest_to(leaf) if finds_nearest else NONE
        self.recount(-1)
        self.tree.withdraw(leaf)
        if place.is_on_branch:
            self.tree.unlink(place.node)
            self.tree.substitute(self.old_count, place.node)
        self.restore_ancestors(place.node)
        self.tree.node_count, self.tree.n_run_count = self.old_count, n_run_count
        return nearest

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def save_ancestors(self, node: Index) -> cython.void:
        while node != NONE:
            self.saved[node] = self.tree.nodes[node]
            node = self.tree.parent(node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def restore_ancestors(self, node: Index) -> cython.void:
        while node != NONE:
            self.tree.nodes[node] = self.saved[node]
            node = self.tree.parent(node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def recount(self, sign: Index) -> Word:
        """Bring `lengths` up to the refitted sites, or with a sign of -1 back. Returns the change
        in the hash, were every split to go by its clade."""
        change: Word = 0
        for place in range(self.placer.swayed.listed_count):
            at: Index = self.tree.first_at_site[self.placer.swayed.listed[place]]
            while at != NONE:
                if NONE < self.tree.mutations[at].node < self.old_count:
                    change += self.count_in(self.tree.mutations[at], -sign)
                at = self.tree.mutations[at].next_at_site
        for at in range(self.placer.hartigan.found_count):
            change += self.count_in(self.placer.hartigan.found[at], sign)
        return change

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count_in(self, mutation: Mutation, sign: Index) -> Word:
        node: Index = mutation.node
        if not is_change(mutation) or node == self.tree.root:
            return 0
        before: Word = self.hash_of(node, self.clade_keys[node])
        self.lengths[node] += sign * self.tree.rows.weights[mutation.site]
        return self.hash_of(node, self.clade_keys[node]) - before

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def hash_of(self, node: Index, side: Word) -> Word:
        return scramble(side) if self.lengths[node] and not self.tree.is_leaf(node) else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def turn_splits(self, leaf: Index) -> Word:
        """A split goes by the side that lacks the new leaf. Above it, that is not the clade."""
        change: Word = 0
        node: Index = self.tree.parent(leaf)
        while node != self.tree.root:
            change += self.hash_of(node, self.clade_keys[self.tree.root] - self.clade_keys[node])
            change -= self.hash_of(node, self.clade_keys[node])
            node = self.tree.parent(node)
        return change

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def nearest_to(self, leaf: Index) -> Index:
        """The sample with the shortest path to a leaf: of equals, the first in preorder."""
        nearest: Index = NONE
        least: Long = NO_BOUND
        searched: Index = leaf
        self.distances[leaf] = 0
        while searched != self.tree.root and self.distances[searched] <= least:
            top: Index = self.tree.parent(searched)
            self.distances[top] = self.distances[searched] + self.lengths[searched]
            node: Index = self.tree.after(top, top)
            while node != NONE:
                own: Node = self.tree.nodes[node]
                distance: Long = self.distances[own.parent] + self.lengths[node]
                if node == searched or distance > least:
                    node = self.tree.after_subtree(node, top)
                    continue
                self.distances[node] = distance
                if own.sample != NONE and (
                    distance < least or self.placer.comes_first(node, nearest)
                ):
                    nearest, least = node, distance
                node = self.tree.after(node, top)
            searched = top
        return self.tree.nodes[nearest].sample
