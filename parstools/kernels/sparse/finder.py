"""Where in a tree a sequence costs least, by branch and bound over the index of gains.

Joined to a node, a sequence adds a change at each site where it allows none of the node's
possible states. On a branch, the states of either end will do (Goloboff 1996). So a branch is
cheaper than its parent only if it gains a state that the sequence allows.

Take any of the sites at which a node differs from the sequence, with a weight above the bound.
A place below the node that is within the bound must mend one of them, and so lies at or below
one of their gains. The search takes the sites with fewest gains, and goes on from each gain.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.sparse.finder import Lead, Price
from cython.cimports.parstools.kernels.sparse.genome import Genome
from cython.cimports.parstools.kernels.sparse.index import Gain, GainIndex, Range, bit_for
from cython.cimports.parstools.kernels.sparse.layouts import NONE, Mutation, States
from cython.cimports.parstools.kernels.types import Index, Long, Word, popcount

from parstools.kernels.arrays import doubled, record_type

PRICE = record_type(Price(0, 0, 0, 0))
LEAD = record_type(Lead(0, 0, 0), np.int32)


@cython.final
@cython.cclass
class Finder:
    """Working memory for one thread. Spell the `query`, `begin`, and then ask for prices."""

    def __init__(self, index: GainIndex) -> None:
        self.tree, self.index = index.tree, index
        self.query = Genome(self.tree.rows)
        self.leads = np.empty(self.tree.rows.sites + 1, LEAD)
        self.met_by = np.zeros(self.tree.rows.sites, np.int64)
        self.query_number = self.walk_number = self.lead_count = self.found_count = 0
        self.bound = self.slack = 0
        self.barred = Range(0, 0)
        self.prices = np.zeros(self.tree.room, PRICE)
        self.path = np.empty(self.tree.room, np.int32)
        self.found = np.empty(self.tree.room, np.int32)

    def begin(self) -> None:
        self.query_number += 1
        self.base_cost = 0
        for at in range(self.query.listed_count):
            site: Index = self.query.listed[at]
            if not self.query.states[site] & self.tree.rows.base[site]:
                self.base_cost += self.tree.rows.weights[site]

    def price(self, node: Index) -> Price:
        """From the nearest ancestor that has been priced."""
        steps: Index = 0
        above: Index = node
        while above != NONE and self.prices[above].priced_for != self.query_number:
            self.path[steps] = above
            steps += 1
            above = self.tree.parent(above)
        cost: Long = self.base_cost if above == NONE else self.prices[above].at_node
        for step in range(steps - 1, -1, -1):
            below: Index = self.path[step]
            mended: Long = 0
            broken: Long = 0
            at: Index = self.tree.nodes[below].first_mutation
            while at != NONE:
                mutation: Mutation = self.tree.mutations[at]
                allowed: States = self.query.states[mutation.site]
                fits_above: cython.bint = allowed & mutation.above != 0
                fits_below: cython.bint = allowed & mutation.below != 0
                mended += self.tree.rows.weights[mutation.site] * (fits_below > fits_above)
                broken += self.tree.rows.weights[mutation.site] * (fits_below < fits_above)
                at = mutation.next_on_branch
            self.prices[below] = Price(cost - mended + broken, cost - mended, self.query_number, 0)
            cost += broken - mended
        return self.prices[node]

    def add_lead(self, site: Index, gains: Range, node: Index) -> Long:
        """Returns the site's weight if none of these gains is in the node's subtree, or else 0."""
        gains = self.index.within(gains, node)
        if gains.start == gains.stop:
            return self.tree.rows.weights[site]
        if self.lead_count == self.leads.shape[0]:
            with cython.gil:
                self.leads = doubled(self.leads)
        self.leads[self.lead_count] = Lead(site, gains.start, gains.stop)
        self.lead_count += 1
        return 0

    def gather(self, node: Index, top: Index, top_leads: Range, lost: Long) -> Long:
        """List a node's leads, from those of its ancestor `top` and the path between. `lost` is
        the weight of top's differences that nothing below it mends. Returns the node's own, but
        gives up once that passes the bound."""
        self.walk_number += 1
        below: Index = node
        while below != top:
            at: Index = self.tree.nodes[below].first_mutation
            while at != NONE:
                mutation: Mutation = self.tree.mutations[at]
                if self.met_by[mutation.site] != self.walk_number:
                    self.met_by[mutation.site] = self.walk_number
                    if not self.query.states[mutation.site] & mutation.below:
                        lost += self.add_lead(
                            mutation.site, self.index.of_site[mutation.site], node
                        )
                        if lost > self.bound:
                            return lost
                at = mutation.next_on_branch
            below = self.tree.parent(below)
        for place in range(top_leads.start, top_leads.stop):
            lead: Lead = self.leads[place]
            if self.met_by[lead.site] != self.walk_number and lost <= self.bound:
                lost += self.add_lead(lead.site, Range(lead.first_gain, lead.gain_stop), node)
        return lost

    def bring_forward(self, place: Index, stop: Index) -> None:
        """Swap into this place the lead with fewest gains. Of equals it takes the last in
        preorder, since a deep one skips most of the path."""
        best: Index = place
        for other in range(place + 1, stop):
            one: Lead = self.leads[best]
            rival: Lead = self.leads[other]
            more: Index = (rival.gain_stop - rival.first_gain) - (one.gain_stop - one.first_gain)
            if more < 0 or (
                more == 0
                and self.index.gains[rival.first_gain].key > self.index.gains[one.first_gain].key
            ):
                best = other
        self.leads[place], self.leads[best] = self.leads[best], self.leads[place]

    def unmet(self, wanted: Word, gain: Index) -> Long:
        """At least this weight of the `wanted` sites is mended nowhere on a path through a gain.
        Most gains lie in other lineages, and this spares a walk to them."""
        if not self.index.has_sketches:
            return 0
        return popcount(wanted & ~self.index.sketches[gain]) * self.tree.rows.least_weight

    def search_below(self, node: Index, top: Index, top_leads: Range, lost: Long) -> cython.int:
        first: Index = self.lead_count
        lost = self.gather(node, top, top_leads, lost)
        leads: Range = Range(first, self.lead_count)
        unmended: Long = lost  # by any place that has not been seen yet
        wanted: Word = 0
        for place in range(leads.start, leads.stop):
            wanted |= bit_for(self.leads[place].site)
        for place in range(leads.start, leads.stop):
            if unmended > self.bound:
                break
            self.bring_forward(place, leads.stop)
            lead: Lead = self.leads[place]
            for at in range(lead.first_gain, lead.gain_stop):
                gain: Gain = self.index.gains[at]
                if (
                    not gain.states & self.query.states[lead.site]
                    or self.barred.start <= gain.key < self.barred.stop
                    or unmended > self.bound
                    or lost + self.unmet(wanted, at) > self.bound
                ):
                    continue
                price: Price = self.price(gain.node)
                if price.searched_for == self.query_number or not self.tree.is_within(
                    gain.node, node
                ):
                    continue
                self.prices[gain.node].searched_for = self.query_number
                if price.on_branch <= self.bound:
                    self.bound = min(self.bound, price.on_branch + self.slack)
                    self.found[self.found_count] = gain.node
                    self.found_count += 1
                if not self.tree.is_leaf(gain.node):
                    self.search_below(gain.node, node, leads, lost)
            unmended += self.tree.rows.weights[lead.site]
        self.lead_count = first
        return 0

    def search(self, top: Index, bound: Long, slack: Long, barred: Index) -> cython.int:
        """Put in `found` the branches under `top`, but outside the subtree `barred`, that are
        within the bound and cheaper than their parents. The bound falls to the least cost met
        plus `slack`, so the earlier ones may end above it. Below a node that is within the
        bound, places that mend none of its differences are left out."""
        self.bound, self.slack = bound, slack
        self.barred = Range(0, 0) if barred == NONE else self.index.keys[barred]
        self.found_count = self.lead_count = 0
        self.price(top)
        self.prices[top].searched_for = self.query_number
        for at in range(self.query.listed_count):
            site: Index = self.query.listed[at]
            if not self.query.states[site] & self.tree.rows.base[site]:
                gains: Range = self.index.of_site[site]
                self.leads[self.lead_count] = Lead(site, gains.start, gains.stop)
                self.lead_count += 1
        return self.search_below(top, NONE, Range(0, self.lead_count), 0)
