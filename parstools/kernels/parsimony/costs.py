# targets: all
"""Step matrices on a given tree, whose polytomies are hard (Sankoff 1975).

The sites in hand share one matrix. `cells` gives each one's code for each sample, and `allowed`
has a row for each code: 0 for the states that it allows, and NEVER for the others.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.types import NO_BOUND, CodeRows, Index, Ints, Long, LongPtr

NEVER = NO_BOUND // 4


@cython.final
@cython.cclass
class CostTree:
    parent: Ints
    costs: Long[:, ::1]
    states: Index
    sites: Index
    below: Long[:, :, ::1]  # by node, state and site: what its subtree then costs
    through: Long[:, ::1]  # by state and site, for the branch in hand

    def __init__(
        self, parent: Ints, rows: Ints, cells: CodeRows, allowed: Long[:, ::1], costs: Long[:, ::1]
    ) -> None:
        """`parent` is a Tree's (model/tree.py), and `rows` gives each leaf's sample."""
        self.parent, self.costs = parent, costs
        self.states, self.sites = costs.shape[0], cells.shape[0]
        self.below = np.zeros((parent.shape[0], self.states, self.sites), np.int64)
        self.through = np.empty((self.states, self.sites), np.int64)
        with cython.nogil:
            for node in range(parent.shape[0]):
                if rows[node] >= 0:
                    for state in range(self.states):
                        for site in range(self.sites):
                            self.below[node, state, site] = allowed[cells[site, rows[node]], state]
                if parent[node] >= 0:
                    self.cross(cython.address(self.below[node, 0, 0]))
                    self.add_through(cython.address(self.below[parent[node], 0, 0]), 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cross(self, at_node: LongPtr) -> cython.void:
        """From the costs of a node's states to those of the states at its branch's other end."""
        for old in range(self.states):
            best: LongPtr = cython.address(self.through[old, 0])
            for site in range(self.sites):
                best[site] = at_node[self.sites * old + site]
            for new in range(self.states):
                change: Long = self.costs[old, new]
                for site in range(self.sites):
                    best[site] = min(best[site], at_node[self.sites * new + site] + change)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_through(self, to: LongPtr, sign: Long) -> cython.void:
        through: LongPtr = cython.address(self.through[0, 0])
        for at in range(self.states * self.sites):
            to[at] += sign * through[at]

    def steps(self) -> np.ndarray:
        """By site."""
        return np.asarray(self.below[self.parent.shape[0] - 1]).min(axis=0)

    def choose(self, acctran: cython.bint) -> np.ndarray:
        """One most parsimonious state for each node and site. Among equal choices a node goes as
        far from its parent's state as it can under `acctran`, and otherwise as little; then to the
        lowest state."""
        root: Index = self.parent.shape[0] - 1
        states = np.empty((root + 1, self.sites), np.int32)
        states[root] = np.asarray(self.below[root]).argmin(axis=0)
        chosen: cython.int[:, ::1] = states
        with cython.nogil:
            for node in range(root - 1, -1, -1):
                for site in range(self.sites):
                    old: Index = chosen[self.parent[node], site]
                    chosen[node, site] = self.next_state(node, site, old, -1 if acctran else 1)
        return states

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def next_state(self, node: Index, site: Index, old: Index, sign: Long) -> Index:
        best: Index = 0
        for new in range(1, self.states):
            dearer: Long = self.costs[old, new] - self.costs[old, best]
            longer: Long = dearer + self.below[node, new, site] - self.below[node, best, site]
            if longer < 0 or (longer == 0 and sign * dearer < 0):
                best = new
        return best

    def is_settled(self) -> np.ndarray:
        """By node and site: whether all most parsimonious reconstructions give it one state."""
        totals = np.array(self.below)  # these become the whole tree's cost, for each state
        whole: Long[:, :, ::1] = totals
        beyond: Long[:, ::1] = np.empty((self.states, self.sites), np.int64)
        with cython.nogil:
            for node in range(self.parent.shape[0] - 2, -1, -1):
                beyond[:, :] = whole[self.parent[node]]
                self.cross(cython.address(self.below[node, 0, 0]))
                self.add_through(cython.address(beyond[0, 0]), -1)
                self.cross(cython.address(beyond[0, 0]))
                self.add_through(cython.address(whole[node, 0, 0]), 1)
        return (totals == self.steps()).sum(axis=1) == 1
