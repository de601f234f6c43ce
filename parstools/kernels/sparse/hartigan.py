"""The fewest changes at one site, on a tree with hard polytomies (Hartigan 1973).

parsimony/scorer.py says what upper and lower sets are. The passes start from any reconstruction,
and visit only the nodes near its mutations. Elsewhere a node's upper set is the state that it had,
or every state if its samples are all missing. Without a reconstruction, every inner node is taken
to have had the base state.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.sparse.hartigan import Visit
from cython.cimports.parstools.kernels.sparse.layouts import (
    ANY,
    NONE,
    STATE_BITS,
    Calls,
    Mutation,
    States,
    has_several,
    lowest_state,
)
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Index,
    Ints,
    Long,
    Longs,
    bit_of,
    trailing_zeros,
    word_of,
)

from parstools.kernels.arrays import doubled, record_type
from parstools.kernels.sparse.rows import MUTATION

VISIT = record_type(Visit(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), np.int32)


@cython.final
@cython.cclass
class Hartigan:
    """Working memory for one thread. It does not change the tree.

    Changes go as near the root as they can under `acctran`, and otherwise as far. The root takes
    a site's `preferred` state if it can, and other ties go to the lowest state. With
    `lists_alternatives` a branch lists every site at which any shortest reconstruction changes,
    and `above` and `below` hold the states of them all.
    """

    def __init__(
        self,
        tree: MutationTree,
        preferred: Ints,
        acctran: cython.bint,
        lists_alternatives: cython.bint,
    ) -> None:
        self.tree = tree
        self.preferred = preferred
        self.keeps_lower = 0 if acctran else ANY
        self.lists_alternatives = lists_alternatives
        self.found = np.empty(tree.node_count, MUTATION)
        self.visit_count = self.found_count = 0
        for state in range(STATE_BITS):
            self.votes[state] = 0
        nodes: Index = tree.room
        self.visits = np.empty(nodes, VISIT)
        self.ascent = np.empty(nodes, np.int32)
        self.visit_of = np.full(nodes, NONE, np.int32)
        heights: Index = nodes + tree.nodes[tree.root].height  # after moves they are overstated
        self.first_at_height = np.empty(heights, np.int32)
        self.waiting_heights = np.zeros(word_of(heights) + 1, np.uint64)

    def add_visit(self, node: Index, former: States, former_above: States) -> Index:
        visit: Index = self.visit_count
        self.visit_count += 1
        self.visit_of[node] = visit
        self.visits[visit] = Visit(
            node=node,
            former=former,
            former_above=former_above,
            upper=former,
            lower=0,
            optimal=0,
            chosen=0,
            first_dissenter=NONE,
            next_dissenter=NONE,
            dissents=False,
            next_at_height=NONE,
        )
        return visit

    def enqueue(self, node: Index, former: States, former_above: States) -> Index:
        """For the pass up. Returns the node's visit, which it may have already."""
        if self.visit_of[node] != NONE:
            return self.visit_of[node]
        visit: Index = self.add_visit(node, former, former_above)
        height: Index = self.tree.nodes[node].height
        if self.waiting_heights[word_of(height)] & bit_of(height):
            self.visits[visit].next_at_height = self.first_at_height[height]
        self.waiting_heights[word_of(height)] |= bit_of(height)
        self.first_at_height[height] = visit
        return visit

    def vote(self, visit: Index) -> Index:
        """Set an inner node's upper and lower sets. Returns the changes below it that they cost."""
        own: Visit = self.visits[visit]
        voters: Index = 0
        candidates: States = own.former
        dissenter: Index = own.first_dissenter
        while dissenter != NONE:
            states: States = self.visits[dissenter].upper
            if states != ANY:
                voters += 1
                candidates |= states
                while states:
                    self.votes[trailing_zeros(states)] += 1
                    states &= states - 1
            dissenter = self.visits[dissenter].next_dissenter
        # With a lead of two, no other state is in either set, so the rest need not be asked.
        enough: Index = voters + 2
        loyal: Index = 0
        child: Index = self.tree.nodes[own.node].first_child
        while child != NONE and loyal < enough:
            if self.visit_of[child] == NONE:
                loyal += not self.tree.is_missing(child, self.site)
            else:
                loyal += not self.visits[self.visit_of[child]].dissents
            child = self.tree.nodes[child].next_sibling
        self.votes[trailing_zeros(own.former)] += loyal

        most: Index = 0
        upper: States = ANY  # the states with `most` votes, which at first are all
        lower: States = 0
        while candidates:
            state: States = lowest_state(candidates)
            candidates ^= state
            count: Index = self.votes[trailing_zeros(state)]
            self.votes[trailing_zeros(state)] = 0
            if count > most:
                lower = upper if count == most + 1 else 0
                most, upper = count, state
            elif count == most:
                upper |= state
            elif count == most - 1:
                lower |= state
        self.visits[visit].upper, self.visits[visit].lower = upper, lower & ~upper
        return voters + loyal - most

    def ascend(self) -> Long:
        """From the nodes that are queued, for as long as they dissent. Returns the changes."""
        root: Index = self.tree.root
        base: States = self.tree.rows.base[self.site]
        self.enqueue(root, base, base)
        changes: Long = 0
        done: Index = 0
        for word in range(word_of(self.tree.nodes[root].height) + 1):
            while self.waiting_heights[word]:
                height: Index = WORD_BITS * word + trailing_zeros(self.waiting_heights[word])
                self.waiting_heights[word] ^= bit_of(height)
                visit: Index = self.first_at_height[height]
                while visit != NONE:
                    self.ascent[done] = visit
                    done += 1
                    if height:
                        changes += self.vote(visit)
                    own: Visit = self.visits[visit]
                    if own.upper != own.former_above and own.node != root:
                        above: States = own.former_above
                        parent: Index = self.enqueue(self.tree.parent(own.node), above, above)
                        self.visits[visit].dissents = True
                        self.visits[visit].next_dissenter = self.visits[parent].first_dissenter
                        self.visits[parent].first_dissenter = visit
                    visit = own.next_at_height
        return changes

    def settle(self, visit: Index) -> cython.int:
        """Choose a node's state, given its parent's, and list what its branch then has."""
        own: Visit = self.visits[visit]
        parent: Index = self.tree.parent(own.node)
        above: States = own.former_above
        old: States = own.former_above
        if parent == NONE:
            above = old = self.tree.rows.base[self.site]
            chosen: States = lowest_state(own.upper & self.preferred[self.site] or own.upper)
            optimal: States = own.upper if self.lists_alternatives else chosen
            is_listed: cython.bint = optimal != above
        else:
            if self.visit_of[parent] != NONE:
                above = self.visits[self.visit_of[parent]].optimal
                old = self.visits[self.visit_of[parent]].chosen
            stays: cython.bint = old & (own.upper | own.lower & self.keeps_lower) != 0
            chosen = old if stays else lowest_state(own.upper)
            is_listed = above & ~own.upper != 0 if self.lists_alternatives else not stays
            optimal = own.upper | above & own.lower if is_listed else above
        new: States = chosen
        if self.tree.is_leaf(own.node):
            new = own.upper
            is_listed |= has_several(new)
        elif not self.lists_alternatives:
            optimal = chosen
        self.visits[visit].optimal, self.visits[visit].chosen = optimal, chosen
        if is_listed:
            if self.found_count == self.found.shape[0]:
                with cython.gil:
                    self.found = doubled(self.found)
            self.found[self.found_count] = Mutation(
                own.node, self.site, old, new, above, optimal, NONE, NONE
            )
            self.found_count += 1
        return 0

    def descend(self) -> cython.int:
        """Settle the nodes of the pass up, and below each all those that it leaves in doubt."""
        for place in range(self.visit_count - 1, -1, -1):
            visit: Index = self.ascent[place]
            next_new: Index = self.visit_count
            while True:
                self.settle(visit)
                own: Visit = self.visits[visit]
                child: Index = self.tree.nodes[own.node].first_child
                while child != NONE and own.optimal != own.former:
                    if self.visit_of[child] == NONE and not self.tree.is_missing(child, self.site):
                        added: Index = self.add_visit(child, own.former, own.former)
                        if not self.tree.is_leaf(child):
                            self.vote(added)
                    child = self.tree.nodes[child].next_sibling
                if next_new == self.visit_count:
                    break
                visit = next_new
                next_new += 1
        return 0

    def forget(self) -> None:
        for visit in range(self.visit_count):
            self.visit_of[self.visits[visit].node] = NONE
        self.visit_count = 0

    def refit(self, site: Index) -> Long:
        """From the tree's own mutations. Adds the new ones to `found`, and returns their cost."""
        self.site = site
        at: Index = self.tree.first_at_site[site]
        while at != NONE:
            mutation: Mutation = self.tree.mutations[at]
            if mutation.node != NONE:
                self.enqueue(mutation.node, mutation.new, mutation.old)
            at = mutation.next_at_site
        changes: Long = self.ascend()
        self.descend()
        self.forget()
        return changes * self.tree.rows.weights[site]

    def refit_sites(self, start: Index, stop: Index) -> tuple:
        """Their length, and their new mutations."""
        length: Long = 0
        with cython.nogil:
            for site in range(start, stop):
                if self.lists_alternatives or self.tree.first_at_site[site] != NONE:
                    length += self.refit(site)
        return length, np.asarray(self.found)[: self.found_count]

    def fit_sites(
        self, start: Index, stop: Index, starts: Longs, calls: Calls, reconstructs: cython.bint
    ) -> tuple:
        """The same from the leaves alone, given their calls by site. Unless it `reconstructs`,
        there are no mutations."""
        length: Long = 0
        with cython.nogil:
            for site in range(start, stop):
                self.site = site
                for at in range(starts[site], starts[site + 1]):
                    self.enqueue(calls[at].place, calls[at].states, self.tree.rows.base[site])
                length += self.ascend() * self.tree.rows.weights[site]
                if reconstructs:
                    self.descend()
                self.forget()
        return length, np.asarray(self.found)[: self.found_count]
