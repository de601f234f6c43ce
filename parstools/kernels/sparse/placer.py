"""Adding samples one at a time, each exactly where it adds least to the Fitch length.

The tree lists the alternatives of all shortest reconstructions. A new leaf alters those only at
the sites where it is at odds with some of them, so only those few are fitted again.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.sparse.finder import Finder, Price
from cython.cimports.parstools.kernels.sparse.genome import Genome
from cython.cimports.parstools.kernels.sparse.grafts import Grafter
from cython.cimports.parstools.kernels.sparse.hartigan import Hartigan
from cython.cimports.parstools.kernels.sparse.index import GainIndex, Range
from cython.cimports.parstools.kernels.sparse.layouts import ANY, NONE, Mutation, States
from cython.cimports.parstools.kernels.sparse.placer import Place
from cython.cimports.parstools.kernels.types import Index, Ints, Long


@cython.final
@cython.cclass
class Placer:
    """`hartigan` lists alternatives. Its tree has them, and has room for two nodes a sample."""

    def __init__(self, hartigan: Hartigan) -> None:
        self.tree, self.hartigan = hartigan.tree, hartigan
        self.index = GainIndex(self.tree, stands_still=False)
        self.finder = Finder(self.index)
        self.grafter = Grafter(self.tree, self.finder.query)
        self.swayed, self.passed = Genome(self.tree.rows), Genome(self.tree.rows)
        self.ranks = np.arange(self.tree.room, dtype=np.int32)

    def comes_first(self, one: Index, other: Index) -> bool:
        """In preorder."""
        one_rank: Index = NONE  # of the child by which it climbed
        other_rank: Index = NONE
        while one != other:
            if self.tree.nodes[one].height < self.tree.nodes[other].height:
                one_rank = self.ranks[one]
                one = self.tree.parent(one)
            else:
                other_rank = self.ranks[other]
                other = self.tree.parent(other)
        return one_rank < other_rank

    def choose(self, sample: Index, place: cython.pointer[Place]) -> cython.int:
        """The first place of `least_cost` in preorder. An inner node comes before its branch."""
        root: Index = self.tree.root
        self.finder.query.spell_sample(sample)
        self.finder.begin()
        self.finder.search(root, self.finder.price(root).at_node, 0, NONE)
        self.least_cost = self.finder.bound
        first: Index = root if self.finder.price(root).at_node == self.least_cost else NONE
        for at in range(self.finder.found_count):
            node: Index = self.finder.found[at]
            if self.finder.price(node).on_branch == self.least_cost and (
                first == NONE or self.comes_first(node, first)
            ):
                first = node
        price: Price = self.finder.price(first)
        place[0] = Place(first, self.tree.is_leaf(first) or price.at_node > self.least_cost)
        return 0

    def list_swayed_sites(self, place: Place) -> None:
        """Those on the path to the root where the sample rules out a state that the place may
        have, and all on a branch that is to be split."""
        self.swayed.clear()
        self.passed.clear()
        node: Index = place.node
        while node != NONE:
            is_split: cython.bint = place.is_on_branch and node == place.node
            at: Index = self.tree.nodes[node].first_mutation
            while at != NONE:
                mutation: Mutation = self.tree.mutations[at]
                allowed: States = self.finder.query.states[mutation.site]
                if is_split or (
                    mutation.below & ~allowed and not self.passed.is_listed[mutation.site]
                ):
                    self.swayed.call(mutation.site, ANY)
                self.passed.call(mutation.site, ANY)
                at = mutation.next_on_branch
            node = self.tree.parent(node)

    def graft(self, sample: Index, place: Place) -> Index:
        """The sample that was last chosen for. Returns its leaf. No other branch is touched, so
        the mutations are a reconstruction, but need a `refit` to be the shortest."""
        self.list_swayed_sites(place)
        joint: Index = place.node
        if place.is_on_branch:
            joint = self.grafter.split(place.node)
            self.ranks[joint] = self.ranks[place.node]
            self.index.keys[joint] = self.index.keys[place.node]
        leaf: Index = self.tree.add_node(sample)
        self.ranks[leaf] = leaf
        key: Index = self.index.keys[joint].start
        self.index.keys[leaf] = Range(key, key + 1)
        self.grafter.join(leaf, joint)
        return leaf

    def refit(self, leaf: Index) -> cython.int:
        """Leaves the swayed sites' new mutations with `hartigan`."""
        at: Index = self.tree.nodes[leaf].first_mutation
        while at != NONE:
            self.swayed.call(self.tree.mutations[at].site, ANY)
            at = self.tree.mutations[at].next_on_branch
        self.hartigan.found_count = 0
        for at in range(self.swayed.listed_count):
            self.hartigan.refit(self.swayed.listed[at])
        return 0

    def add(self, samples: Ints) -> int:
        """In this order. Returns the length that they add."""
        self.index.rebuild()  # borrowed keys blunt the search
        place = cython.declare(Place)
        added: Long = 0
        with cython.nogil:
            for number in range(samples.shape[0]):
                self.choose(samples[number], cython.address(place))
                added += self.least_cost
                self.refit(self.graft(samples[number], place))
                for at in range(self.swayed.listed_count):
                    self.tree.clear_site(self.swayed.listed[at])
                for at in range(self.hartigan.found_count):
                    self.tree.add_mutation(self.hartigan.found[at])
                for at in range(self.swayed.listed_count):
                    self.index.update_site(self.swayed.listed[at])
        return added
