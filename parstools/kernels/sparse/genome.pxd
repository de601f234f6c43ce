cimport cython
from parstools.kernels.sparse.layouts cimport NRun, NRuns, States
from parstools.kernels.sparse.rows cimport SparseRows
from parstools.kernels.sparse.tree cimport MutationTree
from parstools.kernels.types cimport Bytes, Index, Ints

@cython.final
cdef class Genome:
    cdef SparseRows rows
    cdef Ints states  # by site
    cdef Ints listed  # the sites that may be called, yet not be the base state
    cdef Index listed_count
    cdef Bytes is_listed
    cdef NRuns blanked
    cdef Index blanked_count

    cdef void clear(self) noexcept nogil
    cdef void blank(self, NRun run) noexcept nogil
    cdef void list_sites_of(self, Genome other) noexcept nogil
    cdef void spell_sample(self, Index sample) noexcept nogil
    cdef void spell_ancestor(self, MutationTree tree, Index node) noexcept nogil
    cdef void spell_subtree(self, MutationTree tree, Index node) noexcept nogil

    # A site keeps the first states that it is given, so a walk up meets the latest mutation first.
    cdef inline void call(self, Index site, States states) noexcept nogil:
        if not self.is_listed[site]:
            self.is_listed[site] = True
            self.states[site] = states
            self.listed[self.listed_count] = site
            self.listed_count += 1
