"""One sequence, spelled out so that any site can be looked up. Changing it costs only its calls
and its runs of N."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parstools.kernels.sparse.layouts import ANY, NONE, NRun, States
from cython.cimports.parstools.kernels.sparse.tree import MutationTree
from cython.cimports.parstools.kernels.types import Index

from parstools.kernels.sparse.rows import N_RUN


@cython.final
@cython.cclass
class Genome:
    def __init__(self, tree: MutationTree) -> None:
        self.tree = tree
        self.states = np.array(tree.rows.base)
        self.listed = np.empty(tree.rows.sites, np.int32)
        self.is_listed = np.zeros(tree.rows.sites, np.uint8)
        self.blanked = np.empty(tree.rows.sites, N_RUN)
        self.listed_count = self.blanked_count = 0

    def clear(self) -> None:
        """Back to the base sequence."""
        for at in range(self.listed_count):
            site: Index = self.listed[at]
            self.states[site], self.is_listed[site] = self.tree.rows.base[site], False
        for at in range(self.blanked_count):
            run: NRun = self.blanked[at]
            size: Index = (run.stop - run.start) * cython.sizeof(States)
            base = cython.address(self.tree.rows.base[run.start])
            memcpy(cython.address(self.states[run.start]), base, size)
        self.listed_count = self.blanked_count = 0

    def blank(self, run: NRun) -> None:
        size: Index = (run.stop - run.start) * cython.sizeof(States)
        memset(cython.address(self.states[run.start]), ANY, size)
        self.blanked[self.blanked_count] = run
        self.blanked_count += 1

    def spell_sample(self, sample: Index) -> None:
        self.clear()
        for at in range(self.tree.rows.call_starts[sample], self.tree.rows.call_starts[sample + 1]):
            self.call(self.tree.rows.calls[at].place, self.tree.rows.calls[at].states)
        stop: Index = self.tree.rows.n_run_starts[sample + 1]
        for at in range(self.tree.rows.n_run_starts[sample], stop):
            self.blank(self.tree.rows.n_runs[at])

    def spell_ancestor(self, node: Index) -> None:
        """A node's states in the reconstruction that is kept."""
        self.clear()
        while node != NONE:
            at: Index = self.tree.nodes[node].first_mutation
            while at != NONE:
                self.call(self.tree.mutations[at].site, self.tree.mutations[at].new)
                at = self.tree.mutations[at].next_on_branch
            node = self.tree.parent(node)

    def spell_subtree(self, node: Index) -> None:
        """The states that a node may have without more changes below it."""
        self.spell_ancestor(node)
        for at in range(self.tree.nodes[node].first_n_run, self.tree.nodes[node].n_run_stop):
            self.blank(self.tree.n_runs[at])
