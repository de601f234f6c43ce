"""One sequence, spelled out so that any site can be looked up. Changing it costs only its calls
and its runs of N."""

from __future__ import annotations

import cython
import numpy as np
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parstools.kernels.sparse.layouts import ANY, NONE, NRun, States
from cython.cimports.parstools.kernels.sparse.rows import SparseRows
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import Index, Longs

from parstools.kernels.sparse.rows import N_RUN


@cython.final
@cython.cclass
class Genome:
    def __init__(self, rows: SparseRows) -> None:
        self.rows = rows
        self.states = np.array(rows.base)
        self.listed = np.empty(rows.sites, np.int32)
        self.is_listed = np.zeros(rows.sites, np.uint8)
        self.blanked = np.empty(rows.sites, N_RUN)
        self.listed_count = self.blanked_count = 0

    def clear(self) -> None:
        """Back to the base sequence."""
        for at in range(self.listed_count):
            site: Index = self.listed[at]
            self.states[site], self.is_listed[site] = self.rows.base[site], False
        for at in range(self.blanked_count):
            run: NRun = self.blanked[at]
            size: Index = (run.stop - run.start) * cython.sizeof(States)
            base = cython.address(self.rows.base[run.start])
            memcpy(cython.address(self.states[run.start]), base, size)
        self.listed_count = self.blanked_count = 0

    def blank(self, run: NRun) -> None:
        size: Index = (run.stop - run.start) * cython.sizeof(States)
        memset(cython.address(self.states[run.start]), ANY, size)
        self.blanked[self.blanked_count] = run
        self.blanked_count += 1

    def list_sites_of(self, other: Genome) -> None:
        """It then lists every site at which the two could differ."""
        for at in range(other.listed_count):
            self.call(other.listed[at], self.states[other.listed[at]])

    def spell_sample(self, sample: Index) -> None:
        self.clear()
        for at in range(self.rows.call_starts[sample], self.rows.call_starts[sample + 1]):
            self.call(self.rows.calls[at].place, self.rows.calls[at].states)
        stop: Index = self.rows.n_run_starts[sample + 1]
        for at in range(self.rows.n_run_starts[sample], stop):
            self.blank(self.rows.n_runs[at])

    def spell_ancestor(self, tree: MutationTree, node: Index) -> None:
        """A node's states in the reconstruction that is kept."""
        self.clear()
        while node != NONE:
            at: Index = tree.nodes[node].first_mutation
            while at != NONE:
                self.call(tree.mutations[at].site, tree.mutations[at].new)
                at = tree.mutations[at].next_on_branch
            node = tree.parent(node)

    def spell_subtree(self, tree: MutationTree, node: Index) -> None:
        """The states that a node may have without more changes below it."""
        self.spell_ancestor(tree, node)
        for at in range(tree.nodes[node].first_n_run, tree.nodes[node].n_run_stop):
            self.blank(tree.n_runs[at])


def first_conflicts(rows: SparseRows, ones: Longs, others: Longs) -> np.ndarray:
    """For each pair of samples, the first site at which they differ, or -1."""
    one: Genome = Genome(rows)
    other: Genome = Genome(rows)
    conflicts: Longs = np.full(ones.shape[0], NONE, np.int64)
    with cython.nogil:
        for pair in range(ones.shape[0]):
            one.spell_sample(ones[pair])
            other.spell_sample(others[pair])
            other.list_sites_of(one)
            for at in range(other.listed_count):
                site: Index = other.listed[at]
                if not one.states[site] & other.states[site] and not 0 <= conflicts[pair] < site:
                    conflicts[pair] = site
    return np.asarray(conflicts)
